#pragma once

#include "jit/builder/sites/site.h"

namespace jkiln::jit {

// The counts that code of Level::Profiling adds to the interpreter's profile, and code of Level::Surveying to
// a survey. It writes nothing at other levels.
class Counting : SiteWriter {
 public:
  using SiteWriter::SiteWriter;

  void countCall(FrameState* entryState);
  void countLoop();
  void countInCell(uint32_t cell);
  void countCase(const classfile::SwitchTable& table, uint32_t target);
  void countType(Node* object, const SeenTypes& seen);
  void countNull(const SeenTypes& seen);

  // Counter `index` of the `count` that the site has for that.
  void survey(Surveyed what, uint32_t index, uint32_t count);
  void surveyReceiver(Node* object);

 private:
  void countAndReport(size_t count, size_t limit, RuntimeCall report, FrameState* state);
  void increment(Node* base, size_t offset);
  void reportIf(Node* isDue, RuntimeCall report, FrameState* state);
  void recordType(Node* types, Node* klass);
  // Null unless it surveys.
  Node* surveyCounters(Surveyed what, uint32_t count);
  Node* loadBody();
  Node* loadTypeProfile(const SeenTypes& seen);
};

}  // namespace jkiln::jit
