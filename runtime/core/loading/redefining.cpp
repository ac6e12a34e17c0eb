#include "runtime/core/loading/redefining.h"

#include <deque>
#include <unordered_set>

#include "classfile/equivalence.h"
#include "classfile/subroutines.h"
#include "runtime/base/event_log.h"
#include "runtime/base/hashing.h"
#include "runtime/base/settings.h"
#include "runtime/code/code_registry.h"
#include "runtime/code/method_events.h"
#include "runtime/code/tiers.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/linking/resolved_entry.h"
#include "runtime/core/linking/verification.h"
#include "runtime/core/loading/amendments.h"
#include "runtime/core/loading/defining.h"
#include "runtime/core/loading/loading_state.h"
#include "runtime/core/loading/unloading.h"
#include "runtime/core/loading/version_check.h"
#include "runtime/core/objects/objects.h"
#include "runtime/heap/heap.h"
#include "runtime/library/release.h"
#include "runtime/model/class_space.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/model/modules.h"
#include "runtime/threads/stopping.h"

namespace jkiln {
namespace {

using classfile::ClassFile;

constinit const KnownField redefinitionCount("java/lang/Class", "classRedefinedCount", "I");

// A version in a space of its own, which is unloaded unless the version is installed.
class NewVersion {
 public:
  explicit NewVersion(const Redefinition& redefinition)
      : class_(redefinition.klass),
        source_(redefinition.file),
        isTrusted_(redefinition.isTrusted),
        space_(*ClassSpace::createWithKeeper(class_->loader)),
        keeperRoot_(space_.newRoot({})) {}
  NewVersion(const NewVersion&) = delete;
  NewVersion& operator=(const NewVersion&) = delete;
  ~NewVersion() { space_.setKeeper(keeperRoot_); }

  Class* klass() const { return class_; }

  std::optional<RedefinitionError> prepare(Thread& thread) {
    const auto parsed = parse();
    if (!parsed) {
      return parsed.error().kind == classfile::ParseError::Kind::UnsupportedVersion
                 ? RedefinitionError::UnsupportedVersion
                 : RedefinitionError::BadFormat;
    }
    if (const std::optional<RedefinitionError> change = findIllegalChange(*class_->file, **parsed))
      return change;
    if (linkClass(thread, class_).threw() || (!isTrusted_ && verifyFile(thread, class_, **parsed).threw()) ||
        makeKeeper(thread).threw()) {
      const bool lacksMemory = isPending(thread, "java/lang/OutOfMemoryError");
      takeException(thread);
      return lacksMemory ? RedefinitionError::OutOfMemory : RedefinitionError::FailsVerification;
    }
    makePool(**parsed);
    return makeBodies();
  }

  // The world is stopped. False if the class has these very bytes already.
  bool install() {
    const RuntimePool& earlier = *class_->currentPool;
    if (std::ranges::equal(earlier.file->bytes, pool_->file->bytes) &&
        std::ranges::equal(earlier.retransformationBase, pool_->retransformationBase))
      return false;
    if (&earlier == class_->pool) keepFirstBodies();
    the<Loading>().supersededBytes += earlier.file->bytes.size();

    class_->currentPool = pool_;
    *class_->versionRoot = *keeperRoot_;
    class_->space->noteChangedRoot();
    the<LoadedClasses>().byFingerprint.remove(class_);
    class_->fingerprint = pool_->fingerprint;
    the<LoadedClasses>().byFingerprint.add(class_);
    for (size_t index = 0; index < class_->methods.size(); ++index) {
      replaceBody(class_->methods[index], *pool_->bodies[index]);
    }
    return true;
  }

 private:
  classfile::Allocator allocator() const { return classfile::Allocator::of(space_.arena()); }

  std::expected<const ClassFile*, classfile::ParseError> parse() const {
    const classfile::ParseOptions options{.expectedName = class_->name,
                                          .newestMajorVersion = jdkRelease().classFileVersion(),
                                          .previewEnabled = vmOptions().loading.enablePreview,
                                          .privileged = isPrivileged(class_->loader)};
    const auto parseCopy = [&](classfile::Bytes bytes) {
      return classfile::parseClassFile(allocator().copyArray(bytes), options, allocator());
    };
    auto given = parseCopy(source_.bytes);
    const auto amended = given ? amendClass(**given, class_->super, *class_->loader) : std::nullopt;
    return amended ? parseCopy(classfile::asBytes(*amended)) : given;
  }

  // Whatever keeps the version also keeps its class.
  Throws<> makeKeeper(Thread& thread) {
    const Ref keeper = TRY(newReferenceArray(thread, kObjectClass, 1));
    keeper->setElement(0, class_->mirror);
    *keeperRoot_ = keeper.get();
    space_.noteChangedRoot();
    return {};
  }

  void makePool(const ClassFile& file) {
    MetadataArena& arena = space_.arena();
    pool_ = arena.create<RuntimePool>(class_, &file,
                                      arena.allocateArray<ResolvedEntry>(file.pool.size()).data(), &space_);
    pool_->keeperRoot = keeperRoot_;
    pool_->retransformationBase = allocator().copyArray<uint8_t>(source_.retransformationBase);
    // The first version has settled the order of the methods, and the layout.
    const bool isAsAtFirst = std::ranges::equal(file.bytes, class_->file->bytes);
    uint64_t first = class_->pool->fingerprint;
    // Methods are matched by their whole names.
    if (class_->isNumbered && !isAsAtFirst) first = hashText(classfile::asText(class_->file->bytes), first);
    pool_->fingerprint = isAsAtFirst ? first : hashText(classfile::asText(file.bytes), first);
    const auto infos = arena.allocateArray<const classfile::MethodInfo*>(file.methods.size());
    for (const classfile::MethodInfo& info : file.methods) {
      infos[class_->findMethod(info.name, info.descriptor) - class_->methods.data()] = &info;
    }
    pool_->methodInfos = infos;
  }

