#include "jit/cache/compilation_log.h"

#include <vector>

#include "runtime/code/method_events.h"

namespace jkiln::jit {

void logInlining(const CompileRequest& request, uint32_t id, std::span<const InlineRecord> calls,
                 const Inquiry& things) {
  if (!Event::enabled(EventKind::Inlined) || calls.empty()) return;
  std::vector<Event> rows;
  rows.reserve(calls.size());
  for (const InlineRecord& call : calls) {
    Event& row = rows.emplace_back(EventKind::Inlined);
    row.add("depth", call.depth).add("bci", call.bci);
    addMethod(row, "callee", *things[call.callee]);
    row.add("inlined", inlines(call.verdict))
        .add("reason", nameOf(call.verdict))
        .add("frequency", call.frequency)
        .add("bytes", call.warmBytes)
        .add("nodes", call.graphSize);
  }
  eventAbout(EventKind::Inlined, request).add("id", id).add("calls", rows).emit();
}

void logRemarks(const CompileRequest& request, uint32_t id, std::span<const Remark> remarks,
                std::span<const Origin> origins, const Inquiry& things) {
  std::vector<Event> rows;
  for (const Remark& remark : remarks) {
    if (remark.origin == Origin::kUnknown) continue;
    Event& row = rows.emplace_back(EventKind::Optimized);
    addMethod(row, "at", *things[origins[remark.origin].method]);
    row.add("bci", origins[remark.origin].bci).add("kind", remark.kind);
    if (!remark.subject.empty()) row.add("subject", remark.subject);
    if (!remark.detail.empty()) row.add("detail", remark.detail);
  }
  if (!rows.empty()) eventAbout(EventKind::Optimized, request).add("id", id).add("remarks", rows).emit();
}

}  // namespace jkiln::jit
