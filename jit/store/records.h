#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jit/facts/question.h"
#include "jit/facts/saved_profile.h"
#include "jit/ir/inlining.h"
#include "jit/ir/machine_code.h"

// The two kinds of record in the store. That of code is read only by the build that wrote it. That of a
// profile is part of the store's format.
namespace jkiln::jit {

// What code rests on: the facts, and by id what each thing that they name was.
struct Evidence {
  struct ClassEntry {
    uint64_t fingerprint = 0;
    ClassState leastState = ClassState::Loaded;
    std::string name;  // For the log.
  };

  std::vector<ClassEntry> classes;
  std::vector<uint64_t> methods;  // Fingerprints, as are the fields.
  std::vector<uint64_t> fields;
  std::vector<std::string> names;
  std::vector<Fact> facts;
};

struct StoredCode {
  Evidence evidence;
  MachineCode code;
  std::vector<uint8_t> inlining;  // Only the event log needs it, so it stays encoded.
};

std::vector<uint8_t> encodeCode(const Evidence& evidence, const MachineCode& code,
                                std::span<const InlineRecord> inlining);
std::optional<StoredCode> decodeCode(std::span<const uint8_t> bytes);
std::vector<InlineRecord> inliningOf(const StoredCode& stored);

std::vector<uint8_t> encodeProfile(const SavedProfile& profile);
std::optional<SavedProfile> decodeProfile(std::span<const uint8_t> bytes);

}  // namespace jkiln::jit
