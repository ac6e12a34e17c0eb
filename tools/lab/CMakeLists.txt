find_package(CLI11 REQUIRED) # Only headers.
find_file(JKILN_CHART_JS chart.min.js REQUIRED PATHS /usr/share/javascript/chart.js NO_CMAKE_FIND_ROOT_PATH
  DOC "Chart.js 3, which the pages of jkiln-lab include")

jkiln_library(lab EXCLUDE "^main\\.cpp$" USES driver launcher)
set_source_files_properties(page.cpp PROPERTIES
  COMPILE_DEFINITIONS "JKILN_CHART_JS=\"${JKILN_CHART_JS}\"" COMPILE_OPTIONS -Wno-c23-extensions)

add_executable(jkiln-lab main.cpp)
# CLI11 throws, and optimizing it would take longer than building the rest of the tool.
target_compile_options(jkiln-lab PRIVATE -fexceptions -frtti -O0)
target_link_libraries(jkiln-lab PRIVATE lab)
add_dependencies(jkiln-lab jkiln)
install(TARGETS jkiln-lab DESTINATION bin)
