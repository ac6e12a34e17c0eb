#include "jit/cache/compile_request.h"

namespace jkiln::jit {

Event eventAbout(EventKind kind, const CompileRequest& request) {
  Event event(kind);
  event.add("method", request.method->fullName()).add(request.level);
  if (request.isOsr()) event.add("osrBci", request.osrBci);
  return event;
}

}  // namespace jkiln::jit
