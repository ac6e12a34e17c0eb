// The events of the process as a whole.
#include "runtime/jvmti/agents.h"
#include "runtime/jvmti/delivery.h"

namespace jkiln::jvmti {

void Agents::exhausted(Thread& thread, Resource resource, const char* message) {
  const jint flags = JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR |
                     (resource == Resource::Heap ? JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP : 0) |
                     (resource == Resource::Threads ? JVMTI_RESOURCE_EXHAUSTED_THREADS : 0);
  post(thread, JVMTI_EVENT_RESOURCE_EXHAUSTED, [&](const Delivery& to) {
    to.send<jvmtiEventResourceExhausted>(flags, /*reserved=*/nullptr, message);
  });
}

void Agents::dumpRequested(Thread& thread) {
  if (phase != Phase::Live) return;
  const NativeScope scope(thread);
  forEachEnvironment([](Environment& environment) {
    postBare<jvmtiEventDataDumpRequest>(environment, JVMTI_EVENT_DATA_DUMP_REQUEST);
  });
}

}  // namespace jkiln::jvmti
