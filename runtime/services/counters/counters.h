#pragma once

#include <map>
#include <string>

#include "runtime/base/futex.h"
#include "runtime/code/witness.h"
#include "runtime/services/counters/counter_file.h"
#include "runtime/services/counters/counter_memory.h"

namespace jkiln {

// The VM's figures for jps and jstat, and the library's own counters. A thread copies them to their file
// after each collection, and a few times a second.
class Counters final : public Part<Counters>, Witness {
 public:
  explicit Counters(Witnesses& witnesses) { witnesses.all.push_back(this); }

  // At the end of booting.
  void start();
  // Brings the memory and the file up to date. The thread is in the Native state.
  void publish();
  // Before the process ends.
  void stop();

  CounterMemory memory;

  // For PerfCounter.print: a line for each of the VM's own.
  std::string describe();

 private:
  using Units = CounterMemory::Units;
  using Variability = CounterMemory::Variability;

  struct Counter {
    std::span<uint8_t> content;
    bool isText;
  };

  void collected(const CollectionRecord& record) override;

  // A counter is made when it is first set.
  void set(const std::string& name, int64_t value, Units units,
           Variability variability = Variability::Variable) REQUIRES(mutex_);
  void setText(const std::string& name, std::string_view text, size_t room = 0) REQUIRES(mutex_);
  void setConstants() REQUIRES(mutex_);
  void setHeapFigures() REQUIRES(mutex_);
  void setOtherFigures() REQUIRES(mutex_);

  Permit news_;
  std::atomic<const char*> lastCause_ = "No GC";
  int64_t bootEndMillis_ = 0;

  Mutex mutex_{LockRank::CounterFile};
  std::map<std::string, Counter> counters_ GUARDED_BY(mutex_);
  CounterFile file_ GUARDED_BY(mutex_);
  bool isStopped_ GUARDED_BY(mutex_) = false;
};

}  // namespace jkiln
