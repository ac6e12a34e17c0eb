// The natives of StackWalker, whose frames, batches and parameters differ in each release.
#include "runtime/code/backtrace.h"
#include "runtime/code/stack_walk.h"
#include "runtime/core/concurrency/continuations.h"
#include "runtime/core/concurrency/stack_chunk.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/member_names.h"
#include "runtime/core/objects/objects.h"
#include "runtime/core/objects/strings.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/library/release.h"
#include "runtime/services/natives/live_frames.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

using classfile::VmAnnotation;

constexpr std::string_view kWalker = "java/lang/StackStreamFactory$AbstractStackWalker";
constexpr std::string_view kFrame = "java/lang/StackFrameInfo";
constexpr std::string_view kClassFrame = "java/lang/ClassFrameInfo";
constexpr std::string_view kResolvedMethod = "java/lang/invoke/ResolvedMethodName";

constinit const KnownClass walkerClass(kWalker);
constinit const KnownMethod doStackWalk(kWalker, "doStackWalk", "(JIIII)Ljava/lang/Object;");
constinit const KnownField frameBci(kFrame, "bci", "I");
constinit const KnownField frameMemberName(kFrame, "memberName", "Ljava/lang/Object;");

// Only where the release has class frames.
constinit const KnownField frameClassOrMethod(kClassFrame, "classOrMemberName", "Ljava/lang/Object;");
constinit const KnownField frameFlags(kClassFrame, "flags", "I");
constinit const KnownField frameName(kFrame, "name", "Ljava/lang/String;");
constinit const KnownField frameType(kFrame, "type", "Ljava/lang/Object;");
constinit const KnownClass resolvedMethodClass(kResolvedMethod);
constinit const KnownField resolvedHolder(kResolvedMethod, "vmholder", "Ljava/lang/Class;");
constinit const KnownField resolvedTarget(kResolvedMethod, "vmtarget", "I");

// The modes of StackStreamFactory.
constexpr int32_t kClassesOnly = 0x2;
constexpr int32_t kForCallerClass = 0x4;
constexpr int32_t kShowHiddenFrames = 0x20;
constexpr int32_t kLiveFrames = 0x100;

// ClassFrameInfo.flags. The library owns the top byte.
constexpr int32_t kMethodFlags = 0xffffff;
constexpr int32_t kIsCallerSensitive = 0x100000;
constexpr int32_t kIsHidden = 0x400000;

// The calling thread's frames, or those of a continuation that has yielded.
class FrameSource {
 public:
  explicit FrameSource(const Thread& thread) : walk_(thread) {}

  void moveTo(Ref continuation) {
    frozen_ = StackChunk::of(continuation).frames();
    std::ranges::reverse(*frozen_);
  }

  bool done() const { return frozen_ ? frozen_->empty() : walk_.done(); }
  void next() { frozen_ ? frozen_->pop_back() : walk_.next(); }
  Method* method() const { return frozen_ ? frozen_->back().body->method.get() : walk_.method(); }
  uint32_t bci() const { return frozen_ ? frozen_->back().bci : walk_.bci(); }

  Throws<> describeLive(Thread& thread, Handle frame) const {
    if (!frozen_) return fillInLiveFrame(thread, frame, walk_);
    return throwNew(thread, "java/lang/UnsupportedOperationException",
                    "jkiln does not support LiveStackFrame in a continuation that has yielded");
  }

 private:
  StackWalk walk_;
  std::optional<std::vector<FrozenFrame>> frozen_;  // Oldest first.
};

// The part of the library's buffer that is to be filled.
struct Batch {
  int32_t mode;
  Handle frames;
  int32_t start;
  int32_t limit;
};

