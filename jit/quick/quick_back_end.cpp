#include "jit/quick/quick_back_end.h"

#include <fmt/core.h>

#include "jit/ir/origins.h"
#include "jit/quick/cpu_emitter.h"
#include "jit/quick/switches.h"
#include "runtime/abi/transfer.h"
#include "runtime/base/alignment.h"

// The walk over a method that serves every CPU: blocks, edges, calls and exits.
namespace jkiln::jit::quick {
namespace {

constexpr int32_t kStackAlignment = 16;
// An edge that is taken less often has its moves out of line.
constexpr float kLeastProbabilityInLine = 0.25F;
// Padding is run once for each entry into the loop.
constexpr double kLeastFrequencyToAlign = 8;

int32_t alignFrame(int32_t bytes) { return static_cast<int32_t>(alignUp(bytes, kStackAlignment)); }

class Generator final : Mover {
 public:
  explicit Generator(const Graph& graph)
      : graph_(graph),
        schedule_(graph),
        program_(graph, schedule_),
        liveness_(graph, schedule_, program_),
        registers_(graph, schedule_, program_, liveness_, machine_, *this),
        safepoints_(program_, registers_, buffer_),
        cpu_(createEmitter({graph.target, buffer_, registers_, safepoints_, program_.size()})),
        parallel_(*cpu_, machine_.scratch) {
    buffer_.code().bytes.reserve(size_t{16} * program_.size());
    marks_.reserve(program_.size());
    // So a block's label has the block's id.
    for (uint32_t id = 0; id < graph.blockCount(); ++id) {
      buffer_.newLabel();
    }
  }

  std::expected<MachineCode, std::string> run(std::string* listing) {
    const std::vector<const Block*>& layout = schedule_.layout();
    for (size_t index = 0; index < layout.size(); ++index) {
      next_ = index + 1 < layout.size() ? layout[index + 1] : nullptr;
      emitBlock(*layout[index]);
    }
    for (const Detour& detour : detours_) {
      buffer_.bind(detour.label);
      marks_.push_back({buffer_.size(), detour.target->first->origin});
      parallel_.emit(std::span(detourMoves_).subspan(detour.firstMove, detour.moveCount));
      cpu_->jump(labelOf(*detour.target));
    }
    const int32_t frameBytes = alignFrame(registers_.slotBytes() + argumentBytes_);
    if (frameBytes > graph_.target.largestFrameBytes()) {
      return std::unexpected(fmt::format("its frame is too large, at {} bytes", frameBytes));
    }
    emitExits(frameBytes);
    if (listing != nullptr) list(*listing);
    cpu_->finish(frameBytes);
    safepoints_.finish(frameBytes, graph_.migrates);
    buffer_.code().sourceMap = mapToSource(graph_, marks_, [&](MethodId id) { return buffer_.indexOf(id); });
    if (listing != nullptr) listBytes(*listing);
    return std::move(buffer_.code());
  }

 private:
  // The moves of an edge, out of line.
  struct Detour {
    Label label;
    const Block* target;
    size_t firstMove;
    size_t moveCount;
  };

  static Label labelOf(const Block& block) { return static_cast<Label>(block.id); }

  void move(const Move& move) override { cpu_->move(move); }

  void emitBlock(const Block& block) {
    if (schedule_.isHeader(block) && block.frequency >= kLeastFrequencyToAlign) cpu_->alignLoop();
    buffer_.bind(labelOf(block));
    registers_.beginBlock(block);
    if (&block == graph_.entry()) emitEntry();
    for (Position position = program_.startOf(block); position < program_.endOf(block); ++position) {
      marks_.push_back({buffer_.size(), program_[position].node->origin});
      registers_.beginInstruction(position);
      emit(program_[position]);
      if (position + 1 < program_.endOf(block)) registers_.endInstruction();
    }
  }

  void emitEntry() {
    cpu_->enterFrame();
    ArgumentPlacer placer(machine_.java, Machine::kHiddenArguments);
    std::vector<Location> places;
    places.reserve(graph_.parameterTypes.size());
    for (const Type type : graph_.parameterTypes) {
      const Location place = placer.next(type);
      places.push_back(place.isRegister() ? place
                                          : Location::slot(place.index + int32_t{sizeof(FrameRecord)}));
    }
    for (const Node* node : *graph_.entry()) {
      if (!node->is(Op::Parameter)) continue;
      const Location place = places[node->immediate];
      registers_.receive(node, place);
      if (node->type == Type::Int && place.isRegister()) cpu_->clearUpperHalf(place.reg());
    }
  }

