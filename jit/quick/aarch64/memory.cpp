
#include "jit/quick/aarch64/emitter.h"

// Loads, stores and atomic updates, with the narrowing of references.
namespace jkiln::jit::quick::aarch64 {
namespace {

// The frame record holds the return address, so the link register is free between calls.
constexpr Register kStoreFailed = kLink;

bool isNarrowReference(const Node& access) {
  return access.access.storage == JavaType::Reference && access.input(0)->type == Type::Ref;
}

Size sizeInMemory(const Node& access) {
  if (access.access.storage != JavaType::Reference)
    return static_cast<Size>(log2Bytes(access.access.storage));
  return isNarrowReference(access) ? Size::Word : Size::Doubleword;
}

bool isOrdered(const Node& access) { return access.access.order > Order::Opaque; }

// An acquire never overtakes an earlier release on this CPU, so the pair is sequentially consistent.
Ordering orderingOf(const Node& update) {
  return {.acquires = update.access.order != Order::Release,
          .releases = update.access.order != Order::Acquire};
}

}  // namespace

Emitter::Place Emitter::placeOf(const Node& access) {
  const Access& how = access.access;
  const Register base = registers_.use(access.input(0));
  const Node* index = access.input(1);
  if (!index->is(Op::Constant)) return {base, how.offset, registers_.use(index), how.shift};
  return {base, static_cast<int64_t>(how.offset + (static_cast<uint64_t>(index->immediate) << how.shift))};
}

Address Emitter::reach(Size size, Place place) {
  if (place.index != kNoRegister) {
    if (place.offset == 0 && (place.shift == 0 || place.shift == std::to_underlying(size))) {
      return {.base = place.base, .index = place.index, .shift = place.shift};
    }
    place = {addressInRegister({place.base, 0, place.index, place.shift}), place.offset};
  }
  if (Assembler::takesOffset(size, place.offset)) return {place.base, static_cast<int32_t>(place.offset)};
  // One addition takes whole multiples of 4 KiB. So a far slot needs no other register, whatever its base.
  const int32_t rest = place.offset & 0xfff;
  if (!Assembler::takesOffset(size, rest)) return {addressInRegister(place)};
  return {addressInRegister({place.base, place.offset - rest}), rest};
}

Register Emitter::addressInRegister(Place place) {
  Register address = place.base;
  if (place.index != kNoRegister) {
    as_.arithmetic(Arithmetic::Add, Size::Doubleword, kAddressScratch,
                   std::exchange(address, kAddressScratch), place.index, Shift::Lsl, place.shift);
  }
  if (place.offset == 0) return address;
  applyConstant(Arithmetic::Add, Size::Doubleword, kAddressScratch, address, place.offset);
  return kAddressScratch;
}

// Once the operands are in place, and before the result has a register.
std::optional<Label> Emitter::exitOfNullCheck(const Instruction& instruction) {
  if (instruction.nullCheck == nullptr) return std::nullopt;
  return safepoints_.addExit(*instruction.nullCheck);
}

void Emitter::transfer(Transfer operation, Size size, Register reg, Place place,
                       std::optional<Label> nullExit) {
  const Address address = reach(size, place);
  if (nullExit) safepoints_.addFault(*nullExit);
  as_.transfer(operation, size, reg, address);
}

Register Emitter::bitsOf(const Node& access, Register value, Register scratch) {
  if (!isNarrowReference(access) || value == kZero || target_.referenceShift == 0) return value;
  as_.shiftImmediate(Shift::Lsr, Size::Doubleword, scratch, value, target_.referenceShift);
  return scratch;
}

void Emitter::widen(const Node& access, Register reg) {
  if (isNarrowReference(access) && target_.referenceShift != 0)
    as_.shiftImmediate(Shift::Lsl, Size::Doubleword, reg, reg, target_.referenceShift);
}

void Emitter::emitAddress(const Node& node) {
  const Register address = addressInRegister(placeOf(node));
  copy(Type::Long, registers_.define(), address);
}

Register Emitter::loadForComparison(const Instruction& instruction) {
  const Node& load = *instruction.foldedLoad;
  const Place place = placeOf(load);
  transfer(Transfer::Load, sizeInMemory(load), kScratch, place, exitOfNullCheck(instruction));
  return kScratch;
}

void Emitter::emitLoad(const Instruction& instruction) {
  const Node& node = *instruction.node;
  const Size size = sizeInMemory(node);
  const bool isSigned = node.access.storage == JavaType::Byte || node.access.storage == JavaType::Short;
  const Place place = placeOf(node);
  const std::optional<Label> exit = exitOfNullCheck(instruction);
  const Register result = registers_.define();
  if (isOrdered(node)) {
    const Register bits = isFloatRegister(result) ? kScratch : result;
    as_.loadAcquire(size, bits, addressInRegister(place));
    if (isSigned) as_.bitfield(Bitfield::Sbfm, Size::Word, bits, bits, bitsIn(size));
    copy(node.type, result, bits);
  } else {
    transfer(isSigned ? Transfer::LoadSigned : Transfer::Load, size, result, place, exit);
  }
  widen(node, result);
}

void Emitter::emitStore(const Instruction& instruction) {
  const Node& node = *instruction.node;
  const Size size = sizeInMemory(node);
  Place place = placeOf(node);
  Register bits = bitsOf(node, useOrZero(node.input(2)), kScratch);
  if (isOrdered(node)) place = {addressInRegister(place)};
  if (isOrdered(node)) {
    if (isFloatRegister(bits)) as_.move(size, kScratch, std::exchange(bits, kScratch));
    as_.storeRelease(size, bits, place.base);
  } else {
    transfer(Transfer::Store, size, bits, place, exitOfNullCheck(instruction));
  }
}

void Emitter::emitIncrement(const Node& node) {
  const Address address = reach(Size::Word, placeOf(node));
  as_.transfer(Transfer::Load, Size::Word, kScratch, address);
  as_.arithmeticImmediate(Arithmetic::Add, Size::Word, kScratch, kScratch, 1);
  as_.transfer(Transfer::Store, Size::Word, kScratch, address);
}

void Emitter::emitCompareExchange(const Node& node) {
  const Size size = sizeInMemory(node);
  const Ordering ordering = orderingOf(node);
  const Place place = placeOf(node);
  Register expected = useOrZero(node.input(2));
  Register value = useOrZero(node.input(3));
  const Register found = registers_.defineApart();
  const Register address = addressInRegister(place);
  expected = bitsOf(node, expected, kConstantScratch);
  value = bitsOf(node, value, kScratch);
  if (target_.features.updatesAtomically) {
    as_.move(size, found, expected);
    as_.compareAndSwap(size, found, value, address, ordering);
  } else {
    const Label retry = buffer_.newLabel();
    const Label done = buffer_.newLabel();
    buffer_.bind(retry);
    as_.loadExclusive(size, found, address, ordering);
    as_.arithmetic(Arithmetic::Subs, size, kZero, found, expected);
    as_.jumpIf(Flag::Ne, done);
    as_.storeExclusive(size, kStoreFailed, value, address, ordering);
    as_.jumpIfZero(Flag::Ne, Size::Word, kStoreFailed, retry);
    buffer_.bind(done);
  }
  widen(node, found);
}

void Emitter::emitUpdate(const Node& node) {
  const Size size = sizeInMemory(node);
  const Ordering ordering = orderingOf(node);
  const bool adds = node.is(Op::FetchAdd);
  const Place place = placeOf(node);
  Register value = useOrZero(node.input(2));
  const Register found = registers_.defineApart();
  const Register address = addressInRegister(place);
  value = bitsOf(node, value, kScratch);
  if (target_.features.updatesAtomically) {
    as_.update(adds ? Update::Ldadd : Update::Swp, size, found, value, address, ordering);
  } else {
    const Label retry = buffer_.newLabel();
    buffer_.bind(retry);
    as_.loadExclusive(size, found, address, ordering);
    if (adds) as_.arithmetic(Arithmetic::Add, size, kScratch, found, value);
    as_.storeExclusive(size, kStoreFailed, adds ? kScratch : value, address, ordering);
    as_.jumpIfZero(Flag::Ne, Size::Word, kStoreFailed, retry);
  }
  widen(node, found);
}

void Emitter::emitCaughtException() {
  const Place pending{hostMachine().thread(), target_.layout.thread.exception};
  transfer(Transfer::Load, Size::Doubleword, registers_.define(), pending);
  transfer(Transfer::Store, Size::Doubleword, kZero, pending);
}

}  // namespace jkiln::jit::quick::aarch64
