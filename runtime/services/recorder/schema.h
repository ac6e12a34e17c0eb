#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "classfile/bytes.h"

namespace jkiln::jfr {

struct Type;

struct TypeField {
  std::string_view name;
  const Type* type = nullptr;
  bool isConstant = false;  // It holds an id in the pool of its type.
};

// What the recordings that run want of one of the VM's events. Any thread may read them.
struct EventSettings {
  static constexpr int64_t kNever = INT64_MAX;

  std::atomic<bool> isEnabled = false;
  std::atomic<bool> hasStackTrace = false;
  std::atomic<int64_t> thresholdNanos = 0;
  std::atomic<int64_t> periodNanos = 0;  // The least time between two samples, or kNever.
};

// Of an event, or of a value in one.
struct Type {
  enum class Kind : uint8_t { Record, Byte, Number, Float, Double, Text };

  std::string_view name;
  uint64_t id = 0;
  Kind kind = Kind::Record;
  bool recordsStackTrace = false;
  std::vector<TypeField> fields;
  mutable EventSettings settings;
};

// The types as the JDK's library describes them to those who read a recording. So the VM writes each event in
// the form of that release, and holds no layout of its own.
class Schema {
 public:
  // The content of jdk.jfr's metadata.bin, which outlives it. Null if it is not of the release's format.
  static std::unique_ptr<Schema> parse(classfile::Bytes bytes);

  // Null if the release has none. The name is as in "jdk.ThreadPark".
  const Type* find(std::string_view name) const;
  const Type* find(uint64_t id) const;

 private:
  Type& typeNamed(std::string_view name);
  void readType(classfile::ByteReader& reader);

  std::unordered_map<std::string_view, Type> types_;
  std::unordered_map<uint64_t, const Type*> byId_;
};

}  // namespace jkiln::jfr
