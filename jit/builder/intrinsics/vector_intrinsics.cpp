// The Vector API. Its classes check their arguments, and then call one of VectorSupport's methods.

#include <limits>

#include "jit/builder/intrinsics/vector_call.h"
#include "runtime/abi/elementary_functions.h"

namespace jkiln::jit {

namespace {

using Call = const VectorCall&;

// VectorSupport's numbers for its operations.
enum Code : uint8_t {
  kCast = 17,
  kUnsignedCast = 18,
  kTrueCount = 20,
  kFirstTrue = 21,
  kLastTrue = 22,
  kCompress = 26,
  kCompressMask = 28,
};

std::optional<LaneOp> laneOpOf(std::optional<int32_t> code) {
  using enum LaneOp;
  constexpr std::pair<int32_t, LaneOp> kOps[] = {{0, Abs},
                                                 {1, Neg},
                                                 {2, Sqrt},
                                                 {3, BitCount},
                                                 {4, Add},
                                                 {5, Sub},
                                                 {6, Mul},
                                                 {7, Div},
                                                 {8, Min},
                                                 {9, Max},
                                                 {10, And},
                                                 {11, Or},
                                                 {12, Xor},
                                                 {13, Fma},
                                                 {14, Shl},
                                                 {15, Shr},
                                                 {16, UShr},
                                                 {24, RotateLeft},
                                                 {25, RotateRight},
                                                 {29, TrailingZeros},
                                                 {30, LeadingZeros},
                                                 {31, ReverseBits},
                                                 {32, ReverseBytes},
                                                 {119, SaturatingAdd},
                                                 {120, SaturatingSub},
                                                 {121, UnsignedSaturatingAdd},
                                                 {122, UnsignedSaturatingSub},
                                                 {123, UnsignedMin},
                                                 {124, UnsignedMax}};
  const auto* row = std::ranges::find(kOps, code.value_or(-1), &std::pair<int32_t, LaneOp>::first);
  return row != std::end(kOps) ? std::optional(row->second) : std::nullopt;
}

bool suits(LaneOp op, VectorKind kind) {
  using enum LaneOp;
  if (kind.isMask()) return op >= And && op <= Xor;
  return !kind.holdsFloats() || op <= Max || (op >= Neg && op <= Sqrt) || op == Fma;
}

// The mask of an operation that has one only in later releases.
std::optional<Node*> laterMask(Call call, size_t objectIndex, size_t classIndex, VectorKind kind) {
  return call.takesMasks() ? call.mask(objectIndex, classIndex, kind) : nullptr;
}

Node* zeros(Call call, Type type) { return call.broadcast(type, call.call.number(0)); }

// The lanes below `count`, which is an Int up to the number of lanes.
Node* firstLanes(Call call, Type mask, Node* count) {
  const Type bytes = withLanes(mask, JavaType::Byte);
  return call.compare(Condition::Less, call.lanes(LaneOp::Iota, bytes, {}), call.broadcast(bytes, count));
}

Node* indicesOf(Call call, Node* vector) {
  return call.lanes(LaneOp::Convert, withLanes(vector->type, integerLike(laneOf(vector->type))), {vector});
}

// Its number for Leaf::ElementaryFunction.
std::optional<int32_t> elementaryFunctionOf(std::optional<int32_t> code) {
  using Row = std::pair<int32_t, std::string_view>;
  constexpr Row kNames[] = {{101, "tan"}, {103, "sin"}, {105, "cos"},
                            {112, "log"}, {115, "pow"}, {116, "exp"}};
  const auto* row = std::ranges::find(kNames, code.value_or(-1), &Row::first);
  return row != std::end(kNames) ? findElementaryFunction(row->second) : std::nullopt;
}

// A lane at a time, for a vector library would not give the results of Math.
Node* applyElementary(Call call, int32_t function, Node* first, Node* second) {
  Emitter& emit = call.call.emit;
  const Type wide = withLanes(first->type, JavaType::Double);
  const auto convert = [&](Node* vector, Type type) {
    return vector->type == type ? vector : call.lanes(LaneOp::Convert, type, {vector});
  };
  Node* firsts = convert(first, wide);
  Node* seconds = convert(second, wide);
  Node* results = firsts;
  for (int32_t lane = 0; std::cmp_less(lane, laneCountOf(wide)); ++lane) {
    Node* index = call.call.number(lane);
    Node* x = call.lanes(LaneOp::Extract, Type::Double, {firsts, index});
    Node* y = call.lanes(LaneOp::Extract, Type::Double, {seconds, index});
    Node* result = emit.callLeaf(Leaf::ElementaryFunction, {call.call.number(function), x, y});
    results = call.lanes(LaneOp::Insert, wide, {results, index, result});
  }
  return convert(results, first->type);
}

// Each comment gives a method's numbers, and then its objects. Lanes that a mask leaves out are those of `a`.

// (operation, length; a, ..., mask)
template <size_t kOperands>
Expansion laneByLane(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 1);
  const std::optional<LaneOp> op = laneOpOf(call.operation());
  const std::optional<int32_t> function = elementaryFunctionOf(call.operation());
  if (!kind || (op ? !suits(*op, *kind) : !function)) return std::nullopt;
  const std::optional<Node*> mask = laterMask(call, kOperands, 1, *kind);
  if (!mask) return std::nullopt;
  std::array<Node*, kOperands> operands{};
  for (size_t index = 0; index < kOperands; ++index) {
    operands[index] = call.unbox(index, *kind);
  }
  Node* result = op ? call.call.emit.add(newLanes(call.call.graph, *op, kind->type, operands))
                    : applyElementary(call, function.value_or(0), operands.front(), operands.back());
  return call.box(call.where(*mask, result, operands[0]), *kind);
}

// (operation; operator, species, the Java code, a, ...). In JDK 25 these do not come by way of laneByLane.
template <size_t kOperands>
Expansion mathOperation(const IntrinsicCall& intrinsic) {
  constexpr size_t kFirstOperand = 3;
  if (!intrinsic.isForLlvm()) return std::nullopt;
  const VectorCall call(intrinsic);
  const std::optional<int32_t> function = elementaryFunctionOf(call.constant(0));
  const std::optional<VectorKind> kind = function ? call.kindOfFloatSpecies(1) : std::nullopt;
  if (!function || !kind) return std::nullopt;
  Node* first = call.unbox(kFirstOperand, *kind);
  Node* second = kOperands == 2 ? call.unbox(kFirstOperand + 1, *kind) : first;
  return call.box(applyElementary(call, *function, first, second), *kind);
}

// (operation, length, count; a, mask)
Expansion shift(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 1);
  const std::optional<LaneOp> op = laneOpOf(call.operation());
  if (!kind || !op || !suits(*op, *kind)) return std::nullopt;
  const std::optional<Node*> mask = laterMask(call, 1, 1, *kind);
  if (!mask) return std::nullopt;
  Node* value = call.unbox(0, *kind);
  return call.box(
      call.where(*mask, call.lanes(*op, value, call.broadcast(kind->type, call.number(2))), value), *kind);
}

