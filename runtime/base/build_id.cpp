#include "runtime/base/build_id.h"

#include <dlfcn.h>
#include <elf.h>

#include <span>

#include <fmt/format.h>

#include "runtime/base/alignment.h"
#include "runtime/base/metadata_arena.h"

namespace jkiln {
namespace {

std::string buildIdIn(std::span<const uint8_t> notes, size_t alignment) {
  while (notes.size() >= sizeof(Elf64_Nhdr)) {
    const auto& note = *reinterpret_cast<const Elf64_Nhdr*>(notes.data());
    const size_t start = alignUp(sizeof note + note.n_namesz, alignment);
    if (note.n_type == NT_GNU_BUILD_ID)
      return fmt::format("{:02x}", fmt::join(notes.subspan(start, note.n_descsz), ""));
    notes = notes.subspan(alignUp(start + note.n_descsz, alignment));
  }
  return "";
}

}  // namespace

std::string buildIdAround(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0) return "";
  // The notes lie in the first segment, which starts as the file does.
  const auto* image = static_cast<const uint8_t*>(info.dli_fbase);
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(image);
  std::string id;
  for (const Elf64_Phdr& segment :
       std::span(reinterpret_cast<const Elf64_Phdr*>(image + header.e_phoff), header.e_phnum)) {
    if (segment.p_type == PT_NOTE)
      id += buildIdIn({image + segment.p_offset, segment.p_filesz}, segment.p_align);
  }
  return id;
}

}  // namespace jkiln
