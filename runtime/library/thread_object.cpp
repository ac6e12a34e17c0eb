#include "runtime/library/thread_object.h"

#include "runtime/library/known.h"
#include "runtime/library/release.h"
#include "runtime/library/string_object.h"

namespace jkiln {
namespace {

constexpr std::string_view kThread = "java/lang/Thread";
constexpr std::string_view kSynchronizer = "java/util/concurrent/locks/AbstractOwnableSynchronizer";
constexpr std::memory_order kVolatile = std::memory_order_seq_cst;

constinit const KnownField controlField(kThread, "eetop", "J");  // Thread.isAlive tests it for zero.
constinit const KnownField interruptedField(kThread, "interrupted", "Z");
constinit const KnownField stillbornField(kThread, "stillborn", "Z");
constinit const KnownField idField(kThread, "tid", "J");
constinit const KnownField nameField(kThread, "name", "Ljava/lang/String;");
constinit const KnownField parkBlockerField(kThread, "parkBlocker", "Ljava/lang/Object;");
constinit const KnownClass synchronizerClass(kSynchronizer);
constinit const KnownField ownerField(kSynchronizer, "exclusiveOwnerThread", "Ljava/lang/Thread;");

// The fields that only a platform thread has.
struct PlatformFields {
  constexpr explicit PlatformFields(std::string_view holder)
      : status(holder, "threadStatus", "I"),
        daemon(holder, "daemon", "Z"),
        priority(holder, "priority", "I"),
        stackSize(holder, "stackSize", "J") {}

  KnownField status;
  KnownField daemon;
  KnownField priority;
  KnownField stackSize;
};

constinit const PlatformFields ownFields(kThread);
constinit const PlatformFields heldFields("java/lang/Thread$FieldHolder");
constinit const KnownField groupField(kThread, "group", "Ljava/lang/ThreadGroup;");
constinit const KnownField heldGroupField("java/lang/Thread$FieldHolder", "group", "Ljava/lang/ThreadGroup;");
constinit const KnownField contextLoaderField(kThread, "contextClassLoader", "Ljava/lang/ClassLoader;");
constinit const KnownField holderField(kThread, "holder", "Ljava/lang/Thread$FieldHolder;");

// One of those fields of one thread. A virtual thread has no holder, nor has an attaching thread until its
// constructor has made one: then loads give a default, and stores are lost.
template <typename T>
class PlatformField {
 public:
  PlatformField(Ref thread, const KnownField PlatformFields::* field)
      : owner_(jdkRelease().hasVirtualThreads ? thread->loadRef(holderField.offset()) : thread),
        field_((jdkRelease().hasVirtualThreads ? heldFields : ownFields).*field) {}

  T loadOr(T otherwise) const { return owner_ ? owner_->load<T>(field_.offset(), kVolatile) : otherwise; }
  void store(T value) const {
    if (owner_) owner_->store<T>(field_.offset(), value, std::memory_order_release);
  }

 private:
  Ref owner_;
  const KnownField& field_;
};

}  // namespace

ThreadControl* ThreadObject::control() const {
  return object_->load<ThreadControl*>(controlField.offset(), kVolatile);
}

void ThreadObject::setControl(ThreadControl* control) const {
  object_->store<ThreadControl*>(controlField.offset(), control, kVolatile);
}

ThreadStatus ThreadObject::status() const {
  return PlatformField<ThreadStatus>(object_, &PlatformFields::status).loadOr(ThreadStatus::Runnable);
}

void ThreadObject::setStatus(ThreadStatus status) const {
  PlatformField<ThreadStatus>(object_, &PlatformFields::status).store(status);
}

bool ThreadObject::isInterrupted() const { return object_->load<bool>(interruptedField.offset(), kVolatile); }

void ThreadObject::setInterrupted(bool isInterrupted) const {
  object_->store<bool>(interruptedField.offset(), isInterrupted, kVolatile);
}

bool ThreadObject::isDaemon() const {
  return PlatformField<bool>(object_, &PlatformFields::daemon).loadOr(true);
}

void ThreadObject::setDaemon(bool isDaemon) const {
  PlatformField<bool>(object_, &PlatformFields::daemon).store(isDaemon);
}

int32_t ThreadObject::priority() const {
  return PlatformField<int32_t>(object_, &PlatformFields::priority).loadOr(kNormalPriority);
}

void ThreadObject::setPriority(int32_t priority) const {
  PlatformField<int32_t>(object_, &PlatformFields::priority).store(priority);
}

bool ThreadObject::isStillborn() const {
  return !jdkRelease().hasVirtualThreads && object_->load<bool>(stillbornField.offset());
}

void ThreadObject::setStillborn() const { object_->store<bool>(stillbornField.offset(), true); }

int64_t ThreadObject::id() const { return object_->load<int64_t>(idField.offset()); }

std::string ThreadObject::name() const {
  const Ref name = object_->loadRef(nameField.offset(), kVolatile);
  return name ? toModifiedUtf8(name) : "";  // Null while an attaching thread runs its constructor.
}

int64_t ThreadObject::requestedStackBytes() const {
  return PlatformField<int64_t>(object_, &PlatformFields::stackSize).loadOr(0);
}

Ref ThreadObject::parkBlocker() const { return object_->loadRef(parkBlockerField.offset(), kVolatile); }

Ref ThreadObject::parkBlockerOwner() const {
  const Ref blocker = parkBlocker();
  return synchronizerClass.isInstance(blocker) ? blocker->loadRef(ownerField.offset()) : Ref();
}

Ref ThreadObject::group() const {
  if (!jdkRelease().hasVirtualThreads) return getField(object_, groupField);
  const Ref holder = getField(object_, holderField);
  return holder ? getField(holder, heldGroupField) : Ref();
}

Ref ThreadObject::contextLoader() const { return getField(object_, contextLoaderField); }

}  // namespace jkiln
