#include "runtime/library/release.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include "runtime/base/os.h"

namespace jkiln {
namespace {

constexpr std::array kReleases = {
    Release{.number = 17,
            .jniVersion = 0x000a0000,
            .managementVersion = 0x20030000,
            .mainThreadId = 1,
            .hasSecurityManager = true,
            .contendsInWait = true,
            .passesPoolIndex = true,
            .numbersLambdas = true,
            .hasEventHandlers = true},
    Release{.number = 21,
            .jniVersion = 0x00150000,
            .managementVersion = 0x20040000,
            .mainThreadId = 1,
            .hasSecurityManager = true,
            .hasVirtualThreads = true,
            .contendsInWait = true,
            .warnsOfLateAgents = true,
            .hasLongBufferCapacity = true,
            .hasInternalEvents = true},
    Release{.number = 25,
            .jniVersion = 0x00180000,
            .managementVersion = 0x20040000,
            .mainThreadId = 3,
            .hasVirtualThreads = true,
            .unmountsWithMonitors = true,
            .warnsOfLateAgents = true,
            .hasLongBufferCapacity = true,
            .declaresClassFields = true,
            .hasClassFrames = true,
            .restrictsNativeAccess = true,
            .hasInternalEvents = true,
            .hasEventLevels = true},
};

struct Renaming {
  NativeName later;
  NativeName original;
};

constexpr auto kRenamedNatives = std::to_array<Renaming>({
    {{"java/lang/Object", "wait0"}, {"java/lang/Object", "wait"}},
    {{"java/lang/Thread", "yield0"}, {"java/lang/Thread", "yield"}},
    {{"java/lang/Thread", "sleepNanos0"}, {"java/lang/Thread", "sleep0"}},
    {{"java/lang/Class", "getClassAccessFlagsRaw0"},
     {"jdk/internal/reflect/Reflection", "getClassAccessFlags"}},
    {{"java/lang/ref/PhantomReference", "clear0"}, {"java/lang/ref/Reference", "clear0"}},
    {{"jdk/internal/perf/Perf", "attach0"}, {"jdk/internal/perf/Perf", "attach"}},
    {{"jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor", "invoke0"},
     {"jdk/internal/reflect/NativeMethodAccessorImpl", "invoke0"}},
    {{"jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor", "newInstance0"},
     {"jdk/internal/reflect/NativeConstructorAccessorImpl", "newInstance0"}},
});

// What the JDK's `release` file states, or 0. JDK 8 calls itself 1.8.
int releaseNumberAt(const std::string& javaHome) {
  constexpr std::string_view kKey = "JAVA_VERSION=\"";
  const std::string text = os::readFile(javaHome + "/release").value_or("");
  const size_t start = text.find(kKey);
  if (start == std::string::npos) return 0;
  std::string_view version = std::string_view(text).substr(start + kKey.size());
  if (version.starts_with("1.")) version.remove_prefix(2);
  int number = 0;
  std::from_chars(version.begin(), version.end(), number);
  return number;
}

}  // namespace

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): see its declaration.
constinit const Release* detail::selectedRelease = kReleases.data();

std::span<const Release> supportedReleases() { return kReleases; }

std::string describeSupportedReleases() {
  std::string text;
  for (const Release& release : kReleases) {
    if (!text.empty()) text += &release == &kReleases.back() ? " or " : ", ";
    text += std::to_string(release.number);
  }
  return text;
}

std::expected<const Release*, std::string> releaseAt(const std::string& javaHome) {
  const int number = releaseNumberAt(javaHome);
  const auto* found = std::ranges::find(kReleases, number, &Release::number);
  if (found != kReleases.end()) return found;
  return std::unexpected(fmt::format("jkiln needs JDK {}, but {} is {}; set JAVA_HOME",
                                     describeSupportedReleases(), javaHome,
                                     number == 0 ? "of an unknown release" : fmt::format("JDK {}", number)));
}

NativeName originalNameOf(NativeName native) {
  for (const auto& [later, original] : kRenamedNatives) {
    if (later.name == native.name && later.className == native.className) return original;
  }
  return native;
}

}  // namespace jkiln
