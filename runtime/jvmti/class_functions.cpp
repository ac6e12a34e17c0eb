// The functions of JVMTI that describe classes.

#include "runtime/core/loading/loading.h"
#include "runtime/jvmti/function_table.h"
#include "runtime/library/class_object.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/threads/stopping.h"

namespace jkiln::jvmti {
namespace {

jclass refOf(Thread& thread, const Class* klass) {
  return static_cast<jclass>(newLocalRef(thread, klass->mirror));
}

// Each is followed by the arrays of it that have been made.
void addWithArrays(Thread& thread, std::vector<jclass>& all, const Class* klass) {
  for (; klass != nullptr; klass = klass->arrayClass) {
    if (!klass->isPrimitive()) all.push_back(refOf(thread, klass));
  }
}

void addPrimitiveArrays(Thread& thread, std::vector<jclass>& all) {
  for (const Class* primitive : the<LoadedClasses>().primitiveTypes) {
    addWithArrays(thread, all, primitive);
  }
}

jvmtiError getLoadedClasses(Environment& /*environment*/, Thread& thread, jint& count, jclass*& result) {
  std::vector<jclass> all;
  const StoppedWorld world(thread);
  the<LoadedClasses>().forEachClass([&](const Class& klass) {
    if (klass.isDefined) addWithArrays(thread, all, &klass);
  });
  addPrimitiveArrays(thread, all);
  return give(all, count, result);
}

jvmtiError getClassLoaderClasses(Environment& /*environment*/, Thread& thread, Handle loader, jint& count,
                                 jclass*& result) {
  std::vector<jclass> all;
  loaderOf(thread, loader)->classes.forEach([&](const Class* klass) { addWithArrays(thread, all, klass); });
  addPrimitiveArrays(thread, all);
  return give(all, count, result);
}

std::string signatureOf(const Class* klass) {
  if (klass->isArray()) return "[" + signatureOf(klass->component);
  if (klass->isPrimitive()) {
    constexpr std::string_view kLetters = "VZBCSIFJD";
    return {*std::ranges::find(kLetters, klass->type, [](char letter) { return classfile::typeOf(letter); })};
  }
  std::string name(klass->name);
  if (klass->isHidden) name[name.rfind('+')] = '.';
  return "L" + name + ";";
}

jvmtiError getClassSignature(Environment& /*environment*/, Thread& /*thread*/, Class* klass, char** signature,
                             char** generic) {
  if (signature != nullptr) *signature = giveText(signatureOf(klass));
  const std::string_view text =
      klass->file != nullptr ? klass->currentPool.load()->file->attributes.signature() : "";
  if (generic != nullptr) *generic = text.empty() ? nullptr : giveText(text);
  return kOk;
}

jvmtiError getClassStatus(Environment& /*environment*/, Thread& /*thread*/, Class* klass, jint& status) {
  const ClassState state = klass->state;
  if (klass->file == nullptr) {
    status = klass->isArray() ? JVMTI_CLASS_STATUS_ARRAY : JVMTI_CLASS_STATUS_PRIMITIVE;
  } else {
    status = (state != ClassState::Loaded ? JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED : 0) |
             (state == ClassState::Initialized ? JVMTI_CLASS_STATUS_INITIALIZED : 0) |
             (state == ClassState::Failed ? JVMTI_CLASS_STATUS_ERROR : 0);
  }
  return kOk;
}

jvmtiError getClassModifiers(Environment& /*environment*/, Thread& /*thread*/, Class* klass,
                             jint& modifiers) {
  modifiers = findModifiers(klass) | (klass->file != nullptr ? klass->flags & classfile::kAccSuper : 0);
  return kOk;
}

jvmtiError getClassLoader(Environment& /*environment*/, Thread& thread, Class* klass, jobject& loader) {
  loader = newLocalRef(thread, klass->loader->object().get());
  return kOk;
}

jvmtiError isInterface(Environment& /*environment*/, Thread& /*thread*/, Class* klass, jboolean& result) {
  result = static_cast<jboolean>(klass->isInterface());
  return kOk;
}

jvmtiError isArrayClass(Environment& /*environment*/, Thread& /*thread*/, Class* klass, jboolean& result) {
  result = static_cast<jboolean>(klass->isArray());
  return kOk;
}

// What `make` gives for each of the items. An array or a primitive type has none.
template <typename Items, typename Make, typename Result>
jvmtiError giveDeclared(const Class* klass, const Items& items, Make make, jint& count, Result*& result) {
  if (klass->file == nullptr) return give({}, count, result);
  if (klass->state == ClassState::Loaded) return JVMTI_ERROR_CLASS_NOT_PREPARED;
  std::vector<Result> all(items.size());
  std::ranges::transform(items, all.begin(), make);
  return give(all, count, result);
}

jvmtiError getClassMethods(Environment& /*environment*/, Thread& /*thread*/, Class* klass, jint& count,
                           jmethodID*& result) {
  return giveDeclared(
      klass, klass->methods, [](const Method& method) { return jkiln::idOf(&method); }, count, result);
}

jvmtiError getClassFields(Environment& /*environment*/, Thread& /*thread*/, Class* klass, jint& count,
                          jfieldID*& result) {
  return giveDeclared(
      klass, klass->fields, [](const Field& field) { return jkiln::idOf(&field); }, count, result);
}

jvmtiError getImplementedInterfaces(Environment& /*environment*/, Thread& thread, Class* klass, jint& count,
                                    jclass*& result) {
  return giveDeclared(
      klass, klass->interfaces, [&](const Class* interface) { return refOf(thread, interface); }, count,
      result);
}

const classfile::ClassFile* currentFileOf(const Class* klass) {
  return klass->file != nullptr ? klass->currentPool.load()->file : nullptr;
}

jvmtiError getClassVersionNumbers(Environment& /*environment*/, Thread& /*thread*/, Class* klass, jint& minor,
                                  jint& major) {
  const classfile::ClassFile* file = currentFileOf(klass);
  if (file == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  minor = file->minorVersion;
  major = file->majorVersion;
  return kOk;
}

jvmtiError getSourceFileName(Environment& /*environment*/, Thread& /*thread*/, Class* klass, char*& result) {
  const classfile::ClassFile* file = currentFileOf(klass);
  if (file == nullptr || file->sourceFile.empty()) return JVMTI_ERROR_ABSENT_INFORMATION;
  result = giveText(file->sourceFile);
  return kOk;
}

jvmtiError getSourceDebugExtension(Environment& /*environment*/, Thread& /*thread*/, Class* klass,
                                   char*& result) {
  const classfile::ClassFile* file = currentFileOf(klass);
  const std::optional<classfile::Bytes> text =
      file != nullptr ? file->attributes.find("SourceDebugExtension") : std::nullopt;
  if (!text) return JVMTI_ERROR_ABSENT_INFORMATION;
  result = giveText(classfile::asText(*text));
  return kOk;
}

jvmtiError getConstantPool(Environment& /*environment*/, Thread& /*thread*/, Class* klass, jint& count,
                           jint& byteCount, unsigned char*& result) {
  const classfile::ClassFile* file = currentFileOf(klass);
  if (file == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  count = static_cast<jint>(file->pool.size());
  byteCount = static_cast<jint>(file->poolBytes.size());
  result = give<unsigned char>(file->poolBytes);
  return kOk;
}

}  // namespace

void addClassFunctions(jvmtiInterface_1_& table) {
  bind<getLoadedClasses, When::Live>(table.GetLoadedClasses);
  bind<getClassLoaderClasses, When::Live>(table.GetClassLoaderClasses);
  bind<getClassSignature, When::StartOrLive>(table.GetClassSignature);
  bind<getClassStatus, When::StartOrLive>(table.GetClassStatus);
  bind<getClassModifiers, When::StartOrLive>(table.GetClassModifiers);
  bind<getClassLoader, When::StartOrLive>(table.GetClassLoader);
  bind<isInterface, When::StartOrLive>(table.IsInterface);
  bind<isArrayClass, When::StartOrLive>(table.IsArrayClass);
  bind<getClassMethods, When::StartOrLive>(table.GetClassMethods);
  bind<getClassFields, When::StartOrLive>(table.GetClassFields);
  bind<getImplementedInterfaces, When::StartOrLive>(table.GetImplementedInterfaces);
  bind<getClassVersionNumbers, When::StartOrLive>(table.GetClassVersionNumbers);
  bind<getSourceFileName, When::StartOrLive, Capability::GetSourceFileName>(table.GetSourceFileName);
  bind<getSourceDebugExtension, When::StartOrLive, Capability::GetSourceDebugExtension>(
      table.GetSourceDebugExtension);
  bind<getConstantPool, When::StartOrLive, Capability::GetConstantPool>(table.GetConstantPool);
}

}  // namespace jkiln::jvmti
