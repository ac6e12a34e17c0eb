#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "classfile/class_file.h"
#include "runtime/model/class.h"

namespace jkiln {

// The few classes to which the VM makes changes of its own as it defines them.

// The file as amended, or nothing if it stays as it is, as one that has been amended does.
std::optional<std::string> amendClass(const classfile::ClassFile& file, const Class* super,
                                      const Loader& loader);

// The Flight Recorder's library expects each concrete event class to have fields for its times, methods whose
// code it can replace, and this static field for its settings. Null for any other class.
const Field* eventSettingsOf(const Class& klass);

// jlink asks this method for the image that it has just written. It becomes a native one, so that the VM can
// put itself into the image, and its code moves to the second name.
inline constexpr std::string_view kImageBuilder = "jdk/tools/jlink/builder/DefaultImageBuilder";
inline constexpr std::string_view kImageGetter = "getExecutableImage";
inline constexpr std::string_view kOriginalImageGetter = "getUnfinishedImage";
inline constexpr std::string_view kImageGetterType = "()Ljdk/tools/jlink/internal/ExecutableImage;";

}  // namespace jkiln
