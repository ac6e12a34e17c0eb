#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "jit/ir/ir.h"
#include "jit/ir/machine_code.h"

// What is kept on the side while LLVM works, to make sense of its output.
namespace jkiln::jit {

// Numbers ids from 0, in the order of their first use.
template <typename Id>
class IdTable {
 public:
  uint32_t indexOf(Id id) {
    const auto [entry, isNew] = indices_.try_emplace(id, static_cast<uint32_t>(ids_.size()));
    if (isNew) ids_.push_back(id);
    return entry->second;
  }
  const std::vector<Id>& ids() const { return ids_; }

 private:
  std::vector<Id> ids_;
  std::unordered_map<Id, uint32_t> indices_;
};

// A call that is a safepoint. LLVM sees only `operands`, as its deoptimization bundle.
struct CallSite {
  // Until LLVM has placed them, the payload of a value on the stack indexes `operands`.
  DeoptState state;
  std::vector<Node*> operands;  // Each is there once, and none is a constant.
  OnThrow onThrow = OnThrow::Unwind;
  bool isPadding = false;  // See llvm_cpu::callThroughEntry.
};

// The id of the one stack map that is not a statepoint's. See Graph::migrates.
inline constexpr uint32_t kThreadSlotRecord = UINT32_MAX;

struct SideTables {
  // In LLVM, a class is the symbol kClassPrefix + its index, and a method likewise.
  static constexpr std::string_view kClassPrefix = "class.";
  static constexpr std::string_view kMethodPrefix = "method.";
  static constexpr std::string_view kConstantsName = "constants";

  IdTable<ClassId> classes;
  IdTable<MethodId> methods;
  IdTable<ObjectId> constants;
  std::vector<CallSite> sites;  // By the id of their statepoints.

  const CallSite& addSite(const FrameState& state, DeoptReason reason, OnThrow onThrow);
};

}  // namespace jkiln::jit
