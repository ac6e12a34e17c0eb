#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/heap/object.h"

namespace jkiln::jit::leaf {

// The leaf calls for sorting. leaf_calls.h describes each.
void sortFew(Object* array, int32_t type, int32_t low, int32_t high);
void partition(Object* array, int32_t type, int32_t low, int32_t high, Object* bounds, int32_t firstPivot,
               int32_t secondPivot);

// Lets them use the vector code that the JDK at `javaHome` may have. Call it before either.
void bindVectorSorts(const std::string& javaHome);

// That of the JDK's libsimdsort which suits the processor.
struct VectorSorts {
  std::string_view prefix;  // Of its functions' names. Empty if there is none.
  bool takesWideElements = false;
};
VectorSorts vectorSortsOfHost();

}  // namespace jkiln::jit::leaf
