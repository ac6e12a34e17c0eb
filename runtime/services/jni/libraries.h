#pragma once

#include <string>

// The native libraries of the JDK.
namespace jkiln {

// Opens libjava, which holds most native methods of java.base. Returns a message if that fails, else "".
[[nodiscard]] std::string openJavaLibrary(const std::string& javaHome);
// Its handle, for dlsym.
void* javaLibrary();

}  // namespace jkiln
