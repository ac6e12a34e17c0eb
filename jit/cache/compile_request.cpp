#include "jit/cache/compile_request.h"

#include "runtime/code/method_events.h"

namespace jkiln::jit {

Event eventAbout(EventKind kind, const CompileRequest& request) {
  Event event = methodEvent(kind, *request.method);
  event.add(request.level);
  if (request.isOsr()) event.add("osrBci", request.osrBci);
  return event;
}

}  // namespace jkiln::jit
