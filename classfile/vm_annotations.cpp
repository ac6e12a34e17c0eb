#include "classfile/vm_annotations.h"

#include <array>
#include <utility>

namespace jkiln::classfile {
namespace {

constexpr auto kAnnotationTypes = std::to_array<std::pair<std::string_view, VmAnnotation>>({
    {"Ljdk/internal/vm/annotation/ForceInline;", VmAnnotation::ForceInline},
    {"Ljdk/internal/vm/annotation/DontInline;", VmAnnotation::DontInline},
    {"Ljdk/internal/vm/annotation/Hidden;", VmAnnotation::Hidden},
    {"Ljdk/internal/reflect/CallerSensitive;", VmAnnotation::CallerSensitive},
    {"Ljdk/internal/vm/annotation/IntrinsicCandidate;", VmAnnotation::IntrinsicCandidate},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", VmAnnotation::LambdaFormCompiled},
    {"Ljava/lang/invoke/InjectedProfile;", VmAnnotation::InjectedProfile},
    {"Ljdk/internal/vm/annotation/ReservedStackAccess;", VmAnnotation::ReservedStackAccess},
    {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", VmAnnotation::Scoped},
    {"Ljdk/internal/vm/annotation/Stable;", VmAnnotation::Stable},
    {"Ljdk/internal/vm/annotation/Contended;", VmAnnotation::Contended},
    {"Ljdk/internal/ValueBased;", VmAnnotation::ValueBased},
    {"Ljdk/internal/vm/annotation/ChangesCurrentThread;", VmAnnotation::ChangesCurrentThread},
});

// Bounds the recursion on a hostile file.
constexpr int kMaxNesting = 32;

bool skipElementValue(ByteReader& reader, int depth);

// What follows an annotation's type (JVMS 4.7.16).
bool skipElements(ByteReader& reader, int depth) {
  for (uint32_t remaining = reader.u2(); remaining > 0; --remaining) {
    reader.skip(2);
    if (!skipElementValue(reader, depth)) return false;
  }
  return !reader.truncated();
}

bool skipElementValue(ByteReader& reader, int depth) {
  if (depth > kMaxNesting) return false;
  switch (reader.u1()) {
    case 'e': reader.skip(4); break;
    case '@': reader.skip(2); return skipElements(reader, depth + 1);
    case '[':
      for (uint32_t remaining = reader.u2(); remaining > 0; --remaining) {
        if (!skipElementValue(reader, depth + 1)) return false;
      }
      break;
    default: reader.skip(2); break;
  }
  return !reader.truncated();
}

}  // namespace

VmAnnotations readVmAnnotations(Bytes attribute, const ConstantPool& pool) {
  VmAnnotations found;
  ByteReader reader(attribute);
  for (uint32_t remaining = reader.u2(); remaining > 0; --remaining) {
    const std::string_view type = pool.utf8(reader.u2());
    for (const auto& [descriptor, annotation] : kAnnotationTypes) {
      if (type == descriptor) found.add(annotation);
    }
    if (!skipElements(reader, 0)) break;
  }
  return found;
}

}  // namespace jkiln::classfile
