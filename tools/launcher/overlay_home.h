#pragma once

#include <string>

#include "tools/launcher/jdk.h"

// An overlay home is a folder of links to a JDK in which the only VM is ours. Every tool started from it, and
// every JVM that those start from `java.home`, therefore runs on jkiln, whatever options it is given.

namespace jkiln::launcher {

struct Home {
  std::string path;
  bool isNew = false;
};

// Makes the overlay home `libraryFolder`/home anew. `libraryFolder` holds libjvm.so.
Result<Home> createBundledHome(const Jdk& jdk, const std::string& libraryFolder);

// The bundled home if it matches the JDK. Else one that is made at first use: in `libraryFolder`/homes, which
// only a build folder has, or in the user's cache folder, or in a private temporary folder.
Result<Home> findOrCreateHome(const Jdk& jdk, const std::string& libraryFolder);

}  // namespace jkiln::launcher