Throws<> fillInMemberFrame(Thread& thread, const Batch& batch, int32_t index, const FrameSource& walk) {
  Method* method = walk.method();
  if ((batch.mode & kClassesOnly) == 0) {
    const Ref frame = batch.frames->element(index);
    initializeMemberName(getField(frame, frameMemberName), method);
    frame->store<int32_t>(frameBci.offset(), walk.bci());
  } else if ((batch.mode & kForCallerClass) != 0 && index == batch.start &&
             method->has(VmAnnotation::CallerSensitive)) {
    return throwFormatted(
        thread, "java/lang/UnsupportedOperationException",
        "StackWalker::getCallerClass called from @CallerSensitive '{}' method",
        classfile::readableMethod(method->holder->name, method->name(), method->descriptor()));
  } else {
    batch.frames->setElement(index, method->holder->mirror);
  }
  return {};
}

Throws<Ref> newResolvedMethod(Thread& thread, Method* method) {
  const Ref resolved = TRY(newBareInstance(thread, resolvedMethodClass));
  resolved->storeRef(resolvedHolder.offset(), method->holder->mirror);
  resolved->store<uint32_t>(resolvedTarget.offset(), LowPointer(method).address());
  return resolved;
}

Throws<> fillInClassFrame(Thread& thread, const Batch& batch, int32_t index, const FrameSource& walk) {
  Method* method = walk.method();
  const Local frame(thread, batch.frames->element(index));
  setField<int32_t>(frame, frameFlags,
                    (getField<int32_t>(frame.get(), frameFlags) & ~kMethodFlags) | method->flags() |
                        (method->has(VmAnnotation::CallerSensitive) ? kIsCallerSensitive : 0) |
                        (isHiddenFrame(*method) ? kIsHidden : 0));
  if ((batch.mode & kClassesOnly) != 0) {
    setField(frame, frameClassOrMethod, method->holder->mirror);
  } else {
    setField<int32_t>(frame, frameBci, walk.bci());
    setField(frame, frameClassOrMethod, TRY(newResolvedMethod(thread, method)));
  }
  return {};
}

Method* methodOfFrame(Ref frame) {
  if (!jdkRelease().hasClassFrames) return methodOfMemberName(getField(frame, frameMemberName));
  const Ref resolved = getField(frame, frameClassOrMethod);
  return LowPointer<Method>::fromAddress(getField<uint32_t>(resolved, resolvedTarget));
}

// Returns the index after the last frame that it has filled in.
Throws<int32_t> fill(Thread& thread, FrameSource& walk, const Batch& batch) {
  if (batch.frames->length() < batch.limit) {
    return throwNew(thread, "java/lang/IllegalArgumentException", "not enough space in buffers");
  }
  const auto fillIn = jdkRelease().hasClassFrames ? fillInClassFrame : fillInMemberFrame;
  const bool showsHidden = (batch.mode & kShowHiddenFrames) != 0 && (batch.mode & kForCallerClass) == 0;
  int32_t end = batch.start;
  for (; !walk.done() && end < batch.limit; walk.next()) {
    if (!showsHidden && isHiddenFrame(*walk.method())) continue;
    TRY(fillIn(thread, batch, end, walk));
    if ((batch.mode & kLiveFrames) != 0)
      TRY(walk.describeLive(thread, Local(thread, batch.frames->element(end))));
    ++end;
  }
  return end;
}

bool isWalkersOwn(const Class* holder) {
  return holder->name == "java/lang/StackWalker" || holder->isSubtypeOf(walkerClass.ifLoaded());
}

// Fills the first batch and calls the library back, with the FrameSource as the anchor for later batches.
Throws<Ref> beginWalk(Thread& thread, Handle self, Handle continuation, int32_t skipCount,
                      const Batch& batch) {
  FrameSource walk(thread);
  if (continuation) walk.moveTo(continuation.get());
  while (!walk.done() && isWalkersOwn(walk.method()->holder)) {
    walk.next();
  }
  for (int32_t skipped = 0; skipped < skipCount && !walk.done(); ++skipped) {
    walk.next();
  }
  const int32_t end = TRY(fill(thread, walk, batch));
  const int32_t count = (jdkRelease().hasClassFrames ? end : batch.limit) - batch.start;
  const auto anchor = reinterpret_cast<int64_t>(&walk);
  return TRY(call(thread, doStackWalk, self, anchor, skipCount, count, batch.start, end)).asRef();
}

