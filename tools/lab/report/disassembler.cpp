#include "tools/lab/report/disassembler.h"

#include <sys/utsname.h>

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>

namespace jkiln::lab {

namespace {

// With this a branch shows the offset of its target, in place of the distance.
const char* findNoSymbol(void* /*data*/, uint64_t /*value*/, uint64_t* kind, uint64_t /*place*/,
                         const char** /*name*/) {
  *kind = LLVMDisassembler_ReferenceType_InOut_None;
  return nullptr;
}

LLVMDisasmContextRef openForHost() {
  LLVM_NATIVE_TARGETINFO();
  LLVM_NATIVE_TARGETMC();
  LLVMInitializeNativeDisassembler();
  LLVMDisasmContextRef context = LLVMCreateDisasmCPUFeatures(LLVM_HOST_TRIPLE, "", JKILN_ALL_CPU_FEATURES,
                                                             nullptr, 0, nullptr, findNoSymbol);
  if (context != nullptr) LLVMSetDisasmOptions(context, LLVMDisassembler_Option_PrintImmHex);
  return context;
}

}  // namespace

std::vector<MachineInstruction> disassemble(const std::string& cpu, std::span<const uint8_t> code) {
  constexpr size_t kBytesOfData = 4;
  static const LLVMDisasmContextRef context = openForHost();
  utsname system{};
  uname(&system);
  const bool canRead = context != nullptr && cpu == system.machine;
  std::vector<MachineInstruction> instructions;
  for (uint32_t offset = 0; offset < code.size();) {
    const std::span rest = code.subspan(offset);
    std::array<char, 256> line{};
    size_t size = canRead ? LLVMDisasmInstruction(context, const_cast<uint8_t*>(rest.data()), rest.size(),
                                                  offset, line.data(), line.size())
                          : 0;
    std::string text = line.data();
    if (size == 0) {
      size = std::min(kBytesOfData, rest.size());
      text = fmt::format(".byte {:#04x}", fmt::join(rest.first(size), ", "));
    }
    std::ranges::replace(text, '\t', ' ');
    instructions.push_back({offset, text.substr(std::min(text.find_first_not_of(' '), text.size()))});
    offset += size;
  }
  return instructions;
}

}  // namespace jkiln::lab
