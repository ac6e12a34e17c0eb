#pragma once

#include "jit/ir/facts.h"
#include "jit/ir/ir.h"

// What the builder and the passes can tell of a node from its inputs alone.
namespace jkiln::jit {

// Returns a constant or an older node that has the same value, or else `node`, which it may have rewritten in
// place to a simpler form. It makes no node but constants. It knows pure operations, Refine, Phi, and the
// Load of what is constant in a constant object or class.
Node* fold(Graph& graph, Facts& facts, Node* node);

// What holds of a reference that has either type, and of one that has both.
RefType eitherOf(Facts& facts, RefType first, RefType second);
RefType bothOf(Facts& facts, RefType first, RefType second);

// Of a phi with these inputs.
RefType eitherOf(Facts& facts, std::span<Node* const> values);
// Whether what has the first type has the second.
bool implies(Facts& facts, RefType first, RefType second);
// What a field descriptor in `from` promises. Nothing if it names an interface, or a class not yet loaded.
RefType declaredType(Facts& facts, ClassId from, std::string_view descriptor);
// That of an element of an array.
RefType elementType(Facts& facts, RefType array);

Node* nodeOf(Graph& graph, Facts& facts, Constant constant);

}  // namespace jkiln::jit
