#include "runtime/support/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/support/os.h"
#include "runtime/support/text.h"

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

void applyLimits(Machine& machine, const std::string& mounts, const std::string& controllers,
                 const std::string& group) {
  std::string folder = mounts + controllers + group;
  if (controllers.empty()) {
    limitMemory(machine, readLimit(folder + "/memory.max"));
    limitProcessors(machine, readLimit(folder + "/cpu.max"), readLimit(folder + "/cpu.max", 1));
  }
  for (const std::string& controller : split(controllers, ',')) {
    if (controller == "memory") limitMemory(machine, readLimit(folder + "/memory.limit_in_bytes"));
    if (controller == "cpu") {
      limitProcessors(machine, readLimit(folder + "/cpu.cfs_quota_us"),
                      readLimit(folder + "/cpu.cfs_period_us"));
    }
  }
}

}  // namespace

Machine Machine::host() {
  cpu_set_t mask;
  long processors =
      sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : sysconf(_SC_NPROCESSORS_ONLN);
  return {.memoryBytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
          .processorCount = static_cast<unsigned>(processors)};
}

Machine Machine::withinContainer(const std::string& root) const {
  Machine limited = *this;
  // Each line is ID:CONTROLLERS:GROUP; version 2 names no controllers.
  for (const std::string& line : split(os::readFile(root + "/proc/self/cgroup").value_or(""), '\n')) {
    auto [controllers, path] = splitOnce(splitOnce(line, ':').second, ':');
    // A container may see its own group at the top of the mount, whatever its path, so the walk ends there.
    for (std::string group(path == "/" ? "" : path);; group = os::parentPath(group)) {
      applyLimits(limited, root + "/sys/fs/cgroup/", std::string(controllers), group);
      if (group.empty()) break;
    }
  }
  return limited;
}

}  // namespace jkiln
