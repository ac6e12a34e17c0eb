#include "jit/store/sqlite.h"

#include <fcntl.h>
#include <sqlite3.h>

#include <cstdarg>
#include <mutex>

#include <fmt/core.h>

namespace jkiln::jit::sql {
namespace {

// A process loses its POSIX locks on a file when it closes any descriptor of it, as a program that backs up
// its user's home does. Locks of an open file description last as long as that does, and conflict with the
// others.
int controlFile(int file, int command, ...) {
  va_list arguments;
  va_start(arguments, command);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  if (command == F_SETLK || command == F_SETLKW || command == F_GETLK) {
    static_cast<struct flock*>(argument)->l_pid = 0;
    command = command == F_SETLK ? F_OFD_SETLK : command == F_SETLKW ? F_OFD_SETLKW : F_OFD_GETLK;
  }
  return fcntl(file, command, argument);
}

// Our copy of SQLite is linked in and not exported, so no other user of SQLite is affected.
void lockByDescription() {
  sqlite3_vfs* system = sqlite3_vfs_find(nullptr);
  system->xSetSystemCall(system, "fcntl", reinterpret_cast<sqlite3_syscall_ptr>(controlFile));
}

std::string uriOf(std::string_view path, bool isReadOnly) {
  std::string uri = "file://";
  for (const char letter : path) {
    uri += std::string_view("%?#").contains(letter) ? fmt::format("%{:02x}", int{letter})
                                                    : std::string(1, letter);
  }
  return isReadOnly ? uri + "?immutable=1" : uri;
}

}  // namespace

Query::~Query() { sqlite3_reset(statement_); }

bool Query::next() {
  if (connection_.hasFailed()) return false;
  const int status = sqlite3_step(statement_);
  if (status != SQLITE_ROW && status != SQLITE_DONE) connection_.check(status);
  return status == SQLITE_ROW;
}

int64_t Query::number(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Query::text(int column) const {
  const std::span<const uint8_t> content = bytes(column);
  return {reinterpret_cast<const char*>(content.data()), content.size()};
}

std::span<const uint8_t> Query::bytes(int column) const {
  const auto* start = static_cast<const uint8_t*>(sqlite3_column_blob(statement_, column));
  return {start, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

void Query::bind(int index, int64_t number) {
  connection_.check(sqlite3_bind_int64(statement_, index, number));
}

void Query::bind(int index, std::string_view text) {
  connection_.check(sqlite3_bind_text64(statement_, index, text.empty() ? "" : text.data(), text.size(),
                                        SQLITE_STATIC, SQLITE_UTF8));
}

void Query::bind(int index, std::span<const uint8_t> bytes) {
  connection_.check(sqlite3_bind_blob64(statement_, index, bytes.data(), bytes.size(), SQLITE_STATIC));
}

Connection::Connection(const std::string& absolutePath, bool isReadOnly) {
  static std::once_flag prepared;
  std::call_once(prepared, lockByDescription);
  const int flags =
      (isReadOnly ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
  check(sqlite3_open_v2(uriOf(absolutePath, isReadOnly).c_str(), &handle_, flags, nullptr));
}

Connection::~Connection() {
  for (const auto& [text, statement] : statements_) {
    sqlite3_finalize(statement);
  }
  sqlite3_close(handle_);
}

void Connection::check(int status) {
  if (status == SQLITE_OK || hasFailed()) return;
  error_ = status;
  message_ = sqlite3_errmsg(handle_);
}

sqlite3_stmt* Connection::prepare(const char* statement) {
  if (hasFailed()) return nullptr;
  sqlite3_stmt*& prepared = statements_[statement];
  if (prepared == nullptr)
    check(sqlite3_prepare_v3(handle_, statement, -1, SQLITE_PREPARE_PERSISTENT, &prepared, nullptr));
  return prepared;
}

void Connection::runScript(const std::string& statements) {
  if (!hasFailed()) check(sqlite3_exec(handle_, statements.c_str(), nullptr, nullptr, nullptr));
}

bool Connection::isInTransaction() const { return sqlite3_get_autocommit(handle_) == 0; }

bool Connection::isBusy() const { return error_ == SQLITE_BUSY || error_ == SQLITE_PROTOCOL; }

// Our statements are right, so a plain error means that the schema is not.
bool Connection::isDamaged() const {
  return error_ == SQLITE_CORRUPT || error_ == SQLITE_NOTADB || error_ == SQLITE_ERROR ||
         error_ == SQLITE_CONSTRAINT;
}

void Connection::clearError() {
  if (isInTransaction()) sqlite3_exec(handle_, "ROLLBACK", nullptr, nullptr, nullptr);
  error_ = SQLITE_OK;
}

void Connection::setPatience(int millis) { sqlite3_busy_timeout(handle_, millis); }

void Connection::reset() {
  clearError();
  sqlite3_db_config(handle_, SQLITE_DBCONFIG_RESET_DATABASE, 1, nullptr);
  runScript("VACUUM");
  sqlite3_db_config(handle_, SQLITE_DBCONFIG_RESET_DATABASE, 0, nullptr);
}

}  // namespace jkiln::jit::sql
