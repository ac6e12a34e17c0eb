// Finds the structure of a class file (JVMS 4.1). Whether its content is legal is for format_check.cpp.

#include <utility>

#include <fmt/core.h>

#include "classfile/class_file.h"
#include "classfile/format_check.h"
#include "classfile/limits.h"
#include "classfile/vm_annotations.h"

namespace jkiln::classfile {
namespace {

constexpr uint32_t kMagic = 0xCAFEBABE;
constexpr uint16_t kPreviewMinorVersion = 0xFFFF;
constexpr uint32_t kMaxCodeBytes = 0xFFFF;
constexpr size_t kSmallestMemberBytes = 8;

// Each step returns false once it has recorded an error.
class Parser {
 public:
  Parser(Bytes bytes, const ParseOptions& options, Allocator allocator)
      : options_(options), allocator_(allocator), reader_(bytes), file_(*allocator.create<ClassFile>()) {
    file_.bytes = bytes;
    file_.name = options.expectedName.empty() ? "<Unknown>" : options.expectedName;
  }

  std::expected<const ClassFile*, ParseError> parse() {
    if (parseVersion() && parseConstantPool() && parseNames() && parseFields() && parseMethods() &&
        parseClassAttributes()) {
      return &file_;
    }
    return std::unexpected(std::move(error_));
  }

 private:
  bool parseVersion() {
    const uint32_t magic = reader_.u4();
    const uint16_t minor = file_.minorVersion = reader_.u2();
    const uint16_t major = file_.majorVersion = reader_.u2();
    if (!checkNotTruncated()) return false;
    if (magic != kMagic) return fail("Incompatible magic value {}", magic);

    const uint16_t newest = options_.newestMajorVersion;
    if (major < kOldestVersion) return failVersion("{0} {1} was compiled with an invalid major version");
    if (major > newest) {
      return failVersion(
          "{0} has been compiled by a more recent version of the Java Runtime {1}, this version of the Java "
          "Runtime only recognizes class file versions up to {2}.0");
    }
    if (major < kJava12 || minor == 0) return true;
    if (minor != kPreviewMinorVersion) {
      return failVersion("{0} {1} was compiled with an invalid non-zero minor version");
    }
    if (major != newest) {
      return failVersion(
          "{0} {1} was compiled with preview features that are unsupported. This version of the Java Runtime "
          "only recognizes preview features for class file version {2}.65535");
    }
    return options_.previewEnabled ||
           failVersion("Preview features are not enabled for {0} {1}. Try running with '--enable-preview'");
  }

  bool parseConstantPool() {
    const uint32_t count = reader_.u2();
    if (count == 0) return fail("Illegal constant pool size {}", count);
    const std::span<Tag> tags = allocator_.allocateArray<Tag>(count);
    const std::span<uint32_t> offsets = allocator_.allocateArray<uint32_t>(count);
    const uint8_t* base = file_.bytes.data();

    ByteReader reader = reader_;  // A local copy stays in registers.
    for (uint32_t index = 1; index < count; ++index) {
      const auto tag = static_cast<Tag>(reader.u1());
      tags[index] = tag;
      offsets[index] = static_cast<uint32_t>(reader.position() - base);
      switch (tag) {
        case Tag::Utf8: reader.skip(reader.u2()); break;
        case Tag::Class:
        case Tag::String:
        case Tag::MethodType: reader.skip(2); break;
        case Tag::MethodHandle: reader.skip(3); break;
        case Tag::Integer:
        case Tag::Float:
        case Tag::Fieldref:
        case Tag::Methodref:
        case Tag::InterfaceMethodref:
        case Tag::NameAndType:
        case Tag::Dynamic:
        case Tag::InvokeDynamic: reader.skip(4); break;
        case Tag::Long:
        case Tag::Double:
          if (index + 1 == count) return fail("Invalid constant pool entry {}", index);
          reader.skip(8);
          ++index;
          break;
        case Tag::Module:
        case Tag::Package:
          // Reported only once the flags show that this is no module descriptor.
          moduleTag_ = tag;
          reader.skip(2);
          break;
        default: reader_ = reader; return fail("Unknown constant tag {}", std::to_underlying(tag));
      }
    }
    file_.poolBytes = {reader_.position(), reader.position()};
    reader_ = reader;
    file_.pool = ConstantPool(base, tags, offsets.data());
    return checkNotTruncated();
  }

