#include "runtime/core/objects/throwables.h"

#include <algorithm>
#include <array>

#include "classfile/null_pointer_message.h"
#include "runtime/base/settings.h"
#include "runtime/code/backtrace.h"
#include "runtime/code/stack_walk.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/core/objects/objects.h"
#include "runtime/core/objects/strings.h"
#include "runtime/library/string_object.h"
#include "runtime/model/loader.h"
#include "runtime/model/modules.h"

namespace jkiln {
namespace {

constexpr std::string_view kThrowable = "java/lang/Throwable";
constexpr std::string_view kElement = "java/lang/StackTraceElement";
constexpr std::string_view kString = "Ljava/lang/String;";

constinit const KnownField throwableBacktrace(kThrowable, "backtrace", "Ljava/lang/Object;");
constinit const KnownField throwableDepth(kThrowable, "depth", "I");
constinit const KnownField throwableMessage(kThrowable, "detailMessage", kString);
constinit const KnownField throwableCause(kThrowable, "cause", "Ljava/lang/Throwable;");
constinit const KnownField throwableStackTrace(kThrowable, "stackTrace", "[Ljava/lang/StackTraceElement;");

constinit const KnownField throwableSuppressed(kThrowable, "suppressedExceptions", "Ljava/util/List;");
constinit const KnownField unassignedStack(kThrowable, "UNASSIGNED_STACK", "[Ljava/lang/StackTraceElement;");
constinit const KnownField noneSuppressed(kThrowable, "SUPPRESSED_SENTINEL", "Ljava/util/List;");
constinit const KnownClass throwableClass(kThrowable);

constinit const KnownClass elementClass(kElement);
constinit const KnownField elementMirror(kElement, "declaringClassObject", "Ljava/lang/Class;");
constinit const KnownField elementLoaderName(kElement, "classLoaderName", kString);
constinit const KnownField elementModuleName(kElement, "moduleName", kString);
constinit const KnownField elementModuleVersion(kElement, "moduleVersion", kString);
constinit const KnownField elementClassName(kElement, "declaringClass", kString);
constinit const KnownField elementMethodName(kElement, "methodName", kString);
constinit const KnownField elementFileName(kElement, "fileName", kString);
constinit const KnownField elementLine(kElement, "lineNumber", "I");

constinit const KnownField loaderName("java/lang/ClassLoader", "name", kString);
constinit const KnownField moduleName("java/lang/Module", "name", kString);
constinit const KnownField moduleDescriptor("java/lang/Module", "descriptor",
                                            "Ljava/lang/module/ModuleDescriptor;");
constinit const KnownField descriptorVersion("java/lang/module/ModuleDescriptor", "version",
                                             "Ljava/lang/module/ModuleDescriptor$Version;");
constinit const KnownField versionText("java/lang/module/ModuleDescriptor$Version", "version", kString);

constexpr int32_t kNativeLine = -2;
// The default of -XX:MaxJavaStackTraceDepth: a trace this deep is gathered without malloc.
constexpr size_t kUsualDepth = 1024;
constexpr size_t kReservedDepth = 32;

// Throwable.backtrace is a long[] whose first `depth` elements are rows. If it names classes that can be
// unloaded it is an Object[] instead: that long[], and then the keepers of their code.
static_assert(sizeof(BacktraceRow) == sizeof(int64_t));

StackEntry entryOf(BacktraceRow row) { return {.body = row.body, .bci = row.bci}; }

std::span<BacktraceRow> roomOf(Ref backtrace) {
  const bool holdsKeepers = backtrace->klass()->shape == Shape::ReferenceArray;
  return (holdsKeepers ? backtrace->element(0) : backtrace)->elements<BacktraceRow>();
}

// The classes of a space die together, so one keeper stands for all in a run of frames.
template <typename Keep>
void forEachKeeper(std::span<const BacktraceRow> rows, Keep keep) {
  const ClassSpace* kept = nullptr;
  for (const BacktraceRow row : rows) {
    const RuntimePool& pool = row.body->pool;
    if (row.body->mayBeFreed && std::exchange(kept, pool.space) != pool.space) keep(pool.keeper());
  }
}

Throws<Ref> newBacktrace(Thread& thread, size_t rowCount, size_t keeperCount) {
  const Local rows(thread, TRY(newPrimitiveArray(thread, classfile::Type::Long, rowCount)));
  if (keeperCount == 0) return rows.get();
  const Ref backtrace = TRY(newReferenceArray(thread, kObjectClass, 1 + keeperCount));
  backtrace->setElement(0, rows.get());
  return backtrace;
}

void storeKeepers(Ref backtrace, std::span<const BacktraceRow> rows) {
  size_t index = 1;
  forEachKeeper(rows, [&](Ref mirror) { backtrace->setElement(index++, mirror); });
}

std::span<BacktraceRow> rowsOf(Ref throwable) {
  const Ref backtrace = getField(throwable, throwableBacktrace);
  if (!backtrace) return {};
  return roomOf(backtrace).first(getField<int32_t>(throwable, throwableDepth));
}

void skipOwnFrames(StackWalk& walk, const Class* klass, std::string_view name) {
  while (!walk.done() && walk.method()->name() == name && klass->isSubtypeOf(walk.method()->holder)) {
    walk.next();
  }
}

Backtrace recordFrames(const Thread& thread, const Class* klass, std::span<BacktraceRow> room) {
  StackWalk walk(thread);
  skipOwnFrames(walk, klass, "fillInStackTrace");
  skipOwnFrames(walk, klass, "<init>");
  return recordBacktrace(walk, room);
}

void setBacktrace(Thread& thread, Handle throwable, const Backtrace& recorded) {
  std::span<const BacktraceRow> rows = recorded.rows;
  size_t keeperCount = 0;
  if (recorded.needsKeepers) forEachKeeper(rows, [&](Ref /*mirror*/) { ++keeperCount; });
  const Throws<Ref> backtrace = newBacktrace(thread, rows.size(), keeperCount);
  if (backtrace.threw()) {
    takeException(thread);
    rows = {};
  } else {
    std::ranges::copy(rows, roomOf(backtrace.value()).begin());
    if (keeperCount != 0) storeKeepers(backtrace.value(), rows);
  }
  setField(throwable, throwableBacktrace, backtrace.value());
  setField<int32_t>(throwable, throwableDepth, rows.size());
}

int32_t lineOf(StackEntry entry) {
  if (entry.body->method->kind == MethodKind::Native) return kNativeLine;
  return entry.body->code.lineAt(entry.bci);
}

Ref versionOfModule(Ref module) {
  const Ref descriptor = getField(module, moduleDescriptor);
  const Ref version = descriptor ? getField(descriptor, descriptorVersion) : Ref();
  return version ? getField(version, versionText) : Ref();
}

}  // namespace

void fillInBacktrace(Thread& thread, Handle throwable) {
  if (!vmOptions().recordsStackTraces) return;
  const size_t limit = vmOptions().maxStackTraceDepth != 0 ? vmOptions().maxStackTraceDepth : SIZE_MAX;
  // Raw bytes, so that nothing initializes them.
  alignas(BacktraceRow) std::array<std::byte, kUsualDepth * sizeof(BacktraceRow)> usualRoom;
  std::vector<BacktraceRow> moreRoom;
  std::span rows(reinterpret_cast<BacktraceRow*>(usualRoom.data()), std::min(kUsualDepth, limit));
  Backtrace recorded = recordFrames(thread, throwable->klass(), rows);
  while (recorded.rows.size() == rows.size() && rows.size() < limit) {
    moreRoom.resize(std::min(rows.size() * 4, limit));
    rows = moreRoom;
    recorded = recordFrames(thread, throwable->klass(), rows);
  }
  setBacktrace(thread, throwable, recorded);
}

Throws<> expandBacktrace(Thread& thread, Handle elements, Handle backtrace) {
  if (!backtrace) return {};
  if (std::cmp_greater(elements->length(), roomOf(backtrace.get()).size()))
    return throwNew(thread, "java/lang/IndexOutOfBoundsException");
  for (int32_t index = 0; index < elements->length(); ++index) {
    const Local element(thread, elements->element(index));
    if (!element) return throwNullPointer(thread);
    TRY(fillInStackTraceElement(thread, element, entryOf(roomOf(backtrace.get())[index])));
  }
  return {};
}

Throws<Ref> newBareThrowable(Thread& thread, Class* klass, std::string_view message) {
  const Local throwable(thread, TRY(allocateInstance(thread, klass)));
  if (!message.empty()) setField(throwable, throwableMessage, TRY(newString(thread, message)));
  return throwable.get();
}

void initializeThrowable(Thread& thread, Handle throwable) {
  const Ref statics = throwableClass.ifLoaded()->mirror;
  setField(throwable, throwableCause, throwable.get());
  setField(throwable, throwableStackTrace, getField(statics, unassignedStack));
  setField(throwable, throwableSuppressed, getField(statics, noneSuppressed));
  fillInBacktrace(thread, throwable);
  std::atomic_thread_fence(std::memory_order_release);
}

Throws<> reserveBacktrace(Thread& thread, Handle throwable) {
  setField(throwable, throwableBacktrace, TRY(newBacktrace(thread, kReservedDepth, kReservedDepth)));
  setField<int32_t>(throwable, throwableDepth, 0);
  return {};
}

void fillInReservedBacktrace(const Thread& thread, Ref throwable) {
  const Ref backtrace = getField(throwable, throwableBacktrace);
  if (!backtrace || !vmOptions().recordsStackTraces) return;
  const size_t depth = recordFrames(thread, throwable->klass(), roomOf(backtrace)).rows.size();
  storeKeepers(backtrace, roomOf(backtrace).first(depth));
  throwable->store<int32_t>(throwableDepth.offset(), depth);
  throwable->storeRef(throwableStackTrace.offset(), nullptr);
}

std::string describeThrowable(Ref throwable) {
  const Ref message = getField(throwable, throwableMessage);
  return throwable->klass()->javaName() + (message ? ": " + toModifiedUtf8(message) : "");
}

std::string describeWithBacktrace(Ref throwable) {
  constexpr int kMaxCauses = 16;  // They may form a cycle.
  std::string text;
  for (int count = 0; throwable && count < kMaxCauses; ++count) {
    text += (count == 0 ? "" : "Caused by: ") + describeThrowable(throwable) + "\n";
    for (const BacktraceRow row : rowsOf(throwable)) {
      text += "\tat " + describeStackEntry(entryOf(row)) + "\n";
    }
    const Ref cause = getField(throwable, throwableCause);
    throwable = cause == throwable ? Ref() : cause;
  }
  return text;
}

Throws<Ref> newStackTrace(Thread& thread, std::span<const StackEntry> entries) {
  return newArrayOf(thread, elementClass, entries, [&](StackEntry entry) -> Throws<Ref> {
    const Local element(thread, TRY(newBareInstance(thread, elementClass)));
    TRY(fillInStackTraceElement(thread, element, entry));
    return element.get();
  });
}

Throws<> fillInStackTraceElement(Thread& thread, Handle element, StackEntry entry) {
  Class* holder = entry.body->method->holder;
  setField(element, elementMirror, holder->mirror);
  setField(element, elementClassName, TRY(classNameString(thread, holder)));
  setField(element, elementMethodName, TRY(internString(thread, entry.body->method->name())));
  setField(element, elementFileName, TRY(internOrNull(thread, entry.body->pool.file->sourceFile)));
  setField<int32_t>(element, elementLine, lineOf(entry));
  if (const Handle loader = holder->loader->object()) {
    setField(element, elementLoaderName, getField(loader.get(), loaderName));
  }
  if (const Ref module = moduleObjectOf(holder).get()) {
    setField(element, elementModuleName, getField(module, moduleName));
    setField(element, elementModuleVersion, versionOfModule(module));
  }
  return {};
}

std::string describeStackEntry(StackEntry entry) {
  const Class* holder = entry.body->method->holder;
  const int32_t line = lineOf(entry);
  std::string place(entry.body->pool.file->sourceFile);
  if (line == kNativeLine) {
    place = "Native Method";
  } else if (place.empty()) {
    place = "Unknown Source";
  } else if (line >= 0) {
    place += ":" + std::to_string(line);
  }
  return fmt::format("{}.{}({})", holder->javaName(), entry.body->method->name(), place);
}

Ref backtraceOf(Ref throwable) { return getField(throwable, throwableBacktrace); }

std::optional<std::string> explainNullPointer(Ref exception) {
  const std::span<const BacktraceRow> rows = rowsOf(exception);
  if (!vmOptions().helpfulNullPointerMessages || rows.empty() || rows[0].isBelowHiddenFrame)
    return std::nullopt;
  const MethodBody& body = *rows[0].body;
  if (body.method->kind != MethodKind::Bytecode) return std::nullopt;
  return classfile::nullPointerMessage(*body.method->info, body.code, body.pool.symbols(), rows[0].bci);
}

}  // namespace jkiln
