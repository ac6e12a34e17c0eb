#include "runtime/model/method_body.h"

#include <algorithm>

#include "runtime/model/class_space.h"

namespace jkiln {

MethodBody::MethodBody(Method& owner, const classfile::Code& bytecode, const RuntimePool& version)
    : method(&owner),
      maxLocals(std::max(bytecode.maxLocals, owner.argumentSlots)),
      maxStack(bytecode.maxStack),
      frameSlots(maxLocals + kFrameOverheadSlots + maxStack),
      entersSlowly(owner.isSynchronized() || frameSlots > kUsualFrameSlots),
      mayBeFreed(version.mayBeFreed()),
      isAltered(version.isTransformed),
      code(bytecode),
      pool(version) {}

const MethodBody* MethodBody::create(Method& method, const classfile::Code& code, const RuntimePool& pool) {
  void* memory = pool.space->arena().allocate(sizeof(MethodBody) + code.size() * sizeof(Cell));
  return new (memory) MethodBody(method, code, pool);
}

const classfile::ReferenceMap& MethodBody::referenceMap() const {
  const classfile::ReferenceMap* map = builtReferenceMap.load(std::memory_order_acquire);
  if (map == nullptr) {
    map = classfile::ReferenceMap::build(*method->info, code, pool.symbols(),
                                         classfile::Allocator::of(pool.space->arena()));
    if (map == nullptr) fatal("{} was not verified, and its code is inconsistent", method->fullName());
    builtReferenceMap.store(map, std::memory_order_release);
  }
  return *map;
}

bool MethodBody::hasFailed(uint32_t bci, DeoptReason reason, uint64_t context) const {
  for (const Failure* known = failures.load(std::memory_order_acquire); known != nullptr;
       known = known->next) {
    if (known->bci == bci && known->reason == reason && known->context == context) return true;
  }
  return false;
}

void MethodBody::recordFailure(uint32_t bci, DeoptReason reason, uint64_t context) const {
  constexpr uint32_t kMostContexts = 2;
  if (hasFailed(bci, reason) || hasFailed(bci, reason, context)) return;
  uint32_t contexts = 0;
  for (const Failure* known = failures; known != nullptr; known = known->next) {
    if (known->bci == bci && known->reason == reason) ++contexts;
  }
  auto* failure = pool.space->arena().create<Failure>(failures.load(), bci, reason,
                                                      contexts < kMostContexts ? context : kEveryContext);
  while (!failures.compare_exchange_weak(failure->next, failure)) {
  }
}

const MethodBody& bodyOf(Method& method) {
  LowPointer<const MethodBody> present = method.body.load(std::memory_order_acquire);
  if (present != nullptr) return *present.get();
  const MethodBody* made = MethodBody::create(method, method.info->code, *method.holder->pool);
  return method.body.compare_exchange_strong(present, made) ? *made : *present.get();
}

}  // namespace jkiln
