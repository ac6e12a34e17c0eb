#include "jit/cache/perf_files.h"

#include <elf.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include <fmt/core.h>

#include "runtime/base/os.h"
#include "runtime/base/warning.h"
#include "runtime/code/perf_names.h"
#include "runtime/model/modules.h"

namespace jkiln::jit {

namespace {

// The layouts of tools/perf/Documentation/jitdump-specification.txt in Linux.
struct DumpHeader {
  uint32_t magic = 0x4A695444;
  uint32_t version = 1;
  uint32_t bytes = sizeof(DumpHeader);
  uint32_t machine;
  uint32_t padding = 0;
  uint32_t processId;
  int64_t nanos;
  uint64_t flags = 0;
};

enum class RecordKind : uint32_t { Code = 0, Lines = 2 };

struct RecordHeader {
  RecordKind kind;
  uint32_t bytes;
  int64_t nanos;
};

// Its name and its bytes follow.
struct CodeRecord {
  uint32_t processId;
  uint32_t threadId;
  uint64_t mappedAddress;
  uint64_t address;
  uint64_t bytes;
  uint64_t id;
};

struct LinesRecord {
  uint64_t address;
  uint64_t lineCount;
};

// The name of its file follows.
struct Line {
  uint64_t address;
  uint32_t number;
  uint32_t discriminator;
};

// The linker's name for the start of this library.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const ElfW(Ehdr) __ehdr_start;

template <typename T>
std::string bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string recordOf(RecordKind kind, const std::string& content) {
  return bytesOf(RecordHeader{kind, static_cast<uint32_t>(sizeof(RecordHeader) + content.size()),
                              os::monotonicNanos()}) +
         content;
}

// "java/util/HashMap.java", as below a source folder.
std::string sourcePathOf(const MethodBody& body) {
  const std::string_view file = body.pool.file->sourceFile;
  const std::string_view package = packageNameOf(body.method->holder->name);
  if (file.empty()) return std::string(body.method->holder->name);
  return package.empty() ? std::string(file) : fmt::format("{}/{}", package, file);
}

std::string linesOf(const CompiledMethod& code) {
  const auto start = reinterpret_cast<uintptr_t>(code.code.data());
  const SourceMap::Content map = code.sourceMap.decode();
  std::string lines;
  const auto addLine = [&](uint32_t offset, const Scope& scope) {
    const MethodBody& body = bodyOf(*code.methods[scope.methodIndex]);
    const auto number = static_cast<uint32_t>(std::max(body.code.lineAt(scope.bci), 0));
    lines += bytesOf(Line{start + offset, number, 0}) + sourcePathOf(body) + '\0';
  };
  for (const SourceMap::Row row : map.rows) {
    addLine(row.offset, map.scopes[row.scope]);
  }
  if (map.rows.empty()) return "";
  // A line holds only up to the next one.
  addLine(code.code.size(), map.scopes[map.rows.back().scope]);
  return recordOf(RecordKind::Lines, bytesOf(LinesRecord{start, map.rows.size() + 1}) + lines);
}

int createOrWarn(const std::string& path) {
  const int file = createForPerf(path);
  if (file < 0) warn("cannot create {}: {}", path, std::strerror(errno));
  return file;
}

}  // namespace

PerfFiles::PerfFiles(const CompilerOptions& options) {
  if (options.perfMap) map_ = createOrWarn(usualPerfMapPath());
  if (options.perfJitDump) openDump();
}

void PerfFiles::openDump() {
  const char* folder = secure_getenv("JITDUMPDIR");
  dump_ = createOrWarn(fmt::format("{}/jit-{}.dump", folder != nullptr ? folder : ".", getpid()));
  if (dump_ < 0) return;
  os::writeAll(dump_, bytesOf(DumpHeader{.machine = __ehdr_start.e_machine,
                                         .processId = static_cast<uint32_t>(getpid()),
                                         .nanos = os::monotonicNanos()}));
  // perf finds the file by this mapping, which is never touched.
  if (mmap(nullptr, getpagesize(), PROT_READ | PROT_EXEC, MAP_PRIVATE, dump_, 0) == MAP_FAILED)
    warn("perf will not find the jitdump, which cannot be mapped: {}", std::strerror(errno));
}

void PerfFiles::add(const CompiledMethod& code) {
  if (map_ >= 0) os::writeAll(map_, perfMapLinesOf(code));
  if (dump_ >= 0) addToDump(code);
}

void PerfFiles::addToDump(const CompiledMethod& code) {
  const auto start = reinterpret_cast<uintptr_t>(code.code.data());
  std::string content = bytesOf(CodeRecord{static_cast<uint32_t>(getpid()), static_cast<uint32_t>(gettid()),
                                           start, start, code.code.size(), code.id});
  content.append(perfNameOf(code)).append(1, '\0').append(classfile::asText(code.code));
  const std::string records = linesOf(code) + recordOf(RecordKind::Code, content);
  const MutexLock lock(dumpMutex_);
  os::writeAll(dump_, records);
}

}  // namespace jkiln::jit
