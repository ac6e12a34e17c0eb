#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace jkiln {

// The forms in which a method can run, slowest first.
enum class Level : uint8_t {
  Interpreter,
  Profiling,  // The quick compiler's code that counts, as the interpreter does.
  Quick,      // The quick compiler's code that speculates on those counts.
  Surveying,  // The same, but it inlines as LLVM will, and counts for each calling context apart.
  Llvm,
};
inline constexpr size_t kLevelCount = 5;

constexpr bool keepsCounts(Level level) { return level <= Level::Profiling; }

// The name of the interpreter or compiler, as in -XX:Tiers.
constexpr std::string_view tierOf(Level level) {
  if (level == Level::Interpreter) return "interpreter";
  return level == Level::Llvm ? "llvm" : "quick";
}

constexpr std::string_view nameOf(Level level) {
  if (level == Level::Profiling) return "profiling";
  return level == Level::Surveying ? "surveying" : tierOf(level);
}

// Code that counts holds addresses of its own run, and serves no other.
constexpr bool mayBeStored(Level level) { return level == Level::Quick || level == Level::Llvm; }

}  // namespace jkiln
