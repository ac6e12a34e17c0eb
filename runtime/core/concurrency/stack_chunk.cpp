#include "runtime/core/concurrency/stack_chunk.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/code/stack_walk.h"
#include "runtime/core/objects/objects.h"
#include "runtime/heap/bulk_access.h"

namespace jkiln {
namespace {

bool holds(Ref array, uint32_t length) { return array && std::cmp_greater_equal(array->length(), length); }

// Most virtual threads block once, so the first array fits exactly. A stack that has grown may well go on.
size_t lengthAfter(Ref outgrown, size_t needed) { return outgrown ? needed + needed / 4 : needed; }

}  // namespace

bool StackChunk::hasRoom(FrozenExtent top) const {
  return holds(words(), top.words) && holds(references(), top.references);
}

Throws<> StackChunk::makeRoom(Thread& thread, Handle continuation, FrozenExtent top) {
  if (!of(continuation.get())) setField(continuation, kOfContinuation, TRY(newBareInstance(thread, kClass)));
  const Local chunk(thread, of(continuation.get()).object_);
  const Local oldWords(thread, getField(chunk.get(), kWords));
  const Local oldReferences(thread, getField(chunk.get(), kReferences));
  Local words(thread, oldWords.get());
  Local references(thread, oldReferences.get());
  if (!holds(words.get(), top.words))
    words.set(TRY(newPrimitiveArray(thread, classfile::Type::Long, lengthAfter(words.get(), top.words))));
  if (!holds(references.get(), top.references))
    references.set(
        TRY(newReferenceArray(thread, kObjectClass, lengthAfter(references.get(), top.references))));

  if (oldWords) {
    const FrozenExtent used = FrozenStack(oldWords.get(), oldReferences.get()).top();
    copyPrimitives({oldWords.get().get(), 0, words.get().get(), 0, used.words},
                   std::countr_zero(sizeof(uint64_t)));
    copyReferences({oldReferences.get().get(), 0, references.get().get(), 0, used.references});
  }
  setField(chunk, kWords, words.get());
  setField(chunk, kReferences, references.get());
  return {};
}

void StackChunk::walk(const std::function<void(StackWalk)>& use) const {
  Object* const wordArray = words().get();
  Object* const referenceArray = references().get();
  const FrozenCallers frozen{
      .outer = nullptr, .base = nullptr, .words = Handle(&wordArray), .references = Handle(&referenceArray)};
  use(StackWalk(frozen));
}

std::vector<FrozenFrame> StackChunk::frames() const {
  std::vector<FrozenFrame> all;
  if (!isSuspended()) return all;
  walk([&](StackWalk frame) {
    for (; !frame.done(); frame.next()) {
      all.push_back({.body = &frame.body(), .bci = frame.bci(), .monitors = frame.monitors(), .locals = {}});
      std::ranges::transform(frame.locals(), std::back_inserter(all.back().locals),
                             &StackWalk::TypedSlot::value);
    }
  });
  return all;
}

}  // namespace jkiln
