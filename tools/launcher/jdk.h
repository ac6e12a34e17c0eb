#pragma once

#include <expected>
#include <string>

namespace jkiln::launcher {

// A value, or a message for the user.
template <typename T>
using Result = std::expected<T, std::string>;

// A stock JDK, whose launcher and class library jkiln uses.
struct Jdk {
  std::string home;

  // The JDK at `home`, or the one behind it if it is an overlay home. Fails for a release that is not
  // supported.
  static Result<Jdk> at(const std::string& home);

  // The JDK in JAVA_HOME, else that of the first `java` on PATH.
  static Result<Jdk> find();

  // Text that changes when the JDK is updated. Its first line is `home`.
  std::string fingerprint() const;
};

// The file in which an overlay home keeps the fingerprint of its JDK.
inline constexpr char kFingerprintFile[] = "/jkiln-overlay";

}  // namespace jkiln::launcher
