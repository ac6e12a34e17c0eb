// The functions of JNI for strings, arrays and direct buffers.
#include <cstdlib>
#include <cstring>

#include "classfile/modified_utf8.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/library_calls.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/core/objects/strings.h"
#include "runtime/library/known.h"
#include "runtime/library/string_object.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/jni/environment.h"
#include "runtime/threads/thread_control.h"

namespace jkiln {
namespace {

constinit const KnownClass directBufferClass("sun/nio/ch/DirectBuffer");
constinit const KnownField bufferAddress("java/nio/Buffer", "address", "J");
constinit const KnownField bufferCapacity("java/nio/Buffer", "capacity", "I");

// A copy from malloc, followed by a zero element. Null if there is no memory.
template <typename T>
T* copyOut(const void* elements, size_t count, jboolean* isCopy) {
  auto* copy = static_cast<T*>(std::malloc((count + 1) * sizeof(T)));
  if (copy == nullptr) return nullptr;
  std::memcpy(copy, elements, count * sizeof(T));
  copy[count] = 0;
  if (isCopy != nullptr) *isCopy = JNI_TRUE;
  return copy;
}

template <typename Char>
void releaseText(JNIEnv* /*env*/, jstring /*string*/, const Char* text) {
  std::free(const_cast<Char*>(text));
}

bool isWithin(jsize start, jsize count, int32_t length) {
  return start >= 0 && count >= 0 && start <= length - count;
}

jstring newUtf16String(JNIEnv* env, const jchar* units, jsize length) {
  return enterJniForObject<jstring>(env, [&](Thread& thread) {
    return newString(thread, std::u16string_view(reinterpret_cast<const char16_t*>(units), length));
  });
}

jstring newUtf8String(JNIEnv* env, const char* text) {
  if (text == nullptr) return nullptr;
  return enterJniForObject<jstring>(env, [&](Thread& thread) { return newString(thread, text); });
}

std::string utf8Of(JNIEnv* env, jstring string) {
  return enterVm(env, [&](Thread& /*thread*/) { return toModifiedUtf8(handleOf(string).get()); });
}

jsize getStringLength(JNIEnv* env, jstring string) {
  return enterVm(env, [&](Thread& /*thread*/) { return stringLength(handleOf(string).get()); });
}

jsize getStringUtfLength(JNIEnv* env, jstring string) { return utf8Of(env, string).size(); }

const char* getStringUtfChars(JNIEnv* env, jstring string, jboolean* isCopy) {
  if (string == nullptr) return nullptr;
  const std::string text = utf8Of(env, string);
  return copyOut<char>(text.data(), text.size(), isCopy);
}

// For GetStringCritical too: most strings are stored as Latin-1, and have to be copied anyway.
const jchar* getStringChars(JNIEnv* env, jstring string, jboolean* isCopy) {
  if (string == nullptr) return nullptr;
  const std::u16string text =
      enterVm(env, [&](Thread& /*thread*/) { return toUtf16(handleOf(string).get()); });
  return copyOut<jchar>(text.data(), text.size(), isCopy);
}

// Hands the region to `use`, or throws.
template <typename Use>
void withStringRegion(JNIEnv* env, jstring string, jsize start, jsize count, Use use) {
  enterJni(env, [&](Thread& thread) -> Throws<> {
    if (!isWithin(start, count, stringLength(handleOf(string).get())))
      return throwNew(thread, "java/lang/StringIndexOutOfBoundsException");
    use(toUtf16(handleOf(string).get(), start, count));
    return {};
  });
}

void getStringRegion(JNIEnv* env, jstring string, jsize start, jsize count, jchar* out) {
  withStringRegion(env, string, start, count,
                   [&](std::u16string_view region) { std::ranges::copy(region, out); });
}

void getStringUtfRegion(JNIEnv* env, jstring string, jsize start, jsize count, char* out) {
  withStringRegion(env, string, start, count, [&](std::u16string_view region) {
    if (out != nullptr) *classfile::encodeModifiedUtf8(region, out) = '\0';
  });
}

jsize getArrayLength(JNIEnv* env, jarray array) {
  return enterVm(env, [&](Thread& /*thread*/) { return handleOf(array)->length(); });
}

jobjectArray newObjectArray(JNIEnv* env, jsize length, jclass element, jobject initial) {
  return enterJniForObject<jobjectArray>(env, [&](Thread& thread) -> Throws<Ref> {
    const Ref array = TRY(allocateArray(thread, TRY(arrayClassOf(thread, classOf(element))), length));
    for (jsize index = 0; initial != nullptr && index < length; ++index) {
      array->setElement(index, handleOf(initial).get());
    }
    return array;
  });
}

jobject getObjectArrayElement(JNIEnv* env, jobjectArray reference, jsize index) {
  return enterJniForObject(env, [&](Thread& thread) -> Throws<Ref> {
    const Handle array = handleOf(reference);
    if (!isWithin(index, 1, array->length())) return throwIndexOutOfBounds(thread, index, array->length());
    return array->element(index);
  });
}

void setObjectArrayElement(JNIEnv* env, jobjectArray reference, jsize index, jobject valueReference) {
  enterJni(env, [&](Thread& thread) -> Throws<> {
    const Handle array = handleOf(reference);
    const Handle value = handleOf(valueReference);
    if (!isWithin(index, 1, array->length())) return throwIndexOutOfBounds(thread, index, array->length());
    if (value && !value->klass()->isSubtypeOf(array->klass()->component))
      return throwArrayStore(thread, value->klass());
    array->setElement(index, value.get());
    return {};
  });
}

jarray newArrayOfType(JNIEnv* env, classfile::Type element, jsize length) {
  return enterJniForObject<jarray>(
      env, [&](Thread& thread) { return allocateArray(thread, primitiveArrayClass(element), length); });
}

enum class Direction : uint8_t { FromArray, ToArray };

void copyRegion(JNIEnv* env, jarray reference, jsize start, jsize count, void* buffer, Direction direction) {
  enterJni(env, [&](Thread& thread) -> Throws<> {
    constexpr std::string_view kOutOfBounds = "java/lang/ArrayIndexOutOfBoundsException";
    const Handle array = handleOf(reference);
    if (count < 0) return throwFormatted(thread, kOutOfBounds, "Length {} is negative", count);
    if (!isWithin(start, count, array->length())) {
      return throwFormatted(thread, kOutOfBounds, "Array region {}..{} out of bounds for length {}", start,
                            int64_t{start} + count, array->length());
    }
    const unsigned shift = array->klass()->elementShift;
    char* region = array->address<char>(kArrayDataOffset + (static_cast<size_t>(start) << shift));
    const size_t bytes = static_cast<size_t>(count) << shift;
    if (direction == Direction::FromArray) {
      std::copy_n(region, bytes, static_cast<char*>(buffer));
    } else {
      std::copy_n(static_cast<const char*>(buffer), bytes, region);
    }
    return {};
  });
}

template <typename T, typename Array, classfile::Type kType>
struct PrimitiveArrays {
  static Array create(JNIEnv* env, jsize length) {
    return static_cast<Array>(newArrayOfType(env, kType, length));
  }

