# Compiler and linker settings shared by every target.

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(JKILN_CXX_OPTIONS
  -std=gnu++23                        # TRY is a statement expression.
  -fPIC -fvisibility=hidden -fvisibility-inlines-hidden -ffunction-sections -fdata-sections
  -fno-exceptions -fno-rtti
  -fno-c++-static-destructors         # Daemon threads run on while the process exits.
  -fno-omit-frame-pointer             # Stack walks and crash reports follow the chain.
  -fno-strict-aliasing                # Heap words are read under several types.
  -ffp-contract=off                   # Java forbids fused multiply-add.
  -Wall -Wextra -Wthread-safety -Werror
  -Wno-invalid-offsetof               # Generated code needs the offsets of ordinary classes.
  -Wno-missing-designated-field-initializers)
include(${CMAKE_CURRENT_LIST_DIR}/${CMAKE_SYSTEM_PROCESSOR}/flags.cmake OPTIONAL)
if(JKILN_CHECKED)
  list(APPEND JKILN_CXX_OPTIONS -DJKILN_CHECKED -D_GLIBCXX_ASSERTIONS)
endif()
if(JKILN_FUZZERS)
  list(APPEND JKILN_CXX_OPTIONS -fsanitize=fuzzer-no-link)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${JKILN_CXX_OPTIONS}>")
add_link_options(-fuse-ld=lld LINKER:--gc-sections,--as-needed,--build-id=sha1,-z,noexecstack)
include_directories(${PROJECT_SOURCE_DIR})

# The layout of an installation, which the build folder mirrors.
set(JKILN_LIBRARY_DIR lib/jkiln)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${JKILN_LIBRARY_DIR})
