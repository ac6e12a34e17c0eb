#pragma once

#include "jit/ir/leaf_calls.h"

// What the compiler knows of each Leaf. jit/leaves/addresses.cpp has the functions, and checks their types.

namespace jkiln::jit::leaf_table {

// Its result depends on its arguments alone, so calls may be merged or dropped.
inline constexpr Effects kPure{};
inline constexpr Effects kCounts{.reads = Memory::Runtime, .writes = Memory::Runtime, .isRequired = true};
inline constexpr Effects kWritesHeader{.reads = Memory::Runtime, .writes = Memory::Runtime};
inline constexpr Effects kReads{.reads = Memory::All};
inline constexpr Effects kWritesArrays{.reads = Memory::All,
                                       .writes = Memory::Runtime | Memory::Elements,
                                       .happensOnce = true,
                                       .isRequired = true};

inline constexpr LeafInfo kRows[] = {
    {Leaf::FloatRemainder, "floatRemainder", "(FF)F", kPure},
    {Leaf::DoubleRemainder, "doubleRemainder", "(DD)D", kPure},
    {Leaf::StrictFunction, "strictFunction", "(IDD)D", kPure},
    {Leaf::ElementaryFunction, "elementaryFunction", "(IDD)D", kPure},
    {Leaf::ToHalf, "toHalf", "(F)I", kPure},
    {Leaf::FromHalf, "fromHalf", "(I)F", kPure},
    {Leaf::IsSubtype, "isSubtype", "(II)I", kPure},
    {Leaf::SelectMethod, "selectMethod", "(II)I", kReads},
    {Leaf::TryEnterMonitor, "tryEnterMonitor", "(TL)I", kAnyEffects},
    {Leaf::ExitMonitor, "exitMonitor", "(TL)I", kAnyEffects},
    {Leaf::IdentityHash, "identityHash", "(TL)I", kWritesHeader},
    {Leaf::RecordType, "recordType", "(II)V", kCounts},
    {Leaf::ClassModifiers, "classModifiers", "(I)I", kPure},
    {Leaf::HasAgents, "hasAgents", "()I", kAnyEffects},
    {Leaf::ObjectBytes, "objectBytes", "(L)J", kReads},
    {Leaf::Pin, "pin", "(T)V", kAnyEffects},
    {Leaf::TryUnpin, "tryUnpin", "(T)I", kAnyEffects},
    {Leaf::CaptureState, "captureState", "(J)V", kAnyEffects},
    // A reading of the clock must not pass the work that it times.
    {Leaf::MonotonicNanos, "monotonicNanos", "()J", kAnyEffects},
    {Leaf::WallClockMillis, "wallClockMillis", "()J", kAnyEffects},
    {Leaf::MoveBytes, "moveBytes", "(LILII)V", kWritesArrays},
    {Leaf::MoveShorts, "moveShorts", "(LILII)V", kWritesArrays},
    {Leaf::MoveInts, "moveInts", "(LILII)V", kWritesArrays},
    {Leaf::MoveLongs, "moveLongs", "(LILII)V", kWritesArrays},
    {Leaf::MoveReferences, "moveReferences", "(LILII)V", kWritesArrays},
    {Leaf::TryCopyArray, "tryCopyArray", "(LILII)I", kWritesArrays},
    {Leaf::CopyContents, "copyContents", "(LL)V", kAnyEffects},
    {Leaf::KeepAsNew, "keepAsNew", "(L)V", kCounts},
    {Leaf::SortFew, "sortFew", "(LIII)V", kWritesArrays},
    {Leaf::Partition, "partition", "(LIIILII)V", kWritesArrays},
    {Leaf::Mismatch, "mismatch", "(TLJLJJ)J", kReads},
    {Leaf::CopyMemory, "copyMemory", "(TLJLJJ)V", kAnyEffects},
    {Leaf::SetMemory, "setMemory", "(TLJJI)V", kAnyEffects},
    {Leaf::CompareBytes, "compareBytes", "(LL)I", kReads},
    {Leaf::CompareChars, "compareChars", "(LL)I", kReads},
    {Leaf::CompareBytesToChars, "compareBytesToChars", "(LL)I", kReads},
    {Leaf::HasNegatives, "hasNegatives", "(LII)I", kReads},
    {Leaf::CountPositives, "countPositives", "(LII)I", kReads},
    {Leaf::HashUnsignedBytes, "hashUnsignedBytes", "(LIII)I", kReads},
    {Leaf::HashBytes, "hashBytes", "(LIII)I", kReads},
    {Leaf::HashChars, "hashChars", "(LIII)I", kReads},
    {Leaf::HashShorts, "hashShorts", "(LIII)I", kReads},
    {Leaf::HashInts, "hashInts", "(LIII)I", kReads},
    {Leaf::IndexOfByte, "indexOfByte", "(LIII)I", kReads},
    {Leaf::IndexOfChar, "indexOfChar", "(LIII)I", kReads},
    {Leaf::IndexOfBytes, "indexOfBytes", "(LILII)I", kReads},
    {Leaf::IndexOfChars, "indexOfChars", "(LILII)I", kReads},
    {Leaf::IndexOfBytesInChars, "indexOfBytesInChars", "(LILII)I", kReads},
    {Leaf::Inflate, "inflate", "(LILII)V", kWritesArrays},
    {Leaf::Compress, "compress", "(LILIII)I", kWritesArrays},
    {Leaf::EncodeBase64, "encodeBase64", "(LIILII)V", kWritesArrays},
    {Leaf::DecodeBase64, "decodeBase64", "(LIILII)I", kWritesArrays},
    {Leaf::MultiplyToLen, "multiplyToLen", "(LILIL)V", kWritesArrays},
    {Leaf::MulAdd, "mulAdd", "(LLIII)I", kWritesArrays},
    {Leaf::MontgomeryMultiply, "montgomeryMultiply", "(LLLIJL)V", kWritesArrays},
    {Leaf::Crc32, "crc32", "(TILJI)I", kReads},
    {Leaf::Adler32, "adler32", "(TILJI)I", kReads},
    {Leaf::Crc32c, "crc32c", "(TILJI)I", kReads},
    {Leaf::Crc32OfByte, "crc32OfByte", "(II)I", kPure},
    {Leaf::Md5Block, "md5Block", "(LLI)V", kWritesArrays},
    {Leaf::Sha1Block, "sha1Block", "(LLI)V", kWritesArrays},
    {Leaf::Sha256Block, "sha256Block", "(LLI)V", kWritesArrays},
    {Leaf::Sha512Block, "sha512Block", "(LLI)V", kWritesArrays},
    {Leaf::AesEncrypt, "aesEncrypt", "(LLILI)V", kWritesArrays},
    {Leaf::AesDecrypt, "aesDecrypt", "(LLILI)V", kWritesArrays},
    {Leaf::AesEncryptChained, "aesEncryptChained", "(LLLILII)V", kWritesArrays},
    {Leaf::AesDecryptChained, "aesDecryptChained", "(LLLILII)V", kWritesArrays},
    {Leaf::AesEncryptEach, "aesEncryptEach", "(LLLILII)V", kWritesArrays},
    {Leaf::AesDecryptEach, "aesDecryptEach", "(LLLILII)V", kWritesArrays},
    {Leaf::AesCounterMode, "aesCounterMode", "(LLLILII)V", kWritesArrays},
    {Leaf::GhashBlocks, "ghashBlocks", "(LIILL)V", kWritesArrays},
    {Leaf::ChaChaBlocks, "chaChaBlocks", "(LL)V", kWritesArrays},
    {Leaf::Poly1305Blocks, "poly1305Blocks", "(LIILL)V", kWritesArrays},
};

}  // namespace jkiln::jit::leaf_table
