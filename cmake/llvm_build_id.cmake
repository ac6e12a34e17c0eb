# cmake -DLIBRARY=FILE -DOUTPUT=FILE -P: writes a source that defines llvmBuildId() as the library's build id.

file(READ ${LIBRARY} start LIMIT 4096 HEX)
# An ELF note: the size of its name, that of its content (20), its type, and "GNU".
string(REPEAT "." 40 hash)
if(NOT start MATCHES "040000001400000003000000474e5500(${hash})")
  message(FATAL_ERROR "${LIBRARY} has no build id")
endif()
file(WRITE ${OUTPUT} "#include <string_view>
namespace jkiln::jit {
std::string_view llvmBuildId() { return \"${CMAKE_MATCH_1}\"; }
}
")
