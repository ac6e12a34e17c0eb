#include "tools/launcher/jdk.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include <fmt/core.h>

#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/library/release.h"

namespace jkiln::launcher {
namespace {

bool looksLikeJdk(const std::string& home) {
  return access((home + "/lib/modules").c_str(), R_OK) == 0 &&
         access((home + "/bin/java").c_str(), X_OK) == 0;
}

}  // namespace

Result<Jdk> Jdk::at(const std::string& home) {
  std::string real = os::realPath(home).value_or(home);
  if (std::optional<std::string> fingerprint = os::readFile(real + kFingerprintFile)) {
    real = splitOnce(*fingerprint, '\n').first;
  }
  if (!looksLikeJdk(real)) {
    return std::unexpected(fmt::format("{} is not a JDK {}: it lacks bin/java or lib/modules", real,
                                       describeSupportedReleases()));
  }
  if (const auto release = releaseAt(real); !release) return std::unexpected(release.error());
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
      fmt::format("no JDK found: set JAVA_HOME to a JDK {}, or put its java on PATH "
                  "(Debian's package is openjdk-{}-jdk-headless)",
                  describeSupportedReleases(), supportedReleases().front().number));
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
