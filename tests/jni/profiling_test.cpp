// JVMTI, as a profiler uses it.
#include <dlfcn.h>
#include <jvmti.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <ctime>
#include <functional>
#include <mutex>
#include <span>
#include <thread>

#include <gmock/gmock.h>

#include "tests/jni/embedded_vm.h"

namespace jkiln {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

constexpr jvmtiError kOk = JVMTI_ERROR_NONE;

// Each test has an environment of its own, with all capabilities that it can get.
class Jvmti : public EmbeddedVm {
 public:
  // For callbacks.
  static void note(const std::string& event) {
    const std::scoped_lock lock(mutex);
    events.push_back(event);
  }

  static std::string nameOf(jmethodID method) {
    char* name = nullptr;
    const jvmtiError error = jvmti->GetMethodName(method, &name, nullptr, nullptr);
    if (error != kOk) return "error " + std::to_string(error);
    std::string text = name;
    jvmti->Deallocate(reinterpret_cast<unsigned char*>(name));
    return text;
  }

 protected:
  void SetUp() override {
    ASSERT_NO_FATAL_FAILURE(EmbeddedVm::SetUp());
    ASSERT_EQ(vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11), JNI_OK);
    ASSERT_EQ(jvmti->GetPotentialCapabilities(&capabilities), kOk);
    ASSERT_EQ(jvmti->AddCapabilities(&capabilities), kOk);
    profiled = env->FindClass("Profiled");
    node = env->FindClass("Profiled$Node");
    const std::scoped_lock lock(mutex);
    events.clear();
  }

  void TearDown() override {
    EXPECT_EQ(jvmti->DisposeEnvironment(), kOk);
    EmbeddedVm::TearDown();
  }

  void enable(std::initializer_list<jvmtiEvent> wanted) const {
    ASSERT_EQ(jvmti->SetEventCallbacks(&callbacks, sizeof callbacks), kOk);
    for (const jvmtiEvent event : wanted) {
      ASSERT_EQ(jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr), kOk);
    }
  }

  static std::vector<std::string> noted() {
    const std::scoped_lock lock(mutex);
    return events;
  }

  // Some events come from a thread of the VM's.
  static void repeatUntil(const std::function<bool()>& isDone, const std::function<void()>& work = [] {}) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    while (!isDone() && std::chrono::steady_clock::now() < end) {
      work();
      std::this_thread::yield();
    }
  }

  jmethodID method(const char* name, const char* descriptor) const {
    return env->GetStaticMethodID(profiled, name, descriptor);
  }

  void run(const char* name) const { env->CallStaticVoidMethod(profiled, method(name, "()V")); }

  // Each node of the list gets its number as its tag.
  void makeTaggedList() const {
    run("makeList");
    env->PushLocalFrame(4);
    jobject each =
        env->GetStaticObjectField(profiled, env->GetStaticFieldID(profiled, "list", "LProfiled$Node;"));
    for (; each != nullptr;
         each = env->GetObjectField(each, env->GetFieldID(node, "next", "LProfiled$Node;"))) {
      EXPECT_EQ(jvmti->SetTag(each, env->GetIntField(each, env->GetFieldID(node, "number", "I"))), kOk);
    }
    env->PopLocalFrame(nullptr);
  }

  static inline jvmtiEnv* jvmti = nullptr;
  jvmtiCapabilities capabilities{};
  jvmtiEventCallbacks callbacks{};
  jclass profiled = nullptr;
  jclass node = nullptr;

 private:
  static inline std::mutex mutex;
  static inline std::vector<std::string> events;
};

TEST_F(Jvmti, WhatIsNotOfferedIsRefused) {
  EXPECT_EQ(capabilities.can_tag_objects, 1U);
  EXPECT_EQ(capabilities.can_generate_vm_object_alloc_events, 0U);
  EXPECT_EQ(capabilities.can_access_local_variables, 0U);
  jvmtiCapabilities missing{};
  missing.can_generate_vm_object_alloc_events = 1;
  EXPECT_EQ(jvmti->AddCapabilities(&missing), JVMTI_ERROR_NOT_AVAILABLE);
  jint value = 0;
  EXPECT_EQ(jvmti->GetLocalInt(nullptr, 0, 0, &value), JVMTI_ERROR_MUST_POSSESS_CAPABILITY);
  EXPECT_EQ(jvmti->GetClassStatus(nullptr, &value), JVMTI_ERROR_INVALID_CLASS);
  EXPECT_EQ(jvmti->GetClassStatus(profiled, nullptr), JVMTI_ERROR_NULL_POINTER);
  EXPECT_EQ(jvmti->GetThreadState(profiled, &value), JVMTI_ERROR_INVALID_THREAD);
}

