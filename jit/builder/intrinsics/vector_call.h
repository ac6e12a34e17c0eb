#pragma once

#include <optional>
#include <vector>

#include "jit/builder/intrinsics/intrinsics.h"
#include "jit/ir/lanes.h"

namespace jkiln::jit {

// A class of the Vector API, and the vector that its objects hold.
struct VectorKind {
  ClassId klass;
  Type type;

  JavaType lane() const { return laneOf(type); }
  bool isMask() const { return lane() == JavaType::Boolean; }
  bool holdsFloats() const { return isFloating(typeOf(lane())); }
};

// A call of one of VectorSupport's methods. Their parameters differ between releases, but those of each sort,
// which are classes, numbers and other objects, keep their order.
class VectorCall {
 public:
  explicit VectorCall(const IntrinsicCall& call);

  // Its operations take masks, from JDK 18 on, and so have a class for them.
  bool takesMasks() const { return takesMasks_; }
  // The classes of lanes do not count, here or in `kind`.
  size_t classCount() const { return classes_.size(); }
  Node* number(size_t index) const { return numbers_[index]; }
  Node* object(size_t index) const { return objects_[index]; }
  std::optional<int32_t> constant(size_t index) const;
  // Nothing unless the class, its lanes and their count are constants.
  std::optional<VectorKind> kind(size_t classIndex, size_t countIndex, size_t laneIndex = 0) const;
  std::optional<VectorKind> kind(size_t classIndex, JavaType lane, int32_t count) const;
  // Nothing unless the object is a constant species of floats or doubles.
  std::optional<VectorKind> kindOfFloatSpecies(size_t objectIndex) const;
  // The number of an operation, as the latest release has it.
  std::optional<int32_t> operation() const;

  Node* unbox(size_t objectIndex, VectorKind kind) const;
  // Null if the call has no mask. Nothing if it has one of an unknown class.
  std::optional<Node*> mask(size_t objectIndex, size_t classIndex, VectorKind masked) const;
  Node* box(Node* vector, VectorKind kind) const;

  Node* lanes(LaneOp op, Type type, std::initializer_list<Node*> inputs) const;
  Node* lanes(LaneOp op, Node* first, Node* second) const { return lanes(op, first->type, {first, second}); }
  Node* compare(Condition condition, Node* first, Node* second) const;
  // `mask` may be null.
  Node* where(Node* mask, Node* ifSet, Node* ifClear) const;
  // Of an Int, cast to the type of the lanes.
  Node* broadcast(Type type, Node* number) const;
  // The library passes a lane as the bits of a Long.
  Node* laneFromBits(Node* bits, JavaType lane) const;
  Node* bitsOfLane(Node* value) const;

  const IntrinsicCall& call;

 private:
  std::optional<VectorKind> kindOf(ClassId klass, JavaType lane, int32_t count) const;
  ClassId classIn(const Node* mirror) const;
  bool isSubclassOf(ClassId klass, std::string_view name) const;
  Access payload() const;

  std::vector<ClassId> classes_;  // None for null, and for what is no constant.
  std::vector<JavaType> lanes_;
  std::vector<Node*> numbers_;
  std::vector<Node*> objects_;
  bool takesMasks_;
  bool hasWideShuffles_;  // Their indices are as wide as the lanes that they choose, and not bytes.
};

JavaType integerLike(JavaType lane);

}  // namespace jkiln::jit
