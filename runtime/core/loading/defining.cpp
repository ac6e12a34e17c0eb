#include "runtime/core/loading/defining.h"

#include <optional>

#include "runtime/base/event_log.h"
#include "runtime/base/hashing.h"
#include "runtime/base/settings.h"
#include "runtime/code/hooks.h"
#include "runtime/code/method_events.h"
#include "runtime/code/witness.h"
#include "runtime/core/bootstraps/form_memos.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/access.h"
#include "runtime/core/linking/lookup.h"
#include "runtime/core/loading/amendments.h"
#include "runtime/core/loading/assembly.h"
#include "runtime/core/loading/class_memos.h"
#include "runtime/core/loading/dictionary.h"
#include "runtime/core/loading/fingerprinting.h"
#include "runtime/core/loading/limits.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/loading/loading_state.h"
#include "runtime/core/loading/mirrors.h"
#include "runtime/core/loading/unloading.h"
#include "runtime/library/release.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {
namespace {

using classfile::ClassFile;

constexpr std::string_view kIncompatibleChange = "java/lang/IncompatibleClassChangeError";

constinit const KnownMethod transformedByAgent("jdk/internal/module/Modules", "transformedByAgent",
                                               "(Ljava/lang/Module;)V");
constinit const KnownMethod addClassMethod("java/lang/ClassLoader", "addClass", "(Ljava/lang/Class;)V");

std::string_view errorClassOf(classfile::ParseError::Kind kind) {
  using enum classfile::ParseError::Kind;
  if (kind == UnsupportedVersion) return "java/lang/UnsupportedClassVersionError";
  return kind == NotAClass ? "java/lang/NoClassDefFoundError" : "java/lang/ClassFormatError";
}

// A few of HotSpot's messages, such as "Truncated class file", do not say which file is meant.
std::string withFileName(const std::string& message, const Definition& definition) {
  if (definition.name.empty() || message.contains(fmt::format(" {}", definition.name))) return message;
  return fmt::format("{} ({}.class{}{})", message, definition.name, definition.source.empty() ? "" : " from ",
                     definition.source);
}

Throws<const ClassFile*> parse(Thread& thread, const Definition& definition, classfile::Bytes bytes,
                               uint64_t bytesHash, classfile::Allocator allocator) {
  // A memo under that hash says that the file is well formed.
  ClassMemos& memos = the<ClassMemos>();
  const bool checksFormat = !definition.isWrittenByVm &&
                            (definition.alwaysCheckFormat || isVerified(definition.loader)) &&
                            !memos.find(bytesHash);
  const classfile::ParseOptions options{
      .expectedName = definition.name,
      .newestMajorVersion = jdkRelease().classFileVersion(),
      .previewEnabled = vmOptions().loading.enablePreview,
      .checkFormat = checksFormat,
      .privileged = definition.hasVmAnnotations || isPrivileged(definition.loader)};
  const auto parsed = classfile::parseClassFile(bytes, options, allocator);
  if (!parsed) {
    return throwNew(thread, errorClassOf(parsed.error().kind),
                    withFileName(parsed.error().message, definition));
  }

  if (checksFormat && !definition.isHidden) memos.note(bytesHash, "");

  const ClassFile* file = *parsed;
  if (!definition.isHidden && !definition.name.empty() && definition.name != file->name) {
    return throwFormatted(thread, "java/lang/NoClassDefFoundError", "{} (wrong name: {})", definition.name,
                          file->name);
  }
  if (file->name.starts_with("java/") && !isPrivileged(definition.loader)) {
    return throwFormatted(thread, "java/lang/SecurityException",
                          "Class loader (instance of): {} tried to load prohibited package name: {}",
                          definition.loader->description(), classfile::dottedName(packageNameOf(file->name)));
  }
  return file;
}

Throws<Supertypes> loadSupertypes(Thread& thread, const ClassFile& file, const Definition& definition,
                                  MetadataArena& arena) {
  // No name can lead to a hidden class, so it is in no cycle.
  std::optional<Loader::Derivation> derivation;
  if (!definition.isHidden && derivation.emplace(*definition.loader, thread, file.name).isCircular()) {
    return throwNew(thread, "java/lang/ClassCircularityError", file.name);
  }

  const std::span<Class*> interfaces = arena.allocateArray<Class*>(file.interfaceNames.size());
  Supertypes supertypes{.interfaces = interfaces};
  for (size_t index = 0; index < file.interfaceNames.size(); ++index) {
    Class* interface = TRY(loadClass(thread, definition.loader, file.interfaceNames[index]));
    if (!interface->isInterface()) {
      return throwFormatted(
          thread, kIncompatibleChange, "class {} can not implement {}, because it is not an interface ({})",
          classfile::dottedName(file.name), interface->javaName(), describeOrigin(interface));
    }
    interfaces[index] = interface;
  }
  if (file.superName.empty()) return supertypes;

  supertypes.super = TRY(loadClass(thread, definition.loader, file.superName));
  if (supertypes.super->isInterface()) {
    return throwFormatted(thread, kIncompatibleChange, "class {} has interface {} as super class",
                          classfile::dottedName(file.name), supertypes.super->javaName());
  }
  if (supertypes.super->isFinal() || supertypes.super->isArray()) {
    return throwFormatted(thread, kIncompatibleChange, "class {} cannot inherit from final class {}",
                          classfile::dottedName(file.name), supertypes.super->javaName());
  }
  return supertypes;
}

// JVMS 5.3.5, step 3.
bool permits(const Class* super, const Class* klass) {
  const auto permitted = super->file->permittedSubclasses();
  if (!permitted) return true;
  if (moduleOf(super) != moduleOf(klass)) return false;
  if ((klass->flags & classfile::kAccPublic) == 0 && super->package != klass->package) return false;
  for (const uint16_t index : *permitted) {
    if (super->file->pool.className(index) == klass->name) return true;
  }
  return false;
}

Throws<> checkSupertype(Thread& thread, const Class* klass, const Class* super) {
  if (!permits(super, klass)) {
    const std::string_view relation = !super->isInterface()  ? "inherit from sealed class"
                                      : klass->isInterface() ? "extend sealed interface"
                                                             : "implement sealed interface";
    return throwFormatted(thread, kIncompatibleChange, "class {} cannot {} {}", klass->javaName(), relation,
                          super->javaName());
  }
  if (canAccessClass(klass, super)) return {};

  const std::string_view role = super->isInterface() ? "superinterface" : "superclass";
  if ((super->flags & classfile::kAccPublic) != 0) {
    return throwFormatted(thread, "java/lang/IllegalAccessError", "{} {}check failed: {}", role,
                          super->isInterface() ? "" : "access ", describeModuleBarrier(klass, super));
  }
  return throwFormatted(thread, "java/lang/IllegalAccessError", "class {} cannot access its {}{} {} ({})",
                        klass->javaName(), super->isAbstract() && !super->isInterface() ? "abstract " : "",
                        role, super->javaName(), describeOrigins(klass, super));
}

// The class, complete but for its mirror, and as yet unknown to other threads.
Throws<Class*> derive(Thread& thread, const Definition& definition, ClassSpace& space, MetadataArena& arena) {
  const auto allocator = classfile::Allocator::of(space.shelves != nullptr ? space.shelves->files : arena);
  const classfile::Bytes bytes =
      definition.copyBytes ? allocator.copyArray(definition.bytes) : definition.bytes;
  uint64_t bytesHash = hashText(classfile::asText(bytes));
  const ClassFile& given = *TRY(parse(thread, definition, bytes, bytesHash, allocator));
  const Supertypes supertypes = TRY(loadSupertypes(thread, given, definition, arena));
  const std::optional<std::string> amended =
      definition.isHidden ? std::nullopt : amendClass(given, supertypes.super, *definition.loader);
  if (amended) bytesHash = hashText(*amended);
  const ClassFile& file =
      amended ? *TRY(parse(thread, definition, allocator.copyArray(classfile::asBytes(*amended)), bytesHash,
                           allocator))
              : given;
  TRY(checkSupertypeCount(thread, file, supertypes));
  const std::string_view name = definition.name.empty() ? file.name : definition.name;
  const auto [klass, pool, overriddenFinal] =
      assembleClass(space, arena, file, supertypes, definition.isHidden ? name : "");
  klass->nestHost = definition.nestHost;
  klass->isWrittenByVm = definition.isWrittenByVm;
  takeFingerprint(thread, klass, bytesHash);
  pool->fingerprint = klass->fingerprint;
  if (definition.transformed != nullptr) {
    pool->isTransformed = true;
    pool->retransformationBase =
        classfile::Allocator::of(arena).copyArray<uint8_t>(definition.transformed->retransformationBase);
  }

  if (klass->super != nullptr) TRY(checkSupertype(thread, klass, klass->super));
  for (const Class* interface : klass->interfaces) {
    TRY(checkSupertype(thread, klass, interface));
  }
  if (overriddenFinal == nullptr) return klass;
  return throwFormatted(thread, kIncompatibleChange, "class {} overrides final method {}.{}{}",
                        klass->javaName(), overriddenFinal->holder->javaName(), overriddenFinal->name(),
                        overriddenFinal->descriptor());
}

// What a definition comes to if its loader has `recorded` a class of the same name.
Throws<Class*> yieldTo(Thread& thread, const Definition& definition, const Class* klass, Class* recorded) {
  if (definition.mayLoseRace) return recorded;
  return throwFormatted(
      thread, "java/lang/LinkageError", "loader {} attempted duplicate {} definition for {}. ({})",
      klass->loader->description(), describeKind(klass), klass->javaName(), describeOriginAndParent(klass));
}

// All that can refuse a class comes before it is kept, so that a program may fail to define one for ever. The
// result is another class, which is defined already, if the definition may lose a race and has.
Throws<Class*> create(Thread& thread, const Definition& definition, ClassSpace& space) {
  TentativeArena arena(space.arena());
  Class* klass = TRY(derive(thread, definition, space, arena));
  if (Class* recorded =
          klass->isHidden ? nullptr : TRY(the<Dictionary>().findRival(thread, definition.loader, klass)))
    return yieldTo(thread, definition, klass, recorded);
  TRY(the<ClassUnloader>().relieveMetadataPressure(thread, *klass));
  arena.keep();
  space.enlist(klass);
  TRY(createMirror(thread, klass, definition.protectionDomain, definition.classData));
  return klass;
}

void announce(Class* klass, const Definition& definition) {
  klass->isDefined = true;
  ++the<LoadedClasses>().loadedCount;
  the<LoadedClasses>().byFingerprint.add(klass);
  reportLoaded(*klass, definition.source, definition.startNanos);
}

Throws<Class*> defineHiddenClass(Thread& thread, const Definition& definition) {
  static constexpr Object* kNoKeeper = nullptr;
  ClassSpace& space =
      definition.isStrong ? definition.loader->space() : *ClassSpace::createWithKeeper(definition.loader);
  if (definition.nestHost != nullptr && definition.nestHost->isCollectable) {
    space.newRoot(definition.nestHost->mirror);
  }
  const Throws<Class*> klass = create(thread, definition, space);
  if (!definition.isStrong) space.setKeeper(klass.threw() ? &kNoKeeper : &klass.value()->mirror);
  if (klass.threw()) return klass;
  const Local mirror(thread, klass.value()->mirror);
  announce(klass.value(), definition);
  if (Hooks* hooks = hooksFor(Hook::Classes)) hooks->classLoaded(thread, *klass.value());
  return klass;
}

Throws<Class*> defineNamedClass(Thread& thread, const Definition& definition) {
  Loader* loader = definition.loader;
  Class* klass = TRY(create(thread, definition, loader->space()));
  if (loader->classes.find(klass->name) == klass) return klass;
  Class* recorded = TRY(the<Dictionary>().record(thread, loader, klass));
  if (recorded != klass) return yieldTo(thread, definition, klass, recorded);
  announce(klass, definition);
  if (loader->isBoot() && !definition.mayLoseRace) noteIfSpecies(*klass);
  if (!loader->isBoot()) TRY(call(thread, addClassMethod, loader->object(), klass->mirrorHandle()));
  if (definition.transformed != nullptr) TRY(letModuleReadAgents(thread, klass));
  if (Hooks* hooks = hooksFor(Hook::Classes)) hooks->classLoaded(thread, *klass);
  return klass;
}

Throws<Class*> transformAndDefine(Thread& thread, Definition definition, Hooks& hooks) {
  const TransformedClassFile transformed =
      hooks.transform(thread, {.loader = definition.loader,
                               .name = definition.name,
                               .bytes = definition.bytes,
                               .protectionDomain = definition.protectionDomain});
  // Bytes that were to be copied may have moved by now.
  if (transformed.isChanged || definition.copyBytes) {
    definition.bytes = transformed.bytes;
    definition.copyBytes = true;
  }
  if (transformed.isChanged) {
    definition.transformed = &transformed;
    definition.alwaysCheckFormat = true;
  }
  return defineNamedClass(thread, definition);
}

}  // namespace