  bool parseNames() {
    const uint16_t flags = reader_.u2();
    if ((flags & kAccModule) != 0 && file_.majorVersion >= kJava9) {
      return failWith(ParseError::Kind::NotAClass,
                      fmt::format("{} is not a class because access_flag ACC_MODULE is set", file_.name));
    }
    if (moduleTag_ != Tag::Invalid) return fail("Unknown constant tag {}", std::to_underlying(moduleTag_));
    file_.flags = flags & kClassFlags;
    // Old compilers left the bit out.
    if (file_.isInterface() && file_.majorVersion < kJava6) file_.flags |= kAccAbstract;

    file_.thisClassIndex = reader_.u2();
    const std::string_view name = file_.pool.className(file_.thisClassIndex);
    if (name.empty()) return fail("Invalid this class index {} in constant pool", file_.thisClassIndex);
    file_.name = name;

    file_.superClassIndex = reader_.u2();
    file_.superName = file_.pool.className(file_.superClassIndex);
    if (file_.superName.empty() && (file_.superClassIndex != 0 || name != "java/lang/Object")) {
      return fail("Invalid superclass index {}", file_.superClassIndex);
    }

    const IndexTable interfaces = IndexTable::read(reader_);
    const auto names = allocator_.allocateArray<std::string_view>(interfaces.size());
    for (size_t i = 0; i < names.size(); ++i) {
      names[i] = file_.pool.className(interfaces[i]);
      if (names[i].empty()) return fail("Interface name has bad constant pool index {}", interfaces[i]);
    }
    file_.interfaceNames = names;
    return checkNotTruncated();
  }

  bool parseFields() {
    const std::span<FieldInfo> fields = allocateRows<FieldInfo>(reader_, kSmallestMemberBytes);
    file_.fields = fields;
    for (FieldInfo& field : fields) {
      field.flags = reader_.u2() & kFieldFlags;
      if (!readUtf8(reader_, field.name, "field name")) return false;
      if (!readUtf8(reader_, field.descriptor, "field signature")) return false;
      field.attributes = readAttributes(reader_, [&](const Attribute& attribute) {
        if (attribute.name == "ConstantValue" && field.isStatic()) {
          field.constantValueIndex = ByteReader(attribute.content).u2();
        }
        noteVmAnnotations(attribute, field.vmAnnotations);
      });
    }
    return checkNotTruncated();
  }

  bool parseMethods() {
    const std::span<MethodInfo> methods = allocateRows<MethodInfo>(reader_, kSmallestMemberBytes);
    file_.methods = methods;
    for (MethodInfo& method : methods) {
      if (!parseMethod(method)) return false;
    }
    return checkNotTruncated();
  }

  bool parseMethod(MethodInfo& method) {
    method.flags = reader_.u2() & kMethodFlags;
    if (!readUtf8(reader_, method.name, "method name")) return false;
    if (!readUtf8(reader_, method.descriptor, "method signature")) return false;
    if (method.name == "<clinit>") {
      // JVMS 2.9.2: its other flags are ignored.
      if (!method.isStatic() && file_.majorVersion >= kJava7) return fail("Method <clinit> is not static");
      method.flags = kAccStatic;
    }

    std::optional<Bytes> code;
    method.attributes = readAttributes(reader_, [&](const Attribute& attribute) {
      if (attribute.name == "Code") code = attribute.content;
      noteVmAnnotations(attribute, method.vmAnnotations);
    });
    if (!checkNotTruncated()) return false;

    if ((method.flags & (kAccNative | kAccAbstract)) != 0) {
      return !code || fail("Code attribute in native or abstract methods");
    }
    if (!code) return fail("Absent Code attribute in method that is not native or abstract");
    return parseCode(*code, method.code);
  }

  static size_t coverageOf(std::span<const Handler> handlers) {
    size_t bytes = 0;
    for (const Handler& handler : handlers) {
      bytes += handler.endBci - std::min(handler.startBci, handler.endBci);
    }
    return bytes;
  }

  bool parseCode(Bytes attribute, Code& code) {
    ByteReader reader(attribute);
    code.maxStack = reader.u2();
    code.maxLocals = reader.u2();
    const uint32_t length = reader.u4();
    if (length == 0 || length > kMaxCodeBytes) return fail("Invalid method Code length {}", length);
    code.bytes = reader.take(length);

    const std::span<Handler> handlers = allocateRows<Handler>(reader, 8);
    for (Handler& handler : handlers) {
      handler = {.startBci = reader.u2(),
                 .endBci = reader.u2(),
                 .handlerBci = reader.u2(),
                 .catchType = reader.u2()};
    }
    if (coverageOf(handlers) > kMaxHandlerCoverage) {
      return fail("The ranges of a method's exception handlers add up to more than the limit of {} bytes",
                  kMaxHandlerCoverage);
    }
    code.handlers = handlers;
    code.attributes = readAttributes(reader, [](const Attribute&) {});
    return reader.consumedExactly() || fail("Code segment has wrong length");
  }

