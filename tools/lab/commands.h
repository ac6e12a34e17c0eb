#pragma once

#include <string>
#include <vector>

#include "tools/lab/result.h"
#include "tools/lab/runs.h"
#include "tools/lab/table.h"

// The commands of jkiln-lab, each in a file of its name. They print to the standard output.
namespace jkiln::lab {

struct CompareOptions {
  std::string against;  // A `java`; by default that of the JDK in use.
  std::vector<std::string> tiers = {"interpreter", "quick", "llvm", "all"};
  unsigned runs = 3;
  Arguments program;
};
Result<> compare(const CompareOptions& options, Format format);

struct SweepOptions {
  std::vector<std::string> policies;
  std::string parameter;
  std::vector<double> values;
  std::string range;  // FIRST:LAST:COUNT
  std::string plot;
  unsigned runs = 3;
  Arguments program;
};
Result<> sweep(const SweepOptions& options, Format format);

struct ExplainOptions {
  std::string log;
  std::string method;
};
Result<> explain(const ExplainOptions& options, Format format);

struct SimulateOptions {
  std::string log;
  std::vector<std::string> policies;
  bool listsCompilations = false;
};
Result<> simulate(const SimulateOptions& options, Format format);

struct ReportOptions {
  std::vector<std::string> logs;
  std::string page;
  std::string classPath;
  std::string sourcePath;
};
// It prints the findings, and without a page the table of methods.
Result<> report(const ReportOptions& options, Format format);

struct DumpOptions {
  std::string target;  // CLASS[.METHOD], or a class file.
  std::string classPath;
  Arguments program;
};
Result<> dump(const DumpOptions& options, Format format);

}  // namespace jkiln::lab
