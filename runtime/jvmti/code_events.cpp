#include "runtime/jvmti/code_events.h"

#include "runtime/code/code_registry.h"
#include "runtime/jvmti/delivery.h"

namespace jkiln::jvmti {
namespace {

// It stays harmless when the code and its class have gone.
struct CodePlace {
  explicit CodePlace(const CompiledMethod& code) : method(idOf(code.method)), bytes(code.code) {}

  void postLoad(Environment& environment) const {
    postBare<jvmtiEventCompiledMethodLoad>(environment, JVMTI_EVENT_COMPILED_METHOD_LOAD, method,
                                           static_cast<jint>(bytes.size()), bytes.data(), /*map_length=*/0,
                                           /*map=*/nullptr, /*compile_info=*/nullptr);
  }

  jmethodID method;
  std::span<const uint8_t> bytes;
};

}  // namespace

void Agents::codeInstalled(const CompiledMethod& code) {
  postLater([this, place = CodePlace(code)] {
    forEachEnvironment([&](Environment& environment) { place.postLoad(environment); });
  });
}

void Agents::codeReleased(const CompiledMethod& code) {
  postLater([this, place = CodePlace(code)] {
    forEachEnvironment([&](Environment& environment) {
      postBare<jvmtiEventCompiledMethodUnload>(environment, JVMTI_EVENT_COMPILED_METHOD_UNLOAD, place.method,
                                               place.bytes.data());
    });
  });
}

void postAllCode(Thread& thread, Environment& environment) {
  std::vector<CodePlace> places;
  for (const CodeRegistry::Resident& resident : the<CodeRegistry>().residents()) {
    places.emplace_back(*resident.code);
  }
  const NativeScope scope(thread);
  for (const CodePlace& place : places) {
    place.postLoad(environment);
  }
}

}  // namespace jkiln::jvmti
