#pragma once

#include <functional>

#include "runtime/model/ref.h"

namespace jkiln {

class StoppedWorld;

// Dead objects too, until they are collected.
void forEachHeapObject(const StoppedWorld& world, const std::function<void(Ref)>& visit);

}  // namespace jkiln