// (length, bits, mode)
Expansion fromBits(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  const std::optional<int32_t> isBitForLane = call.takesMasks() ? call.constant(2) : 0;
  if (!kind || !isBitForLane) return std::nullopt;
  Node* bits = call.number(1);
  if (*isBitForLane != 0) return call.box(call.lanes(LaneOp::BitsToMask, kind->type, {bits}), *kind);
  Emitter& emit = call.call.emit;
  Node* lane = kind->isMask()
                   ? emit.toInt(emit.compare(Condition::NotEqual, bits, call.call.graph.longConstant(0)))
                   : call.laneFromBits(bits, kind->lane());
  return call.box(call.lanes(LaneOp::Broadcast, kind->type, {lane}), *kind);
}

// (length, offset, limit), which are less than a vector apart.
Expansion maskUpTo(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  if (!kind) return std::nullopt;
  Emitter& emit = call.call.emit;
  Node* count = emit.binary(Op::Sub, call.number(2), call.number(1));
  call.call.require(Condition::BelowOrEqual, count, call.call.graph.longConstant(laneCountOf(kind->type)));
  return call.box(firstLanes(call, kind->type, emit.add(Op::Convert, Type::Int, {count})), *kind);
}

// (length, step; a)
Expansion addIndex(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  if (!kind) return std::nullopt;
  Node* iota = call.lanes(LaneOp::Convert, kind->type,
                          {call.lanes(LaneOp::Iota, withLanes(kind->type, JavaType::Byte), {})});
  Node* steps = call.lanes(LaneOp::Mul, iota, call.broadcast(kind->type, call.number(1)));
  return call.box(call.lanes(LaneOp::Add, call.unbox(0, *kind), steps), *kind);
}

