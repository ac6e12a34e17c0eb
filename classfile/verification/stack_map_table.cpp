#include "classfile/verification/stack_map_table.h"

#include <algorithm>

#include "classfile/opcodes.h"

namespace jkiln::classfile {
namespace {

using Kind = VerificationType::Kind;

// The first frame_type of each range.
constexpr uint8_t kSameLocalsOneStackItem = 64;
constexpr uint8_t kReserved = 128;
constexpr uint8_t kSameLocalsOneStackItemExtended = 247;
constexpr uint8_t kSameExtended = 251;  // Below it are the chop frames, and above it the append frames.
constexpr uint8_t kFull = 255;

enum class Item : uint8_t {
  Top,
  Integer,
  Float,
  Double,
  Long,
  Null,
  UninitializedThis,
  Object,
  Uninitialized
};

}  // namespace

StackMapTable::StackMapTable(MethodContext& context, const InstructionStarts& starts, const TypeFrame& entry)
    : context_(context),
      starts_(starts),
      reader_(context.method().code.stackMapTable()),
      slots_(entry.locals) {
  if (reader_.remaining() == 0) return;
  Frame frame = {.locals = {.start = 0, .size = slots_.size()}};
  for (uint32_t remaining = reader_.u2(); remaining > 0 && !context.failed(); --remaining) {
    const uint32_t offsetDelta = readFrame(frame);
    frame.bci = frames_.empty() ? offsetDelta : frames_.back().bci + offsetDelta + 1;
    const std::span<const VerificationType> locals = slots(frame.locals);
    context.spend(locals.size());
    frame.thisIsUninitialized =
        std::find(locals.begin(), locals.end(), Kind::UninitializedThis) != locals.end();
    checkFrame(frame);
    frames_.push_back(frame);
  }
  if (!reader_.consumedExactly()) fail("wrong attribute size");
}

const StackMapTable::Frame* StackMapTable::frameAt(uint32_t bci) const {
  const auto found = std::ranges::lower_bound(frames_, bci, {}, &Frame::bci);
  return found != frames_.end() && found->bci == bci ? &*found : nullptr;
}

// Turns the previous frame into the next, and returns its offset_delta.
uint32_t StackMapTable::readFrame(Frame& frame) {
  const uint8_t type = reader_.u1();
  frame.stack = {};
  if (type < kSameLocalsOneStackItem) return type;
  if (type < kReserved) {
    frame.stack = readTypes({}, 1);
    return type - kSameLocalsOneStackItem;
  }

  const uint32_t offsetDelta = reader_.u2();
  if (type < kSameLocalsOneStackItemExtended) {
    fail("reserved frame type");
  } else if (type == kSameLocalsOneStackItemExtended) {
    frame.stack = readTypes({}, 1);
  } else if (type <= kSameExtended) {
    chop(frame.locals, kSameExtended - type);
  } else if (type < kFull) {
    frame.locals = readTypes(frame.locals, type - kSameExtended);
  } else {
    frame.locals = readTypes({}, reader_.u2());
    frame.stack = readTypes({}, reader_.u2());
  }
  return offsetDelta;
}

void StackMapTable::checkFrame(const Frame& frame) {
  const Code& code = context_.method().code;
  if (reader_.truncated()) fail("access beyond the end of attribute");
  if (frame.locals.size > code.maxLocals || frame.stack.size > code.maxStack) fail("bad type array size");
  if (!starts_.contains(frame.bci)) {
    context_.moveTo(frame.bci);
    context_.fail("StackMapTable error: bad offset", "No instruction starts there.");
  }
}

void StackMapTable::chop(Run& locals, uint32_t count) {
  for (; count > 0; --count) {
    if (locals.size == 0) return fail("bad chop");
    locals.size -= slots(locals).back().is(Kind::SecondHalf) ? 2 : 1;
  }
}

// A run of `prefix` and then `count` more types.
StackMapTable::Run StackMapTable::readTypes(Run prefix, uint32_t count) {
  size_t start = prefix.start;
  if (prefix.start + prefix.size != slots_.size()) {
    context_.keepSlots(prefix.size);
    start = slots_.size();
    slots_.resize(start + prefix.size);
    std::copy_n(slots_.begin() + prefix.start, prefix.size, slots_.begin() + start);
  }
  context_.keepSlots(count);
  for (; count > 0 && !reader_.truncated(); --count) {
    appendSlots(slots_, readType());
  }
  return {.start = start, .size = slots_.size() - start};
}

VerificationType StackMapTable::readType() {
  switch (Item{reader_.u1()}) {
    case Item::Top: return Kind::Top;
    case Item::Integer: return Kind::Int;
    case Item::Float: return Kind::Float;
    case Item::Double: return Kind::Double;
    case Item::Long: return Kind::Long;
    case Item::Null: return Kind::Null;
    case Item::UninitializedThis: return Kind::UninitializedThis;
    case Item::Object: {
      const std::string_view name = context_.pool().className(reader_.u2());
      if (name.empty()) fail("bad class index");
      return VerificationType::ofClass(name);
    }
    case Item::Uninitialized: {
      const uint32_t bci = reader_.u2();
      if (!starts_.contains(bci) || Op{context_.method().code.bytes[bci]} != Op::New)
        fail("bad offset for Uninitialized");
      return VerificationType::uninitialized(bci);
    }
  }
  fail("bad verification type");
  return Kind::Top;
}

void StackMapTable::fail(std::string_view problem) {
  context_.failFormat("StackMapTable format error: " + std::string(problem));
}

}  // namespace jkiln::classfile
