// Building classes, and the searches that resolution and type tests make.

#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "runtime/core/linking/lookup.h"
#include "runtime/model/loaded_classes.h"
#include "tests/support/class_assembler.h"
#include "tests/support/class_library.h"

namespace jkiln {
namespace {

// The classes of java.util, and their supertypes.
std::vector<Class*> assembleCollections(test::ClassAssembler& assembler) {
  for (const auto& resource : test::jdkImage().resources()) {
    if (resource.parent == "java/util" && resource.extension == "class") {
      assembler.find(fmt::format("java/util/{}", resource.base));
    }
  }
  std::vector<Class*> classes;
  assembler.loader().classes.forEach([&](Class* klass) { classes.push_back(klass); });
  return classes;
}

// Members, layout and dispatch tables, from files that are parsed already. Reports classes a second.
void assembleClasses(benchmark::State& state) {
  test::ClassAssembler assembler;
  const std::vector<Class*> classes = assembleCollections(assembler);
  for ([[maybe_unused]] const auto iteration : state) {
    ClassSpace* space = ClassSpace::createWithKeeper(&assembler.loader());
    for (const Class* klass : classes) {
      benchmark::DoNotOptimize(
          assembleClass(*space, space->arena(), *klass->file, {klass->super, klass->interfaces}));
    }
    space->isLive = false;
    the<LoadedClasses>().deleteDeadSpaces();
  }
  state.SetItemsProcessed(state.iterations() * classes.size());
}
BENCHMARK(assembleClasses);

void findClassesByName(benchmark::State& state) {
  test::ClassAssembler assembler;
  const std::vector<Class*> classes = assembleCollections(assembler);
  for ([[maybe_unused]] const auto iteration : state) {
    for (const Class* klass : classes) {
      benchmark::DoNotOptimize(assembler.loader().classes.find(klass->name));
    }
  }
  state.SetItemsProcessed(state.iterations() * classes.size());
}
BENCHMARK(findClassesByName);

// A default method: the search passes all superclasses, and then all interfaces.
void lookUpInheritedMethod(benchmark::State& state) {
  const Class* klass = test::ClassAssembler().find("java/util/LinkedList");
  for ([[maybe_unused]] const auto iteration : state) {
    benchmark::DoNotOptimize(lookUpMethod(klass, "stream", "()Ljava/util/stream/Stream;"));
  }
}
BENCHMARK(lookUpInheritedMethod);

void testForAnInterface(benchmark::State& state) {
  test::ClassAssembler assembler;
  const std::vector<Class*> classes = assembleCollections(assembler);
  const Class* collection = assembler.find("java/util/Collection");
  for ([[maybe_unused]] const auto iteration : state) {
    for (const Class* klass : classes) {
      benchmark::DoNotOptimize(klass->isSubtypeOf(collection));
    }
  }
  state.SetItemsProcessed(state.iterations() * classes.size());
}
BENCHMARK(testForAnInterface);

}  // namespace
}  // namespace jkiln
