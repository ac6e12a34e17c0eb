#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/alignment.h"
#include "runtime/core/image/image_format.h"

namespace jkiln {

// The bytes of an image that is being made. A pointer or span is what it will be once they are mapped.
class ImageDraft {
 public:
  explicit ImageDraft(std::string_view metadata) : bytes_(metadata) {}

  // These two are good until something is added.
  template <typename T>
  T& copyOf(const T* original) {
    return *reinterpret_cast<T*>(&bytes_.at(reinterpret_cast<uintptr_t>(original) - kImageStart));
  }
  ImageHeader& header() { return *reinterpret_cast<ImageHeader*>(bytes_.data()); }

  template <typename T>
  std::span<const T> add(const std::vector<T>& elements) {
    const std::string_view added =
        add({reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T)});
    return {reinterpret_cast<const T*>(added.data()), elements.size()};
  }
  // It is followed by a zero byte.
  std::string_view add(std::string_view text) {
    const size_t start = alignUp(bytes_.size() + 1, alignof(uint64_t));
    bytes_.resize(start);
    bytes_ += text;
    return {reinterpret_cast<const char*>(kImageStart + start), text.size()};
  }

  std::string take() && { return std::move(bytes_) + '\0'; }

 private:
  std::string bytes_;
};

}  // namespace jkiln
