# How a folder becomes a library.

# An empty source, which keeps a library valid whatever its folder holds.
set(JKILN_EMPTY_SOURCE ${PROJECT_BINARY_DIR}/empty.cpp)
file(CONFIGURE OUTPUT ${JKILN_EMPTY_SOURCE} CONTENT "")

# jkiln_glob(VARIABLE FOLDER): the sources under FOLDER, less those for other CPUs.
function(jkiln_glob variable folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp ${folder}/*.S)
  set(other_cpus x86_64 aarch64)
  list(REMOVE_ITEM other_cpus ${CMAKE_SYSTEM_PROCESSOR})
  foreach(cpu IN LISTS other_cpus)
    list(FILTER sources EXCLUDE REGEX "(^|/)${cpu}/")
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# jkiln_precompiled_headers(NAME HEADERS HEADER... [OPTIONS OPTION...]): headers that are parsed once for all sources
# given to jkiln_use_headers. Unlike CMake's own, they serve several targets, and only some sources of one.
function(jkiln_precompiled_headers name)
  cmake_parse_arguments(arg "" "" "HEADERS;OPTIONS" ${ARGN})
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
  if(CMAKE_CROSSCOMPILING)
    list(APPEND flags --target=${CMAKE_CXX_COMPILER_TARGET} --sysroot=${CMAKE_SYSROOT})
  endif()
  list(TRANSFORM arg_HEADERS PREPEND --include=)
  set(output ${PROJECT_BINARY_DIR}/${name}.pch)
  add_custom_command(OUTPUT ${output} DEPFILE ${output}.d WORKING_DIRECTORY / COMMENT "Precompiling ${name}" VERBATIM
    COMMAND ${CMAKE_CXX_COMPILER} ${flags} ${JKILN_CXX_OPTIONS} ${arg_OPTIONS} -I${PROJECT_SOURCE_DIR}
            ${arg_HEADERS}
            -fpch-instantiate-templates -Xclang -fno-pch-timestamp -x c++-header /dev/null
            -MD -MF ${output}.d -o ${output})
  add_custom_target(${name} DEPENDS ${output})
endfunction()

# jkiln_use_headers(TARGET NAME [REGEX]): for the target's sources, or for those that match. The last call counts.
function(jkiln_use_headers target name)
  set(header ${PROJECT_BINARY_DIR}/${name}.pch)
  add_dependencies(${target} ${name})
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "${ARGN}.*\\.cpp$")
  list(REMOVE_ITEM sources ${JKILN_EMPTY_SOURCE})
  set_source_files_properties(${sources} PROPERTIES OBJECT_DEPENDS ${header} COMPILE_FLAGS "-include-pch \"${header}\"")
endfunction()

set(JKILN_COMMON_HEADERS
  algorithm array atomic bit cstddef cstdint cstring deque expected functional map memory mutex optional span
  string string_view unordered_map unordered_set utility variant vector fmt/core.h)
# Nearly every source of a folder includes these, and they take longer to compile than most sources do.
set(JKILN_RUNTIME_HEADERS ${JKILN_COMMON_HEADERS} runtime/model/class.h runtime/threads/thread.h)
set(JKILN_CORE_HEADERS ${JKILN_RUNTIME_HEADERS} ranges thread fmt/format.h runtime/code/frames.h runtime/heap/global.h
  runtime/heap/heap.h runtime/library/known.h runtime/model/loaded_classes.h runtime/model/method_body.h
  runtime/model/runtime_pool.h runtime/threads/stopping.h runtime/threads/thread_control.h)
set(JKILN_IR_HEADERS ${JKILN_COMMON_HEADERS} jit/ir/facts.h jit/ir/ir.h)
jkiln_precompiled_headers(common_headers HEADERS ${JKILN_COMMON_HEADERS})
jkiln_precompiled_headers(runtime_headers HEADERS ${JKILN_RUNTIME_HEADERS})
jkiln_precompiled_headers(core_headers HEADERS ${JKILN_CORE_HEADERS})
jkiln_precompiled_headers(ir_headers HEADERS ${JKILN_IR_HEADERS})

# jkiln_library(NAME [FOLDER FOLDER] [EXCLUDE REGEX] [USES LIBRARY...] [HEADERS PRECOMPILED]): a static library of the
# sources in a folder, by default the current one.
function(jkiln_library name)
  cmake_parse_arguments(arg "" "FOLDER;EXCLUDE;HEADERS" USES ${ARGN})
  cmake_path(APPEND CMAKE_CURRENT_SOURCE_DIR ${arg_FOLDER} OUTPUT_VARIABLE folder)
  jkiln_glob(sources ${folder})
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()
  add_library(${name} STATIC ${sources} ${JKILN_EMPTY_SOURCE})
  target_link_libraries(${name} PUBLIC ${arg_USES})
  # Nothing is generated, so building one library need not wait for those that it uses.
  set_target_properties(${name} PROPERTIES OPTIMIZE_DEPENDENCIES ON)
  if(NOT arg_HEADERS)
    set(arg_HEADERS common_headers)
  endif()
  jkiln_use_headers(${name} ${arg_HEADERS})
  jkiln_limit_includes(${name} ${folder} ${arg_USES})
endfunction()

# jkiln_layer(FOLDER [USES LIBRARY...] [HEADERS PRECOMPILED]): such a library, named after its folder. The target
# `layers` links each with no more than it uses, which finds a function that is declared low and defined high.
add_custom_target(layers ALL)
function(jkiln_layer name)
  jkiln_library(${name} FOLDER ${name} ${ARGN})
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" OR JKILN_FUZZERS)
    return() # The sanitizer's own functions would be missing.
  endif()
  add_library(${name}_alone MODULE EXCLUDE_FROM_ALL ${JKILN_EMPTY_SOURCE})
  target_link_libraries(${name}_alone PRIVATE ${name})
  set_target_properties(${name}_alone PROPERTIES LINK_LIBRARY_OVERRIDE_${name} WHOLE_ARCHIVE
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/layers)
  target_link_options(${name}_alone PRIVATE LINKER:--no-undefined,--no-gc-sections,--strip-all,-Bsymbolic)
  add_dependencies(layers ${name}_alone)
endfunction()

# jkiln_limit_includes(TARGET FOLDER [LIBRARY...]): the build fails if a file in FOLDER includes one of the project's that
# lies neither there nor in one of those libraries or those that they use.
function(jkiln_limit_includes target folder)
  file(RELATIVE_PATH allowed ${PROJECT_SOURCE_DIR} ${folder})
  foreach(used IN LISTS ARGN)
    if(TARGET ${used})
      get_property(more TARGET ${used} PROPERTY JKILN_FOLDERS)
      list(APPEND allowed ${more})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set_property(TARGET ${target} PROPERTY JKILN_FOLDERS ${allowed})

  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.h ${folder}/*.cpp)
  set(script ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.includes)
  list(JOIN allowed "," allowed)
  add_custom_command(OUTPUT ${stamp} DEPENDS ${files} ${script} COMMENT "Checking the includes of ${target}" VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DALLOWED=${allowed} -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp})
  add_custom_target(${target}_includes DEPENDS ${stamp})
  add_dependencies(layers ${target}_includes)
endfunction()
