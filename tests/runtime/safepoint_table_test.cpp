#include "runtime/abi/safepoint_table.h"

#include <random>

#include <gtest/gtest.h>

namespace jkiln {
namespace {

using Kind = StateValue::Kind;

DeoptState stateAt(std::initializer_list<uint32_t> bcis) {
  DeoptState state;
  for (const uint32_t bci : bcis) {
    state.frames.push_back({.methodIndex = static_cast<uint32_t>(state.frames.size()), .bci = bci});
  }
  return state;
}

void expectSame(StateValue actual, StateValue expected) {
  EXPECT_EQ(actual.kind, expected.kind);
  EXPECT_EQ(actual.payload, expected.payload);
}

TEST(SafepointTable, FindsCallsByTheirExactReturnOffset) {
  SafepointTable::Builder builder;
  builder.add(90, 200, {}, stateAt({7}));
  builder.add(30, Safepoint::kNoHandler, {}, stateAt({3}));
  const SafepointTable table = std::move(builder).finish();

  EXPECT_EQ(table.find(90)->handlerOffset, 200U);
  EXPECT_EQ(table.scope(table.find(30)->scope).bci, 3U);
  EXPECT_EQ(table.find(31), nullptr);
  EXPECT_EQ(table.find(91), nullptr);
}

TEST(SafepointTable, SharesTheScopesOfCallers) {
  SafepointTable::Builder builder;
  builder.add(10, 0, {}, stateAt({4, 1}));
  builder.add(20, 0, {}, stateAt({4, 9}));
  const SafepointTable table = std::move(builder).finish();

  const Scope& first = table.scope(table.find(10)->scope);
  EXPECT_EQ(first.caller, table.scope(table.find(20)->scope).caller);
  EXPECT_EQ(table.scope(first.caller).bci, 4U);
  EXPECT_EQ(table.scope(first.caller).caller, Scope::kNone);
}

TEST(SafepointTable, ListsDerivedPointersFirstAndEachBaseOnce) {
  const std::vector<ReferenceSlot> given = {{.base = -8, .derived = -8},
                                            {.base = -16, .derived = -24},
                                            {.base = -8, .derived = -32},
                                            {.base = -8, .derived = -8}};
  SafepointTable::Builder builder;
  builder.add(10, 0, given, stateAt({0}));
  const SafepointTable table = std::move(builder).finish();

  std::vector<std::pair<int, int>> pairs;
  table.forEachReference(*table.find(10),
                         [&](ReferenceSlot slot) { pairs.emplace_back(slot.base, slot.derived); });
  EXPECT_EQ(table.baseCount(*table.find(10)), 2);
  EXPECT_EQ(pairs, (std::vector<std::pair<int, int>>{{-8, -32}, {-16, -24}, {-16, -16}, {-8, -8}}));
}

TEST(SafepointTable, GivesBackAnyState) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  const auto anyValue = [&] {
    const auto kind = static_cast<Kind>(random() % 6);
    const int64_t payload = static_cast<int64_t>(random()) >> (random() % 64);
    return StateValue{.kind = kind, .payload = kind == Kind::Dead ? 0 : payload};
  };
  for (int round = 0; round < 200; ++round) {
    DeoptState state = stateAt({5, 70000});
    state.resume = Resume::AfterCall;
    state.reason = DeoptReason::RangeCheck;
    state.frames[0].locals = {anyValue(), anyValue()};
    state.frames[1].stack = {anyValue()};
    state.frames[1].locks = {{.object = anyValue(), .elided = round % 2 == 0}};
    state.objects = {{.classIndex = 3,
                      .length = round,
                      .fields = {{.offset = 16, .type = classfile::Type::Double, .value = anyValue()}}}};
    SafepointTable::Builder builder;
    builder.add(10, 0, {}, state);
    const SafepointTable table = std::move(builder).finish();

    const DeoptState read = table.state(*table.find(10));
    EXPECT_EQ(read.resume, state.resume);
    EXPECT_EQ(read.reason, state.reason);
    ASSERT_EQ(read.frames.size(), 2U);
    EXPECT_EQ(read.frames[1].bci, 70000U);
    expectSame(read.frames[0].locals.at(1), state.frames[0].locals[1]);
    expectSame(read.frames[1].stack.at(0), state.frames[1].stack[0]);
    expectSame(read.frames[1].locks.at(0).object, state.frames[1].locks[0].object);
    EXPECT_EQ(read.frames[1].locks[0].elided, round % 2 == 0);
    EXPECT_EQ(read.objects.at(0).length, round);
    EXPECT_EQ(read.objects[0].fields.at(0).type, classfile::Type::Double);
    expectSame(read.objects[0].fields[0].value, state.objects[0].fields[0].value);
  }
}

}  // namespace
}  // namespace jkiln
