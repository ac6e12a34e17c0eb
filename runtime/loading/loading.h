#pragma once

#include <span>
#include <string_view>

#include "runtime/loading/class.h"
#include "runtime/support/throws.h"

// Finding and defining classes (JVMS 5.3). Names are in internal form, and may name arrays.
namespace jkiln {

struct Options;

// Opens the module image and loads the classes without which no object can be made: Object, Class, String,
// the primitive types and their arrays, all with mirrors. Runs no Java code.
Throws<> startLoading(Thread& thread, const Options& options);

Loader* bootLoader();
// The Loader of a java.lang.ClassLoader, made at first need; the boot loader for null.
Loader* loaderOf(Thread& thread, Handle classLoader);
// The java.lang.ClassLoader; null for the boot loader.
Handle loaderObject(const Loader* loader);
// Where metadata that should live as long as the class belongs.
Arena& arenaOf(const Class* klass);

// Throws NoClassDefFoundError if there is no such class.
Throws<Class*> loadClass(Thread& thread, Loader* loader, std::string_view name);
// The same, but a loader's ClassNotFoundException stays as it is, and the result is null if there is no such
// class and no loader threw.
Throws<Class*> tryLoadClass(Thread& thread, Loader* loader, std::string_view name);
// The class that a field descriptor names, which may be a primitive type or void.
Throws<Class*> loadType(Thread& thread, Loader* loader, std::string_view descriptor);
// Loads nothing, and may be called in any thread state. Null if `loader` has not loaded it.
Class* findLoadedClass(const Loader* loader, std::string_view name);

Class* primitiveClass(classfile::Type type);
Class* primitiveArrayClass(classfile::Type element);
Throws<Class*> arrayClassOf(Thread& thread, Class* component);

// `name` is empty if the caller does not know it. `source` is for logs. The bytes are copied.
Throws<Class*> defineClass(Thread& thread, Loader* loader, std::string_view name,
                           std::span<const uint8_t> bytes, Handle protectionDomain, std::string_view source);

struct ClassCounts {
  uint64_t loaded = 0;  // Since the start, without arrays and primitive types.
  uint64_t unloaded = 0;
};
ClassCounts classCounts();

// Mirrors, loaders, modules and resolved constants. The world is stopped.
void visitClassRoots(RootVisitor& visitor);

}  // namespace jkiln
