// The `jkiln` command: runs the JDK's own `java` launcher from an overlay home.

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <vector>

#include <fmt/core.h>

#include "runtime/base/os.h"
#include "runtime/library/release.h"
#include "runtime/vm/options/option_parser.h"
#include "tools/launcher/home_image.h"
#include "tools/launcher/overlay_home.h"

namespace jkiln::launcher {
namespace {

int fail(const std::string& message) {
  os::writeAll(STDERR_FILENO, fmt::format("jkiln: error: {}\n", message));
  return 1;
}

int print(const std::string& text) {
  return os::writeAll(STDOUT_FILENO, text) ? 0 : fail(std::strerror(errno));
}

std::string help() {
  return fmt::format(
      "jkiln takes the command line of java, and uses the JDK in JAVA_HOME or else the one on PATH: {}.\n\n"
      "  jkiln --print-home    Print a folder to use as JAVA_HOME, whose tools all run on jkiln\n"
      "  jkiln --help-vm       Print this text alone\n\n"
      "Options of the virtual machine:\n{}\n",
      describeSupportedReleases(), optionHelp());
}

// Empty unless the VM is built with AddressSanitizer.
constexpr std::string_view kSanitizerRuntime = JKILN_SANITIZER_RUNTIME;

// The JDK's launcher is not sanitized, so it must be given the runtime. The VM handles its own faults, and
// frees nothing at exit.
void prepareForSanitizers() {
  setenv("LD_PRELOAD", JKILN_SANITIZER_RUNTIME, 1);
  setenv("ASAN_OPTIONS", "detect_leaks=0:handle_segv=0:detect_stack_use_after_return=0", 0);
  setenv("UBSAN_OPTIONS", "print_stacktrace=1", 0);
}

int run(int argumentCount, char** arguments) {
  std::string_view command = argumentCount > 1 ? arguments[1] : "";
  if (command == "--help-vm") return print(help());
  if (command == "--help") print(help());  // The JDK's launcher adds its own.

  std::optional<std::string> self = os::realPath("/proc/self/exe");
  if (!self) return fail("cannot find its own files, because /proc is not mounted");
  std::string libraryFolder = os::parentPath(*self, 2) + "/" JKILN_LIBRARY_DIR;

  // `--create-home JDK` is for the build and for packages.
  bool creating = command == "--create-home" && argumentCount == 3;
  Result<Jdk> jdk = creating ? Jdk::at(arguments[2]) : Jdk::find();
  if (!jdk) return fail(jdk.error());
  Result<Home> home =
      creating ? createBundledHome(*jdk, libraryFolder) : findOrCreateHome(*jdk, libraryFolder);
  if (!home) return fail(home.error());

  std::string java = home->path + "/bin/java";
  arguments[0] = java.data();
  std::vector<const char*> words(arguments, arguments + argumentCount + 1);
  if (!kSanitizerRuntime.empty()) prepareForSanitizers();
  // A home that serves only one run, as in a container that is thrown away, would not repay an image.
  if (!home->isNew || creating || command == "--print-home") ensureBootImage(home->path);
  if (creating) return 0;
  if (command == "--print-home") return print(home->path + "\n");
  execv(java.c_str(), const_cast<char* const*>(words.data()));
  return fail(fmt::format("cannot run {}: {}", java, std::strerror(errno)));
}

}  // namespace
}  // namespace jkiln::launcher

int main(int argumentCount, char** arguments) { return jkiln::launcher::run(argumentCount, arguments); }
