jkiln_library(jit EXCLUDE "^llvm/" USES services ${JKILN_CRYPTO} ${JKILN_SQLITE})
jkiln_use_headers(jit runtime_headers "^(jit|cache|driver|facts|leaves|store)")
jkiln_use_headers(jit ir_headers "^(ir|passes|quick)/")

# The LLVM back end is a shared library of its own, loaded at first need.
add_subdirectory(llvm)
