#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runtime/heap/handle.h"
#include "runtime/support/throws.h"

// The heap as the rest of the VM sees it. docs/heap.md describes the collector.
namespace jkiln {

class StoppedWorld;
class Thread;
struct HeapOptions;

// Reserves the heap and its card table. Returns a message if that fails, else "".
[[nodiscard]] std::string startHeap(const HeapOptions& options);
// Makes the errors that are thrown when the heap is full. Call it once the library's first phase is over;
// until then a full heap ends the process with a message.
Throws<> prepareOutOfMemoryErrors(Thread& thread);
// "Java heap space".
Thrown throwOutOfMemory(Thread& thread);

enum class Collection : uint8_t { Young, Full };
enum class SoftReferences : uint8_t { KeepRecent, ClearAll };

// `cause` is for the log.
void collectGarbage(Thread& thread, Collection kind, std::string_view cause,
                    SoftReferences soft = SoftReferences::KeepRecent);

// Gives up the allocation buffer of a thread that is about to exit. It is in the Java state.
void retireAllocationBuffer(Thread& thread);

// The size of the objects that a thread has made: the calling one, or any while the world is stopped.
uint64_t allocatedBytes(const Thread& thread);
// The same for all threads, those that have ended too.
uint64_t totalAllocatedBytes(const StoppedWorld& world);

// Dead objects too, until they are collected.
void forEachHeapObject(const StoppedWorld& world, const std::function<void(Ref)>& visit);

// JNI's critical regions, between whose calls no object moves. They nest. Entering needs the Java state and
// may wait out a collection, so read the handle afterwards. Leaving may be done in any state.
void enterCriticalRegion(Thread& thread);
void leaveCriticalRegion();

// Empty if `slot` is not a global slot, or has been released.
std::optional<Strength> strengthOfGlobalSlot(Object* const* slot);

// The references that collections have found dead, linked by their `discovered` fields.
bool hasPendingReferences();
void waitForPendingReferences(Thread& thread);
Ref takePendingReferences();

struct MemoryUsage {
  static constexpr size_t kUnlimited = SIZE_MAX;  // The beans see -1.

  size_t initialBytes = 0;
  size_t usedBytes = 0;
  size_t committedBytes = 0;
  size_t maxBytes = 0;
};

struct CollectorFigures {
  uint64_t count = 0;
  int64_t pauseNanos = 0;
};

struct HeapFigures {
  MemoryUsage whole;  // For Runtime: totalMemory is committedBytes.
  MemoryUsage young;
  MemoryUsage old;
  CollectorFigures youngCollections;
  CollectorFigures fullCollections;
  int64_t lastFullCollectionNanos = 0;  // On the monotonic clock; at first, when the heap was made.
};

// In any thread state.
HeapFigures heapFigures();

}  // namespace jkiln
