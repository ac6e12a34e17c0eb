set(llvm_target_components x86codegen x86desc x86info)
