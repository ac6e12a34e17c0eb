// Jars and the module image.

#include <zlib.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "classfile/jar_file.h"
#include "runtime/heap/object.h"
#include "tests/support/class_library.h"

namespace jkiln::classfile {
namespace {

using testing::HasSubstr;

constexpr std::string_view kContent = "text text text text text text text text";

struct ZipStyle {
  bool deflated = false;
  bool zip64 = false;
};

// Little-endian values, each with its width.
std::string fields(std::initializer_list<std::pair<uint64_t, int>> values) {
  std::string bytes;
  for (const auto& [value, width] : values) {
    bytes.append(reinterpret_cast<const char*>(&value), width);
  }
  return bytes;
}

std::string rawDeflate(std::string_view text) {
  std::string packed(compressBound(text.size()), '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, asBytes(text).data(), text.size());
  return packed.substr(2, size - 6);  // Without zlib's header and checksum.
}

// An archive with kContent as "a.txt".
std::string zip(ZipStyle style) {
  const std::string data = style.deflated ? rawDeflate(kContent) : std::string(kContent);
  const auto narrow = [&](uint64_t value) { return style.zip64 ? UINT32_MAX : value; };
  const std::string extra =
      style.zip64 ? fields({{1, 2}, {24, 2}, {kContent.size(), 8}, {data.size(), 8}, {0, 8}}) : "";
  const std::string shared = fields({{45, 2},
                                     {0, 2},
                                     {style.deflated ? 8 : 0, 2},
                                     {0, 4},
                                     {crc32_z(0, asBytes(kContent).data(), kContent.size()), 4},
                                     {narrow(data.size()), 4},
                                     {narrow(kContent.size()), 4},
                                     {5, 2},
                                     {extra.size(), 2}});
  const std::string entry = "PK\3\4" + shared + "a.txt" + extra + data;
  const std::string directory =
      "PK\1\2" + fields({{45, 2}}) + shared + fields({{0, 6}, {0, 4}, {narrow(0), 4}}) + "a.txt" + extra;

  std::string archive = entry + directory;
  if (style.zip64) {
    const size_t endOffset = archive.size();
    archive += "PK\6\6" +
               fields({{44, 8}, {0, 4}, {0, 8}, {1, 8}, {1, 8}, {directory.size(), 8}, {entry.size(), 8}});
    archive += "PK\6\7" + fields({{0, 4}, {endOffset, 8}, {1, 4}});
  }
  return archive + "PK\5\6" +
         fields({{0, 4}, {1, 2}, {1, 2}, {narrow(directory.size()), 4}, {narrow(entry.size()), 4}, {0, 2}});
}

// The content of "a.txt", or the error.
std::string extract(const std::string& archive) {
  const auto jar = JarFile::fromBytes(asBytes(archive), "my.jar");
  if (!jar) return jar.error();
  const JarFile::Entry* entry = jar->find("a.txt");
  if (entry == nullptr) return "my.jar has no such entry";
  ScratchArena arena;
  const auto content = jar->read(*entry, arena.allocator());
  return content ? std::string(asText(*content)) : content.error();
}

constexpr ZipStyle kStyles[] = {{}, {.deflated = true}, {.zip64 = true}, {.deflated = true, .zip64 = true}};

TEST(JarFile, ReadsEveryStyleWithOrWithoutAPrefixOrPadding) {
  for (const ZipStyle style : kStyles) {
    EXPECT_EQ(extract(zip(style)), kContent);
    EXPECT_EQ(extract("#!/bin/sh\nexec java -jar $0\n" + zip(style)), kContent);
    EXPECT_EQ(extract(zip(style) + std::string(100, '\0')), kContent);
  }
}

TEST(JarFile, DamageGivesTheRightContentOrAnErrorThatNamesTheFile) {
  for (const ZipStyle style : kStyles) {
    const std::string archive = zip(style);
    for (size_t position = 0; position < archive.size(); ++position) {
      std::string damaged = archive;
      damaged[position] ^= 0x55;
      const std::string result = extract(damaged);
      ASSERT_TRUE(result == kContent || result.starts_with("my.jar")) << position << result;
      ASSERT_THAT(extract(archive.substr(0, position)), HasSubstr("my.jar: not a zip file, or truncated"));
    }
  }
}

TEST(JarFile, OpensFiles) {
  const auto jar = JarFile::open(JKILN_JDK_HOME "/lib/jrt-fs.jar");
  ASSERT_TRUE(jar) << jar.error();
  ScratchArena arena;
  EXPECT_TRUE(asText(jar->read(*jar->find("META-INF/MANIFEST.MF"), arena.allocator()).value())
                  .starts_with("Manifest-Version"));
  EXPECT_EQ(jar->find("META-INF/MANIFEST"), nullptr);
  EXPECT_EQ(JarFile::open("absent.jar").error(), "absent.jar: No such file or directory");
  EXPECT_EQ(JarFile::open(".").error(), ".: not a regular file");
}

TEST(ModuleImage, FindsPackagesAndResources) {
  const ModuleImage& image = test::jdkImage();
  EXPECT_EQ(image.moduleOfPackage("java/lang"), "java.base");
  EXPECT_EQ(image.moduleOfPackage("java/util/logging"), "java.logging");
  EXPECT_EQ(image.moduleOfPackage("java"), "");
  EXPECT_EQ(image.moduleOfPackage(""), "");
  EXPECT_TRUE(image.find("java.base", "module-info.class"));
  EXPECT_TRUE(image.findClass("java.base", "java/lang/Object"));
  EXPECT_FALSE(image.findClass("java.base", "java/lang/Absent"));
  EXPECT_FALSE(image.findClass("java.sql", "java/lang/Object"));
}

TEST(ModuleImage, RefusesOtherFiles) {
  EXPECT_THAT(ModuleImage::open(JKILN_JDK_HOME "/release").error(), HasSubstr("release: not a module image"));
}

}  // namespace
}  // namespace jkiln::classfile
