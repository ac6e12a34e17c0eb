find_package(GTest REQUIRED)

add_compile_definitions(JKILN_JDK_HOME="${JKILN_JDK_HOME}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Optimizing GoogleTest's macros takes longer than running the tests.
set(unoptimized -O0)
set(test_header_options ${unoptimized} -DGTEST_HAS_PTHREAD=1)
jkiln_precompiled_headers(test_headers OPTIONS ${test_header_options}
  HEADERS ${JKILN_COMMON_HEADERS} classfile/class_file.h gtest/gtest.h gmock/gmock.h)
jkiln_precompiled_headers(jit_test_headers OPTIONS ${test_header_options}
  HEADERS ${JKILN_IR_HEADERS} gtest/gtest.h gmock/gmock.h)

jkiln_glob(sources support)
add_library(test_support STATIC ${sources} ${JKILN_EMPTY_SOURCE})
target_compile_options(test_support PRIVATE ${unoptimized})
target_link_libraries(test_support PUBLIC GTest::gmock)
jkiln_use_headers(test_support test_headers)

# tests/FOLDER/*_test.cpp becomes the program FOLDER_tests. It links the library of that name, or else all of them.
file(GLOB_RECURSE folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
add_custom_target(unit_tests)
foreach(folder IN LISTS folders)
  set(libraries interpreter driver vm)
  if(TARGET ${folder})
    set(libraries ${folder})
  endif()
  jkiln_glob(sources ${folder})
  add_executable(${folder}_tests ${sources})
  target_compile_options(${folder}_tests PRIVATE ${unoptimized})
  target_link_libraries(${folder}_tests PRIVATE test_support ${libraries} GTest::gmock_main rapidcheck)
  jkiln_use_headers(${folder}_tests test_headers)
  add_dependencies(unit_tests ${folder}_tests)
  add_test(NAME ${folder} COMMAND ${folder}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${folder} PROPERTIES LABELS unit TIMEOUT 300)
endforeach()

jkiln_use_headers(jit_tests jit_test_headers)

# The tests of JNI load libjvm.so as any program that embeds the VM does, and have it load a library.
add_library(jni_library MODULE jni_library/natives.cpp)
set_target_properties(jni_library PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(jni_tests jni_library jkiln)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/jni-classes)
target_compile_definitions(jni_tests PRIVATE JKILN_LIBJVM="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/home/lib/server/libjvm.so"
  JKILN_JNI_LIBRARY="$<TARGET_FILE:jni_library>" JKILN_JNI_CLASSES="${CMAKE_CURRENT_BINARY_DIR}/jni-classes")
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  set_tests_properties(jit PROPERTIES ENVIRONMENT ASAN_OPTIONS=handle_segv=0)
  # As the launcher sets them for a whole VM.
  set_tests_properties(jni PROPERTIES
    ENVIRONMENT ASAN_OPTIONS=detect_leaks=0:handle_segv=0:detect_stack_use_after_return=0)
  set(sanitizer JKILN_ASAN=1)
endif()

foreach(agent spy meddler)
  add_library(${agent} MODULE agents/${agent}.cpp)
  set_target_properties(${agent} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

find_program(JKILN_PYTHON python3 REQUIRED)

# python_test(NAME LABELS FILE [CLASS...]): a file of Python's unittest.
function(python_test name labels file)
  add_test(NAME ${name} COMMAND ${JKILN_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" ENVIRONMENT
    "JKILN_BUILD=${PROJECT_BINARY_DIR};JKILN_CPU=${CMAKE_SYSTEM_PROCESSOR};JAVA_HOME=${JKILN_HOST_JDK_HOME};${sanitizer}")
endfunction()

python_test(barriers.compiled smoke barriers/barriers_test.py Compiled Widths)
if(CMAKE_CXX_FLAGS_RELEASE MATCHES -O2)
  python_test(barriers.interpreted smoke barriers/barriers_test.py Interpreted)
endif()
# An emulated program cannot start another, as the launcher does, and limits on resources would hit the emulator.
if(NOT CMAKE_CROSSCOMPILING)
  python_test(launcher "" launcher/launcher_test.py)
  python_test(startup.image "" startup/image_test.py)
  python_test(startup.memos "" startup/memos_test.py)
  python_test(trouble "" trouble/trouble_test.py)
  add_library(process_natives MODULE process/natives.cpp)
  set_target_properties(process_natives PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_executable(process_host process/host.cpp)
  target_link_options(process_host PRIVATE -no-pie)
  # A sanitizer takes over the signals and most of the addresses.
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    python_test(process "" process/process_test.py)
    python_test(collector "" collector/collector_test.py)
  endif()
  add_library(scaling_natives MODULE scaling/natives.cpp)
  set_target_properties(scaling_natives PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  python_test(scaling "" scaling/scaling_test.py)
  python_test(agents "" agents/agents_test.py)
  python_test(vectors "" vectors/vectors_test.py Sample)
  python_test(vectors.whole "java;slow" vectors/vectors_test.py Whole)
  python_test(tiering "" tiering/tiering_test.py)
  python_test(store "" store/store_test.py)
  python_test(store.trouble "" store/store_trouble_test.py)
  python_test(store.secrets "" store/store_secrets_test.py)
  python_test(store.agents "" store/store_agents_test.py)
  python_test(store.cluster "" store/store_cluster_test.py)
  set_tests_properties(store store.trouble store.secrets store.agents store.cluster
    PROPERTIES RESOURCE_LOCK store-classes)
  python_test(operations.tools "" operations/tools_test.py)
  python_test(operations.recorder "" operations/recorder_test.py)
  python_test(lab "" lab/lab_test.py)
  python_test(lab.pages "browser;slow" lab/page_test.py)
endif()

# java_test(NAME LABELS ARGUMENT...): a run of the Java cases' runner.
function(java_test name labels)
  add_test(NAME java.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${JKILN_PYTHON} runner/main.py --build ${PROJECT_BINARY_DIR} --jdk ${JKILN_HOST_JDK_HOME} ${ARGN})
  set_tests_properties(java.${name} PROPERTIES LABELS "${labels}" RUN_SERIAL ON TIMEOUT 36000)
endfunction()

set(quick_cases java --exclude stress --exclude contracts)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  # The shadow memory leaves too few addresses for the metadata of one, and for the heap of the other.
  list(APPEND quick_cases --exclude ClassLimits --exclude UnloadedClassesLeaveNoTrace)
endif()
if(CMAKE_CROSSCOMPILING)
  set(starting_jvms --exclude ChildProcesses --exclude ClassPathVariable --exclude debugging)
  list(APPEND quick_cases ${starting_jvms})
  foreach(page_bytes 16384 65536)
    java_test(pages-${page_bytes} java java/tiers/InvalidatedFrames.java java/core/RuntimeDataAreas.java)
    # With its default CPU and such pages, qemu 7.2 faults at start-up, just past the dynamic loader's data.
    set_tests_properties(java.pages-${page_bytes} PROPERTIES
      ENVIRONMENT "QEMU_PAGESIZE=${page_bytes};QEMU_CPU=cortex-a57")
  endforeach()
  java_test(smoke smoke java/tiers/InvalidatedFrames.java java/tiers/ManyArguments.java)
endif()
java_test(mixed java ${quick_cases})
java_test(interpreted java --tier interpreted ${quick_cases})
java_test(quick java --tier quick ${quick_cases})
java_test(compiled-sample java --tier compiled java/core/ExceptionsAndFinally.java java/core/Monitors.java)
java_test(compiled "java;slow" --tier compiled ${quick_cases})
java_test(stressed "java;slow" --tier stressed ${quick_cases})
java_test(stress "java;slow" --tier mixed --tier interpreted --tier quick --tier compiled java/stress)
java_test(marking "java;slow" --tier marking java --exclude contracts ${starting_jvms})
# Two cases print the alignment.
java_test(aligned "java;slow" --option=-XX:ObjectAlignmentInBytes=32 --tier mixed --tier quick ${quick_cases}
  --exclude ManagementFigures --exclude VmOptionsThatLibrariesRead)
java_test(plain-sample java --option=-Xshare:off --option=-XX:+UseLibraryBootstraps java/invoke java/startup)
java_test(unshared "java;slow" --option=-Xshare:off java --exclude contracts ${starting_jvms})
java_test(stored "java;slow" --prime 2 java --exclude contracts ${starting_jvms})
java_test(contracts "java;slow" java/contracts)

add_test(NAME java.random WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND ${JKILN_PYTHON} runner/random_main.py --build ${PROJECT_BINARY_DIR} --jdk ${JKILN_HOST_JDK_HOME} --count 20)
set_tests_properties(java.random PROPERTIES LABELS java RUN_SERIAL ON)

if(JKILN_FUZZERS)
  # Not test_support, so that the fuzzers need neither GoogleTest nor the runtime to be built.
  add_library(fuzz_support STATIC support/class_library.cpp)
  target_link_libraries(fuzz_support PUBLIC classfile)
  # Precompiled headers belong to a source, so this one has those of test_support, and needs their options.
  target_compile_options(fuzz_support PRIVATE ${test_header_options})
  add_dependencies(fuzz_support test_headers)
  file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
  foreach(source IN LISTS fuzzers)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE fuzz_support)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
