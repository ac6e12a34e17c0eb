// Whatever the parser accepts, with or without format checks, can be read and analysed without a fault.

#include "classfile/null_pointer_message.h"
#include "tests/support/class_library.h"

namespace {

using namespace jkiln::classfile;

size_t readEverything(const ClassFile& file) {
  size_t total = file.attributes.signature().size() + file.nestMembers().size() + file.nestHostIndex();
  for (uint32_t index = 0; index <= file.pool.size(); ++index) {
    total += file.pool.memberRef(index).name.size() + file.pool.dynamicRef(index).name.size() +
             file.pool.string(index).size();
  }
  for (const InnerClass inner : file.innerClasses()) {
    total += file.pool.className(inner.innerClassIndex).size();
  }
  for (const MethodInfo& method : file.methods) {
    total += method.exceptions().size() + method.parameters().has_value() + method.code.lineAt(1) +
             method.code.localName(0, 0).size();
    total += nullPointerMessage(method, method.code, file.pool, method.code.size() / 2).has_value();
  }
  return total + jkiln::test::findUnmappableMethod(file).size();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (const bool checkFormat : {false, true}) {
    ScratchArena arena;
    const auto file =
        parseClassFile({data, size}, {.checkFormat = checkFormat, .privileged = true}, arena.allocator());
    [[maybe_unused]] const volatile size_t kept = file ? readEverything(**file) : 0;
  }
  return 0;
}
