#include "jit/store/repository.h"

#include <unistd.h>

#include <fmt/core.h>

#include "jit/facts/vm_facts.h"
#include "jit/store/validation.h"
#include "runtime/base/build_id.h"
#include "runtime/base/event_log.h"
#include "runtime/base/hashing.h"
#include "runtime/base/os.h"
#include "runtime/base/warning.h"
#include "runtime/core/loading/class_memos.h"

namespace jkiln::jit {
namespace {

// Drawn anew in every process, so there is no need to find that out.
bool isRandomSalt(const Field& field) {
  return field.holder->name == "java/util/ImmutableCollections" &&
         (field.name() == "SALT32L" || field.name() == "REVERSE");
}

uint64_t thisBuild() { return hashText(buildIdAround(reinterpret_cast<const void*>(&thisBuild))); }

template <typename T>
void moveToEnd(std::vector<T>& from, std::vector<T>& to) {
  std::ranges::move(from, std::back_inserter(to));
}

// An image that jlink has made may carry a store. Empty for the user's own.
std::string storePathOf(const Options& options) {
  const std::string carried = options.javaHome + "/lib/server/code.db";
  const std::string& given = options.compiler.store.path;
  return given.empty() && access(carried.c_str(), F_OK) == 0 ? carried : given;
}

}  // namespace

std::string programNameOf(const Options& options) {
  const std::string_view command = options.property("sun.java.command").value_or("");
  const std::string_view jar = options.property("java.class.path").value_or("");
  const bool isJar = !jar.empty() && (command == jar || command.starts_with(std::string(jar) + " "));
  return std::string(isJar ? jar.substr(jar.rfind('/') + 1) : command.substr(0, command.find(' ')));
}

Repository::Repository(const Options& options, HostTarget& target)
    : options_(options), target_(target), program_(programNameOf(options)) {}

uint64_t Repository::keyOf(const Method& method) const {
  // Not by fingerprintOf(method), which depends on how this build lays out its tables.
  return hashText(program_,
                  combineHashes(method.holder->fingerprint, &method - method.holder->methods.data()));
}

uint64_t Repository::keyOf(const Field& field) const {
  return hashText(program_, hashText(field.name(), field.holder->fingerprint));
}

void Repository::open() { std::call_once(opened_, &Repository::openFile, this); }

void Repository::openFile() {
  const MutexLock lock(fileMutex_);
  const std::string path = storePathOf(options_);
  auto database = Database::open(path);
  Event event(EventKind::Store);
  event.add("program", program_);
  if (!database) {
    mayHavePast_ = false;
    event.add("access", "none").add("reason", database.error().message).emit();
    // Many a service has no cache folder, and its user has not asked for a store.
    if (path.empty() && !database.error().isUnsafe) return;
    warn("running without a code store: {}", database.error().message);
    return;
  }
  database_ = std::move(*database);
  mayHavePast_ = database_->knowsProgram(program_);
  // The program is loading its classes already.
  if (mayHavePast_) the<ClassMemos>().adopt(database_->memosOf(program_, thisBuild()));
  machine_ = target_.get().hash();
  newestRow_ = database_->newestCodeRow();
  isWritable_ = !database_->file().isReadOnly;
  const std::vector<uint64_t> fields = mayHavePast_ ? database_->varyingFields() : std::vector<uint64_t>();
  event.add("access", isWritable_ ? "read-write" : "read-only").add("path", database_->file().path).emit();
  const MutexLock changing(changesMutex_);
  varyingFields_.insert(fields.begin(), fields.end());
}

const SavedProfile* Repository::profileOf(const Method& method) {
  open();
  if (!mayHavePast_) return nullptr;
  const MutexLock lock(fileMutex_);
  const auto [known, isNew] = profiles_.try_emplace(keyOf(method));
  std::optional<SavedProfile>& profile = known->second;
  if (isNew && database_ != nullptr) profile = database_->profileOf(known->first).and_then(decodeProfile);
  // Another build may have copied the method's subroutines in another way.
  return profile && profile->codeBytes == method.codeBytes.load() ? &*profile : nullptr;
}

bool Repository::varies(const Field& field) {
  open();
  const MutexLock lock(changesMutex_);
  return isRandomSalt(field) || (!varyingFields_.empty() && varyingFields_.contains(keyOf(field)));
}

std::vector<CodeVersion> Repository::versionsOf(const Method& method) {
  open();
  if (!mayHavePast_) return {};
  const MutexLock lock(fileMutex_);
  if (database_ == nullptr) return {};
  std::vector<CodeVersion> versions = database_->versionsOf(keyOf(method));
  std::erase_if(versions, [&](const CodeVersion& version) { return version.row > newestRow_; });
  return versions;
}

std::optional<StoredCode> Repository::load(const CodeVersion& version) {
  std::optional<std::vector<uint8_t>> record;
  {
    const MutexLock lock(fileMutex_);
    if (database_ == nullptr) return std::nullopt;
    record = database_->recordOf(version);
  }
  if (record) return decodeCode(*record);
  const MutexLock changing(changesMutex_);
  changes_.damaged.push_back(version.key);
  return std::nullopt;
}

std::optional<StoreChanges::Code> Repository::prepare(const CompileRequest& request, const VmFacts& facts,
                                                      const MachineCode& code,
                                                      std::span<const InlineRecord> inlining) {
  open();
  if (!isWritable_ || !facts.mayBeStored()) return std::nullopt;
  StoreChanges::Code prepared{.key = {.method = keyOf(*request.method),
                                      .machine = machine_,
                                      .osrBci = request.osrBci,
                                      .level = request.level},
                              .methodName = request.method->fullName(),
                              .record = encodeCode(evidenceOf(facts), code, inlining)};
  prepared.key.checksum = prepared.key.checksumWith(prepared.record);
  return prepared;
}

void Repository::add(Thread& thread, std::optional<StoreChanges::Code> code,
                     std::span<Method* const> methods) {
  if (!isWritable_) return;
  for (const Method* method : methods) {
    if (method->holder->isCollectable) saveProfile(thread, *method);
  }
  const MutexLock lock(changesMutex_);
  if (code) changes_.code.push_back(std::move(*code));
  for (Method* method : methods) {
    if (!method->holder->isCollectable) unsavedProfiles_.insert(method);
  }
}

void Repository::saveProfile(Thread& thread, const Method& method, const std::vector<Credit>* credits) {
  if (!isWritable_) return;
  SavedProfile profile = [&] {
    const HeapScope scope(thread);
    return SavedProfile::of(method);
  }();
  if (const SavedProfile* earlier = profileOf(method)) {
    profile.add(*earlier);
    profile.credits = earlier->credits;
  }
  if (credits != nullptr) profile.credits = *credits;
  profile.blur();
  std::vector<uint8_t> record = encodeProfile(profile);
  const MutexLock lock(changesMutex_);
  changes_.profiles.push_back({keyOf(method), std::move(record)});
}

bool Repository::flush(Thread& thread) {
  const std::unordered_set<Method*> unsaved = [&] {
    const MutexLock lock(changesMutex_);
    return std::exchange(unsavedProfiles_, {});
  }();
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): each has a row of its own.
  for (const Method* method : unsaved) {
    saveProfile(thread, *method);
  }

