#pragma once

#include <functional>

#include "runtime/model/ref.h"

namespace jkiln {

class Object;
class Space;
class StoppedWorld;

// All of it that is no object and no gap is zero.
void forEachObjectIn(const Space& space, const std::function<void(Object*)>& visit);

// Dead objects too, until they are collected.
void forEachHeapObject(const StoppedWorld& world, const std::function<void(Ref)>& visit);

}  // namespace jkiln
