#include "jit/driver/compilation.h"

#include <unistd.h>

#include <fmt/core.h>
#include <fmt/ranges.h>

#include "jit/cache/compilation_log.h"
#include "jit/driver/contained_back_end.h"
#include "jit/driver/front_end.h"
#include "jit/driver/method_record.h"
#include "jit/facts/vm_facts.h"
#include "jit/ir/printer.h"
#include "jit/store/code_store.h"
#include "runtime/base/event_log.h"
#include "runtime/base/os.h"
#include "runtime/base/warning.h"
#include "runtime/code/witness.h"

namespace jkiln::jit {
namespace {

struct Figures {
  uint32_t id = 0;
  size_t nodes = 0;
  size_t codeBytes = 0;
  size_t inlinedBytes = 0;
  int64_t backEndNanos = 0;
  std::vector<std::string_view> passes;
};

size_t countNodes(const Graph& graph) {
  size_t count = 0;
  for (const Block* block : graph.blocks) {
    for (const Node* node = block->first; node != nullptr; node = node->next) {
      ++count;
    }
  }
  return count;
}

void print(const CompileRequest& request, std::string_view stage, std::string_view text) {
  if (Event::enabled(EventKind::Listed)) {
    return eventAbout(EventKind::Listed, request).add("stage", stage).add("text", text).emit();
  }
  const std::string loop = request.isOsr() ? fmt::format(" at loop {}", request.osrBci) : "";
  os::writeAll(STDOUT_FILENO,
               fmt::format("--- {}{}, {}\n{}\n", request.method->fullName(), loop, stage, text));
}

// Installs the code, and has the store keep it.
std::expected<uint32_t, Failure> installAndKeep(Thread& thread, const CompileRequest& request,
                                                const Graph& graph, MachineCode code, VmFacts& facts,
                                                Installer& installer, CodeStore& store) {
  std::vector<Method*> parsed = {request.method};
  for (const InlineRecord& call : graph.inlining) {
    if (!inlines(call.verdict) || std::ranges::count(parsed, facts.inquiry()[call.callee]) != 0) continue;

    parsed.push_back(facts.inquiry()[call.callee]);
  }
  std::optional<StoreChanges::Code> record = store.repository().prepare(request, facts, code, graph.inlining);
  return installer.install(thread, request, std::move(code), facts.inquiry(), [&](uint32_t id) {
    if (record) store.restorer().track(id, record->key);
    store.repository().add(thread, std::move(record), parsed);
  });
}

std::expected<Figures, Failure> run(Thread& thread, const CompileRequest& request,
                                    const CompilerContext& context) {
  const CompilerOptions& options = context.options;
  const bool prints = options.printIr.matches(request.method->holder->name, request.method->name());
  // Profiling code counts into this run's own profile, and so is made from that alone.
  CodeStore* store = request.level != Level::Profiling ? context.store : nullptr;
  VmFacts facts(thread, request.method, context.target.options,
                store != nullptr ? &store->repository() : nullptr);
  BuildRequest what{.method = Inquiry::kRoot,
                    .osrBci = request.osrBci,

                    .level = request.level,
                    .isWary = (request.method->profile.compilerState & kHasFailedInLlvm) != 0};
  // So that short tests reach what follows.
  if (!options.background) what.surveyedCalls = 128;
  const PipelineOptions how{.level = request.level,
                            .takesRemarks = Event::enabled(EventKind::Optimized),
                            .printsIr = prints && options.printsPasses,
                            .verifies = kChecked || options.verifiesIr};
  const auto lowered =
      runFrontEnd(facts, context.target, what, how, [&](std::string_view stage, const Graph& graph) {
        if (!prints) return;
        const std::string text = printGraph(graph, facts);
        const Containment::Pause pause;  // The log has a lock.
        print(request, stage, text);
      });
  if (!lowered) return std::unexpected(Failure{lowered.error(), lowered.error() != nameOf(Refusal::Watched)});
  const Graph& graph = **lowered;

  std::string listing;
  const int64_t startNanos = os::monotonicNanos();
  auto code = context.backEnd.compile(graph, prints ? &listing : nullptr);
  if (prints) print(request, "in the back end", listing);
  if (!code) return std::unexpected(Failure{code.error()});

  Figures figures{.nodes = countNodes(graph),
                  .codeBytes = code->bytes.size(),
                  .backEndNanos = os::monotonicNanos() - startNanos,
                  .passes = graph.effectivePasses};
  for (const InlineRecord& call : graph.inlining) {
    if (inlines(call.verdict)) figures.inlinedBytes += call.warmBytes;
  }
  std::vector<Remark> remarks = graph.remarks;
  std::ranges::move(code->remarks, std::back_inserter(remarks));
  facts.publishSurvey();
  const auto id =
      store != nullptr && mayBeStored(request.level)
          ? installAndKeep(thread, request, graph, std::move(*code), facts, context.installer, *store)
          : context.installer.install(thread, request, std::move(*code), facts.inquiry(),
                                      [](uint32_t /*id*/) {});
  if (!id) return std::unexpected(id.error());
  figures.id = *id;
  logInlining(request, *id, graph.inlining, facts.inquiry());
  logRemarks(request, *id, remarks, graph.origins, facts.inquiry());
  return figures;
}

}  // namespace

std::expected<void, Failure> compile(Thread& thread, const CompileRequest& request,
                                     const CompilerContext& context) {
  const int64_t startNanos = os::monotonicNanos();
  const int64_t startProcessorNanos = os::threadProcessorNanos();
  thread.control->compiling = request.method;
  const auto result = run(thread, request, context);
  thread.control->compiling = nullptr;

  if (const EventKind kind = result ? EventKind::Compiled : EventKind::Refused; Event::enabled(kind)) {
    constexpr int64_t kNanosPerMicro = 1000;
    Event event = eventAbout(kind, request);
    if (result) {
      event.add("id", result->id).add("reason", request.reason);
      event.add("bytecodeBytes", request.method->codeBytes.load()).add("nodes", result->nodes);
      event.add("codeBytes", result->codeBytes).add("cacheUsedBytes", context.installer.usedBytes());
      event.add("backEndMicros", result->backEndNanos / kNanosPerMicro);
      event.add("passes", fmt::to_string(fmt::join(result->passes, " ")));
    } else {
      event.add("reason", result.error().reason);
    }
    event.add("waitedMs", request.waitedMillis);
    event.add("cpuMicros", (os::threadProcessorNanos() - startProcessorNanos) / kNanosPerMicro);
    event.add("micros", (os::monotonicNanos() - startNanos) / kNanosPerMicro).emit();
  }
  CompilationReport report{.method = *request.method,
                           .level = request.level,
                           .isOsr = request.isOsr(),
                           .startNanos = startNanos,
                           .endNanos = os::monotonicNanos()};
  if (result) {
    report.id = result->id;
    report.codeBytes = result->codeBytes;
    report.inlinedBytes = result->inlinedBytes;
  } else {
    report.failure = result.error().reason;
  }
  tellWitnesses(Topic::Compilations, &Witness::compiled, thread, report);
  if (result) return {};
  if (result.error().reason.starts_with(kAbandoned)) {
    warn("the compilation of {} was {}", request.method->fullName(), result.error().reason);
  }
  return std::unexpected(result.error());
}

}  // namespace jkiln::jit