struct Reduction {
  LaneOp step;
  LaneOp whole;
  // What changes nothing. An integer is shifted to the width of its lanes.
  int64_t neutralInteger;
  double neutralFloat;
};

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// The Java code of the unsigned ones starts from the signed limits, so they are left to it.
constexpr Reduction kReductions[] = {
    {LaneOp::Add, LaneOp::ReduceAdd, 0, -0.0},
    {LaneOp::Mul, LaneOp::ReduceMul, 1, 1},
    {LaneOp::Min, LaneOp::ReduceMin, INT64_MAX, kInfinity},
    {LaneOp::Max, LaneOp::ReduceMax, INT64_MIN, -kInfinity},
    {LaneOp::And, LaneOp::ReduceAnd, -1, 0},
    {LaneOp::Or, LaneOp::ReduceOr, 0, 0},
    {LaneOp::Xor, LaneOp::ReduceXor, 0, 0},
};

Node* neutralLane(Graph& graph, const Reduction& reduction, JavaType lane) {
  if (lane == JavaType::Float) return graph.floatConstant(static_cast<float>(reduction.neutralFloat));
  if (lane == JavaType::Double) return graph.doubleConstant(reduction.neutralFloat);
  const int64_t neutral = reduction.neutralInteger;
  return graph.constant(typeOf(lane), neutral == 1 ? 1 : neutral >> (64 - (8 << log2Bytes(lane))));
}

// (operation, length; a, mask)
Expansion reduce(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 1);
  const std::optional<LaneOp> op = laneOpOf(call.operation());
  if (!kind || !op || !suits(*op, *kind)) return std::nullopt;
  const auto* reduction = std::ranges::find(kReductions, *op, &Reduction::step);
  const std::optional<Node*> mask = laterMask(call, 1, 1, *kind);
  if (reduction == std::end(kReductions) || !mask) return std::nullopt;
  Node* neutral =
      call.lanes(LaneOp::Broadcast, kind->type, {neutralLane(call.call.graph, *reduction, kind->lane())});
  return call.bitsOfLane(
      call.lanes(reduction->whole, typeOf(kind->lane()), {call.where(*mask, call.unbox(0, *kind), neutral)}));
}

// (length, index; a)
Expansion extract(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  if (!kind) return std::nullopt;
  return call.bitsOfLane(
      call.lanes(LaneOp::Extract, typeOf(kind->lane()), {call.unbox(0, *kind), call.number(1)}));
}

// (length, index, bits; a)
Expansion insert(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  if (!kind) return std::nullopt;
  Node* lane = call.laneFromBits(call.number(2), kind->lane());
  return call.box(call.lanes(LaneOp::Insert, kind->type, {call.unbox(0, *kind), call.number(1), lane}),
                  *kind);
}

std::optional<Condition> conditionOf(std::optional<int32_t> code) {
  using enum Condition;
  constexpr int32_t kUnsigned = 16;
  switch (code.value_or(-1)) {
    case 0: return Equal;
    case 1: return Greater;
    case 3: return Less;
    case 4: return NotEqual;
    case 5: return LessOrEqual;
    case 7: return GreaterOrEqual;
    case kUnsigned + 1: return Above;
    case kUnsigned + 3: return Below;
    case kUnsigned + 5: return BelowOrEqual;
    case kUnsigned + 7: return AboveOrEqual;
    default: return std::nullopt;
  }
}

