// Record layouts are those of PKWARE's APPNOTE.TXT, section 4.3.

#include "classfile/jar_file.h"

#include <zlib.h>

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "classfile/inflate.h"
#include "classfile/limits.h"

namespace jkiln::classfile {
namespace {

struct RecordType {
  uint32_t signature;
  size_t fixedBytes;
};

constexpr RecordType kLocalHeader = {.signature = 0x04034b50, .fixedBytes = 30};
constexpr RecordType kDirectoryHeader = {.signature = 0x02014b50, .fixedBytes = 46};
constexpr RecordType kEnd = {.signature = 0x06054b50, .fixedBytes = 22};
constexpr RecordType kZip64End = {.signature = 0x06064b50, .fixedBytes = 56};
constexpr RecordType kZip64Locator = {.signature = 0x07064b50, .fixedBytes = 20};

constexpr size_t kMaxCommentBytes = 0xFFFF;
constexpr uint16_t kZip64ExtraField = 1;
constexpr uint32_t kValueIsInZip64Field = 0xFFFFFFFF;
constexpr uint16_t kStored = 0;
constexpr uint16_t kDeflated = 8;
constexpr uint16_t kEncryptedFlag = 1;

uint16_t u16(const uint8_t* at) { return loadLittleEndian<uint16_t>(at); }
uint32_t u32(const uint8_t* at) { return loadLittleEndian<uint32_t>(at); }
uint64_t u64(const uint8_t* at) { return loadLittleEndian<uint64_t>(at); }

bool fits(Bytes bytes, uint64_t offset, uint64_t count) {
  return offset <= bytes.size() && count <= bytes.size() - offset;
}

// Null unless such a record is there. An offset that has wrapped below zero is out of range like any other.
const uint8_t* recordAt(Bytes bytes, uint64_t offset, RecordType type) {
  if (!fits(bytes, offset, type.fixedBytes) || u32(&bytes[offset]) != type.signature) return nullptr;
  return &bytes[offset];
}

struct Directory {
  Bytes headers;
  uint64_t prefixBytes;
};

// The directory ends where the end records begin. Comparing that with the offset that they give reveals a
// prefix.
std::optional<Directory> directoryBefore(Bytes bytes, uint64_t endOffset) {
  uint64_t size = u32(&bytes[endOffset + 12]);
  uint64_t offset = u32(&bytes[endOffset + 16]);
  const uint64_t locatorOffset = endOffset - kZip64Locator.fixedBytes;
  if (const uint8_t* locator = recordAt(bytes, locatorOffset, kZip64Locator)) {
    for (const uint64_t candidate : {u64(locator + 8), locatorOffset - kZip64End.fixedBytes}) {
      const uint8_t* zip64End = recordAt(bytes, candidate, kZip64End);
      if (zip64End == nullptr) continue;
      size = u64(zip64End + 40);
      offset = u64(zip64End + 48);
      endOffset = candidate;
      break;
    }
  }
  if (size > endOffset || offset > endOffset - size) return std::nullopt;
  const uint64_t start = endOffset - size;
  if (size != 0 && recordAt(bytes, start, kDirectoryHeader) == nullptr) return std::nullopt;
  return Directory{.headers = bytes.subspan(start, size), .prefixBytes = start - offset};
}

std::optional<Directory> findDirectory(Bytes bytes) {
  const size_t farthest = std::min(bytes.size(), kEnd.fixedBytes + kMaxCommentBytes);
  for (size_t fromEnd = kEnd.fixedBytes; fromEnd <= farthest; ++fromEnd) {
    const uint8_t* end = recordAt(bytes, bytes.size() - fromEnd, kEnd);
    if (end == nullptr) continue;
    // A comment may hold what looks like an end record, and padding may follow the real one.
    const bool reachesEndOfFile = kEnd.fixedBytes + u16(end + 20) == fromEnd;
    const std::optional<Directory> directory = directoryBefore(bytes, bytes.size() - fromEnd);
    if (directory && (reachesEndOfFile || !directory->headers.empty())) return directory;
  }
  return std::nullopt;
}

// The zip64 field holds, in this order, just those values that did not fit in the header.
void applyZip64Field(Bytes extra, JarFile::Entry& entry) {
  while (extra.size() >= 4) {
    Bytes field = extra.subspan(4, std::min<size_t>(u16(&extra[2]), extra.size() - 4));
    const uint16_t id = u16(extra.data());
    extra = extra.subspan(4 + field.size());
    if (id != kZip64ExtraField) continue;
    for (uint64_t* value : {&entry.size, &entry.compressedSize, &entry.headerOffset}) {
      if (*value != kValueIsInZip64Field || field.size() < 8) continue;
      *value = u64(field.data());
      field = field.subspan(8);
    }
  }
}

// The count in the end record is ignored: some writers let it wrap at 65,536.
std::optional<std::vector<JarFile::Entry>> readEntries(Bytes headers) {
  std::vector<JarFile::Entry> entries;
  while (!headers.empty()) {
    const uint8_t* header = recordAt(headers, 0, kDirectoryHeader);
    if (header == nullptr) return std::nullopt;
    ByteReader reader(headers.subspan(kDirectoryHeader.fixedBytes));
    JarFile::Entry entry = {.name = asText(reader.take(u16(header + 28))),
                            .headerOffset = u32(header + 42),
                            .compressedSize = u32(header + 20),
                            .size = u32(header + 24),
                            .crc = u32(header + 16),
                            .method = u16(header + 10),
                            .flags = u16(header + 8)};
    applyZip64Field(reader.take(u16(header + 30)), entry);
    reader.skip(u16(header + 32));
    if (reader.truncated()) return std::nullopt;
    entries.push_back(entry);
    headers = headers.last(reader.remaining());
  }
  return entries;
}

}  // namespace

std::expected<JarFile, std::string> JarFile::open(const std::string& path) {
  auto file = MappedFile::open(path);
  if (!file) return std::unexpected(std::move(file.error()));
  auto jar = fromBytes(file->bytes(), path);
  if (jar) jar->file_ = std::move(*file);
  return jar;
}

std::expected<JarFile, std::string> JarFile::fromBytes(Bytes bytes, std::string path) {
  const std::optional<Directory> directory = findDirectory(bytes);
  if (!directory)
    return std::unexpected(path + ": not a zip file, or truncated: it has no central directory");
  auto entries = readEntries(directory->headers);
  if (!entries) return std::unexpected(path + ": the central directory is damaged");

  JarFile jar;
  jar.path_ = std::move(path);
  jar.archive_ = bytes.subspan(directory->prefixBytes);
  jar.entries_ = std::move(*entries);
  // Of entries with one name, java.util.zip finds the last.
  std::ranges::sort(jar.entries_, [](const Entry& a, const Entry& b) {
    return a.name != b.name ? a.name < b.name : a.name.data() > b.name.data();
  });
  return jar;
}

const JarFile::Entry* JarFile::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(entries_, name, {}, &Entry::name);
  return found != entries_.end() && found->name == name ? &*found : nullptr;
}

