#include "jit/leaves/strings.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "jit/leaves/arrays.h"
#include "jit/leaves/elements.h"
#include "jit/leaves/lanes.h"
#include "runtime/base/unaligned.h"

namespace jkiln::jit::leaf {
namespace {

// Calls `step<N>(index)` for runs of N elements until one returns false, and returns how many are done. Most
// strings are short, so the last run overlaps the one before and no element is left to a loop of its own.
template <int kStep = 8, typename Step>
int32_t inVectors(int32_t length, Step step) {
  if (length < kStep) {
    if constexpr (kStep > 1) return inVectors<kStep / 2>(length, step);
    return 0;
  }
  int32_t done = 0;
  for (; done < length - kStep; done += kStep) {
    if (!step.template operator()<kStep>(done)) return done;
  }
  return step.template operator()<kStep>(length - kStep) ? length : done;
}

// As String.compareTo. Short strings go by whole words, which is safe since an array is padded to one.
template <typename Char>
int32_t compareText(Object* first, Object* second) {
  constexpr int32_t kMostBytesByWords = 64;
  const uint8_t* left = elementsAt<uint8_t>(first, 0);
  const uint8_t* right = elementsAt<uint8_t>(second, 0);
  const int32_t common = std::min(first->length(), second->length());
  const auto differenceAt = [&](size_t byte) {
    const size_t start = byte - byte % sizeof(Char);
    return loadUnaligned<Char>(left + start) - loadUnaligned<Char>(right + start);
  };

  if (common > kMostBytesByWords) {
    const int64_t byte = mismatch(first, kArrayDataOffset, second, kArrayDataOffset, common);
    if (byte >= 0) return differenceAt(byte);
  } else {
    for (int32_t offset = 0; offset < common; offset += sizeof(uint64_t)) {
      const uint64_t bits = loadUnaligned<uint64_t>(left + offset) ^ loadUnaligned<uint64_t>(right + offset);
      if (bits == 0) continue;
      const int32_t byte = offset + std::countr_zero(bits) / 8;
      if (byte < common) return differenceAt(byte);
    }
  }
  return (first->length() - second->length()) / static_cast<int32_t>(sizeof(Char));
}

// The first place in [index, end) at which the pattern starts. A vector of places at a time is tested for the
// pattern's first and last characters, which between them rule out nearly all.
template <typename Char, typename PatternChar>
int32_t search(const Char* text, int32_t index, int32_t end, std::span<const PatternChar> pattern) {
  constexpr int32_t kStep = 16 / sizeof(Char);
  using Vector = Char __attribute__((ext_vector_type(kStep)));
  using Flags = bool __attribute__((ext_vector_type(kStep)));
  using Mask = std::conditional_t<kStep == 16, uint16_t, uint8_t>;
  const auto matchesAt = [&](int32_t place) {
    return std::equal(pattern.begin(), pattern.end(), text + place);
  };

  const Vector first = pattern.front();
  const Vector last = pattern.back();
  for (; index <= end - kStep; index += kStep) {
    const auto both = (loadUnaligned<Vector>(text + index) == first) &
                      (loadUnaligned<Vector>(text + index + pattern.size() - 1) == last);
    for (unsigned mask = std::bit_cast<Mask>(__builtin_convertvector(both, Flags)); mask != 0;
         mask &= mask - 1) {
      if (const int32_t place = index + std::countr_zero(mask); matchesAt(place)) return place;
    }
  }
  for (; index < end; ++index) {
    if (text[index] == pattern.front() && matchesAt(index)) return index;
  }
  return -1;
}

template <typename Char, typename PatternChar>
int32_t indexOfText(Object* array, int32_t length, Object* pattern, int32_t patternLength, int32_t index) {
  return search(elementsAt<Char>(array, 0), index, length - patternLength + 1,
                std::span<const PatternChar>(elementsAt<PatternChar>(pattern, 0), patternLength));
}

}  // namespace

int32_t compareBytes(Object* first, Object* second) { return compareText<uint8_t>(first, second); }

int32_t compareChars(Object* first, Object* second) { return compareText<uint16_t>(first, second); }

JKILN_WIDE int32_t compareBytesToChars(Object* first, Object* second) {
  constexpr int32_t kStep = 32;
  const uint8_t* left = elementsAt<uint8_t>(first, 0);
  const uint16_t* right = elementsAt<uint16_t>(second, 0);
  const int32_t charCount = second->length() / 2;
  const int32_t common = std::min(first->length(), charCount);
  int32_t index = 0;
  for (; index <= common - kStep; index += kStep) {
    Lanes<uint8_t, kStep> bytes;
    Lanes<uint16_t, kStep> chars;
    std::memcpy(&bytes, left + index, sizeof bytes);
    std::memcpy(&chars, right + index, sizeof chars);
    if (__builtin_reduce_or(__builtin_convertvector(__builtin_convertvector(bytes, decltype(chars)) != chars,
                                                    Lanes<bool, kStep>)))
      break;
  }
  for (; index < common; ++index) {
    if (left[index] != right[index]) return left[index] - right[index];
  }
  return first->length() - charCount;
}

int32_t hasNegatives(Object* array, int32_t index, int32_t length) {
  const int8_t* bytes = elementsAt<int8_t>(array, index);
  int8_t bits = 0;
  for (int32_t i = 0; i < length; ++i) {
    bits |= bytes[i];
  }
  return bits < 0;
}

// Most text is ASCII throughout, and hasNegatives finds that faster than a loop that may stop.
int32_t countPositives(Object* array, int32_t index, int32_t length) {
  constexpr int32_t kBlockBytes = 128;
  int32_t count = 0;
  while (count < length && hasNegatives(array, index + count, std::min(kBlockBytes, length - count)) == 0) {
    count += std::min(kBlockBytes, length - count);
  }
  const int8_t* bytes = elementsAt<int8_t>(array, index);
  while (count < length && bytes[count] >= 0) {
    ++count;
  }
  return count;
}

int32_t indexOfByte(Object* array, int32_t index, int32_t end, int32_t value) {
  if (index >= end) return -1;
  const char* bytes = elementsAt<char>(array, 0);
  const auto* found = static_cast<const char*>(std::memchr(bytes + index, value, end - index));
  return found == nullptr ? -1 : static_cast<int32_t>(found - bytes);
}

int32_t indexOfChar(Object* array, int32_t index, int32_t end, int32_t value) {
  if (!std::in_range<uint16_t>(value)) return -1;
  const auto wanted = static_cast<uint16_t>(value);
  return search(elementsAt<uint16_t>(array, 0), index, end, std::span<const uint16_t>(&wanted, 1));
}

int32_t indexOfBytes(Object* array, int32_t length, Object* pattern, int32_t patternLength, int32_t index) {
  return indexOfText<uint8_t, uint8_t>(array, length, pattern, patternLength, index);
}

int32_t indexOfChars(Object* array, int32_t length, Object* pattern, int32_t patternLength, int32_t index) {
  return indexOfText<uint16_t, uint16_t>(array, length, pattern, patternLength, index);
}

int32_t indexOfBytesInChars(Object* array, int32_t length, Object* pattern, int32_t patternLength,
                            int32_t index) {
  return indexOfText<uint16_t, uint8_t>(array, length, pattern, patternLength, index);
}

void inflate(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length) {
  const uint8_t* from = elementsAt<uint8_t>(source, sourceIndex);
  uint16_t* to = elementsAt<uint16_t>(target, targetIndex);
  const auto widen = [&]<int kStep>(int32_t index) {
    storeUnaligned(to + index, __builtin_convertvector(loadUnaligned<Lanes<uint8_t, kStep>>(from + index),
                                                       Lanes<uint16_t, kStep>));
    return true;
  };
  inVectors(length, widen);
}

int32_t compress(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length,
                 int32_t limit) {
  const uint16_t* from = elementsAt<uint16_t>(source, sourceIndex);
  uint8_t* to = elementsAt<uint8_t>(target, targetIndex);
  const auto narrow = [&]<int kStep>(int32_t index) {
    const auto chars = loadUnaligned<Lanes<uint16_t, kStep>>(from + index);
    if (__builtin_reduce_or(chars) > limit) return false;
    storeUnaligned(to + index, __builtin_convertvector(chars, Lanes<uint8_t, kStep>));
    return true;
  };
  int32_t done = inVectors(length, narrow);
  for (; done < length; ++done) {
    const uint16_t value = from[done];
    if (value > limit) break;
    to[done] = value;
  }
  return done;
}

}  // namespace jkiln::jit::leaf
