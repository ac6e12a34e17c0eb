// jlink and jpackage take the VM from the JDK's modules. When they run on jkiln, it takes that one's place.
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "runtime/base/settings.h"
#include "runtime/base/warning.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/loading/amendments.h"
#include "runtime/library/string_object.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {

namespace {

namespace fs = std::filesystem;

constinit const KnownMethod toString("java/lang/Object", "toString", "()Ljava/lang/String;");

fs::path ownLibrary() {
  Dl_info info{};
  dladdr(reinterpret_cast<const void*>(&ownLibrary), &info);
  return os::realPath(info.dli_fname).value_or(info.dli_fname);
}

// Nothing unless it is an ELF file.
std::optional<Elf64_Half> machineOf(const fs::path& library) {
  Elf64_Ehdr header{};
  const int file = open(library.c_str(), O_RDONLY | O_CLOEXEC);
  const bool isRead = file >= 0 && read(file, &header, sizeof header) == sizeof header;
  if (file >= 0) close(file);
  return isRead && std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 ? std::optional(header.e_machine)
                                                                     : std::nullopt;
}

// jpackage asks for an image without commands, so a launcher is lent to it.
void makeBootImage(const fs::path& root) {
  std::error_code ignored;
  const bool lacksFolder = fs::create_directory(root / "bin", ignored);
  std::string java = root / "bin/java";
  const bool lacksLauncher = fs::copy_file(vmOptions().javaHome + "/bin/java", java, ignored);
  std::string option = "-Xshare:dump";
  const std::array<char*, 3> arguments = {java.data(), option.data(), nullptr};
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, java.c_str(), nullptr, nullptr, arguments.data(), environ) == 0)
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (status != 0) warn("{} has no boot image, and will start more slowly if at all", root.string());
  if (lacksLauncher) fs::remove(java, ignored);
  if (lacksFolder) fs::remove(root / "bin", ignored);
}

std::error_code replaceVm(const fs::path& root) {
  const fs::path source = ownLibrary();
  const fs::path folder = root / "lib/server";
  if (machineOf(folder / "libjvm.so") != machineOf(source)) {
    warn("{} keeps the JDK's own VM, for it has no server VM for this processor", root.string());
    return {};
  }
  std::error_code error;
  for (const char* name : {"libjvm.so", "libjkiln-llvm.so"}) {
    fs::remove(folder / name, error);
    if (!error) fs::copy_file(source.parent_path() / name, folder / name, error);
    if (error) return error;
  }
  makeBootImage(root);
  return {};
}

Throws<Ref> finishImage(Thread& thread, Handle builder) {
  const Class* holder = builder->klass();
  const Field* rootField = holder->findField("root", "Ljava/nio/file/Path;");
  if (rootField == nullptr)
    return throwNew(thread, "java/lang/InternalError", "jkiln does not know this jlink");
  const Local path(thread, builder->loadRef(rootField->offset));
  const std::string root = toStandardUtf8(TRY(call(thread, toString, path)).asRef());
  std::error_code error;
  {
    const NativeScope scope(thread);
    error = replaceVm(root);
  }
  if (error)
    return throwFormatted(thread, "java/io/IOException", "Cannot put jkiln into {}: {}", root,
                          error.message());
  return TRY(callMethod(thread, holder->findMethod(kOriginalImageGetter, kImageGetterType),
                        std::array{Slot(builder)}))
      .asRef();
}

constexpr std::array kNatives = {native<finishImage>(kImageBuilder, kImageGetter, kImageGetterType)};
const NativeTable table(kNatives);

}  // namespace

}  // namespace jkiln
