#include "runtime/services/commands/attach_listener.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/base/warning.h"
#include "runtime/core/concurrency/java_threads.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/services/commands/agent_commands.h"
#include "runtime/services/commands/command.h"
#include "runtime/services/management/management.h"

namespace jkiln {
namespace {

// A request is five words, each ended by a zero byte: the protocol's version, an operation and its arguments.
constexpr size_t kRequestWords = 5;
constexpr size_t kLongestRequestBytes = 4096;
constexpr std::string_view kProtocolVersion = "1";
constexpr int kSucceeded = 0;
constexpr int kFailed = -1;
constexpr int kBadVersion = 101;
constexpr int kBacklog = 5;
// A tool that stalls must not keep the others out.
constexpr timeval kPatience = {.tv_sec = 30};

std::string socketPath() { return fmt::format("/tmp/.java_pid{}", getpid()); }

bool isTrusted(uid_t user) { return user == 0 || user == geteuid(); }

bool isToolWaiting() {
  return std::ranges::any_of(std::array{".", "/tmp"}, [](const char* folder) {
    struct stat status{};
    return stat(fmt::format("{}/.attach_pid{}", folder, getpid()).c_str(), &status) == 0 &&
           isTrusted(status.st_uid);
  });
}

// A tool connects as soon as the socket has its name, so that is given last. -1 on failure, with errno set.
int openSocket() {
  const std::string draft = socketPath() + ".tmp";
  sockaddr_un address{.sun_family = AF_UNIX};
  draft.copy(address.sun_path, sizeof address.sun_path - 1);
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (listener < 0) return -1;
  unlink(draft.c_str());
  if (bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      chmod(draft.c_str(), S_IRUSR | S_IWUSR) == 0 && listen(listener, kBacklog) == 0 &&
      std::rename(draft.c_str(), socketPath().c_str()) == 0) {
    return listener;
  }
  const int error = errno;
  unlink(draft.c_str());
  close(listener);
  errno = error;
  return -1;
}

// Nothing if the peer is not trusted, or sends no whole request.
std::optional<std::vector<std::string>> readRequest(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || !isTrusted(peer.uid)) {
    return std::nullopt;
  }
  setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &kPatience, sizeof kPatience);
  setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &kPatience, sizeof kPatience);
  std::vector<std::string> words;
  std::string word;
  char letter = 0;
  for (size_t count = 0;
       count < kLongestRequestBytes && TEMP_FAILURE_RETRY(read(connection, &letter, 1)) == 1; ++count) {
    if (letter != 0) {
      word += letter;
    } else {
      words.push_back(std::exchange(word, ""));
      if (words.size() == kRequestWords) return words;
    }
  }
  return std::nullopt;
}

// From jmap: -all or -live, and a file.
Throws<std::string> inspectHeap(Thread& thread, std::span<const std::string> arguments) {
  std::string histogram =
      TRY(runCommand(thread, arguments[0] == "-all" ? "GC.class_histogram -all" : "GC.class_histogram"));
  const std::string& path = arguments[1];
  if (path.empty()) return histogram;
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  const bool isWritten = file >= 0 && os::writeAll(file, histogram);
  const std::string cause = std::strerror(errno);
  if (file >= 0) close(file);
  if (!isWritten) return throwFormatted(thread, "java/io/IOException", "Cannot write {}: {}", path, cause);
  return fmt::format("Heap inspection file created: {}\n", path);
}

// From jmap too: a file, -all or -live, and a level of compression.
Throws<std::string> dumpHeap(Thread& thread, std::span<const std::string> arguments) {
  const std::array<std::string, 3> words = {arguments[0], arguments[1] == "-all" ? "-all" : "",
                                            arguments[2].empty() ? "" : "-gz=" + arguments[2]};
  return runCommand(thread, "GC.heap_dump", words);
}