// (condition, length; a, b, mask)
Expansion compare(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 1);
  const std::optional<VectorKind> maskKind = call.kind(1, 1);
  const std::optional<Condition> condition = conditionOf(call.constant(0));
  if (!kind || !maskKind || !condition || (kind->holdsFloats() && *condition >= Condition::Below))
    return std::nullopt;
  Node* result = call.compare(*condition, call.unbox(0, *kind), call.unbox(1, *kind));
  if (Node* mask = laterMask(call, 2, 1, *kind).value_or(nullptr))
    result = call.lanes(LaneOp::And, result, mask);
  return call.box(result, *maskKind);
}

// (condition, length; mask, a mask of all)
Expansion test(Call call) {
  constexpr int32_t kAny = 4;
  const std::optional<VectorKind> kind = call.kind(0, 1);
  const std::optional<int32_t> condition = call.constant(0);
  if (!kind || !condition) return std::nullopt;
  return call.lanes(*condition == kAny ? LaneOp::ReduceOr : LaneOp::ReduceAnd, Type::Int,
                    {call.unbox(0, *kind)});
}

// (operation, length; mask)
Expansion reduceMask(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 1);
  const std::optional<int32_t> code = call.operation();
  if (!kind || !code) return std::nullopt;
  Emitter& emit = call.call.emit;
  Node* bits = call.lanes(LaneOp::MaskToBits, Type::Long, {call.unbox(0, *kind)});
  const auto count = [&](Op op) { return emit.add(op, Type::Int, {bits}); };
  Node* result = nullptr;
  switch (*code) {
    case kTrueCount: result = count(Op::BitCount); break;
    case kFirstTrue: result = emit.binary(Op::Min, count(Op::TrailingZeros), call.number(1)); break;
    case kLastTrue: result = emit.binary(Op::Sub, call.call.number(63), count(Op::LeadingZeros)); break;
    default: return bits;
  }
  return call.call.facts.about(call.call.target).descriptor.ends_with('J') ? emit.toLong(result) : result;
}

// (length; a, b, mask)
Expansion blend(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  const std::optional<VectorKind> maskKind = call.kind(1, 0);
  if (!kind || !maskKind) return std::nullopt;
  Node* first = call.unbox(0, *kind);
  Node* second = call.unbox(1, *kind);
  return call.box(call.where(call.unbox(2, *maskKind), second, first), *kind);
}

// (length; a, shuffle, mask). Lanes that are left out are zero.
Expansion rearrange(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  const std::optional<VectorKind> shuffleKind = call.kind(1, 0);
  if (!kind || !shuffleKind) return std::nullopt;
  const std::optional<Node*> mask = laterMask(call, 2, 2, *kind);
  if (!mask) return std::nullopt;
  Node* indices = call.lanes(LaneOp::Convert, withLanes(kind->type, integerLike(kind->lane())),
                             {call.unbox(1, *shuffleKind)});
  return call.box(
      call.where(*mask, call.lanes(LaneOp::Permute, call.unbox(0, *kind), indices), zeros(call, kind->type)),
      *kind);
}

// (length; indices, a, mask), likewise.
Expansion selectFrom(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  const std::optional<Node*> mask = kind ? call.mask(2, 1, *kind) : std::nullopt;
  if (!kind || !mask) return std::nullopt;
  Node* indices = indicesOf(call, call.unbox(0, *kind));
  return call.box(
      call.where(*mask, call.lanes(LaneOp::Permute, call.unbox(1, *kind), indices), zeros(call, kind->type)),
      *kind);
}