Throws<Ref> callStackWalk17(Thread& thread, Handle self, int64_t mode, int32_t skipCount, int32_t count,
                            int32_t start, Handle frames) {
  return beginWalk(thread, self, nullptr, skipCount,
                   {static_cast<int32_t>(mode), frames, start, start + count});
}

Throws<Ref> callStackWalk21(Thread& thread, Handle self, int64_t mode, int32_t skipCount, Handle /*scope*/,
                            Handle continuation, int32_t count, int32_t start, Handle frames) {
  return beginWalk(thread, self, continuation, skipCount,
                   {static_cast<int32_t>(mode), frames, start, start + count});
}

Throws<Ref> callStackWalk25(Thread& thread, Handle self, int32_t mode, int32_t skipCount, Handle /*scope*/,
                            Handle continuation, int32_t limit, int32_t start, Handle frames) {
  return beginWalk(thread, self, continuation, skipCount, {mode, frames, start, limit});
}

// Returns the index after the last frame. So it does on 21.
Throws<int32_t> fetchFrames17(Thread& thread, Handle /*self*/, int64_t mode, int64_t anchor, int32_t count,
                              int32_t start, Handle frames) {
  return fill(thread, *reinterpret_cast<FrameSource*>(anchor),
              {static_cast<int32_t>(mode), frames, start, start + count});
}

// Returns the number of frames.
Throws<int32_t> fetchFrames25(Thread& thread, Handle /*self*/, int32_t mode, int64_t anchor,
                              int32_t /*lastCount*/, int32_t limit, int32_t start, Handle frames) {
  return TRY(fill(thread, *reinterpret_cast<FrameSource*>(anchor), {mode, frames, start, limit})) - start;
}

void setContinuation(Thread& /*thread*/, Handle /*self*/, int64_t anchor, Handle /*frames*/,
                     Handle continuation) {
  reinterpret_cast<FrameSource*>(anchor)->moveTo(continuation.get());
}

// The library may have replaced the descriptor with a MethodType, which has to stay.
Throws<> expandFrame(Thread& thread, Handle frame) {
  const Method* method = methodOfFrame(frame.get());
  setField(frame, frameName, TRY(internString(thread, method->name())));
  const Ref descriptor = TRY(newString(thread, method->descriptor()));
  if (!getField(frame.get(), frameType)) setField(frame, frameType, descriptor);
  return {};
}

Throws<> initStackTraceElement(Thread& thread, Handle element, Handle frame) {
  return fillInStackTraceElement(
      thread, element,
      {.body = &bodyOf(*methodOfFrame(frame.get())), .bci = getField<uint32_t>(frame.get(), frameBci)});
}

constexpr std::array kNatives = {
    native<callStackWalk17>(kWalker, "callStackWalk", "(JIII[Ljava/lang/Object;)Ljava/lang/Object;"),
    native<callStackWalk21>(kWalker, "callStackWalk",
                            "(JILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;"
                            "II[Ljava/lang/Object;)Ljava/lang/Object;"),
    native<callStackWalk25>(kWalker, "callStackWalk",
                            "(IILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;"
                            "II[Ljava/lang/Object;)Ljava/lang/Object;"),
    native<fetchFrames17>(kWalker, "fetchStackFrames", "(JJII[Ljava/lang/Object;)I"),
    native<fetchFrames25>(kWalker, "fetchStackFrames", "(IJIII[Ljava/lang/Object;)I"),
    native<setContinuation>(kWalker, "setContinuation"),
    native<expandFrame>(kFrame, "expandStackFrameInfo"),
    native<initStackTraceElement>("java/lang/StackTraceElement", "initStackTraceElement"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
