#pragma once

#include <string>

#include "tools/launcher/jdk.h"

// An overlay home is a folder of links to a JDK in which the only VM is ours. Every tool started from it, and
// every JVM that those start from `java.home`, therefore runs on jkiln, whatever options it is given.

namespace jkiln::launcher {

// Makes the overlay home `libraryFolder`/home anew. `libraryFolder` holds libjvm.so.
Result<std::string> createBundledHome(const Jdk& jdk, const std::string& libraryFolder);

// The bundled home if it matches the JDK; else one in the user's cache folder or a private temporary folder,
// made at first use.
Result<std::string> findOrCreateHome(const Jdk& jdk, const std::string& libraryFolder);

}  // namespace jkiln::launcher
