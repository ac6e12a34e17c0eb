#include "tools/launcher/jdk.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include <fmt/core.h>

#include "runtime/support/os.h"
#include "runtime/support/text.h"

namespace jkiln::launcher {
namespace {

constexpr int kSupportedRelease = 17;

bool looksLikeJdk(const std::string& home) {
  return access((home + "/lib/modules").c_str(), R_OK) == 0 &&
         access((home + "/bin/java").c_str(), X_OK) == 0;
}

// The feature release that the JDK's `release` file states, or 0.
long releaseOf(const std::string& home) {
  constexpr std::string_view kKey = "JAVA_VERSION=\"";
  std::string text = os::readFile(home + "/release").value_or("");
  size_t at = text.find(kKey);
  return at == std::string::npos ? 0 : std::strtol(&text[at + kKey.size()], nullptr, 10);
}

}  // namespace

Result<Jdk> Jdk::at(const std::string& home) {
  std::string real = os::realPath(home).value_or(home);
  if (std::optional<std::string> fingerprint = os::readFile(real + kFingerprintFile)) {
    real = splitOnce(*fingerprint, '\n').first;
  }
  if (!looksLikeJdk(real)) {
    return std::unexpected(
        fmt::format("{} is not a JDK {}: it lacks bin/java or lib/modules", real, kSupportedRelease));
  }
  if (long release = releaseOf(real); release != kSupportedRelease) {
    return std::unexpected(
        fmt::format("jkiln needs JDK {}, but {} is {}; set JAVA_HOME", kSupportedRelease, real,
                    release == 0 ? "of an unknown release" : fmt::format("JDK {}", release)));
  }
  return Jdk{real};
}

Result<Jdk> Jdk::find() {
  if (const char* home = std::getenv("JAVA_HOME"); home != nullptr && *home != 0) {
    Result<Jdk> jdk = at(home);
    return jdk ? jdk : std::unexpected("JAVA_HOME: " + jdk.error());
  }
  const char* path = std::getenv("PATH");
  for (const std::string& folder : split(path != nullptr ? path : "", ':')) {
    // A `java` that is a script, or a link to jkiln itself, has no JDK around it.
    std::optional<std::string> java = os::realPath(folder + "/java");
    if (java && looksLikeJdk(os::parentPath(*java, 2))) return at(os::parentPath(*java, 2));
  }
  return std::unexpected(
      fmt::format("no JDK found: set JAVA_HOME to a JDK {0}, or put its java on PATH "
                  "(Debian's package is openjdk-{0}-jdk-headless)",
                  kSupportedRelease));
}

std::string Jdk::fingerprint() const {
  std::string text = home + "\n";
  // The folders change when another of the JDK's packages is installed.
  for (const char* file : {"/lib/modules", "/lib/libjli.so", "/bin/java", "/bin", "/lib"}) {
    struct stat status{};
    stat((home + file).c_str(), &status);
    text += fmt::format("{} {} {}\n", file, status.st_size, status.st_mtime);
  }
  return text;
}

}  // namespace jkiln::launcher
