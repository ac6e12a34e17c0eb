find_package(CLI11 REQUIRED) # Only headers.
find_file(JKILN_CHART_JS chart.min.js REQUIRED PATHS /usr/share/javascript/chart.js NO_CMAKE_FIND_ROOT_PATH
  DOC "Chart.js 3, which the pages of jkiln-lab include")

jkiln_precompiled_headers(lab_headers HEADERS ${JKILN_COMMON_HEADERS} fmt/format.h nlohmann/json.hpp tools/lab/run_log.h)
jkiln_library(lab EXCLUDE "^main\\.cpp$" USES driver launcher HEADERS lab_headers)

include(${PROJECT_SOURCE_DIR}/jit/llvm/${CMAKE_SYSTEM_PROCESSOR}/components.cmake)
llvm_config(llvm_include --includedir)
llvm_config(llvm_disassembler --link-static --libfiles mcdisassembler ${llvm_disassembler_components})
target_include_directories(lab SYSTEM PRIVATE ${llvm_include})
target_link_libraries(lab PRIVATE ${llvm_disassembler} zstd z ${JKILN_DEFLATE} ${JKILN_CRYPTO})
set_source_files_properties(report/disassembler.cpp PROPERTIES
  COMPILE_DEFINITIONS "JKILN_ALL_CPU_FEATURES=\"${llvm_disassembler_features}\"")
set_source_files_properties(page.cpp PROPERTIES
  COMPILE_DEFINITIONS "JKILN_CHART_JS=\"${JKILN_CHART_JS}\"" COMPILE_OPTIONS -Wno-c23-extensions)

add_executable(jkiln-lab main.cpp)
# CLI11 throws, and optimizing it would take longer than building the rest of the tool.
target_compile_options(jkiln-lab PRIVATE -fexceptions -frtti -O0)
target_link_libraries(jkiln-lab PRIVATE lab)
add_dependencies(jkiln-lab jkiln)
install(TARGETS jkiln-lab DESTINATION bin)
install(FILES ${PROJECT_SOURCE_DIR}/jit/policy/jkiln_policy.h DESTINATION include)
