#include "runtime/loading/fingerprints.h"

#include <xxhash.h>

#include <mutex>
#include <ranges>
#include <unordered_map>
#include <vector>

#include "classfile/opcodes.h"
#include "runtime/execution/stack_walk.h"
#include "runtime/loading/loader.h"

namespace jkiln {
namespace {

std::mutex indexMutex;
std::unordered_map<uint64_t, std::vector<Class*>> classesByFingerprint;  // Oldest first.

// The number that ends a generated name depends on the order in which classes were needed.
uint64_t hashWithoutSerialNumber(const classfile::ClassFile& file) {
  const std::string_view bytes = classfile::asText(file.bytes);
  const size_t nameStart = file.name.data() - bytes.data();
  const uint64_t before = hashText(bytes.substr(0, nameStart - sizeof(uint16_t)));
  const uint64_t name = hashText(file.name.substr(0, file.name.find_last_not_of("0123456789") + 1), before);
  return hashText(bytes.substr(nameStart + file.name.size()), name);
}

// Lambdas with the same bytes are told apart by the invokedynamic that each is made for.
uint64_t hashOfLinkingSite(const Thread& thread) {
  constexpr int kMostFrames = 32;
  StackWalk walk(thread);
  for (int depth = 0; depth < kMostFrames && !walk.done(); ++depth, walk.next()) {
    const Method& method = *walk.method();
    if (method.kind == MethodKind::Bytecode &&
        static_cast<classfile::Op>(method.code->bytes[walk.bci()]) == classfile::Op::InvokeDynamic) {
      return combineHashes(method.keyHash, walk.bci());
    }
  }
  return 0;
}

uint64_t hashOfDefinition(const Thread& thread, const Class& klass) {
  if (!klass.isHidden) return hashText(classfile::asText(klass.file->bytes));
  const bool isLambda = klass.name.contains("$$Lambda");
  return combineHashes(hashWithoutSerialNumber(*klass.file), isLambda ? hashOfLinkingSite(thread) : 0);
}

}  // namespace

uint64_t combineHashes(uint64_t first, uint64_t second) {
  return XXH3_64bits_withSeed(&second, sizeof second, first);
}

uint64_t hashText(std::string_view text, uint64_t seed) {
  return combineHashes(seed, XXH3_64bits(text.data(), text.size()));
}

void takeFingerprint(const Thread& thread, Class* klass) {
  if (klass->file == nullptr) {
    klass->fingerprint =
        klass->isArray() ? hashText("[", klass->component->fingerprint) : hashText(klass->name);
    return;
  }
  const LoaderKind kind = klass->loader->kind();
  const LoaderKind trust = kind == LoaderKind::Custom ? LoaderKind::Application : kind;
  uint64_t hash = combineHashes(hashOfDefinition(thread, *klass), std::to_underlying(trust));
  if (klass->super != nullptr) hash = combineHashes(hash, klass->super->fingerprint);
  for (const Class* interface : klass->interfaces) {
    hash = combineHashes(hash, interface->fingerprint);
  }
  klass->fingerprint = hash;
}

uint64_t fingerprintOf(const Method& method) {
  const uint64_t role = uint64_t{method.dispatchIndex} << 8 | std::to_underlying(method.kind);
  return hashText(method.descriptor(),
                  hashText(method.name(), combineHashes(method.holder->fingerprint, role)));
}

uint64_t fingerprintOf(const Field& field) {
  return combineHashes(field.holder->fingerprint, uint64_t{field.offset} << 1 | (field.isStatic() ? 1 : 0));
}

void indexByFingerprint(Class* klass) {
  const std::scoped_lock lock(indexMutex);
  classesByFingerprint[klass->fingerprint].push_back(klass);
}

void removeFromFingerprintIndex(const Class* klass) {
  const std::scoped_lock lock(indexMutex);
  const auto found = classesByFingerprint.find(klass->fingerprint);
  if (found == classesByFingerprint.end()) return;
  std::erase(found->second, klass);
  if (found->second.empty()) classesByFingerprint.erase(found);
}

Class* findByFingerprint(uint64_t fingerprint, const std::function<bool(const Class*)>& isWanted) {
  const std::scoped_lock lock(indexMutex);
  const auto found = classesByFingerprint.find(fingerprint);
  if (found == classesByFingerprint.end()) return nullptr;
  for (Class* klass : std::views::reverse(found->second)) {
    if (isWanted(klass)) return klass;
  }
  return nullptr;
}

Class* findByFingerprint(uint64_t fingerprint, const Loader* likeliest) {
  Class* own = findByFingerprint(fingerprint, [&](const Class* klass) { return klass->loader == likeliest; });
  return own != nullptr ? own : findByFingerprint(fingerprint, [](const Class* /*klass*/) { return true; });
}

}  // namespace jkiln
