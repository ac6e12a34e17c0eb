#include "runtime/base/warning.h"

#include <unistd.h>

#include "runtime/base/os.h"

namespace jkiln {
namespace {

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): the process warns before it has a VM.
bool printsWarnings = true;

}  // namespace

void detail::warn(fmt::string_view format, fmt::format_args arguments) {
  if (printsWarnings)
    os::writeAll(STDERR_FILENO, "jkiln: warning: " + fmt::vformat(format, arguments) + "\n");
}

void setWarningsPrinted(bool arePrinted) { printsWarnings = arePrinted; }

}  // namespace jkiln
