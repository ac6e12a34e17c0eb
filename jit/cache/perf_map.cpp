#include "jit/cache/perf_map.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include <fmt/core.h>

#include "runtime/base/os.h"
#include "runtime/base/warning.h"

namespace jkiln::jit {
namespace {

// perf fixes the path. Others can write to that folder, so only a new file will do.
int createPerfMap() {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  unlink(path.c_str());
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
  if (file < 0) warn("cannot create {}: {}", path, std::strerror(errno));
  return file;
}

}  // namespace

void addToPerfMap(std::span<const uint8_t> code, std::string_view name) {
  static const int file = createPerfMap();
  if (file < 0) return;
  os::writeAll(file,
               fmt::format("{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(code.data()), code.size(), name));
}

}  // namespace jkiln::jit
