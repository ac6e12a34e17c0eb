#include "jit/ir/ops.h"

#include <cstddef>

namespace jkiln::jit {
namespace {

using namespace trait;

constexpr int8_t kAny = OpInfo::kAnyCount;
constexpr uint16_t kMayCollect = kHasState | kSafepoint;
constexpr uint16_t kEnds = kTerminator | kRequired;

constexpr OpInfo kOps[] = {
    {Op::Constant, "Constant", 0, kPure | kConstant},
    {Op::ClassConstant, "ClassConstant", 0, kPure | kConstant},
    {Op::MethodConstant, "MethodConstant", 0, kPure | kConstant},
    {Op::ObjectConstant, "ObjectConstant", 0, kPure | kConstant},
    {Op::ExternalConstant, "ExternalConstant", 0, kPure | kConstant},
    {Op::Parameter, "Parameter", 0, 0},
    {Op::CurrentThread, "CurrentThread", 0, kPure},
    {Op::StackPointer, "StackPointer", 0, 0},
    {Op::Phi, "Phi", kAny, 0},
    {Op::Add, "Add", 2, kPure | kCommutative},
    {Op::Sub, "Sub", 2, kPure},
    {Op::Mul, "Mul", 2, kPure | kCommutative},
    {Op::Div, "Div", 2, kPure | kDependent},
    {Op::Rem, "Rem", 2, kPure | kDependent},
    {Op::Min, "Min", 2, kPure | kCommutative},
    {Op::Max, "Max", 2, kPure | kCommutative},
    {Op::And, "And", 2, kPure | kCommutative},
    {Op::Or, "Or", 2, kPure | kCommutative},
    {Op::Xor, "Xor", 2, kPure | kCommutative},
    {Op::MulHigh, "MulHigh", 2, kPure | kCommutative},
    {Op::UnsignedDiv, "UnsignedDiv", 2, kPure | kDependent},
    {Op::UnsignedRem, "UnsignedRem", 2, kPure | kDependent},
    {Op::UnsignedMulHigh, "UnsignedMulHigh", 2, kPure | kCommutative},
    {Op::CompressBits, "CompressBits", 2, kPure},
    {Op::ExpandBits, "ExpandBits", 2, kPure},
    {Op::CopySign, "CopySign", 2, kPure},
    {Op::Shl, "Shl", 2, kPure},
    {Op::Shr, "Shr", 2, kPure},
    {Op::UShr, "UShr", 2, kPure},
    {Op::Neg, "Neg", 1, kPure},
    {Op::Abs, "Abs", 1, kPure},
    {Op::Sqrt, "Sqrt", 1, kPure},
    {Op::Floor, "Floor", 1, kPure},
    {Op::Ceil, "Ceil", 1, kPure},
    {Op::Rint, "Rint", 1, kPure},
    {Op::ReverseBytes, "ReverseBytes", 1, kPure},
    {Op::BitCount, "BitCount", 1, kPure},
    {Op::LeadingZeros, "LeadingZeros", 1, kPure},
    {Op::TrailingZeros, "TrailingZeros", 1, kPure},
    {Op::Fma, "Fma", 3, kPure},
    {Op::Convert, "Convert", 1, kPure},
    {Op::ZeroExtend, "ZeroExtend", 1, kPure},
    {Op::Bitcast, "Bitcast", 1, kPure},
    {Op::ToHalf, "ToHalf", 1, kPure},
    {Op::FromHalf, "FromHalf", 1, kPure},
    {Op::Narrow, "Narrow", 1, kPure},
    {Op::Compare, "Compare", 2, kPure},
    {Op::Not, "Not", 1, kPure},
    {Op::AddOverflows, "AddOverflows", 2, kPure | kCommutative},
    {Op::SubOverflows, "SubOverflows", 2, kPure},
    {Op::MulOverflows, "MulOverflows", 2, kPure | kCommutative},
    {Op::Select, "Select", 3, kPure},
    {Op::Lanes, "Lanes", kAny, kPure},
    {Op::LoadLanes, "LoadLanes", kAny, 0},
    {Op::StoreLanes, "StoreLanes", kAny, kRequired},
    {Op::Load, "Load", 2, kDependent},
    {Op::Store, "Store", 3, kRequired},
    {Op::CompareExchange, "CompareExchange", 4, kRequired},
    {Op::Exchange, "Exchange", 3, kRequired},
    {Op::FetchAdd, "FetchAdd", 3, kRequired},
    {Op::AddressOf, "AddressOf", 2, 0},
    {Op::Increment, "Increment", 2, kRequired},
    {Op::Fence, "Fence", 0, kRequired},
    {Op::Publish, "Publish", 1, kRequired},
    {Op::KeepAlive, "KeepAlive", 1, kRequired},
    {Op::Consume, "Consume", 1, kRequired},
    {Op::SpinWait, "SpinWait", 0, kRequired},
    {Op::MakeReference, "MakeReference", 1, kRequired},
    {Op::Call, "Call", kAny, kRequired | kMayCollect},
    {Op::CallRuntime, "CallRuntime", kAny, kRequired | kMayCollect},
    {Op::CallLeaf, "CallLeaf", kAny, kRequired},
    {Op::CallForeign, "CallForeign", kAny, kRequired},
    {Op::CaughtException, "CaughtException", 0, kRequired},
    {Op::Guard, "Guard", 1, kHasState | kRequired},
    {Op::Jump, "Jump", 0, kEnds},
    {Op::Branch, "Branch", 1, kEnds},
    {Op::Switch, "Switch", 1, kEnds},
    {Op::Return, "Return", kAny, kEnds},
    {Op::Deoptimize, "Deoptimize", 0, kEnds | kHasState},
    {Op::Unreachable, "Unreachable", 0, kEnds},
    {Op::Invoke, "Invoke", kAny, kJava | kMayCollect},
    {Op::Refine, "Refine", 1, kJava | kDependent},
    {Op::ClassOf, "ClassOf", 1, kJava | kPure},
    {Op::ArrayLength, "ArrayLength", 1, kJava | kPure},
    {Op::IsSubtype, "IsSubtype", 2, kJava | kPure},
    {Op::VirtualTarget, "VirtualTarget", 1, kJava | kPure | kDependent},
    {Op::InterfaceTarget, "InterfaceTarget", 2, kJava | kPure | kDependent},
    {Op::JavaDiv, "JavaDiv", 2, kJava | kPure | kDependent},
    {Op::JavaRem, "JavaRem", 2, kJava | kPure | kDependent},
    {Op::Compare3, "Compare3", 2, kJava | kPure},
    {Op::NewInstance, "NewInstance", 1, kJava | kMayCollect},
    {Op::NewArray, "NewArray", kAny, kJava | kMayCollect | kRequired},
    {Op::MonitorEnter, "MonitorEnter", 1, kJava | kRequired | kMayCollect},
    {Op::MonitorExit, "MonitorExit", 1, kJava | kRequired},
    {Op::Box, "Box", 1, kJava | kMayCollect},
    {Op::Unbox, "Unbox", 1, kJava | kPure},
    {Op::CheckStack, "CheckStack", 0, kJava | kMayCollect | kRequired},
    {Op::Poll, "Poll", 0, kJava | kMayCollect | kRequired},
};

constexpr bool rowsFollowTheEnum() {
  size_t position = 0;
  for (const OpInfo& row : kOps) {
    if (static_cast<size_t>(row.op) != position++) return false;
  }
  return true;
}
static_assert(rowsFollowTheEnum());

}  // namespace

const OpInfo& infoOf(Op op) { return kOps[static_cast<size_t>(op)]; }

}  // namespace jkiln::jit
