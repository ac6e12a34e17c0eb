#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

// A connection to SQLite that remembers its first error, so that a run of statements needs one test.
namespace jkiln::jit::sql {

class Connection;

// One run of a statement.
class Query {
 public:
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query();

  // False when there are no more rows, or after an error.
  bool next();
  int64_t number(int column) const;
  // These two last until the next row.
  std::string_view text(int column) const;
  std::span<const uint8_t> bytes(int column) const;

 private:
  friend class Connection;

  template <typename... Parameters>
  Query(Connection& connection, sqlite3_stmt* statement, const Parameters&... parameters)
      : connection_(connection), statement_(statement) {
    [[maybe_unused]] int index = 0;
    if (statement != nullptr) (bind(++index, parameters), ...);
  }

  void bind(int index, int64_t number);
  void bind(int index, std::string_view text);
  void bind(int index, std::span<const uint8_t> bytes);

  Connection& connection_;
  sqlite3_stmt* statement_;
};

class Connection {
 public:
  // A file that is read-only is taken not to change, so it needs no lock and no other file.
  Connection(const std::string& absolutePath, bool isReadOnly);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // `statement` is a literal. Text and bytes must outlive the query.
  template <typename... Parameters>
  Query query(const char* statement, const Parameters&... parameters) {
    return Query(*this, prepare(statement), parameters...);
  }
  // Returns the first column of the first row, or zero.
  template <typename... Parameters>
  int64_t run(const char* statement, const Parameters&... parameters) {
    Query rows = query(statement, parameters...);
    return rows.next() ? rows.number(0) : 0;
  }
  void runScript(const std::string& statements);

  // After an error nothing runs, until it is cleared. That also rolls an open transaction back.
  bool hasFailed() const { return error_ != 0; }
  const std::string& errorMessage() const { return message_; }
  bool isInTransaction() const;
  bool isBusy() const;
  bool isDamaged() const;
  void clearError();

  void setPatience(int millis);
  // Empties the database, however damaged.
  void reset();

 private:
  friend class Query;

  sqlite3_stmt* prepare(const char* statement);
  void check(int status);

  sqlite3* handle_ = nullptr;
  std::map<const char*, sqlite3_stmt*> statements_;
  int error_ = 0;
  std::string message_;
};

}  // namespace jkiln::jit::sql
