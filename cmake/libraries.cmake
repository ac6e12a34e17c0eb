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

# jkiln_precompiled_headers(NAME HEADER...): system headers that jkiln_use_headers(TARGET NAME) parses only once.
function(jkiln_precompiled_headers name)
  add_library(${name} OBJECT ${JKILN_EMPTY_SOURCE})
  list(TRANSFORM ARGN REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  target_precompile_headers(${name} PRIVATE ${ARGN})
  target_compile_options(${name} PRIVATE "SHELL:-Xclang -fno-pch-timestamp") # Or ccache could not keep it.
endfunction()

function(jkiln_use_headers target name)
  target_precompile_headers(${target} REUSE_FROM ${name})
endfunction()

set(JKILN_COMMON_HEADERS
  algorithm array atomic bit cstddef cstdint cstring deque expected functional map memory mutex optional span
  string string_view unordered_map unordered_set utility variant vector fmt/core.h)
jkiln_precompiled_headers(common_headers ${JKILN_COMMON_HEADERS})

# jkiln_library(NAME [EXCLUDE REGEX] [USES LIBRARY...]): a static library of the sources in the current folder.
function(jkiln_library name)
  cmake_parse_arguments(arg "" EXCLUDE USES ${ARGN})
  jkiln_glob(sources ${CMAKE_CURRENT_SOURCE_DIR})
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()
  add_library(${name} STATIC ${sources} ${JKILN_EMPTY_SOURCE})
  target_link_libraries(${name} PUBLIC ${arg_USES})
  # Nothing is generated, so building one library need not wait for those that it uses.
  set_target_properties(${name} PROPERTIES OPTIMIZE_DEPENDENCIES ON)
  jkiln_use_headers(${name} common_headers)
endfunction()
