#include "classfile/instruction.h"
#include "jit/builder/intrinsics/intrinsics.h"

// Loops of the class library over strings, arrays and big numbers that a leaf call does many elements at a
// time. Bounds that the library has not checked itself are guessed to hold.
namespace jkiln::jit {
namespace {

using Call = const IntrinsicCall&;

constexpr int32_t kLastLatin1 = 0xff;
constexpr int32_t kLastAscii = 0x7f;

// The array is a char[], or a byte[] with two bytes for each char.
void requireChars(Call call, Node* array, bool isInBytes, Node* start, Node* count) {
  Emitter& emit = call.emit;
  Node* length =
      emit.binary(Op::Shr, emit.lengthOf(call.requireNonNull(array)), call.number(isInBytes ? 1 : 0));
  call.require(Condition::BelowOrEqual, start, length);
  call.require(Condition::BelowOrEqual, count, emit.binary(Op::Sub, length, start));
}

void requireElements(Call call, Node* array, Node* start, Node* count) {
  call.requireRange(call.requireNonNull(array), start, count);
}

constexpr int32_t kWordBytes = sizeof(int64_t);

// For two arrays of that many bytes, two words at most. A word that ends among the first bytes begins in the
// header's second half, which holds nothing but the length.
Node* areShortAndEqual(Call call, Node* first, Node* second, Node* length) {
  constexpr Access kWordBefore{
      .storage = JavaType::Long, .alias = Alias::Raw, .offset = kArrayDataOffset - kWordBytes};
  Emitter& emit = call.emit;
  const auto differenceBefore = [&](Node* end) {
    return emit.binary(Op::Xor, emit.load(kWordBefore, first, end), emit.load(kWordBefore, second, end));
  };
  Node* head = differenceBefore(emit.binary(Op::Min, length, call.number(kWordBytes)));
  return emit.compare(Condition::Equal, emit.binary(Op::Or, head, differenceBefore(length)),
                      call.graph.longConstant(0));
}

Expansion equals(Call call) {
  Emitter& emit = call.emit;
  Node* first = call.requireNonNull(call[0]);
  Node* second = call.requireNonNull(call[1]);
  Node* length = emit.lengthOf(first);
  Emitter::Join done;
  Emitter::Path differ = emit.fork(emit.compare(Condition::Equal, length, emit.lengthOf(second)), 0.6);
  Emitter::Path isLong =
      emit.fork(emit.compare(Condition::LessOrEqual, length, call.number(2 * kWordBytes)), 0.8);
  emit.leaveTo(done, {emit.toInt(areShortAndEqual(call, first, second, length))});
  emit.resume(std::move(isLong));
  call.requireBrief(length);
  Node* order = emit.callLeaf(Leaf::CompareBytes, {first, second});
  emit.leaveTo(done, {emit.toInt(emit.compare(Condition::Equal, order, call.number(0)))});
  emit.resume(std::move(differ));
  emit.leaveTo(done, {call.number(0)});
  return emit.enter(done, Type::Int);
}

template <Leaf Comparison>
Expansion compareTo(Call call) {
  call.requireBrief(call.emit.lengthOf(call.requireNonNull(call[0])));
  return call.emit.callLeaf(Comparison, {call[0], call.requireNonNull(call[1])});
}

Expansion compareCharsToBytes(Call call) {
  call.requireBrief(call.emit.lengthOf(call.requireNonNull(call[0])));
  return call.emit.add(
      Op::Neg, Type::Int,
      {call.emit.callLeaf(Leaf::CompareBytesToChars, {call.requireNonNull(call[1]), call[0]})});
}

// These two take (this, source, index, end, target, index, is for URLs).
Node* requireBase64Source(Call call) {
  Node* length = call.emit.binary(Op::Sub, call[3], call[2]);
  requireElements(call, call[1], call[2], length);
  call.requireBrief(length);
  return length;
}

Expansion encodeBase64(Call call) {
  Emitter& emit = call.emit;
  Node* length = requireBase64Source(call);
  Node* groups = emit.binary(Op::JavaDiv, length, call.number(3));
  call.require(Condition::Equal, emit.binary(Op::Mul, groups, call.number(3)), length);
  requireElements(call, call[4], call[5], emit.binary(Op::Shl, groups, call.number(2)));
  call.require(Condition::NotEqual, call[1], call[4]);
  emit.callLeaf(Leaf::EncodeBase64, {call[1], call[2], call[3], call[4], call[5], call[6]});
  return nullptr;
}

// Its caller goes on with whatever is left.
Expansion decodeBase64(Call call) {
  requireBase64Source(call);
  requireElements(call, call[4], call[5], call.number(0));
  return call.emit.callLeaf(Leaf::DecodeBase64, {call[1], call[2], call[3], call[4], call[5], call[6]});
}

// (value, char, index, end)
template <bool IsUtf16>
Expansion indexOfChar(Call call) {
  call.require(Condition::GreaterOrEqual, call[2], call.number(0));
  requireChars(call, call[0], IsUtf16, call.number(0), call[3]);
  call.requireBrief(call[3]);
  return call.emit.callLeaf(IsUtf16 ? Leaf::IndexOfChar : Leaf::IndexOfByte,
                            {call[0], call[2], call[3], call[1]});
}

// (value, length, pattern, length, index)
template <Leaf Search>
Expansion indexOf(Call call) {
  requireChars(call, call[0], Search != Leaf::IndexOfBytes, call.number(0), call[1]);
  requireChars(call, call[2], Search == Leaf::IndexOfChars, call.number(0), call[3]);
  call.require(Condition::Greater, call[3], call.number(0));
  call.require(Condition::BelowOrEqual, call[4], call[1]);
  // At worst, most of the pattern matches at each place. Ordinary text is far from that.
  Emitter& emit = call.emit;
  Node* comparisons = emit.binary(Op::Mul, emit.toLong(call[1]), emit.toLong(call[3]));
  call.requireBrief(
      emit.binary(Op::Max, emit.binary(Op::Shr, comparisons, call.number(4)), emit.toLong(call[1])));
  return call.emit.callLeaf(Search, {call[0], call[1], call[2], call[3], call[4]});
}

Expansion hasNegatives(Call call) {
  requireElements(call, call[0], call[1], call[2]);
  call.requireBrief(call[2]);
  return call.emit.callLeaf(Leaf::HasNegatives, {call[0], call[1], call[2]});
}

Expansion countPositives(Call call) {
  requireElements(call, call[0], call[1], call[2]);
  call.requireBrief(call[2]);
  return call.emit.callLeaf(Leaf::CountPositives, {call[0], call[1], call[2]});
}

// These three take (source, index, target, index, length).
template <bool IsInBytes>
Expansion inflate(Call call) {
  requireElements(call, call[0], call[1], call[4]);
  requireChars(call, call[2], IsInBytes, call[3], call[4]);
  call.requireBrief(call[4], sizeof(char16_t));
  call.emit.callLeaf(Leaf::Inflate, {call[0], call[1], call[2], call[3], call[4]});
  return nullptr;
}

template <bool IsInBytes, int32_t Limit>
Expansion encode(Call call) {
  requireChars(call, call[0], IsInBytes, call[1], call[4]);
  requireElements(call, call[2], call[3], call[4]);
  call.requireBrief(call[4], sizeof(char16_t));
  return call.emit.callLeaf(Leaf::Compress,
                            {call[0], call[1], call[2], call[3], call[4], call.number(Limit)});
}

// The length if every char fits. What the method returns otherwise differs even between updates of one
// release, so that is left to itself.
template <bool IsInBytes>
Expansion compress(Call call) {
  return encode<IsInBytes, kLastLatin1>(call).transform([&](Node* count) {
    Emitter::Join done;
    Emitter::Path unfit = call.emit.fork(call.emit.compare(Condition::Equal, count, call[4]), 0.95);
    call.emit.leaveTo(done, {count});
    call.emit.resume(std::move(unfit));
    if (!call.emit.isDead()) call.emit.leaveTo(done, {call.callOutOfLine()});
    return call.emit.enter(done, Type::Int);
  });
}

// (array) for a string's own bytes.
template <Leaf Hash>
Expansion hashString(Call call) {
  Node* array = call.requireNonNull(call[0]);
  Node* length =
      call.emit.binary(Op::Shr, call.emit.lengthOf(array), call.number(Hash == Leaf::HashChars ? 1 : 0));
  call.requireBrief(length);
  return call.emit.callLeaf(Hash, {array, call.number(0), length, call.number(0)});
}

// (array), which may be null.
template <Leaf Hash>
Expansion hashArray(Call call) {
  Node* array = call.requireNonNull(call[0]);
  call.requireBrief(call.emit.lengthOf(array));
  return call.emit.callLeaf(Hash, {array, call.number(0), call.emit.lengthOf(array), call.number(1)});
}

// (array, index, length, hash so far, type). The type is an operand of newarray, in which a boolean stands
// for an unsigned byte. The callers have checked all.
Expansion vectorizedHashCode(Call call) {
  if (!call[4]->is(Op::Constant)) return std::nullopt;
  const auto hash = [&](Leaf leaf) {
    call.requireBrief(call[2]);
    return call.emit.callLeaf(leaf, {call[0], call[1], call[2], call[3]});
  };
  switch (classfile::newArrayType(call[4]->asInt())) {
    case JavaType::Boolean: return hash(Leaf::HashUnsignedBytes);
    case JavaType::Byte: return hash(Leaf::HashBytes);
    case JavaType::Char: return hash(Leaf::HashChars);
    case JavaType::Short: return hash(Leaf::HashShorts);
    case JavaType::Int: return hash(Leaf::HashInts);
    default: return std::nullopt;
  }
}

// (base, offset, base, offset, length, log2 of an element's size). No difference is ~0: no element is left.
Expansion vectorizedMismatch(Call call) {
  Emitter& emit = call.emit;
  Node* bytes = emit.binary(Op::Shl, emit.toLong(call[4]), call[5]);
  call.requireBrief(bytes);
  Node* offset = emit.callLeaf(Leaf::Mismatch, {call[0], call[1], call[2], call[3], bytes});
  return emit.add(Op::Convert, Type::Int, {emit.binary(Op::Shr, offset, call[5])});
}

// (x, length, y, length, z). A z that is null or too short is replaced.
Expansion multiplyToLen(Call call) {
  Emitter& emit = call.emit;
  for (const size_t operand : {0, 2}) {
    call.require(Condition::Greater, call[operand + 1], call.number(0));
    requireElements(call, call[operand], call.number(0), call[operand + 1]);
  }
  Node* length = emit.binary(Op::Add, call[1], call[3]);
  call.require(Condition::Greater, length, call.number(0));
  call.requireBrief(emit.binary(Op::Mul, emit.toLong(call[1]), emit.toLong(call[3])));

  Emitter::Join ready;
  Emitter::Join unfit;
  Emitter::Path isNull = emit.fork(emit.isNonNull(call[4]), 0.5);
  Emitter::Path isShort =
      emit.fork(emit.compare(Condition::GreaterOrEqual, emit.lengthOf(call[4]), length), 0.5);
  emit.leaveTo(ready, {call[4]});
  for (Emitter::Path* path : {&isNull, &isShort}) {
    emit.resume(std::move(*path));
    emit.leaveTo(unfit);
  }
  emit.enter(unfit);
  Node* intArray = call.graph.classConstant(call.facts.primitiveArrayOf(JavaType::Int));
  emit.leaveTo(ready, {call.objects().newArray(intArray, length)});
  Node* product = emit.enter(ready, Type::Ref);
  emit.callLeaf(Leaf::MultiplyToLen, {call[0], call[1], call[2], call[3], product});
  return product;
}

// The callers of the rest have checked all arguments, and give them a few hundred ints at most.
Expansion squareToLen(Call call) {
  call.emit.callLeaf(Leaf::MultiplyToLen, {call[0], call[1], call[0], call[1], call[2]});
  return call[2];
}

Expansion mulAdd(Call call) {
  return call.emit.callLeaf(Leaf::MulAdd, {call[0], call[1], call[2], call[3], call[4]});
}

Expansion montgomeryMultiply(Call call) {
  call.emit.callLeaf(Leaf::MontgomeryMultiply, {call[0], call[1], call[2], call[3], call[4], call[5]});
  return call[5];
}

Expansion montgomerySquare(Call call) {
  call.emit.callLeaf(Leaf::MontgomeryMultiply, {call[0], call[0], call[1], call[2], call[3], call[4]});
  return call[4];
}

constexpr Intrinsic kRows[] = {
    {"java/lang/StringLatin1", "equals", "([B[B)", equals},
    {"java/lang/StringUTF16", "equals", "([B[B)", equals},
    {"java/lang/StringLatin1", "compareTo", "([B[B)", compareTo<Leaf::CompareBytes>},
    {"java/lang/StringUTF16", "compareTo", "([B[B)", compareTo<Leaf::CompareChars>},
    {"java/lang/StringLatin1", "compareToUTF16", "([B[B)", compareTo<Leaf::CompareBytesToChars>},
    {"java/lang/StringUTF16", "compareToLatin1", "([B[B)", compareCharsToBytes},
    {"java/util/Base64$Encoder", "encodeBlock", "([BII[BIZ)", encodeBase64},
    {"java/util/Base64$Decoder", "decodeBlock", "([BII[BIZ", decodeBase64},
    {"java/lang/StringLatin1", "indexOfChar", "([BIII)", indexOfChar<false>},
    {"java/lang/StringUTF16", "indexOfChar", "([BIII)", indexOfChar<true>},
    {"java/lang/StringLatin1", "indexOf", "([BI[BII)", indexOf<Leaf::IndexOfBytes>},
    {"java/lang/StringUTF16", "indexOf", "([BI[BII)", indexOf<Leaf::IndexOfChars>},
    {"java/lang/StringUTF16", "indexOfUnsafe", "([BI[BII)", indexOf<Leaf::IndexOfChars>},
    {"java/lang/StringUTF16", "indexOfLatin1", "([BI[BII)", indexOf<Leaf::IndexOfBytesInChars>},
    {"java/lang/StringUTF16", "indexOfLatin1Unsafe", "([BI[BII)", indexOf<Leaf::IndexOfBytesInChars>},
    {"java/lang/StringLatin1", "inflate", "([BI[CII)", inflate<false>},
    {"java/lang/StringLatin1", "inflate", "([BI[BII)", inflate<true>},
    {"java/lang/StringUTF16", "compress", "([CI[BII)", compress<false>},
    {"java/lang/StringUTF16", "compress", "([BI[BII)", compress<true>},
    {"java/lang/StringCoding", "hasNegatives", "([BII)", hasNegatives},
    {"java/lang/StringCoding", "countPositives", "([BII)", countPositives},
    {"java/lang/StringLatin1", "hashCode", "([B)", hashString<Leaf::HashUnsignedBytes>},
    {"java/lang/StringUTF16", "hashCode", "([B)", hashString<Leaf::HashChars>},
    {"java/util/Arrays", "hashCode", "([B)", hashArray<Leaf::HashBytes>},
    {"java/util/Arrays", "hashCode", "([C)", hashArray<Leaf::HashChars>},
    {"java/util/Arrays", "hashCode", "([S)", hashArray<Leaf::HashShorts>},
    {"java/util/Arrays", "hashCode", "([I)", hashArray<Leaf::HashInts>},
    {"jdk/internal/util/ArraysSupport", "vectorizedHashCode", "(", vectorizedHashCode},
    {"java/lang/StringCoding", "implEncodeISOArray", "([BI[BII)", encode<true, kLastLatin1>},
    {"java/lang/StringCoding", "implEncodeAsciiArray", "([CI[BII)", encode<false, kLastAscii>},
    {"sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "([CI[BII)", encode<false, kLastLatin1>},
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", "(", vectorizedMismatch},
    {"java/math/BigInteger", "implMultiplyToLen", "(", multiplyToLen},
    {"java/math/BigInteger", "implSquareToLen", "(", squareToLen},
    {"java/math/BigInteger", "implMulAdd", "(", mulAdd},
    {"java/math/BigInteger", "implMontgomeryMultiply", "(", montgomeryMultiply},
    {"java/math/BigInteger", "implMontgomerySquare", "(", montgomerySquare},
};

}  // namespace

std::span<const Intrinsic> bulkIntrinsics() { return kRows; }

}  // namespace jkiln::jit
