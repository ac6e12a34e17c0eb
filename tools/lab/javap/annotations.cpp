#include <vector>

#include <fmt/format.h>

#include "classfile/modified_utf8.h"
#include "runtime/base/text.h"
#include "tools/lab/javap/listing.h"

// JVMS 4.7.16. Each annotation is shown twice: by its indices, and by what they stand for.
namespace jkiln::lab::javap {
namespace {

using namespace classfile;

struct Texts {
  std::string indices;
  std::string meaning;  // In lines.
};

std::string indentedLines(std::string_view text) {
  std::string result;
  for (const std::string& line : split(text, '\n')) {
    result += "\n  " + line;
  }
  return result;
}

class AnnotationReader {
 public:
  AnnotationReader(const ConstantPool& pool, Bytes content) : pool_(pool), reader_(content) {}

  ByteReader& bytes() { return reader_; }

  Texts annotation(int depth = 0) {
    const uint16_t type = reader_.u2();
    std::vector<std::string> pairs;
    std::string lines;
    for (uint16_t left = reader_.u2(); left > 0 && !reader_.truncated(); --left) {
      const uint16_t name = reader_.u2();
      const Texts element = value(depth + 1);
      pairs.push_back(fmt::format("#{}={}", name, element.indices));
      lines += indentedLines(fmt::format("{}={}", constantText(pool_, name), element.meaning));
    }
    return {fmt::format("#{}({})", type, fmt::join(pairs, ",")),
            typeText(pool_.utf8(type), "") + (pairs.empty() ? "" : "(" + lines + "\n)")};
  }

  Texts value(int depth = 0) {
    constexpr int kMostDepth = 64;
    if (depth > kMostDepth) reader_.skip(SIZE_MAX);
    const char tag = static_cast<char>(reader_.u1());
    if (tag == '[') return array(depth);
    if (tag == '@') {
      const Texts inner = annotation(depth);
      return {"@" + inner.indices, "@" + inner.meaning};
    }
    const uint16_t index = reader_.u2();
    if (tag != 'e') return {fmt::format("{}#{}", tag, index), constant(tag, index)};
    const uint16_t name = reader_.u2();
    return {fmt::format("e#{}.#{}", index, name),
            constantText(pool_, index) + "." + constantText(pool_, name)};
  }

 private:
  Texts array(int depth) {
    std::vector<std::string> indices;
    std::vector<std::string> meanings;
    for (uint16_t left = reader_.u2(); left > 0 && !reader_.truncated(); --left) {
      Texts element = value(depth + 1);
      indices.push_back(std::move(element.indices));
      meanings.push_back(std::move(element.meaning));
    }
    return {fmt::format("[{}]", fmt::join(indices, ",")), fmt::format("[{}]", fmt::join(meanings, ","))};
  }

  std::string constant(char tag, uint16_t index) const {
    std::string text = constantText(pool_, index);
    switch (tag) {
      case 'B': return "(byte) " + text;
      case 'S': return "(short) " + text;
      case 'Z': return pool_.intValue(index) != 0 ? "true" : "false";
      case 'C': return "'" + escaped(toModifiedUtf8(std::u16string(1, pool_.intValue(index)))) + "'";
      case 's': return '"' + text + '"';
      case 'c': return "class " + text;
      default: return text;
    }
  }

  const ConstantPool& pool_;
  ByteReader reader_;
};

void show(Listing& out, std::string_view label, const Texts& texts) {
  out.section(fmt::format("{}: {}", label, texts.indices), [&] {
    for (const std::string& line : split(texts.meaning, '\n')) {
      out.line("{}", line);
    }
  });
}

void listTable(Listing& out, AnnotationReader& reader) {
  const uint16_t count = reader.bytes().u2();
  for (uint16_t index = 0; index < count && !reader.bytes().truncated(); ++index) {
    show(out, std::to_string(index), reader.annotation());
  }
}

void listParameters(Listing& out, AnnotationReader& reader) {
  const uint8_t count = reader.bytes().u1();
  for (uint8_t index = 0; index < count; ++index) {
    out.section(fmt::format("parameter {}:", index), [&] { listTable(out, reader); });
  }
}

}  // namespace

bool listAnnotations(Listing& out, const Attribute& attribute) {
  const std::string_view name = attribute.name;
  const std::string heading = fmt::format("{}:", name);
  AnnotationReader reader(out.pool, attribute.content);
  if (name == "RuntimeVisibleAnnotations" || name == "RuntimeInvisibleAnnotations") {
    out.section(heading, [&] { listTable(out, reader); });
  } else if (name == "RuntimeVisibleParameterAnnotations" || name == "RuntimeInvisibleParameterAnnotations") {
    out.section(heading, [&] { listParameters(out, reader); });
  } else if (name == "AnnotationDefault") {
    out.section(heading, [&] { show(out, "default_value", reader.value()); });
  } else {
    return false;
  }
  return true;
}

}  // namespace jkiln::lab::javap
