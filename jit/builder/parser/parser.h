#pragma once

#include <optional>
#include <vector>

#include "classfile/reference_map.h"
#include "classfile/scratch_arena.h"
#include "jit/builder/sites/counting.h"
#include "jit/builder/sites/objects.h"
#include "jit/builder/sites/site.h"

namespace jkiln::jit {

// Turns one activation of a method into IR: the root's, or one that is inlined. It keeps the frame, and is
// the Site of each instruction in turn. Its members are in the files named below.
class Parser final : public Site {
 public:
  // Of the root.
  Parser(Build& build, Emitter& emit, MethodId method);
  // `record` is the decision to inline it.
  Parser(Site& caller, MethodId method, uint32_t record);

  // parser.cpp
  void parseRoot();
  // False if the state at `bci` cannot be told.
  bool parseOsr(uint32_t bci);
  // Returns null if it has no result.
  Node* parseInlined(Arguments arguments);
  // If so, the parsing has stopped, and the graph is of no use.
  bool isTooLarge() const;
  FrameState* stateBefore() override;
  FrameState* stateAfterCall() override;

  // control.cpp
  bool hasWorkOnThrow() const override;
  void dispatch(Node* exception, FrameState* state) override;

 private:
  using BlockId = classfile::BlockId;

  // A long or double takes two slots, the second null.
  struct Frame {
    std::vector<Node*> locals;
    std::vector<Node*> stack;
    std::vector<Node*> locks;
  };

  // A block of the bytecode.
  struct Target {
    Emitter::Join join;
    std::optional<size_t> lockCount;
    // While it is the header of the loop being parsed: the values there, as in flatten.
    Block* header = nullptr;
    std::vector<Node*> values;
  };

  Objects objects() { return Objects(*this); }
  Counting counting() { return Counting(*this); }

  // parser.cpp
  void enter(Arguments arguments);
  void sweep(std::span<const BlockId> blocks);
  void parseRemainingBlocks();
  void parseBlock(BlockId id);
  bool leaveIfNeverReached();
  void openLoop(BlockId id, std::vector<Node*>& values);
  void goTo(uint32_t bci);
  bool needsLocal(uint32_t slot, uint32_t bci) const;
  std::vector<Node*> flatten(uint32_t bci) const;
  void unflatten(std::span<Node* const> values, size_t lockCount);
  void setOrigin(uint32_t bci);
  void begin(uint32_t bci);
  void push(Node* value);
  Node* pop(Type type);
  FrameState* newState(uint32_t bci, Resume resume, std::span<Node* const> stack);

  // instructions.cpp
  void parseInstruction();
  void parseConstant();
  void parseShuffle();
  void parseArithmetic();
  void parseDivision(Op op, Type type);
  void parseConversion();
  void parseInvoke();

  // control.cpp
  void parseIf();
  void branch(Node* isTaken);
  void parseSwitch();
  void parseReturn();
  void finishConstructor();
  void enterMonitor(Node* object, uint32_t nextBci);
  void enterOwnMonitor();
  void parseMonitorExit();
  void exitOwnMonitor();
  void parseThrow();

  // objects.cpp
  void parseField();
  void parseUnresolvedField(JavaType type, Node* object, Node* value);
  void storeField(FieldId field, Node* object, Node* value);
  Node* checkIndex(Node* array, Node* index);
  void parseArrayLoad();
  void parseArrayStore();
  void parseNew();
  void parseNewArray();
  bool tryNewMatrix(ClassId arrayClass);
  void parseMultiNewArray();
  void parseInstanceOf();

  Site* const caller_;
  const uint32_t callerOrigin_ = graph_.currentOrigin;
  classfile::ScratchArena osrArena_;
  const classfile::ReferenceMap* osrKinds_ = nullptr;  // Null unless this is the root, entered at a loop.

  Node* receiver_ = nullptr;
  Block* firstBlock_ = nullptr;
  bool wroteFinal_ = false;
  bool isOwnLockNested_ = false;  // A caller holds the monitor of this synchronized method, so it is elided.
  std::vector<Target> targets_;
  Emitter::Join returns_;
  Emitter::Join throws_;
  Frame frame_;
  size_t liveReferenceCount_ = 0;

  // Of the current instruction.
  std::vector<Node*> stackBefore_;
  FrameState* stateBefore_ = nullptr;
  FrameState* stateAfterCall_ = nullptr;
};

}  // namespace jkiln::jit
