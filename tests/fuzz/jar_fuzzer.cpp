// Any archive is read or refused without a fault, and each entry that it lists can be found.

#include <cstdlib>

#include "classfile/jar_file.h"
#include "classfile/scratch_arena.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace jkiln::classfile;
  const auto jar = JarFile::fromBytes({data, size}, "fuzzed.jar");
  if (!jar) return 0;
  for (const JarFile::Entry& entry : jar->entries()) {
    ScratchArena arena;
    const auto content = jar->read(entry, arena.allocator());
    if (jar->find(entry.name) == nullptr || (content && content->size() != entry.size)) std::abort();
  }
  return 0;
}
