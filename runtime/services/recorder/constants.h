#pragma once

#include <concepts>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <variant>

#include "runtime/code/profiled_stack.h"
#include "runtime/model/modules.h"
#include "runtime/services/recorder/encoder.h"
#include "runtime/services/recorder/schema.h"

namespace jkiln::jfr {

// The frames of a stack trace, newest first.
struct Frames {
  std::span<const ProfiledFrame> newest;
  bool isTruncated = false;
};

// What a field is given. A text will do for a constant that is only a text, and a number is a constant's id.
// A Ref is a java.lang.Thread. A Thread with an object stands for that, and needs the Java state.
struct Value : std::variant<std::monostate, int64_t, double, std::string_view, const Class*, const Method*,
                            const Loader*, const Module*, const Package*, const Thread*, Ref, Frames> {
  using variant::variant;
  Value(std::unsigned_integral auto number) : variant(static_cast<int64_t>(number)) {}
};

// The name of a field within a field has a dot. A field that no entry names is zero or null.
struct Entry {
  std::string_view name;
  Value value;
};
using Entries = std::span<const Entry>;

// Lower ids are those of the schema's types.
inline uint64_t idOfClass(const Class& klass) { return uint64_t{500} + klass.serial; }

// The classes, methods, threads, stacks and texts that events name by ids. A chunk of a recording stands
// alone, so each is described once in every epoch. Not thread-safe.
class Constants {
 public:
  explicit Constants(const Schema& schema) : schema_(schema) {}

  // Writes the type's fields.
  void encode(Encoder& encoder, const Type& type, Entries entries, const std::string& prefix = {});
  uint64_t idOfValue(const Type& type, const Value& value);
  // One that the library's pool of strings has numbered.
  void addText(uint64_t id, std::string_view text);

  size_t pendingBytes() const { return pendingBytes_; }
  // The descriptions that have not been taken yet, as a checkpoint has them. Empty if there are none.
  Encoder takePending();
  void beginEpoch();

 private:
  struct Pool {
    std::unordered_map<std::string, uint64_t> ids;
    Encoder pending;
    uint32_t pendingCount = 0;
  };

  void encodeField(Encoder& encoder, const TypeField& field, const Value& value);
  // `describe` is given an Encoder if the key is new. With no id of its own, the constant gets a fresh one.
  template <typename Describe>
  uint64_t intern(const Type& type, std::string key, Describe describe, uint64_t ownId = 0);
  uint64_t intern(const Type& type, std::string key, std::initializer_list<Entry> entries);
  void addPending(const Type& type, uint64_t id, const Encoder& description);

  uint64_t idOf(const Type& type, const Class* klass);
  uint64_t idOf(const Type& type, const Method* method);
  uint64_t idOf(const Type& type, const Loader* loader);
  uint64_t idOf(const Type& type, const Module* module);
  uint64_t idOf(const Type& type, const Package* package);
  uint64_t idOf(const Type& type, const Thread* thread);
  uint64_t idOf(const Type& type, Ref thread);
  uint64_t idOf(const Type& type, Frames frames);
  uint64_t idOfGroup(Ref group);

  const Schema& schema_;
  std::map<uint64_t, Pool> pools_;  // By the id of their type.
  size_t pendingBytes_ = 0;
  // A reader takes an id that it has met in the last chunk for the same thing, so none is used again.
  uint64_t lastId_ = 0;
};

}  // namespace jkiln::jfr