  static void getRegion(JNIEnv* env, Array array, jsize start, jsize count, T* out) {
    copyRegion(env, array, start, count, out, Direction::FromArray);
  }

  static void setRegion(JNIEnv* env, Array array, jsize start, jsize count, const T* values) {
    copyRegion(env, array, start, count, const_cast<T*>(values), Direction::ToArray);
  }

  static T* getElements(JNIEnv* env, Array array, jboolean* isCopy) {
    return enterVm(env, [&](Thread& /*thread*/) {
      return copyOut<T>(handleOf(array)->template address<T>(kArrayDataOffset), handleOf(array)->length(),
                        isCopy);
    });
  }

  static void releaseElements(JNIEnv* env, Array array, T* elements, jint mode) {
    if (mode != JNI_ABORT) setRegion(env, array, 0, getArrayLength(env, array), elements);
    if (mode != JNI_COMMIT) std::free(elements);
  }
};

void* getArrayCritical(JNIEnv* env, jarray array, jboolean* isCopy) {
  if (isCopy != nullptr) *isCopy = JNI_FALSE;
  return enterVm(env, [&](Thread& thread) {
    if (handleOf(array)->klass()->shape != Shape::PrimitiveArray)
      fatal("GetPrimitiveArrayCritical was given a {}", handleOf(array)->klass()->javaName());
    thread.control->pinnedArrays.push_back(handleOf(array).get().get());
    return handleOf(array)->address<char>(kArrayDataOffset);
  });
}

void releaseArrayCritical(JNIEnv* env, jarray array, void* /*elements*/, jint /*mode*/) {
  enterVm(env, [&](Thread& thread) {
    std::vector<Object*>& pinned = thread.control->pinnedArrays;
    if (const auto found = std::ranges::find(pinned, handleOf(array).get().get()); found != pinned.end())
      pinned.erase(found);
  });
}

jobject newDirectByteBuffer(JNIEnv* env, void* address, jlong capacity) {
  return enterJniForObject(env, [&](Thread& thread) -> Throws<Ref> {
    if (capacity > INT32_MAX) {
      return throwFormatted(thread, "java/lang/IllegalArgumentException", "capacity {} is too large",
                            capacity);
    }
    return newDirectBuffer(thread, address, static_cast<int32_t>(std::max<jlong>(capacity, INT32_MIN)));
  });
}

void* getDirectBufferAddress(JNIEnv* env, jobject reference) {
  return enterVm(env, [&](Thread& /*thread*/) {
    const Ref buffer = handleOf(reference).get();
    return directBufferClass.isInstance(buffer) ? getField<void*>(buffer, bufferAddress) : nullptr;
  });
}

jlong getDirectBufferCapacity(JNIEnv* env, jobject reference) {
  return enterVm(env, [&](Thread& /*thread*/) {
    const Ref buffer = handleOf(reference).get();
    return directBufferClass.isInstance(buffer) ? getField<int32_t>(buffer, bufferCapacity) : -1;
  });
}

}  // namespace

void addDataFunctions(JNINativeInterface_& table) {
  table.NewString = newUtf16String;
  table.NewStringUTF = newUtf8String;
  table.GetStringLength = getStringLength;
  table.GetStringUTFLength = getStringUtfLength;
  table.GetStringChars = getStringChars;
  table.GetStringCritical = getStringChars;
  table.GetStringUTFChars = getStringUtfChars;
  table.ReleaseStringChars = releaseText<jchar>;
  table.ReleaseStringCritical = releaseText<jchar>;
  table.ReleaseStringUTFChars = releaseText<char>;
  table.GetStringRegion = getStringRegion;
  table.GetStringUTFRegion = getStringUtfRegion;
  table.GetArrayLength = getArrayLength;
  table.NewObjectArray = newObjectArray;
  table.GetObjectArrayElement = getObjectArrayElement;
  table.SetObjectArrayElement = setObjectArrayElement;
  table.GetPrimitiveArrayCritical = getArrayCritical;
  table.ReleasePrimitiveArrayCritical = releaseArrayCritical;
  table.NewDirectByteBuffer = newDirectByteBuffer;
  table.GetDirectBufferAddress = getDirectBufferAddress;
  table.GetDirectBufferCapacity = getDirectBufferCapacity;

#define JKILN_ADD_ARRAYS(Name, type)                                              \
  using Name##Arrays = PrimitiveArrays<type, type##Array, classfile::Type::Name>; \
  table.New##Name##Array = Name##Arrays::create;                                  \
  table.Get##Name##ArrayRegion = Name##Arrays::getRegion;                         \
  table.Set##Name##ArrayRegion = Name##Arrays::setRegion;                         \
  table.Get##Name##ArrayElements = Name##Arrays::getElements;                     \
  table.Release##Name##ArrayElements = Name##Arrays::releaseElements;
  JKILN_JNI_PRIMITIVES(JKILN_ADD_ARRAYS)
}

}  // namespace jkiln
