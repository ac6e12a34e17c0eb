#include "runtime/core/loading/supertypes.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace jkiln {
namespace {

// With this many tries at each size, n supertypes need about n * n / 8 rows, and never fewer than 2 * n.
constexpr uint32_t kTriesPerSize = 64;
constexpr uint32_t kFirstMultiplier = 0x9e3779b1;  // 2^32 over the golden ratio.

void buildDisplay(Class& klass) {
  klass.checkOffset = offsetof(Class, self);
  if (klass.super != nullptr) klass.display = klass.super->display;
  if (klass.isInterface() || klass.isArray() || klass.isPrimitive()) return;

  for (uint32_t depth = 0; depth < Class::kDisplaySize; ++depth) {
    if (klass.display[depth] != nullptr) continue;
    klass.display[depth] = &klass;
    klass.checkOffset = offsetof(Class, display) + (depth * sizeof(LowPointer<Class>));
    return;
  }
}

// Each interface follows its own superinterfaces.
std::span<Class* const> collectInterfaces(const Class& klass, MetadataArena& arena) {
  const std::span<Class* const> inherited =
      klass.super != nullptr ? klass.super->allInterfaces : std::span<Class* const>();
  if (klass.interfaces.empty()) return inherited;

  std::vector<Class*> all(inherited.begin(), inherited.end());
  const auto add = [&](Class* interface) {
    if (std::ranges::find(all, interface) == all.end()) all.push_back(interface);
  };
  for (Class* direct : klass.interfaces) {
    std::ranges::for_each(direct->allInterfaces, add);
    add(direct);
  }
  const std::span<Class*> copy = arena.allocateArray<Class*>(all.size());
  std::ranges::copy(all, copy.begin());
  return copy;
}

// Finds a multiplier and a shift that send each supertype to a row of its own. Returns the number of rows.
size_t choosePerfectHash(Class& klass, std::span<Class* const> supertypes) {
  std::vector<uint8_t> lastTryInRow;
  for (uint32_t bits = std::bit_width(2 * supertypes.size() - 1);; ++bits) {
    klass.secondaryShift = 32 - bits;
    klass.secondaryMultiplier = kFirstMultiplier;
    lastTryInRow.assign(size_t{1} << bits, 0);
    for (uint8_t attempt = 1; attempt <= kTriesPerSize; ++attempt) {
      const auto findsFreeRow = [&](const Class* super) {
        const uint32_t row = (super->self.address() * klass.secondaryMultiplier) >> klass.secondaryShift;
        return std::exchange(lastTryInRow[row], attempt) != attempt;
      };
      if (std::ranges::all_of(supertypes, findsFreeRow)) return lastTryInRow.size();
      klass.secondaryMultiplier *= kFirstMultiplier;
    }
  }
}

}  // namespace

void buildSupertypeTables(Class& klass, MetadataArena& arena) {
  buildDisplay(klass);
  klass.allInterfaces = collectInterfaces(klass, arena);

  std::vector<Class*> supertypes(klass.allInterfaces.begin(), klass.allInterfaces.end());
  for (Class* super = klass.super; super != nullptr && !super->isPrimary(); super = super->super) {
    supertypes.push_back(super);
  }
  // With none, the multiplier stays zero and every search ends in one empty row.
  const size_t rowCount = supertypes.empty() ? 1 : choosePerfectHash(klass, supertypes);
  klass.secondaries = arena.allocateArray<SecondarySuper>(rowCount).data();
  for (Class* super : supertypes) {
    const_cast<SecondarySuper&>(klass.secondaryRow(super)).super = super;
  }
}

}  // namespace jkiln
