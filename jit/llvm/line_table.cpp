#include "jit/llvm/line_table.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/LEB128.h>

#include "classfile/bytes.h"

namespace jkiln::jit {

namespace {

constexpr uint32_t kDwarfVersion = 4;

// DWARF 4, 6.2.4.
struct [[gnu::packed]] Header {
  uint32_t unitLength;
  uint16_t version;
  uint32_t headerLength;
  uint8_t leastInstructionBytes;
  uint8_t mostOperations;
  uint8_t isStatementByDefault;
  int8_t lineBase;
  uint8_t lineRange;
  uint8_t opcodeBase;
};

}  // namespace

void keepLines(llvm::Function& function) {
  llvm::Module& module = *function.getParent();
  module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  module.addModuleFlag(llvm::Module::Warning, "Dwarf Version", kDwarfVersion);
  llvm::DIBuilder builder(module);
  llvm::DIFile* file = builder.createFile("java", "");
  builder.createCompileUnit(llvm::dwarf::DW_LANG_Java, file, "", /*isOptimized=*/true, "", 0, "",
                            llvm::DICompileUnit::DebugDirectivesOnly);
  function.setSubprogram(builder.createFunction(
      file, "", "", file, Origin::kUnknown, builder.createSubroutineType({}), Origin::kUnknown,
      llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition | llvm::DISubprogram::SPFlagOptimized));
  builder.finalize();
}

llvm::DebugLoc lineFor(const llvm::Function& function, uint32_t origin) {
  return llvm::DILocation::get(function.getContext(), origin, 0, function.getSubprogram());
}

// The table has one sequence, which starts at the function's entry.
std::vector<OriginMark> readLines(std::span<const uint8_t> section) {
  using namespace llvm::dwarf;
  std::vector<OriginMark> marks;
  if (section.empty()) return marks;
  const auto header = classfile::loadLittleEndian<Header>(section.data());
  JKILN_CHECK(header.version == kDwarfVersion);
  const uint8_t* operandCounts = section.data() + sizeof header - 1;  // By opcode.
  const uint8_t* next = section.data() + offsetof(Header, leastInstructionBytes) + header.headerLength;
  const auto number = [&] { return llvm::decodeULEB128AndIncUnsafe(next); };
  const auto bytesOfSpecial = [&](uint8_t opcode) {
    return (opcode - header.opcodeBase) / header.lineRange * header.leastInstructionBytes;
  };

  OriginMark state{.offset = 0, .origin = 1};
  while (next < section.data() + section.size()) {
    const uint8_t opcode = *next++;
    if (opcode >= header.opcodeBase) {
      state.offset += bytesOfSpecial(opcode);
      state.origin += header.lineBase + (opcode - header.opcodeBase) % header.lineRange;
      marks.push_back(state);
      continue;
    }
    switch (opcode) {
      case DW_LNS_extended_op: {
        const uint64_t length = number();
        next += length;
        break;
      }
      case DW_LNS_copy: marks.push_back(state); break;
      case DW_LNS_advance_pc: state.offset += number() * header.leastInstructionBytes; break;
      case DW_LNS_advance_line:
        state.origin += llvm::decodeSLEB128AndInc(next, section.data() + section.size());
        break;
      case DW_LNS_const_add_pc: state.offset += bytesOfSpecial(UINT8_MAX); break;
      default:
        JKILN_CHECK(opcode != DW_LNS_fixed_advance_pc);
        for (uint8_t left = operandCounts[opcode]; left != 0; --left) {
          number();
        }
    }
  }
  return marks;
}

}  // namespace jkiln::jit
