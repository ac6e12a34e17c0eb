# Compiler and linker settings shared by every target.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS ON) # TRY is a statement expression.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-fPIC -Wall -Wextra -Werror)
set(cxx_options
  -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections
  -fno-omit-frame-pointer             # Stack walks and crash reports follow the chain.
  -fno-strict-aliasing                # Heap words are read under several types.
  -ffp-contract=off                   # Java forbids fused multiply-add.
  -Wno-invalid-offsetof               # Generated code needs the offsets of ordinary classes.
  -Wno-missing-designated-field-initializers)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>")
add_link_options(-fuse-ld=lld LINKER:--gc-sections,--as-needed,--build-id,-z,noexecstack)
include_directories(${PROJECT_SOURCE_DIR})

if(JKILN_CHECKED)
  add_compile_definitions(JKILN_CHECKED _GLIBCXX_ASSERTIONS)
endif()
if(JKILN_FUZZERS)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link>)
endif()

# The layout of an installation, which the build folder mirrors.
set(JKILN_LIBRARY_DIR lib/jkiln)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${JKILN_LIBRARY_DIR})
