#include "runtime/vm/image_creation.h"

#include <algorithm>

#include <fmt/core.h>

#include "runtime/base/settings.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/image/archived_modules.h"
#include "runtime/core/image/image_file.h"
#include "runtime/core/image/preloading.h"
#include "runtime/core/loading/loading_state.h"
#include "runtime/threads/thread_control.h"
#include "runtime/vm/boot.h"

namespace jkiln {

namespace {

// The static fields that the library reads after it has called CDS.initializeFromArchive.
struct ArchivableField {
  std::string_view holder;
  std::string_view name;
  bool holdsModuleGraph = false;
};

constexpr ArchivableField kArchivableFields[] = {
    {"java/lang/Byte$ByteCache", "archivedCache"},
    {"java/lang/Character$CharacterCache", "archivedCache"},
    {"java/lang/Short$ShortCache", "archivedCache"},
    {"java/lang/Integer$IntegerCache", "archivedCache"},
    {"java/lang/Long$LongCache", "archivedCache"},
    {"java/util/ImmutableCollections", "archivedObjects"},
    {"java/util/jar/Attributes$Name", "KNOWN_NAMES"},
    {"sun/util/locale/BaseLocale", "constantBaseLocales"},
    {"java/lang/Module$ArchivedData", "archivedData"},
    {"java/lang/module/Configuration", "EMPTY_CONFIGURATION"},
    {"java/lang/ModuleLayer", "EMPTY_LAYER"},
    {"jdk/internal/loader/ArchivedClassLoaders", "archivedClassLoaders", true},
    {"jdk/internal/module/ArchivedBootLayer", "archivedBootLayer", true},
};

constinit const KnownMethod builtInLoaders[] = {
    {"jdk/internal/loader/ClassLoaders", "platformClassLoader", "()Ljava/lang/ClassLoader;"},
    {"jdk/internal/loader/ClassLoaders", "appClassLoader", "()Ljava/lang/ClassLoader;"},
};

struct ReflectedKind {
  KnownMethod getMembers;
  KnownMethod acquireAccessor;
};

constinit const ReflectedKind reflectedKinds[] = {
    {{"java/lang/Class", "getDeclaredMethods", "()[Ljava/lang/reflect/Method;"},
     {"java/lang/reflect/Method", "acquireMethodAccessor", "()Ljdk/internal/reflect/MethodAccessor;"}},
    {{"java/lang/Class", "getDeclaredConstructors", "()[Ljava/lang/reflect/Constructor;"},
     {"java/lang/reflect/Constructor", "acquireConstructorAccessor",
      "()Ljdk/internal/reflect/ConstructorAccessor;"}},
};

constinit const KnownMethod getImageReader("jdk/internal/jimage/ImageReaderFactory", "getImageReader",
                                           "()Ljdk/internal/jimage/ImageReader;");

// Each class of a loader drops what it has of this run, such as the class path.
Throws<> resetLoaders(Thread& thread) {
  for (const KnownMethod& getter : builtInLoaders) {
    const Local loader(thread, TRY(call(thread, getter)).asRef());
    for (const Class* klass = loader->klass(); klass != nullptr; klass = klass->super) {
      if (Method* reset = klass->findMethod("resetArchivedStates", "()V"))
        TRY(callMethod(thread, reset, std::array{Slot(loader.get())}));
    }
  }
  return {};
}

std::expected<std::vector<ArchivedField>, std::string> archiveFields(ImageDraft& draft,
                                                                     HeapArchiver& archiver) {
  std::vector<ArchivedField> archived;
  for (const auto& [holderName, name, holdsModuleGraph] : kArchivableFields) {
    const Class* holder = findLoadedClass(bootLoader(), holderName);
    const auto field = std::ranges::find(holder->fields, name, &Field::name);
    Object* value = field != holder->fields.end() ? holder->mirror->loadRef(field->offset).get() : nullptr;
    if (value == nullptr || holder->serial > draft.header().classes.lastSerial)
      return std::unexpected(
          fmt::format("the class library has set nothing aside in {}.{}", holderName, name));
    archived.push_back({.field = &*field,
                        .value = archiver.addRoot(value),
                        .classes = draft.add(HeapArchiver::classesBehind(value)),
                        .holdsModuleGraph = holdsModuleGraph});
  }
  return archived;
}

std::string namesOfBootClasses() {
  std::string lines;
  bootLoader()->classes.forEach([&](const Class* klass) { lines.append(klass->name).push_back('\n'); });
  return lines;
}

// Returns what went wrong, or "".
std::string archiveHeap(ImageDraft& draft, HeapArchiver& archiver) {
  const auto fields = archiveFields(draft, archiver);
  if (!fields) return fields.error();
  ImageHeader header = draft.header();
  header.fields = draft.add(*fields);
  header.modules = archiveModules(draft, archiver);
  const auto heap = archiver.finish();
  if (!heap) return heap.error();
  header.heap = *heap;
  draft.header() = header;
  return "";
}

// Since release 18 reflection runs on method handles, whose forms depend only on the kinds of the parameters.
Throws<> generateCommonForms(Thread& thread) {
  for (const std::string_view name : {"java/util/ArrayList", "java/util/Objects", "java/lang/Error"}) {
    const Class* klass = TRY(initializeKnown(thread, KnownClass(name)));
    for (const auto& [getMembers, acquireAccessor] : reflectedKinds) {
      const Local members(thread, TRY(call(thread, getMembers, klass->mirrorHandle())).asRef());
      for (int32_t index = 0; index < members->length(); ++index) {
        const Local member(thread, members->element(index));
        TRY(call(thread, acquireAccessor, member));
      }
    }
  }
  // The first class that is not the boot loader's maps the JDK's modules, by reflection.
  TRY(call(thread, getImageReader));
  return {};
}

void archiveMemosAndSources(ImageDraft& draft) {
  const std::string batch = the<ClassMemos>().takeBatch();
  std::vector<ClassMemos::Memo> memos = ClassMemos::split(batch);
  std::ranges::sort(memos, {}, &ClassMemos::Memo::key);
  for (ClassMemos::Memo& memo : memos) {
    memo.text = draft.add(memo.text);
  }
  const std::string sources = namesOfBootClasses();
  ImageHeader header = draft.header();
  header.memos = draft.add(memos);
  header.sourceClasses = draft.add(sources);
  header.sourceHash = hashOfClasses(the<Loading>().bootClassPath.modules(), sources);
  draft.header() = header;
}

}  // namespace

Throws<std::string> createBootImage(Thread& thread) {
  TRY(preloadClasses(thread));
  ImageDraft draft = copyMetadata();
  const PreloadedClasses classes = archiveClasses(draft);
  draft.header().classes = classes;
  HeapArchiver archiver(thread, draft);

  the<ClassMemos>().startRecording();
  // Else a program's first objects would get the same identity hashes as the archived ones.
  thread.control->hashState = ~thread.control->hashState;
  if (!TRY(bootLibrary(thread))) return "the module system did not start";
  for (const ArchivableField& field : kArchivableFields) {
    TRY(initializeKnown(thread, KnownClass(field.holder)));
  }
  TRY(resetLoaders(thread));
  if (std::string error = archiveHeap(draft, archiver); !error.empty()) return error;

  TRY(generateCommonForms(thread));
  archiveMemosAndSources(draft);
  const auto written = writeImage(vmOptions().javaHome, std::move(draft).take());
  return written ? "" : written.error();
}

}  // namespace jkiln
