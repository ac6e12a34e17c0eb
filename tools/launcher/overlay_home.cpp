#include "tools/launcher/overlay_home.h"

#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "runtime/base/os.h"

namespace jkiln::launcher {
namespace {

namespace fs = std::filesystem;

// Fills a folder, and remembers the first failure.
class HomeBuilder {
 public:
  std::error_code build(const Jdk& jdk, const fs::path& home, const fs::path& libjvm) {
    fs::path source = jdk.home;
    makeFolder(home / "bin");
    makeFolder(home / "lib/server");
    for (const fs::path& entry : entriesOf(source)) {
      if (entry.filename() != "bin" && entry.filename() != "lib") link(entry, home / entry.filename());
    }
    // The launchers and libjli find their home by their own real paths, so links to them would lead to
    // HotSpot.
    for (const fs::path& tool : entriesOf(source / "bin")) {
      copy(tool, home / "bin" / tool.filename());
    }
    copy(source / "lib/libjli.so", home / "lib/libjli.so");
    link(libjvm, home / "lib/server/libjvm.so");
    write(home / "lib/jvm.cfg", "-server KNOWN\n-client IGNORE\n");
    for (const fs::path& entry : entriesOf(source / "lib")) {
      fs::path target = home / "lib" / entry.filename();
      if (!exists(target) && !exists(entry / "libjvm.so")) link(entry, target);
    }
    write(home.string() + kFingerprintFile, jdk.fingerprint());
    return error_;
  }

 private:
  static bool exists(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

  std::vector<fs::path> entriesOf(const fs::path& folder) {
    std::vector<fs::path> entries;
    if (error_) return entries;
    for (fs::directory_iterator at(folder, error_); !error_ && at != fs::directory_iterator();
         at.increment(error_)) {
      if (exists(at->path())) entries.push_back(at->path());  // Debian's JDK has links to optional packages.
    }
    return entries;
  }

  void makeFolder(const fs::path& folder) {
    if (!error_) fs::create_directories(folder, error_);
  }

  void link(const fs::path& from, const fs::path& to) {
    if (!error_) fs::create_symlink(from, to, error_);
  }

  void copy(const fs::path& from, const fs::path& to) {
    if (!error_) fs::copy(from, to, error_);
  }

  void write(const fs::path& path, const std::string& text) {
    if (!error_ && !(std::ofstream(path) << text << std::flush))
      error_.assign(errno, std::generic_category());
  }

  std::error_code error_;
};

bool isHomeFor(const Jdk& jdk, const std::string& home) {
  // A cleaner of old temporary files may have taken parts away.
  return os::readFile(home + kFingerprintFile) == jdk.fingerprint() &&
         access((home + "/bin/java").c_str(), X_OK) == 0 &&
         access((home + "/lib/server/libjvm.so").c_str(), R_OK) == 0;
}

// Builds the home under another name and renames it, so that processes that race see all of it or nothing.
Result<Home> createHome(const Jdk& jdk, const std::string& home, const std::string& libjvm) {
  std::string draft = fmt::format("{}.{}", home, getpid());
  std::error_code ignored;
  fs::remove_all(draft, ignored);
  // So that a copy past the limit on file sizes fails with an error.
  const sighandler_t earlier = std::signal(SIGXFSZ, SIG_IGN);
  std::error_code error = HomeBuilder().build(jdk, draft, libjvm);
  std::signal(SIGXFSZ, earlier);
  if (!error) {
    fs::rename(draft, home, error);
    if (error && !isHomeFor(jdk, home)) {
      fs::remove_all(home, ignored);
      fs::rename(draft, home, error);
    }
  }
  fs::remove_all(draft, ignored);
  if (error && !isHomeFor(jdk, home))
    return std::unexpected(fmt::format("cannot create {}: {}", home, error.message()));
  return Home{.path = home, .isNew = true};
}

// Programs are run from this folder, so nobody else may be able to write to it.
Result<std::string> privateTemporaryFolder() {
  const char* base = std::getenv("TMPDIR");
  std::string folder = fmt::format("{}/jkiln-{}", base != nullptr && *base == '/' ? base : "/tmp", geteuid());
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  if (lstat(folder.c_str(), &status) == 0 && status.st_uid == geteuid() &&
      status.st_mode == (S_IFDIR | S_IRWXU))
    return folder;
  folder += "-XXXXXX";
  if (mkdtemp(folder.data()) != nullptr) return folder;
  return std::unexpected(
      fmt::format("cannot create a folder in {}: {}", os::parentPath(folder), std::strerror(errno)));
}

}  // namespace

Result<Home> createBundledHome(const Jdk& jdk, const std::string& libraryFolder) {
  std::error_code ignored;
  fs::remove_all(libraryFolder + "/home", ignored);
  return createHome(jdk, libraryFolder + "/home",
                    "../../../libjvm.so");  // Relative, so the installation can move.
}

Result<Home> findOrCreateHome(const Jdk& jdk, const std::string& libraryFolder) {
  std::string libjvm = libraryFolder + "/libjvm.so";
  if (access(libjvm.c_str(), R_OK) != 0)
    return std::unexpected(fmt::format("cannot read {}: {}", libjvm, std::strerror(errno)));
  if (std::string bundled = libraryFolder + "/home"; isHomeFor(jdk, bundled)) return Home{bundled};

  std::string key = libjvm + "\n" + jdk.fingerprint();
  auto homeIn = [&](const std::string& folder) -> Result<Home> {
    std::string home = fmt::format("{}/home-{:016x}", folder, XXH3_64bits(key.data(), key.size()));
    return isHomeFor(jdk, home) ? Home{home} : createHome(jdk, home, libjvm);
  };
  if (const std::string shared = libraryFolder + "/homes"; access(shared.c_str(), F_OK) == 0) {
    if (Result<Home> home = homeIn(shared)) return home;
  }
  if (std::optional<std::string> cache = os::cacheFolder()) {
    if (Result<Home> home = homeIn(*cache)) return home;
  }
  Result<std::string> temporary = privateTemporaryFolder();
  return temporary ? homeIn(*temporary) : std::unexpected(temporary.error());
}

}  // namespace jkiln::launcher
