#include "runtime/core/objects/strings.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <vector>

#include "classfile/modified_utf8.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/core/objects/out_of_memory.h"
#include "runtime/library/intern_table.h"
#include "runtime/library/known.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {
namespace {

constinit const KnownClass stringClass("java/lang/String");

// `content` lies outside the heap.
Throws<Ref> newString(Thread& thread, StringContent content) {
  if (content.bytes.size() > INT32_MAX) return throwOutOfMemory(thread);
  const Local value(thread, TRY(allocateArray(thread, primitiveArrayClass(classfile::Type::Byte),
                                              static_cast<int32_t>(content.bytes.size()))));
  std::ranges::copy(content.bytes, value->elements<char>().data());
  const Ref string = TRY(allocateInstance(thread, stringClass.ifLoaded()));
  setContent(string, value.get(), content.coder);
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

}  // namespace

Throws<Ref> newString(Thread& thread, std::string_view text) {
  if (classfile::isAscii(text))
    return newString(thread, StringContent{.bytes = text, .coder = Coder::Latin1});
  return newString(thread, decode(text));
}

Throws<Ref> newString(Thread& thread, std::u16string_view text) {
  if (std::ranges::all_of(text, [](char16_t unit) { return unit <= 0xff; })) {
    const std::string latin1(text.begin(), text.end());
    return newString(thread, StringContent{.bytes = latin1, .coder = Coder::Latin1});
  }
  const std::string_view bytes(reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char16_t));
  return newString(thread, StringContent{.bytes = bytes, .coder = Coder::Utf16});
}

Throws<Ref> internString(Thread& thread, std::string_view text) {
  Ref::expireAll();
  if (classfile::isAscii(text)) {
    if (Object* earlier = the<InternTable>().find({.bytes = text, .coder = Coder::Latin1})) return earlier;
  }
  return internString(TRY(newString(thread, text)));
}

Ref internString(Ref string) { return the<InternTable>().findOrAdd(string.get()); }

}  // namespace jkiln
