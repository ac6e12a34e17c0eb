#pragma once

#include <string_view>

#include "runtime/base/os.h"
#include "runtime/model/loader.h"

// Deriving a class from its bytes (JVMS 5.3.5).
namespace jkiln {

struct TransformedClassFile;

struct Definition {
  Loader* loader = nullptr;
  std::string_view name;   // Empty if only the bytes know it.
  classfile::Bytes bytes;  // They last as long as the class, unless `copyBytes`.
  std::string_view source;
  Handle protectionDomain;
  Handle classData;
  bool copyBytes = false;  // The copy is made before anything can collect, so they may lie in the heap.
  bool alwaysCheckFormat = false;
  // If agents have had their turn.
  const TransformedClassFile* transformed = nullptr;
  bool mayLoseRace = false;  // If another thread defines the name first, its class is the result.

  // As MethodHandles.Lookup asks.
  bool isHidden = false;
  bool isStrong = false;  // A hidden class lives as long as its loader.
  bool hasVmAnnotations = false;
  Class* nestHost = nullptr;

  bool isWrittenByVm = false;  // It is neither checked nor verified.
  int64_t startNanos = os::monotonicNanos();
};

Throws<Class*> defineClass(Thread& thread, const Definition& definition);

// Tells the event log and the witnesses.
void reportLoaded(const Class& klass, std::string_view source, int64_t startNanos);

// A transformer may have made the class call its own, which lie in an unnamed module.
Throws<> letModuleReadAgents(Thread& thread, const Class* klass);

}  // namespace jkiln
