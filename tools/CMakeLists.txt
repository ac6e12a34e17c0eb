jkiln_glob(sources libjvm)
add_library(jvm SHARED ${sources} ${JKILN_EMPTY_SOURCE})
jkiln_use_headers(jvm common_headers)
set_target_properties(jvm PROPERTIES DEFINE_SYMBOL "" LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libjvm/exports.map)
# Only the JDK's libraries call the JVM_* functions, so the linker must be told to keep all of the runtime.
target_link_libraries(jvm PRIVATE interpreter jit runtime)
set_property(TARGET jvm PROPERTY LINK_LIBRARY_OVERRIDE_runtime WHOLE_ARCHIVE)
target_link_options(jvm PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libjvm/exports.map,-Bsymbolic,-z,pack-relative-relocs)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize" AND NOT JKILN_FUZZERS)
  target_link_options(jvm PRIVATE LINKER:--no-undefined)
endif()

jkiln_glob(sources launcher)
add_executable(launcher ${sources})
jkiln_use_headers(launcher common_headers)
set_target_properties(launcher PROPERTIES OUTPUT_NAME jkiln)
target_compile_definitions(launcher PRIVATE JKILN_LIBRARY_DIR="${JKILN_LIBRARY_DIR}")
target_link_libraries(launcher PRIVATE runtime)
target_link_options(launcher PRIVATE -static-libstdc++ -static-libgcc)

# Made again when the JDK is updated.
set(home ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/home)
add_custom_command(OUTPUT ${home}/jkiln-overlay COMMAND launcher --create-home ${JKILN_JDK_HOME}
  DEPENDS ${JKILN_JDK_HOME}/lib ${JKILN_JDK_HOME}/bin COMMENT "Creating the overlay home" VERBATIM)
add_custom_target(jkiln ALL DEPENDS ${home}/jkiln-overlay)
add_dependencies(jkiln launcher jvm)

install(TARGETS launcher DESTINATION bin)
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ DESTINATION ${JKILN_LIBRARY_DIR} USE_SOURCE_PERMISSIONS)
