#include "jit/cache/installer.h"

#include <algorithm>

#include "jit/cache/externals.h"
#include "jit/facts/inquiry.h"
#include "runtime/base/event_log.h"
#include "runtime/code/code_registry.h"
#include "runtime/code/method_events.h"
#include "runtime/threads/stopping.h"

namespace jkiln::jit {
namespace {

// In shares of the cache: how much is installed between two sweeps, and how much a full cache gives up.
constexpr size_t kSweepsPerFill = 8;
constexpr size_t kEvictionsPerFill = 4;

// An exit costs far less than a compilation. Many a path is taken only once, and others come together, to be
// compiled together. LLVM takes about as long for a byte of code as an exit does.
uint32_t toleratedExitsOf(Level level, size_t codeBytes) {
  if (level == Level::Llvm) return std::max<size_t>(200, codeBytes / 2);
  return level == Level::Surveying ? 100 : 20;
}

}  // namespace

Installer::Installer(std::unique_ptr<CodeCache> cache, const CompilerOptions& options)
    : cache_(std::move(cache)), options_(options) {}

std::expected<uint32_t, Failure> Installer::install(Thread& thread, const CompileRequest& request,
                                                    MachineCode code, const Inquiry& things,
                                                    const std::function<void(uint32_t)>& onInstalling) {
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
  compiled->level = request.level;
  compiled->toleratedExits = options_.background ? toleratedExitsOf(request.level, block->code.size()) : 0;
  compiled->code = block->code;
  compiled->entry = block->code.data();
  compiled->constants = block->constants;
  compiled->assumptions = things.assumptions();
  compiled->embodied.assign(things.embodied().begin(), things.embodied().end());
  compiled->safepoints = std::move(code.safepoints);
  compiled->nullFaults = std::move(code.nullFaults);
  compiled->sourceMap = std::move(code.sourceMap);
  for (const ClassId klass : code.classes) {
    compiled->classes.push_back(things[klass]);
  }
  for (const MethodId method : code.methods) {
    compiled->methods.push_back(things[method]);
  }

  compiled->bodies.resize(code.methods.size());
  for (const Scope& scope : compiled->safepoints.scopes()) {
    compiled->bodies[scope.methodIndex] = &things.bodyOf(code.methods[scope.methodIndex]);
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
  onInstalling(id);

  const JavaScope scope(thread);
  if (!things.isStillTrue()) {
    cache_->free(*block);
    return std::unexpected(Failure{"an agent changed one of its methods during the compilation", false});
  }
  perfFiles_.add(*compiled);
  for (size_t i = 0; i < code.constants.size(); ++i) {
    block->constants[i] = things[code.constants[i]].get().get();
  }
  // The clock algorithm. Its time is the code installed, so a cache with room to spare is seldom swept.
  const size_t sweepBytes = cache_->range().size() / kSweepsPerFill;
  const size_t installedBytes = bytesSinceSweep_ += block->code.size();
  if (installedBytes >= sweepBytes && bytesSinceSweep_.exchange(0) >= sweepBytes) the<CodeRegistry>().sweep();

  if (the<CodeRegistry>().install(compiled.release())) return id;
  return std::unexpected(Failure{"an assumption failed, or better code came, during the compilation", false});
}

std::optional<CodeCache::Block> Installer::findRoom(Thread& thread, const MachineCode& code) {
  auto allocate = [&] { return cache_->allocate(code.bytes.size(), code.constants.size()); };
  const size_t evictedBytes = cache_->range().size() / kEvictionsPerFill;
  if (auto block = allocate(); block || code.bytes.size() > evictedBytes) return block;

  for (const size_t bytes : {size_t{0}, evictedBytes}) {
    {
      const JavaScope scope(thread);
      evict(bytes, "cache-full");
      Workers alone;
      the<CodeRegistry>().releaseRetired(StoppedWorld(thread, "ReleaseCode"), alone);
    }
    freeNamedBlocks();
    if (auto block = allocate()) return block;
  }
  return std::nullopt;
}

void Installer::evict(size_t bytes, std::string_view reason) {
  using Resident = CodeRegistry::Resident;
  std::vector<Resident> residents = the<CodeRegistry>().residents();
  std::erase_if(residents, [](const Resident& resident) { return resident.code->isRetired.load(); });
  // Among equals, what is cheapest to make again, and then the oldest.
  std::ranges::sort(residents, {}, [](const Resident& resident) {
    return std::tuple(-int64_t{resident.idleSweeps}, resident.code->level, resident.code->id);
  });
  size_t evicted = 0;
  for (const auto [code, idleSweeps] : residents) {
    if (evicted >= bytes) return;
    evicted += code->code.size();
    if (!the<CodeRegistry>().retire(code, reason, Retirement::Evicted) || !Event::enabled(EventKind::Evicted))
      continue;
    methodEvent(EventKind::Evicted, *code->method)
        .add("id", code->id)
        .add("reason", reason)
        .add("idleSweeps", idleSweeps)
        .add("codeBytes", code->code.size())
        .emit();
  }
}

void Installer::release(CompiledMethod* code) {
  const std::unique_ptr<CompiledMethod> owned(code);
  const CodeCache::Block block{code->code, code->constants};
  if (!options_.perfMap) return cache_->free(block);
  const MutexLock lock(mutex_);
  namedBlocks_.push_back(block);
}

void Installer::freeNamedBlocks() {
  const MutexLock lock(mutex_);
  for (const CodeCache::Block& block : std::exchange(namedBlocks_, {})) {
    cache_->free(block);
  }
}

}  // namespace jkiln::jit
