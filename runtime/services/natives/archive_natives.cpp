// The hooks by which the library takes objects from a boot image.
#include "runtime/base/settings.h"
#include "runtime/core/image/boot_image.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {

namespace {

constexpr std::string_view kCds = "jdk/internal/misc/CDS";

// The library then sets its module graph aside for the image. It is never told that one is in use, for it
// would ask for lambdas too.
int32_t getConfigStatus(Thread& /*thread*/) {
  constexpr int32_t kIsDumpingStaticArchive = 1 << 2;
  return vmOptions().loading.bootImage == ImageMode::Create ? kIsDumpingStaticArchive : 0;
}

Throws<> initializeFromArchive(Thread& thread, Class* holder) {
  return the<BootImage>().restoreFieldsOf(thread, holder);
}

Throws<> defineArchivedModules(Thread& thread, Handle /*platformLoader*/, Handle /*systemLoader*/) {
  return the<BootImage>().defineArchivedModules(thread);
}

constexpr std::array kNatives = {
    native<getConfigStatus>(kCds, "getCDSConfigStatus"),
    native<constant<false>>(kCds, "isDumpingClassList0"),
    native<constant<false>>(kCds, "isDumpingArchive0"),
    native<constant<false>>(kCds, "isSharingEnabled0"),
    native<constant<0>>(kCds, "getRandomSeedForDumping"),
    native<initializeFromArchive>(kCds, "initializeFromArchive"),
    native<defineArchivedModules>(kCds, "defineArchivedModules"),
};
const NativeTable table(kNatives);

}  // namespace

}  // namespace jkiln
