#include "tools/lab/runs.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "runtime/base/os.h"
#include "tools/lab/statistics.h"

namespace jkiln::lab {
namespace {

double secondsOf(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

Result<pid_t> spawn(Arguments command, const posix_spawn_file_actions_t* actions) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) {
    words.push_back(word.data());
  }
  words.push_back(nullptr);

  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], actions, nullptr, words.data(), environ);
  if (error != 0) return failure("cannot run {}: {}", command[0], std::strerror(error));
  return child;
}

Result<pid_t> spawn(const Arguments& command, const std::string& outputPath, const std::string& errorsPath) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  constexpr int kAnew = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, outputPath.c_str(), kAnew, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errorsPath.c_str(), kAnew, S_IRUSR | S_IWUSR);
  Result<pid_t> child = spawn(command, &actions);
  posix_spawn_file_actions_destroy(&actions);
  return child;
}

Result<int> waitFor(pid_t child, const std::string& name, rusage* usage) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(wait4(child, &status, 0, usage)) < 0) {
    return failure("cannot wait for {}: {}", name, std::strerror(errno));
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::string_view endOf(std::string_view text) {
  constexpr size_t kMostBytes = 2000;
  return text.substr(text.size() - std::min(text.size(), kMostBytes));
}

}  // namespace

Result<ScratchFolder> ScratchFolder::create() {
  std::error_code error;
  std::string path = std::filesystem::temp_directory_path(error) / "jkiln-lab-XXXXXX";
  if (error) return failure("cannot find the temporary folder: {}", error.message());
  if (mkdtemp(path.data()) == nullptr) return failure("cannot create {}: {}", path, std::strerror(errno));
  return ScratchFolder(path);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

Result<std::string> findJkiln() {
  const std::optional<std::string> self = os::realPath("/proc/self/exe");
  if (!self) return failure("cannot find jkiln, because /proc is not mounted");
  return os::parentPath(*self) + "/jkiln";
}

Result<int> runAttached(const Arguments& command) {
  return waitFor(LAB_TRY(spawn(command, nullptr)), command[0], nullptr);
}

Result<Measurement> measure(const Arguments& command, const ScratchFolder& scratch) {
  const std::string outputPath = scratch.file("output");
  const std::string errorsPath = scratch.file("errors");
  const int64_t startNanos = os::monotonicNanos();
  const pid_t child = LAB_TRY(spawn(command, outputPath, errorsPath));
  rusage usage{};
  const int status = LAB_TRY(waitFor(child, command[0], &usage));
  return Measurement{.seconds = static_cast<double>(os::monotonicNanos() - startNanos) / 1e9,
                     .cpuSeconds = secondsOf(usage.ru_utime) + secondsOf(usage.ru_stime),
                     .peakMebibytes = static_cast<double>(usage.ru_maxrss) / 1024,
                     .status = status,
                     .output = os::readFile(outputPath).value_or(""),
                     .errors = os::readFile(errorsPath).value_or("")};
}

Estimate Contender::mean(double Measurement::* figure) const {
  std::vector<double> values(runs.size());
  std::ranges::transform(runs, values.begin(), figure);
  return geometricMean(values);
}

Estimate Contender::speedUpOver(const Contender& other) const {
  std::vector<double> ratios(runs.size());
  std::ranges::transform(other.runs, runs, ratios.begin(), std::divides(), &Measurement::seconds,
                         &Measurement::seconds);
  return geometricMean(ratios);
}

Result<> runInTurns(std::vector<Contender>& contenders, const Arguments& program, unsigned turns,
                    const ScratchFolder& scratch, const std::function<Result<>(size_t)>& afterRun) {
  const size_t total = turns * contenders.size();
  for (size_t done = 0; done < total; ++done) {
    const size_t index = done % contenders.size();
    Contender& contender = contenders[index];
    fmt::print(stderr, "[{}/{}] {} ", done + 1, total, contender.name);
    Arguments command = contender.command;
    command.insert(command.end(), program.begin(), program.end());
    Result<Measurement> run = measure(command, scratch);
    fmt::print(stderr, "{}\n", run ? fmt::format("{:.2f} s", run->seconds) : "failed");
    if (!run) return std::unexpected(run.error());
    // A later failure is a disagreement.
    if (done == 0 && run->status != 0) {
      return failure("under {} the program ends with status {}:\n{}{}", contender.name, run->status,
                     endOf(run->output), endOf(run->errors));
    }
    contender.runs.push_back(std::move(*run));
    if (afterRun) LAB_TRY(afterRun(index));
  }
  return {};
}

std::string disagreement(const Contender& contender, const Contender& reference) {
  const Measurement& expected = reference.runs.front();
  for (const Measurement& run : contender.runs) {
    if (run.status != expected.status) {
      return fmt::format("under {} the program ends with status {}:\n{}", contender.name, run.status,
                         endOf(run.errors));
    }
    if (run.output == expected.output) continue;
    const auto difference = std::ranges::mismatch(run.output, expected.output).in1;
    return fmt::format("under {} line {} of the output differs from the first run under {}", contender.name,
                       std::count(run.output.begin(), difference, '\n') + 1, reference.name);
  }
  return "";
}

}  // namespace jkiln::lab
