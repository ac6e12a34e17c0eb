#include "jit/driver/installer.h"

#include <fmt/core.h>

#include "jit/cache/externals.h"
#include "jit/cache/perf_map.h"
#include "jit/facts/vm_facts.h"
#include "runtime/support/event_log.h"
#include "runtime/threads/threads.h"

namespace jkiln::jit {
namespace {

constexpr std::string_view kTier = "llvm";

std::string perfName(const CompiledMethod& code) {
  const std::string name = fmt::format("{} #{}", code.method->fullName(), code.id);
  return code.isOsr() ? fmt::format("{} @{}", name, code.osrBci) : name;
}

}  // namespace

Installer::Installer(std::unique_ptr<CodeCache> cache, bool writesPerfMap)
    : cache_(std::move(cache)), writesPerfMap_(writesPerfMap) {
  registerCodeRange(cache_->range().data(), cache_->range().size());
}

std::expected<uint32_t, Failure> Installer::install(Thread& thread, const CompileRequest& request,
                                                    MachineCode code, const VmFacts& facts) {
  std::vector<uintptr_t> externals;
  for (const std::string& name : code.externals) {
    externals.push_back(addressOfExternal(name));
    if (externals.back() == 0) return std::unexpected(Failure{"the code refers to an unknown " + name});
  }
  const std::optional<CodeCache::Block> block = findRoom(thread, code);
  if (!block) return std::unexpected(Failure{"the code cache is full", false});

  auto compiled = std::make_unique<CompiledMethod>();
  compiled->method = request.method;
  compiled->osrBci = request.osrBci;
  compiled->tier = kTier;
  compiled->code = block->code;
  compiled->entry = block->code.data();
  compiled->constants = block->constants;
  compiled->assumptions = facts.assumptions();
  compiled->safepoints = std::move(code.safepoints);
  compiled->nullFaults = std::move(code.nullFaults);
  for (const ClassId klass : code.classes) {
    compiled->classes.push_back(facts.vmClass(klass));
  }
  for (const MethodId method : code.methods) {
    compiled->methods.push_back(facts.vmMethod(method));
  }

  const auto written = cache_->write(*block, code, [&](Symbol symbol) {
    switch (symbol.kind) {
      case Symbol::Kind::Class: return reinterpret_cast<uintptr_t>(compiled->classes[symbol.index]);
      case Symbol::Kind::Method: return reinterpret_cast<uintptr_t>(compiled->methods[symbol.index]);
      default: return externals[symbol.index];
    }
  });
  if (!written) {
    cache_->free(*block);
    return std::unexpected(Failure{written.error()});
  }
  const uint32_t id = compiled->id = ++lastId_;
  if (writesPerfMap_) addToPerfMap(block->code, perfName(*compiled));

  const JavaScope scope(thread);
  for (size_t i = 0; i < code.constants.size(); ++i) {
    block->constants[i] = facts.vmObject(code.constants[i]).get().get();
  }
  if (!installCode(compiled.get())) {
    cache_->free(*block);
    return std::unexpected(Failure{"an assumption failed during the compilation", false});
  }
  // It may be retired already, but only a stopped world frees it, and that waits for this thread.
  CompiledMethod* installed = compiled.release();
  const std::scoped_lock lock(mutex_);
  if (!installed->isRetired) inUse_.emplace(id, installed);
  return id;
}

// Code that is still hot comes back after eviction, so age alone is a fair guide.
std::optional<CodeCache::Block> Installer::findRoom(Thread& thread, const MachineCode& code) {
  auto allocate = [&] { return cache_->allocate(code.bytes.size(), code.constants.size()); };
  const size_t evictedBytes = cache_->range().size() / 4;
  if (auto block = allocate(); block || code.bytes.size() > evictedBytes) return block;

  for (const size_t bytes : {size_t{0}, evictedBytes}) {
    {
      const JavaScope scope(thread);
      evict(bytes);
      releaseRetiredCode(StoppedWorld(thread));
    }
    if (auto block = allocate()) return block;
  }
  return std::nullopt;
}

void Installer::evict(size_t bytes) {
  for (size_t evicted = 0; evicted < bytes;) {
    CompiledMethod* oldest = nullptr;
    {
      const std::scoped_lock lock(mutex_);
      if (inUse_.empty()) return;
      oldest = inUse_.extract(inUse_.begin()).mapped();
    }
    evicted += oldest->code.size();
    if (retireCode(oldest, "evicted") && Event::enabled(EventKind::Evicted)) {
      Event(EventKind::Evicted).add("method", oldest->method->fullName()).add("id", oldest->id).emit();
    }
  }
}

void Installer::noteRetired(const CompiledMethod& code) {
  const std::scoped_lock lock(mutex_);
  inUse_.erase(code.id);
}

void Installer::release(CompiledMethod* code) {
  const std::unique_ptr<CompiledMethod> owned(code);
  cache_->free({code->code, code->constants});
}

}  // namespace jkiln::jit
