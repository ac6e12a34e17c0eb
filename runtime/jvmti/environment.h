#pragma once

#include <array>
#include <atomic>
#include <string>
#include <vector>

#include "runtime/jvmti/capabilities.h"
#include "runtime/jvmti/tag_table.h"

namespace jkiln::jvmti {

inline constexpr jvmtiError kOk = JVMTI_ERROR_NONE;

// Those that the jvmti.h of JDK 17 lacks. An event is an int here, for they lie beyond its enumeration.
inline constexpr auto kUnsupportedOperation = static_cast<jvmtiError>(73);
inline constexpr int kVirtualThreadStart = 87;
inline constexpr int kVirtualThreadEnd = 88;
inline constexpr int kFirstEvent = JVMTI_EVENT_VM_INIT;
inline constexpr size_t kEventCount = kVirtualThreadEnd - kFirstEvent + 1;

constexpr uint64_t bitOfEvent(int event) { return uint64_t{1} << (event - kFirstEvent); }

// EarlyStart is Start to an environment that has asked for that, and Primordial to the others.
enum class Phase : uint8_t { OnLoad, Primordial, EarlyStart, Start, Live, Dead };

// What one call of GetEnv has given an agent. It is never freed, for a callback may be running at any time.
struct Environment : jvmtiEnv {
  bool has(Capability capability) const { return capabilities.load().has(capability); }
  Phase phase() const;
  void* callbackOf(int event) const { return callbacks[event - kFirstEvent]; }
  bool wantsEverywhere(int event) const {
    return (globalEvents & bitOfEvent(event)) != 0 && callbackOf(event) != nullptr;
  }
  bool wantsSomewhere(int event) const {
    return wantsEverywhere(event) || (threadCounts[event - kFirstEvent] != 0 && callbackOf(event) != nullptr);
  }

  std::atomic<Environment*> next = nullptr;  // A newer one.
  std::atomic<bool> isDisposed = false;
  std::atomic<Capabilities> capabilities;
  std::atomic<const void*> storage = nullptr;

  std::array<std::atomic<void*>, kEventCount> callbacks{};
  std::atomic<uint64_t> globalEvents = 0;
  std::array<std::atomic<int>, kEventCount> threadCounts{};  // For so many threads the event is enabled.

  // Under Agents::mutex. The tags may also be used while the world is stopped.
  std::vector<std::string> nativePrefixes;
  TagTable tags;
};

}  // namespace jkiln::jvmti
