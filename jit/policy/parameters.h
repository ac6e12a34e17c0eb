#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace jkiln::jit {

// The key=value pairs of -XX:Policy. A policy asks for each of its keys; what is left over is an error.
class Parameters {
 public:
  explicit Parameters(std::string_view list);

  // A positive number.
  double number(std::string_view key, double byDefault);
  // `on` or `off`.
  bool flag(std::string_view key, bool byDefault);
  // Empty if it is not given.
  std::string text(std::string_view key);

  // The first complaint stays.
  void complain(std::string message);
  // Once all keys have been asked for. Empty if all is well.
  std::string problem() const;

 private:
  std::map<std::string, std::string, std::less<>> given_;
  std::vector<std::string_view> known_;
  std::string complaint_;
};

}  // namespace jkiln::jit
