#pragma once

#include <vector>

#include "runtime/core/bootstraps/dynamic_site.h"

namespace jkiln {

// The static arguments of a site that LambdaMetafactory would link, resolved.
struct Lambda {
  // As the site names it.
  classfile::MemberSymbol implementation;
  classfile::ReferenceKind kind = classfile::ReferenceKind::None;
  Signature
      implementationType;  // That of its handle: with the receiver, and a constructor returns its class.

  Signature dynamicType;
  std::vector<Signature> methodTypes;  // The interface's own, and then those of the bridges.
  std::vector<Class*> interfaces;
  bool isSerializable = false;
};

// The class has the members that the library would give it, and the site's entry. That of a lambda that
// captures nothing takes the one instance, and returns it.
classfile::ClassWriter writeLambdaClass(const DynamicSite& site, const Lambda& lambda);

}  // namespace jkiln
