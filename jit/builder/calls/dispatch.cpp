#include <algorithm>

#include "jit/builder/calls/invocation.h"
#include "jit/builder/intrinsics/intrinsics.h"
#include "jit/builder/sites/counting.h"
#include "jit/ir/folding.h"

// The target of a virtual or interface call: from types, the class hierarchy, the profile, or a table.
namespace jkiln::jit {
// With ResolveCall as its failure, which throws the error.
void Invocation::checkReceiver(const CallFacts& link, Node* receiver) {
  if (link.receiverType == ClassId::None) return;
  site_.check(emit_.isSubtype(emit_.classOf(receiver), graph_.classConstant(link.receiverType)),
              DeoptReason::CastCheck, {RuntimeCall::ResolveCall, {receiver}});
}

MethodId Invocation::findOnlyTarget(const CallFacts& link, Node* receiver) {
  if (link.dispatch == Dispatch::Direct) return link.method;
  const RefType type = emit_.known(receiver)->refType;
  if (type.isExact) return facts_.select(type.klass, link.method);

  const ClassId holder = facts_.about(link.method).holder;
  const ClassId klass =
      type.klass != ClassId::None && facts_.isSubtype(type.klass, holder) ? type.klass : holder;
  if (facts_.about(klass).isArray()) return link.method;
  if (facts_.about(klass).isInterface()) return MethodId::None;
  const MethodId target = facts_.select(klass, link.method);
  if (target != MethodId::None) {
    const MethodFacts& about = facts_.about(target);
    const bool isConcrete = about.kind == MethodKind::Bytecode || about.kind == MethodKind::Native;
    if (isConcrete && !facts_.about(about.holder).isInterface() &&
        ((about.flags & classfile::kAccFinal) != 0 || facts_.assumeNotOverridden(target))) {
      return target;
    }
  }
  const ClassId exact = facts_.assumeExactClass(klass);
  if (exact == ClassId::None) return MethodId::None;
  emit_.refine(receiver, {.klass = exact, .isExact = true});
  return facts_.select(exact, link.method);
}

Node* Invocation::loadTarget(const CallFacts& link, Node* receiver) {
  checkReceiver(link, receiver);
  Node* klass = emit_.classOf(receiver);
  Node* node = link.dispatch == Dispatch::Virtual
                   ? graph_.newNode(Op::VirtualTarget, Type::Int, {klass})
                   : graph_.newNode(Op::InterfaceTarget, Type::Int,
                                    {klass, graph_.classConstant(facts_.about(link.method).holder)});
  node->immediate = link.index;
  return emit_.add(node);
}

// The method that several classes were seen to share, if all did.
MethodId Invocation::findCommonTarget(const CallFacts& link, const SeenTypes& seen) {
  if (seen.rows.size() < 2) return MethodId::None;
  const MethodId target = facts_.select(seen.rows[0].klass, link.method);
  const auto reachesIt = [&](const SeenTypes::Row& row) {
    return facts_.select(row.klass, link.method) == target;
  };
  return std::ranges::all_of(seen.rows, reachesIt) ? target : MethodId::None;
}

bool Invocation::isWorthTesting(MethodId target, Arguments arguments, double share) {
  return isIntrinsic(facts_.about(target)) || inlines(judgeInline(siteOf(target, arguments, share)));
}

Node* Invocation::callLinked(const CallFacts& link, Arguments arguments, bool hasTypeProfile) {
  if (emit_.isDead()) return nullptr;
  Node* receiver = arguments.empty() ? nullptr : arguments[0];
  if (const MethodId target = findOnlyTarget(link, receiver); target != MethodId::None) {
    checkReceiver(link, receiver);
    return callDirect(target, arguments);
  }
  const SeenTypes profile = hasTypeProfile ? site_.odds().receivers() : SeenTypes();
  if (site_.counts()) {
    Counting(site_).countType(receiver, profile);
    return call(loadTarget(link, receiver), arguments);
  }
  const SeenTypes seen = keepPossible(profile, link, receiver);
  // Of several classes, most may be those of the method's other callers. The passes may find the one.
  if (timing_ == Timing::Later && (!seen.hasOneClass() || seen.guess != DeoptReason::ClassGuess))
    return postpone(link, arguments, hasTypeProfile);
  if (hasTypeProfile && !seen.hasOneClass()) Counting(site_).surveyReceiver(receiver);
  return callByProfile(link, arguments, seen);
}

// The profile is that of all the method's callers, so some of its classes may be impossible here.
SeenTypes Invocation::keepPossible(SeenTypes seen, const CallFacts& link, Node* receiver) {
  const RefType type = emit_.known(receiver)->refType;
  std::erase_if(seen.rows, [&](const SeenTypes::Row& row) {
    const bool isPossible =
        implies(facts_, {row.klass, true, true}, type) &&
        facts_.select(row.klass, link.method) != MethodId::None &&
        (link.receiverType == ClassId::None || facts_.isSubtype(row.klass, link.receiverType));
    if (!isPossible) seen.total -= row.count;
    return !isPossible;
  });
  return seen;
}

Node* Invocation::callByProfile(const CallFacts& link, Arguments arguments, const SeenTypes& seen) {
  Node* receiver = arguments[0];
  const bool isComplete = !seen.rows.empty() && seen.otherCount == 0 && site_.mayGuess(seen.guess);
  auto callsLeft = static_cast<double>(seen.total - seen.nullCount);

  Emitter::Join done;
  const auto callIf = [&](Node* condition, double share, bool isLast, MethodId target) {
    Emitter::Path otherwise;
    if (isLast) {
      site_.guard(condition, seen.guess);
    } else {
      otherwise = emit_.fork(condition, std::min(share, 1 - kRare));
    }
    emit_.refine(receiver, {.klass = facts_.about(target).holder});
    emit_.leaveTo(done, {callDirect(target, arguments)});
    emit_.resume(std::move(otherwise));
  };

  const MethodId common = findCommonTarget(link, seen);
  if (common != MethodId::None && isWorthTesting(common, arguments, 1)) {
    const double share = 1 - static_cast<double>(seen.otherCount) / callsLeft / 2;
    Node* reachesIt = graph_.boolConstant(false);
    if (isComplete && link.dispatch == Dispatch::Interface) {
      // A few comparisons cost less than the look-up.
      for (const SeenTypes::Row& row : seen.rows) {
        reachesIt = emit_.binary(Op::Or, reachesIt, emit_.hasClass(receiver, row.klass));
      }
    } else {
      reachesIt = emit_.compare(Condition::Equal, loadTarget(link, receiver), graph_.methodConstant(common));
    }
    callIf(reachesIt, share, isComplete, common);
  } else {
    for (const SeenTypes::Row& row : seen.rows) {
      const MethodId target = facts_.select(row.klass, link.method);
      const double share = row.count / callsLeft;
      if (!isComplete && (share < kDominantShare || !isWorthTesting(target, arguments, share))) continue;
      callIf(emit_.hasClass(receiver, row.klass), share, isComplete && &row == &seen.rows.back(), target);
      callsLeft -= row.count;
    }
  }
  // Most classes leave it as it is, and a call of a native method costs many times what it does.
  if (const MethodFacts& declared = facts_.about(link.method); declared.name == "hashCode" &&
                                                               declared.kind == MethodKind::Native &&
                                                               isIntrinsic(declared) && !emit_.isDead()) {
    callIf(emit_.compare(Condition::Equal, loadTarget(link, receiver), graph_.methodConstant(link.method)),
           kDominantShare, false, link.method);
  }
  if (!emit_.isDead()) {
    const bool hasSeenMany = seen.rows.size() > 1 || seen.otherCount != 0;
    site_.build().record(site_.record(),
                         {.bci = site_.instruction().bci,
                          .callee = link.method,
                          .verdict = hasSeenMany ? InlineVerdict::ManyTargets : InlineVerdict::UnknownTarget,
                          .frequency = static_cast<float>(emit_.frequency())});
    Node* target = loadTarget(link, receiver);
    emit_.leaveTo(done, {call(target, arguments)});
  }
  return emit_.enter(done, typeOf(classfile::typeOf(resultDescriptor_)));
}

}  // namespace jkiln::jit
