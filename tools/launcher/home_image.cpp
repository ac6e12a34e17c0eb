#include "tools/launcher/home_image.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <string_view>
#include <vector>

#include "runtime/core/image/image_file.h"

namespace jkiln::launcher {

namespace {

// So that neither processes that start together, nor each start on a full disk, spend the time.
bool claimAttempt(const std::string& marker) {
  constexpr time_t kSecondsBetweenAttempts = 3600;
  if (struct stat status{};
      stat(marker.c_str(), &status) == 0 && time(nullptr) - status.st_mtime > kSecondsBetweenAttempts)
    unlink(marker.c_str());
  const int file = open(marker.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  return file >= 0 && close(file) == 0;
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
  const std::string marker = image + ".attempt";
  if (access(image.c_str(), F_OK) == 0 || !claimAttempt(marker)) return;
  runSilently(home + "/bin/java", "-Xshare:dump");
  if (access(image.c_str(), F_OK) == 0) unlink(marker.c_str());
}

}  // namespace jkiln::launcher