  std::optional<RedefinitionError> makeBodies() {
    const auto bodies = space_.arena().allocateArray<const MethodBody*>(class_->methods.size());
    for (size_t index = 0; index < bodies.size(); ++index) {
      Method& method = class_->methods[index];
      const classfile::Code* code = &pool_->methodInfos[index]->code;
      const bool isAsAtFirst = isEquivalent(method.info->code, *class_->file, *code, *pool_->file);
      if (classfile::usesSubroutines(*code)) {
        const auto inlined = classfile::inlineSubroutines(*code, allocator());
        if (!inlined) return RedefinitionError::FailsVerification;
        code = space_.arena().create<classfile::Code>(*inlined);
      }
      bodies[index] = MethodBody::create(method, *code, *pool_);
      bodies[index]->isAltered = class_->pool->isTransformed || !isAsAtFirst;
    }
    pool_->bodies = bodies.data();
    return std::nullopt;
  }

  // For compilations that are under way, and would otherwise find the new ones.
  void keepFirstBodies() const {
    const auto bodies = arenaOf(class_).allocateArray<const MethodBody*>(class_->methods.size());
    std::ranges::transform(class_->methods, bodies.begin(), [](Method& method) { return &bodyOf(method); });
    class_->pool->bodies = bodies.data();
    class_->versionRoot = class_->space->newRoot({});
  }

  static void replaceBody(Method& method, const MethodBody& body) {
    method.body = &body;
    method.codeBytes = body.code.size();
    // The VM runs some of Math's methods as native ones, which is right only for the library's own code.
    if (method.kind == MethodKind::Native && body.code.size() != 0 && body.isAltered) {
      method.kind = MethodKind::Bytecode;
      method.native = nullptr;
      method.entry = tiers().stubs.interpreterEntry;
    }
    if (method.kind != MethodKind::Bytecode) return;
    method.profile.deoptimizations = 0;
    alertInterpreter(method);
  }

  Class* const class_;
  const TransformedClassFile& source_;
  const bool isTrusted_;
  ClassSpace& space_;
  Object** const keeperRoot_;
  RuntimePool* pool_ = nullptr;
};

// A subclass has cached the members that it inherits.
void dropReflectionCaches(const Class* redefined) {
  the<LoadedClasses>().forEachClass([&](const Class& klass) {
    if (klass.file == nullptr || klass.mirror == nullptr || !klass.isSubtypeOf(redefined)) return;
    setField<int32_t>(klass.mirrorHandle(), redefinitionCount,
                      getField<int32_t>(klass.mirror, redefinitionCount) + 1);
  });
}

// Only marking frees old versions, and redefining makes too little garbage to cause one.
bool makeRoom(Thread& thread) {
  // A version takes about eight times its file.
  constexpr size_t kLeastBytesToFree = 512 * kKiB;
  constexpr size_t kShareOfMetadata = 32;
  if (the<Loading>().supersededBytes >
      std::max(kLeastBytesToFree, MetadataArena::totalBytes() / kShareOfMetadata))
    the<Heap>().collectConcurrently(thread, "metadata", /*waits=*/true);
  const auto hasRoom = [] { return MetadataArena::totalBytes() <= vmOptions().loading.maxMetadataBytes; };
  if (!makeRoomForMetadata(thread, hasRoom).threw()) return true;
  takeException(thread);
  return false;
}

}  // namespace

std::expected<void, RedefinitionError> redefineClasses(
    Thread& thread, std::span<const Redefinition> redefinitions,
    const std::function<void(const StoppedWorld&)>& atThatMoment) {
  if (!makeRoom(thread)) return std::unexpected(RedefinitionError::OutOfMemory);
  std::deque<NewVersion> versions;
  for (const Redefinition& redefinition : redefinitions) {
    if (const std::optional<RedefinitionError> error = versions.emplace_back(redefinition).prepare(thread))
      return std::unexpected(*error);
  }
  {
    const StoppedWorld world(thread, "RedefineClasses");
    std::unordered_set<const Class*> changed;
    for (NewVersion& version : versions) {
      if (version.install()) changed.insert(version.klass());
      dropReflectionCaches(version.klass());
    }
    the<CodeRegistry>().withdraw(
        world, [&](const Method* method) { return changed.contains(method->holder); }, "redefined");
    atThatMoment(world);
  }
  for (const Redefinition& redefinition : redefinitions) {
    if (Event::enabled(EventKind::Redefined)) classEvent(EventKind::Redefined, *redefinition.klass).emit();
    if (letModuleReadAgents(thread, redefinition.klass).threw()) takeException(thread);
  }
  return {};
}

bool isObsolete(const MethodBody& body) {
  if (body.isCurrent()) return false;
  const MethodBody& current = bodyOf(*body.method);
  return !isEquivalent(body.code, *body.pool.file, current.code, *current.pool.file);
}

}  // namespace jkiln
