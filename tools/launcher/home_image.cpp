#include "tools/launcher/home_image.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <ctime>
#include <string_view>
#include <tuple>
#include <vector>

#include "runtime/core/image/image_file.h"

namespace jkiln::launcher {

namespace {

// A marker that is not empty tells of a failure. So not every start on a full disk spends the time.
bool hasJustFailed(int marker) {
  constexpr time_t kSecondsBetweenAttempts = 3600;
  struct stat status{};
  return fstat(marker, &status) == 0 && status.st_size != 0 &&
         time(nullptr) - status.st_mtime < kSecondsBetweenAttempts;
}

// A user's options might be refused.
std::vector<char*> environmentWithoutOptions() {
  std::vector<char*> variables;
  for (char** next = environ; *next != nullptr; ++next) {
    const std::string_view variable = *next;
    if (!variable.starts_with("JAVA_TOOL_OPTIONS=") && !variable.starts_with("_JAVA_OPTIONS=") &&
        !variable.starts_with("JDK_JAVA_OPTIONS="))
      variables.push_back(*next);
  }
  variables.push_back(nullptr);
  return variables;
}

void runSilently(std::string program, std::string argument) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int file : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, file, "/dev/null", O_RDWR, 0);
  }
  const std::array<char*, 3> arguments = {program.data(), argument.data(), nullptr};
  pid_t child = 0;
  if (posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(),
                  environmentWithoutOptions().data()) == 0)
    waitpid(child, nullptr, 0);
  posix_spawn_file_actions_destroy(&actions);
}

}  // namespace

void ensureBootImage(const std::string& home) {
  const std::string image = imagePathIn(home);
  if (access(image.c_str(), F_OK) == 0) return;
  const int marker = open((image + ".attempt").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (marker < 0) return;
  // Processes that start meanwhile go on without an image.
  if (flock(marker, LOCK_EX | LOCK_NB) == 0 && !hasJustFailed(marker)) {
    runSilently(home + "/bin/java", "-Xshare:dump");
    const sighandler_t earlier = std::signal(SIGXFSZ, SIG_IGN);
    std::ignore = ftruncate(marker, access(image.c_str(), F_OK) == 0 ? 0 : 1);
    std::signal(SIGXFSZ, earlier);
    futimens(marker, nullptr);
  }
  close(marker);
}

}  // namespace jkiln::launcher
