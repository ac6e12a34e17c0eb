#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/code/profiled_stack.h"

namespace jkiln::jfr {

// The frames that some of the library's events leave out of their stack traces, since they are the library's
// own.
class StackFilters {
 public:
  // A name that is absent matches any.
  struct Pattern {
    std::optional<std::string> className;
    std::optional<std::string> methodName;
  };

  int64_t add(std::vector<Pattern> patterns);
  void remove(int64_t id);
  // An id that is not known filters nothing.
  void apply(int64_t id, std::vector<ProfiledFrame>& frames);

 private:
  Mutex mutex_{LockRank::Recorder};
  std::map<int64_t, std::vector<Pattern>> filters_ GUARDED_BY(mutex_);
  int64_t lastId_ GUARDED_BY(mutex_) = 0;
};

}  // namespace jkiln::jfr
