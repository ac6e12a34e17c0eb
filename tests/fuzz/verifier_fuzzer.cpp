// The verifier never faults, and every method that it accepts has a reference map.

#include <cstdlib>

#include "tests/support/class_library.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace jkiln::classfile;
  static jkiln::test::ClassLibrary library;
  ScratchArena arena;
  const auto file = parseClassFile({data, size}, {}, arena.allocator());
  if (file && library.verify(**file) && !jkiln::test::findUnmappableMethod(**file).empty()) std::abort();
  return 0;
}
