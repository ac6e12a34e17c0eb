jkiln_library(jit EXCLUDE "^llvm/" USES runtime ${JKILN_DEFLATE} ${JKILN_CRYPTO} ${JKILN_SQLITE})

# The LLVM back end is a shared library of its own, loaded at first need.
add_subdirectory(llvm)
