#pragma once

#include <concepts>
#include <utility>

namespace jkiln {

// Says that a Java exception is now pending in the thread.
struct [[nodiscard]] Thrown {};

// A value, or the news that a Java exception is pending. Pass it up with TRY.
template <typename T = void>
class [[nodiscard]] Throws {
 public:
  Throws(Thrown /*thrown*/) : threw_(true) {}

  template <std::convertible_to<T> U>
  Throws(U&& value) : value_(std::forward<U>(value)) {}  // NOLINT(bugprone-forwarding-reference-overload)

  bool threw() const { return threw_; }
  T value() const& { return value_; }
  T value() && { return std::move(value_); }

 private:
  T value_{};
  bool threw_ = false;
};

template <>
class [[nodiscard]] Throws<void> {
 public:
  Throws() = default;
  Throws(Thrown /*thrown*/) : threw_(true) {}

  bool threw() const { return threw_; }
  void value() const {}

 private:
  bool threw_ = false;
};

}  // namespace jkiln

// Evaluates a Throws<T> to its value, or returns the exception to the caller.
#define TRY(...)                    \
  ({                                \
    auto tried = (__VA_ARGS__);     \
    if (tried.threw()) [[unlikely]] \
      return ::jkiln::Thrown{};     \
    std::move(tried).value();       \
  })