  bool parseClassAttributes() {
    std::optional<Bytes> bootstrapMethods;
    std::optional<Bytes> record;
    file_.attributes = readAttributes(reader_, [&](const Attribute& attribute) {
      if (attribute.name == "SourceFile") {
        file_.sourceFile = file_.pool.utf8(ByteReader(attribute.content).u2());
      } else if (attribute.name == "BootstrapMethods" && file_.majorVersion >= kJava7) {
        bootstrapMethods = attribute.content;
      } else if (attribute.name == "Record" && file_.majorVersion >= kJava16) {
        record = attribute.content;
      }
      noteVmAnnotations(attribute, file_.vmAnnotations);
    });
    if (!checkNotTruncated()) return false;
    if (reader_.remaining() != 0) {
      return failWith(ParseError::Kind::ClassFormat,
                      fmt::format("Extra bytes at the end of class file {}", file_.name));
    }
    return (!bootstrapMethods || parseBootstrapMethods(*bootstrapMethods)) &&
           (!record || parseRecord(*record));
  }

  bool parseBootstrapMethods(Bytes attribute) {
    ByteReader reader(attribute);
    const std::span<BootstrapMethod> methods = allocateRows<BootstrapMethod>(reader, 4);
    for (BootstrapMethod& method : methods) {
      method = {.methodHandleIndex = reader.u2(), .arguments = IndexTable::read(reader)};
    }
    file_.bootstrapMethods = methods;
    return reader.consumedExactly() || fail("Bad length on BootstrapMethods");
  }

  bool parseRecord(Bytes attribute) {
    ByteReader reader(attribute);
    const std::span<RecordComponent> components = allocateRows<RecordComponent>(reader, 6);
    for (RecordComponent& component : components) {
      if (!readUtf8(reader, component.name, "name in Record attribute")) return false;
      if (!readUtf8(reader, component.descriptor, "descriptor in Record attribute")) return false;
      component.attributes = readAttributes(reader, [](const Attribute&) {});
    }
    file_.isRecord = true;
    file_.recordComponents = components;
    return reader.consumedExactly() || fail("Record attribute has wrong length");
  }

  // Reads a count. One that the remaining bytes cannot hold counts as truncation, and allocates nothing.
  template <typename Row>
  std::span<Row> allocateRows(ByteReader& reader, size_t smallestRowBytes) {
    const size_t count = reader.u2();
    if (count * smallestRowBytes <= reader.remaining()) return allocator_.allocateArray<Row>(count);
    reader.skip(count * smallestRowBytes);
    return {};
  }

  // The result is safe to use only if `reader` is not truncated afterwards.
  template <typename Visit>
  Attributes readAttributes(ByteReader& reader, Visit visit) {
    const Attributes attributes(&file_.pool, reader.position());
    for (uint32_t remaining = reader.u2(); remaining > 0 && !reader.truncated(); --remaining) {
      const std::string_view name = file_.pool.utf8(reader.u2());
      visit(Attribute{.name = name, .content = reader.take(reader.u4())});
    }
    return attributes;
  }

  bool readUtf8(ByteReader& reader, std::string_view& text, std::string_view role) {
    const uint16_t index = reader.u2();
    text = file_.pool.utf8(index);
    return file_.pool.is(index, Tag::Utf8) || fail("Invalid constant pool index {} for {}", index, role);
  }

  void noteVmAnnotations(const Attribute& attribute, VmAnnotations& annotations) const {
    if (options_.privileged && attribute.name == "RuntimeVisibleAnnotations") {
      annotations = readVmAnnotations(attribute.content, file_.pool);
    }
  }

  bool checkNotTruncated() {
    return !reader_.truncated() || failWith(ParseError::Kind::ClassFormat, "Truncated class file");
  }

  // The zeros that are read past the end look like other faults, so truncation is reported first.
  template <typename... Arguments>
  [[gnu::cold]] bool fail(fmt::format_string<Arguments...> format, Arguments... arguments) {
    if (!checkNotTruncated()) return false;
    const std::string problem = fmt::format(format, std::move(arguments)...);
    return failWith(ParseError::Kind::ClassFormat, fmt::format("{} in class file {}", problem, file_.name));
  }

  // `format` may use {0} for the class, {1} for its version and {2} for the newest major version.
  bool failVersion(std::string_view format) {
    const std::string version =
        fmt::format("(class file version {}.{})", file_.majorVersion, file_.minorVersion);
    return failWith(ParseError::Kind::UnsupportedVersion,
                    fmt::format(fmt::runtime(format), file_.name, version, options_.newestMajorVersion));
  }

  bool failWith(ParseError::Kind kind, std::string message) {
    error_ = {.kind = kind, .message = std::move(message)};
    return false;
  }

  const ParseOptions& options_;
  Allocator allocator_;
  ByteReader reader_;
  ClassFile& file_;
  Tag moduleTag_ = Tag::Invalid;
  ParseError error_{};
};

}  // namespace

std::expected<const ClassFile*, ParseError> parseClassFile(Bytes bytes, const ParseOptions& options,
                                                           Allocator allocator) {
  auto file = Parser(bytes, options, allocator).parse();
  if (!file || !options.checkFormat) return file;
  if (std::optional<std::string> problem = findFormatError(**file)) {
    return std::unexpected(ParseError{.kind = ParseError::Kind::ClassFormat, .message = std::move(*problem)});
  }
  return file;
}

}  // namespace jkiln::classfile
