find_package(benchmark REQUIRED)

add_compile_definitions(JKILN_JDK_HOME="${JKILN_JDK_HOME}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(benchmarks EXCLUDE_FROM_ALL ${sources} ${JKILN_EMPTY_SOURCE})
target_link_libraries(benchmarks PRIVATE test_support interpreter jit benchmark::benchmark_main)
jkiln_use_headers(benchmarks common_headers)

# The interpreter's benchmarks embed the VM as any program would.
set_source_files_properties(interpreter_benchmark.cpp PROPERTIES
  COMPILE_DEFINITIONS JKILN_LIBJVM="$<TARGET_FILE:jvm>")
add_dependencies(benchmarks jkiln)