Throws<Class*> defineClass(Thread& thread, const Definition& definition) {
  if (definition.isHidden) return defineHiddenClass(thread, definition);
  Hooks* hooks = hooksFor(Hook::ClassFiles);
  return hooks != nullptr ? transformAndDefine(thread, definition, *hooks)
                          : defineNamedClass(thread, definition);
}

void reportLoaded(const Class& klass, std::string_view source, int64_t startNanos) {
  if (Event::enabled(EventKind::Loaded)) classEvent(EventKind::Loaded, klass).add("source", source).emit();
  tellWitnesses(Topic::Classes, &Witness::classLoaded, klass, source, startNanos);
}

Throws<> letModuleReadAgents(Thread& thread, const Class* klass) {
  Module* module = moduleOf(klass);
  // The library's own code for it may be transformed too, so the flag comes first.
  if (!module->isNamed() || !the<Loading>().areModulesUp || module->readsAgents.exchange(true)) return {};
  TRY(call(thread, transformedByAgent, moduleObjectOf(klass)));
  return {};
}

Throws<Class*> defineClass(Thread& thread, Loader* loader, std::string_view name,
                           std::span<const uint8_t> bytes, Handle protectionDomain, std::string_view source) {
  // They may lie in the heap, and waiting for the loader's monitor may collect.
  std::vector<uint8_t> unmoving;
  std::optional<MonitorScope> lock;
  if (!loader->isParallelCapable()) {
    unmoving.assign(bytes.begin(), bytes.end());
    bytes = unmoving;
    lock.emplace(thread, loader->object());
  }
  return defineClass(thread, {.loader = loader,
                              .name = name,
                              .bytes = bytes,
                              .source = source,
                              .protectionDomain = protectionDomain,
                              .copyBytes = true});
}

}  // namespace jkiln
