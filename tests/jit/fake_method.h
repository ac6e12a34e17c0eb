#pragma once

#include <map>
#include <string>

#include "jit/policy/method_history.h"

namespace jkiln::jit {

struct FakeMethod final : MethodHistory {
  explicit FakeMethod(std::string name = "T::m()V", uint32_t bytes = 100)
      : MethodHistory(bytes), fullName(std::move(name)) {}

  std::string name() const override { return fullName; }
  Counters counters() const override { return counts; }
  Code codeAt(uint32_t osrBci) const override { return code.contains(osrBci) ? code.at(osrBci) : Code{}; }
  void onBusy(bool busy) override { isBusy = busy; }

  std::string fullName;
  Counters counts;
  std::map<uint32_t, Code> code;
  bool isBusy = false;
};

}  // namespace jkiln::jit
