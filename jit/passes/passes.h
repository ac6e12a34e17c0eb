#pragma once

#include "jit/ir/facts.h"
#include "jit/ir/ir.h"

// Each pass has a file of its own. It is given, and leaves, blocks that can all be reached, in reverse post
// order. It returns whether it changed the graph.
namespace jkiln::jit {

using Pass = bool(Graph& graph, Facts& facts);

// Drops what nothing needs.
Pass removeDeadCode;
// Works out how often each block runs, anew from the probabilities of the edges that are left.
Pass estimateFrequencies;
// Folds constant branches and guards, and drops needless phis and blocks.
Pass simplifyControlFlow;
// Leads a path that sets a flag straight to where the test of that flag would.
Pass threadBranches;
// Copies the start of a merge into the paths on which its tests fold, or its objects are known.
Pass duplicateMerges;
// Gives each phi the best type that its inputs allow.
Pass inferTypes;
// Folds, merges equal values, and drops tests whose result follows from those before them.
Pass numberValues;
// Reuses what was last loaded from a place, or stored there.
Pass eliminateLoads;
// Replaces a small loop with a few iterations, known in advance, by copies of its body.
Pass unrollLoops;
// Keeps objects that do not escape in values, unlocked, and allocates others on the paths where they do.
Pass replaceScalars;
// Keeps the objects of the Vector API in vectors, through merges and in states, and allocates those that are
// needed. It leaves no Box.
Pass unboxVectors;
// Moves invariant values and checks, and the range checks of counters, ahead of their loops.
Pass hoistFromLoops;
// Keeps a monitor that is left and at once entered again.
Pass mergeLocks;
// Drops the polls of short loops and the stack check of a leaf, and polls a long counted loop between strips.
Pass placePolls;
// Lets guards with no side effect between them deoptimize to one state.
Pass shareExits;
// Lets small objects that are made one after another share one test of the buffer.
Pass groupAllocations;
// Leaves a call of Integer.valueOf or its kin, whose result only states hold, to deoptimization.
Pass removeBoxes;
// Whether escape analysis may give that more to do, as it does for the arguments of Method.invoke.
bool storesBoxInNewArray(const Graph& graph);
// Takes the fence from a volatile store into an object that no other thread can see yet.
Pass relaxFirstStores;
// Finds the stores that cannot make an old object refer to a young one.
Pass skipCardMarks;
// Replaces Java's own operations.
Pass lower;
// After that, and for the quick back end: divides integers by constants with multiplications and shifts.
Pass reduceDivisions;

// After lowering, one of these two: puts the write barrier after each write that needs it, or attaches it to
// the graph for a back end that moves code, and so must do that last.
Pass expandBarriers;
Pass attachBarriers;

}  // namespace jkiln::jit
