// The natives by which the library makes counters, and by which jps and jstat read those of any VM.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/library_calls.h"
#include "runtime/core/objects/strings.h"
#include "runtime/library/known.h"
#include "runtime/library/string_object.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/counters/counters.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {

namespace {

using Units = CounterMemory::Units;
using Variability = CounterMemory::Variability;

constexpr std::string_view kPerf = "jdk/internal/perf/Perf";
constexpr std::string_view kBadArgument = "java/lang/IllegalArgumentException";

constinit const KnownField bufferAddress("java/nio/Buffer", "address", "J");
constinit const KnownField bufferCapacity("java/nio/Buffer", "capacity", "I");

void publish(Thread& thread) {
  const NativeScope scope(thread);
  the<Counters>().publish();
}

// A counter for which the shared memory has no room still counts, but no tool sees it.
Throws<Ref> fillCounter(Thread& thread, std::span<uint8_t> content, std::span<const uint8_t> initial,
                        size_t bytes) {
  if (content.empty()) content = bootLoader()->arena().allocateArray<uint8_t>(bytes);
  std::ranges::copy(initial.first(std::min(initial.size(), bytes)), content.begin());
  return newDirectBuffer(thread, content.data(), bytes);
}

Throws<Ref> createNumber(Thread& thread, Handle /*self*/, Handle name, int32_t variability, int32_t units,
                         int64_t value) {
  if (!name) return throwNullPointer(thread);
  const std::span content = the<Counters>().memory.addNumber(
      toModifiedUtf8(name.get()), static_cast<Units>(units), static_cast<Variability>(variability));
  return fillCounter(thread, content, {reinterpret_cast<const uint8_t*>(&value), sizeof value}, sizeof value);
}

Throws<Ref> createText(Thread& thread, Handle /*self*/, Handle name, int32_t variability, int32_t units,
                       Handle value, int32_t maxLength) {
  if (!name || !value) return throwNullPointer(thread);
  const size_t bytes = std::max(maxLength, 1);
  const std::span content = the<Counters>().memory.addText(
      toModifiedUtf8(name.get()), static_cast<Units>(units), static_cast<Variability>(variability), bytes);
  return fillCounter(thread, content, value->elements<uint8_t>(), bytes);
}

Throws<Ref> attach(Thread& thread, Handle /*self*/, int32_t process) {
  if (process == 0 || process == getpid()) {
    publish(thread);
    return newDirectBuffer(thread, the<Counters>().memory.all().data(), CounterMemory::kBytes);
  }
  const std::optional<std::string> path =
      process > 0 && (kill(process, 0) == 0 || errno != ESRCH) ? CounterFile::pathOf(process) : std::nullopt;
  if (!path) return throwNew(thread, kBadArgument, "Process not found");
  const int file = open(path->c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  struct stat status{};
  void* memory = file >= 0 && fstat(file, &status) == 0 && status.st_size <= INT32_MAX
                     ? mmap(nullptr, status.st_size, PROT_READ, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  const std::string cause = std::strerror(errno);
  if (file >= 0) close(file);
  if (memory == MAP_FAILED)
    return throwFormatted(thread, "java/io/IOException", "Cannot map {}: {}", *path, cause);
  return newDirectBuffer(thread, memory, status.st_size);
}

Throws<Ref> attachAsUser(Thread& thread, Handle self, Handle /*user*/, int32_t process, int32_t mode) {
  constexpr int32_t kReadOnly = 0;
  if (mode != kReadOnly && process != 0) return throwNew(thread, kBadArgument, "Counters can only be read");
  return attach(thread, self, process);
}

void detach(Thread& /*thread*/, Handle /*self*/, Handle buffer) {
  void* memory = getField<void*>(buffer.get(), bufferAddress);
  if (memory != the<Counters>().memory.all().data())
    munmap(memory, getField<int32_t>(buffer.get(), bufferCapacity));
}

// Whoever asks is about to list the VMs, and should find this one, and none that has been killed.
Throws<Ref> temporaryDirectory(Thread& thread) {
  publish(thread);
  return newString(thread, "/tmp");
}

constexpr std::array kNatives = {
    native<createNumber>(kPerf, "createLong"),
    native<createText>(kPerf, "createByteArray"),
    native<attach>(kPerf, "attach", "(I)Ljava/nio/ByteBuffer;"),
    native<attachAsUser>(kPerf, "attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;"),
    native<detach>(kPerf, "detach"),
    native<temporaryDirectory>("jdk/internal/vm/VMSupport", "getVMTemporaryDirectory"),
};
const NativeTable table(kNatives);

}  // namespace

}  // namespace jkiln
