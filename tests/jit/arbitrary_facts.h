#pragma once

#include "tests/jit/static_facts.h"

namespace jkiln::jit {

// Arbitrary but steady answers, which need not agree with each other: the IR must be sound whatever they are.
class ArbitraryFacts final : public test::StaticFacts {
 public:
  ClassId classAt(MethodId from, uint32_t index) override {
    return oneIn(20, from, index) ? ClassId::None : StaticFacts::classAt(from, index);
  }
  FieldId fieldAt(MethodId from, uint32_t bci) override {
    return oneIn(20, from, bci) ? FieldId::None : StaticFacts::fieldAt(from, bci);
  }
  std::optional<CallFacts> callAt(MethodId from, uint32_t bci) override {
    return oneIn(20, from, bci) ? std::nullopt : StaticFacts::callAt(from, bci);
  }
  bool isInitialized(ClassId klass) override {
    return !oneIn(8, MethodId::None, static_cast<uint32_t>(klass));
  }
  bool assumeNotOverridden(MethodId method) override { return oneIn(2, method, 0); }

  MethodCounts historyOf(MethodId method) override {
    return {.hasProfile = !oneIn(10, method, 1), .calls = 100};
  }
  bool wasReached(MethodId method, uint32_t bci) override { return !oneIn(40, method, bci + 1); }
  bool hasFailed(MethodId method, uint32_t bci, DeoptReason reason) override {
    return oneIn(3, method, bci * 16 + static_cast<uint32_t>(reason));
  }
  BranchCounts branchCounts(MethodId method, uint32_t bci) override {
    return {oneIn(8, method, bci) ? 0U : 100U, oneIn(8, method, bci + 1) ? 0U : 300U};
  }
  std::vector<uint32_t> switchCounts(MethodId method, uint32_t bci, uint32_t rows) override {
    std::vector<uint32_t> counts;
    for (uint32_t row = 0; row <= rows; ++row) {
      counts.push_back(oneIn(3, method, bci + row) ? 0 : 50);
    }
    return counts;
  }
  SeenTypes seenTypes(MethodId method, uint32_t bci) override {
    SeenTypes seen{.otherCount = oneIn(2, method, bci) ? 100U : 0U,
                   .nullCount = oneIn(2, method, bci + 1) ? 100U : 0U};
    for (const std::string_view name : {"java/lang/String", "java/util/ArrayList", "java/util/HashMap"}) {
      if (oneIn(2, method, bci + name.size())) seen.rows.push_back({classNamed(ClassId::None, name), 1000});
    }
    seen.total = seen.otherCount + seen.nullCount + 1000 * seen.rows.size();
    return seen;
  }

  std::vector<uint32_t> surveyedCounts(const Context& context, Surveyed /*what*/) override {
    return {oneIn(6, context.method, context.bci + 2) ? 0U : 900U,
            oneIn(6, context.method, context.bci + 3) ? 0U : 900U};
  }
  SeenTypes surveyedTypes(const Context& context) override {
    return seenTypes(context.method, context.bci + 1);
  }
  int32_t newCounters(const Context& /*context*/, Surveyed /*what*/, uint32_t /*count*/) override {
    return 1 << 20;
  }

 private:
  static bool oneIn(uint64_t chances, MethodId method, uint64_t salt) {
    uint64_t mixed = (static_cast<uint64_t>(method) << 32 | salt) * 0x9e37'79b9'7f4a'7c15 + chances;
    mixed = (mixed ^ mixed >> 29) * 0xbf58'476d'1ce4'e5b9;
    return (mixed >> 32) % chances == 0;
  }
};

}  // namespace jkiln::jit
