// Parsing, verifying and laying out one class, at a size and at ten times that size.

#include <string>

#include <benchmark/benchmark.h>

#include "runtime/core/loading/assembly.h"
#include "runtime/model/loaded_classes.h"
#include "tests/support/class_assembler.h"
#include "tests/support/class_library.h"

namespace jkiln {
namespace {

using classfile::kAccPublic;
using classfile::kAccStatic;
using test::ClassBuilder;

constexpr uint16_t kVersionWithoutStackMaps = 49;

ClassBuilder withFields(int count) {
  ClassBuilder builder("T");
  for (int index = 0; index < count; ++index) {
    builder.field(kAccPublic, fmt::format("field{}", index), index % 2 == 0 ? "B" : "LT;");
  }
  return builder;
}

ClassBuilder withVirtualMethods(int count) {
  ClassBuilder builder("T");
  for (int index = 0; index < count; ++index) {
    builder.method(kAccPublic, fmt::format("method{}", index), "(I)I", "iload_1, ireturn");
  }
  return builder;
}

// One method, with `part` so many times over. Its {0} is the number of the copy.
ClassBuilder withParts(uint16_t version, int count, fmt::format_string<int&> part) {
  std::string code;
  for (int index = 0; index < count; ++index) {
    code += fmt::format(part, index);
  }
  ClassBuilder builder("T", version);
  builder.method(kAccPublic | kAccStatic, "run", "(I)V", code + "return");
  return builder;
}

ClassBuilder withBranches(int count) {
  return withParts(classfile::kJava17, count, "iload_0, ifeq l{0}, iinc 0 1, l{0}:, .frame I /,");
}

ClassBuilder withLoopsToInfer(int count) {
  return withParts(kVersionWithoutStackMaps, count, "l{0}:, iinc 0 1, iload_0, ifeq l{0},");
}

ClassBuilder withHandlers(int count) {
  return withParts(
      classfile::kJava17, count,
      "t{0}:, iinc 0 1, goto l{0}, h{0}:, .frame I / java/lang/Throwable, pop, l{0}:, .frame I /,"
      ".catch t{0} h{0} h{0},");
}

void loadAndVerify(benchmark::State& state, ClassBuilder (*make)(int count)) {
  const test::ByteVector bytes = make(static_cast<int>(state.range())).bytes();
  test::ClassAssembler assembler;
  Class* object = assembler.find("java/lang/Object");
  for ([[maybe_unused]] const auto iteration : state) {
    test::ClassLibrary library;
    const classfile::ClassFile& file = *library.define(bytes).value();
    if (!library.verify(file)) state.SkipWithError("The class failed verification");
    ClassSpace* space = ClassSpace::createWithKeeper(&assembler.loader());
    benchmark::DoNotOptimize(assembleClass(*space, space->arena(), file, {object, {}}));
    space->isLive = false;
    the<LoadedClasses>().deleteDeadSpaces();
  }
}
BENCHMARK_CAPTURE(loadAndVerify, fields, withFields)->Arg(6000)->Arg(60'000);
BENCHMARK_CAPTURE(loadAndVerify, methods, withVirtualMethods)->Arg(6000)->Arg(60'000);
BENCHMARK_CAPTURE(loadAndVerify, branches, withBranches)->Arg(900)->Arg(9000);
BENCHMARK_CAPTURE(loadAndVerify, inferredLoops, withLoopsToInfer)->Arg(900)->Arg(9000);
BENCHMARK_CAPTURE(loadAndVerify, handlers, withHandlers)->Arg(900)->Arg(9000);

}  // namespace
}  // namespace jkiln
