#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/options.h"

// The table of options, for the parser alone.

namespace jkiln::detail {

// The options so far, and the settings from which others are derived once all are known.
struct OptionDraft : Options {
  size_t requestedMaxHeapBytes = 0;
  size_t assumedMemoryBytes = 0;
  size_t requestedCodeCacheBytes = 0;
  double maxHeapPercent = 0;
  std::optional<double> smallMachineHeapPercent;
  double initialHeapPercent = 0;
  unsigned requestedProcessors = 0;
  uint32_t requestedPauseMillis = 0;
  unsigned requestedCollectorThreads = 0;
  unsigned requestedCompilerThreads = 0;
  std::string collectionLogPath;
  bool logsCollections = false;
  bool logsCollectionDetails = false;
  bool obeyContainer = true;
  bool warnOfUnknown = true;
  bool isQuietOnCommands = false;
  std::map<std::string_view, int> propertyCounts;
  std::vector<std::string> warnings;
  std::string problem;  // Why a value was refused, if there is more to say than that it is invalid.
};

struct OptionInfo {
  // `-Xint` stands for itself; `-Xmx<size>` for any argument that begins `-Xmx`; `-ea[:<name>]` for `-ea` and
  // any that begins `-ea:`; `-XX:+Flag` or `-XX:-Flag` for both of them, with the sign as the value.
  std::string_view syntax;
  std::string_view help;  // Empty for another spelling of an option that has help.
  bool (*apply)(OptionDraft& draft, std::string_view value);  // Returns whether the value is valid.
};

std::span<const OptionInfo> optionTable();

}  // namespace jkiln::detail
