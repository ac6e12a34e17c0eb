// The natives that find and define classes, and those that ask about nests.
#include <algorithm>
#include <vector>

#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/linking/lookup.h"
#include "runtime/core/loading/defining.h"
#include "runtime/core/loading/known_loading.h"
#include "runtime/core/loading/limits.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/library/known.h"
#include "runtime/library/string_object.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/services/jni/jni_support.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

// From MethodHandleNatives.Constants.
constexpr int32_t kNestmateClass = 1;
constexpr int32_t kHiddenClass = 2;
constexpr int32_t kStrongLoaderLink = 4;
constexpr int32_t kAccessVmAnnotations = 8;

constinit const KnownField bufferAddressField("java/nio/Buffer", "address", "J");
constinit const KnownClass classArrayClass("[Ljava/lang/Class;");

std::string textOf(Handle string) { return string ? toModifiedUtf8(string.get()) : std::string(); }

std::string internalName(Handle string) {
  std::string name = textOf(string);
  std::ranges::replace(name, '.', '/');
  return name;
}

// The view is into the heap.
Throws<classfile::Bytes> sliceOf(Thread& thread, Handle array, int32_t offset, int32_t length) {
  if (!array) return throwNullPointer(thread);
  if (offset < 0 || length < 0 || length > array->length() - offset) {
    return throwFormatted(thread, "java/lang/ArrayIndexOutOfBoundsException",
                          "Array region {}..{} out of bounds for length {}", offset, int64_t{offset} + length,
                          array->length());
  }
  TRY(checkRoomForClass(thread, length));
  return array->elements<const uint8_t>().subspan(offset, length);
}

std::string sourceOf(Handle source) { return source ? textOf(source) : "__JVM_DefineClass__"; }

Throws<Class*> defineFromArray(Thread& thread, Handle classLoader, Handle name, Handle array, int32_t offset,
                               int32_t length, Handle protectionDomain, Handle source) {
  Loader* loader = loaderOf(thread, classLoader);
  const classfile::Bytes bytes = TRY(sliceOf(thread, array, offset, length));
  return defineClass(thread, loader, internalName(name), bytes, protectionDomain, sourceOf(source));
}

// The library passes only direct buffers, with their own position and length.
Throws<Class*> defineFromBuffer(Thread& thread, Handle classLoader, Handle name, Handle buffer,
                                int32_t offset, int32_t length, Handle protectionDomain, Handle source) {
  TRY(checkRoomForClass(thread, length));
  const classfile::Bytes bytes(buffer->load<const uint8_t*>(bufferAddressField.offset()) + offset, length);
  return defineClass(thread, loaderOf(thread, classLoader), internalName(name), bytes, protectionDomain,
                     sourceOf(source));
}

Throws<Class*> defineForUnsafe(Thread& thread, Handle /*unsafe*/, Handle name, Handle array, int32_t offset,
                               int32_t length, Handle classLoader, Handle protectionDomain) {
  return defineFromArray(thread, classLoader, name, array, offset, length, protectionDomain, nullptr);
}

Throws<Class*> defineForLookup(Thread& thread, Handle /*classLoader*/, Class* lookup, Handle name,
                               Handle array, int32_t offset, int32_t length, Handle protectionDomain,
                               bool shouldInitialize, int32_t flags, Handle classData) {
  Class* nestHost = (flags & kNestmateClass) != 0 ? TRY(nestHostOf(thread, lookup)) : nullptr;
  const std::string className = internalName(name);
  const std::string source = (nestHost != nullptr ? nestHost : lookup)->javaName();
  const classfile::Bytes bytes = TRY(sliceOf(thread, array, offset, length));

  Class* klass = TRY((flags & kHiddenClass) == 0
                         ? defineClass(thread, lookup->loader, className, bytes, protectionDomain, source)
                         : defineClass(thread, {.loader = lookup->loader,
                                                .name = className,
                                                .bytes = bytes,
                                                .source = source,
                                                .protectionDomain = protectionDomain,
                                                .classData = classData,
                                                .copyBytes = true,
                                                .isHidden = true,
                                                .isStrong = (flags & kStrongLoaderLink) != 0,
                                                .hasVmAnnotations = (flags & kAccessVmAnnotations) != 0,
                                                .nestHost = nestHost}));
  // Nothing else keeps a hidden class alive yet.
  const Local mirror(thread, klass->mirror);
  TRY(shouldInitialize ? initialize(thread, klass) : linkClass(thread, klass));
  return klass;
}

Throws<Class*> forName(Thread& thread, Handle javaName, bool shouldInitialize, Handle classLoader,
                       Class* /*caller*/) {
  if (!javaName) return throwNullPointer(thread);
  std::string name = textOf(javaName);
  Class* klass = nullptr;
  if (!name.contains('/')) {
    std::ranges::replace(name, '.', '/');
    if (classfile::isValidClassName(name))
      klass = TRY(tryLoadClass(thread, loaderOf(thread, classLoader), name));
  }
  if (klass == nullptr) return throwNew(thread, "java/lang/ClassNotFoundException", name);
  if (shouldInitialize) TRY(initialize(thread, klass));
  return klass;
}

Throws<Class*> findBootstrapClass(Thread& thread, Handle name) {
  return tryLoadClass(thread, bootLoader(), internalName(name));
}

Class* findLoaded(Thread& thread, Handle classLoader, Handle name) {
  return findLoadedClass(loaderOf(thread, classLoader), internalName(name));
}

// The host, and then those of its listed members that agree.
Throws<Ref> getNestMembers(Thread& thread, Class* klass) {
  Class* host = TRY(nestHostOf(thread, klass));
  std::vector<const Class*> members = {host};
  for (const uint16_t index : host->isHidden ? classfile::IndexTable() : host->file->nestMembers()) {
    const Throws<Class*> member = resolveClass(thread, *host->pool, index);
    if (member.threw()) {
      if (isPending(thread, "java/lang/VirtualMachineError")) return Thrown{};
      takeException(thread);
    } else if (TRY(nestHostOf(thread, member.value())) == host) {
      members.push_back(member.value());
    }
  }
  const Ref array = TRY(allocateArray(thread, TRY(loadKnown(thread, classArrayClass)), members.size()));
  for (size_t index = 0; index < members.size(); ++index) {
    array->setElement(index, members[index]->mirror);
  }
  return array;
}

constexpr std::string_view kClassLoader = "java/lang/ClassLoader";
constexpr std::array kNatives = {
    native<defineForLookup>(kClassLoader, "defineClass0"),
    native<defineFromArray>(kClassLoader, "defineClass1"),
    native<defineFromBuffer>(kClassLoader, "defineClass2"),
    native<findBootstrapClass>(kClassLoader, "findBootstrapClass"),
    native<findLoaded>(kClassLoader, "findLoadedClass0"),
    native<defineForUnsafe>("jdk/internal/misc/Unsafe", "defineClass0"),
    native<forName>("java/lang/Class", "forName0"),
    native<nestHostOf>("java/lang/Class", "getNestHost0"),
    native<getNestMembers>("java/lang/Class", "getNestMembers0"),
    native<areNestmates>("jdk/internal/reflect/Reflection", "areNestMates"),
};
const NativeTable table(kNatives);

}  // namespace

// The launcher finds its helper class with this. Null, with no exception, if there is no such class.
JKILN_EXPORT jclass JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  return enterVm(env, [&](Thread& thread) -> Throws<jclass> {
    const Class* klass = TRY(tryLoadClass(thread, bootLoader(), name));
    return static_cast<jclass>(newLocalRef(thread, klass != nullptr ? klass->mirror : nullptr));
  });
}

}  // namespace jkiln
