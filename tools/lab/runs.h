#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "tools/lab/result.h"
#include "tools/lab/table.h"

// Running a Java program, and measuring it.
namespace jkiln::lab {

using Arguments = std::vector<std::string>;

// A private folder that goes with it.
class ScratchFolder {
 public:
  static Result<ScratchFolder> create();
  ScratchFolder(ScratchFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~ScratchFolder();

  std::string file(std::string_view name) const { return fmt::format("{}/{}", path_, name); }

 private:
  explicit ScratchFolder(std::string path) : path_(std::move(path)) {}

  std::string path_;
};

struct Measurement {
  double seconds = 0;
  double cpuSeconds = 0;
  double peakMebibytes = 0;
  int status = 0;  // As a shell gives it.
  std::string output;
  std::string errors;
};

// What a run compiles must not depend on the runs before it. The program's own arguments may name a store.
inline constexpr const char* kNoStore = "-XX:CodeStore=off";

// The `jkiln` beside this program.
Result<std::string> findJkiln();
// With the standard streams of this process. Returns its status, as a shell gives it.
Result<int> runAttached(const Arguments& command);
// Its standard input is empty.
Result<Measurement> measure(const Arguments& command, const ScratchFolder& scratch);

// One way to run the program.
struct Contender {
  std::string name;
  Arguments command;  // Up to the program's own arguments.
  std::vector<Measurement> runs = {};

  Estimate mean(double Measurement::* figure) const;
  // The other's time over this one's, turn by turn.
  Estimate speedUpOver(const Contender& other) const;
};

// Runs each contender in turn, `turns` times over, so that a drift of the machine touches all alike. Shows
// its progress on the standard error. Fails if the program does.
Result<> runInTurns(std::vector<Contender>& contenders, const Arguments& program, unsigned turns,
                    const ScratchFolder& scratch,
                    const std::function<Result<>(size_t contender)>& afterRun = {});

// How a run's output or exit status first differs from those of the reference's first run. Empty if none
// does.
std::string disagreement(const Contender& contender, const Contender& reference);

}  // namespace jkiln::lab
