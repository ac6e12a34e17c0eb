#include "classfile/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace jkiln::classfile {
namespace {

std::unexpected<std::string> systemError() { return std::unexpected(std::generic_category().message(errno)); }

std::expected<Bytes, std::string> mapWhole(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) return systemError();
  if (!S_ISREG(status.st_mode)) return std::unexpected("not a regular file");
  const auto size = static_cast<size_t>(status.st_size);
  if (size == 0) return Bytes();
  const void* address = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (address == MAP_FAILED) return systemError();
  return Bytes(static_cast<const uint8_t*>(address), size);
}

}  // namespace

std::expected<MappedFile, std::string> MappedFile::open(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  const std::expected<Bytes, std::string> bytes = descriptor < 0 ? systemError() : mapWhole(descriptor);
  if (descriptor >= 0) close(descriptor);
  if (!bytes) return std::unexpected(path + ": " + bytes.error());
  MappedFile file;
  file.bytes_ = *bytes;
  return file;
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<uint8_t*>(bytes_.data()), bytes_.size());
}

}  // namespace jkiln::classfile
