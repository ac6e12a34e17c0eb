#include "runtime/services/counters/counter_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <tuple>

#include <fmt/core.h>

#include "runtime/base/os.h"
#include "runtime/base/text.h"

namespace jkiln {

namespace {

// Tools take any name. A container's user often has none.
std::string userName() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> strings{};
  getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &found);
  return found != nullptr ? found->pw_name : std::to_string(geteuid());
}

// Anyone may have made it in /tmp. -1 unless it is the user's alone to write.
int openFolder() {
  const std::string path = "/tmp/hsperfdata_" + userName();
  mkdir(path.c_str(), S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH);
  const int folder = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  struct stat status{};
  if (folder < 0 || (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
                     (status.st_mode & (S_IWGRP | S_IWOTH)) == 0))
    return folder;
  close(folder);
  return -1;
}

// A VM keeps its file locked, for it may be in a container that shares /tmp, where its id means nothing here.
void removeIfStale(int folder, const char* name) {
  pid_t process = 0;
  if (!parseNumber(process, name) || process <= 0) return;
  if (process != getpid() && (kill(process, 0) == 0 || errno != ESRCH)) return;
  const int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return;
  if (flock(file, LOCK_EX | LOCK_NB) == 0) unlinkat(folder, name, 0);
  close(file);
}

void removeStaleFiles(int folder) {
  DIR* listing = fdopendir(openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (listing == nullptr) return;
  while (const dirent* entry = readdir(listing)) {
    removeIfStale(folder, entry->d_name);
  }
  closedir(listing);
}

// What the process calls itself, which in a container is another number.
std::string innermostIdOf(pid_t process) {
  for (const std::string& line :
       split(os::readFile(fmt::format("/proc/{}/status", process)).value_or(""), '\n')) {
    if (line.starts_with("NSpid:")) return split(line, '\t').back();
  }
  return std::to_string(process);
}

}  // namespace

void CounterFile::create(size_t bytes) {
  folder_ = openFolder();
  if (folder_ < 0) return;
  removeStaleFiles(folder_);
  file_ = openat(folder_, std::to_string(getpid()).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                 S_IRUSR | S_IWUSR);
  if (file_ < 0) return;
  flock(file_, LOCK_EX | LOCK_NB);
  if (ftruncate(file_, static_cast<off_t>(bytes)) != 0) remove();
}

void CounterFile::write(std::string_view content) const {
  if (file_ >= 0) std::ignore = pwrite(file_, content.data(), content.size(), 0);
}

void CounterFile::remove() {
  if (file_ < 0) return;
  unlinkat(folder_, std::to_string(getpid()).c_str(), 0);
  close(std::exchange(file_, -1));
}

std::optional<std::string> CounterFile::pathOf(pid_t process) {
  for (const std::string& pattern :
       {fmt::format("/proc/{}/root/tmp/hsperfdata_*/{}", process, innermostIdOf(process)),
        fmt::format("/tmp/hsperfdata_*/{}", process)}) {
    glob_t matches{};
    const auto path = glob(pattern.c_str(), 0, nullptr, &matches) == 0
                          ? std::optional<std::string>(matches.gl_pathv[0])
                          : std::nullopt;
    globfree(&matches);
    if (path) return path;
  }
  return std::nullopt;
}

}  // namespace jkiln
