#include "runtime/core/linking/resolved_entry.h"

#include "runtime/core/execution/exceptions.h"
#include "runtime/library/known.h"
#include "runtime/library/string_object.h"
#include "runtime/model/loader.h"
#include "runtime/threads/thread.h"

namespace jkiln {
namespace {

constinit const KnownField messageField("java/lang/Throwable", "detailMessage", "Ljava/lang/String;");
constinit const KnownField causeField("java/lang/Throwable", "cause", "Ljava/lang/Throwable;");

// The nearest class of the throwable that the VM can be sure to construct from a message.
std::string_view constructibleClassOf(Ref throwable) {
  const Class* klass = throwable->klass();
  while (!klass->loader->isBoot() || klass->isAbstract() ||
         klass->findMethod("<init>", "(Ljava/lang/String;)V") == nullptr) {
    klass = klass->super;
  }
  return klass->name;
}

std::string_view messageOf(Ref throwable, MetadataArena& arena) {
  const Ref message = throwable->loadRef(messageField.offset());
  return message ? arena.copy(toModifiedUtf8(message)) : std::string_view();
}

}  // namespace

const ResolutionFailure* ResolutionFailure::ofPending(Thread& thread, MetadataArena& arena) {
  if (!isPending(thread, "java/lang/LinkageError")) return nullptr;
  const Ref error = thread.exception;
  auto* failure = arena.create<ResolutionFailure>(constructibleClassOf(error), messageOf(error, arena));
  // A throwable that is its own cause has none.
  if (const Ref cause = error->loadRef(causeField.offset()); cause && cause != error) {
    failure->causeClass = constructibleClassOf(cause);
    failure->causeMessage = messageOf(cause, arena);
  }
  return failure;
}

Thrown ResolutionFailure::rethrow(Thread& thread) const {
  Local cause(thread);
  if (!causeClass.empty()) {
    std::ignore =
        causeMessage.empty() ? throwNew(thread, causeClass) : throwNew(thread, causeClass, causeMessage);
    cause.set(takeException(thread));
  }
  return message.empty() && !cause ? throwNew(thread, errorClass)
                                   : throwNew(thread, errorClass, message, cause);
}

bool ResolvedEntry::yieldToOtherOutcome(Thread& thread, MetadataArena& arena) {
  const ResolutionFailure* failure = ResolutionFailure::ofPending(thread, arena);
  if (failure == nullptr || settle(LowPointer(failure).address() | kFailed)) return false;
  takeException(thread);
  return true;
}

Thrown ResolvedEntry::rethrow(Thread& thread) const {
  return LowPointer<ResolutionFailure>::fromAddress(bits_.load() & ~kFailed)->rethrow(thread);
}

ResolvedEntry& CallList::find(ResolvedEntry& head, uintptr_t key, MetadataArena& arena) {
  for (ResolvedEntry* place = &head;;) {
    auto* node = place->get<CallList>();
    if (node == nullptr) node = place->publish(arena.create<CallList>(key));
    if (node->key == key) return node->link;
    place = &node->next;
  }
}

}  // namespace jkiln
