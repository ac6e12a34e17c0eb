#include "runtime/services/counters/counter_memory.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/base/alignment.h"

namespace jkiln {

namespace {

struct Prologue {
  uint32_t magic = std::byteswap(0xcafec0c0);
  uint8_t isLittleEndian = 1;
  uint8_t majorVersion = 2;
  uint8_t minorVersion = 0;
  uint8_t isAccessible = 1;
  uint32_t usedBytes = sizeof(Prologue);
  uint32_t overflowBytes = 0;
  int64_t changeTicks = 0;
  uint32_t firstEntryOffset = sizeof(Prologue);
  uint32_t entryCount = 0;
};

// Its name and its content follow. Offsets count from its start.
struct Entry {
  uint32_t bytes;
  uint32_t nameOffset;
  uint32_t textBytes;  // 0 for a number.
  char type;
  uint8_t isSupported;
  CounterMemory::Units units;
  CounterMemory::Variability variability;
  uint32_t contentOffset;
};

}  // namespace

CounterMemory::CounterMemory() { new (memory_.get()) Prologue(); }

std::span<uint8_t> CounterMemory::addNumber(std::string_view name, Units units, Variability variability) {
  return add(name, units, variability, 0);
}

std::span<uint8_t> CounterMemory::addText(std::string_view name, Units units, Variability variability,
                                          size_t bytes) {
  return add(name, units, variability, std::max<size_t>(bytes, 1));
}

std::span<uint8_t> CounterMemory::add(std::string_view name, Units units, Variability variability,
                                      size_t textBytes) {
  const size_t contentOffset = alignUp(sizeof(Entry) + name.size() + 1, sizeof(int64_t));
  const size_t contentBytes = textBytes != 0 ? textBytes : sizeof(int64_t);
  const size_t bytes = alignUp(contentOffset + contentBytes, sizeof(int64_t));

  const MutexLock lock(mutex_);
  auto& prologue = *reinterpret_cast<Prologue*>(memory_.get());
  if (prologue.usedBytes + bytes > kBytes) {
    prologue.overflowBytes += bytes;
    return {};
  }
  uint8_t* start = memory_.get() + prologue.usedBytes;
  new (start) Entry{.bytes = static_cast<uint32_t>(bytes),
                    .nameOffset = sizeof(Entry),
                    .textBytes = static_cast<uint32_t>(textBytes),
                    .type = textBytes != 0 ? 'B' : 'J',
                    .isSupported = name.starts_with("java.") || name.starts_with("com.sun."),
                    .units = units,
                    .variability = variability,
                    .contentOffset = static_cast<uint32_t>(contentOffset)};
  std::memcpy(start + sizeof(Entry), name.data(), name.size());
  prologue.usedBytes += bytes;
  ++prologue.entryCount;
  return {start + contentOffset, contentBytes};
}

std::string CounterMemory::snapshot() {
  const MutexLock lock(mutex_);
  return {reinterpret_cast<const char*>(memory_.get()),
          reinterpret_cast<const Prologue*>(memory_.get())->usedBytes};
}

}  // namespace jkiln
