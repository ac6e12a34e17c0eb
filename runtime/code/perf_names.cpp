#include "runtime/code/perf_names.h"

#include <fcntl.h>
#include <unistd.h>

#include <fmt/core.h>

namespace jkiln {

std::string perfNameOf(const CompiledMethod& code) {
  const std::string name = fmt::format("{} #{} {}", code.method->fullName(), code.id, nameOf(code.level));
  return code.isOsr() ? fmt::format("{} @{}", name, code.osrBci) : name;
}

std::string perfMapLinesOf(const CompiledMethod& code) {
  const std::string ownName = perfNameOf(code);
  const SourceMap::Content map = code.sourceMap.decode();
  std::string lines;
  uint32_t start = 0;
  const Method* inlined = nullptr;
  const auto endStretch = [&](uint32_t end) {
    if (end == start) return;
    lines += fmt::format("{:x} {:x} {}{}\n", reinterpret_cast<uintptr_t>(code.code.data()) + start,
                         end - start, inlined != nullptr ? inlined->fullName() + " in " : "", ownName);
    start = end;
  };
  for (const SourceMap::Row row : map.rows) {
    const Scope& scope = map.scopes[row.scope];
    const Method* next = scope.caller != Scope::kNone ? code.methods[scope.methodIndex] : nullptr;
    if (next != inlined) endStretch(row.offset);
    inlined = next;
  }
  endStretch(code.code.size());
  return lines;
}

std::string usualPerfMapPath() { return fmt::format("/tmp/perf-{}.map", getpid()); }

int createForPerf(const std::string& path) {
  unlink(path.c_str());
  return open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
}

}  // namespace jkiln
