#pragma once

#include <csetjmp>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <functional>
#include <string>
#include <string_view>

namespace jkiln {

struct WorkLimits {
  int64_t cpuMillis = INT64_MAX;
  size_t memoryBytes = SIZE_MAX;
};

// Runs work that the process can do without, and that has no way of its own to stop: a compilation. A
// failed check or a passed limit abandons it, but not a fault, before which anything may have been
// overwritten. Nothing is unwound, so its memory is lost, and it must hold no lock and change nothing that
// others use.
class Containment {
 public:
  // While one exists, the work may take locks and use what is shared, for a failure ends the process.
  class Pause {
   public:
    Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    Containment* paused_;
  };

  explicit Containment(WorkLimits limits) : limits_(limits) {}

  // Fails with the reason why `work` was abandoned.
  std::expected<void, std::string> run(const std::function<void()>& work);

  // Null unless this thread is inside run().
  static Containment* current();
  // For work in another library, which has its own copy of this class: makes it the current one there too.
  void adopt();

  // The work calls this now and then. It costs a system call.
  void checkLimits();
  [[noreturn]] void abandon(std::string_view reason);

 private:
  // Of this thread. Memory is what it was the first to touch, so that no other thread's use counts.
  struct Usage {
    int64_t cpuMillis = 0;
    size_t touchedBytes = 0;

    static Usage soFar();
  };

  const WorkLimits limits_;
  Usage atStart_;
  bool isRunning_ = false;
  sigjmp_buf exit_{};
  char reason_[256] = {};
};

}  // namespace jkiln
