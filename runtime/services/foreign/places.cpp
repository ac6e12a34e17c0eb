#include "runtime/services/foreign/places.h"

#include <algorithm>

#include "runtime/heap/object.h"
#include "runtime/library/known.h"

namespace jkiln {
namespace {

using Kind = Place::Kind;

constexpr std::string_view kStorage = "jdk/internal/foreign/abi/VMStorage";
constinit const KnownField storageType(kStorage, "type", "B");
constinit const KnownField storageSize(kStorage, "segmentMaskOrSize", "S");
constinit const KnownField storageIndex(kStorage, "indexOrOffset", "I");
constinit const KnownField typeResult("java/lang/invoke/MethodType", "rtype", "Ljava/lang/Class;");
constinit const KnownField typeParameters("java/lang/invoke/MethodType", "ptypes", "[Ljava/lang/Class;");

constexpr int8_t kIntegerStorage = 0;
constexpr int8_t kVectorStorage = 1;
// In the order of StubLocations.
constexpr std::array kStubsOwn = {Kind::Function, Kind::ReturnBuffer, Kind::CapturedState};

Place placeOf(Ref storage) {
  if (!storage) return {Kind::Offset};
  const auto type = getField<int8_t>(storage, storageType);
  const auto index = getField<uint32_t>(storage, storageIndex);
  if (type == kIntegerStorage) return {Kind::Integer, index};
  if (type == kVectorStorage) return {Kind::Float, index};
  if (type == cpu::kStackStorage) {
    return {Kind::Stack, index, std::min<uint32_t>(getField<uint16_t>(storage, storageSize), sizeof(Slot))};
  }
  JKILN_CHECK(type == cpu::kStackStorage + 1);
  return {kStubsOwn.at(index)};
}

}  // namespace

std::vector<Place> placesOf(Ref storages) {
  std::vector<Place> places;
  places.reserve(storages->length());
  for (int32_t index = 0; index < storages->length(); ++index) {
    places.push_back(placeOf(storages->element(index)));
  }
  return places;
}

size_t stackWordsOf(std::span<const Place> places) {
  size_t words = 0;
  for (const Place& place : places) {
    if (place.kind == Kind::Stack) words = std::max(words, place.index / sizeof(uint64_t) + 1);
  }
  return words;
}

classfile::Type returnTypeOf(Ref methodType) { return classOfMirror(getField(methodType, typeResult))->type; }

classfile::Type parameterTypeOf(Ref methodType, size_t index) {
  return classOfMirror(getField(methodType, typeParameters)->element(index))->type;
}

ResultPlaces::ResultPlaces(Ref storages) {
  for (const Place place : placesOf(storages)) {
    places_.at(count_++) = place;
  }
}

}  // namespace jkiln
