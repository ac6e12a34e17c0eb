#include "jit/driver/contained_back_end.h"

#include <sys/mman.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "jit/ir/ir.h"
#include "runtime/base/check.h"
#include "runtime/base/options.h"
#include "runtime/base/settings.h"
#include "runtime/base/signal_chain.h"
#include "runtime/code/code_registry.h"
#include "runtime/services/signals/signals.h"
#include "tests/jit/test_target.h"
#include "tests/support/parts.h"

#if __has_feature(address_sanitizer)
#include <sanitizer/lsan_interface.h>
#endif

namespace jkiln::jit {
namespace {

using testing::HasSubstr;

class ContainedBackEndTest : public testing::Test {
 protected:
  class Fake final : public BackEnd {
   public:
    explicit Fake(const std::function<void()>& work) : work_(work) {}

    std::expected<MachineCode, std::string> compile(const Graph& /*graph*/,
                                                    std::string* /*listing*/) override {
      work_();
      return MachineCode();
    }

   private:
    const std::function<void()>& work_;
  };

  // The reason for the failure, or "compiled".
  std::string compile(std::function<void()> work) {
    work_ = std::move(work);
    const auto code = backEnd_.compile(Graph(testTarget(), MethodId{1}, kNotOsr), nullptr);
    return code ? "compiled" : code.error();
  }

  std::function<void()> work_;
  unsigned createdCount_ = 0;
  ContainedBackEnd backEnd_{[this](Containment&) {
                              ++createdCount_;
                              return new Fake(work_);
                            },
                            {}};
#if __has_feature(address_sanitizer)
  const __lsan::ScopedDisabler leaks;  // An abandoned compilation keeps its memory.
#endif
};

TEST_F(ContainedBackEndTest, FailedCheckFailsOneCompilationAndReplacesTheBackEnd) {
  EXPECT_EQ(compile([] {}), "compiled");
  EXPECT_EQ(compile([] { fatal("no such {}", "register"); }), "abandoned: no such register");
  EXPECT_EQ(createdCount_, 1U);
  EXPECT_EQ(compile([] {}), "compiled");
  EXPECT_EQ(createdCount_, 2U);
}

// It used to go on, with whatever the wild writes before the fault had damaged.
TEST_F(ContainedBackEndTest, FaultEndsTheProcess) {
  const auto fault = [&] {
    test::makeLowParts();
    the<Settings>().options.crash.reportPath = "/dev/null";
    test::HeapParts parts;
    const CodeRegistry code({}, parts.heap.collector());
    SignalClaims claims;
    handleFaults(claims);
    auto* page = static_cast<volatile char*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    compile([&] { *page = 1; });
  };
  EXPECT_EXIT(fault(), testing::KilledBySignal(SIGSEGV), "fatal signal SIGSEGV");
}

TEST_F(ContainedBackEndTest, BackEndThatKeepsFailingIsGivenUp) {
  for (unsigned count = 0; count < ContainedBackEnd::kMostAbandoned; ++count) {
    EXPECT_EQ(compile([] { fatal("broken"); }), "abandoned: broken");
  }
  EXPECT_THAT(compile([] {}), HasSubstr("too many"));
}

}  // namespace
}  // namespace jkiln::jit
