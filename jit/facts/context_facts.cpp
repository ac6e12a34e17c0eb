// What VmFacts says of an instruction in its calling context.

#include <algorithm>
#include <ranges>

#include "jit/facts/vm_facts.h"
#include "jit/ir/ir.h"
#include "runtime/base/hashing.h"
#include "runtime/model/class_space.h"
#include "runtime/model/method_body.h"
#include "runtime/model/runtime_pool.h"

namespace jkiln::jit {

namespace {

uint64_t siteKey(uint64_t chain, Surveyed what) { return combineHashes(chain, std::to_underlying(what)); }

bool hasFailedForSomeCaller(const MethodBody* body, const SavedProfile* saved, uint32_t bci,
                            DeoptReason reason) {
  const auto isIt = [&](const auto& failure) { return failure.bci == bci && failure.reason == reason; };
  for (const MethodBody::Failure* failure = body != nullptr ? body->failures.load() : nullptr;
       failure != nullptr; failure = failure->next) {
    if (isIt(*failure)) return true;
  }
  return saved != nullptr && std::ranges::any_of(saved->failures, isIt);
}

}  // namespace

uint64_t VmFacts::keyOf(const Context& context, uint32_t mostFrames) {
  uint64_t key = contextKey(*inquiry_[context.method], context.bci, kEveryContext);
  for (const FrameState* frame = context.callers; frame != nullptr && --mostFrames != 0;
       frame = frame->caller) {
    key = contextKey(*inquiry_[frame->method], frame->bci, key);
  }
  return key;
}

bool VmFacts::hasFailedIn(const Context& context, DeoptReason reason) {
  const MethodBody* body = inquiry_.bodyIfMade(context.method);
  const SavedProfile* saved = savedProfileOf(context.method);
  if (!hasFailedForSomeCaller(body, saved, context.bci, reason)) return false;
  // The root's caller may be the one.
  if (context.callers == nullptr && reason != DeoptReason::ContextGuess) return true;
  if (hasFailed(context.method, context.bci, reason)) return true;
  const uint32_t frames = framesBlamedFor(reason);
  if (frames == 0) return false;
  const SavedProfile::Failure failure{context.bci, reason, keyOf(context, frames)};
  return (body != nullptr && body->hasFailed(context.bci, reason, failure.context)) ||
         (saved != nullptr && std::ranges::count(saved->failures, failure) != 0);
}

VmFacts::Findings VmFacts::findSurveyed(const Context& context, Surveyed what) {
  const uint64_t key = siteKey(keyOf(context), what);
  Findings found;
  for (const Survey* survey = inquiry_.bodyOf(Inquiry::kRoot).surveys; survey != nullptr;
       survey = survey->older) {
    if (const Survey::Site* site = survey->find(key)) found.live.push_back(site);
  }
  if (const SavedProfile* saved = savedProfileOf(Inquiry::kRoot)) found.saved = saved->surveyedAt(key);
  return found;
}

std::vector<uint32_t> VmFacts::surveyedCounts(const Context& context, Surveyed what) {
  const Findings found = findSurveyed(context, what);
  SavedProfile::Tally sum = found.saved != nullptr ? *found.saved : SavedProfile::Tally();
  for (const Survey::Site* site : found.live) {
    sum.add(SavedProfile::Tally::of(*site));
  }
  return sum.counts;
}

SeenTypes VmFacts::surveyedTypes(const Context& context) {
  const Findings found = findSurveyed(context, Surveyed::Classes);
  std::vector<const TypeProfile*> live(found.live.size());
  std::ranges::transform(found.live, live.begin(), [](const Survey::Site* site) {
    return LowPointer<TypeProfile>::fromAddress(site->address);
  });
  return sumOfTypes(live, found.saved, Inquiry::kRoot);
}

int32_t VmFacts::newCounters(const Context& context, Surveyed what, uint32_t count) {
  const uint64_t key = siteKey(keyOf(context), what);
  const auto [entry, isNew] = newSurvey_.try_emplace(key);
  if (isNew) {
    const Containment::Pause pause;
    ClassSpace& space = *inquiry_.bodyOf(Inquiry::kRoot).pool.space;
    const uint32_t address =
        what == Surveyed::Classes
            ? LowPointer(space.newTypeProfile()).address()
            : LowPointer(static_cast<uint32_t*>(space.arena().allocate(count * sizeof(uint32_t)))).address();
    entry->second = {key, address, count};
  }
  return static_cast<int32_t>(entry->second.address);
}

void VmFacts::publishSurvey() {
  if (newSurvey_.empty()) return;
  const MethodBody& body = inquiry_.bodyOf(Inquiry::kRoot);
  MetadataArena& arena = body.pool.space->arena();
  auto* sites = static_cast<Survey::Site*>(arena.allocate(newSurvey_.size() * sizeof(Survey::Site)));
  std::ranges::copy(newSurvey_ | std::views::values, sites);
  auto* survey = arena.create<Survey>(body.surveys.load(), std::span(sites, newSurvey_.size()));
  while (!body.surveys.compare_exchange_weak(survey->older, survey)) {
  }
}

}  // namespace jkiln::jit
