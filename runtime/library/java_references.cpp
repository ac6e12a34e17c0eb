#include "runtime/library/java_references.h"

#include "runtime/base/futex.h"
#include "runtime/library/known.h"

namespace jkiln {
namespace {

constexpr std::string_view kReference = "java/lang/ref/Reference";
constexpr std::string_view kSoftReference = "java/lang/ref/SoftReference";

constinit const KnownClass referenceClass(kReference);
constinit const KnownField referentField(kReference, "referent", "Ljava/lang/Object;");
constinit const KnownField nextField(kReference, "next", "Ljava/lang/ref/Reference;");
constinit const KnownField discoveredField(kReference, "discovered", "Ljava/lang/ref/Reference;");
constinit const KnownClass softReferenceClass(kSoftReference);
constinit const KnownField timestampField(kSoftReference, "timestamp", "J");
constinit const KnownField clockField(kSoftReference, "clock", "J");

}  // namespace

JavaReferences::JavaReferences(const HeapOptions& options, Heap& heap)
    : options_(options), heap_(heap), references_(heap.collector().references()) {
  heap.collector().addObserver(*this);
}

void JavaReferences::waitForPending(Thread& thread) {
  const NativeScope scope(thread);
  while (!hasPending()) {
    futexWait(&hasPending_, 0);
  }
}

Ref JavaReferences::takePending() {
  hasPending_ = 0;
  return std::exchange(references_.pending, nullptr);
}

void JavaReferences::beforeCollection(const Pause& pause) {
  if (referenceClass.ifLoaded() == nullptr) return;
  references_.referentOffset = referentField.offset();
  references_.nextOffset = nextField.offset();
  references_.discoveredOffset = discoveredField.offset();

  if (softReferenceClass.ifLoaded() == nullptr) return;
  references_.timestampOffset = timestampField.offset();
  const size_t liveBytes = std::min(heap_.figures().liveBytes, options_.maxBytes);
  const auto freeMiB = static_cast<int64_t>((options_.maxBytes - liveBytes) / kMiB);
  references_.softCutoffMillis = pause.soft == SoftReferences::ClearAll
                                     ? INT64_MAX
                                     : softClockMillis_ - freeMiB * options_.softMillisPerFreeMiB;
}

void JavaReferences::afterCollection(const Pause& /*pause*/) {
  if (const Class* klass = softReferenceClass.ifLoaded(); klass != nullptr && klass->mirror != nullptr) {
    softClockMillis_ = (os::monotonicNanos() - startNanos_) / os::kNanosPerMillisecond;
    klass->mirror->store<int64_t>(clockField.offset(), softClockMillis_);
  }
  if (references_.pending != nullptr && hasPending_.exchange(1) == 0) futexWake(&hasPending_);
}

}  // namespace jkiln
