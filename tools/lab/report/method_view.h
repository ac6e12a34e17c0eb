#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "tools/lab/class_finder.h"
#include "tools/lab/run_log.h"

namespace jkiln::lab {

struct SearchPaths {
  std::string classes;  // For those that are not where the log says.
  std::string sources;
};

// A method's source, bytecode and machine code for page/method.js, each with its times and with what happened
// there.
class MethodViewer {
 public:
  MethodViewer(const RunLog& log, const SearchPaths& paths)
      : log_(log), paths_(paths), files_(log.javaHome) {}

  // A part that cannot be shown is a text that says why.
  nlohmann::json viewOf(const MethodLog& method);

 private:
  Result<FoundClass> findClassOf(const MethodLog& method);

  const RunLog& log_;
  const SearchPaths& paths_;
  FileFinder files_;
};

}  // namespace jkiln::lab
