#include "runtime/services/recorder/stack_filters.h"

#include <algorithm>

#include "runtime/library/string_object.h"
#include "runtime/model/method_body.h"
#include "runtime/services/recorder/jvm_natives.h"
#include "runtime/services/recorder/recorder.h"

namespace jkiln::jfr {

namespace {

std::optional<std::string> textIn(Handle array, int32_t index) {
  const Ref text = array->element(index);
  return text ? std::optional(toModifiedUtf8(text)) : std::nullopt;
}

int64_t registerFilter(Thread& /*thread*/, Handle classes, Handle methods) {
  std::vector<StackFilters::Pattern> patterns;
  for (int32_t index = 0; index < std::min(classes->length(), methods->length()); ++index) {
    patterns.emplace_back(textIn(classes, index), textIn(methods, index));
  }
  return the<Recorder>().stackFilters.add(std::move(patterns));
}

void unregisterFilter(Thread& /*thread*/, int64_t id) { the<Recorder>().stackFilters.remove(id); }

constexpr std::array kNatives = {
    jvmNative<registerFilter>("registerStackFilter"),
    jvmNative<unregisterFilter>("unregisterStackFilter"),
};
const NativeTable table(kNatives);

}  // namespace

int64_t StackFilters::add(std::vector<Pattern> patterns) {
  const MutexLock lock(mutex_);
  filters_[++lastId_] = std::move(patterns);
  return lastId_;
}

void StackFilters::remove(int64_t id) {
  const MutexLock lock(mutex_);
  filters_.erase(id);
}

void StackFilters::apply(int64_t id, std::vector<ProfiledFrame>& frames) {
  if (id <= 0) return;
  const MutexLock lock(mutex_);
  const auto filter = filters_.find(id);
  if (filter == filters_.end()) return;
  std::erase_if(frames, [&](const ProfiledFrame& frame) {
    const Method& method = *frame.body->method;
    return std::ranges::any_of(filter->second, [&](const Pattern& pattern) {
      return (!pattern.className || pattern.className == method.holder->name) &&
             (!pattern.methodName || pattern.methodName == method.name());
    });
  });
}

}  // namespace jkiln::jfr
