// Parsing, verifying and mapping the classes of java.util.

#include <vector>

#include <benchmark/benchmark.h>

#include "classfile/reference_map.h"
#include "tests/support/class_library.h"

namespace jkiln::classfile {
namespace {

// Calls `process(file, allocator)` for each class, and reports class bytes a second.
template <typename Process>
void measureEachClass(benchmark::State& state, Process process) {
  ScratchArena corpusArena;
  std::vector<const ClassFile*> corpus;
  int64_t corpusBytes = 0;
  for (const ModuleImage::Resource& resource : test::jdkImage().resources()) {
    if (resource.parent != "java/util" || resource.extension != "class") continue;
    const Bytes bytes = test::jdkImage().read(resource, corpusArena.allocator()).value();
    corpus.push_back(parseClassFile(bytes, {}, corpusArena.allocator()).value());
    corpusBytes += static_cast<int64_t>(bytes.size());
  }

  for ([[maybe_unused]] const auto iteration : state) {
    for (const ClassFile* file : corpus) {
      ScratchArena arena;
      process(*file, arena.allocator());
    }
  }
  state.SetBytesProcessed(state.iterations() * corpusBytes);
}

void parse(benchmark::State& state, const ParseOptions& options) {
  measureEachClass(state, [&](const ClassFile& file, Allocator allocator) {
    benchmark::DoNotOptimize(parseClassFile(file.bytes, options, allocator).value());
  });
}
BENCHMARK_CAPTURE(parse, trusted, {.checkFormat = false, .privileged = true});
BENCHMARK_CAPTURE(parse, checked, {.checkFormat = true});

void verify(benchmark::State& state) {
  test::ClassLibrary library;
  measureEachClass(state, [&](const ClassFile& file, Allocator /*allocator*/) {
    if (!library.verify(file)) state.SkipWithError("A class of the JDK failed verification");
  });
}
BENCHMARK(verify);

void buildReferenceMaps(benchmark::State& state) {
  measureEachClass(state, [](const ClassFile& file, Allocator allocator) {
    for (const MethodInfo& method : file.methods) {
      benchmark::DoNotOptimize(ReferenceMap::build(method, method.code, file.pool, allocator));
    }
  });
}
BENCHMARK(buildReferenceMaps);

}  // namespace
}  // namespace jkiln::classfile