  // The file first, so that changes are written in their order.
  const MutexLock lock(fileMutex_);
  if (database_ != nullptr) database_->endReading();
  StoreChanges changes = [&] {
    const MutexLock changing(changesMutex_);
    return std::exchange(changes_, {});
  }();
  if (std::string batch = the<ClassMemos>().takeBatch(); !batch.empty())
    changes.memos.push_back({thisBuild(), std::move(batch)});
  if (changes.empty() || !isWritable_ || database_ == nullptr) return false;
  const Database::Written written =
      database_->write(program_, changes, os::wallClockMillis(), options_.compiler.store.maxBytes);
  if (written == Database::Written::NothingYet) putBack(std::move(changes));
  if (written == Database::Written::Nothing) {
    isWritable_ = false;
    Event(EventKind::Store)
        .add("program", program_)
        .add("access", "read-only")
        .add("reason", database_->connection().errorMessage())
        .emit();
  }
  return true;
}

void Repository::putBack(StoreChanges changes) {
  const MutexLock lock(changesMutex_);
  moveToEnd(changes_.code, changes.code);
  moveToEnd(changes_.memos, changes.memos);
  moveToEnd(changes_.profiles, changes.profiles);
  moveToEnd(changes_.used, changes.used);
  moveToEnd(changes_.failed, changes.failed);
  moveToEnd(changes_.damaged, changes.damaged);
  moveToEnd(changes_.varyingFields, changes.varyingFields);
  changes_ = std::move(changes);
}

void Repository::close() {
  // So that it is not opened afterwards.
  std::call_once(opened_, [] {});
  const MutexLock lock(fileMutex_);
  database_.reset();
}

void Repository::noteUsed(const CodeKey& key) {
  const MutexLock lock(changesMutex_);
  changes_.used.push_back(key);
}

void Repository::noteFailed(const CodeKey& key) {
  const MutexLock lock(changesMutex_);
  changes_.failed.push_back(key);
}

void Repository::noteVarying(const Field& field) {
  const MutexLock lock(changesMutex_);
  if (varyingFields_.insert(keyOf(field)).second) changes_.varyingFields.push_back(keyOf(field));
}

}  // namespace jkiln::jit
