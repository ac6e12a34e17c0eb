jkiln_library(jit EXCLUDE "^llvm/" USES runtime)

# The LLVM back end is a shared library of its own, loaded at first need.
file(GLOB llvm_back_end CONFIGURE_DEPENDS llvm/CMakeLists.txt)
if(llvm_back_end)
  add_subdirectory(llvm)
endif()
