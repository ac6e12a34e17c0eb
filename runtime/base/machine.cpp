#include "runtime/base/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdlib>
#include <filesystem>

#include "runtime/base/options.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"

namespace jkiln {
namespace {

// The positive number in a field of a control file; 0 for "max", -1 or a missing file, which all mean no
// limit.
uint64_t readLimit(const std::string& path, size_t field = 0) {
  std::vector<std::string> fields = split(os::readFile(path).value_or(""), ' ');
  return field < fields.size() ? std::max(0LL, std::strtoll(fields[field].c_str(), nullptr, 10)) : 0;
}

void limitMemory(Machine& machine, uint64_t bytes) {
  if (bytes != 0) machine.memoryBytes = std::min(machine.memoryBytes, bytes);
}

void limitProcessors(Machine& machine, uint64_t quota, uint64_t period) {
  if (quota == 0 || period == 0) return;
  machine.processorCount = std::min<uint64_t>(machine.processorCount, (quota + period - 1) / period);
}

bool names(std::string_view controllers, std::string_view controller) {
  return std::ranges::count(split(controllers, ','), controller) != 0;
}

// Version 1 mounts a hierarchy in a folder that lists its controllers, and not always in the kernel's order.
std::string mountOf(const std::string& mounts, const std::string& controllers) {
  if (controllers.empty()) return mounts;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(mounts, error), end; !error && entry != end;
       entry.increment(error)) {
    if (std::ranges::is_permutation(split(entry->path().filename().native(), ','), split(controllers, ',')))
      return entry->path();
  }
  return mounts + controllers;
}

void applyLimits(Machine& machine, const std::string& controllers, const std::string& folder) {
  if (controllers.empty()) {
    limitMemory(machine, readLimit(folder + "/memory.max"));
    limitProcessors(machine, readLimit(folder + "/cpu.max"), readLimit(folder + "/cpu.max", 1));
  }
  if (names(controllers, "memory")) limitMemory(machine, readLimit(folder + "/memory.limit_in_bytes"));
  if (names(controllers, "cpu")) {
    limitProcessors(machine, readLimit(folder + "/cpu.cfs_quota_us"),
                    readLimit(folder + "/cpu.cfs_period_us"));
  }
}

unsigned processorsInAffinityMask() {
  cpu_set_t mask;
  return sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : sysconf(_SC_NPROCESSORS_ONLN);
}

size_t softLimitOn(int resource) {
  rlimit limit{.rlim_cur = RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

// Some programs ask in a loop, and each answer takes several files.
unsigned recentProcessorQuota() {
  constexpr int64_t kShelfLifeNanos = 100 * os::kNanosPerMillisecond;
  static constinit std::atomic<int64_t> expiresNanos = 0;
  static constinit std::atomic<unsigned> quota = 0;
  if (const int64_t now = os::monotonicNanos(); now >= expiresNanos) {
    quota = Machine{.processorCount = UINT_MAX}.withinContainer().processorCount;
    expiresNanos = now + kShelfLifeNanos;
  }
  return quota;
}

}  // namespace

Machine Machine::host() {
  // AddressSanitizer's shadow leaves the heap only a few hundred MiB of addresses.
  constexpr size_t kUsableBytes = __has_feature(address_sanitizer) ? size_t{1} << 30 : SIZE_MAX;
  const auto memoryBytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return {.memoryBytes = std::min(memoryBytes, kUsableBytes),
          .processorCount = processorsInAffinityMask(),
          .addressSpaceBytes = softLimitOn(RLIMIT_AS),
          .dataBytes = softLimitOn(RLIMIT_DATA)};
}

Machine Machine::withinContainer(const std::string& root) const {
  Machine limited = *this;
  // Each line is ID:CONTROLLERS:GROUP; version 2 names no controllers.
  for (const std::string& line : split(os::readFile(root + "/proc/self/cgroup").value_or(""), '\n')) {
    auto [controllers, path] = splitOnce(splitOnce(line, ':').second, ':');
    if (!controllers.empty() && !names(controllers, "memory") && !names(controllers, "cpu")) continue;
    const std::string mount = mountOf(root + "/sys/fs/cgroup/", std::string(controllers));
    // A container may see its own group at the top of the mount, whatever its path, so the walk ends there.
    for (std::string group(path == "/" ? "" : path);; group = os::parentPath(group)) {
      applyLimits(limited, std::string(controllers), mount + group);
      if (group.empty()) break;
    }
  }
  return limited;
}

unsigned currentProcessorCount(const ThreadOptions& options) {
  switch (options.processorSource) {
    case ProcessorSource::Option: return options.processorCount;
    case ProcessorSource::Host: return processorsInAffinityMask();
    case ProcessorSource::Container: return std::min(processorsInAffinityMask(), recentProcessorQuota());
  }
  std::unreachable();
}

}  // namespace jkiln
