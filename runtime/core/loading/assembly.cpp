#include "runtime/core/loading/assembly.h"

#include <algorithm>
#include <bit>

#include "runtime/abi/elementary_functions.h"
#include "runtime/base/settings.h"
#include "runtime/core/linking/dispatch_tables.h"
#include "runtime/core/linking/resolved_entry.h"
#include "runtime/core/loading/field_layout.h"
#include "runtime/core/loading/supertypes.h"
#include "runtime/model/loader.h"
#include "runtime/model/runtime_pool.h"

namespace jkiln {
namespace {

using classfile::ClassFile;

// Their holder is set later: the size of a Class depends on the vtable that they make.
std::span<Method> createMethods(const ClassFile& file, MetadataArena& arena) {
  const std::span<Method> methods = arena.allocateArray<Method>(file.methods.size());
  for (size_t index = 0; index < methods.size(); ++index) {
    const classfile::MethodInfo& info = file.methods[index];
    const MethodKind kind = (info.flags & classfile::kAccNative) != 0     ? MethodKind::Native
                            : (info.flags & classfile::kAccAbstract) != 0 ? MethodKind::Abstract
                                                                          : MethodKind::Bytecode;
    describeMethod(*new (&methods[index]) Method, info, kind);
  }
  return methods;
}

void replaceElementaryFunctions(std::span<Method> methods) {
  for (Method& method : methods) {
    if (findElementaryFunction(method.name())) method.kind = MethodKind::Native;
  }
}

// See half_floats.h.
void replaceHalfConversions(std::span<Method> methods) {
  for (Method& method : methods) {
    if (method.name() == "floatToFloat16" || method.name() == "float16ToFloat")
      method.kind = MethodKind::Native;
  }
}

std::span<uint16_t> indexMethods(std::span<const Method> methods, MetadataArena& arena) {
  if (methods.empty()) return {};
  const std::span<uint16_t> index = arena.allocateArray<uint16_t>(std::bit_ceil(2 * methods.size()));
  for (size_t position = 0; position < methods.size(); ++position) {
    size_t row = methods[position].keyHash & (index.size() - 1);
    while (index[row] != 0) {
      row = (row + 1) & (index.size() - 1);
    }
    index[row] = position + 1;
  }
  return index;
}

std::span<Field> createFields(Class* klass, std::span<const classfile::FieldInfo> infos,
                              MetadataArena& arena) {
  if (infos.empty()) return {};
  const std::span<Field> fields = arena.allocateArray<Field>(infos.size());
  for (size_t index = 0; index < infos.size(); ++index) {
    new (&fields[index])
        Field{.info = &infos[index], .holder = klass, .type = classfile::typeOf(infos[index].descriptor)};
  }
  return fields;
}

// A boot image must not point into the VM.
std::span<const classfile::FieldInfo> copyInto(MetadataArena& arena,
                                               std::span<const classfile::FieldInfo> infos) {
  const std::span<classfile::FieldInfo> copies = classfile::Allocator::of(arena).copyArray(infos);
  for (classfile::FieldInfo& copy : copies) {
    copy.name = arena.copy(copy.name);
    copy.descriptor = arena.copy(copy.descriptor);
  }
  return copies;
}

Shape shapeOf(const Class* klass) {
  if (klass->loader->isBoot()) {
    if (klass->name == "java/lang/Class") return Shape::Mirror;
    if (klass->name == "java/lang/ref/SoftReference") return Shape::SoftReference;
    if (klass->name == "java/lang/ref/WeakReference") return Shape::WeakReference;
    if (klass->name == "java/lang/ref/FinalReference") return Shape::FinalReference;
    if (klass->name == "java/lang/ref/PhantomReference") return Shape::PhantomReference;
  }
  return klass->super != nullptr ? klass->super->shape : Shape::Instance;
}

// A finalizer that only returns is as good as none.
bool hasFinalizer(const Class* klass) {
  static const MethodKey kFinalize("finalize", "()V");
  const Method* own = klass->findMethod(kFinalize);
  if (own == nullptr || own->isStatic()) return klass->super != nullptr && klass->super->hasFinalizer;
  return own->codeBytes != 1;
}

}  // namespace

AssembledClass assembleClass(ClassSpace& space, MetadataArena& arena, const ClassFile& file,
                             Supertypes supertypes, std::string_view hiddenName) {
  Loader* loader = space.loader();
  const bool isHidden = !hiddenName.empty();
  const std::string_view name = isHidden ? hiddenName : file.name;

  // A stand-in that can be searched for methods, while the length of the real one's vtable is found.
  Class draft;
  draft.flags = file.flags;
  draft.super = supertypes.super;
  draft.package = loader->packageFor(packageNameOf(name));
  draft.methods = createMethods(file, arena);
  if (loader->isBoot() && name == "java/lang/Math") replaceElementaryFunctions(draft.methods);
  if (loader->isBoot() && name == "java/lang/Float") replaceHalfConversions(draft.methods);
  draft.methodIndex = indexMethods(draft.methods, arena);
  const VtablePlan vtable = planVtable(draft);

  Class* klass = space.draftClass(arena, vtable.rows.size());
  klass->flags = draft.flags;
  klass->super = draft.super;
  klass->package = draft.package;
  klass->methods = draft.methods;
  klass->methodIndex = draft.methodIndex;
  klass->file = &file;
  klass->interfaces = supertypes.interfaces;
  klass->isHidden = isHidden;
  klass->name =
      isHidden ? arena.copy(fmt::format("{}+{:#018x}", name, klass->self.address())) : arena.copy(name);
  klass->shape = shapeOf(klass);
  klass->hasFinalizer = vmOptions().loading.finalizes && hasFinalizer(klass);
  klass->isMagicAccessor = loader->kind() == LoaderKind::Reflection;
  auto* pool = arena.create<RuntimePool>(klass, &file,
                                         arena.allocateArray<ResolvedEntry>(file.pool.size()).data(), &space);
  klass->currentPool = klass->pool = pool;
  klass->fields = createFields(klass, file.fields, arena);
  if (loader->isBoot())
    klass->injectedFields = createFields(klass, copyInto(arena, injectedFieldsOf(klass->name)), arena);
  for (Method& method : klass->methods) {
    method.holder = klass;
  }

  layOutInstanceFields(*klass, arena);
  buildSupertypeTables(*klass, arena);
  std::ranges::copy(vtable.rows, klass->vtable());
  buildInterfaceTables(*klass, arena);
  return {.klass = klass, .pool = pool, .overriddenFinal = vtable.overriddenFinal};
}

}  // namespace jkiln