// From jstack, which joins the letters of its options.
Throws<std::string> dumpThreads(Thread& thread, std::string_view options) {
  const std::array<std::string, 2> words = {options.contains('l') ? "-l" : "",
                                            options.contains('e') ? "-e" : ""};
  return runCommand(thread, "Thread.print", words);
}

std::string printFlag(std::string_view name) {
  const std::optional<Flag> flag = findFlag(name);
  return flag ? flag->asOption() + "\n" : fmt::format("no such flag '{}'\n", name);
}

Throws<std::string> setFlag(Thread& thread, std::span<const std::string> arguments) {
  const auto outcome = the<Management>().flags.set(arguments[0], arguments[1], Flag::Origin::Attach);
  if (!outcome) return throwBadCommand(thread, outcome.error());
  return "";
}

Throws<std::string> perform(Thread& thread, std::string_view name, std::span<const std::string> arguments) {
  const std::string& argument = arguments[0];
  if (name == "load") {
    const AgentOption::Form form = arguments[1] == "true" ? AgentOption::Form::Path : AgentOption::Form::Name;
    return loadAgentForTool(
        thread, {form, argument, arguments[2].empty() ? std::nullopt : std::optional(arguments[2])});
  }
  if (name == "jcmd") return runCommand(thread, argument);
  if (name == "threaddump" || name == "datadump") return dumpThreads(thread, argument);
  if (name == "inspectheap") return inspectHeap(thread, arguments);
  if (name == "dumpheap") return dumpHeap(thread, arguments);
  if (name == "printflag") return printFlag(argument);
  if (name == "setflag") return setFlag(thread, arguments);
  if (name == "properties") return runCommand(thread, "VM.system_properties");
  if (name == "agentProperties") return describeAgentProperties(thread);
  return throwFormatted(thread, "java/lang/UnsupportedOperationException",
                        "jkiln does not support the operation {}", name);
}

std::string answer(Thread& thread, const std::vector<std::string>& request) {
  if (request[0] != kProtocolVersion) return fmt::format("{}\n", kBadVersion);
  const Throws<std::string> output = perform(thread, request[1], std::span(request).subspan(2));
  if (output.threw()) return fmt::format("{}\n{}\n", kFailed, describeThrowable(takeException(thread)));
  return fmt::format("{}\n{}", kSucceeded, output.value());
}

Throws<> serve(Thread& thread) {
  const NativeScope waiting(thread);
  while (true) {
    const int connection = accept4(the<Management>().attachSocket, nullptr, nullptr, SOCK_CLOEXEC);
    if (connection < 0) {
      sleep(1);  // The process may be out of descriptors for a while.
      continue;
    }
    if (const auto request = readRequest(connection)) {
      const std::string reply = [&] {
        const JavaScope working(thread);
        return answer(thread, *request);
      }();
      os::writeAll(connection, reply);
    }
    close(connection);
  }
}

Throws<> startListening(Thread& thread) {
  const int listener = openSocket();
  if (listener < 0) {
    warn("tools cannot attach, for want of {}: {}", socketPath(), std::strerror(errno));
    return {};
  }
  the<Management>().attachSocket = listener;
  return startSystemThread(thread, "Attach Listener", serve);
}

}  // namespace

Throws<> prepareForAttaching(Thread& thread) {
  if (!vmOptions().allowsAttaching) return {};
  // An earlier process with this id may have been killed, and tools would take its socket for ours.
  unlink(socketPath().c_str());
  // With no handler, a tool's SIGQUIT would end the process.
  return vmOptions().threads.handleSignals ? Throws<>() : startListening(thread);
}

Throws<bool> listenIfToolIsWaiting(Thread& thread) {
  if (!vmOptions().allowsAttaching || !isToolWaiting()) return false;
  if (the<Management>().attachSocket < 0) TRY(startListening(thread));
  return true;
}

void removeAttachSocket() {
  if (the<Management>().attachSocket >= 0) unlink(socketPath().c_str());
}

}  // namespace jkiln
