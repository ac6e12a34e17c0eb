#include "runtime/core/bootstraps/form_memos.h"

#include "runtime/base/hashing.h"
#include "runtime/base/settings.h"
#include "runtime/core/bootstraps/form_shape.h"
#include "runtime/core/bootstraps/known_bootstraps.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/linking/dispatch_tables.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/linking/linking_state.h"
#include "runtime/core/linking/member_names.h"
#include "runtime/core/loading/class_memos.h"
#include "runtime/core/loading/defining.h"
#include "runtime/core/objects/strings.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {

namespace {

constexpr std::string_view kGenerator = "java/lang/invoke/InvokerBytecodeGenerator";
constexpr std::string_view kGenerate = "generateCustomizedCode";
constexpr std::string_view kFunction = "java/lang/invoke/LambdaForm$NamedFunction";
constexpr std::string_view kSpeciesPrefix = "java/lang/invoke/BoundMethodHandle$Species_";

constinit const KnownClass generatorClass(kGenerator);
constinit const KnownClass specializerClass("java/lang/invoke/ClassSpecializer$Factory");
constinit const KnownClass objectArrayClass("[Ljava/lang/Object;");
constinit const KnownClass listClass("java/util/List");
constinit const KnownField classDataField("java/lang/Class", "classData", "Ljava/lang/Object;");
constinit const KnownMethod generate(
    kGenerator, kGenerate,
    "(Ljava/lang/invoke/LambdaForm;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/MemberName;");
constinit const KnownMethod resolveInvokerMember(
    kGenerator, "resolveInvokerMember",
    "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/MemberName;");
constinit const KnownClass functionClass(kFunction);
constinit const KnownField resolvedHandleField(kFunction, "resolvedHandle",
                                               "Ljava/lang/invoke/MethodHandle;");
constinit const KnownMethod resolvedHandle(kFunction, "resolvedHandle", "()Ljava/lang/invoke/MethodHandle;");
constinit const KnownMethod listOf("java/util/List", "of", "([Ljava/lang/Object;)Ljava/util/List;");
constinit const KnownMethod listToArray("java/util/List", "toArray", "()[Ljava/lang/Object;");

// The parts of a form's memo. The last is repeated for each object of the class data, under its place in the
// form's shape.
constexpr size_t kBytes = 0;
constexpr size_t kClassName = 1;
constexpr size_t kMethodName = 2;
constexpr size_t kFirstDatum = 3;
// The key of the first part.
enum class ClassData : uint8_t { Bare, Listed };

bool mayStandInFor(const KnownClass& generator) {
  const Class* klass = generator.ifLoaded();
  return vmOptions().loading.linksKnownBootstraps && klass != nullptr && isAsShipped(*klass);
}

uint64_t keyOf(const FormShape& shape) {
  return combineHashes(generatorClass.ifLoaded()->fingerprint, shape.hash);
}

std::optional<uint64_t> keyOfSpecies(std::string_view className) {
  if (!className.starts_with(kSpeciesPrefix) || !mayStandInFor(specializerClass)) return std::nullopt;
  return hashText(className, specializerClass.ifLoaded()->fingerprint);
}

// A datum is an object of the shape, or the handle of a function there, which is resolved at first need.
uint64_t placeOf(size_t index, bool isOfFunction) { return 2 * index + (isOfFunction ? 1 : 0); }

std::optional<uint64_t> findDatum(const FormShape& shape, Ref datum) {
  for (size_t index = 0; index < shape.objects.size(); ++index) {
    const Ref object = shape.objects[index].get();
    if (object == datum) return placeOf(index, false);
    if (functionClass.isInstance(object) && getField(object, resolvedHandleField) == datum)
      return placeOf(index, true);
  }
  return std::nullopt;
}

Throws<Ref> datumAt(Thread& thread, const FormShape& shape, uint64_t place) {
  const Handle object = shape.objects.at(place / 2);
  return place % 2 == 0 ? object.get() : TRY(call(thread, resolvedHandle, object)).asRef();
}

Throws<Ref> defineFromMemo(Thread& thread, const FormShape& shape, Handle invokerType,
                           std::string_view memo) {
  const std::vector<ClassMemos::Memo> parts = ClassMemos::split(memo);
  const auto count = static_cast<int32_t>(parts.size() - kFirstDatum);
  Local data(thread, TRY(allocateArray(thread, TRY(loadKnown(thread, objectArrayClass)), count)));
  for (int32_t index = 0; index < count; ++index) {
    setElement(data, index, TRY(datumAt(thread, shape, parts[kFirstDatum + index].key)));
  }
  if (static_cast<ClassData>(parts[kBytes].key) == ClassData::Listed) {
    data.set(TRY(call(thread, listOf, data)).asRef());
  } else {
    data.set(count == 0 ? Ref() : data->element(0));
  }

  Class* klass = TRY(defineClass(thread, {.loader = bootLoader(),
                                          .name = parts[kClassName].text,
                                          .bytes = classfile::asBytes(parts[kBytes].text),
                                          .source = "java.lang.invoke.LambdaForm",
                                          .classData = data,
                                          .isHidden = true}));
  const Local mirror(thread, klass->mirror);
  TRY(initialize(thread, klass));
  const Local name(thread, TRY(internString(thread, parts[kMethodName].text)));
  return TRY(call(thread, resolveInvokerMember, mirror, name, invokerType)).asRef();
}

// Nothing is noted unless all of the class data could be found again in another form of this shape.
Throws<> noteForm(Thread& thread, const FormShape& shape, const Method& invoker) {
  const Class& klass = *invoker.holder.get();
  Local data(thread, getField(klass.mirror, classDataField));
  const bool isListed = listClass.isInstance(data.get());
  if (isListed) data.set(TRY(call(thread, listToArray, data)).asRef());

  std::string memo;
  const ClassData kind = isListed ? ClassData::Listed : ClassData::Bare;
  ClassMemos::append(memo, {std::to_underlying(kind), classfile::asText(klass.file->bytes)});
  ClassMemos::append(memo, {0, klass.name.substr(0, klass.name.rfind('+'))});
  ClassMemos::append(memo, {0, invoker.name()});
  const int32_t count = isListed ? data->length() : data ? 1 : 0;
  for (int32_t index = 0; index < count; ++index) {
    const std::optional<uint64_t> place = findDatum(shape, isListed ? data->element(index) : data.get());
    if (!place) return {};
    ClassMemos::append(memo, {*place, ""});
  }
  the<ClassMemos>().note(keyOf(shape), std::move(memo));
  return {};
}

}  // namespace

