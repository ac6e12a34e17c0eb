#pragma once

#include "runtime/base/options.h"
#include "runtime/base/part.h"
#include "runtime/base/throws.h"
#include "runtime/core/image/image_format.h"
#include "runtime/heap/global.h"

namespace jkiln {

// The boot image that this VM starts from, if there is one and the options allow it.
class BootImage : public Part<BootImage> {
 public:
  explicit BootImage(const Options& options);

  // Null without an image.
  const PreloadedClasses* classes() const { return header_ != nullptr ? &header_->classes : nullptr; }
  std::span<const ClassMemos::Memo> memos() const {
    return header_ != nullptr ? header_->memos : std::span<const ClassMemos::Memo>();
  }

  // Before any object is made. False if the heap has no memory for them.
  [[nodiscard]] bool restoreObjects();

  // The library's two hooks, in jdk.internal.misc.CDS.
  Throws<> restoreFieldsOf(Thread& thread, const Class* holder);
  Throws<> defineArchivedModules(Thread& thread);
  // Lets go of what the library has not asked for, and would not.
  Throws<> endBoot(Thread& thread);

 private:
  Throws<> applyModuleOptions(Thread& thread);

  const ImageHeader* header_ = nullptr;
  bool usesModuleGraph_ = false;
  Global roots_;
};

}  // namespace jkiln
