#pragma once

#include "runtime/model/class.h"

namespace jkiln {

// Builds what subtype tests read, from `super` and `interfaces`: the display, `allInterfaces`, and the table
// of secondary supertypes, whose rows are left without methods.
void buildSupertypeTables(Class& klass, MetadataArena& arena);

}  // namespace jkiln