// (length; indices, a, b)
Expansion selectFromTwo(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  if (!kind) return std::nullopt;
  Node* given = call.unbox(0, *kind);
  // The library casts these to int, which saturates sooner.
  if (kind->lane() == JavaType::Double)
    given = call.lanes(LaneOp::Convert, withLanes(kind->type, JavaType::Int), {given});
  Node* indices = call.lanes(LaneOp::Convert, withLanes(kind->type, integerLike(kind->lane())), {given});
  Node* upper = call.lanes(LaneOp::And, indices, call.broadcast(indices->type, call.number(0)));
  Node* isInFirst = call.compare(Condition::Equal, upper, zeros(call, indices->type));
  Node* ofFirst = call.lanes(LaneOp::Permute, call.unbox(1, *kind), indices);
  return call.box(call.where(isInFirst, ofFirst, call.lanes(LaneOp::Permute, call.unbox(2, *kind), indices)),
                  *kind);
}

// (length, start, step, whether to wrap). An index that is out of range and not wrapped becomes a negative
// one.
Expansion shuffleIota(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  const std::optional<int32_t> wraps = call.constant(3);
  if (!kind || !wraps) return std::nullopt;
  const Type ints = withLanes(kind->type, JavaType::Int);
  Node* steps =
      call.lanes(LaneOp::Mul, call.lanes(LaneOp::Iota, ints, {}), call.broadcast(ints, call.number(2)));
  Node* given = call.lanes(LaneOp::Add, steps, call.broadcast(ints, call.number(1)));
  Node* length = call.broadcast(ints, call.number(0));
  Node* indices = call.lanes(LaneOp::And, given,
                             call.lanes(LaneOp::Sub, length, call.broadcast(ints, call.call.number(1))));
  if (*wraps == 0)
    indices = call.where(call.compare(Condition::Equal, indices, given), indices,
                         call.lanes(LaneOp::Sub, indices, length));
  return call.box(call.lanes(LaneOp::Convert, kind->type, {indices}), *kind);
}

// (length; shuffle)
Expansion shuffleToVector(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  const std::optional<VectorKind> shuffleKind = call.kind(1, 0);
  if (!kind || !shuffleKind) return std::nullopt;
  return call.box(call.lanes(LaneOp::Convert, kind->type, {call.unbox(0, *shuffleKind)}), *kind);
}

// (operation, length, the result's length; a)
Expansion convert(Call call) {
  const std::optional<VectorKind> from = call.kind(0, 1);
  const std::optional<VectorKind> to = call.kind(1, 2, 1);
  const std::optional<int32_t> code = call.operation();
  if (!from || !to || !code || from->isMask() != to->isMask()) return std::nullopt;
  if (from->isMask() && from->type != to->type) return std::nullopt;
  if (*code == kUnsignedCast && (from->holdsFloats() || to->holdsFloats())) return std::nullopt;
  Node* value = call.unbox(0, *from);
  if (from->type == to->type) return call.box(value, *to);
  LaneOp op = LaneOp::Reinterpret;
  if (*code == kCast) op = LaneOp::Convert;
  if (*code == kUnsignedCast) op = LaneOp::ZeroExtend;
  return call.box(call.lanes(op, to->type, {value}), *to);
}

// (operation, length; a, mask)
Expansion compressOrExpand(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 1);
  const std::optional<VectorKind> maskKind = call.kind(1, 1);
  const std::optional<int32_t> code = call.operation();
  if (!kind || !maskKind || !code) return std::nullopt;
  Node* mask = call.unbox(1, *maskKind);
  if (*code == kCompress) return call.box(call.lanes(LaneOp::Compress, call.unbox(0, *kind), mask), *kind);
  if (*code == kCompressMask) {
    Node* count =
        call.call.emit.add(Op::BitCount, Type::Int, {call.lanes(LaneOp::MaskToBits, Type::Long, {mask})});
    return call.box(firstLanes(call, maskKind->type, count), *maskKind);
  }
  // Each lane that is set takes the one whose index is the number of those before it.
  const Type indices = withLanes(kind->type, integerLike(kind->lane()));
  Node* iota = call.lanes(LaneOp::Iota, indices, {});
  Node* ones = call.lanes(LaneOp::Convert, indices, {mask});
  Node* sums = ones;
  for (int32_t distance = 1; std::cmp_less(distance, laneCountOf(indices)); distance *= 2) {
    Node* back = call.broadcast(indices, call.call.number(distance));
    Node* earlier = call.lanes(LaneOp::Permute, sums, call.lanes(LaneOp::Sub, iota, back));
    sums = call.lanes(
        LaneOp::Add, sums,
        call.where(call.compare(Condition::GreaterOrEqual, iota, back), earlier, zeros(call, indices)));
  }
  Node* spread = call.lanes(LaneOp::Permute, call.unbox(0, *kind), call.lanes(LaneOp::Sub, sums, ones));
  return call.box(call.where(mask, spread, zeros(call, kind->type)), *kind);
}

