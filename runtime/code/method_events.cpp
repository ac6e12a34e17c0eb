#include "runtime/code/method_events.h"

#include <string>

#include "runtime/model/loader.h"

namespace jkiln {

namespace {

void addLoader(Event& event, std::string_view key, const Class& klass) {
  if (!klass.loader->isBuiltIn()) event.add(key, klass.loader->description());
}

}  // namespace

Event classEvent(EventKind kind, const Class& klass) {
  Event event(kind);
  addLoader(event.add("class", klass.javaName()), "loader", klass);
  return event;
}

Event methodEvent(EventKind kind, const Method& method) {
  Event event(kind);
  addLoader(event.add("method", method.fullName()), "loader", *method.holder);
  return event;
}

void addMethod(Event& event, std::string_view key, const Method& method) {
  addLoader(event.add(key, method.fullName()), std::string(key) + "Loader", *method.holder);
}

}  // namespace jkiln
