#pragma once

#include "jit/builder/sites/site.h"

namespace jkiln::jit {

// Tests of an object's class, with what the profile lets them guess.
class TypeTests : SiteWriter {
 public:
  using SiteWriter::SiteWriter;

  void checkCast(Node* object);
  // Goes on where the object is not null, and returns the outcome there as an Int.
  Node* testInstance(Node* object, Emitter::Path& isNull);
  void checkArrayStore(Node* array, Node* value);

 private:
  void guessType(Node* object, const SeenTypes& seen, const Node* target);
  Emitter::Path forkOnNull(Node* object, const SeenTypes& seen);
};

}  // namespace jkiln::jit
