#include "runtime/support/warning.h"

#include <unistd.h>

#include "runtime/support/os.h"

namespace jkiln {
namespace {

bool printsWarnings = true;

}  // namespace

void detail::warn(fmt::string_view format, fmt::format_args arguments) {
  if (printsWarnings)
    os::writeAll(STDERR_FILENO, "jkiln: warning: " + fmt::vformat(format, arguments) + "\n");
}

void setWarningsPrinted(bool arePrinted) { printsWarnings = arePrinted; }

}  // namespace jkiln
