// The events of classes and their native methods.

#include <dlfcn.h>

#include "runtime/jvmti/delivery.h"
#include "runtime/jvmti/watching.h"
#include "runtime/model/loader.h"

namespace jkiln::jvmti {
namespace {

void offerToAgents(Thread& thread, const OfferedClassFile& offered, bool canRetransform,
                   TransformedClassFile& file) {
  const std::string name(offered.name);
  const auto offer = [&](const Delivery& to) {
    const Environment& environment = to.environment();
    if (environment.has(Capability::RetransformClasses) != canRetransform) return;
    if (environment.phase() == Phase::Primordial &&
        !environment.capabilities.load().hasAllOf(
            {Capability::AllClassHookEvents, Capability::EarlyClassHookEvents}))
      return;
    jint newSize = 0;
    unsigned char* newBytes = nullptr;
    to.send<jvmtiEventClassFileLoadHook>(
        to.ref(offered.redefined), to.ref(offered.loader->object().get()),
        name.empty() ? nullptr : name.c_str(), to.ref(offered.protectionDomain.get()),
        static_cast<jint>(file.bytes.size()), file.bytes.data(), &newSize, &newBytes);
    if (newBytes == nullptr) return;
    file.isChanged |= !std::ranges::equal(file.bytes, std::span(newBytes, newSize));
    file.bytes.assign(newBytes, newBytes + newSize);
    std::free(newBytes);
  };
  post(thread, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, offer, Phase::Primordial);
}

}  // namespace

// Agents that cannot retransform come first, and what they make is the start of each retransformation.
TransformedClassFile Agents::transform(Thread& thread, const OfferedClassFile& offered) {
  TransformedClassFile file{.bytes = {offered.bytes.begin(), offered.bytes.end()}};
  if (!offered.isRetransformation) offerToAgents(thread, offered, /*canRetransform=*/false, file);
  std::vector<uint8_t> base = file.bytes;
  offerToAgents(thread, offered, /*canRetransform=*/true, file);
  if (file.bytes != base) file.retransformationBase = std::move(base);
  return file;
}

void Agents::classLoaded(Thread& thread, Class& klass) {
  post(
      thread, JVMTI_EVENT_CLASS_LOAD,
      [&](const Delivery& to) { to.sendOfThread<jvmtiEventClassLoad>(to.ref(&klass)); }, Phase::Start);
}

void Agents::classPrepared(Thread& thread, Class& klass) {
  markUsersOfWatchedFields(klass);
  post(
      thread, JVMTI_EVENT_CLASS_PREPARE,
      [&](const Delivery& to) { to.sendOfThread<jvmtiEventClassPrepare>(to.ref(&klass)); }, Phase::Start);
}

void* Agents::nativeBound(Thread& thread, Method& method, void* function) {
  post(
      thread, JVMTI_EVENT_NATIVE_METHOD_BIND,
      [&](const Delivery& to) {
        to.sendOfThread<jvmtiEventNativeMethodBind>(idOf(&method), function, &function);
      },
      Phase::Primordial);
  return function;
}

std::vector<std::string> Agents::nativePrefixes() {
  std::vector<std::string> all;
  const MutexLock lock(mutex);
  forEachEnvironment(
      [&](const Environment& each) { std::ranges::copy(each.nativePrefixes, std::back_inserter(all)); });
  return all;
}

void* Agents::findFunction(const std::string& name) {
  for (void* library : loadedLibraries()) {
    if (void* function = dlsym(library, name.c_str())) return function;
  }
  return nullptr;
}

}  // namespace jkiln::jvmti
