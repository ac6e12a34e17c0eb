#include "jit/builder/intrinsics/intrinsics.h"

// Checksums, digests and ciphers. The library checks the bounds just before it calls each of these methods,
// and its own arrays are not null and have their fixed lengths.
namespace jkiln::jit {
namespace {

using Call = const IntrinsicCall&;

constexpr std::string_view kAes = "com/sun/crypto/provider/AESCrypt";
constexpr std::string_view kFeedbackCipher = "com/sun/crypto/provider/FeedbackCipher";
constexpr std::string_view kChaining = "com/sun/crypto/provider/CipherBlockChaining";
constexpr std::string_view kCodeBook = "com/sun/crypto/provider/ElectronicCodeBook";
constexpr std::string_view kCounterMode = "com/sun/crypto/provider/CounterMode";

// Beside a copy of the same bytes.
constexpr int64_t kCipherSlowness = 2;

// (checksum, byte[] or address, offset, ...)
Node* sumUp(Call call, Leaf checksum, Node* length) {
  Emitter& emit = call.emit;
  call.requireBrief(length);
  const bool isInArray = call[1]->type == Type::Ref;
  Node* start = isInArray ? call.graph.longConstant(kArrayDataOffset) : call[1];
  Node* offset = emit.binary(Op::Add, start, emit.toLong(call[2]));
  return emit.callLeaf(checksum, {call[0], isInArray ? call[1] : call.graph.null(), offset, length});
}

template <Leaf Checksum>
Expansion updateChecksum(Call call) {
  return sumUp(call, Checksum, call[3]);
}

// Its last argument is an end, not a length.
Expansion updateCrc32c(Call call) {
  if (!call.graph.target.features.hasCiphers) return std::nullopt;
  return sumUp(call, Leaf::Crc32c, call.emit.binary(Op::Sub, call[3], call[2]));
}

Expansion updateCrc32ByByte(Call call) { return call.emit.callLeaf(Leaf::Crc32OfByte, {call[0], call[1]}); }

// (this, byte[], index)
template <Leaf Digest>
Expansion compressBlock(Call call) {
  const std::string_view holder = call.facts.about(call.target).holderName;
  Node* state = call.loadNamed(call[0], holder, "state", Digest == Leaf::Sha512Block ? "[J" : "[I");
  if (state == nullptr) return std::nullopt;
  call.emit.callLeaf(Digest, {state, call[1], call[2]});
  return nullptr;
}

// (this, byte[], index, byte[], index). Its callers do not all check.
template <Leaf Cipher>
Expansion cipherBlock(Call call) {
  if (!call.graph.target.features.hasCiphers || !call.mayGuess()) return std::nullopt;
  Node* keys = call.loadNamed(call[0], kAes, "K", "[I");
  if (keys == nullptr) return std::nullopt;
  for (const size_t array : {1, 3}) {
    call.requireRange(call.requireNonNull(call[array]), call[array + 1], call.number(kAesBlockBytes));
  }
  call.emit.callLeaf(Cipher, {call.requireNonNull(keys), call[1], call[2], call[3], call[4]});
  return nullptr;
}

// A mode's (this, byte[], index, length, byte[], index), which returns the length. The method itself is
// called for another cipher than AES, for part of a block, for very many, and unless `isReady`.
Expansion runMode(Call call, Leaf mode, Node* feedback, Node* isReady) {
  Emitter& emit = call.emit;
  const ClassId aes = call.facts.classNamed(ClassId::None, kAes);
  Node* cipher =
      call.loadNamed(call[0], kFeedbackCipher, "embeddedCipher", "Lcom/sun/crypto/provider/SymmetricCipher;");
  if (!call.graph.target.features.hasCiphers || aes == ClassId::None || cipher == nullptr ||
      feedback == nullptr || call.facts.fieldNamed(aes, "K", "[I") == FieldId::None) {
    return std::nullopt;
  }
  cipher = emit.refine(cipher, {.isNonNull = true});
  Node* surplus = emit.binary(Op::And, call[3], call.number(kAesBlockBytes - 1));
  Node* isWhole = emit.compare(Condition::Equal, surplus, call.number(0));
  isReady = emit.binary(Op::And, isReady, call.isBrief(call[3], kCipherSlowness));
  Node* isFit = emit.binary(Op::And, emit.hasClass(cipher, aes), emit.binary(Op::And, isWhole, isReady));

  Emitter::Join done;
  Emitter::Path unfit = emit.fork(isFit, 0.9);
  Node* keys = call.loadNamed(emit.refine(cipher, {aes, true, true}), kAes, "K", "[I");
  emit.callLeaf(mode, {keys, feedback, call[1], call[2], call[4], call[5], call[3]});
  emit.leaveTo(done, {call[3]});
  emit.resume(std::move(unfit));
  if (!emit.isDead()) emit.leaveTo(done, {call.callOutOfLine()});
  return emit.enter(done, Type::Int);
}

template <Leaf Mode>
Expansion chainBlocks(Call call) {
  return runMode(call, Mode, call.loadNamed(call[0], kChaining, "r", "[B"), call.graph.boolConstant(true));
}

template <Leaf Mode>
Expansion cipherEach(Call call) {
  return runMode(call, Mode, call.graph.null(), call.graph.boolConstant(true));
}

Expansion countBlocks(Call call) {
  Node* used = call.loadNamed(call[0], kCounterMode, "used", "I");
  if (used == nullptr) return std::nullopt;
  Node* isBetweenBlocks = call.emit.compare(Condition::GreaterOrEqual, used, call.number(kAesBlockBytes));
  return runMode(call, Leaf::AesCounterMode, call.loadNamed(call[0], kCounterMode, "counter", "[B"),
                 isBetweenBlocks);
}

Expansion hashBlocks(Call call) {
  if (!call.graph.target.features.hasCiphers) return std::nullopt;
  call.requireBrief(call[2], kCipherSlowness * kAesBlockBytes);
  call.emit.callLeaf(Leaf::GhashBlocks, {call[0], call[1], call[2], call[3], call[4]});
  return nullptr;
}

// (int[] state, byte[] stream), which returns how much it has written.
Expansion chaChaBlocks(Call call) {
  call.emit.callLeaf(Leaf::ChaChaBlocks, {call[0], call[1]});
  return call.number(kChaChaBytes);
}

// (this, byte[], index, length, long[] accumulator, long[] r)
Expansion authenticateBlocks(Call call) {
  call.requireBrief(call[3], kCipherSlowness);
  call.emit.callLeaf(Leaf::Poly1305Blocks, {call[1], call[2], call[3], call[4], call[5]});
  return nullptr;
}

constexpr Intrinsic kRows[] = {
    {"java/util/zip/CRC32", "update", "(II)", updateCrc32ByByte},
    {"java/util/zip/CRC32", "updateBytes0", "(I[BII)", updateChecksum<Leaf::Crc32>},
    {"java/util/zip/CRC32", "updateByteBuffer0", "(IJII)", updateChecksum<Leaf::Crc32>},
    {"java/util/zip/Adler32", "updateBytes", "(I[BII)", updateChecksum<Leaf::Adler32>},
    {"java/util/zip/Adler32", "updateByteBuffer", "(IJII)", updateChecksum<Leaf::Adler32>},
    {"java/util/zip/CRC32C", "updateBytes", "(I[BII)", updateCrc32c},
    {"java/util/zip/CRC32C", "updateDirectByteBuffer", "(IJII)", updateCrc32c},
    {"sun/security/provider/MD5", "implCompress0", "([BI)", compressBlock<Leaf::Md5Block>},
    {"sun/security/provider/SHA", "implCompress0", "([BI)", compressBlock<Leaf::Sha1Block>},
    {"sun/security/provider/SHA2", "implCompress0", "([BI)", compressBlock<Leaf::Sha256Block>},
    {"sun/security/provider/SHA5", "implCompress0", "([BI)", compressBlock<Leaf::Sha512Block>},
    {kAes, "implEncryptBlock", "([BI[BI)", cipherBlock<Leaf::AesEncrypt>},
    {kAes, "implDecryptBlock", "([BI[BI)", cipherBlock<Leaf::AesDecrypt>},
    {kChaining, "implEncrypt", "([BII[BI)", chainBlocks<Leaf::AesEncryptChained>},
    {kChaining, "implDecrypt", "([BII[BI)", chainBlocks<Leaf::AesDecryptChained>},
    {kCodeBook, "implECBEncrypt", "([BII[BI)", cipherEach<Leaf::AesEncryptEach>},
    {kCodeBook, "implECBDecrypt", "([BII[BI)", cipherEach<Leaf::AesDecryptEach>},
    {kCounterMode, "implCrypt", "([BII[BI)", countBlocks},
    {"com/sun/crypto/provider/GHASH", "processBlocks", "([BII[J[J)", hashBlocks},
    {"com/sun/crypto/provider/ChaCha20Cipher", "implChaCha20Block", "([I[B)", chaChaBlocks},
    {"com/sun/crypto/provider/Poly1305", "processMultipleBlocks", "([BII[J[J)", authenticateBlocks},
};

}  // namespace

std::span<const Intrinsic> cryptoIntrinsics() { return kRows; }

}  // namespace jkiln::jit
