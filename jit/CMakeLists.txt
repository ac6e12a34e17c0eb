# The compiler proper. It knows the VM only by Facts and a Target, and links nothing of the runtime above `abi`.
jkiln_layer(ir USES abi HEADERS ir_headers)
jkiln_layer(builder USES ir HEADERS ir_headers)
jkiln_layer(passes USES ir HEADERS ir_headers)
jkiln_layer(quick USES passes HEADERS ir_headers)
# A shared library of its own, loaded at first need.
add_subdirectory(llvm)

# What to compile, and when. The lab's simulator uses it too.
jkiln_layer(policy USES base)

# The compiler's host in the VM.
jkiln_layer(leaves USES ir services ${JKILN_CRYPTO} HEADERS runtime_headers)
jkiln_layer(facts USES leaves policy HEADERS core_headers)
jkiln_layer(cache USES facts HEADERS core_headers)
jkiln_layer(store USES cache ${JKILN_SQLITE} HEADERS core_headers)
jkiln_layer(driver USES builder quick store llvm_build_id HEADERS core_headers)
