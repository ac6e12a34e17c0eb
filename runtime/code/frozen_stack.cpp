#include "runtime/code/frozen_stack.h"

#include <algorithm>
#include <cstring>

#include "classfile/reference_map.h"
#include "runtime/code/tiers.h"
#include "runtime/model/argument_types.h"

namespace jkiln {
namespace {

using classfile::SlotKind;

constexpr size_t kRecordWords = sizeof(FrameRecord) / sizeof(uint64_t);

// They lie in the caller's frame, but are the callee's to read and write.
uint16_t stackArgumentWordsOf(const CompiledMethod& code) {
  constexpr size_t kHiddenArguments = 2;
  if (code.isOsr() || code.method->argumentSlots <= kFloatRegisters) return 0;
  const std::span<const classfile::Type> types = argumentTypesOf(code.method);
  const size_t floats = std::ranges::count_if(types, [](classfile::Type type) {
    return type == classfile::Type::Float || type == classfile::Type::Double;
  });
  const size_t integers = kHiddenArguments + types.size() - floats;
  return floats - std::min(floats, kFloatRegisters) + integers -
         std::min(integers, tiers().stubs.integerRegisters);
}

// Its locals, and then its operands.
template <typename Visit>
void forEachKind(const MethodBody& body, uint32_t bci, size_t operandCount, Visit visit) {
  const classfile::FrameKinds kinds = body.referenceMap().at(bci);
  std::ranges::for_each(kinds.locals, visit);
  std::ranges::for_each(kinds.stack.first(operandCount), visit);
}

}  // namespace

FrozenExtent FrozenRecord::extentOf(const Trailer& trailer) {
  if (trailer.isCompiled != 0) {
    const SafepointTable& table = trailer.code->safepoints;
    return {.words = kTrailerWords + trailer.frameWords + trailer.argumentWords,
            .references = 1 + table.baseCount(table.at(trailer.position))};
  }
  FrozenExtent extent{.words = kTrailerWords,
                      .references = trailer.lockCount + (trailer.body->mayBeFreed ? 1U : 0U)};
  forEachKind(*trailer.body, trailer.position, trailer.operandCount, [&](SlotKind kind) {
    if (kind != SlotKind::Dead) ++(kind == SlotKind::Reference ? extent.references : extent.words);
  });
  return extent;
}

FrozenRecord::FrozenRecord(Ref words, Ref references, FrozenExtent end)
    : words_(words),
      references_(references),
      trailer_(reinterpret_cast<const Trailer*>(words->elements<uint64_t>().data() + end.words)[-1]),
      start_(end - extentOf(trailer_)) {}

CompiledFrame FrozenRecord::restoreAbove(FrameRecord* callee) const {
  const CompiledFrame frame{.callee = callee, .code = &code(), .safepoint = &safepoint()};
  callee->returnAddress = code().code.data() + frame.safepoint->returnOffset;
  std::memcpy(callee + 1, firstWord(), frameWords() * sizeof(uint64_t));
  std::ranges::copy(stackArguments(), reinterpret_cast<uint64_t*>(frame.framePointer() + 1));
  uint32_t next = start_.references + 1;
  bool hasDerived = false;
  code().safepoints.forEachReference(*frame.safepoint, [&](ReferenceSlot slot) {
    if (slot.derived == slot.base) {
      frame.slot<Object*>(slot.base) = references_->element(next++).get();
    } else {
      hasDerived = true;
    }
  });
  if (hasDerived) addBasesToDerived(frame);
  return frame;
}

CompiledFrame FrozenRecord::restoreIn(std::vector<Slot>& memory) const {
  memory.resize(kRecordWords + frameWords() + kRecordWords + trailer_.argumentWords);
  auto* callee = reinterpret_cast<FrameRecord*>(memory.data());
  callee->caller = reinterpret_cast<FrameRecord*>(&memory[kRecordWords + frameWords()]);
  return restoreAbove(callee);
}

InterpretedState FrozenRecord::appendState(std::vector<Slot>& values) const {
  const size_t first = values.size();
  const size_t lockCount = trailer_.lockCount;
  const size_t localCount = body().referenceMap().at(bci()).locals.size();
  values.resize(first + lockCount + localCount + trailer_.operandCount, Slot(0));
  const std::span<Slot> own = std::span(values).subspan(first);

  const uint64_t* word = firstWord();
  uint32_t reference = start_.references + (body().mayBeFreed ? 1 : 0);
  size_t index = lockCount;
  forEachKind(body(), bci(), trailer_.operandCount, [&](SlotKind kind) {
    if (kind != SlotKind::Dead)
      own[index] = kind == SlotKind::Reference ? Slot(references_->element(reference++)) : Slot(*word++);
    ++index;
  });
  for (Slot& lock : own.first(lockCount)) {
    lock = references_->element(reference++);
  }
  return {.body = &body(),
          .bci = bci(),
          .resume = resume(),
          .locks = own.first(lockCount),
          .locals = own.subspan(lockCount, localCount),
          .operands = own.subspan(lockCount + localCount)};
}

FrozenStack::Trailer FrozenStack::trailerOf(const CompiledFrame& frame) {
  const SafepointTable& table = frame.code->safepoints;
  const auto* stackPointer = reinterpret_cast<const uint64_t*>(frame.callee + 1);
  return {.code = frame.code,
          .position = static_cast<uint32_t>(table.indexOf(*frame.safepoint)),
          .resume = 0,
          .isCompiled = 1,
          .isUnderMonitor = table.holdsMonitors(*frame.safepoint) ? 1U : 0U,
          .frameWords =
              static_cast<uint16_t>(reinterpret_cast<const uint64_t*>(frame.framePointer()) - stackPointer),
          .argumentWords = stackArgumentWordsOf(*frame.code)};
}

FrozenStack::Trailer FrozenStack::trailerOf(const InterpretedState& state) {
  return {.body = state.body,
          .position = state.bci,
          .resume = std::to_underlying(state.resume),
          .isCompiled = 0,
          .isUnderMonitor = state.locks.empty() ? 0U : 1U,
          .operandCount = static_cast<uint16_t>(state.operands.size()),
          .lockCount = static_cast<uint16_t>(state.locks.size())};
}

void FrozenStack::push(const CompiledFrame& frame) const {
  const Trailer trailer = trailerOf(frame);
  FrozenExtent end = top();
  uint64_t* image = wordAt(end.words);
  std::memcpy(image, frame.callee + 1, trailer.frameWords * sizeof(uint64_t));
  uint64_t* arguments = image + trailer.frameWords;
  std::copy_n(reinterpret_cast<const uint64_t*>(frame.framePointer() + 1), trailer.argumentWords, arguments);
  end.words += trailer.frameWords + trailer.argumentWords;

  references_->setElement(end.references++, frame.code->keeper());
  frame.code->safepoints.forEachReference(*frame.safepoint, [&](ReferenceSlot slot) {
    if (slot.derived == slot.base)
      return references_->setElement(end.references++, frame.slot<Object*>(slot.base));
    // The image lacks the record at the frame pointer.
    const ptrdiff_t word = slot.derived / int32_t{sizeof(uint64_t)};
    arguments[word < 0 ? word : word - ptrdiff_t{kRecordWords}] -= frame.slot<uint64_t>(slot.base);
  });
  finishPush(trailer, end);
}

void FrozenStack::push(const InterpretedState& state) const {
  FrozenExtent end = top();
  const auto pushReference = [&](Ref object) { references_->setElement(end.references++, object); };
  const auto pushValues = [&](std::span<const Slot> values, std::span<const SlotKind> kinds) {
    for (size_t index = 0; index < kinds.size(); ++index) {
      if (kinds[index] == SlotKind::Dead) continue;
      const Slot value = index < values.size() ? values[index] : Slot(0);
      if (kinds[index] == SlotKind::Reference) {
        pushReference(value.asRef());
      } else {
        *wordAt(end.words++) = value.bits;
      }
    }
  };
  if (state.body->mayBeFreed) pushReference(state.body->pool.keeper());
  const classfile::FrameKinds kinds = state.body->referenceMap().at(state.bci);
  pushValues(state.locals, kinds.locals);
  pushValues(state.operands, kinds.stack.first(state.operands.size()));
  for (const Slot lock : state.locks) {
    pushReference(lock.asRef());
  }
  finishPush(trailerOf(state), end);
}

void FrozenStack::finishPush(Trailer trailer, FrozenExtent end) const {
  if (holdsMonitors()) trailer.isUnderMonitor = 1;
  *reinterpret_cast<Trailer*>(wordAt(end.words)) = trailer;
  end.words += FrozenRecord::kTrailerWords;
  used() = end - kBottom;
}

void FrozenStack::popDownTo(const FrozenRecord& oldest) const {
  for (uint32_t index = oldest.start().references, end = top().references; index < end; ++index) {
    references_->setElement(index, nullptr);
  }
  used() = oldest.start() - kBottom;
}

}  // namespace jkiln
