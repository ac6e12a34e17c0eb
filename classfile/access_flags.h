#pragma once

#include <cstdint>

namespace jkiln::classfile {

// JVMS 4.1, 4.5, 4.6 and 4.7.6. Some bits mean one thing on a class, another on a field or method.
inline constexpr uint16_t kAccPublic = 0x0001;
inline constexpr uint16_t kAccPrivate = 0x0002;
inline constexpr uint16_t kAccProtected = 0x0004;
inline constexpr uint16_t kAccStatic = 0x0008;
inline constexpr uint16_t kAccFinal = 0x0010;
inline constexpr uint16_t kAccSuper = 0x0020;
inline constexpr uint16_t kAccSynchronized = 0x0020;
inline constexpr uint16_t kAccVolatile = 0x0040;
inline constexpr uint16_t kAccBridge = 0x0040;
inline constexpr uint16_t kAccTransient = 0x0080;
inline constexpr uint16_t kAccVarargs = 0x0080;
inline constexpr uint16_t kAccNative = 0x0100;
inline constexpr uint16_t kAccInterface = 0x0200;
inline constexpr uint16_t kAccAbstract = 0x0400;
inline constexpr uint16_t kAccStrict = 0x0800;
inline constexpr uint16_t kAccSynthetic = 0x1000;
inline constexpr uint16_t kAccAnnotation = 0x2000;
inline constexpr uint16_t kAccEnum = 0x4000;
inline constexpr uint16_t kAccModule = 0x8000;

// The bits that have a meaning. The parser clears the others.
inline constexpr uint16_t kClassFlags = kAccPublic | kAccFinal | kAccSuper | kAccInterface | kAccAbstract |
                                        kAccSynthetic | kAccAnnotation | kAccEnum;
inline constexpr uint16_t kInnerClassFlags = kClassFlags | kAccPrivate | kAccProtected | kAccStatic;
inline constexpr uint16_t kFieldFlags = kAccPublic | kAccPrivate | kAccProtected | kAccStatic | kAccFinal |
                                        kAccVolatile | kAccTransient | kAccSynthetic | kAccEnum;
inline constexpr uint16_t kMethodFlags = kAccPublic | kAccPrivate | kAccProtected | kAccStatic | kAccFinal |
                                         kAccSynchronized | kAccBridge | kAccVarargs | kAccNative |
                                         kAccAbstract | kAccStrict | kAccSynthetic;

}  // namespace jkiln::classfile