TEST_F(Jvmti, TableHasEveryFunction) {
  const std::span rows(reinterpret_cast<void* const*>(jvmti->functions),
                       sizeof(*jvmti->functions) / sizeof(void*));
  std::vector<size_t> empty;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == nullptr) empty.push_back(row + 1);
  }
  // Those that the specification reserves.
  EXPECT_THAT(empty, ElementsAre(1, 105, 113, 117, 141));
}

TEST_F(Jvmti, TagsFollowTheirObjectsAndEndWithThem) {
  callbacks.ObjectFree = [](jvmtiEnv*, jlong tag) { note("freed " + std::to_string(tag)); };
  enable({JVMTI_EVENT_OBJECT_FREE});
  makeTaggedList();
  collectGarbage();
  const jlong tag = 2;
  jint count = 0;
  jobject* found = nullptr;
  ASSERT_EQ(jvmti->GetObjectsWithTags(1, &tag, &count, &found, nullptr), kOk);
  ASSERT_EQ(count, 1);
  EXPECT_EQ(env->GetIntField(found[0], env->GetFieldID(node, "number", "I")), 2);
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(found));

  run("dropTail");
  EXPECT_EQ(jvmti->ForceGarbageCollection(), kOk);
  repeatUntil([] { return !noted().empty(); });
  EXPECT_THAT(noted(), ElementsAre("freed 1"));  // The local reference keeps the others.
}

TEST_F(Jvmti, FollowingReferencesFindsFieldsByTheirIndices) {
  constexpr jlong kClassTag = 9;
  makeTaggedList();
  jvmti->SetTag(profiled, kClassTag);
  jvmtiHeapCallbacks walk{};
  walk.heap_reference_callback = [](jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info, jlong,
                                    jlong, jlong, jlong* tag, jlong* referrer, jint, void*) -> jint {
    if (*tag != kClassTag &&
        (kind == JVMTI_HEAP_REFERENCE_FIELD || kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD))
      note(std::to_string(*referrer) + "." + std::to_string(info->field.index) + " -> " +
           std::to_string(*tag));
    return JVMTI_VISIT_OBJECTS;
  };
  ASSERT_EQ(jvmti->FollowReferences(JVMTI_HEAP_FILTER_UNTAGGED, nullptr, nullptr, &walk, nullptr), kOk);
  EXPECT_THAT(noted(), ElementsAre("9.1 -> 1", "1.1 -> 2", "2.1 -> 3"));
}

TEST_F(Jvmti, IteratingFindsEachInstanceWithItsValues) {
  makeTaggedList();
  collectGarbage();
  jvmtiHeapCallbacks walk{};
  walk.primitive_field_callback = [](jvmtiHeapReferenceKind, const jvmtiHeapReferenceInfo*, jlong, jlong* tag,
                                     jvalue value, jvmtiPrimitiveType, void*) -> jint {
    note(std::to_string(*tag) + " holds " + std::to_string(value.i));
    return 0;
  };
  ASSERT_EQ(jvmti->IterateThroughHeap(0, node, &walk, nullptr), kOk);
  EXPECT_THAT(noted(), UnorderedElementsAre("1 holds 1", "2 holds 2", "3 holds 3"));
}

TEST_F(Jvmti, ACollectionHasTwoEvents) {
  callbacks.GarbageCollectionStart = [](jvmtiEnv*) { note("start"); };
  callbacks.GarbageCollectionFinish = [](jvmtiEnv*) { note("finish"); };
  enable({JVMTI_EVENT_GARBAGE_COLLECTION_START, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH});
  collectGarbage();
  EXPECT_THAT(noted(), ElementsAre("start", "finish"));
}

