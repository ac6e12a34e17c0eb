#include "runtime/core/loading/field_layout.h"

#include <algorithm>

#include "runtime/base/alignment.h"
#include "runtime/library/release.h"

namespace jkiln {
namespace {

using classfile::FieldInfo;
using classfile::Type;

// A cache line, on each side of what is marked @Contended.
constexpr uint32_t kContentionPaddingBytes = 64;

constexpr std::array kClassFields = {
    FieldInfo{.name = "protectionDomain", .descriptor = "Ljava/security/ProtectionDomain;"},
    FieldInfo{.name = "signers", .descriptor = "Ljava/lang/Object;"},
    FieldInfo{.name = "vmmodifiers", .descriptor = "I"}};
constexpr std::array kClassLoaderFields = {FieldInfo{.name = "vmloader", .descriptor = "J"}};
constexpr std::array kThreadFields = {FieldInfo{.name = "vmagents", .descriptor = "J"}};
constexpr std::array kModuleFields = {FieldInfo{.name = "vmmodule", .descriptor = "I"}};
constexpr std::array kMemberNameFields = {FieldInfo{.name = "vmtarget", .descriptor = "I"}};
constexpr std::array kCallSiteFields = {FieldInfo{.name = "vmassumption", .descriptor = "I"},
                                        FieldInfo{.name = "vmchanges", .descriptor = "I"}};

constexpr std::array kStackChunkFields = {
    FieldInfo{.name = "vmwords", .descriptor = "[J"},
    FieldInfo{.name = "vmreferences", .descriptor = "[Ljava/lang/Object;"},
    FieldInfo{.name = "vmlockword", .descriptor = "I"}, FieldInfo{.name = "vmwait", .descriptor = "J"}};

bool isContended(const Field& field) {
  return field.info->vmAnnotations.has(classfile::VmAnnotation::Contended);
}

// Places the fields that `chosen` accepts, and returns the run of their references.
template <typename Predicate>
ReferenceRun placeFields(Class& klass, FieldPacker& packer, Predicate chosen) {
  const auto forEachChosen = [&](auto visit) {
    for (const std::span<Field> fields : {klass.fields, klass.injectedFields}) {
      for (Field& field : fields) {
        if (chosen(field)) visit(field);
      }
    }
  };

  ReferenceRun run{};
  forEachChosen([&](Field& field) {
    if (field.type != Type::Reference) return;
    field.offset = packer.append(sizeof(Narrow), 1);
    if (run.count++ == 0) run.offset = field.offset;
  });
  for (uint32_t bytes = sizeof(uint64_t); bytes != 0; bytes /= 2) {
    forEachChosen([&](Field& field) {
      if (field.type != Type::Reference && fieldBytes(field.type) == bytes)
        field.offset = packer.place(bytes);
    });
  }
  return run;
}

void addReferences(Class& klass, ReferenceRun run, MetadataArena& arena) {
  if (run.count == 0) return;
  std::span<const ReferenceRun> kept = klass.references;
  if (!kept.empty() && kept.back().offset + (kept.back().count * sizeof(Narrow)) == run.offset) {
    run = {.offset = kept.back().offset, .count = kept.back().count + run.count};
    kept = kept.first(kept.size() - 1);
  }
  const std::span<ReferenceRun> runs = arena.allocateArray<ReferenceRun>(kept.size() + 1);
  std::ranges::copy(kept, runs.begin());
  runs.back() = run;
  klass.references = runs;
}

}  // namespace

void layOutInstanceFields(Class& klass, MetadataArena& arena) {
  FieldPacker& packer = klass.packer;
  packer = klass.super != nullptr ? klass.super->packer : FieldPacker(kHeaderBytes);
  if (klass.super != nullptr) klass.references = klass.super->references;
  if (klass.shape == Shape::Mirror) JKILN_CHECK(packer.place(sizeof(uint32_t)) == kMirroredClassOffset);

  // Only the boot loader can define a class of this name.
  Field* referent =
      klass.name == "java/lang/ref/Reference" ? klass.findField("referent", "Ljava/lang/Object;") : nullptr;
  if (referent != nullptr) referent->offset = packer.place(sizeof(Narrow));

  const bool isPadded = klass.file->vmAnnotations.has(classfile::VmAnnotation::Contended);
  const bool hasPaddedFields = std::ranges::any_of(klass.fields, isContended);
  const auto isOrdinary = [&](const Field& field) {
    return !field.isStatic() && !isContended(field) && &field != referent;
  };
  const auto isPaddedField = [](const Field& field) { return !field.isStatic() && isContended(field); };

  if (isPadded) packer.pad(kContentionPaddingBytes);
  addReferences(klass, placeFields(klass, packer, isOrdinary), arena);
  if (hasPaddedFields) {
    packer.pad(kContentionPaddingBytes);
    addReferences(klass, placeFields(klass, packer, isPaddedField), arena);
  }
  if (isPadded || hasPaddedFields) packer.pad(kContentionPaddingBytes);
  klass.instanceBytes = alignObject(packer.end());
}

void layOutStaticFields(Class& klass, uint32_t start) {
  FieldPacker packer(start);
  klass.staticReferences = placeFields(klass, packer, [](const Field& field) { return field.isStatic(); });
  klass.mirrorBytes = alignObject(packer.end());
}

std::span<const FieldInfo> injectedFieldsOf(std::string_view className) {
  if (className == "java/lang/Class" && !jdkRelease().declaresClassFields) return kClassFields;
  if (className == "java/lang/ClassLoader") return kClassLoaderFields;
  if (className == "java/lang/Thread") return kThreadFields;
  if (className == "java/lang/Module") return kModuleFields;
  if (className == "java/lang/invoke/MemberName") return kMemberNameFields;
  if (className == "java/lang/invoke/ResolvedMethodName") return kMemberNameFields;
  if (className == "java/lang/invoke/CallSite") return kCallSiteFields;
  if (className == "jdk/internal/vm/StackChunk") return kStackChunkFields;
  return {};
}

}  // namespace jkiln
