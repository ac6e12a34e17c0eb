#include "runtime/core/loading/known_loading.h"

#include "runtime/core/linking/linking.h"
#include "runtime/core/loading/loading.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {

Throws<Class*> loadKnown(Thread& thread, const KnownClass& known) {
  if (Class* klass = known.ifLoaded()) return klass;
  Class* klass = TRY(tryLoadClass(thread, bootLoader(), known.name()));
  if (klass == nullptr) fatal("the class library has no class {}", known.name());
  return klass;
}

Throws<Class*> initializeKnown(Thread& thread, const KnownClass& known) {
  Class* klass = TRY(loadKnown(thread, known));
  TRY(initialize(thread, klass));
  return klass;
}

Throws<Method*> KnownMethod::get(Thread& thread) const {
  Method* method = method_.load(std::memory_order_acquire);
  if (method == nullptr) {
    method = TRY(loadKnown(thread, KnownClass(holder_)))->findMethod(name_, descriptor_);
    if (method == nullptr) fatal("the class library has no method {}.{}{}", holder_, name_, descriptor_);
    method_.store(method, std::memory_order_release);
  }
  TRY(initialize(thread, method->holder));
  return method;
}

}  // namespace jkiln
