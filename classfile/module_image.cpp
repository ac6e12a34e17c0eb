// The format is defined by the JDK's package jdk.internal.jimage: a header, a perfect-hash table of
// redirects, a table of offsets to locations, the locations, the strings, and then the resources.

#include "classfile/module_image.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include <fmt/core.h>

#include "classfile/inflate.h"

namespace jkiln::classfile {
namespace {

struct Header {
  uint32_t magic;
  uint32_t version;
  uint32_t flags;
  uint32_t resourceCount;
  uint32_t tableLength;
  uint32_t locationsBytes;
  uint32_t stringsBytes;
};

// Precedes the data of each layer of compression.
struct [[gnu::packed]] CompressionHeader {
  uint32_t magic;
  uint64_t compressedSize;
  uint64_t size;
  uint32_t decompressorNameOffset;
  uint32_t configurationOffset;
  uint8_t isTerminal;
};

// The attributes of a location.
enum LocationAttribute : uint8_t {
  kEndOfLocation,
  kModule,
  kParent,
  kBase,
  kExtension,
  kOffset,
  kCompressedSize,
  kSize,
  kAttributeCount
};

constexpr uint32_t kMagic = 0xCAFEDADA;
constexpr uint32_t kCompressionMagic = 0xCAFEFAFA;
constexpr uint32_t kVersion = 0x00010000;
constexpr uint32_t kHashMultiplier = 0x01000193;

// Of the concatenated parts.
uint32_t hashOf(std::initializer_list<std::string_view> parts, uint32_t seed) {
  for (const std::string_view part : parts) {
    for (const char c : part) {
      seed = (seed * kHashMultiplier) ^ static_cast<uint8_t>(c);
    }
  }
  return seed & 0x7FFFFFFF;
}

bool removePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool hasName(const ModuleImage::Resource& resource, std::string_view name) {
  if (!resource.parent.empty() && !(removePrefix(name, resource.parent) && removePrefix(name, "/")))
    return false;
  if (!removePrefix(name, resource.base)) return false;
  return resource.extension.empty() ? name.empty() : removePrefix(name, ".") && name == resource.extension;
}

}  // namespace

std::expected<ModuleImage, std::string> ModuleImage::open(const std::string& path) {
  auto file = MappedFile::open(path);
  if (!file) return std::unexpected(std::move(file.error()));
  ByteReader reader(file->bytes());
  const Bytes headerBytes = reader.take(sizeof(Header));
  const Header header = headerBytes.empty() ? Header{} : loadLittleEndian<Header>(headerBytes.data());
  if (header.magic != kMagic) return std::unexpected(path + ": not a module image for this platform");
  if (header.version != kVersion) {
    return std::unexpected(fmt::format("{}: unsupported module image version {}.{}", path,
                                       header.version >> 16, header.version & 0xFFFF));
  }

  ModuleImage image;
  image.tableLength_ = header.tableLength;
  image.redirects_ = reader.take(size_t{4} * header.tableLength);
  image.offsets_ = reader.take(size_t{4} * header.tableLength);
  image.locations_ = reader.take(header.locationsBytes);
  image.strings_ = reader.take(header.stringsBytes);
  if (reader.truncated() || header.tableLength == 0)
    return std::unexpected(path + ": the module image is truncated");
  image.contents_ = reader.take(reader.remaining());
  image.path_ = path;
  image.file_ = std::move(*file);
  return image;
}

std::optional<ModuleImage::Resource> ModuleImage::find(std::string_view module, std::string_view name) const {
  const std::initializer_list<std::string_view> fullName = {"/", module, "/", name};
  const auto redirect =
      loadLittleEndian<int32_t>(&redirects_[size_t{4} * (hashOf(fullName, kHashMultiplier) % tableLength_)]);
  if (redirect == 0) return std::nullopt;
  // A negative redirect is the index itself; a positive one seeds a second hash.
  const uint32_t index = redirect < 0 ? -1 - redirect : hashOf(fullName, redirect) % tableLength_;
  if (index >= tableLength_) return std::nullopt;
  const Resource resource = resourceAt(index);
  if (resource.module != module || !hasName(resource, name)) return std::nullopt;
  return resource;
}

std::optional<ModuleImage::Resource> ModuleImage::findClass(std::string_view module,
                                                            std::string_view className) const {
  return find(module, std::string(className) + ".class");
}

// "/packages/java.lang" lists a pair for each module that has the folder: whether it is empty, and the name.
std::string_view ModuleImage::moduleOfPackage(std::string_view package) const {
  if (package.contains('.')) return {};
  std::string dotted(package);
  std::ranges::replace(dotted, '/', '.');
  const std::optional<Resource> resource = find("packages", dotted);
  Bytes pairs = resource ? storedBytes(*resource).value_or(Bytes()) : Bytes();
  for (; pairs.size() >= 8; pairs = pairs.subspan(8)) {
    if (loadLittleEndian<uint32_t>(pairs.data()) == 0) return stringAt(loadLittleEndian<uint32_t>(&pairs[4]));
  }
  return {};
}

std::vector<ModuleImage::Resource> ModuleImage::resources() const {
  std::vector<Resource> files;
  for (uint32_t index = 0; index < tableLength_; ++index) {
    const Resource resource = resourceAt(index);
    // The others are the folders of the jrt file system.
    if (!resource.module.empty() && resource.module != "modules" && resource.module != "packages") {
      files.push_back(resource);
    }
  }
  return files;
}

std::expected<Bytes, std::string> ModuleImage::read(const Resource& resource, Allocator allocator) const {
  const auto failure = [&](std::string_view problem) {
    return std::unexpected(fmt::format("{}: /{}/{}/{}.{} {}", path_, resource.module, resource.parent,
                                       resource.base, resource.extension, problem));
  };
  std::optional<Bytes> content = storedBytes(resource);
  if (!content) return failure("is truncated");
  if (resource.compressedSize == 0) return *content;

  while (content->size() >= sizeof(CompressionHeader) &&
         loadLittleEndian<uint32_t>(content->data()) == kCompressionMagic) {
    const auto header = loadLittleEndian<CompressionHeader>(content->data());
    const std::string_view method = stringAt(header.decompressorNameOffset);
    if (method != "zip") {
      return failure(fmt::format(
          "uses the unsupported compression \"{}\"; run jlink with --compress=2 or without --compress",
          method));
    }
    content = inflateExactly(content->subspan(sizeof header), header.size, DeflateFraming::Zlib, allocator);
    if (!content) return failure("is damaged");
  }
  if (content->size() != resource.size) return failure("is damaged");
  return *content;
}

// A location is a list of attributes: five bits of kind, three of length less one, then a big-endian value.
ModuleImage::Resource ModuleImage::resourceAt(uint32_t index) const {
  const size_t offset = loadLittleEndian<uint32_t>(&offsets_[size_t{4} * index]);
  ByteReader reader(locations_.subspan(std::min(offset, locations_.size())));
  std::array<uint64_t, kAttributeCount> values{};
  for (uint8_t first = reader.u1(); first >> 3 != kEndOfLocation && first >> 3 < kAttributeCount;
       first = reader.u1()) {
    for (const uint8_t byte : reader.take((first & 7) + 1)) {
      values[first >> 3] = (values[first >> 3] << 8) | byte;
    }
  }
  return {.module = stringAt(values[kModule]),
          .parent = stringAt(values[kParent]),
          .base = stringAt(values[kBase]),
          .extension = stringAt(values[kExtension]),
          .offset = values[kOffset],
          .compressedSize = values[kCompressedSize],
          .size = values[kSize]};
}

std::string_view ModuleImage::stringAt(uint64_t offset) const {
  const std::string_view rest = asText(strings_).substr(std::min<uint64_t>(offset, strings_.size()));
  return rest.substr(0, rest.find('\0'));
}

std::optional<Bytes> ModuleImage::storedBytes(const Resource& resource) const {
  const uint64_t size = resource.compressedSize != 0 ? resource.compressedSize : resource.size;
  if (resource.offset > contents_.size() || size > contents_.size() - resource.offset) return std::nullopt;
  return contents_.subspan(resource.offset, size);
}

}  // namespace jkiln::classfile
