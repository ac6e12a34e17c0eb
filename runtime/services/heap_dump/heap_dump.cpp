#include "runtime/services/heap_dump/heap_dump.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "runtime/core/execution/exceptions.h"
#include "runtime/heap/heap.h"
#include "runtime/library/string_object.h"
#include "runtime/services/heap_dump/heap_writer.h"
#include "runtime/services/management/management.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {

namespace {

// -1 on failure, with errno set.
int createPrivately(const HeapDumpRequest& request) {
  constexpr mode_t kOwnerOnly = S_IRUSR | S_IWUSR;
  const char* path = request.path.c_str();
  // Someone else may have the old file open, or own it.
  if (struct stat status{}; request.overwrites && lstat(path, &status) == 0) {
    if (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode))
      return open(path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    unlink(path);
  }
  return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kOwnerOnly);
}

std::string describeOutcome(const HeapDumpRequest& request, const std::expected<size_t, std::string>& bytes,
                            int64_t startNanos) {
  if (!bytes) return fmt::format("Unable to create {}: {}\n", request.path, bytes.error());
  return fmt::format("Heap dump file created [{} bytes in {:.3f} secs]\n", *bytes,
                     os::secondsOf(os::monotonicNanos() - startNanos));
}

std::string describeStart(const HeapDumpRequest& request) {
  return fmt::format("Dumping heap to {} ...\n", request.path);
}

std::string pathFor(const ManagedOptions& options) {
  const std::string name =
      fmt::format("java_pid{}.hprof{}", getpid(), options.heapDumpGzipLevel != 0 ? ".gz" : "");
  std::string given = os::expandProcessId(options.heapDumpPath);
  if (struct stat status{}; !given.empty() && (stat(given.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)))
    return given;
  return given.empty() || given.ends_with('/') ? given + name : given + "/" + name;
}

Throws<> dumpForBean(Thread& thread, Handle /*bean*/, Handle path, bool isLiveOnly) {
  const auto bytes = dumpHeap(thread, {.path = toStandardUtf8(path.get()), .collectsFirst = isLiveOnly});
  return bytes ? Throws<>() : throwNew(thread, "java/io/IOException", bytes.error());
}

constexpr std::array kNatives = {
    native<dumpForBean>("com/sun/management/internal/HotSpotDiagnostic", "dumpHeap0")};
const NativeTable table(kNatives);

}  // namespace

std::expected<size_t, std::string> dumpHeap(Thread& thread, const HeapDumpRequest& request) {
  int descriptor = -1;
  {
    const NativeScope scope(thread);
    descriptor = createPrivately(request);
    if (descriptor < 0) return std::unexpected(std::strerror(errno));
  }
  HprofFile file(descriptor, request.gzipLevel);
  if (request.collectsFirst) the<Heap>().collectFully(thread, "heap dump");
  writeHeap(StoppedWorld(thread, "HeapDumper"), file);

  const NativeScope scope(thread);
  if (const auto written = file.finish(); !written) return std::unexpected(written.error());
  struct stat status{};
  stat(request.path.c_str(), &status);
  return status.st_size;
}

std::string dumpHeapAndTell(Thread& thread, const HeapDumpRequest& request) {
  const int64_t startNanos = os::monotonicNanos();
  return describeStart(request) + describeOutcome(request, dumpHeap(thread, request), startNanos);
}

OutOfMemoryDumper::OutOfMemoryDumper(Witnesses& witnesses) {
  witnesses.all.push_back(this);
  follow(Topic::Exhaustion);
}

void OutOfMemoryDumper::exhausted(Thread& thread, std::string_view message) {
  const ManagedOptions options = the<Management>().flags.current();
  if (!options.dumpsHeapOnOutOfMemory) return;
  if (hasBegun_.exchange(true)) {
    // What follows the error may end the process.
    const NativeScope scope(thread);
    while (hasEnded_ == 0) {
      futexWait(&hasEnded_, 0);
    }
    return;
  }
  const HeapDumpRequest request{.path = pathFor(options),
                                .collectsFirst = false,
                                .gzipLevel = static_cast<int>(options.heapDumpGzipLevel)};
  const int64_t startNanos = os::monotonicNanos();
  os::writeAll(STDOUT_FILENO,
               fmt::format("java.lang.OutOfMemoryError: {}\n{}", message, describeStart(request)));
  os::writeAll(STDOUT_FILENO, describeOutcome(request, dumpHeap(thread, request), startNanos));
  hasEnded_ = 1;
  futexWake(&hasEnded_);
}

}  // namespace jkiln