  void emit(const Instruction& instruction) {
    const Node& node = *instruction.node;
    switch (node.op) {
      case Op::Parameter:
      case Op::Phi:
      case Op::KeepAlive:
      case Op::Consume: return;
      case Op::Call:
      case Op::CallRuntime: return emitSafepointCall(node);
      case Op::CallLeaf: return emitLeafCall(node);
      case Op::Guard:
        cpu_->evaluate(Test(node.input(0)), instruction);
        return cpu_->jumpIf(false, safepoints_.addExit(node));
      case Op::Deoptimize: return cpu_->jump(safepoints_.addExit(node));
      case Op::Jump: return goTo(*node.block->successor(0));
      case Op::Branch: return emitBranch(instruction);
      case Op::Switch: return emitSwitch(node);
      case Op::Return: return emitReturn(node);
      case Op::Unreachable: return cpu_->trap();
      default: return cpu_->emit(instruction);
    }
  }

  void emitReturn(const Node& node) {
    if (!node.inputs.empty()) {
      moves_.clear();
      addMove(Location::in(machine_.results[bankOf(node.input(0)->type)]), node.input(0));
      parallel_.emit(moves_);
    }
    cpu_->leaveFrameAndReturn();
  }

  void addMove(Location to, const Node* node) {
    if (const Location from = registers_.locationOf(node); from != to)
      moves_.push_back({to, from, node->type});
  }

  // After the moves that are already in `moves_`.
  void passArguments(const Node& call, const Convention& convention, size_t takenRegisters) {
    registers_.beforeCall(convention.preserved);
    ArgumentPlacer placer(convention, takenRegisters);
    for (const Node* input : call.inputs) {
      addMove(placer.next(input->type), input);
    }
    parallel_.emit(moves_);
    argumentBytes_ = std::max(argumentBytes_, placer.stackBytes());
  }

  void takeResult(const Node& call, const Convention& convention) {
    registers_.afterCall(convention.preserved);
    if (call.type == Type::Void) return;
    const Register result = machine_.results[bankOf(call.type)];
    registers_.defineIn(result);
    if (call.type == Type::Int && !isOnlyReturned(call)) cpu_->clearUpperHalf(result);
  }

  static bool isOnlyReturned(const Node& call) { return call.next != nullptr && call.next->is(Op::Return); }

  Move passRuntimeCall(RuntimeCall call) const {
    return {Location::in(machine_.method()), Location::immediate(std::to_underlying(call)), Type::Int};
  }

  void emitSafepointCall(const Node& call) {
    moves_.clear();
    if (call.is(Op::Call)) {
      passArguments(call, machine_.java, 1);
      cpu_->callMethod();
    } else {
      moves_.push_back(passRuntimeCall(call.runtimeCall()));
      passArguments(call, machine_.java, Machine::kHiddenArguments);
      cpu_->callExternal(kRuntimeEntryName);
    }
    const Block* handler = call.onThrow == OnThrow::Handler ? call.block->successor(1) : nullptr;
    safepoints_.addCall(call, handler != nullptr ? std::optional(labelOf(*handler)) : std::nullopt);
    if (call.next == nullptr || (!call.next->is(Op::Return) && !call.next->is(Op::Unreachable))) {
      cpu_->move({Location::in(machine_.thread()), Location::slot(kThreadSlot), Type::Long});
    }
    takeResult(call, machine_.java);
    if (handler == nullptr) return;

    // The runtime enters a handler with the thread in its register, and no other value.
    moves_.clear();
    registers_.appendEdgeMoves(*handler, moves_);
    JKILN_CHECK(moves_.empty());
    goTo(*call.block->successor(0));
  }

  void emitLeafCall(const Node& call) {
    const LeafInfo& leaf = infoOf(call.leaf());
    moves_.clear();
    if (leaf.takesThread()) {
      moves_.push_back(
          {Location::in(machine_.native.arguments[0][0]), Location::in(machine_.thread()), Type::Long});
    }
    passArguments(call, machine_.native, moves_.size());
    cpu_->callExternal(leaf.name);
    takeResult(call, machine_.native);
  }

  void goTo(const Block& target) {
    moves_.clear();
    registers_.appendEdgeMoves(target, moves_);
    takeEdge(target, moves_);
  }

  void takeEdge(const Block& target, std::span<Move> moves) {
    parallel_.emit(moves);
    if (&target != next_) cpu_->jump(labelOf(target));
  }

