#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "classfile/bytes.h"
#include "classfile/constant_pool.h"

namespace jkiln::classfile {

// A view of fixed-size rows in the class bytes, each decoded when it is asked for.
template <typename Row, size_t kRowBytes, Row (*kDecode)(const uint8_t*)>
class Table {
 public:
  struct Iterator {
    const uint8_t* at;
    Row operator*() const { return kDecode(at); }
    void operator++() { at += kRowBytes; }
    bool operator==(const Iterator&) const = default;
  };

  Table() = default;
  explicit Table(Bytes rows) : rows_(rows.data()), size_(rows.size() / kRowBytes) {}

  // Reads a two-byte count and that many rows. A table that does not fit is empty.
  static Table read(ByteReader& reader) { return Table(reader.take(reader.u2() * kRowBytes)); }
  static Table from(Bytes attribute) {
    ByteReader reader(attribute);
    return read(reader);
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Row operator[](size_t row) const { return kDecode(rows_ + (row * kRowBytes)); }
  Iterator begin() const { return {rows_}; }
  Iterator end() const { return {rows_ + (size_ * kRowBytes)}; }

 private:
  const uint8_t* rows_ = nullptr;
  size_t size_ = 0;
};

// Constant-pool indices.
using IndexTable = Table<uint16_t, 2, loadU2>;

struct Attribute {
  std::string_view name;
  Bytes content;
};

// The attributes of a class, member or Code attribute (JVMS 4.7), whose extents the parser has checked.
class Attributes {
 public:
  struct Iterator {
    const ConstantPool* pool;
    const uint8_t* at;
    uint32_t remaining;

    Attribute operator*() const {
      return {.name = pool->utf8(loadU2(at)), .content = {at + 6, loadU4(at + 2)}};
    }
    void operator++() {
      at += size_t{6} + loadU4(at + 2);
      --remaining;
    }
    bool operator==(const Iterator& other) const { return remaining == other.remaining; }
  };

  Attributes() = default;
  // `table` points at the attributes_count.
  Attributes(const ConstantPool* pool, const uint8_t* table) : pool_(pool), table_(table) {}

  Iterator begin() const {
    return table_ == nullptr ? end() : Iterator{.pool = pool_, .at = table_ + 2, .remaining = loadU2(table_)};
  }
  Iterator end() const { return {.pool = pool_, .at = nullptr, .remaining = 0}; }
  const ConstantPool& pool() const { return *pool_; }

  std::optional<Bytes> find(std::string_view name) const;
  // Empty if there is no such attribute.
  Bytes content(std::string_view name) const { return find(name).value_or(Bytes()); }

  // The generic signature, or empty.
  std::string_view signature() const;
  // Raw content, as the JDK's AnnotationParser takes it; empty if absent.
  Bytes annotations() const { return content("RuntimeVisibleAnnotations"); }
  Bytes typeAnnotations() const { return content("RuntimeVisibleTypeAnnotations"); }
  Bytes parameterAnnotations() const { return content("RuntimeVisibleParameterAnnotations"); }
  Bytes annotationDefault() const { return content("AnnotationDefault"); }

 private:
  const ConstantPool* pool_ = nullptr;
  const uint8_t* table_ = nullptr;
};

}  // namespace jkiln::classfile
