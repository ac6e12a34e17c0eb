#include "runtime/heap/strings.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <vector>

#include "classfile/modified_utf8.h"
#include "runtime/heap/allocation.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/tables.h"
#include "runtime/loading/known.h"
#include "runtime/loading/loading.h"

namespace jkiln {
namespace {

constinit KnownClass stringClass("java/lang/String");
constinit KnownField valueField("java/lang/String", "value", "[B");
constinit KnownField coderField("java/lang/String", "coder", "B");

enum class Coder : uint8_t { Latin1, Utf16 };

// A string's content as the library stores it. Equal strings have equal contents, since Latin-1 is used
// wherever it can be.
struct Content {
  std::string_view bytes;
  Coder coder;

  bool operator==(const Content&) const = default;
  uint32_t hash() const { return static_cast<uint32_t>(std::hash<std::string_view>()(bytes)); }
  std::u16string_view utf16() const {
    return {reinterpret_cast<const char16_t*>(bytes.data()), bytes.size() / sizeof(char16_t)};
  }
};

Content contentOf(Ref string) {
  const std::span bytes = string->loadRef(valueField.offset())->elements<char>();
  return {.bytes = {bytes.data(), bytes.size()}, .coder = string->load<Coder>(coderField.offset())};
}

// `content` lies outside the heap.
Throws<Ref> newString(Thread& thread, Content content) {
  if (content.bytes.size() > INT32_MAX) return throwOutOfMemory(thread);
  const Local value(thread, TRY(allocateArray(thread, primitiveArrayClass(classfile::Type::Byte),
                                              static_cast<int32_t>(content.bytes.size()))));
  std::ranges::copy(content.bytes, value->elements<char>().data());
  const Ref string = TRY(allocateInstance(thread, stringClass.ifLoaded()));
  string->storeRef(valueField.offset(), value.get());
  string->store<Coder>(coderField.offset(), content.coder);
  std::atomic_thread_fence(std::memory_order_release);
  return string;
}

// Modified UTF-8, and the four-byte sequences of plain UTF-8.
std::u16string decode(std::string_view text) {
  std::u16string units;
  units.reserve(text.size());
  while (!text.empty()) {
    const auto byte = [&](size_t i) { return static_cast<uint32_t>(static_cast<uint8_t>(text[i])); };
    if (text.size() >= 4 && (byte(0) & 0xf8) == 0xf0 && (byte(1) & 0xc0) == 0x80 &&
        (byte(2) & 0xc0) == 0x80 && (byte(3) & 0xc0) == 0x80) {
      const uint32_t point =
          (byte(0) & 7) << 18 | (byte(1) & 63) << 12 | (byte(2) & 63) << 6 | (byte(3) & 63);
      if (point >= 0x10000 && point <= 0x10ffff) {
        units.push_back(static_cast<char16_t>(0xd800 + ((point - 0x10000) >> 10)));
        units.push_back(static_cast<char16_t>(0xdc00 + (point & 0x3ff)));
        text.remove_prefix(4);
        continue;
      }
    }
    units.push_back(classfile::takeUtf16Unit(text));
  }
  return units;
}

// Holds its strings weakly. They are listed in the order of their interning, so the young ones are near the
// end, and a young collection looks at no others.
class InternTable {
 public:
  Object* find(const Content& content) {
    const uint32_t hash = content.hash();
    const std::scoped_lock lock(mutex_);
    return find(content, hash);
  }

  Object* findOrAdd(Object* string) {
    const Content content = contentOf(string);
    const uint32_t hash = content.hash();
    const std::scoped_lock lock(mutex_);
    if (Object* earlier = find(content, hash)) return earlier;
    if (entries_.size() >= buckets_.size() / 2) rebuild();
    entries_.push_back({.string = narrow(string), .hash = hash});
    link(entries_.size() - 1);
    return string;
  }

  void visit(WeakVisitor& visitor, Collection kind, uintptr_t youngStart) {
    for (Entry& entry : std::span(entries_).subspan(kind == Collection::Full ? 0 : oldCount_)) {
      Object* string = widen(entry.string);
      if (string == nullptr) continue;
      visitor.survives(string);
      entry.string = narrow(string);
    }
    const auto isOld = [&](Entry entry) {
      return reinterpret_cast<uintptr_t>(widen(entry.string)) < youngStart;
    };
    while (oldCount_ < entries_.size() && isOld(entries_[oldCount_])) {
      ++oldCount_;
    }
  }