std::expected<Bytes, std::string> JarFile::read(const Entry& entry, Allocator allocator) const {
  const auto failure = [&](std::string_view problem) {
    return std::unexpected(fmt::format("{}: entry {} {}", path_, entry.name, problem));
  };
  if ((entry.flags & kEncryptedFlag) != 0) return failure("is encrypted");
  if (entry.method != kStored && entry.method != kDeflated) {
    return failure(fmt::format("uses the unsupported compression method {}", entry.method));
  }
  if (entry.size > kMaxClassBytes) {
    return failure(fmt::format("is larger than the limit of {} bytes", kMaxClassBytes));
  }
  const uint8_t* header = recordAt(archive_, entry.headerOffset, kLocalHeader);
  if (header == nullptr) return failure("has a damaged header");
  const uint64_t start = entry.headerOffset + kLocalHeader.fixedBytes + u16(header + 26) + u16(header + 28);
  if (!fits(archive_, start, entry.compressedSize)) return failure("is truncated");

  const Bytes stored = archive_.subspan(start, entry.compressedSize);
  const std::optional<Bytes> content =
      entry.method == kStored ? Bytes(allocator.copyArray(stored))
                              : inflateExactly(stored, entry.size, DeflateFraming::Raw, allocator);
  if (!content || content->size() != entry.size) return failure("is damaged");
  if (crc32_z(0, content->data(), content->size()) != entry.crc) return failure("fails its CRC check");
  return *content;
}

}  // namespace jkiln::classfile
