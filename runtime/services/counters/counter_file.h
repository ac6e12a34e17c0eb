#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

namespace jkiln {

// /tmp/hsperfdata_USER/PID, by which jps, jstat and jcmd find a VM. Readers map it, but the VM only writes to
// it, so no thread of the program ever waits for the disk. Not thread-safe.
class CounterFile {
 public:
  // Also removes the files of the user's VMs that were killed. Does nothing if the folder is not safe to use.
  void create(size_t bytes);
  void write(std::string_view content) const;
  void remove();

  // That of another process, as this one can reach it.
  static std::optional<std::string> pathOf(pid_t process);

 private:
  int folder_ = -1;
  int file_ = -1;
};

}  // namespace jkiln
