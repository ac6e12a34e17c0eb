#include "runtime/base/event_log.h"

#include <unistd.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "runtime/base/options.h"
#include "runtime/base/os.h"

namespace jkiln {
namespace {

using testing::HasSubstr;

// The file's contents once `event` has been emitted, read before the log is closed.
std::string logOf(void (*event)()) {
  EXPECT_EQ(openEventLog({.eventLogPath = testing::TempDir() + "events-%p.jsonl"}), "");
  event();
  std::string path = testing::TempDir() + "events-" + std::to_string(getpid()) + ".jsonl";
  std::string contents = os::readFile(path).value_or("");
  closeEventLog();
  unlink(path.c_str());
  return contents;
}

TEST(EventLog, WritesAVersionAndThenOneLineAnEvent) {
  std::string log = logOf([] {
    Event(EventKind::Compiled)
        .add("method", "A.f()V")
        .add("bytes", 12)
        .add("osr", true)
        .add("share", 0.5)
        .emit();
  });
  EXPECT_THAT(log, testing::StartsWith(R"({"event":"started","ms":0,"format":1,)"));
  EXPECT_THAT(log, HasSubstr("}\n{\"event\":\"compiled\",\"ms\":"));
  EXPECT_THAT(log, testing::EndsWith(R"j(,"method":"A.f()V","bytes":12,"osr":true,"share":0.5})j"
                                     "\n"));
}

TEST(EventLog, KeepsTheOrderOfEventsThatWait) {
  constexpr int kMoreThanCanWait = 2000;
  const std::string log = logOf([] {
    for (int number = 0; number < kMoreThanCanWait; ++number) {
      Event(EventKind::Decided).add("calls", number).emit();
    }
    Event(EventKind::Compiled).add("calls", kMoreThanCanWait).emit();
  });
  size_t position = 0;
  for (int number = 0; number <= kMoreThanCanWait; ++number) {
    position = log.find("\"calls\":" + std::to_string(number) + "}\n", position);
    ASSERT_NE(position, std::string::npos) << number;
  }
}

TEST(EventLog, EscapesAnyJavaName) {
  std::string log = logOf([] {
    Event(EventKind::Loaded).add("class", "\"\\\n\xC0\x80é\xED\xA0\xBD\xED\xB8\x80😀\xFF\xE2\x82").emit();
  });
  EXPECT_THAT(log, HasSubstr(R"("class":"\"\\\u000a\u0000é\ud83d\ude00😀\ufffd\ufffd\ufffd"})"));
}

TEST(EventLog, EnablesOnlyThePrintedKindsWithoutAFile) {
  ASSERT_EQ(openEventLog({.verboseGc = true}), "");
  EXPECT_TRUE(Event::enabled(EventKind::Collected));
  EXPECT_FALSE(Event::enabled(EventKind::Loaded));
  closeEventLog();
}

TEST(EventLog, NamesAFileThatCannotBeCreated) {
  EXPECT_THAT(openEventLog({.eventLogPath = "/missing/events"}), HasSubstr("/missing/events: No such file"));
}

TEST(EventLog, WarnsOnceWhenTheDiskIsFull) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(openEventLog({.eventLogPath = "/dev/full"}), "");
  Event(EventKind::Loaded).add("class", "A").emit();
  closeEventLog();
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "jkiln: warning: the event log ends here: No space left on device\n");
}

}  // namespace
}  // namespace jkiln
