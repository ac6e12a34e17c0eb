#include "runtime/core/objects/out_of_memory_actions.h"

#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include <fmt/core.h>

#include "runtime/base/options.h"
#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/code/witness.h"

namespace jkiln {

namespace {

void runActions(const HeapOptions& options, std::string_view message) {
  constexpr int kExitStatus = 3;
  static constinit std::atomic<bool> hasRun = false;
  if (hasRun.exchange(true)) return;
  for (const std::string& command : options.outOfMemoryCommands) {
    os::writeAll(STDOUT_FILENO, fmt::format("# java.lang.OutOfMemoryError: {}\n", message));
    os::runUsersCommand(command);
  }
  if (!options.exitOnOutOfMemory && !options.crashOnOutOfMemory) return;
  os::writeAll(STDOUT_FILENO, fmt::format("{} due to java.lang.OutOfMemoryError: {}\n",
                                          options.crashOnOutOfMemory ? "Aborting" : "Terminating", message));
  if (options.crashOnOutOfMemory) std::abort();
  _exit(kExitStatus);
}

}  // namespace

void reportExhaustion(Thread& thread, Resource resource, const char* message) {
  if (resource != Resource::Threads) {
    tellWitnesses(Topic::Exhaustion, &Witness::exhausted, thread, message);
    runActions(vmOptions().heap, message);
  }
  if (Hooks* hooks = hooksFor(Hook::Process)) hooks->exhausted(thread, resource, message);
}

}  // namespace jkiln
