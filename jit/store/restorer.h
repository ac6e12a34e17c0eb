#pragma once

#include <map>
#include <set>

#include "jit/cache/installer.h"
#include "jit/store/repository.h"
#include "runtime/base/mutex.h"

namespace jkiln::jit {

struct Objection;

// Installs the best stored code that fits. Any thread may call it, in the Native state unless noted.
class Restorer {
 public:
  // A version that may yet come to fit.
  struct Candidate {
    CodeVersion version;
    std::optional<StoredCode> stored;  // Once it has been read.
    size_t readyClasses = 0;
    int64_t notBeforeNanos = 0;
    uint32_t attempts = 0;
  };
  using Candidates = std::vector<Candidate>;

  enum class Effort : uint8_t {
    Patient,  // Tries only those whose classes are ready, each less and less often.
    Urgent,   // Tries all.
    Explain,  // Installs nothing, and logs why not.
  };

  Restorer(Repository& repository, Installer& installer, const CompilerOptions& options)
      : repository_(repository), installer_(installer), options_(options) {}

  // The best first.
  Candidates candidatesFor(Method* method);
  // Leaves those that wait for a fact, and would be better than the code that the method then has.
  void restore(Thread& thread, Method* method, Candidates& candidates, Effort effort);

  // These two are for any state. `id` is that of installed code, whether restored or newly stored.
  void track(uint32_t id, const CodeKey& key);
  void codeRetired(const CompiledMethod& code, Retirement cause);

 private:
  // These return whether it is still a candidate.
  bool consider(Thread& thread, Method* method, Candidate& candidate, Effort effort);
  bool attempt(Thread& thread, Method* method, Candidate& candidate, Effort effort);
  // False if it had been turned down already.
  bool turnDown(const Method* method, const CodeKey& key);
  void decline(Method* method, const CodeKey& key, const Objection& objection);

  Repository& repository_;
  Installer& installer_;
  const CompilerOptions& options_;

  // A stopped world takes it.
  Mutex mutex_{LockRank::StoredCode};
  std::unordered_map<uint32_t, CodeKey> installed_ GUARDED_BY(mutex_);
  // By checksum: not to be tried again.
  std::set<std::pair<const Method*, uint64_t>> turnedDown_ GUARDED_BY(mutex_);
};

// Of the code that is installed for that entry. The thread is in the Native state.
Level installedLevel(Thread& thread, const Method* method, uint32_t osrBci);

}  // namespace jkiln::jit
