#include "runtime/jdk/thread_object.h"

#include "runtime/heap/strings.h"
#include "runtime/loading/known.h"

namespace jkiln {
namespace {

constexpr std::string_view kThread = "java/lang/Thread";
constexpr std::string_view kSynchronizer = "java/util/concurrent/locks/AbstractOwnableSynchronizer";
constexpr std::memory_order kVolatile = std::memory_order_seq_cst;

constinit KnownField controlField(kThread, "eetop", "J");  // Thread.isAlive tests it for zero.
constinit KnownField statusField(kThread, "threadStatus", "I");
constinit KnownField interruptedField(kThread, "interrupted", "Z");
constinit KnownField daemonField(kThread, "daemon", "Z");
constinit KnownField priorityField(kThread, "priority", "I");
constinit KnownField stillbornField(kThread, "stillborn", "Z");
constinit KnownField idField(kThread, "tid", "J");
constinit KnownField nameField(kThread, "name", "Ljava/lang/String;");
constinit KnownField stackSizeField(kThread, "stackSize", "J");
constinit KnownField parkBlockerField(kThread, "parkBlocker", "Ljava/lang/Object;");
constinit KnownClass synchronizerClass(kSynchronizer);
constinit KnownField ownerField(kSynchronizer, "exclusiveOwnerThread", "Ljava/lang/Thread;");

}  // namespace

ThreadControl* ThreadObject::control() const {
  return object_->load<ThreadControl*>(controlField.offset(), kVolatile);
}

void ThreadObject::setControl(ThreadControl* control) const {
  object_->store<ThreadControl*>(controlField.offset(), control, kVolatile);
}

ThreadStatus ThreadObject::status() const {
  return object_->load<ThreadStatus>(statusField.offset(), kVolatile);
}

void ThreadObject::setStatus(ThreadStatus status) const {
  object_->store<ThreadStatus>(statusField.offset(), status, std::memory_order_release);
}

bool ThreadObject::isInterrupted() const { return object_->load<bool>(interruptedField.offset(), kVolatile); }

void ThreadObject::setInterrupted(bool isInterrupted) const {
  object_->store<bool>(interruptedField.offset(), isInterrupted, kVolatile);
}

bool ThreadObject::isDaemon() const { return object_->load<bool>(daemonField.offset()); }

void ThreadObject::setDaemon(bool isDaemon) const { object_->store<bool>(daemonField.offset(), isDaemon); }

int32_t ThreadObject::priority() const { return object_->load<int32_t>(priorityField.offset()); }

void ThreadObject::setPriority(int32_t priority) const {
  object_->store<int32_t>(priorityField.offset(), priority);
}

bool ThreadObject::isStillborn() const { return object_->load<bool>(stillbornField.offset()); }

void ThreadObject::setStillborn() const { object_->store<bool>(stillbornField.offset(), true); }

int64_t ThreadObject::id() const { return object_->load<int64_t>(idField.offset()); }

std::string ThreadObject::name() const {
  const Ref name = object_->loadRef(nameField.offset(), kVolatile);
  return name ? toModifiedUtf8(name) : "";  // Null while an attaching thread runs its constructor.
}

int64_t ThreadObject::requestedStackBytes() const { return object_->load<int64_t>(stackSizeField.offset()); }

Ref ThreadObject::parkBlocker() const { return object_->loadRef(parkBlockerField.offset(), kVolatile); }

Ref ThreadObject::parkBlockerOwner() const {
  const Ref blocker = parkBlocker();
  return synchronizerClass.isInstance(blocker) ? blocker->loadRef(ownerField.offset()) : Ref();
}

}  // namespace jkiln
