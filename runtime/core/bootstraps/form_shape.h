#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/heap/global.h"

namespace jkiln {

// All that the library's generator reads of a LambdaForm.
struct FormShape {
  // Forms with the same hash compile to the same bytes.
  uint64_t hash = 0;
  // What the form leads to. In forms with the same hash, the objects at the same place play the same part.
  std::vector<Global> objects;

  // Nothing if it names a class that another run may know otherwise.
  static std::optional<FormShape> of(Ref form, Ref invokerType);
};

}  // namespace jkiln
