#include "runtime/core/concurrency/freezing.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory_resource>
#include <ranges>

#include "classfile/instruction.h"
#include "classfile/reference_map.h"
#include "runtime/base/settings.h"
#include "runtime/code/code_registry.h"
#include "runtime/code/hooks.h"
#include "runtime/core/concurrency/stack_chunk.h"
#include "runtime/core/execution/deoptimization.h"
#include "runtime/core/objects/objects.h"

namespace jkiln {
namespace {

// Enough that a usual freeze asks for no memory.
constexpr size_t kUsualFrameCount = 32;

// Its next code will be able to move between threads.
void noteYieldUnder(const MethodBody& body) { body.recordFailure(0, DeoptReason::Yielded); }

// See CompiledMethod::keeperSlot. It stays only until the next safepoint, unless a frozen frame refers to it.
Throws<Ref> keeperOf(Thread& thread, CompiledMethod& code) {
  if (Object* known = code.keeper()) return Ref(known);
  const auto forEachKept = [&](auto visit) {
    code.forEachClassUsed([&](const Class* klass) {
      if (klass->isCollectable) visit(klass->mirror);
    });
    for (const MethodBody* body : code.bodies) {
      if (body != nullptr && body->mayBeFreed) visit(body->pool.keeper());
    }
  };
  size_t count = 0;
  forEachKept([&](Object* /*kept*/) { ++count; });
  const Ref keeper = TRY(newReferenceArray(thread, kObjectClass, count));
  forEachKept([&](Object* kept) { keeper->setElement(--count, kept); });

  if (code.keeperSlot == nullptr) {
    Object** fresh = newGlobalSlot(nullptr, Strength::Weak);
    if (Object** none = nullptr; !code.keeperSlot.compare_exchange_strong(none, fresh))
      releaseGlobalSlot(fresh);
  }
  Object* first = nullptr;
  return std::atomic_ref(*code.keeperSlot.load()).compare_exchange_strong(first, keeper.get()) ? keeper
                                                                                               : Ref(first);
}

class Freezer {
 public:
  Freezer(Thread& thread, const FreezeRequest& request) : thread_(thread), request_(request) {}

  Throws<Freezing> run() {
    // Whatever collects may also divert a frame, so after any such step it looks at all of them again.
    while (true) {
      findSources();
      if (!TRY(prepareSources())) continue;
      const Needs needs = measure();
      if (needs.holdsMonitors && !request_.mayHoldMonitors) return Freezing::RefusedForMonitors;
      // Else a recursion that yields would fill the heap, where it should overflow the stack.
      if (needs.top.words > 2 * (thread_.valueStackLimit - thread_.valueStackBase))
        return Freezing::RefusedForSize;
      if (chunk().hasRoom(needs.top)) return write();
      TRY(StackChunk::makeRoom(thread_, request_.continuation, needs.top));
    }
  }

 private:
  // A compiled frame that is frozen as the interpreter's frames that it stands for.
  struct Conversion {
    DeoptState state;
    std::vector<Global> objects;
  };

  struct Source {
    Frame* interpreted;  // Or null.
    CompiledFrame compiled;
    const Conversion* conversion;  // Or null.
  };

  struct Needs {
    FrozenExtent top;
    bool holdsMonitors = false;
  };

  StackChunk chunk() const { return StackChunk::of(request_.continuation.get()); }

  void findSources() {
    sources_.clear();
    sources_.reserve(kUsualFrameCount);
    interpreterLockCount_ = 0;
    PhysicalFrames frames(thread_);
    if (!request_.awaitedMonitor) frames.next();
    for (; frames.isCompiled() || frames.interpreted() != request_.base; frames.next()) {
      Frame* interpreted = frames.isCompiled() ? nullptr : frames.interpreted();
      sources_.push_back({.interpreted = interpreted, .compiled = frames.compiled(), .conversion = nullptr});
      if (interpreted != nullptr) interpreterLockCount_ += interpreted->lockCount;
    }
  }

  // False if it may have collected.
  Throws<bool> prepareSources() {
    bool isReady = true;
    for (Source& source : sources_) {
      if (source.interpreted != nullptr) continue;
      const CompiledFrame& frame = source.compiled;
      if (!frame.code->safepoints.threadSlot() || frame.isDiverted || isDebuggerPresent()) {
        const auto [entry, isNew] = conversions_.try_emplace(frame.framePointer());
        source.conversion = &entry->second;
        if (!isNew) continue;
        TRY(beginConversion(frame, entry->second));
        isReady = false;
      } else if (frame.code->keeper() == nullptr) {
        keepers_.emplace_back(TRY(keeperOf(thread_, *frame.code)));
        isReady = false;
      }
    }
    return isReady;
  }

  Throws<> beginConversion(const CompiledFrame& frame, Conversion& conversion) {
    conversion.state = frame.code->safepoints.state(*frame.safepoint);
    if (!frame.code->safepoints.threadSlot() && !isDebuggerPresent()) {
      noteYieldUnder(*frame.code->bodies[conversion.state.frames.front().methodIndex]);
      the<CodeRegistry>().retire(frame.code, nameOf(DeoptReason::Yielded));
    }
    return allocateRemovedObjects(thread_, frame, conversion.state, conversion.objects);
  }

