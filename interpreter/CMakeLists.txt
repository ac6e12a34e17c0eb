jkiln_library(interpreter USES runtime)

# A handler is a few instructions and a jump: any prologue would double its cost.
target_compile_options(interpreter PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-fomit-frame-pointer;-fno-stack-protector;-fcf-protection=none>")
