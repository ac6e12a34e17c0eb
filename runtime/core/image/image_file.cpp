#include "runtime/core/image/image_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <vector>

#include <fmt/core.h>

#include "classfile/scratch_arena.h"
#include "runtime/base/build_id.h"
#include "runtime/base/hashing.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"

namespace jkiln {

namespace {

constexpr size_t kCheckedStart = offsetof(ImageHeader, checksum) + sizeof(uint64_t);
constexpr mode_t kReadableByAll = S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH;

std::string modulesPathIn(const std::string& javaHome) { return javaHome + "/lib/modules"; }

// Beside the image, and in the cache of a user who cannot write there.
std::vector<std::string> sealPathsFor(const std::string& javaHome) {
  std::vector<std::string> paths = {imagePathIn(javaHome) + ".seal"};
  if (const std::optional<std::string> cache = os::cacheFolder())
    paths.push_back(fmt::format("{}/image-{:016x}.seal", *cache, hashText(javaHome)));
  return paths;
}

ImageLabel labelFor(size_t fileBytes) {
  return {.build = hashText(buildIdAround(reinterpret_cast<const void*>(&labelFor))), .fileBytes = fileBytes};
}

// Reading all of the image and of its sources would take longer than the rest of a start. So that is done
// once, and a seal then says that the two files have not been touched: no program can set a file's ctime.
std::string sealOf(const struct stat& image, const std::string& javaHome) {
  struct stat modules{};
  stat(modulesPathIn(javaHome).c_str(), &modules);
  std::string seal;
  for (const struct stat& status : {image, modules}) {
    seal += fmt::format("{} {} {}.{}\n", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                        status.st_ctim.tv_nsec);
  }
  return seal;
}

// A seal that is written in part matches nothing.
void writeSeal(const std::string& javaHome, std::string_view seal) {
  for (const std::string& path : sealPathsFor(javaHome)) {
    os::createFolders(os::parentPath(path));
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, kReadableByAll);
    if (file < 0) continue;
    os::writeAll(file, seal);
    close(file);
    return;
  }
}

// Linux caches a file in pieces as large as its writes, and maps a whole piece at the first touch. All that
// would count as resident.
bool writeInPieces(int file, std::string_view bytes) {
  for (size_t start = 0; start < bytes.size(); start += kLargestPageBytes) {
    if (!os::writeAll(file, bytes.substr(start, kLargestPageBytes))) return false;
  }
  return true;
}

// Empty if there is none.
std::string_view findFault(const ImageHeader& header, const std::string& javaHome) {
  const std::string_view bytes(reinterpret_cast<const char*>(&header), header.label.fileBytes);
  if (hashText(bytes.substr(kCheckedStart)) != header.checksum) return "it is damaged";
  const auto modules = classfile::ModuleImage::open(modulesPathIn(javaHome));
  return modules && hashOfClasses(*modules, header.sourceClasses) == header.sourceHash
             ? ""
             : "the JDK has changed";
}

// Nearly every hot page would be copied at its first write. Reading them all into a huge page takes a fifth
// of the time of those faults.
bool mapInPlace(int file, size_t fileBytes) {
  auto* start = reinterpret_cast<char*>(kImageStart);
  constexpr int kAccess = PROT_READ | PROT_WRITE;
  if (mprotect(start, kImageHotBytes, kAccess) != 0) return false;
  madvise(start, kImageHotBytes, MADV_HUGEPAGE);
  char* rest = start + kImageHotBytes;
  const size_t restBytes = fileBytes - kImageHotBytes;
  if (pread(file, start, kImageHotBytes, 0) != kImageHotBytes ||
      mmap(rest, restBytes, kAccess, MAP_PRIVATE | MAP_FIXED, file, kImageHotBytes) == MAP_FAILED)
    return false;
  madvise(rest, restBytes, MADV_NOHUGEPAGE);  // Else all of it would count as resident.
  return true;
}

std::expected<const ImageHeader*, std::string> mapOpenImage(int file, const std::string& javaHome) {
  const auto discard = [&](std::string_view fault) {
    unlink(imagePathIn(javaHome).c_str());
    return std::unexpected(std::string(fault));
  };
  struct stat status{};
  ImageLabel label;
  if (fstat(file, &status) != 0 || status.st_size <= static_cast<off_t>(kImageHotBytes) ||
      pread(file, &label, sizeof label, 0) != sizeof label || label != labelFor(status.st_size))
    return discard("it is damaged, or is for another build");

  auto* header = reinterpret_cast<ImageHeader*>(kImageStart);
  if (!reserveAt(kImageStart, label.fileBytes)) return std::unexpected("its addresses are taken");
  if (!mapInPlace(file, label.fileBytes)) {
    munmap(header, label.fileBytes);
    return std::unexpected("it cannot be mapped");
  }
  const std::string seal = sealOf(status, javaHome);
  for (const std::string& path : sealPathsFor(javaHome)) {
    if (os::readFile(path) == seal) return header;
  }
  if (const std::string_view fault = findFault(*header, javaHome); !fault.empty()) {
    munmap(header, label.fileBytes);
    return discard(fault);
  }
  writeSeal(javaHome, seal);
  // Nothing has been written yet, so these pages come back from the file.
  std::ignore = releasePages(kImageStart + kImageHotBytes, kImageStart + label.fileBytes);
  return header;
}

}  // namespace

std::string imagePathIn(const std::string& javaHome) { return javaHome + "/lib/server/boot.image"; }

std::expected<const ImageHeader*, std::string> mapImage(const std::string& javaHome) {
  const int file = open(imagePathIn(javaHome).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return std::unexpected(errno == ENOENT ? "there is none" : "it cannot be read");
  auto header = mapOpenImage(file, javaHome);
  close(file);
  return header;
}

std::expected<void, std::string> writeImage(const std::string& javaHome, std::string bytes) {
  auto& header = *reinterpret_cast<ImageHeader*>(bytes.data());
  header.label = labelFor(bytes.size());
  header.checksum = hashText(std::string_view(bytes).substr(kCheckedStart));

  const std::string path = imagePathIn(javaHome);
  // One name serves all writers in turn, so one that is killed leaves nothing behind for good.
  const std::string draft = path + ".draft";
  const int folder = open(os::parentPath(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const int file = folder >= 0 && flock(folder, LOCK_EX) == 0
                       ? open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, kReadableByAll)
                       : -1;
  struct stat status{};
  // The seal must not outlast the bytes if the machine stops.
  const bool isWritten = file >= 0 && writeInPieces(file, bytes) && fsync(file) == 0 &&
                         rename(draft.c_str(), path.c_str()) == 0 && fstat(file, &status) == 0;
  const int error = errno;
  if (file >= 0) close(file);
  if (isWritten) {
    writeSeal(javaHome, sealOf(status, javaHome));
  } else {
    unlink(draft.c_str());
  }
  if (folder >= 0) close(folder);
  if (!isWritten) return std::unexpected(fmt::format("cannot write {}: {}", path, std::strerror(error)));
  return {};
}

uint64_t hashOfClasses(const classfile::ModuleImage& modules, std::string_view lines) {
  uint64_t hash = 0;
  for (const std::string& name : split(lines, '\n')) {
    classfile::ScratchArena scratch;
    const auto resource = modules.findClass("java.base", name);
    const classfile::Bytes bytes =
        resource ? modules.read(*resource, scratch.allocator()).value_or(classfile::Bytes())
                 : classfile::Bytes();
    hash = hashText(classfile::asText(bytes), hash);
  }
  return hash;
}

}  // namespace jkiln
