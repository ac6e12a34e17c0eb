#include "jit/ir/leaf_calls.h"

#include <algorithm>
#include <iterator>

#include "jit/ir/leaf_table.h"

namespace jkiln::jit {

static_assert(std::ranges::is_sorted(leaf_table::kRows, {}, &LeafInfo::leaf) &&
              std::size(leaf_table::kRows) == static_cast<size_t>(Leaf::Poly1305Blocks) + 1);

const LeafInfo& infoOf(Leaf leaf) { return leaf_table::kRows[static_cast<size_t>(leaf)]; }

}  // namespace jkiln::jit
