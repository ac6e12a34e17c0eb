#include "runtime/base/check.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "runtime/base/containment.h"

namespace jkiln {

void detail::fatal(fmt::string_view format, fmt::format_args arguments) {
  const std::string message = fmt::vformat(format, arguments);
  std::fprintf(stderr, "jkiln: internal error: %s\n", message.c_str());
  if (Containment* containment = Containment::current()) containment->abandon(message);
  std::abort();  // The handler of SIGABRT adds the stack.
}

void detail::checkFailed(const char* condition, const char* file, int line) {
  jkiln::fatal("{}:{}: check failed: {}", file, line, condition);
}

void exitForWantOfMemory(const char* purpose) {
  std::fprintf(stderr, "jkiln: the system refuses more memory for %s; see ulimit -v and -d\n", purpose);
  _exit(EXIT_FAILURE);
}

}  // namespace jkiln