 private:
  struct Entry {
    Narrow string;  // Null once it has died.
    uint32_t hash;
  };

  static constexpr size_t kFewestBuckets = 4096;
  static constexpr uint32_t kEmpty = UINT32_MAX;

  Object* find(const Content& content, uint32_t hash) const {
    if (buckets_.empty()) return nullptr;
    const size_t mask = buckets_.size() - 1;
    for (size_t bucket = hash & mask; buckets_[bucket] != kEmpty; bucket = (bucket + 1) & mask) {
      const Entry entry = entries_[buckets_[bucket]];
      if (entry.hash == hash && entry.string != Narrow::Null && contentOf(widen(entry.string)) == content) {
        return widen(entry.string);
      }
    }
    return nullptr;
  }

  void link(size_t index) {
    const size_t mask = buckets_.size() - 1;
    size_t bucket = entries_[index].hash & mask;
    while (buckets_[bucket] != kEmpty) {
      bucket = (bucket + 1) & mask;
    }
    buckets_[bucket] = index;
  }

  void rebuild() {
    const auto isDead = [](Entry entry) { return entry.string == Narrow::Null; };
    oldCount_ -= std::ranges::count_if(std::span(entries_).first(oldCount_), isDead);
    std::erase_if(entries_, isDead);
    buckets_ = std::vector(std::max(std::bit_ceil(entries_.size() * 3), kFewestBuckets), kEmpty);
    for (size_t index = 0; index < entries_.size(); ++index) {
      link(index);
    }
  }

  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> buckets_;  // Indices of entries, with linear probing.
  size_t oldCount_ = 0;            // So many entries at the start are old or dead.
};

constinit InternTable internTable;

}  // namespace

Throws<Ref> newString(Thread& thread, std::string_view text) {
  if (classfile::isAscii(text)) return newString(thread, Content{.bytes = text, .coder = Coder::Latin1});
  return newString(thread, decode(text));
}

Throws<Ref> newString(Thread& thread, std::u16string_view text) {
  if (std::ranges::all_of(text, [](char16_t unit) { return unit <= 0xff; })) {
    const std::string latin1(text.begin(), text.end());
    return newString(thread, Content{.bytes = latin1, .coder = Coder::Latin1});
  }
  const std::string_view bytes(reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char16_t));
  return newString(thread, Content{.bytes = bytes, .coder = Coder::Utf16});
}

Throws<Ref> internString(Thread& thread, std::string_view text) {
  Ref::expireAll();
  if (classfile::isAscii(text)) {
    if (Object* earlier = internTable.find({.bytes = text, .coder = Coder::Latin1})) return earlier;
  }
  return internString(TRY(newString(thread, text)));
}

Ref internString(Ref string) { return internTable.findOrAdd(string.get()); }

void visitInternedStrings(WeakVisitor& visitor, Collection kind, uintptr_t youngStart) {
  internTable.visit(visitor, kind, youngStart);
}

int32_t stringLength(Ref string) {
  const Content content = contentOf(string);
  return static_cast<int32_t>(content.coder == Coder::Latin1 ? content.bytes.size() : content.utf16().size());
}

std::u16string toUtf16(Ref string, size_t start, size_t count) {
  const Content content = contentOf(string);
  if (content.coder == Coder::Utf16) return std::u16string(content.utf16().substr(start, count));
  const std::string_view part = content.bytes.substr(start, count);
  const auto* latin1 = reinterpret_cast<const uint8_t*>(part.data());
  return {latin1, latin1 + part.size()};
}

std::string toModifiedUtf8(Ref string) {
  const Content content = contentOf(string);
  if (content.coder == Coder::Utf16) return classfile::toModifiedUtf8(content.utf16());
  return classfile::latin1ToModifiedUtf8(
      {reinterpret_cast<const uint8_t*>(content.bytes.data()), content.bytes.size()});
}

}  // namespace jkiln
