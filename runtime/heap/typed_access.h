#pragma once

#include "classfile/descriptor.h"
#include "runtime/model/slot.h"

namespace jkiln {

// The value of any type that lies at `offset`. A narrow integer is extended on loading and cut on storing.
Slot loadValue(Ref object, size_t offset, classfile::Type type,
               std::memory_order order = std::memory_order_relaxed);
void storeValue(Ref object, size_t offset, classfile::Type type, Slot value,
                std::memory_order order = std::memory_order_relaxed);

}  // namespace jkiln
