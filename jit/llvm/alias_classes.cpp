#include "jit/llvm/alias_classes.h"

#include <llvm/IR/MDBuilder.h>

namespace jkiln::jit {
namespace {

constexpr llvm::StringRef kKeepsElements = "keeps-elements";
constexpr llvm::StringRef kKeepsFields = "keeps-fields";

// The name of a tag's type starts with one of these.
constexpr char kImmutable = 'I';
constexpr char kRuntime = 'R';
constexpr char kElement = 'E';
constexpr char kField = 'F';

char kindOf(Alias alias) {
  if (alias == Alias::Immutable) return kImmutable;
  if (alias == Alias::Runtime) return kRuntime;
  return isElement(alias) ? kElement : kField;
}

char kindOf(const llvm::MDNode& tag) {
  const auto* type = llvm::cast<llvm::MDNode>(tag.getOperand(1));
  return llvm::cast<llvm::MDString>(type->getOperand(0))->getString().front();
}

}  // namespace

llvm::AnalysisKey CallAliasAnalysis::Key;

llvm::MDNode* tagOf(llvm::LLVMContext& context, Alias alias) {
  if (isUntyped(alias)) return nullptr;
  llvm::MDBuilder builder(context);
  const std::string name = kindOf(alias) + std::to_string(static_cast<uint32_t>(alias));
  llvm::MDNode* type = builder.createTBAAScalarTypeNode(name, builder.createTBAARoot("java"));
  return builder.createTBAAStructTagNode(type, type, 0);
}

void describeEffects(llvm::CallBase& call, const Effects& effects) {
  if (effects.writes == Memory::None)
    return effects.reads == Memory::None ? call.setDoesNotAccessMemory() : call.setOnlyReadsMemory();
  if (!overlap(effects.writes, Memory::Elements))
    call.addFnAttr(llvm::Attribute::get(call.getContext(), kKeepsElements));
  if (!overlap(effects.writes, Memory::Fields))
    call.addFnAttr(llvm::Attribute::get(call.getContext(), kKeepsFields));
}

llvm::ModRefInfo CallAliasAnalysis::Result::getModRefInfo(const llvm::CallBase* call,
                                                          const llvm::MemoryLocation& location,
                                                          llvm::AAQueryInfo& /*query*/) {
  auto mayWrite = [&](char kind) {
    const llvm::AttributeList attributes = call->getAttributes();
    switch (kind) {
      case kImmutable: return false;
      case kElement: return !attributes.hasFnAttr(kKeepsElements);
      case kField: return !attributes.hasFnAttr(kKeepsFields);
      default: return true;
    }
  };
  const llvm::MDNode* tag = location.AATags.TBAA;
  return tag == nullptr || mayWrite(kindOf(*tag)) ? llvm::ModRefInfo::ModRef : llvm::ModRefInfo::Ref;
}

}  // namespace jkiln::jit