// With a null base the offset is an address. `rest` are the inputs after those two, and any may be null.
Node* access(Call call, Op op, Type type, Node* offset, std::initializer_list<Node*> rest) {
  Emitter& emit = call.call.emit;
  const auto at = [&](Node* base, Node* distance) {
    std::vector<Node*> inputs = {base, distance};
    std::ranges::copy_if(rest, std::back_inserter(inputs),
                         [](const Node* input) { return input != nullptr; });
    Node* node = emit.add(call.call.graph.newNode(op, type, inputs));
    return type != Type::Void ? node : nullptr;
  };
  if (isVector(offset->type)) return at(call.call.requireNonNull(call.object(0)), offset);
  Emitter::Join done;
  Emitter::Path outside = emit.fork(emit.isNonNull(call.object(0)), 0.5);
  emit.leaveTo(done, {at(emit.known(call.object(0)), offset)});
  emit.resume(std::move(outside));
  emit.leaveTo(done, {at(offset, call.call.graph.longConstant(0))});
  return emit.enter(done, type);
}

Type inMemory(VectorKind kind) { return kind.isMask() ? withLanes(kind.type, JavaType::Byte) : kind.type; }

// (length, offset; base, mask)
template <bool kIsMasked>
Expansion load(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  if (!kind) return std::nullopt;
  const std::optional<Node*> mask = kIsMasked ? call.mask(1, 1, *kind) : nullptr;
  if (!mask) return std::nullopt;
  Node* value = access(call, Op::LoadLanes, inMemory(*kind), call.number(1), {*mask});
  return call.box(kind->isMask() ? call.lanes(LaneOp::Convert, kind->type, {value}) : value, *kind);
}

// (length, offset; base, a, mask)
template <bool kIsMasked>
Expansion store(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  if (!kind) return std::nullopt;
  const std::optional<Node*> mask = kIsMasked ? call.mask(2, 1, *kind) : nullptr;
  if (!mask) return std::nullopt;
  Node* value = call.unbox(1, *kind);
  if (kind->isMask()) value = call.lanes(LaneOp::Convert, inMemory(*kind), {value});
  return access(call, Op::StoreLanes, Type::Void, call.number(1), {value, *mask});
}

// Null unless the call has a vector of indices, which it lacks for small lanes. It has one index for a lane.
Node* offsetsOf(Call call, VectorKind kind) {
  const auto count = static_cast<int32_t>(laneCountOf(kind.type));
  const std::optional<VectorKind> indexKind = call.kind(call.classCount() - 1, JavaType::Int, count);
  if (!indexKind || log2Bytes(kind.lane()) < log2Bytes(JavaType::Int)) return nullptr;
  const Type type = withLanes(kind.type, JavaType::Long);
  Node* indices = call.lanes(LaneOp::Convert, type, {call.unbox(1, *indexKind)});
  Node* bytes =
      call.lanes(LaneOp::Shl, indices, call.broadcast(type, call.call.number(log2Bytes(kind.lane()))));
  return call.lanes(LaneOp::Add, bytes, call.lanes(LaneOp::Broadcast, type, {call.number(1)}));
}

