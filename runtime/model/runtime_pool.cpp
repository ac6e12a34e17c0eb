#include "runtime/model/runtime_pool.h"

#include "runtime/model/class.h"
#include "runtime/model/method_body.h"

namespace jkiln {
namespace {

// Nothing for one that the VM has made up.
std::optional<size_t> indexOf(const Method& method) {
  const std::span<const Method> declared = method.holder->methods;
  if (&method < declared.data() || &method >= declared.data() + declared.size()) return std::nullopt;
  return &method - declared.data();
}

}  // namespace

bool RuntimePool::mayBeFreed() const { return keeperRoot != nullptr || holder->isCollectable; }

Object* RuntimePool::keeper() const {
  if (keeperRoot != nullptr) return *keeperRoot;
  return holder->isCollectable ? holder->mirror : nullptr;
}

const classfile::MethodInfo& RuntimePool::infoOf(const Method& method) const {
  const std::optional<size_t> index = indexOf(method);
  return methodInfos.empty() || !index ? *method.info : *methodInfos[*index];
}

const classfile::FieldInfo& RuntimePool::infoOf(const Field& field) const {
  return file->fields[&field - holder->fields.data()];
}

// A redefinition fills in `bodies` before it replaces a method's body.
const MethodBody* RuntimePool::bodyIfMade(const Method& method) const {
  const MethodBody* present = method.body.load(std::memory_order_acquire);
  const MethodBody* const* own = bodies.load(std::memory_order_acquire);
  const std::optional<size_t> index = own != nullptr ? indexOf(method) : std::nullopt;
  return index ? own[*index] : present;
}

CurrentPool::CurrentPool(LocalList& thread, const Class* klass)
    : pool_(*klass->currentPool), keeper_(thread, pool_.keeper()) {}

}  // namespace jkiln
