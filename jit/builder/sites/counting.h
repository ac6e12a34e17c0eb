#pragma once

#include "jit/builder/sites/site.h"

namespace jkiln::jit {

// The counts that code of Level::Profiling adds to the interpreter's profile. It writes nothing unless the
// site counts.
class Counting : SiteWriter {
 public:
  using SiteWriter::SiteWriter;

  void countCall(FrameState* entryState);
  void countLoop();
  void countInCell(uint32_t cell);
  void countCase(const classfile::SwitchTable& table, uint32_t target);
  void countType(Node* object, const SeenTypes& seen);
  void countNull(const SeenTypes& seen);

 private:
  void countAndReport(size_t count, size_t limit, RuntimeCall report, FrameState* state);
  void increment(Node* base, size_t offset);
  Node* loadBody();
  Node* loadTypeProfile(const SeenTypes& seen);
};

}  // namespace jkiln::jit
