#include "jit/leaves/sorting.h"

#include <dlfcn.h>

#include <algorithm>
#include <utility>

#include "classfile/descriptor.h"
#include "jit/leaves/elements.h"

namespace jkiln::jit::leaf {

namespace {

using classfile::Type;

struct Library {
  void (*sort)(void* elements, int type, int32_t low, int32_t high) = nullptr;
  void (*partition)(void* elements, int type, int32_t low, int32_t high, int32_t* bounds, int32_t firstPivot,
                    int32_t secondPivot) = nullptr;
  bool takesWideElements = false;

  template <typename T>
  bool takes() const {
    return sort != nullptr && partition != nullptr && (sizeof(T) == sizeof(int32_t) || takesWideElements);
  }
};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): filled once, as a linker would.
Library library;

// Calls `use(elements, the type's code in newarray)`.
template <typename Use>
void withElements(Object* array, int32_t type, Use use) {
  switch (static_cast<Type>(type)) {
    case Type::Float: return use(elementsAt<float>(array, 0), 6);
    case Type::Double: return use(elementsAt<double>(array, 0), 7);
    case Type::Int: return use(elementsAt<int32_t>(array, 0), 10);
    default: return use(elementsAt<int64_t>(array, 0), 11);
  }
}

// Returns the end of those that it has moved to the front. No branch depends on an element.
template <typename T, typename Predicate>
T* moveToFront(T* first, T* last, Predicate belongs) {
  T* end = first;
  for (T* next = first; next != last; ++next) {
    const T value = std::exchange(*next, *end);
    *end = value;
    end += belongs(value) ? 1 : 0;
  }
  return end;
}

// With one pivot, the bounds enclose all that equal it. With two, they are where the pivots end up.
template <typename T>
std::pair<T*, T*> partitionAround(T* first, T* last, T* firstPivot, T* secondPivot) {
  const T least = *firstPivot;
  const T most = *secondPivot;
  const bool hasTwo = firstPivot != secondPivot;
  if (hasTwo) {
    std::iter_swap(firstPivot, first++);
    std::iter_swap(secondPivot, --last);
  }
  T* upper = moveToFront(first, last, [&](T value) { return value <= most; });
  T* lower = moveToFront(first, upper, [&](T value) { return value < least; });
  if (hasTwo) {
    std::iter_swap(--lower, first - 1);
    std::iter_swap(upper, last);
  }
  return {lower, upper};
}

// It stays within the range even if another thread writes there, as std::sort need not.
template <typename T>
void sortByInsertion(T* first, T* last) {
  for (T* next = first; next != last; ++next) {
    const T value = *next;
    T* place = next;
    for (; place != first && value < place[-1]; --place) {
      *place = place[-1];
    }
    *place = value;
  }
}

template <typename T>
void sortRange(T* first, T* last) {
  constexpr ptrdiff_t kMostInserted = 12;
  while (last - first > kMostInserted) {
    const T a = *first;
    const T b = first[(last - first) / 2];
    const T pivot = std::clamp(last[-1], std::min(a, b), std::max(a, b));
    T* middle = moveToFront(first, last, [&](T value) { return value < pivot; });
    if (middle == last) break;
    if (middle == first) {
      // The pivot is the least, so those that equal it are in place.
      first = std::max(first + 1, moveToFront(first, last, [&](T value) { return value <= pivot; }));
    } else {
      sortRange(std::exchange(first, middle), middle);
    }
  }
  sortByInsertion(first, last);
}

}  // namespace

void bindVectorSorts(const std::string& javaHome) {
  const VectorSorts sorts = vectorSortsOfHost();
  void* handle =
      sorts.prefix.empty() ? nullptr : dlopen((javaHome + "/lib/libsimdsort.so").c_str(), RTLD_NOW);
  if (handle == nullptr) return;
  const auto find = [&](const char* name) {
    return dlsym(handle, std::string(sorts.prefix).append(name).c_str());
  };
  library = {.sort = reinterpret_cast<decltype(library.sort)>(find("sort")),
             .partition = reinterpret_cast<decltype(library.partition)>(find("partition")),
             .takesWideElements = sorts.takesWideElements};
}

void sortFew(Object* array, int32_t type, int32_t low, int32_t high) {
  withElements(array, type, [&]<typename T>(T* elements, int code) {
    library.takes<T>() ? library.sort(elements, code, low, high) : sortRange(elements + low, elements + high);
  });
}

void partition(Object* array, int32_t type, int32_t low, int32_t high, Object* bounds, int32_t firstPivot,
               int32_t secondPivot) {
  auto* result = elementsAt<int32_t>(bounds, 0);
  withElements(array, type, [&]<typename T>(T* elements, int code) {
    if (library.takes<T>())
      return library.partition(elements, code, low, high, result, firstPivot, secondPivot);
    const auto [lower, upper] =
        partitionAround(elements + low, elements + high, elements + firstPivot, elements + secondPivot);
    result[0] = static_cast<int32_t>(lower - elements);
    result[1] = static_cast<int32_t>(upper - elements);
  });
}

}  // namespace jkiln::jit::leaf