// (length, offset; base, indices, mask)
Expansion gather(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  Node* offsets = kind ? offsetsOf(call, *kind) : nullptr;
  if (!kind || offsets == nullptr) return std::nullopt;
  return laterMask(call, 2, 1, *kind).transform([&](Node* mask) {
    return call.box(access(call, Op::LoadLanes, kind->type, offsets, {mask}), *kind);
  });
}

// (length, offset; base, indices, a, mask)
Expansion scatter(Call call) {
  const std::optional<VectorKind> kind = call.kind(0, 0);
  Node* offsets = kind ? offsetsOf(call, *kind) : nullptr;
  if (!kind || offsets == nullptr) return std::nullopt;
  return laterMask(call, 3, 1, *kind).transform([&](Node* mask) {
    return access(call, Op::StoreLanes, Type::Void, offsets, {call.unbox(2, *kind), mask});
  });
}

// The Java code of these methods is large, and gains little from being inlined.
template <Expansion (*kExpand)(Call)>
Expansion forLlvm(const IntrinsicCall& call) {
  const Expansion result = call.isForLlvm() ? kExpand(VectorCall(call)) : std::nullopt;
  if (result) return result;
  return call.callOutOfLine();
}

Expansion itself(const IntrinsicCall& call) { return call[0]; }

constexpr std::string_view kSupport = "jdk/internal/vm/vector/VectorSupport";
constexpr std::string_view kMathLibrary = "jdk/incubator/vector/VectorMathLibrary";

constexpr Intrinsic kRows[] = {
    {kSupport, "unaryOp", "(", forLlvm<laneByLane<1>>},
    {kSupport, "binaryOp", "(", forLlvm<laneByLane<2>>},
    {kSupport, "ternaryOp", "(", forLlvm<laneByLane<3>>},
    {kSupport, "broadcastInt", "(", forLlvm<shift>},
    {kSupport, "broadcastCoerced", "(", forLlvm<fromBits>},
    {kSupport, "fromBitsCoerced", "(", forLlvm<fromBits>},
    {kSupport, "indexPartiallyInUpperRange", "(", forLlvm<maskUpTo>},
    {kSupport, "indexVector", "(", forLlvm<addIndex>},
    {kSupport, "reductionCoerced", "(", forLlvm<reduce>},
    {kSupport, "extract", "(", forLlvm<extract>},
    {kSupport, "insert", "(", forLlvm<insert>},
    {kSupport, "compare", "(", forLlvm<compare>},
    {kSupport, "test", "(", forLlvm<test>},
    {kSupport, "maskReductionCoerced", "(", forLlvm<reduceMask>},
    {kSupport, "blend", "(", forLlvm<blend>},
    {kSupport, "rearrangeOp", "(", forLlvm<rearrange>},
    {kSupport, "selectFromOp", "(", forLlvm<selectFrom>},
    {kSupport, "selectFromTwoVectorOp", "(", forLlvm<selectFromTwo>},
    {kSupport, "shuffleIota", "(", forLlvm<shuffleIota>},
    {kSupport, "shuffleToVector", "(", forLlvm<shuffleToVector>},
    {kSupport, "convert", "(", forLlvm<convert>},
    {kSupport, "compressExpandOp", "(", forLlvm<compressOrExpand>},
    {kSupport, "load", "(", forLlvm<load<false>>},
    {kSupport, "loadMasked", "(", forLlvm<load<true>>},
    {kSupport, "store", "(", forLlvm<store<false>>},
    {kSupport, "storeMasked", "(", forLlvm<store<true>>},
    {kSupport, "loadWithMap", "(", forLlvm<gather>},
    {kSupport, "storeWithMap", "(", forLlvm<scatter>},
    {kSupport, "maybeRebox", "(", itself},
    {kMathLibrary, "unaryMathOp", "(", mathOperation<1>},
    {kMathLibrary, "binaryMathOp", "(", mathOperation<2>},
};

}  // namespace

std::span<const Intrinsic> vectorIntrinsics() { return kRows; }

}  // namespace jkiln::jit
