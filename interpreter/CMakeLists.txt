jkiln_library(interpreter USES services HEADERS core_headers)

set(options
  # A handler is a few instructions and a jump: any prologue would double its cost.
  -fomit-frame-pointer -fno-stack-protector -fcf-protection=none
  # It still leaves the register alone, so that a profiler can follow the chain past it.
  "SHELL:-Xclang -mframe-pointer=reserved"
  # A vector load of two slots would wait until both stores of them had reached the cache.
  -mno-implicit-float)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND options -mbranches-within-32B-boundaries) # Skylake decodes any other jump anew each time.
endif()
target_compile_options(interpreter PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
