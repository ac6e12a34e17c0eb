#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "jit/builder/calls/invocation.h"
#include "jit/builder/sites/objects.h"

// Methods of the class library that are compiled from what they mean, not from their code.
namespace jkiln::jit {

// A call that is being replaced. Its receiver, if it has one, is not null.
struct IntrinsicCall {
  Site& site;
  Invocation& invocation;
  Emitter& emit;
  Graph& graph;
  Facts& facts;
  MethodId target;
  Arguments arguments;
  Emitter::Join& rareCases;

  Node* operator[](size_t index) const { return emit.known(arguments[index]); }
  Objects objects() const { return Objects(site); }
  Node* callOutOfLine() const { return invocation.callOutOfLine(target, arguments); }
  const Layout& layout() const { return graph.target.layout; }
  bool isForLlvm() const { return site.build().level == Level::Llvm; }
  Node* number(int32_t value) const { return graph.intConstant(value); }

  // An intrinsic leaves the rare cases to the interpreter. Once that has happened here, they call the method.
  bool mayGuess() const { return !site.hasFailed(DeoptReason::IntrinsicGuess); }
  // Returns the Guard, if there is one.
  Node* require(Node* condition) const;
  Node* require(Condition condition, Node* first, Node* second) const {
    return require(emit.compare(condition, first, second));
  }
  Node* requireNonNull(Node* object) const;
  // That [start, start + count) lies within the array, which is not null.
  void requireRange(Node* array, Node* start, Node* count) const;
  // A leaf cannot poll, so it is given no more work than takes some milliseconds. `count` is an Int or a
  // Long.
  Node* isBrief(Node* count, int64_t bytesEach = 1) const;
  void requireBrief(Node* count, int64_t bytesEach = 1) const { require(isBrief(count, bytesEach)); }
  // A field of one of the library's classes. Null if this release has no such field.
  Node* loadNamed(Node* object, std::string_view holder, std::string_view name,
                  std::string_view descriptor) const;
  // The Class of a mirror that is not null.
  Node* classIn(Node* mirror) const { return emit.loadMetadata(mirror, kMirroredClassOffset, JavaType::Int); }
};

// The result, which is null for a void method. Empty if the call must be made after all, and then nothing
// that matters has been emitted.
using Expansion = std::optional<Node*>;

struct Intrinsic {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;  // Or the start of one.
  Expansion (*expand)(const IntrinsicCall& call);
};

// The parts of the table, each in the file of that name.
std::span<const Intrinsic> objectIntrinsics();
std::span<const Intrinsic> arrayIntrinsics();
std::span<const Intrinsic> numberIntrinsics();
std::span<const Intrinsic> bulkIntrinsics();
std::span<const Intrinsic> cryptoIntrinsics();
std::span<const Intrinsic> vectorIntrinsics();
std::span<const Intrinsic> foreignIntrinsics();
// Unsafe's several hundred accesses are told by the parts of their names.
const Intrinsic* findUnsafeIntrinsic(const MethodFacts& method);

bool isIntrinsic(const MethodFacts& method);
Expansion expandIntrinsic(Site& site, Invocation& invocation, MethodId target, Arguments arguments);

}  // namespace jkiln::jit
