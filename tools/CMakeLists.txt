jkiln_glob(sources libjvm)
add_library(jvm SHARED ${sources} ${JKILN_EMPTY_SOURCE})
jkiln_use_headers(jvm common_headers)
set_target_properties(jvm PROPERTIES DEFINE_SYMBOL "" LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libjvm/exports.map)
# Only the JDK's libraries call the JVM_* functions, and tables of natives list themselves, so the
# linker must be told to keep them.
target_link_libraries(jvm PRIVATE interpreter driver vm)
set_target_properties(jvm PROPERTIES LINK_LIBRARY_OVERRIDE_services WHOLE_ARCHIVE
  LINK_LIBRARY_OVERRIDE_jvmti WHOLE_ARCHIVE LINK_LIBRARY_OVERRIDE_vm WHOLE_ARCHIVE)
target_link_options(jvm PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libjvm/exports.map,-Bsymbolic,-z,pack-relative-relocs)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize" AND NOT JKILN_FUZZERS)
  target_link_options(jvm PRIVATE LINKER:--no-undefined)
endif()

jkiln_library(launcher FOLDER launcher EXCLUDE "main\\.cpp$" USES vm)
add_executable(jkiln launcher/main.cpp)
jkiln_use_headers(jkiln common_headers)
target_compile_definitions(launcher PUBLIC JKILN_LIBRARY_DIR="${JKILN_LIBRARY_DIR}")
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE sanitizer_runtime OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()
target_compile_definitions(launcher PUBLIC JKILN_SANITIZER_RUNTIME="${sanitizer_runtime}")
target_link_libraries(jkiln PRIVATE launcher)
target_link_options(jkiln PRIVATE -static-libstdc++ -static-libgcc)
add_dependencies(jkiln jvm jkiln-llvm)
# The boot image belongs to one build of the VM.
set_target_properties(jkiln PROPERTIES LINK_DEPENDS $<TARGET_FILE:jvm>)
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/homes)
add_custom_command(TARGET jkiln POST_BUILD COMMAND ${CMAKE_COMMAND} -DHOMES=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/homes
  -P ${PROJECT_SOURCE_DIR}/cmake/drop_images.cmake VERBATIM)
add_custom_command(TARGET jkiln POST_BUILD COMMAND jkiln --create-home ${JKILN_JDK_HOME} VERBATIM)
if(CMAKE_CROSSCOMPILING)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/${CMAKE_SYSTEM_PROCESSOR}/emulated_jkiln.sh.in
    ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/emulated-jkiln @ONLY)
  add_custom_command(TARGET jkiln POST_BUILD COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/emulated-jkiln -Xshare:dump VERBATIM)
endif()

install(TARGETS jkiln DESTINATION bin)
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ DESTINATION ${JKILN_LIBRARY_DIR} USE_SOURCE_PERMISSIONS
  PATTERN homes EXCLUDE)

# The cross build, which serves to test the VM, has no need of them.
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(lab)
  add_subdirectory(store)
endif()
