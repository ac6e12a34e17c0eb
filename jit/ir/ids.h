#pragma once

#include <cstdint>

// The names by which one compilation knows the things of the VM. Each is one-to-one, dense, and counts
// from 1.
namespace jkiln::jit {

enum class ClassId : uint32_t { None };
enum class MethodId : uint32_t { None };
enum class FieldId : uint32_t { None };
enum class ObjectId : uint32_t { None };  // None is null.

inline constexpr uint32_t kNotOsr = UINT32_MAX;

}  // namespace jkiln::jit
