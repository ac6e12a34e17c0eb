find_package(benchmark REQUIRED)

add_compile_definitions(JKILN_JDK_HOME="${JKILN_JDK_HOME}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(benchmarks EXCLUDE_FROM_ALL ${sources} ${PROJECT_SOURCE_DIR}/tests/jit/static_facts.cpp)
target_link_libraries(benchmarks PRIVATE test_support interpreter driver benchmark::benchmark_main)
jkiln_use_headers(benchmarks common_headers)

# The interpreter's benchmarks embed the VM as any program would.
set_source_files_properties(interpreter_benchmark.cpp PROPERTIES
  COMPILE_DEFINITIONS JKILN_LIBJVM="$<TARGET_FILE:jvm>")
set_source_files_properties(compiler_benchmark.cpp PROPERTIES
  COMPILE_DEFINITIONS JKILN_LIBRARY_FOLDER="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
add_dependencies(benchmarks jkiln)