  // Oldest first. `visit` takes a CompiledFrame or an InterpretedState.
  template <typename Visit>
  void forEachFrame(Visit visit) {
    std::span<Object*> locks = std::span(thread_.interpreterLocks).last(interpreterLockCount_);
    for (const Source& source : std::views::reverse(sources_)) {
      if (source.conversion != nullptr) {
        forEachConverted(source.compiled, *source.conversion, visit);
      } else if (source.interpreted == nullptr) {
        visit(source.compiled);
      } else {
        values_.assign(locks.begin(), locks.begin() + source.interpreted->lockCount);
        locks = locks.subspan(source.interpreted->lockCount);
        const bool isEntering = &source == &sources_.front() && request_.awaitedMonitor;
        visit(isEntering ? stateOnEntering(*source.interpreted) : stateInCall(*source.interpreted));
      }
    }
  }

  template <typename Visit>
  void forEachConverted(const CompiledFrame& frame, const Conversion& conversion, Visit visit) const {
    DeoptimizedFrames copy;
    appendFrames(thread_, copy, frame, conversion.state, conversion.objects);
    std::span<const Slot> values = copy.values;
    const auto take = [&](size_t count) { return std::exchange(values, values.subspan(count)).first(count); };
    for (const DeoptimizedFrames::Header& header : copy.frames) {
      visit(InterpretedState{.body = header.body,
                             .bci = header.bci,
                             .resume = &header == &copy.frames.back() ? copy.resume : Resume::AfterCall,
                             .locks = take(header.lockCount),
                             .locals = take(header.localCount),
                             .operands = take(header.stackCount)});
    }
  }

  // For these two, `values_` has the frame's locks.
  InterpretedState stateInCall(Frame& frame) const {
    const classfile::Instruction invoke = classfile::decode(frame.body->code.bytes, frame.bci());
    return stateOf(frame, frame.bci(), Resume::AfterCall,
                   classfile::stackEffect(invoke, frame.body->pool.symbols()).poppedSlots);
  }

  // As it will be after its monitorenter, or at the start of its synchronized method.
  InterpretedState stateOnEntering(Frame& frame) {
    values_.emplace_back(request_.awaitedMonitor);
    return stateOf(frame, frame.pc == nullptr ? 0 : frame.bci() + 1, Resume::Reexecute, 0);
  }

  InterpretedState stateOf(Frame& frame, uint32_t bci, Resume resume, uint32_t argumentSlots) const {
    return {.body = frame.body,
            .bci = bci,
            .resume = resume,
            .locks = values_,
            .locals = {frame.locals, frame.body->maxLocals},
            .operands = {frame.operands(), frame.body->referenceMap().at(bci).stackDepth() - argumentSlots}};
  }

  static bool holdsMonitors(const InterpretedState& state) { return !state.locks.empty(); }
  static bool holdsMonitors(const CompiledFrame& frame) {
    return frame.code->safepoints.holdsMonitors(*frame.safepoint);
  }

  Needs measure() {
    Needs needs{.top = chunk().stack().top()};
    forEachFrame([&](const auto& frame) {
      needs.top = needs.top + FrozenStack::extentOf(frame);
      needs.holdsMonitors |= holdsMonitors(frame);
    });
    return needs;
  }

  Freezing write() {
    const StackChunk target = chunk();
    const FrozenStack stack = target.stack();
    forEachFrame([&]<typename Form>(const Form& frame) {
      stack.push(frame);
      if constexpr (std::same_as<Form, InterpretedState>) {
        noteYieldUnder(*frame.body);
        target.largestFrameSlots() = std::max(target.largestFrameSlots(), frame.body->frameSlots);
      }
    });
    for (const Source& source : sources_) {
      if (source.conversion != nullptr)
        enterElidedMonitors(thread_, source.compiled, source.conversion->state, source.conversion->objects);
    }
    target.setSuspended(true);
    return stack.holdsMonitors() ? Freezing::FrozenWithMonitors : Freezing::Frozen;
  }

  Thread& thread_;
  const FreezeRequest& request_;
  alignas(Source) std::array<std::byte, kUsualFrameCount * sizeof(Source)> room_;
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  std::pmr::vector<Source> sources_{&memory_};  // Newest first.
  size_t interpreterLockCount_ = 0;
  std::vector<Slot> values_;
  std::map<const FrameRecord*, Conversion> conversions_;  // By frame pointer.
  std::vector<Global> keepers_;                           // Those that it has made.
};

}  // namespace

bool isDebuggerPresent() { return hooksFor(Hook::Watching) != nullptr || vmOptions().compiler.keepsLocals; }

Throws<Freezing> freezeFrames(Thread& thread, const FreezeRequest& request) {
  return Freezer(thread, request).run();
}

}  // namespace jkiln
