#include "runtime/vm/options/compile_commands.h"

#include <strings.h>

#include <algorithm>

#include "runtime/base/text.h"

namespace jkiln {
namespace {

struct Command {
  const char* name;
  MethodPatterns CompilerOptions::* methods;
};

constexpr Command kCommands[] = {
    {"exclude", &CompilerOptions::excluded},        {"compileonly", &CompilerOptions::only},
    {"dontinline", &CompilerOptions::neverInlined}, {"inline", &CompilerOptions::alwaysInlined},
    {"blackhole", &CompilerOptions::blackholes},
};

std::string withLastDotAsColons(std::string pattern) { return pattern.replace(pattern.rfind('.'), 1, "::"); }

// Commas and spaces part them alike. A signature is left out, so a command holds for all overloads.
std::vector<std::string> wordsOf(std::string_view command) {
  std::string text(command);
  std::ranges::replace_if(text, [](char letter) { return letter == ' ' || letter == '\t'; }, ',');
  std::vector<std::string> words;
  for (const std::string& word : split(text, ',')) {
    if (!word.starts_with('(')) words.emplace_back(splitOnce(word, '(').first);
  }
  return words;
}

}  // namespace

bool addMethodPatterns(MethodPatterns& methods, std::string_view list) {
  for (std::string& pattern : split(list, ',')) {
    if (!pattern.contains("::")) {
      if (pattern.contains('/') && pattern.contains('.')) {
        pattern = withLastDotAsColons(pattern);
      } else if (!pattern.ends_with('*')) {
        pattern += "::*";
      }
    }
    std::ranges::replace(pattern, '/', '.');
    methods.patterns.push_back(std::move(pattern));
  }
  return !list.empty();
}

bool applyCompileCommand(CompilerOptions& options, std::string_view command) {
  std::vector<std::string> words = wordsOf(command);
  if (words.empty() || words[0] == "quiet" || words.back() == "false") return true;
  if (words.back() == "true") words.pop_back();
  if (words.size() != 2 && words.size() != 3) return false;
  const auto* known = std::ranges::find_if(
      kCommands, [&](const Command& row) { return strcasecmp(row.name, words[0].c_str()) == 0; });
  if (known == std::end(kCommands)) return false;

  MethodPatterns& methods = options.*known->methods;
  const std::string pattern = words.size() == 3 ? words[1] + "::" + words[2] : words[1];
  // `a.b` may be a class of the package a, or a method of the class a.
  if (pattern.contains('.') && !pattern.contains("::") && !pattern.contains('/'))
    addMethodPatterns(methods, withLastDotAsColons(pattern));
  return addMethodPatterns(methods, pattern);
}

}  // namespace jkiln
