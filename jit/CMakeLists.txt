jkiln_library(jit EXCLUDE "^llvm/" USES runtime)

# The LLVM back end is a shared library of its own, loaded at first need.
add_subdirectory(llvm)
