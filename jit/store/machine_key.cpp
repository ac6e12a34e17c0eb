#include "jit/store/machine_key.h"

#include <elf.h>

#include "classfile/mapped_file.h"
#include "jit/driver/llvm_library.h"
#include "runtime/loading/fingerprints.h"
#include "runtime/support/os.h"

// The linker defines these.
extern "C" [[gnu::visibility("hidden")]] const char kImageStart[] __asm__("__ehdr_start");
extern "C" [[gnu::visibility("hidden")]] const char kImageTextEnd[] __asm__("_etext");

namespace jkiln::jit {
namespace {

// The notes of a library include the linker's hash of its content. `image` is its file, or its memory: they
// start alike.
std::string notesIn(std::string_view image) {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(image.data());
  if (image.size() < sizeof *header || header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) > image.size())
    return "";
  const std::span segments(reinterpret_cast<const Elf64_Phdr*>(image.data() + header->e_phoff),
                           header->e_phnum);
  std::string notes;
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_NOTE && segment.p_offset <= image.size())
      notes += image.substr(segment.p_offset, segment.p_filesz);
  }
  return notes;
}

// From memory, for the file may have been replaced since it was loaded.
std::string notesOfThisLibrary() { return notesIn({+kImageStart, +kImageTextEnd}); }

std::string notesOf(const std::string& library) {
  const auto file = classfile::MappedFile::open(library);
  return file ? notesIn(classfile::asText(file->bytes())) : "";
}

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
  return {.vmBuild = notesOfThisLibrary() + notesOf(vmLibraryFolder() + "/libjkiln-llvm.so"),
          .jdkRelease = os::readFile(options.javaHome + "/release").value_or(""),
          .processor = describeProcessor(),
          .options = optionsThatShapeCode(options)};
}

uint64_t MachineDescription::key() const {
  return hashText(options, hashText(processor, hashText(jdkRelease, hashText(vmBuild))));
}

}  // namespace jkiln::jit
