#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/base/metadata_arena.h"

namespace jkiln {

uint32_t hashName(std::string_view name, uint32_t seed = 0);

// Finds things that live in arenas by their `name`. Readers take no lock; writers must exclude each other.
// Nothing is removed, and a table that is outgrown stays in the arena for readers that are still in it.
template <typename T>
class NameTable {
 public:
  T* find(std::string_view name) const {
    const Rows* rows = rows_.load(std::memory_order_acquire);
    if (rows == nullptr) return nullptr;
    const uint32_t hash = hashName(name);
    for (size_t index = hash;; ++index) {
      const Row row = (*rows)[index & (rows->size() - 1)].load(std::memory_order_acquire);
      if (row.value == nullptr || (row.hash == hash && row.value->name == name)) return row.value;
    }
  }

  // The table has nothing of that name yet.
  void add(MetadataArena& arena, T* value) {
    const Rows* rows = rows_.load(std::memory_order_relaxed);
    if (rows == nullptr || 2 * count_ == rows->size()) rows = grow(arena, rows);
    insert(*rows, {.hash = hashName(value->name), .value = value});
    ++count_;
  }

  template <typename Visit>
  void forEach(Visit visit) const {
    const Rows* rows = rows_.load(std::memory_order_acquire);
    if (rows == nullptr) return;
    for (const std::atomic<Row>& row : *rows) {
      if (T* value = row.load(std::memory_order_acquire).value) visit(value);
    }
  }

 private:
  static constexpr size_t kFirstSize = 8;

  struct alignas(uint64_t) Row {
    uint32_t hash;
    LowPointer<T> value;
  };
  using Rows = std::span<std::atomic<Row>>;

  static void insert(Rows rows, Row row) {
    size_t index = row.hash & (rows.size() - 1);
    while (rows[index].load(std::memory_order_relaxed).value != nullptr) {
      index = (index + 1) & (rows.size() - 1);
    }
    rows[index].store(row, std::memory_order_release);
  }

  const Rows* grow(MetadataArena& arena, const Rows* old) {
    const size_t size = old == nullptr ? kFirstSize : 2 * old->size();
    const Rows* rows = arena.create<Rows>(arena.allocateArray<std::atomic<Row>>(size));
    for (const std::atomic<Row>& cell : old == nullptr ? Rows() : *old) {
      if (const Row row = cell.load(std::memory_order_relaxed); row.value != nullptr) insert(*rows, row);
    }
    rows_.store(rows, std::memory_order_release);
    return rows;
  }

  std::atomic<const Rows*> rows_ = nullptr;
  size_t count_ = 0;
};

}  // namespace jkiln