TEST_F(Jvmti, AllocationsAreSampledAtAboutTheInterval) {
  callbacks.SampledObjectAlloc = [](jvmtiEnv* own, JNIEnv*, jthread thread, jobject, jclass, jlong bytes) {
    jmethodID top = nullptr;
    jlocation location = 0;
    own->GetFrameLocation(thread, 0, &top, &location);
    note(nameOf(top) + " " + std::to_string(bytes));
  };
  ASSERT_EQ(jvmti->SetHeapSamplingInterval(256 * 1024), kOk);
  enable({JVMTI_EVENT_SAMPLED_OBJECT_ALLOC});
  env->CallStaticVoidMethod(profiled, method("allocate", "(I)V"), 256 * 1000);
  EXPECT_NEAR(std::ranges::count(noted(), "allocate 1024"), 1000, 250);
}

TEST_F(Jvmti, ABlockedThreadShowsItsStackAndItsMonitor) {
  callbacks.MonitorContendedEnter = [](jvmtiEnv*, JNIEnv*, jthread, jobject) { note("contends"); };
  callbacks.MonitorContendedEntered = [](jvmtiEnv*, JNIEnv*, jthread, jobject) { note("entered"); };
  callbacks.MonitorWait = [](jvmtiEnv*, JNIEnv*, jthread, jobject, jlong millis) {
    note("waits " + std::to_string(millis));
  };
  callbacks.MonitorWaited = [](jvmtiEnv*, JNIEnv*, jthread, jobject, jboolean hasTimedOut) {
    note(hasTimedOut != JNI_FALSE ? "timed out" : "notified");
  };
  enable({JVMTI_EVENT_MONITOR_CONTENDED_ENTER});
  jobject lock =
      env->GetStaticObjectField(profiled, env->GetStaticFieldID(profiled, "LOCK", "Ljava/lang/Object;"));
  env->MonitorEnter(lock);
  jthread thread = env->CallStaticObjectMethod(profiled, method("startBlocked", "()Ljava/lang/Thread;"));
  for (const jvmtiEvent event :
       {JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, JVMTI_EVENT_MONITOR_WAIT, JVMTI_EVENT_MONITOR_WAITED}) {
    EXPECT_EQ(jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, thread), kOk);
  }

  jvmtiStackInfo* stack = nullptr;
  ASSERT_EQ(jvmti->GetThreadListStackTraces(1, &thread, 8, &stack), kOk);
  EXPECT_EQ(stack->state, JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER);
  EXPECT_EQ(nameOf(stack->frame_buffer[0].method), "enterAndWait");
  EXPECT_EQ(nameOf(stack->frame_buffer[stack->frame_count - 1].method), "run");
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(stack));
  jobject contended = nullptr;
  EXPECT_EQ(jvmti->GetCurrentContendedMonitor(thread, &contended), kOk);
  EXPECT_TRUE(env->IsSameObject(contended, lock));

  env->MonitorExit(lock);
  repeatUntil([] { return std::ranges::count(noted(), "timed out") != 0; });
  const std::vector<std::string> all = noted();
  EXPECT_THAT(all, Contains("contends"));
  EXPECT_THAT(std::vector(std::ranges::find(all, "entered"), all.end()),
              testing::IsSupersetOf({"entered", "waits 1", "timed out"}));
}

TEST_F(Jvmti, CompiledMethodsAreToldAndCanBeListedAgain) {
  static jmethodID hot = nullptr;
  hot = method("hot", "(I)I");
  callbacks.CompiledMethodLoad = [](jvmtiEnv*, jmethodID compiled, jint bytes, const void* code, jint,
                                    const jvmtiAddrLocationMap*, const void*) {
    if (compiled == hot && bytes > 0 && code != nullptr) note("loaded");
  };
  enable({JVMTI_EVENT_COMPILED_METHOD_LOAD});
  repeatUntil([] { return !noted().empty(); }, [&] { env->CallStaticIntMethod(profiled, hot, 1); });
  const size_t earlier = noted().size();
  EXPECT_GT(earlier, 0U);
  EXPECT_EQ(jvmti->GenerateEvents(JVMTI_EVENT_COMPILED_METHOD_LOAD), kOk);
  EXPECT_GT(noted().size(), earlier);
}

