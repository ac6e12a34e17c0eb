#include <array>
#include <vector>

#include <fmt/format.h>

#include "classfile/instruction.h"
#include "tools/lab/javap/listing.h"

namespace jkiln::lab::javap {
namespace {

using namespace classfile;

void listSwitch(Listing& out, const std::string& start, Bytes code, const Instruction& instruction) {
  const SwitchTable table(code, instruction.bci);
  if (instruction.op == Op::TableSwitch) {
    out.line("{}{{ // {} to {}", start, table.key(0), table.key(table.size() - 1));
  } else {
    out.line("{}{{ // {}", start, table.size());
  }
  for (uint32_t row = 0; row < table.size(); ++row) {
    out.line("{:>18}: {}", table.key(row), table.target(row));
  }
  out.line("{:>18}: {}", "default", table.defaultTarget());
  out.line("      }}");
}

// By the opcode in the file, where `decode` gives the plain one.
void listInstruction(Listing& out, Bytes code, const Instruction& instruction) {
  const bool isWide = static_cast<Op>(code[instruction.bci]) == Op::Wide;
  const OpInfo& info = infoOf(static_cast<Op>(code[instruction.bci + (isWide ? 1 : 0)]));
  const std::string start =
      fmt::format("{:4}: {:<13} ", instruction.bci, fmt::format("{}{}", info.name, isWide ? "_w" : ""));
  switch (info.operands) {
    case Operands::None:
    case Operands::Wide: return out.line("{}", start);
    case Operands::Int8:
    case Operands::Int16: return out.line("{}{}", start, instruction.value);
    case Operands::Local: return out.line("{}{}", start, instruction.index);
    case Operands::LocalInt8: return out.line("{}{}, {}", start, instruction.index, instruction.value);
    case Operands::ArrayType: return out.line("{} {}", start, typeName(newArrayType(instruction.value)));
    case Operands::Offset16:
    case Operands::Offset32: return out.line("{}{}", start, instruction.target);
    case Operands::TableSwitch:
    case Operands::LookupSwitch: return listSwitch(out, start, code, instruction);
    case Operands::Pool8:
    case Operands::Pool16:
      return out.commented(fmt::format("{}#{}", start, instruction.index),
                           operandText(out, instruction.index));
    case Operands::Pool16Count:
    case Operands::Pool16Dimensions:
      return out.commented(fmt::format("{}#{},  {}", start, instruction.index, instruction.value),
                           operandText(out, instruction.index));
  }
}

void listHandlers(Listing& out, std::span<const Handler> handlers) {
  out.line(" from    to  target type");
  for (const Handler& handler : handlers) {
    out.line(" {:5} {:5} {:5}   {}", handler.startBci, handler.endBci, handler.handlerBci,
             handler.catchType == 0 ? "any" : "Class " + constantText(out.pool, handler.catchType));
  }
}

// JVMS 4.7.4.
void listFrameTypes(Listing& out, ByteReader& reader, std::string_view label, size_t count) {
  constexpr std::array<std::string_view, 7> kPlain = {"top",  "int",  "float", "double",
                                                      "long", "null", "this"};
  constexpr uint8_t kObject = 7;
  std::vector<std::string> types;
  while (types.size() < count && !reader.truncated()) {
    const uint8_t tag = reader.u1();
    if (tag < kPlain.size()) {
      types.emplace_back(kPlain[tag]);
    } else {
      types.push_back(tag == kObject ? operandText(out, reader.u2())
                                     : fmt::format("uninitialized {}", reader.u2()));
    }
  }
  types.empty() ? out.line("  {} = []", label) : out.line("  {} = [ {} ]", label, fmt::join(types, ", "));
}

void listFrame(Listing& out, ByteReader& reader) {
  constexpr uint8_t kOneItem = 64;
  constexpr uint8_t kOneItemExtended = 247;
  constexpr uint8_t kSameExtended = 251;
  constexpr uint8_t kFull = 255;
  const uint8_t type = reader.u1();
  const auto begin = [&](std::string_view kind) {
    out.line("frame_type = {} /* {} */", type, kind);
    if (type >= kOneItemExtended) out.line("  offset_delta = {}", reader.u2());
  };
  if (type < kOneItem) {
    begin("same");
  } else if (type <= kOneItemExtended) {
    begin(type == kOneItemExtended ? "same_locals_1_stack_item_frame_extended" : "same_locals_1_stack_item");
    listFrameTypes(out, reader, "stack", 1);
  } else if (type <= kSameExtended) {
    begin(type == kSameExtended ? "same_frame_extended" : "chop");
  } else if (type < kFull) {
    begin("append");
    listFrameTypes(out, reader, "locals", type - kSameExtended);
  } else {
    begin("full_frame");
    listFrameTypes(out, reader, "locals", reader.u2());
    listFrameTypes(out, reader, "stack", reader.u2());
  }
}

}  // namespace

std::string listInstructionAt(const ClassFile& file, const Code& code, uint32_t bci) {
  Listing out(file);
  listInstruction(out, code.bytes, decode(code.bytes, bci));
  std::string text = out.text();
  text.pop_back();
  return text;
}

void listCode(Listing& out, const MethodInfo& method) {
  const Code& code = method.code;
  out.line("stack={}, locals={}, args_size={}", code.maxStack, code.maxLocals,
           parameterCount(method.descriptor) + (method.isStatic() ? 0 : 1));
  for (uint32_t bci = 0; bci < code.size();) {
    const uint32_t length = checkedLength(code.bytes, bci);
    if (length == 0) {
      out.line("{:4}: not an instruction: {:#04x}", bci, code.bytes[bci]);
      break;
    }
    listInstruction(out, code.bytes, decode(code.bytes, bci));
    bci += length;
  }
  if (!code.handlers.empty()) out.section("Exception table:", [&] { listHandlers(out, code.handlers); });
  listAttributes(out, code.attributes);
}

void listStackMapTable(Listing& out, ByteReader reader) {
  const uint16_t count = reader.u2();
  out.section(fmt::format("StackMapTable: number_of_entries = {}", count), [&] {
    for (uint16_t index = 0; index < count && !reader.truncated(); ++index) {
      listFrame(out, reader);
    }
  });
}

}  // namespace jkiln::lab::javap
