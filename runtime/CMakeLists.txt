jkiln_library(runtime USES classfile ${JKILN_DEFLATE})
set_source_files_properties(support/option_parser.cpp PROPERTIES COMPILE_DEFINITIONS
  "JKILN_VERSION=\"${PROJECT_VERSION}\";JKILN_MULTIARCH=\"${CMAKE_LIBRARY_ARCHITECTURE}\"")
jkiln_use_headers(runtime runtime_headers "^(execution|heap|jdk|linking|loading|threads)/")
