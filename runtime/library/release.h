#pragma once

#include <cstdint>
#include <expected>
#include <span>
#include <string>
#include <string_view>

// The releases of the JDK whose class library the VM runs. The rest of the VM asks for a trait by its
// name, and never compares a release's number.
namespace jkiln {

struct Release {
  int number;

  int32_t jniVersion;
  int32_t managementVersion;  // What libmanagement asks of JVM_GetManagement.
  int64_t mainThreadId;

  bool hasSecurityManager = false;
  // Thread keeps a platform thread's group, priority and status in a FieldHolder, and groups list no threads.
  bool hasVirtualThreads = false;
  // A virtual thread that holds or waits for a monitor gives up its carrier.
  bool unmountsWithMonitors = false;
  // To JVMTI a thread in Object.wait contends for the monitor, even before it is notified.
  bool contendsInWait = false;
  // The VM warns when a tool loads an agent, unless an option has allowed that.
  bool warnsOfLateAgents = false;
  // The upcalls that run bootstrap methods take the index of the constant.
  bool passesPoolIndex = false;
  // The name of a lambda's class ends in a serial number.
  bool numbersLambdas = false;
  // JNI's constructor of a direct buffer takes a long capacity.
  bool hasLongBufferCapacity = false;
  // Class declares its modifiers, signers and protection domain, and whether it is primitive.
  bool declaresClassFields = false;
  // A stack frame holds its class or a ResolvedMethodName, in place of a MemberName.
  bool hasClassFrames = false;
  // The library checks that a class may bind a native method, and has the options that govern such checks.
  bool restrictsNativeAccess = false;

  // The Flight Recorder's library generates a handler for each event class, and its writer commits by itself.
  bool hasEventHandlers = false;
  // Its file of types says which are internal, and which levels an event has.
  bool hasInternalEvents = false;
  bool hasEventLevels = false;

  uint16_t classFileVersion() const { return number + 44; }
};

// Oldest first.
std::span<const Release> supportedReleases();
// "17, 21 or 25".
std::string describeSupportedReleases();

// The release of the JDK in that home, or a message for the user if it is none of the supported.
std::expected<const Release*, std::string> releaseAt(const std::string& javaHome);

namespace detail {
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): the options are parsed by it.
extern constinit const Release* selectedRelease;
}  // namespace detail

// The release in use: the oldest, until another is selected, which happens before the VM starts.
inline const Release& jdkRelease() { return *detail::selectedRelease; }
inline void selectRelease(const Release& release) { detail::selectedRelease = &release; }

struct NativeName {
  std::string_view className;
  std::string_view name;
};

// The name under which the VM implements a native method that a later release has only renamed or moved.
NativeName originalNameOf(NativeName native);

}  // namespace jkiln