TEST_F(Jvmti, TheIdOfAMethodOutlivesItsClass) {
  const auto idInNewClass = [&] {
    env->PushLocalFrame(2);
    auto* copy = static_cast<jclass>(
        env->CallStaticObjectMethod(profiled, method("defineCopy", "()Ljava/lang/Class;")));
    jmethodID id = env->GetMethodID(copy, "<init>", "(ILProfiled$Node;)V");
    EXPECT_EQ(nameOf(id), "<init>");
    env->PopLocalFrame(nullptr);
    return id;
  };
  jmethodID stale = idInNewClass();
  for (int round = 0; round < 3; ++round) {
    collectGarbage();
    idInNewClass();  // It may take the same memory.
    jclass holder = nullptr;
    EXPECT_EQ(jvmti->GetMethodDeclaringClass(stale, &holder), JVMTI_ERROR_INVALID_METHODID);
  }
}

// The stacks that a timer's signal finds, as AsyncGetCallTrace gives them.
class AsyncSampler {
 public:
  struct Frame {
    jint bci;
    jmethodID method;
  };
  struct Trace {
    JNIEnv* env;
    jint frameCount;
    Frame* frames;
  };
  static constexpr size_t kSamples = 4000;
  static constexpr size_t kDepth = 64;

  explicit AsyncSampler(JNIEnv* env) : frames_(kSamples * kDepth) {
    for (size_t index = 0; index < kSamples; ++index) {
      traces_.push_back({env, 0, &frames_[index * kDepth]});
    }
    current = this;
    struct sigaction action{};
    action.sa_sigaction = onSignal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(SIGPROF, &action, nullptr);
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGPROF;
    event._sigev_un._tid = gettid();
    timer_create(CLOCK_MONOTONIC, &event, &timer_);
    const timespec period{.tv_nsec = 250'000};
    const itimerspec setting{period, period};
    timer_settime(timer_, 0, &setting, nullptr);
  }
  AsyncSampler(const AsyncSampler&) = delete;
  AsyncSampler& operator=(const AsyncSampler&) = delete;
  ~AsyncSampler() { timer_delete(timer_); }

  bool isFull() const { return count_ == kSamples; }
  std::span<const Trace> traces() const { return std::span(traces_).first(count_); }

 private:
  static void onSignal(int /*signal*/, siginfo_t* /*info*/, void* context) {
    if (!current->isFull()) current->getTrace_(&current->traces_[current->count_++], kDepth, context);
  }

  static inline AsyncSampler* current = nullptr;

  using GetTrace = void (*)(Trace*, jint, void*);
  GetTrace getTrace_ = reinterpret_cast<GetTrace>(dlsym(dlopen(JKILN_LIBJVM, RTLD_NOW), "AsyncGetCallTrace"));
  std::vector<Frame> frames_;
  std::vector<Trace> traces_;
  std::atomic<size_t> count_ = 0;
  timer_t timer_{};
};

TEST_F(Jvmti, AsyncGetCallTraceWorksAtAnyInstruction) {
  jmethodID churn = method("churn", "()I");
  const AsyncSampler sampler(env);
  repeatUntil([&] { return sampler.isFull(); }, [&] { env->CallStaticIntMethod(profiled, churn); });
  ASSERT_TRUE(sampler.isFull());

  size_t wholeCount = 0;
  size_t recursingCount = 0;
  for (const AsyncSampler::Trace& trace : sampler.traces()) {
    const std::span frames(trace.frames, std::max(trace.frameCount, 0));
    for (const AsyncSampler::Frame& frame : frames) {
      ASSERT_THAT(nameOf(frame.method), testing::Not(testing::StartsWith("error")));
    }
    if (frames.empty() || frames.back().method != churn) continue;
    ++wholeCount;
    recursingCount += frames.size() > 4 && nameOf(frames[3].method) == "fibonacci" ? 1 : 0;
  }
  EXPECT_GT(wholeCount, AsyncSampler::kSamples / 2);
  EXPECT_GT(recursingCount, 0U);
}

}  // namespace
}  // namespace jkiln
