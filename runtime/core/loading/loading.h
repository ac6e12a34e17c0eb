#pragma once

#include <span>
#include <string_view>

#include "runtime/base/throws.h"
#include "runtime/model/class.h"

// Finding and defining classes (JVMS 5.3). Names are in internal form, and may name arrays.
namespace jkiln {

// Opens the module image and loads the classes without which no object can be made: Object, Class, String,
// the primitive types and their arrays, all with mirrors, unless they were preloaded. Runs no Java code.
Throws<> startLoading(Thread& thread);

// The Loader of a java.lang.ClassLoader, made at first need; the boot loader for null.
Loader* loaderOf(Thread& thread, Handle classLoader);

// Throws NoClassDefFoundError if there is no such class.
Throws<Class*> loadClass(Thread& thread, Loader* loader, std::string_view name);
// The same, but a loader's ClassNotFoundException stays as it is, and the result is null if there is no such
// class and no loader threw.
Throws<Class*> tryLoadClass(Thread& thread, Loader* loader, std::string_view name);
// The class that a field descriptor names, which may be a primitive type or void.
Throws<Class*> loadType(Thread& thread, Loader* loader, std::string_view descriptor);

Throws<Class*> arrayClassOf(Thread& thread, Class* component);

// `name` is empty if the caller does not know it. `source` is for logs. The bytes are copied.
Throws<Class*> defineClass(Thread& thread, Loader* loader, std::string_view name,
                           std::span<const uint8_t> bytes, Handle protectionDomain, std::string_view source);

}  // namespace jkiln
