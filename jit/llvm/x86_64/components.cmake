set(llvm_target_components x86codegen x86desc x86info)
set(llvm_disassembler_components x86disassembler x86desc x86info)
set(llvm_disassembler_features "")
