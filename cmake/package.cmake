# `cpack` in the build folder makes a Debian package.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The jkiln developers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
# LLVM is linked statically. So is the C++ library, except by the tools.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openjdk-17-jre-headless, zlib1g, libzstd1, libstdc++6, libgcc-s1, libc6 (>= 2.36)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openjdk-17-jdk-headless)
include(CPack)
