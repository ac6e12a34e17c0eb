#pragma once

#include <deque>
#include <functional>
#include <set>
#include <string>
#include <tuple>

#include "runtime/base/mutex.h"
#include "runtime/code/hooks.h"
#include "runtime/heap/collector.h"
#include "runtime/jvmti/environment.h"

namespace jkiln::jvmti {

struct Breakpoint {
  jmethodID method;
  uint32_t bci;  // In the class file.
  const Environment* environment;

  auto operator<=>(const Breakpoint&) const = default;
};

struct FieldWatch {
  const Field* field;
  std::string name;  // The field may be unloaded.
  std::string descriptor;
  bool isOfWrites;
  const Environment* environment;

  bool operator==(const FieldWatch&) const = default;
};

// All that the VM keeps for agents, and its way of telling them what happens. docs/agents.md describes it.
class Agents final : public Part<Agents>, Hooks, RootSource, CollectionObserver {
 public:
  Agents(HookSwitch& hookSwitch, Collector& collector);

  Environment& addEnvironment();
  // The oldest first, less those that are disposed of.
  template <typename Visit>
  void forEachEnvironment(Visit visit) const {
    for (Environment* each = firstEnvironment_; each != nullptr; each = each->next) {
      if (!each->isDisposed) visit(*each);
    }
  }
  bool isWantedSomewhere(int event) const;
  // Of the agents that have started, as dlopen gave them.
  void addLibrary(void* library);
  std::vector<void*> loadedLibraries();

  // After any change to what an environment wants.
  void rearm();

  // For an event that arises where no agent can be called. Any thread state.
  void postLater(std::function<void()> post);
  // In the Native state.
  void postWhatWaits();

  std::atomic<Phase> phase = Phase::OnLoad;
  std::atomic<bool> isEnding = false;
  std::atomic<int32_t> samplingIntervalBytes = 512 * kKiB;
  Mutex mutex{LockRank::Agents};

  // These change only while the world is stopped, and are read in the Java state.
  std::set<Breakpoint> breakpoints;
  std::vector<FieldWatch> fieldWatches;
  bool areAllVirtualThreadsSuspended = false;
  uint32_t virtualSuspensionEpoch = 0;  // A thread's own state counts if it was set since this last rose.

 private:
  // class_events.cpp
  TransformedClassFile transform(Thread& thread, const OfferedClassFile& offered) override;
  void classLoaded(Thread& thread, Class& klass) override;
  void classPrepared(Thread& thread, Class& klass) override;
  void* nativeBound(Thread& thread, Method& method, void* function) override;
  std::vector<std::string> nativePrefixes() override;
  void* findFunction(const std::string& name) override;

  // process_events.cpp
  void exhausted(Thread& thread, Resource resource, const char* message) override;
  void dumpRequested(Thread& thread) override;

  // thread_events.cpp
  void threadStarted(Thread& thread) override;
  void threadEnded(Thread& thread) override;
  void transitionBegins(Thread& thread, Handle virtualThread, bool mounts) override;
  void transitionEnds(Thread& thread) override;
  void contentionBegins(Thread& thread, Handle object) override;
  void contentionEnds(Thread& thread, Handle object) override;
  void waitBegins(Thread& thread, Handle object, int64_t millis) override;
  void waitEnds(Thread& thread, Handle object, bool hasTimedOut) override;

  // execution_events.cpp
  void methodEntered(Thread& thread) override;
  bool watches(const MethodBody& body, uint32_t bci) override;
  WatchVerdict beforeInstruction(Thread& thread, Slot* stackTop) override;
  void methodLeft(Thread& thread, Slot* result) override;
  void exceptionThrown(Thread& thread) override;
  void exceptionCaught(Thread& thread) override;

  // code_events.cpp
  void codeInstalled(const CompiledMethod& code) override;
  void codeReleased(const CompiledMethod& code) override;

  // memory_events.cpp
  void allocated(Thread& thread, Handle object) override;
  size_t partCount(const RootScan& scan) override;
  void visitPart(const RootScan& scan, size_t part, RootVisitor& visitor) override;
  void beforeCollection(const Pause& pause) override;
  void afterCollection(const Pause& pause) override;

  void startPostingThread();

  std::atomic<Environment*> firstEnvironment_ = nullptr;
  std::vector<void*> libraries_ GUARDED_BY(mutex);
  std::deque<std::function<void()>> waitingPosts_ GUARDED_BY(mutex);
  ConditionVariable postWaits_;
  std::atomic<bool> hasPostingThread_ = false;
};

inline Agents& agents() { return the<Agents>(); }

}  // namespace jkiln::jvmti
