# Third-party libraries. Each shared library that libjvm.so names costs start-up time, so archives are preferred.

set(jdk_places PATHS /usr/lib/jvm/java-17-openjdk-amd64 /usr/lib/jvm/java-17-openjdk-arm64 ENV JAVA_HOME)
find_path(JKILN_JDK_HOME include/jni.h REQUIRED NO_DEFAULT_PATH ${jdk_places}
  DOC "The JDK 17 to build and test against")
if(CMAKE_CROSSCOMPILING)
  find_path(JKILN_HOST_JDK_HOME include/jni.h REQUIRED NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH ${jdk_places}
    DOC "The JDK 17 that compiles the tests, and whose results they are compared with")
else()
  set(JKILN_HOST_JDK_HOME ${JKILN_JDK_HOME} CACHE INTERNAL "")
endif()
include_directories(SYSTEM ${JKILN_JDK_HOME}/include ${JKILN_JDK_HOME}/include/linux)

find_package(ZLIB REQUIRED) # Shared: Debian's archive is not position-independent, and the launcher has it loaded.
find_package(nlohmann_json REQUIRED) # Only headers.
find_library(JKILN_FFI NAMES libffi_pic.a ffi REQUIRED)
find_library(JKILN_XXHASH NAMES libxxhash.a xxhash REQUIRED)
find_library(JKILN_SQLITE NAMES libsqlite3.a REQUIRED) # Never shared: the store changes how it locks.
# Of these only the checksums and the block functions of the digests are linked.
find_library(JKILN_DEFLATE NAMES libdeflate.a deflate REQUIRED)
find_library(JKILN_CRYPTO NAMES libcrypto.a crypto REQUIRED)

# Debian ships no archive of fmt, so its out-of-line part is compiled here from its headers.
find_path(JKILN_FMT_INCLUDE fmt/format-inl.h REQUIRED)
add_library(jkiln_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt_library.cpp)

add_library(jkiln_dependencies INTERFACE)
target_link_libraries(jkiln_dependencies INTERFACE jkiln_fmt ZLIB::ZLIB ${JKILN_FFI} ${JKILN_XXHASH})