bool isFormGenerator(const Method& method) {
  return method.name() == kGenerate && method.holder->name == kGenerator;
}

Method* standInFor(Method* generator) {
  Linking& linking = the<Linking>();
  const MutexLock lock(linking.primitivesMutex);
  if (linking.formGenerator == nullptr) {
    MetadataArena& arena = arenaOf(generator->holder);
    auto* info = arena.create<classfile::MethodInfo>(*generator->info);
    info->code = {};
    info->flags |= classfile::kAccNative;
    info->vmAnnotations.add(classfile::VmAnnotation::Hidden);
    linking.formGenerator = arena.create<Method>();
    describeMethod(*linking.formGenerator, *info, MethodKind::Native);
    linking.formGenerator->holder = generator->holder;
  }
  return linking.formGenerator;
}

Throws<Ref> compileForm(Thread& thread, Handle form, Handle invokerType) {
  const std::optional<FormShape> shape =
      mayStandInFor(generatorClass) ? FormShape::of(form.get(), invokerType.get()) : std::nullopt;
  if (!shape) return TRY(call(thread, generate, form, invokerType)).asRef();

  if (const std::optional<std::string_view> memo = the<ClassMemos>().find(keyOf(*shape)))
    return defineFromMemo(thread, *shape, invokerType, *memo);
  const Local member(thread, TRY(call(thread, generate, form, invokerType)).asRef());
  // Some forms come with the library.
  const Method* invoker = methodOfMemberName(member.get());
  if (invoker->holder->isHidden && the<ClassMemos>().isRecording()) TRY(noteForm(thread, *shape, *invoker));
  return member.get();
}

std::string_view findSpecies(std::string_view className) {
  const std::optional<uint64_t> key = keyOfSpecies(className);
  return key ? the<ClassMemos>().find(*key).value_or("") : "";
}

void noteIfSpecies(const Class& klass) {
  if (const std::optional<uint64_t> key = keyOfSpecies(klass.name); key && isAsShipped(klass))
    the<ClassMemos>().note(*key, std::string(classfile::asText(klass.file->bytes)));
}

}  // namespace jkiln
