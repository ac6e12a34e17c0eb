#include "runtime/base/process_limits.h"

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <new>

#include "runtime/base/check.h"
#include "runtime/base/containment.h"
#include "runtime/base/machine.h"
#include "runtime/base/metadata_range.h"
#include "runtime/base/options.h"

namespace jkiln {
namespace {

// Unlike SIG_IGN, a handler is not inherited by child processes.
void onFailedWrite(int /*signal*/) {}

void turnIntoErrors(int signal) {
  struct sigaction action{};
  if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_handler = onFailedWrite;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

void onRefusedMemory() {
  if (Containment* containment = Containment::current()) containment->abandon("out of memory");
  exitForWantOfMemory("the VM's own tables");
}

}  // namespace

void prepareForProcessLimits() {
  turnIntoErrors(SIGXFSZ);
  turnIntoErrors(SIGPIPE);
  std::set_new_handler(onRefusedMemory);  // The VM has a C++ library of its own, so this is not the host's.

  const Machine host = Machine::host();
  const size_t shareBytes = host.addressSpaceBytes / 16;
  MetadataRange::instance().reserveAhead(std::min(shareBytes, 256 * kMiB));
  // By default glibc makes eight arenas for each processor, and each reserves this much.
  constexpr size_t kArenaBytes = 64 * kMiB;
  const size_t arenaCount = std::max<size_t>(shareBytes / kArenaBytes, 1);
  if (arenaCount < 8 * host.processorCount && std::getenv("MALLOC_ARENA_MAX") == nullptr)
    mallopt(M_ARENA_MAX, static_cast<int>(arenaCount));
}

void raiseOpenFileLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

bool isInLimitedContainer() {
  const Machine host = Machine::host();
  const Machine limited = host.withinContainer();
  return limited.memoryBytes < host.memoryBytes || limited.processorCount < host.processorCount;
}

}  // namespace jkiln
