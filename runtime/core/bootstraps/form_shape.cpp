#include "runtime/core/bootstraps/form_shape.h"

#include <algorithm>
#include <unordered_map>

#include "runtime/base/hashing.h"
#include "runtime/core/objects/boxes.h"
#include "runtime/heap/typed_access.h"
#include "runtime/library/known.h"
#include "runtime/library/string_object.h"
#include "runtime/model/loader.h"

namespace jkiln {

namespace {

constinit const KnownClass stringClass("java/lang/String");
constinit const KnownClass enumClass("java/lang/Enum");
constinit const KnownClass methodTypeClass("java/lang/invoke/MethodType");
constinit const KnownClass handleClass("java/lang/invoke/MethodHandle");
constinit const KnownClass structuralClasses[] = {
    KnownClass("java/lang/invoke/LambdaForm"), KnownClass("java/lang/invoke/LambdaForm$Name"),
    KnownClass("java/lang/invoke/LambdaForm$NamedFunction"), KnownClass("java/lang/invoke/MemberName")};

// What the generator does not read of the structural classes. Every other field counts, so one that a release
// adds can cost only a miss.
constexpr std::string_view kUnread[] = {"vmentry",    "isCompiled", "transformCache", "invocationCounter",
                                        "constraint", "invoker",    "method",         "resolution"};
// Of enums, method types and method handles.
constexpr std::string_view kEssentials[] = {"ordinal", "rtype",         "ptypes",
                                            "type",    "intrinsicName", "intrinsicData"};

class ShapeWalk {
 public:
  std::optional<FormShape> walk(Ref form, Ref invokerType) && {
    meet(form.get());
    meet(invokerType.get());
    for (size_t next = 0; next < shape_.objects.size(); ++next) {
      if (!isOpaque_[next] && !describe(shape_.objects[next].get().get())) return std::nullopt;
    }
    shape_.hash = hashText({reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(uint64_t)});
    return std::move(shape_);
  }

 private:
  void meet(Object* object, bool isOpaque = false) {
    if (object == nullptr) return words_.push_back(UINT64_MAX);
    const auto [known, isNew] = numbers_.try_emplace(object, shape_.objects.size());
    if (isNew) {
      shape_.objects.emplace_back(object);
      isOpaque_.push_back(isOpaque);
    }
    words_.push_back(known->second);
  }

  bool describe(const Class* klass) {
    words_.push_back(klass->fingerprint);
    return klass->loader->isBoot() && !klass->elementType()->isHidden;
  }

  bool describe(Object* object) {
    const Class* klass = object->klass();
    const auto isInstance = [&](const KnownClass& known) { return known.isInstance(object); };
    // The class of a handle is that of its species, which makes no difference.
    if (isInstance(handleClass)) return describeFields(object, /*isStructural=*/false);
    if (!describe(klass)) return false;
    if (klass->shape == Shape::Mirror) return describe(classOfMirror(object));
    if (isInstance(enumClass) || isInstance(methodTypeClass))
      return describeFields(object, /*isStructural=*/false);
    if (boxedType(object) != classfile::Type::Void || std::ranges::any_of(structuralClasses, isInstance))
      return describeFields(object, /*isStructural=*/true);
    if (isInstance(stringClass)) {
      const StringContent content = contentOf(object);
      words_.push_back(hashText(content.bytes, std::to_underlying(content.coder)));
      return true;
    }
    if (klass->shape != Shape::ReferenceArray) return false;
    words_.push_back(object->length());
    for (int32_t index = 0; index < object->length(); ++index) {
      meet(object->element(index).get());
    }
    return true;
  }

  bool describeFields(Object* object, bool isStructural) {
    for (const Class* holder = object->klass(); holder != nullptr; holder = holder->super) {
      for (const Field& field : holder->fields) {
        if (field.isStatic()) continue;
        const bool counts = isStructural ? std::ranges::count(kUnread, field.name()) == 0
                                         : std::ranges::count(kEssentials, field.name()) != 0;
        if (!counts) continue;
        const Slot value = loadValue(object, field.offset, field.type);
        // The handle for which a form is customized is only loaded.
        field.type == classfile::Type::Reference ? meet(value.object, field.name() == "customized")
                                                 : words_.push_back(value.bits);
      }
    }
    return true;
  }

  FormShape shape_;
  std::vector<bool> isOpaque_;
  std::unordered_map<const Object*, uint64_t> numbers_;
  std::vector<uint64_t> words_;
};

}  // namespace

std::optional<FormShape> FormShape::of(Ref form, Ref invokerType) {
  return ShapeWalk().walk(form, invokerType);
}

}  // namespace jkiln
