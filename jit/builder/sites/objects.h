#pragma once

#include "jit/builder/sites/site.h"

namespace jkiln::jit {

// Classes, fields and allocation, as instructions and intrinsics share them.
class Objects : SiteWriter {
 public:
  using SiteWriter::SiteWriter;

  // The class that the instruction names, which is not resolved yet.
  Node* resolveClassOperand();
  void ensureInitialized(ClassId klass);

  Access accessOf(FieldId field);
  Node* loadField(FieldId field, Node* object, Access access);
  Node* loadField(FieldId field, Node* object) { return loadField(field, object, accessOf(field)); }

  Node* newInstance(Node* klass);
  Node* newArray(Node* klass, Node* length);
  // Of primitives. Before any exit, the caller overwrites the first `filled` elements.
  Node* newArrayToFill(Node* klass, Node* length, Node* filled);
};

RefType typeOfNew(const Node* klass);

}  // namespace jkiln::jit
