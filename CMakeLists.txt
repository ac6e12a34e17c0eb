cmake_minimum_required(VERSION 3.25)

find_program(CCACHE ccache)
if(CCACHE)
  # Without these settings ccache keeps nothing that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_ctime,include_file_mtime ${CCACHE})
endif()

project(jkiln VERSION 0.2.0 DESCRIPTION "A JIT-compiling Java virtual machine" LANGUAGES C CXX ASM)

option(JKILN_CHECKED "Turn on assertions and the checks for stale references" OFF)
option(JKILN_TESTS "Build the tests and benchmarks" ON)
option(JKILN_FUZZERS "Build the libFuzzer programs in tests/fuzz" OFF)

include(cmake/flags.cmake)
include(cmake/dependencies.cmake)
include(cmake/libraries.cmake)

# Each folder may use only those above it.
add_subdirectory(classfile)
add_subdirectory(runtime)
add_subdirectory(interpreter)
add_subdirectory(jit)
add_subdirectory(tools)
include(cmake/package.cmake)

if(JKILN_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
