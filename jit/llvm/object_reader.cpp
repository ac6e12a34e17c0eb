#include "jit/llvm/object_reader.h"

#include <elf.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

#include <fmt/core.h>

#include "jit/llvm/cpu.h"
#include "jit/llvm/line_table.h"
#include "jit/llvm/stack_maps.h"
#include "runtime/base/alignment.h"

namespace jkiln::jit {
namespace {

// The object is LLVM's own work, so its structure is trusted. What we do not support is reported.
class ObjectReader {
 public:
  ObjectReader(std::span<const uint8_t> object, SideTables& tables, const Graph& graph)
      : object_(object), tables_(tables), graph_(graph) {
    const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(object.data());
    sections_ = {reinterpret_cast<const Elf64_Shdr*>(object.data() + header.e_shoff), header.e_shnum};
    sectionNames_ = &sections_[header.e_shstrndx];
    placements_.resize(sections_.size());
  }

  std::expected<MachineCode, std::string> read() && {
    for (const std::string_view prefix : {".text", ".rodata"}) {
      for (const Elf64_Shdr& section : sections_) {
        if (nameOf(section).starts_with(prefix)) place(section);
      }
    }
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type != SHT_RELA || !placements_[section.sh_info]) continue;
      if (auto done = readRelocations(section); !done) return std::unexpected(done.error());
    }

    auto safepoints = readSafepoints(contentOf(".llvm_stackmaps"), contentOf(".gcc_except_table"),
                                     tables_.sites, target_.largestFrameBytes());
    if (!safepoints) return std::unexpected(safepoints.error());
    code_.safepoints = std::move(*safepoints);
    fillPadding(code_.bytes, contentOf(".llvm_stackmaps"), tables_.sites,
                llvm_cpu::callThroughEntry(target_.layout.method.entry));
    code_.nullFaults = readNullFaults(contentOf(".llvm_faultmaps"));
    code_.sourceMap = mapToSource(graph_, readLines(contentOf(".debug_line")),
                                  [&](MethodId id) { return tables_.methods.indexOf(id); });
    code_.classes = tables_.classes.ids();
    code_.methods = tables_.methods.ids();
    code_.constants = tables_.constants.ids();
    return std::move(code_);
  }

 private:
  template <typename T = uint8_t>
  std::span<const T> contentOf(const Elf64_Shdr& section) const {
    return {reinterpret_cast<const T*>(object_.data() + section.sh_offset), section.sh_size / sizeof(T)};
  }

  std::span<const uint8_t> contentOf(std::string_view name) const {
    for (const Elf64_Shdr& section : sections_) {
      if (nameOf(section).starts_with(name)) return contentOf(section);
    }
    return {};
  }

  std::string_view stringAt(const Elf64_Shdr& table, uint32_t offset) const {
    return contentOf<char>(table).data() + offset;
  }
  std::string_view nameOf(const Elf64_Shdr& section) const {
    return stringAt(*sectionNames_, section.sh_name);
  }

  void place(const Elf64_Shdr& section) {
    code_.bytes.resize(alignUp(code_.bytes.size(), std::max<size_t>(section.sh_addralign, 1)));
    placements_[&section - sections_.data()] = static_cast<uint32_t>(code_.bytes.size());
    const std::span<const uint8_t> content = contentOf(section);
    code_.bytes.insert(code_.bytes.end(), content.begin(), content.end());
  }

  std::expected<void, std::string> readRelocations(const Elf64_Shdr& section) {
    const Elf64_Shdr& symbolTable = sections_[section.sh_link];
    for (const Elf64_Rela& row : contentOf<Elf64_Rela>(section)) {
      const Elf64_Sym& symbol = contentOf<Elf64_Sym>(symbolTable)[ELF64_R_SYM(row.r_info)];
      Relocation relocation{.offset = static_cast<uint32_t>(*placements_[section.sh_info] + row.r_offset),
                            .type = static_cast<uint32_t>(ELF64_R_TYPE(row.r_info)),
                            .addend = row.r_addend};
      if (symbol.st_shndx == SHN_UNDEF) {
        relocation.symbol = symbolNamed(stringAt(sections_[symbolTable.sh_link], symbol.st_name));
      } else if (placements_[symbol.st_shndx]) {
        relocation.addend += static_cast<int64_t>(*placements_[symbol.st_shndx] + symbol.st_value);
      } else {
        return std::unexpected(
            fmt::format("the code refers to section {}", nameOf(sections_[symbol.st_shndx])));
      }
      code_.relocations.push_back(relocation);
    }
    return {};
  }

  static std::optional<uint32_t> numberAfter(std::string_view prefix, std::string_view name) {
    if (!name.starts_with(prefix)) return std::nullopt;
    uint32_t number = 0;
    std::from_chars(name.begin() + prefix.size(), name.end(), number);
    return number;
  }

  Symbol symbolNamed(std::string_view name) {
    if (name == SideTables::kConstantsName) return {Symbol::Kind::Constants};
    if (const auto index = numberAfter(SideTables::kClassPrefix, name)) return {Symbol::Kind::Class, *index};
    if (const auto index = numberAfter(SideTables::kMethodPrefix, name))
      return {Symbol::Kind::Method, *index};
    const size_t index = std::ranges::find(code_.externals, name) - code_.externals.begin();
    if (index == code_.externals.size()) code_.externals.emplace_back(name);
    return {Symbol::Kind::External, static_cast<uint32_t>(index)};
  }

  std::span<const uint8_t> object_;
  SideTables& tables_;
  const Graph& graph_;
  const Target& target_ = graph_.target;
  std::span<const Elf64_Shdr> sections_;
  const Elf64_Shdr* sectionNames_;
  std::vector<std::optional<uint32_t>> placements_;  // Each section's offset in the code, if it is there.
  MachineCode code_;
};

}  // namespace

std::expected<MachineCode, std::string> readObject(std::span<const uint8_t> object, SideTables& tables,
                                                   const Graph& graph) {
  return ObjectReader(object, tables, graph).read();
}

}  // namespace jkiln::jit
