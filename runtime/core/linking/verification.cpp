#include "runtime/core/linking/verification.h"

#include <algorithm>
#include <vector>

#include "classfile/verifier.h"
#include "runtime/base/event_log.h"
#include "runtime/base/hashing.h"
#include "runtime/code/method_events.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/loading/class_memos.h"
#include "runtime/core/loading/loading.h"
#include "runtime/model/runtime_pool.h"

namespace jkiln {

namespace {

// All that a verifier can have learnt of the classes that it has met, as one number: their files, which of
// them are the same class, and which share the package of the one that it verifies.
class Acquaintance {
 public:
  explicit Acquaintance(const Class* verified) : package_(verified->package) { meet(verified); }

  uint64_t digest() const { return digest_; }

  void meet(const Class* klass) {
    for (; klass != nullptr; klass = klass->super) {
      const size_t number = std::ranges::find(classes_, klass) - classes_.begin();
      digest_ = combineHashes(digest_, number);
      if (number != classes_.size()) return;
      classes_.push_back(klass);
      uint64_t identity = klass->pool != nullptr ? klass->pool->fingerprint : klass->fingerprint.load();
      // The verifier goes by names.
      if (klass->isNumbered) identity = hashText(classfile::asText(klass->file->bytes), identity);
      digest_ = combineHashes(digest_, identity ^ (klass->package == package_ ? 1 : 0));
    }
  }

 private:
  const Package* const package_;
  std::vector<const Class*> classes_;
  uint64_t digest_ = 0;
};

class LoadedHierarchy final : public classfile::ClassHierarchy {
 public:
  LoadedHierarchy(Thread& thread, Class* klass, const classfile::ClassFile& file)
      : thread_(thread), class_(klass), file_(file) {}

  LoadedClass current() override { return {.file = &file_, .handle = class_}; }
  LoadedClass load(std::string_view name) override {
    Class* loaded = loadClass(thread_, class_->loader, name).value();
    if (loaded != nullptr && std::ranges::count(loaded_, loaded) == 0) loaded_.push_back(loaded);
    return wrap(loaded);
  }
  LoadedClass superclassOf(LoadedClass loaded) override { return wrap(unwrap(loaded)->super); }
  bool isInCurrentPackage(LoadedClass loaded) override { return unwrap(loaded)->package == class_->package; }

  Throws<> verify() {
    using Kind = classfile::VerifyError::Kind;
    const auto result = classfile::verifyClass(file_, *this);
    if (result) return {};
    if (result.error().kind == Kind::HierarchyFailed) return Thrown{};
    return throwNew(
        thread_, result.error().kind == Kind::Verify ? "java/lang/VerifyError" : "java/lang/ClassFormatError",
        result.error().message);
  }

  // Each class that was loaded, after the verified one itself: its name, under the digest up to it.
  std::string memo() const {
    Acquaintance acquaintance(class_);
    std::string steps;
    ClassMemos::append(steps, {acquaintance.digest(), ""});
    for (const Class* loaded : loaded_) {
      acquaintance.meet(loaded);
      ClassMemos::append(steps, {acquaintance.digest(), loaded->name});
    }
    return steps;
  }

 private:
  static LoadedClass wrap(Class* klass) {
    return {.file = klass != nullptr ? klass->file : nullptr, .handle = klass};
  }
  static const Class* unwrap(LoadedClass loaded) { return static_cast<const Class*>(loaded.handle); }

  Thread& thread_;
  Class* class_;
  const classfile::ClassFile& file_;
  std::vector<const Class*> loaded_;
};

// False at the first difference. Up to there the verifier would have done just the same.
Throws<bool> repeat(Thread& thread, const Class* klass, std::string_view memo) {
  Acquaintance acquaintance(klass);
  for (const auto [digest, name] : ClassMemos::split(memo)) {
    if (!name.empty()) acquaintance.meet(TRY(loadClass(thread, klass->loader, name)));
    if (acquaintance.digest() != digest) return false;
  }
  return true;
}

}  // namespace

Throws<> verifyClass(Thread& thread, Class* klass) {
  ClassMemos& memos = the<ClassMemos>();
  const uint64_t fingerprint = klass->pool->fingerprint;
  const std::optional<std::string_view> earlier = memos.find(fingerprint);
  const bool isRepeated = earlier && TRY(repeat(thread, klass, *earlier));
  if (!isRepeated) {
    LoadedHierarchy hierarchy(thread, klass, *klass->file);
    TRY(hierarchy.verify());
    // The fingerprint of a hidden class leaves out some of its bytes.
    if (memos.isRecording() && !klass->isHidden) memos.note(fingerprint, hierarchy.memo());
  }
  if (Event::enabled(EventKind::Verified))
    classEvent(EventKind::Verified, *klass).add("stored", isRepeated).emit();
  return {};
}

Throws<> verifyFile(Thread& thread, Class* klass, const classfile::ClassFile& file) {
  return LoadedHierarchy(thread, klass, file).verify();
}

}  // namespace jkiln
