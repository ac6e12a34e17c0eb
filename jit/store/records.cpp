#include "jit/store/records.h"

#include <algorithm>

#include "jit/store/archive.h"

// Archives find these by the namespace of the record.
namespace jkiln {

void transfer(auto& archive, SafepointTable& table) { table.transfer(archive); }

void transfer(auto& archive, Safepoint& safepoint) {
  archive(safepoint.returnOffset, safepoint.handlerOffset, safepoint.scope, safepoint.dataOffset);
}

void transfer(auto& archive, Scope& scope) { archive(scope.caller, scope.methodIndex, scope.bci); }

void transfer(auto& archive, NullFault& fault) { archive(fault.faultOffset, fault.handlerOffset); }

namespace jit {

void transfer(auto& archive, Relocation& relocation) {
  archive(relocation.offset, relocation.type, relocation.symbol.kind, relocation.symbol.index,
          relocation.addend);
}

void transfer(auto& archive, SourceMap& map) { map.transfer(archive); }

void transfer(auto& archive, MachineCode& code) {
  archive(code.bytes, code.relocations, code.externals, code.classes, code.methods, code.constants,
          code.safepoints, code.nullFaults, code.sourceMap);
}

void transfer(auto& archive, Fact& fact) {
  auto& [first, second, third] = fact.question.operands;
  archive(fact.question.kind, first, second, third, fact.answer);
}

void transfer(auto& archive, Evidence::ClassEntry& entry) {
  archive(entry.fingerprint, entry.leastState, entry.name);
}

void transfer(auto& archive, Evidence& evidence) {
  archive(evidence.classes, evidence.methods, evidence.fields, evidence.names, evidence.facts);
}

void transfer(auto& archive, InlineRecord& call) {
  auto frequencyBits = std::bit_cast<uint32_t>(call.frequency);
  archive(call.depth, call.bci, call.callee, call.verdict, frequencyBits, call.warmBytes, call.graphSize);
  if constexpr (std::same_as<decltype(archive), Decoder&>)
    call.frequency = std::bit_cast<float>(frequencyBits);
}

void transfer(auto& archive, StoredCode& stored) { archive(stored.evidence, stored.code, stored.inlining); }

// To change any of the rest is to change the store's format.
void transfer(auto& archive, SavedProfile::SeenClass& seen) { archive(seen.fingerprint, seen.count); }

void transfer(auto& archive, SavedProfile::Site& site) { archive(site.bci, site.counts, site.classes); }

void transfer(auto& archive, SavedProfile::SurveyedSite& site) {
  archive(site.key, site.counts, site.classes);
}

void transfer(auto& archive, SavedProfile::Failure& failure) { archive(failure.bci, failure.reason); }

void transfer(auto& archive, Credit& credit) {
  archive(credit.osrBci, credit.sampledMillis, credit.workMillis);
}

void transfer(auto& archive, SavedProfile& profile) {
  archive(profile.codeBytes, profile.calls, profile.loops, profile.reached, profile.sites, profile.failures,
          profile.credits);
  // A record that has nothing by calling context ends here, as all did before format 3.
  const auto hasContext = [](const SavedProfile::Failure& failure) {
    return failure.context != kEveryContext;
  };
  if (!archive.goesOn(!profile.surveyed.empty() || std::ranges::any_of(profile.failures, hasContext))) return;
  archive(profile.surveyed);
  for (SavedProfile::Failure& failure : profile.failures) {
    archive(failure.context);
  }
}

Blob encodeCode(const Evidence& evidence, const MachineCode& code, std::span<const InlineRecord> inlining) {
  return Encoder::encode(evidence, code, Encoder::encode(std::vector(inlining.begin(), inlining.end())));
}

std::vector<InlineRecord> inliningOf(const StoredCode& stored) {
  return Decoder::decode<std::vector<InlineRecord>>(stored.inlining).value_or(std::vector<InlineRecord>());
}

std::optional<StoredCode> decodeCode(std::span<const uint8_t> bytes) {
  return Decoder::decode<StoredCode>(bytes);
}

Blob encodeProfile(const SavedProfile& profile) { return Encoder::encode(profile); }

std::optional<SavedProfile> decodeProfile(std::span<const uint8_t> bytes) {
  std::optional<SavedProfile> profile = Decoder::decode<SavedProfile>(bytes);
  if (profile && profile->reached.size() != (profile->codeBytes + 7) / 8) profile.reset();
  return profile;
}

}  // namespace jit
}  // namespace jkiln
