// The entry points of libjvm.so, where the parts of the VM are put together.

#include <dlfcn.h>
#include <jni.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <span>

#include "interpreter/interpreter.h"
#include "jit/driver/jit.h"
#include "runtime/base/event_log.h"
#include "runtime/base/os.h"
#include "runtime/base/process_limits.h"
#include "runtime/base/warning.h"
#include "runtime/library/release.h"
#include "runtime/services/jni/environment.h"
#include "runtime/services/jni/jni_support.h"
#include "runtime/vm/options/option_parser.h"
#include "runtime/vm/vm.h"

namespace jkiln {
namespace {

// The start of JNI 1.1's arguments, through which the launcher asks how large the main thread's stack should
// be.
struct Version1Arguments {
  jint version;
  char** properties;
  jint checkSource;
  jint nativeStackSize;
  jint javaStackSize;
};

// Without -Xss on the command line. The VM limits how much of it Java code may use.
constexpr jint kMainStackBytes = 8 * kMiB;

bool isSupported(jint version) { return version != JNI_VERSION_1_1 && isKnownJniVersion(version); }

// The path by which the library that holds `symbol` was loaded, or "".
std::string libraryOf(const void* symbol) {
  Dl_info info{};
  return symbol != nullptr && dladdr(symbol, &info) != 0 ? info.dli_fname : "";
}

// Nobody tells a VM its home. It is that of the JDK's launcher, HOME/lib/libjli.so; a program that embeds the
// VM has none, and has loaded HOME/lib/server/libjvm.so or the libjvm.so beside the bundled home.
std::optional<std::string> findJavaHome() {
  const std::string libjli = os::realPath(libraryOf(dlsym(RTLD_DEFAULT, "JLI_Launch"))).value_or("");
  const std::string libjvm = libraryOf(&kMainStackBytes);
  const char* variable = std::getenv("JAVA_HOME");
  for (const std::string& home :
       {os::parentPath(libjli, 2), os::parentPath(libjvm, 3),
        std::string(variable != nullptr ? variable : ""), os::parentPath(libjvm) + "/home"}) {
    if (!home.empty() && access((home + "/lib/modules").c_str(), R_OK) == 0) return os::realPath(home);
  }
  return std::nullopt;
}

// False if the option is none of JNI's hooks. The VM writes its messages itself, so "vfprintf" has no effect.
bool takeHook(const JavaVMOption& option, EmbedderHooks& hooks) {
  const std::string_view name = option.optionString;
  if (name == "exit") hooks.exit = reinterpret_cast<void (*)(jint)>(option.extraInfo);
  if (name == "abort") hooks.abort = reinterpret_cast<void (*)()>(option.extraInfo);
  return name == "exit" || name == "abort" || name == "vfprintf";
}

OptionSources sourcesOf(const JavaVMInitArgs& arguments, std::string javaHome, EmbedderHooks& hooks) {
  const Machine host = Machine::host();
  OptionSources sources{.ignoreUnrecognized = arguments.ignoreUnrecognized != JNI_FALSE,
                        .javaHome = std::move(javaHome),
                        .host = host,
                        .container = host.withinContainer(),
                        .environment = [](const char* name) -> const char* { return secure_getenv(name); }};
  for (const JavaVMOption& option : std::span(arguments.options, arguments.nOptions)) {
    if (!takeHook(option, hooks)) sources.arguments.emplace_back(option.optionString);
  }
  return sources;
}

void printLine(const std::string& line) { os::writeAll(STDERR_FILENO, line + "\n"); }

// Parses the options, opens the log and makes the tiers. Returns what went wrong, or "".
std::string gather(const JavaVMInitArgs& arguments, Vm::Ingredients& ingredients) {
  std::optional<std::string> javaHome = findJavaHome();
  if (!javaHome) return "jkiln cannot find its JDK: set JAVA_HOME";
  const auto release = releaseAt(*javaHome);
  if (!release) return release.error();
  selectRelease(**release);
  ParsedOptions parsed = parseOptions(sourcesOf(arguments, std::move(*javaHome), ingredients.hooks));
  for (const std::string& note : parsed.notes) {
    printLine(note);
  }
  if (!parsed.error.empty()) return parsed.error;
  ingredients.settings = std::make_unique<Settings>(std::move(parsed.options));
  const Options& options = ingredients.settings->options;
  setWarningsPrinted(options.printsWarnings);
  if (std::string error = openEventLog(options.log); !error.empty()) return error;

  auto compiler = jit::createCompiler(options);
  if (!compiler) return compiler.error();
  ingredients.compiler = std::move(*compiler);
  ingredients.interpreter = createInterpreter();
  return "";
}

}  // namespace

JKILN_EXPORT jint JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  auto& old = *static_cast<Version1Arguments*>(arguments);
  if (old.version != JNI_VERSION_1_1) return isSupported(old.version) ? JNI_OK : JNI_EVERSION;
  old.version = JNI_VERSION_1_2;
  old.javaStackSize = kMainStackBytes;
  return JNI_ERR;
}

JKILN_EXPORT jint JNI_CreateJavaVM(JavaVM** vm, void** env, void* untypedArguments) {
  const auto& arguments = *static_cast<const JavaVMInitArgs*>(untypedArguments);
  if (!isSupported(arguments.version)) return JNI_EVERSION;
  static std::atomic<bool> isClaimed = false;
  if (isClaimed.exchange(true)) return JNI_EEXIST;
  static std::once_flag prepared;
  std::call_once(prepared, prepareForProcessLimits);
  Vm::Ingredients ingredients;
  if (const std::string error = gather(arguments, ingredients); !error.empty()) {
    printLine(error);
    closeEventLog();
    ingredients = {};
    isClaimed = false;  // Nothing has started, so the caller may try other options.
    return JNI_EINVAL;
  }
  if (vmOptions().raisesOpenFileLimit) raiseOpenFileLimit();
  return Vm::create(std::move(ingredients), vm, reinterpret_cast<JNIEnv**>(env));
}

JKILN_EXPORT jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  JavaVM* vm = Vm::ifRunning();
  if (count != nullptr) *count = vm != nullptr ? 1 : 0;
  if (vm != nullptr && capacity > 0) vms[0] = vm;
  return JNI_OK;
}

}  // namespace jkiln
