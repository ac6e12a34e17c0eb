#include "runtime/base/containment.h"

#include <sys/resource.h>
#include <unistd.h>

#include <utility>

namespace jkiln {
namespace {

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): each thread has its own.
thread_local Containment* latest = nullptr;

}  // namespace

Containment::Pause::Pause() : paused_(std::exchange(latest, nullptr)) {}

Containment::Pause::~Pause() { latest = paused_; }

Containment::Usage Containment::Usage::soFar() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  const auto millis = [](timeval time) { return (time.tv_sec * 1000) + (time.tv_usec / 1000); };
  return {.cpuMillis = millis(usage.ru_utime) + millis(usage.ru_stime),
          .touchedBytes = static_cast<size_t>(usage.ru_minflt) * getpagesize()};
}

std::expected<void, std::string> Containment::run(const std::function<void()>& work) {
  atStart_ = Usage::soFar();
  const bool isAbandoned = sigsetjmp(exit_, 0) != 0;
  if (!isAbandoned) {
    adopt();
    isRunning_ = true;
    work();
  }
  isRunning_ = false;
  latest = nullptr;
  if (isAbandoned) return std::unexpected(reason_);
  return {};
}

Containment* Containment::current() { return latest != nullptr && latest->isRunning_ ? latest : nullptr; }

void Containment::adopt() { latest = this; }

void Containment::checkLimits() {
  const Usage usage = Usage::soFar();
  if (usage.cpuMillis - atStart_.cpuMillis > limits_.cpuMillis) abandon("over the time limit");
  if (usage.touchedBytes - atStart_.touchedBytes > limits_.memoryBytes) abandon("over the memory limit");
}

void Containment::abandon(std::string_view reason) {
  reason_[reason.copy(reason_, sizeof reason_ - 1)] = '\0';
  siglongjmp(exit_, 1);
}

}  // namespace jkiln
