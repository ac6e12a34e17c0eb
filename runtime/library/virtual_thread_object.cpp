#include "runtime/library/virtual_thread_object.h"

#include "runtime/library/known.h"

namespace jkiln {
namespace {

using State = VirtualThreadObject::State;

constexpr std::string_view kVirtualThread = "java/lang/VirtualThread";
constexpr std::memory_order kVolatile = std::memory_order_seq_cst;
// Added to the state while another thread reads the stack.
constexpr int32_t kSuspended = 1 << 8;

constinit const KnownClass virtualThreadClass(kVirtualThread);
constinit const KnownField stateField(kVirtualThread, "state", "I");
constinit const KnownField continuationField(kVirtualThread, "cont", "Ljdk/internal/vm/Continuation;");
constinit const KnownField carrierField(kVirtualThread, "carrierThread", "Ljava/lang/Thread;");
constinit const KnownField notifiedField(kVirtualThread, "notified", "Z");
constinit const KnownField timeoutField(kVirtualThread, "timeout", "J");
constinit const KnownField listedField(kVirtualThread, "onWaitingList", "Z");

}  // namespace

bool VirtualThreadObject::isOne(Ref object) { return virtualThreadClass.isInstance(object); }

State VirtualThreadObject::state() const {
  return static_cast<State>(object_->load<int32_t>(stateField.offset(), kVolatile) & ~kSuspended);
}

ThreadStatus VirtualThreadObject::status() const {
  switch (state()) {
    case State::New: return ThreadStatus::New;
    case State::Parked: return ThreadStatus::Parked;
    case State::TimedParked: return ThreadStatus::TimedParked;
    case State::Blocking:
    case State::Blocked: return ThreadStatus::Blocked;
    case State::InWait: return ThreadStatus::InObjectWait;
    case State::InTimedWait: return ThreadStatus::InTimedObjectWait;
    case State::Terminated: return ThreadStatus::Terminated;
    default: return ThreadStatus::Runnable;
  }
}

Ref VirtualThreadObject::continuation() const { return object_->loadRef(continuationField.offset()); }

void VirtualThreadObject::beginBlocking() const {
  object_->store<State>(stateField.offset(), State::Blocking, kVolatile);
}

void VirtualThreadObject::beginWaiting(int64_t millis) const {
  object_->store<bool>(notifiedField.offset(), false, kVolatile);
  object_->store<int64_t>(timeoutField.offset(), millis);
  object_->store<State>(stateField.offset(), millis == 0 ? State::Waiting : State::TimedWaiting, kVolatile);
}

// If the thread has not finished unmounting, the library sees the flag and changes the state itself.
void VirtualThreadObject::markNotified() const {
  object_->store<bool>(notifiedField.offset(), true, kVolatile);
  std::atomic_ref<State> current(*object_->address<State>(stateField.offset()));
  for (State expected : {State::InWait, State::InTimedWait}) {
    current.compare_exchange_strong(expected, State::Blocked);
  }
}

void VirtualThreadObject::markAsListed() const {
  object_->store<bool>(listedField.offset(), true, kVolatile);
}

Ref VirtualThreadObject::carrier() const {
  return object_->loadRef(carrierField.offset(), std::memory_order_seq_cst);
}

}  // namespace jkiln
