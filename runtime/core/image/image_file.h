#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "classfile/module_image.h"
#include "runtime/core/image/image_format.h"

namespace jkiln {

// The boot image of a JDK's home, as a file. An error is a few words that say why.

std::string imagePathIn(const std::string& javaHome);

// Maps it for good. One that is damaged, or is for another build or library, is removed, so that the launcher
// makes another.
std::expected<const ImageHeader*, std::string> mapImage(const std::string& javaHome);

// `bytes` start with an ImageHeader, whose label and checksum this fills in. Others see all of the file or
// none.
std::expected<void, std::string> writeImage(const std::string& javaHome, std::string bytes);

// For ImageHeader::sourceHash.
uint64_t hashOfClasses(const classfile::ModuleImage& modules, std::string_view lines);

}  // namespace jkiln
