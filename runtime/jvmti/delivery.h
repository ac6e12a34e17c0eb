#pragma once

#include "runtime/jvmti/thread_record.h"
#include "runtime/services/jni/environment.h"

namespace jkiln::jvmti {

// One call of an agent's callback on a Java thread. It has a frame of local references, and the thread's
// pending exception is set aside meanwhile.
class Delivery {
 public:
  Delivery(Thread& thread, Environment& environment, int event)
      : thread_(thread),
        environment_(environment),
        callback_(environment.callbackOf(event)),
        exception_(thread) {
    thread.jni->locals.beginCall();
  }
  Delivery(const Delivery&) = delete;
  Delivery& operator=(const Delivery&) = delete;
  ~Delivery() { thread_.jni->locals.endCall(); }

  Environment& environment() const { return environment_; }
  jobject ref(Ref object) const { return newLocalRef(thread_, object); }
  jclass ref(const Class* klass) const {
    return static_cast<jclass>(ref(klass != nullptr ? klass->mirrorHandle().get() : Ref()));
  }

  // The callback takes the two environments, and then these.
  template <typename Callback, typename... Arguments>
  void send(Arguments... arguments) const {
    if (callback_ == nullptr) return;
    JNIEnv* jni = environment_.phase() == Phase::Primordial ? nullptr : environmentOf(thread_);
    {
      const NativeScope scope(thread_);
      reinterpret_cast<Callback>(callback_)(&environment_, jni, arguments...);
    }
    thread_.exception = nullptr;
    thread_.stopIfSuspended();
  }

  // The same, with the current thread before them.
  template <typename Callback, typename... Arguments>
  void sendOfThread(Arguments... arguments) const {
    send<Callback>(ref(Ref(thread_.currentObject)), arguments...);
  }

 private:
  Thread& thread_;
  Environment& environment_;
  void* const callback_;
  const SuspendedException exception_;
};

// Calls `deliver(const Delivery&)` for each environment that wants the event of this thread, and has come to
// the phase `earliest`.
template <typename Deliver>
void post(Thread& thread, int event, Deliver deliver, Phase earliest = Phase::Live) {
  agents().forEachEnvironment([&](Environment& environment) {
    const Phase phase = environment.phase();
    if (phase >= earliest && phase != Phase::Dead && wants(environment, event, thread.currentObject))
      deliver(Delivery(thread, environment, event));
  });
}

// For a callback that takes no JNIEnv, and belongs to no thread.
template <typename Callback, typename... Arguments>
void postBare(Environment& environment, int event, Arguments... arguments) {
  void* callback = environment.callbackOf(event);
  if (callback != nullptr && environment.wantsEverywhere(event) && !environment.isDisposed)
    reinterpret_cast<Callback>(callback)(&environment, arguments...);
}

}  // namespace jkiln::jvmti