  // Where to jump to take an edge.
  Label detour(const Block& target, std::span<const Move> moves) {
    if (moves.empty()) return labelOf(target);
    detours_.push_back({buffer_.newLabel(), &target, detourMoves_.size(), moves.size()});
    detourMoves_.insert(detourMoves_.end(), moves.begin(), moves.end());
    return detours_.back().label;
  }

  void emitBranch(const Instruction& instruction) {
    const std::vector<Edge>& edges = instruction.node->block->successors;
    cpu_->evaluate(Test(instruction.node->input(0)), instruction);
    moves_.clear();
    registers_.appendEdgeMoves(*edges[0].target, moves_);
    const size_t split = moves_.size();
    registers_.appendEdgeMoves(*edges[1].target, moves_);
    const std::array moves = {std::span(moves_).first(split), std::span(moves_).subspan(split)};

    // One edge is the conditional jump, and the other follows it in line.
    const auto claimToLine = [&](size_t side) {
      const bool needsLine = !moves[side].empty() && edges[side].probability >= kLeastProbabilityInLine;
      return std::tuple(needsLine, edges[side].target == next_, edges[side].probability);
    };
    const size_t inLine = claimToLine(0) > claimToLine(1) ? 0 : 1;
    const size_t jumped = 1 - inLine;
    cpu_->jumpIf(jumped == 0, detour(*edges[jumped].target, moves[jumped]));
    takeEdge(*edges[inLine].target, moves[inLine]);
  }

  void emitSwitch(const Node& node) {
    const Register key = registers_.use(node.input(0));
    std::vector<Label> labels;
    labels.reserve(node.block->successors.size());
    for (const Edge& edge : node.block->successors) {
      moves_.clear();
      registers_.appendEdgeMoves(*edge.target, moves_);
      labels.push_back(detour(*edge.target, moves_));
    }
    quick::emitSwitch(*cpu_, buffer_, key, node.cases, labels);
  }

  void emitExits(int32_t frameBytes) {
    if (safepoints_.exits().empty()) return;
    const Label stub = buffer_.newLabel();
    for (Safepoints::Exit& exit : safepoints_.exits()) {
      buffer_.bind(exit.label);
      cpu_->callExitStub(stub);
      exit.returnOffset = buffer_.size();
    }
    buffer_.bind(stub);
    const RegisterSet saved = safepoints_.savedRegisters();
    cpu_->beginExitStub(alignFrame(saved.size() * kSlotBytes));
    for (const Register reg : saved) {
      cpu_->move({Location::slot(safepoints_.slotOfSaved(reg, frameBytes)), Location::in(reg),
                  isFloatRegister(reg) ? Type::Double : Type::Long});
    }
    cpu_->move(passRuntimeCall(RuntimeCall::Deoptimize));
    cpu_->endExitStub();
  }

  void list(std::string& listing) const {
    for (const Block* block : schedule_.layout()) {
      listing += fmt::format("# b{} is at {:#x}\n", block->id, buffer_.offsetOf(labelOf(*block)));
    }
    listing += fmt::format("# The data is after {:#x}\n", buffer_.size());
  }

  // As `llvm-mc --disassemble` reads them.
  void listBytes(std::string& listing) {
    constexpr size_t kBytesInALine = 16;
    const std::vector<uint8_t>& bytes = buffer_.code().bytes;
    for (size_t index = 0; index < bytes.size(); ++index) {
      listing += fmt::format("{:#04x}{}", bytes[index], (index + 1) % kBytesInALine == 0 ? '\n' : ' ');
    }
  }

  const Graph& graph_;
  const Machine& machine_ = hostMachine();
  const Schedule schedule_;
  const Program program_;
  const Liveness liveness_;
  CodeBuffer buffer_;
  RegisterAllocator registers_;
  Safepoints safepoints_;
  const std::unique_ptr<CpuEmitter> cpu_;
  ParallelMoves parallel_;

  const Block* next_ = nullptr;  // In the layout.
  int32_t argumentBytes_ = 0;
  std::vector<Move> moves_;
  std::vector<Detour> detours_;
  std::vector<Move> detourMoves_;
  std::vector<OriginMark> marks_;
};

class QuickBackEnd final : public BackEnd {
 public:
  std::expected<MachineCode, std::string> compile(const Graph& graph, std::string* listing) override {
    if (!graph.target.features.runsQuickCode)
      return std::unexpected("the processor lacks instructions that quick code uses");
    return Generator(graph).run(listing);
  }
};

}  // namespace
}  // namespace jkiln::jit::quick

namespace jkiln::jit {

std::unique_ptr<BackEnd> createQuickBackEnd() { return std::make_unique<quick::QuickBackEnd>(); }

}  // namespace jkiln::jit
