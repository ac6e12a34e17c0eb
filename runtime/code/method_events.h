#pragma once

#include <string_view>

#include "runtime/base/event_log.h"
#include "runtime/model/class.h"

namespace jkiln {

// How events name classes and methods. One of a custom loader is followed by that loader, so that those of
// one name are told apart: as `loader` after `class` or `method`, and else as in `calleeLoader`.

Event classEvent(EventKind kind, const Class& klass);
Event methodEvent(EventKind kind, const Method& method);
void addMethod(Event& event, std::string_view key, const Method& method);

}  // namespace jkiln
