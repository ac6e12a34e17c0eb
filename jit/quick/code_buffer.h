#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "jit/ir/ir.h"
#include "jit/ir/machine_code.h"

namespace jkiln::jit::quick {

enum class Label : uint32_t {};

// Machine code as it is written, with its labels and the tables that its relocations index.
class CodeBuffer {
 public:
  uint32_t size() const { return code_.bytes.size(); }

  void add(uint8_t byte) { code_.bytes.push_back(byte); }
  template <typename T>
  void addValue(T value) {
    for (size_t index = 0; index < sizeof value; ++index) {
      add(static_cast<uint64_t>(value) >> (8 * index));
    }
  }
  uint32_t wordAt(uint32_t offset) const {
    uint32_t word = 0;
    std::memcpy(&word, &code_.bytes[offset], sizeof word);
    return word;
  }
  void setWord(uint32_t offset, uint32_t word) { std::memcpy(&code_.bytes[offset], &word, sizeof word); }
  void setByte(uint32_t offset, uint8_t byte) { code_.bytes[offset] = byte; }

  Label newLabel() {
    labels_.push_back(kUnbound);
    return static_cast<Label>(labels_.size() - 1);
  }
  void bind(Label label) { labels_[std::to_underlying(label)] = size(); }
  bool isBound(Label label) const { return offsetOf(label) != kUnbound; }
  uint32_t offsetOf(Label label) const { return labels_[std::to_underlying(label)]; }

  uint32_t indexOf(ClassId klass) { return intern(klass, code_.classes, classIndices_); }
  uint32_t indexOf(MethodId method) { return intern(method, code_.methods, methodIndices_); }
  uint32_t indexOf(ObjectId object) { return intern(object, code_.constants, constantIndices_); }
  Symbol external(std::string_view name) {
    const size_t index = std::ranges::find(code_.externals, name) - code_.externals.begin();
    if (index == code_.externals.size()) code_.externals.emplace_back(name);
    return {Symbol::Kind::External, static_cast<uint32_t>(index)};
  }
  // For a node that is a low address.
  Symbol symbolOf(const Node& node) {
    if (node.is(Op::ClassConstant)) return {Symbol::Kind::Class, indexOf(node.classId())};
    if (node.is(Op::MethodConstant)) return {Symbol::Kind::Method, indexOf(node.methodId())};
    return external(nameOf(node.externalAddress()));
  }
  void relocate(uint32_t offset, uint32_t type, Symbol symbol, int64_t addend = 0) {
    code_.relocations.push_back({offset, type, symbol, addend});
  }

  MachineCode& code() { return code_; }

 private:
  static constexpr uint32_t kUnbound = UINT32_MAX;

  // Ids are dense. `indices` has one more than the index of each, or zero.
  template <typename Id>
  static uint32_t intern(Id id, std::vector<Id>& table, std::vector<uint32_t>& indices) {
    const size_t key = std::to_underlying(id);
    if (key >= indices.size()) indices.resize(2 * key + 16);
    if (indices[key] == 0) {
      table.push_back(id);
      indices[key] = table.size();
    }
    return indices[key] - 1;
  }

  MachineCode code_;
  std::vector<uint32_t> labels_;
  std::vector<uint32_t> classIndices_;
  std::vector<uint32_t> methodIndices_;
  std::vector<uint32_t> constantIndices_;
};

}  // namespace jkiln::jit::quick
