#pragma once

#include <string_view>

// What jkiln does with each method that the JDK marks @IntrinsicCandidate, if the compiler has no intrinsic
// for it. The benchmarks are in bench/java.
namespace jkiln::jit {

enum class Treatment {
  Plain,       // It is compiled or called as any other, and its benchmark is within 1.2 times HotSpot's time.
  Slower,      // Likewise, but its benchmark is not. docs/performance.md lists these.
  InTheVm,     // The linker, the interpreter or the builder gives it its meaning.
  Irrelevant,  // It serves what only HotSpot has.
};

struct IntrinsicCandidates {
  std::string_view holder;
  std::string_view names;  // With spaces between, and * for any ending. Empty for all of the class's.
  Treatment treatment;
  std::string_view benchmark = {};
};

inline constexpr IntrinsicCandidates kIntrinsicCandidates[] = {
    {"com/sun/crypto/provider/GaloisCounterMode", "implGCMCrypt0", Treatment::Plain, "cliffs/GcmRecords"},
    {"com/sun/crypto/provider/ML_KEM", "", Treatment::Plain, "idioms/LatticeKeys"},
    {"java/lang/Boolean", "booleanValue valueOf", Treatment::Plain, "idioms/SmallBoxes"},
    {"java/lang/Byte", "byteValue valueOf", Treatment::Plain, "idioms/SmallBoxes"},
    {"java/lang/Character", "charValue reverseBytes", Treatment::Plain, "idioms/SmallBoxes"},
    {"java/lang/CharacterDataLatin1", "", Treatment::Plain, "idioms/CaseAndSpaces"},
    {"java/lang/Double", "doubleValue valueOf", Treatment::Plain, "idioms/SmallBoxes"},
    {"java/lang/Double", "isFinite isInfinite", Treatment::Plain, "idioms/FloatClasses"},
    {"java/lang/Float", "floatValue valueOf isFinite isInfinite", Treatment::Plain, "idioms/SmallBoxes"},
    {"java/lang/Integer", "intValue", Treatment::Plain, "kernels/BoxedCollections"},
    {"java/lang/Integer", "reverse", Treatment::Plain, "idioms/BitReversals"},
    {"java/lang/Integer", "toString", Treatment::Plain, "idioms/NumberTexts"},
    {"java/lang/Long", "longValue", Treatment::Plain, "idioms/SmallBoxes"},
    {"java/lang/Long", "reverse", Treatment::Plain, "idioms/BitReversals"},
    {"java/lang/Math", "atan2 cbrt log10 tanh", Treatment::Plain, "idioms/RarerFunctions"},
    {"java/lang/Math", "signum", Treatment::Plain, "idioms/FloatClasses"},
    {"java/lang/Object", "<init>", Treatment::InTheVm},
    {"java/lang/Object", "notify notifyAll", Treatment::Plain, "idioms/IdleNotifies"},
    {"java/lang/Short", "reverseBytes shortValue", Treatment::Plain, "idioms/SmallBoxes"},
    {"java/lang/StrictMath", "max min", Treatment::Plain, "idioms/SmallBoxes"},
    {"java/lang/String", "<init>", Treatment::Plain, "idioms/SmallBoxes"},
    {"java/lang/StringBuffer", "", Treatment::Slower, "idioms/BuilderChains"},
    {"java/lang/StringBuilder", "", Treatment::Slower, "idioms/BuilderChains"},
    {"java/lang/StringLatin1", "indexOf", Treatment::Plain, "idioms/Substrings"},
    {"java/lang/StringUTF16", "indexOf indexOfLatin1", Treatment::Plain, "idioms/Substrings"},
    {"java/lang/StringUTF16", "getChars toBytes", Treatment::Plain, "idioms/WideStringChars"},
    {"java/lang/Thread", "findScopedValueBindings", Treatment::Plain, "idioms/ScopedValues"},
    {"java/lang/VirtualThread", "notifyJvmtiEnd notifyJvmtiStart", Treatment::Plain, "idioms/VirtualStarts"},
    {"java/lang/invoke/MethodHandle", "", Treatment::InTheVm},
    {"java/lang/invoke/VarHandle", "", Treatment::InTheVm},
    {"java/lang/ref/Reference", "get", Treatment::Plain, "idioms/WeakCaches"},
    {"java/lang/reflect/Method", "invoke", Treatment::Irrelevant},
    {"java/math/BigInteger", "shiftLeftImplWorker shiftRightImplWorker", Treatment::Plain,
     "idioms/BigShifts"},
    {"java/nio/Buffer", "checkIndex", Treatment::Slower, "idioms/Buffers"},
    {"java/util/Arrays", "equals", Treatment::Plain, "idioms/PrimitiveFills"},
    {"java/util/stream/Streams$RangeIntSpliterator", "forEachRemaining", Treatment::Plain,
     "idioms/RangeStreams"},
    {"jdk/internal/misc/Unsafe",
     "compareAndExchangeByte* compareAndSetByte getAndAddByte getAndSetByte weakCompareAndSetByte*",
     Treatment::Plain, "idioms/SmallAtomics"},
    {"jdk/internal/misc/Unsafe",
     "compareAndExchangeShort* compareAndSetShort getAndAddShort getAndSetShort weakCompareAndSetShort*",
     Treatment::Plain, "idioms/SmallAtomics"},
    {"jdk/internal/misc/Unsafe", "park unpark", Treatment::Plain, "idioms/OwnPermits"},
    {"jdk/internal/misc/Unsafe", "writeback*", Treatment::Irrelevant},
    {"jdk/internal/reflect/Reflection", "getClassAccessFlags", Treatment::Plain, "idioms/ReflectiveAccess"},
    {"jdk/internal/vm/Continuation", "doYield enter enterSpecial", Treatment::Slower, "modern/Handoffs"},
    {"jdk/internal/vm/vector/Float16Math", "fma sqrt", Treatment::Plain, "idioms/HalfArithmetic"},
    {"jdk/internal/vm/vector/VectorSupport", "libraryBinaryOp libraryUnaryOp", Treatment::Slower,
     "idioms/VectorFunctions"},
    {"jdk/jfr/internal/JVM", "", Treatment::Irrelevant},
    {"sun/security/provider/DigestBase", "implCompressMultiBlock0", Treatment::Slower, "idioms/Sha256Blocks"},
    {"sun/security/provider/ML_DSA", "", Treatment::Plain, "idioms/LatticeKeys"},
    {"sun/security/provider/SHA3", "implCompress0", Treatment::Plain, "idioms/Sha3Blocks"},
    {"sun/security/provider/SHA3Parallel", "doubleKeccak", Treatment::Plain, "idioms/LatticeKeys"},
    {"sun/security/util/math/intpoly/IntegerPolynomial", "conditionalAssign", Treatment::Plain,
     "idioms/CurveSignatures"},
    {"sun/security/util/math/intpoly/MontgomeryIntegerPolynomialP256", "mult", Treatment::Plain,
     "idioms/CurveSignatures"},
};

}  // namespace jkiln::jit
