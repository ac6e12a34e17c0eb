#include "runtime/services/recorder/constants.h"

#include <pthread.h>

#include <algorithm>
#include <array>

#include "runtime/library/known.h"
#include "runtime/library/string_object.h"
#include "runtime/library/thread_object.h"
#include "runtime/library/virtual_thread_object.h"
#include "runtime/model/loader.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jfr {

namespace {

// Above those of Java threads.
constexpr uint64_t kFirstVmThreadId = uint64_t{1} << 48;

constinit const KnownField groupName("java/lang/ThreadGroup", "name", "Ljava/lang/String;");
constinit const KnownField groupParent("java/lang/ThreadGroup", "parent", "Ljava/lang/ThreadGroup;");

template <typename... Numbers>
std::string keyOf(Numbers... numbers) {
  std::string key;
  (key.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  return key;
}

// Its address may be that of another method once its class is unloaded.
std::string keyOf(const Method* method) { return keyOf(method->holder->serial, method->keyHash); }

Value textOrNull(std::string_view text) { return text.empty() ? Value() : Value(text); }

// A loader with a name describes itself as 'name'.
std::string_view nameOf(const Loader& loader) {
  if (loader.isBoot()) return "bootstrap";
  const std::string_view description = loader.description();
  return description.starts_with('\'') ? description.substr(1, description.rfind('\'') - 1) : "";
}

std::string nameOfGroup(Ref group) {
  const Ref name = getField(group, groupName);
  return name ? toStandardUtf8(name) : "";
}

template <typename Number>
Number numberIn(const Value& value) {
  if (const auto* real = std::get_if<double>(&value)) return static_cast<Number>(*real);
  const auto* integer = std::get_if<int64_t>(&value);
  return integer != nullptr ? static_cast<Number>(*integer) : 0;
}

}  // namespace

void Constants::encode(Encoder& encoder, const Type& type, Entries entries, const std::string& prefix) {
  for (const TypeField& field : type.fields) {
    if (field.type->kind == Type::Kind::Record && !field.isConstant) {
      encode(encoder, *field.type, entries, prefix + std::string(field.name) + '.');
      continue;
    }
    const auto entry = std::ranges::find_if(entries, [&](const Entry& each) {
      return each.name.starts_with(prefix) && each.name.substr(prefix.size()) == field.name;
    });
    encodeField(encoder, field, entry != entries.end() ? entry->value : Value());
  }
}

void Constants::encodeField(Encoder& encoder, const TypeField& field, const Value& value) {
  const auto* text = std::get_if<std::string_view>(&value);
  switch (field.type->kind) {
    case Type::Kind::Record: encoder.number(idOfValue(*field.type, value)); break;
    case Type::Kind::Byte: encoder.byte(numberIn<int64_t>(value)); break;
    case Type::Kind::Number: encoder.number(numberIn<int64_t>(value)); break;
    case Type::Kind::Float: encoder.bigEndian(std::bit_cast<uint32_t>(numberIn<float>(value))); break;
    case Type::Kind::Double: encoder.bigEndian(std::bit_cast<uint64_t>(numberIn<double>(value))); break;
    case Type::Kind::Text: text != nullptr ? encoder.text(*text) : encoder.nullText(); break;
  }
}

template <typename Describe>
uint64_t Constants::intern(const Type& type, std::string key, Describe describe, uint64_t ownId) {
  const auto [row, isNew] = pools_[type.id].ids.try_emplace(std::move(key), ownId);
  if (!isNew) return row->second;
  // The description may lead back to this constant.
  const uint64_t id = row->second = ownId != 0 ? ownId : ++lastId_;
  Encoder description;
  describe(description);
  addPending(type, id, description);
  return id;
}

uint64_t Constants::intern(const Type& type, std::string key, std::initializer_list<Entry> entries) {
  return intern(type, std::move(key), [&](Encoder& encoder) { encode(encoder, type, entries); });
}

void Constants::addPending(const Type& type, uint64_t id, const Encoder& description) {
  Pool& pool = pools_[type.id];
  pool.pending.number(id);
  pool.pending.append(description.bytes());
  ++pool.pendingCount;
  pendingBytes_ += description.size();
}

uint64_t Constants::idOfValue(const Type& type, const Value& value) {
  return std::visit(
      [&]<typename T>(const T& content) -> uint64_t {
        if constexpr (std::same_as<T, std::monostate>) {
          return 0;
        } else if constexpr (std::is_arithmetic_v<T>) {
          return static_cast<uint64_t>(content);
        } else if constexpr (std::same_as<T, std::string_view>) {
          return intern(type, std::string(content), {{type.fields.front().name, content}});
        } else if constexpr (std::same_as<T, Frames>) {
          return idOf(type, content);
        } else {
          return content ? idOf(type, content) : 0;
        }
      },
      static_cast<const Value::variant&>(value));
}

uint64_t Constants::idOf(const Type& type, const Class* klass) {
  const auto describe = [&](Encoder& encoder) {
    const auto entries = std::to_array<Entry>({
        {"classLoader", klass->loader},
        {"name", klass->name},
        {"package", klass->package->name.empty() ? nullptr : klass->package},
        {"modifiers", klass->flags & ~classfile::kAccSuper},
        {"hidden", klass->isHidden},
    });
    encode(encoder, type, entries);
  };
  return intern(type, keyOf(klass->serial), describe, idOfClass(*klass));
}

uint64_t Constants::idOf(const Type& type, const Method* method) {
  return intern(type, keyOf(method),
                {{"type", method->holder.get()},
                 {"name", method->name()},
                 {"descriptor", method->descriptor()},
                 {"modifiers", method->flags()},
                 {"hidden", method->holder->isHidden || method->has(classfile::VmAnnotation::Hidden)}});
}

uint64_t Constants::idOf(const Type& type, const Loader* loader) {
  const uint64_t id = loader->unnamedModule()->id + 1;
  const auto entries =
      std::to_array<Entry>({{"type", loader->objectClass()}, {"name", textOrNull(nameOf(*loader))}});
  return intern(type, keyOf(id), [&](Encoder& encoder) { encode(encoder, type, entries); }, id);
}

uint64_t Constants::idOf(const Type& type, const Module* module) {
  return intern(type, keyOf(module->id),
                {{"name", textOrNull(module->name)},
                 {"version", textOrNull(module->version)},
                 {"location", textOrNull(module->location)},
                 {"classLoader", module->loader}});
}

uint64_t Constants::idOf(const Type& type, const Package* package) {
  return intern(type, keyOf(package->module->id).append(package->name),
                {{"name", package->name},
                 {"module", package->module},
                 {"exported", package->isExportedToAll || !package->module->isNamed()}});
}

// One of the VM's own is only ever named by itself.
uint64_t Constants::idOf(const Type& type, const Thread* thread) {
  if (thread->javaThread() != nullptr)
    return thread->state == ThreadState::Java ? idOf(type, Ref(thread->currentObject)) : 0;
  const pid_t osId = thread->control->osId;
  const auto describe = [&](Encoder& encoder) {
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    encode(encoder, type, std::to_array<Entry>({{"osName", name.data()}, {"osThreadId", osId}}));
  };
  return intern(type, keyOf(kFirstVmThreadId + osId), describe, kFirstVmThreadId + osId);
}

uint64_t Constants::idOf(const Type& type, Ref thread) {
  const ThreadObject object(thread);
  if (object.id() == 0) return 0;  // It is still being constructed.
  const auto describe = [&](Encoder& encoder) {
    const std::string name = object.name();
    const bool isVirtual = VirtualThreadObject::isOne(thread);
    const ThreadControl* control = isVirtual ? nullptr : object.control();
    const auto entries = std::to_array<Entry>({
        {"osName", isVirtual ? Value() : Value(name)},
        {"osThreadId", control != nullptr ? control->osId.load() : 0},
        {"javaName", name},
        {"javaThreadId", object.id()},
        {"group", idOfGroup(object.group())},
        {"virtual", isVirtual},
    });
    encode(encoder, type, entries);
  };
  return intern(type, keyOf(object.id()), describe, object.id());
}

uint64_t Constants::idOfGroup(Ref group) {
  if (!group) return 0;
  const uint64_t parent = idOfGroup(getField(group, groupParent));
  const std::string name = nameOfGroup(group);
  return intern(*schema_.find("jdk.types.ThreadGroup"), keyOf(parent) + name,
                {{"parent", parent}, {"name", name}});
}

uint64_t Constants::idOf(const Type& type, Frames frames) {
  constexpr size_t kKeyBytesOfFrame = 3 * sizeof(uint32_t);
  constexpr std::array kKindNames = {"Interpreted", "JIT compiled", "Inlined", "Native"};
  if (frames.newest.empty()) return 0;
  std::string key = keyOf(frames.isTruncated);
  key.reserve(1 + frames.newest.size() * kKeyBytesOfFrame);
  for (const ProfiledFrame& frame : frames.newest) {
    const Method& method = *frame.body->method;
    const std::array parts = {method.holder->serial, method.keyHash,
                              frame.bci << 2 | std::to_underlying(frame.kind)};
    key.append(reinterpret_cast<const char*>(parts.data()), kKeyBytesOfFrame);
  }
  return intern(type, std::move(key), [&](Encoder& encoder) {
    encoder.byte(frames.isTruncated ? 1 : 0);
    encoder.number(frames.newest.size());
    for (const ProfiledFrame& frame : frames.newest) {
      const auto entries = std::to_array<Entry>({
          {"method", frame.body->method.get()},
          {"lineNumber", frame.body->code.lineAt(frame.bci)},
          {"bytecodeIndex", frame.bci},
          {"type", kKindNames[std::to_underlying(frame.kind)]},
      });
      encode(encoder, *type.fields.back().type, entries);
    }
  });
}

void Constants::addText(uint64_t id, std::string_view text) {
  Encoder description;
  description.text(text);
  addPending(*schema_.find("java.lang.String"), id, description);
}

Encoder Constants::takePending() {
  Encoder encoder;
  const auto poolCount =
      std::ranges::count_if(pools_, [](const auto& row) { return row.second.pendingCount != 0; });
  if (poolCount != 0) encoder.number(poolCount);
  for (auto& [typeId, pool] : pools_) {
    if (pool.pendingCount == 0) continue;
    encoder.number(typeId);
    encoder.number(std::exchange(pool.pendingCount, 0));
    encoder.append(std::exchange(pool.pending, {}).bytes());
  }
  pendingBytes_ = 0;
  return encoder;
}

void Constants::beginEpoch() {
  pools_.clear();
  pendingBytes_ = 0;
}

}  // namespace jkiln::jfr
