#include "runtime/jvmti/agents.h"

#include "runtime/jvmti/function_table.h"
#include "runtime/threads/thread_life.h"

namespace jkiln::jvmti {
namespace {

constexpr Capabilities kDebuggingCapabilities = {
    Capability::BreakpointEvents,        Capability::SingleStepEvents, Capability::FieldAccessEvents,
    Capability::FieldModificationEvents, Capability::FramePopEvents,   Capability::MethodEntryEvents,
    Capability::MethodExitEvents,        Capability::PopFrame,         Capability::ForceEarlyReturn};

}  // namespace

Phase Environment::phase() const {
  const Phase phase = agents().phase;
  if (phase != Phase::EarlyStart) return phase;
  return has(Capability::EarlyVmstart) ? Phase::Start : Phase::Primordial;
}

Agents::Agents(HookSwitch& hookSwitch, Collector& collector) {
  hookSwitch.hooks = this;
  collector.roots().add(RootKind::Weak, *this);
  collector.addObserver(*this);
}

Environment& Agents::addEnvironment() {
  auto* environment = new Environment();
  environment->functions = &functionTable();
  std::atomic<Environment*>* link = &firstEnvironment_;
  for (Environment* seen = nullptr; !link->compare_exchange_strong(seen, environment); seen = nullptr) {
    link = &seen->next;
  }
  rearm();
  return *environment;
}

bool Agents::isWantedSomewhere(int event) const {
  bool isWanted = false;
  forEachEnvironment([&](const Environment& each) { isWanted |= each.wantsSomewhere(event); });
  return isWanted;
}

void Agents::addLibrary(void* library) {
  {
    const MutexLock lock(mutex);
    if (std::ranges::count(libraries_, library) == 0) libraries_.push_back(library);
  }
  rearm();
}

std::vector<void*> Agents::loadedLibraries() {
  const MutexLock lock(mutex);
  return libraries_;
}

void Agents::rearm() {
  const auto wantsAny = [&](std::initializer_list<int> events) {
    return std::ranges::any_of(events, [&](int event) { return isWantedSomewhere(event); });
  };
  if (phase != Phase::OnLoad && wantsAny({JVMTI_EVENT_OBJECT_FREE, JVMTI_EVENT_COMPILED_METHOD_LOAD,
                                          JVMTI_EVENT_COMPILED_METHOD_UNLOAD}))
    startPostingThread();

  const MutexLock lock(mutex);
  Capabilities held;
  forEachEnvironment([&](const Environment& each) { held = held | each.capabilities; });
  const bool mayWatch = held.hasAnyOf(kDebuggingCapabilities);
  const std::array<std::pair<Hook, bool>, 11> wanted = {{
      {Hook::ClassFiles, wantsAny({JVMTI_EVENT_CLASS_FILE_LOAD_HOOK})},
      {Hook::Classes, mayWatch || wantsAny({JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_CLASS_PREPARE})},
      {Hook::Threads, firstEnvironment_ != nullptr},
      {Hook::Watching, mayWatch},
      {Hook::Throws, wantsAny({JVMTI_EVENT_EXCEPTION})},
      {Hook::Catches, wantsAny({JVMTI_EVENT_EXCEPTION_CATCH})},
      {Hook::Monitors, wantsAny({JVMTI_EVENT_MONITOR_CONTENDED_ENTER, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
                                 JVMTI_EVENT_MONITOR_WAIT, JVMTI_EVENT_MONITOR_WAITED})},
      {Hook::Allocations, held.has(Capability::SampledObjectAllocEvents)},
      {Hook::Code, wantsAny({JVMTI_EVENT_COMPILED_METHOD_LOAD, JVMTI_EVENT_COMPILED_METHOD_UNLOAD})},
      {Hook::Natives, !libraries_.empty() || held.has(Capability::SetNativeMethodPrefix) ||
                          wantsAny({JVMTI_EVENT_NATIVE_METHOD_BIND})},
      {Hook::Process, wantsAny({JVMTI_EVENT_RESOURCE_EXHAUSTED, JVMTI_EVENT_DATA_DUMP_REQUEST})},
  }};
  uint32_t armed = 0;
  for (const auto& [hook, isWanted] : wanted) {
    armed |= (isWanted ? 1U : 0U) << std::to_underlying(hook);
  }
  the<HookSwitch>().armed = armed;
}

void Agents::postLater(std::function<void()> post) {
  const MutexLock lock(mutex);
  waitingPosts_.push_back(std::move(post));
  postWaits_.notifyOne();
}

void Agents::postWhatWaits() {
  const auto takeAll = [&] {
    const MutexLock lock(mutex);
    return std::exchange(waitingPosts_, {});
  };
  for (const std::function<void()>& post : takeAll()) {
    if (phase != Phase::Dead) post();
  }
}

void Agents::startPostingThread() {
  if (hasPostingThread_.exchange(true)) return;
  const auto serve = [this](Thread& /*thread*/) {
    while (true) {
      postWhatWaits();
      const MutexLock lock(mutex);
      if (waitingPosts_.empty()) postWaits_.wait(mutex);
    }
  };
  if (!startVmThread("jkiln agents", kMiB, serve)) hasPostingThread_ = false;
}

}  // namespace jkiln::jvmti
