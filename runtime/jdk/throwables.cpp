#include "runtime/jdk/throwables.h"

#include <algorithm>
#include <array>

#include "classfile/null_pointer_message.h"
#include "runtime/execution/backtrace.h"
#include "runtime/execution/exceptions.h"
#include "runtime/execution/stack_walk.h"
#include "runtime/heap/strings.h"
#include "runtime/jdk/natives.h"
#include "runtime/jdk/objects.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "runtime/vm.h"

namespace jkiln {
namespace {

constexpr std::string_view kThrowable = "java/lang/Throwable";
constexpr std::string_view kElement = "java/lang/StackTraceElement";
constexpr std::string_view kString = "Ljava/lang/String;";

constinit KnownField throwableBacktrace(kThrowable, "backtrace", "Ljava/lang/Object;");
constinit KnownField throwableDepth(kThrowable, "depth", "I");
constinit KnownField throwableMessage(kThrowable, "detailMessage", kString);
constinit KnownField throwableCause(kThrowable, "cause", "Ljava/lang/Throwable;");
constinit KnownField throwableStackTrace(kThrowable, "stackTrace", "[Ljava/lang/StackTraceElement;");

constinit KnownClass elementClass(kElement);
constinit KnownField elementMirror(kElement, "declaringClassObject", "Ljava/lang/Class;");
constinit KnownField elementLoaderName(kElement, "classLoaderName", kString);
constinit KnownField elementModuleName(kElement, "moduleName", kString);
constinit KnownField elementModuleVersion(kElement, "moduleVersion", kString);
constinit KnownField elementClassName(kElement, "declaringClass", kString);
constinit KnownField elementMethodName(kElement, "methodName", kString);
constinit KnownField elementFileName(kElement, "fileName", kString);
constinit KnownField elementLine(kElement, "lineNumber", "I");

constinit KnownField loaderName("java/lang/ClassLoader", "name", kString);
constinit KnownField moduleName("java/lang/Module", "name", kString);
constinit KnownField moduleDescriptor("java/lang/Module", "descriptor",
                                      "Ljava/lang/module/ModuleDescriptor;");
constinit KnownField descriptorVersion("java/lang/module/ModuleDescriptor", "version",
                                       "Ljava/lang/module/ModuleDescriptor$Version;");
constinit KnownField versionText("java/lang/module/ModuleDescriptor$Version", "version", kString);

constexpr int32_t kNativeLine = -2;
// The default of -XX:MaxJavaStackTraceDepth: a trace this deep is gathered without malloc.
constexpr size_t kUsualDepth = 1024;
constexpr size_t kReservedDepth = 32;

// Throwable.backtrace is a long[] whose first `depth` elements are rows. If it names classes that can be
// unloaded it is an Object[] instead: that long[], and then mirrors that keep those classes alive.
static_assert(sizeof(BacktraceRow) == sizeof(int64_t));

StackEntry entryOf(BacktraceRow row) { return {.method = row.method, .bci = row.bci}; }

std::span<BacktraceRow> roomOf(Ref backtrace) {
  const bool holdsMirrors = backtrace->klass()->shape == Shape::ReferenceArray;
  return (holdsMirrors ? backtrace->element(0) : backtrace)->elements<BacktraceRow>();
}

// The classes of a loader die together, so one stands for all in a run of frames. Hidden ones have no rows.
template <typename Keep>
void forEachMirrorToKeep(std::span<const BacktraceRow> rows, Keep keep) {
  const Loader* kept = nullptr;
  for (const BacktraceRow row : rows) {
    const Class* holder = row.method->holder;
    if (holder->isCollectable && std::exchange(kept, holder->loader) != holder->loader) keep(holder->mirror);
  }
}

Throws<Ref> newBacktrace(Thread& thread, size_t rowCount, size_t mirrorCount) {
  const Local rows(thread, TRY(newPrimitiveArray(thread, classfile::Type::Long, rowCount)));
  if (mirrorCount == 0) return rows.get();
  const Ref backtrace = TRY(newReferenceArray(thread, kObjectClass, 1 + mirrorCount));
  backtrace->setElement(0, rows.get());
  return backtrace;
}

void keepMirrors(Ref backtrace, std::span<const BacktraceRow> rows) {
  size_t index = 1;
  forEachMirrorToKeep(rows, [&](Ref mirror) { backtrace->setElement(index++, mirror); });
}

std::span<BacktraceRow> rowsOf(Ref throwable) {
  const Ref backtrace = getField(throwable, throwableBacktrace);
  if (!backtrace) return {};
  return roomOf(backtrace).first(getField<int32_t>(throwable, throwableDepth));
}

void skipOwnFrames(StackWalk& walk, const Class* throwableClass, std::string_view name) {
  while (!walk.done() && walk.method()->name() == name &&
         throwableClass->isSubtypeOf(walk.method()->holder)) {
    walk.next();
  }
}

Backtrace recordFrames(const Thread& thread, const Class* throwableClass, std::span<BacktraceRow> room) {
  StackWalk walk(thread);
  skipOwnFrames(walk, throwableClass, "fillInStackTrace");
  skipOwnFrames(walk, throwableClass, "<init>");
  return recordBacktrace(walk, room);
}

void setBacktrace(Thread& thread, Handle throwable, const Backtrace& recorded) {
  std::span<const BacktraceRow> rows = recorded.rows;
  size_t mirrorCount = 0;
  if (recorded.namesCollectableClass) forEachMirrorToKeep(rows, [&](Ref /*mirror*/) { ++mirrorCount; });
  const Throws<Ref> backtrace = newBacktrace(thread, rows.size(), mirrorCount);
  if (backtrace.threw()) {
    takeException(thread);
    rows = {};
  } else {
    std::ranges::copy(rows, roomOf(backtrace.value()).begin());
    if (mirrorCount != 0) keepMirrors(backtrace.value(), rows);
  }
  setField(throwable, throwableBacktrace, backtrace.value());
  setField<int32_t>(throwable, throwableDepth, rows.size());
}

int32_t lineOf(StackEntry entry) {
  if (entry.method->kind == MethodKind::Native) return kNativeLine;
  return entry.method->code != nullptr ? entry.method->code->lineAt(entry.bci) : classfile::Code::kNoLine;
}

Ref versionOfModule(Ref module) {
  const Ref descriptor = getField(module, moduleDescriptor);
  const Ref version = descriptor ? getField(descriptor, descriptorVersion) : Ref();
  return version ? getField(version, versionText) : Ref();
}

Ref fillInStackTrace(Thread& thread, Handle self, int32_t /*unused*/) {
  fillInBacktrace(thread, self);
  return self.get();
}

Throws<> initStackTraceElements(Thread& thread, Handle elements, Handle throwable) {
  if (!elements || !throwable) return throwNullPointer(thread);
  // Another thread may give the throwable a new backtrace at any time.
  const Local backtrace(thread, getField(throwable.get(), throwableBacktrace));
  return expandBacktrace(thread, elements, backtrace);
}

Throws<Ref> getExtendedNullPointerMessage(Thread& thread, Handle self) {
  const std::span<const BacktraceRow> rows = rowsOf(self.get());
  if (!vmOptions().helpfulNullPointerMessages || rows.empty() || rows[0].isBelowHiddenFrame) return Ref();
  const Method* method = rows[0].method;
  if (method->kind != MethodKind::Bytecode) return Ref();
  const std::optional<std::string> message =
      classfile::nullPointerMessage(*method->info, *method->code, method->holder->file->pool, rows[0].bci);
  if (!message) return Ref();
  return newString(thread, *message);
}

constexpr std::array kNatives = {
    native<fillInStackTrace>(kThrowable, "fillInStackTrace"),
    native<initStackTraceElements>(kElement, "initStackTraceElements",
                                   "([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V"),
    native<getExtendedNullPointerMessage>("java/lang/NullPointerException", "getExtendedNPEMessage"),
};
const NativeTable table(kNatives);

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

Throws<> reserveBacktrace(Thread& thread, Handle throwable) {
  setField(throwable, throwableBacktrace, TRY(newBacktrace(thread, kReservedDepth, kReservedDepth)));
  setField<int32_t>(throwable, throwableDepth, 0);
  return {};
}

void fillInReservedBacktrace(const Thread& thread, Ref throwable) {
  const Ref backtrace = getField(throwable, throwableBacktrace);
  if (!backtrace || !vmOptions().recordsStackTraces) return;
  const size_t depth = recordFrames(thread, throwable->klass(), roomOf(backtrace)).rows.size();
  keepMirrors(backtrace, roomOf(backtrace).first(depth));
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

std::vector<StackEntry> captureStack(StackWalk walk, size_t maxDepth) {
  std::vector<StackEntry> entries;
  for (; !walk.done() && entries.size() < maxDepth; walk.next()) {
    if (!isHiddenFrame(*walk.method())) entries.push_back({.method = walk.method(), .bci = walk.bci()});
  }
  return entries;
}

void keepClassesOf(std::span<const StackEntry> entries, std::vector<Global>& keepers) {
  for (const StackEntry entry : entries) {
    if (entry.method->holder->isCollectable) keepers.emplace_back(entry.method->holder->mirror);
  }
}

Throws<Ref> newStackTrace(Thread& thread, std::span<const StackEntry> entries) {
  return newArrayOf(thread, elementClass, entries, [&](StackEntry entry) -> Throws<Ref> {
    const Local element(thread, TRY(newBareInstance(thread, elementClass)));
    TRY(fillInStackTraceElement(thread, element, entry));
    return element.get();
  });
}

Throws<> fillInStackTraceElement(Thread& thread, Handle element, StackEntry entry) {
  Class* holder = entry.method->holder;
  setField(element, elementMirror, holder->mirror);
  setField(element, elementClassName, TRY(classNameString(thread, holder)));
  setField(element, elementMethodName, TRY(internString(thread, entry.method->name())));
  setField(element, elementFileName, TRY(internOrNull(thread, holder->file->sourceFile)));
  setField<int32_t>(element, elementLine, lineOf(entry));
  if (const Handle loader = loaderObject(holder->loader)) {
    setField(element, elementLoaderName, getField(loader.get(), loaderName));
  }
  if (const Ref module = moduleObjectOf(holder).get()) {
    setField(element, elementModuleName, getField(module, moduleName));
    setField(element, elementModuleVersion, versionOfModule(module));
  }
  return {};
}

std::string describeStackEntry(StackEntry entry) {
  const Class* holder = entry.method->holder;
  const int32_t line = lineOf(entry);
  std::string place(holder->file->sourceFile);
  if (line == kNativeLine) {
    place = "Native Method";
  } else if (place.empty()) {
    place = "Unknown Source";
  } else if (line >= 0) {
    place += ":" + std::to_string(line);
  }
  return fmt::format("{}.{}({})", holder->javaName(), entry.method->name(), place);
}

}  // namespace jkiln
