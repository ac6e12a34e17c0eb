#include "jit/store/machine_key.h"

#include "jit/driver/build_id.h"
#include "runtime/base/hashing.h"
#include "runtime/base/os.h"
#include "runtime/library/release.h"

namespace jkiln::jit {
namespace {

std::string optionsThatShapeCode(const Options& options) {
  const CompilerOptions& compiler = options.compiler;
  std::string text = compiler.mode == ExecutionMode::CompileOnly ? "-Xcomp" : "-Xmixed";
  if (!options.loading.finalizes) text += " --finalization=disabled";
  for (const auto* list : {&compiler.skippedPasses, &compiler.excluded.patterns,
                           &compiler.neverInlined.patterns, &compiler.alwaysInlined.patterns}) {
    text += " ";
    for (const std::string& item : *list) {
      text.append(",").append(item);
    }
  }
  return text;
}

}  // namespace

MachineDescription MachineDescription::ofThisProcess(const Options& options) {
  return {.vmBuild = buildIdAround(reinterpret_cast<const void*>(&optionsThatShapeCode)),
          .jdkRelease = os::readFile(options.javaHome + "/release").value_or(""),
          .processor = describeProcessor(),
          .options = optionsThatShapeCode(options)};
}

uint64_t MachineDescription::key() const {
  return hashText(options, hashText(processor, hashText(jdkRelease, hashText(vmBuild))));
}

}  // namespace jkiln::jit
