#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/base/level.h"
#include "runtime/base/part.h"
#include "runtime/base/throws.h"
#include "runtime/code/sampling.h"
#include "runtime/model/slot.h"

// The interfaces that the interpreter and the JIT implement. They know each other only through these.
namespace jkiln {

class Thread;
struct CompiledMethod;
struct DeoptimizedFrames;
struct Method;
struct MethodBody;
struct Sample;

// Why code takes no new calls.
enum class Retirement : uint8_t {
  Failed,
  Replaced,
  Evicted,
  Changed,  // An agent has redefined or watches one of its methods.
};

class Interpreter {
 public:
  virtual ~Interpreter() = default;

  // Runs a method of any kind. `arguments` are the first free slots of the value stack, laid out as locals.
  virtual Throws<Slot> run(Thread& thread, Method* method, Slot* arguments) = 0;
  // Finishes what a compiled frame began. Nothing may collect between its deoptimization and this call.
  virtual Throws<Slot> resume(Thread& thread, std::unique_ptr<DeoptimizedFrames> frames) = 0;
  // Makes each of its instructions ask again whether it is watched. The world is stopped.
  virtual void reviewWatches(const MethodBody& body) = 0;
  // While a thread runs this machine code, its newest frame is whole, as a signal handler sees it.
  virtual std::span<const uint8_t> handlerCode() const = 0;
};

class Compiler {
 public:
  virtual ~Compiler() = default;

  // Where all compiled code will lie.
  virtual std::span<const uint8_t> codeRange() const = 0;

  // A count of the method's profile has reached its limit, as it does at the first call and the first
  // backward branch. These return the next limit. They may wait for a compilation, but only in a NativeScope.
  virtual uint32_t reportCalls(Thread& thread, Method* method) = 0;
  virtual uint32_t reportLoops(Thread& thread, Method* method, uint32_t headerBci) = 0;
  virtual void reportSample(Thread& thread, const Sample& sample) = 0;

  // The method will report at its next interpreted call and backward branch. Called in any thread state,
  // perhaps with the world stopped.
  virtual void codeRetired(const CompiledMethod& code, Retirement cause) = 0;
  // The runtime has forgotten the code: free it. The world is stopped.
  virtual void release(CompiledMethod* code) = 0;

  // A collection is about to look for dead classes: let go of them where possible. The world is stopped.
  virtual void releaseClasses() = 0;

  // Booting is over; until then nothing is compiled.
  virtual void start(Thread& thread) = 0;
  // The process is about to exit. It waits for no compilation, unless an option asks for that.
  virtual void stop(Thread& thread) = 0;

  // For the management beans and the diagnostic commands.
  virtual int64_t compileNanos() const = 0;
  // The methods that wait for the compiler of that level, which is Quick or Llvm.
  virtual std::vector<std::string> queuedMethods(Level level) = 0;
};

// Where the machine code lies that joins compiled code and C++: see runtime/core/execution/stubs.h.
struct StubAddresses {
  const void* interpreterEntry = nullptr;
  const void* enterReturned = nullptr;
  const void* divertedReturn = nullptr;
  size_t integerRegisters = 0;  // For arguments, the thread and the method among them.
};

// What runs code. All of it lies in higher layers, and is reached only through this.
struct Tiers : Part<Tiers> {
  Tiers(std::unique_ptr<Interpreter> ownInterpreter, std::unique_ptr<Compiler> ownCompiler,
        StubAddresses addresses)
      : interpreter(std::move(ownInterpreter)), compiler(std::move(ownCompiler)), stubs(addresses) {}

  const std::unique_ptr<Interpreter> interpreter;
  const std::unique_ptr<Compiler> compiler;  // Null under -Xint.
  const StubAddresses stubs;
};

inline const Tiers& tiers() { return the<Tiers>(); }

}  // namespace jkiln
