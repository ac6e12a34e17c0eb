#include "runtime/services/signals/crash_report.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <span>

#include <fmt/core.h>

#include "runtime/base/options.h"
#include "runtime/base/os.h"
#include "runtime/code/code_registry.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/stack_walk.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/heap/heap.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/threads/thread.h"

namespace jkiln {
namespace {

constexpr int kMaxFrames = 40;
// The report allocates, which hangs if the crash was inside malloc.
constexpr unsigned kPatienceSeconds = 10;

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a process crashes once.
int reportFile = -1;

template <typename... Args>
void print(fmt::format_string<Args...> format, Args&&... arguments) {
  const std::string text = fmt::vformat(format, fmt::make_format_args(arguments...));
  os::writeAll(STDERR_FILENO, text);
  if (reportFile >= 0) os::writeAll(reportFile, text);
}

// The name of the function at an address, from the full symbol table of a loaded file: dladdr knows only
// exported names. The file stays mapped, as the process is about to end.
const char* findSymbol(const char* path, uintptr_t address) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return nullptr;
  const auto* image =
      static_cast<const char*>(mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0));
  close(file);
  if (image == MAP_FAILED) return nullptr;

  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(image);
  const std::span sections(reinterpret_cast<const Elf64_Shdr*>(image + header.e_shoff), header.e_shnum);
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM) continue;
    const std::span symbols(reinterpret_cast<const Elf64_Sym*>(image + section.sh_offset),
                            section.sh_size / sizeof(Elf64_Sym));
    for (const Elf64_Sym& symbol : symbols) {
      if (address - symbol.st_value < symbol.st_size)
        return image + sections[section.sh_link].sh_offset + symbol.st_name;
    }
  }
  return nullptr;
}

std::string describeAddress(const char* address) {
  if (const CompiledMethod* code = findCode(address)) {
    const auto offset = reinterpret_cast<const uint8_t*>(address) - code->code.data();
    return fmt::format("{} [{} code, +{:#x}]", code->method->fullName(), tierOf(code->level), offset);
  }
  Dl_info info{};
  link_map* object = nullptr;
  if (dladdr1(address, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) {
    return fmt::format("{}", static_cast<const void*>(address));
  }
  const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - object->l_addr;
  const char* symbol = findSymbol(*object->l_name != 0 ? object->l_name : "/proc/self/exe", offset);
  char* demangled = symbol != nullptr ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr;
  if (demangled != nullptr) symbol = demangled;
  std::string text =
      fmt::format("{:.160} [{}+{:#x}]", symbol != nullptr ? symbol : "?", basename(info.dli_fname), offset);
  std::free(demangled);
  return text;
}

// Counts the frames printed, from the one that the signal interrupted.
_Unwind_Reason_Code printNativeFrame(_Unwind_Context* context, void* counter) {
  int& printed = *static_cast<int*>(counter);
  int isInterrupted = 0;
  const auto* address = reinterpret_cast<const char*>(_Unwind_GetIPInfo(context, &isInterrupted));
  if (printed == 0 && isInterrupted == 0) return _URC_NO_REASON;
  if (address == nullptr && isInterrupted == 0) return _URC_END_OF_STACK;
  // A return address may lie just past its function.
  print("  {}\n", describeAddress(isInterrupted != 0 ? address : address - 1));
  return ++printed < kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void printJavaFrames(const Thread& thread) {
  int printed = 0;
  for (StackWalk walk(thread); !walk.done() && printed < kMaxFrames; walk.next(), ++printed) {
    print("  {}, bci {}{}\n", describeStackEntry({&walk.body(), walk.bci()}), walk.bci(),
          walk.isCompiled() ? ", compiled" : "");
  }
}

// Last, because the heap's figures take a lock that the crashed thread may hold.
void printVmState() {
  const LoadedClasses& classes = the<LoadedClasses>();
  print("Classes: {} loaded, {} unloaded\n", classes.loadedCount.load(), classes.unloadedCount.load());
  if (classes.loadedCount.load() == 0) return;  // There may be no heap yet.
  const HeapFigures heap = the<Heap>().figures();
  print("Heap: {} KiB used of {} KiB, after {} young and {} full collections\n", heap.whole.usedBytes / kKiB,
        heap.whole.maxBytes / kKiB, heap.collections[std::to_underlying(Collection::Young)].count,
        heap.collections[std::to_underlying(Collection::Full)].count);
}

// Returns its path. Where the user has named none, or that fails, it goes where HotSpot's does.
std::string openReportFile(const std::string& pattern) {
  constexpr int kFlags = O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC;
  constexpr mode_t kOwnerOnly = S_IRUSR | S_IWUSR;
  if (std::string path = os::expandProcessId(pattern); !path.empty()) {
    reportFile = open(path.c_str(), kFlags | O_TRUNC, kOwnerOnly);
    if (reportFile >= 0) return path;
    print("jkiln: cannot write {}: {}\n", path, std::strerror(errno));
  }
  for (const char* folder : {"", "/tmp/"}) {
    std::string path = fmt::format("{}hs_err_pid{}.log", folder, getpid());
    reportFile = open(path.c_str(), kFlags | O_EXCL, kOwnerOnly);
    if (reportFile >= 0) return path;
  }
  return "";
}

void printReport(const siginfo_t& signal) {
  char threadName[16] = {};
  prctl(PR_GET_NAME, threadName);
  print("\njkiln: fatal signal SIG{} in thread \"{}\" of process {}", sigabbrev_np(signal.si_signo),
        threadName, getpid());
  if (signal.si_code > 0) print(", at address {}", signal.si_addr);
  print("\nNative frames:\n");
  int printed = 0;
  _Unwind_Backtrace(printNativeFrame, &printed);
  if (const Thread* thread = Thread::current()) {
    if (const Method* method = thread->control->compiling)
      print("While compiling {}, which -XX:CompileExclude can avoid\n", method->fullName());
    print("Java frames, as of the last call into the VM:\n");
    printJavaFrames(*thread);
  }
  printVmState();
}

}  // namespace

void reportCrash(const siginfo_t& signal, const CrashOptions& options) {
  static std::atomic<pid_t> reporter = 0;
  if (pid_t first = 0; !reporter.compare_exchange_strong(first, gettid())) {
    while (first != gettid()) {
      pause();  // The other thread will end the process.
    }
    return;
  }
  if (options.reports) {
    std::signal(SIGALRM, SIG_DFL);
    alarm(kPatienceSeconds);
    const std::string path = openReportFile(options.reportPath);
    if (!path.empty())
      os::writeAll(STDERR_FILENO, fmt::format("\njkiln: this report is also written to {}", path));
    printReport(signal);
    alarm(0);
    std::ranges::for_each(options.commands, os::runUsersCommand);
  }
  if (!options.dumpsCore) _exit(EXIT_FAILURE);
}

}  // namespace jkiln
