# The layers, from the lowest. Each may use only those that it names, and what they may use.
jkiln_layer(base USES classfile ${JKILN_DEFLATE})
jkiln_layer(abi USES base)
jkiln_layer(model USES abi)
jkiln_layer(threads USES model)
jkiln_layer(heap USES threads HEADERS runtime_headers)
jkiln_layer(code USES heap HEADERS runtime_headers)
jkiln_layer(library USES heap HEADERS runtime_headers)
jkiln_layer(core USES code library HEADERS core_headers)
jkiln_layer(services USES core HEADERS core_headers)
jkiln_layer(jvmti USES services HEADERS core_headers)
jkiln_layer(vm USES jvmti HEADERS core_headers)

set_source_files_properties(vm/options/option_parser.cpp PROPERTIES COMPILE_DEFINITIONS
  "JKILN_VERSION=\"${PROJECT_VERSION}\";JKILN_MULTIARCH=\"${CMAKE_LIBRARY_ARCHITECTURE}\"")
