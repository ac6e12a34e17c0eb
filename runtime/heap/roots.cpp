#include "runtime/heap/roots.h"

#include <algorithm>

namespace jkiln {
namespace {

class WeakRootUpdater final : public RootVisitor {
 public:
  explicit WeakRootUpdater(Liveness& liveness) : liveness_(liveness) {}

  void visit(Object*& root) override {
    if (root != nullptr) liveness_.survives(root);
  }

 private:
  Liveness& liveness_;
};

}  // namespace

RootParts::RootParts(const RootSet& roots, std::initializer_list<RootKind> kinds, const RootScan& scan)
    : scan_(scan) {
  for (const auto [kind, source] : roots.entries) {
    if (std::ranges::find(kinds, kind) == kinds.end()) continue;
    ranges_.push_back({source, source->partCount(scan)});
    partCount_ += ranges_.back().partCount;
  }
}

void RootParts::visit(size_t part, RootVisitor& visitor) const {
  for (const Range& range : ranges_) {
    if (part < range.partCount) return range.source->visitPart(scan_, part, visitor);
    part -= range.partCount;
  }
}

bool RootParts::visitNext(Workers& workers, RootVisitor& visitor) {
  const size_t part = nextPart_++;
  if (part >= partCount_) return false;
  workers.doPiece([&] { visit(part, visitor); });
  return true;
}

void RootParts::visitAll(Workers& workers, RootVisitor& visitor) {
  workers.forEach(partCount_, [&](size_t part) { visit(part, visitor); });
}

void updateWeakRoots(const RootSet& roots, const RootScan& scan, Workers& workers, Liveness& liveness) {
  WeakRootUpdater updater(liveness);
  RootParts(roots, {RootKind::Weak}, scan).visitAll(workers, updater);
}

}  // namespace jkiln
