#include "runtime/core/image/preloading.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/core.h>

#include "classfile/instruction.h"
#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/base/text.h"
#include "runtime/core/image/startup_classes.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/loading/loading_state.h"

namespace jkiln {

namespace {

// Besides those in the JDK's own list. A class that is not used costs a process only its mirror.
constexpr std::string_view kWholePackages[] = {
    "java/io",
    "java/lang",
    "java/lang/annotation",
    "java/lang/invoke",
    "java/lang/module",
    "java/lang/ref",
    "java/lang/reflect",
    "java/nio/charset",
    "java/nio/file",
    "java/util",
    "java/util/concurrent",
    "java/util/concurrent/atomic",
    "java/util/concurrent/locks",
    "java/util/function",
    "java/util/jar",
    "java/util/regex",
    "java/util/stream",
    "java/util/zip",
    "jdk/internal/loader",
    "jdk/internal/module",
    "jdk/internal/reflect",
    "sun/nio/fs",
};

// Those that a start loads come first, so that they share pages.
std::vector<std::string> chooseClasses() {
  const classfile::ModuleImage& modules = the<Loading>().bootClassPath.modules();
  std::vector<std::string> names = startupClasses();
  for (const std::string& line :
       split(os::readFile(vmOptions().javaHome + "/lib/classlist").value_or(""), '\n')) {
    names.emplace_back(splitOnce(line, ' ').first);
  }
  std::erase_if(names, [&](const std::string& name) { return !modules.findClass("java.base", name); });
  std::set<std::string> others;
  for (const classfile::ModuleImage::Resource& resource : modules.resources()) {
    if (resource.module == "java.base" && resource.extension == "class" &&
        std::ranges::count(kWholePackages, resource.parent) != 0)
      others.insert(fmt::format("{}/{}", resource.parent, resource.base));
  }
  names.insert(names.end(), others.begin(), others.end());
  return names;
}

std::vector<Class*> loadedClasses() {
  std::vector<Class*> classes;
  the<LoadedClasses>().forEachClass([&](Class& klass) { classes.push_back(&klass); });
  std::ranges::reverse(classes);
  return classes;
}

// Those that its instructions create, of classes that are loaded.
Throws<> makeArrayClasses(Thread& thread, const Class& klass) {
  for (const Method& method : klass.methods) {
    const classfile::Bytes code = method.info->code.bytes;
    for (uint32_t bci = 0; bci < code.size(); bci += classfile::checkedLength(code, bci)) {
      if (static_cast<classfile::Op>(code[bci]) != classfile::Op::ANewArray) continue;
      if (Class* component = peekClass(*klass.pool, classfile::decode(code, bci).index))
        TRY(arrayClassOf(thread, component));
    }
  }
  return {};
}

}  // namespace

bool claimImageAddresses() {
  MetadataRange& range = MetadataRange::instance();
  return range.useImageBlock() &&
         range.take(std::bit_ceil(sizeof(ImageHeader))) == reinterpret_cast<void*>(kImageStart);
}

Throws<> preloadClasses(Thread& thread) {
  ClassSpace& space = bootLoader()->space();
  space.shelves = new ClassSpace::Shelves;  // The classes keep their memory.
  // So large a chunk leaves the hot start of the image to the rest.
  constexpr size_t kUsualFileBytes = 16 * kMiB;
  space.shelves->files.reserve(kUsualFileBytes);
  TRY(startLoading(thread));
  const std::vector<std::string> names = chooseClasses();
  for (const std::string& name : names) {
    bootLoader()->packageFor(packageNameOf(name));
  }
  for (const std::string& name : names) {
    const Class* klass = TRY(loadClass(thread, bootLoader(), name));
    if (!space.shelves->classes && klass->self.address() > kImageStart + kImageHotBytes)
      space.shelves->classes.emplace();
  }
  const std::vector<Class*> classes = loadedClasses();
  for (const Class* klass : classes) {
    TRY(makeArrayClasses(thread, *klass));
  }
  for (const Class* klass : classes) {
    if (klass->file != nullptr) resolveAhead(*klass);
  }
  space.shelves = nullptr;
  return {};
}

PreloadedClasses archiveClasses(ImageDraft& draft) {
  std::vector<FingerprintIndex::Row> rows;
  for (Class* klass : loadedClasses()) {
    rows.push_back({klass->fingerprint, klass});
    for (const Method& method : klass->methods) {
      draft.copyOf(&method).entry = nullptr;
    }
  }
  std::ranges::sort(rows, {}, &FingerprintIndex::Row::fingerprint);

  const char* source = draft.add("jrt:/java.base").data();
  bootLoader()->packages().forEach([&](const Package* package) { draft.copyOf(package).source = source; });
  std::construct_at(&draft.copyOf(&bootLoader()->arena()));

  PreloadedClasses classes = the<LoadedClasses>().describe();
  classes.byFingerprint = draft.add(rows);
  return classes;
}

ImageDraft copyMetadata() {
  const size_t bytes = MetadataRange::instance().highestEnd() - kImageStart;
  auto* start = reinterpret_cast<char*>(kImageStart);
  // Some addresses between the chunks have never been committed.
  if (mprotect(start, bytes, PROT_READ | PROT_WRITE) != 0) exitForWantOfMemory("the boot image");
  return ImageDraft({start, bytes});
}

}  // namespace jkiln
