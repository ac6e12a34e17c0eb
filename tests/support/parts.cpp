#include "tests/support/parts.h"

#include "runtime/base/settings.h"
#include "runtime/code/hooks.h"
#include "runtime/code/witness.h"
#include "runtime/core/linking/linking_state.h"
#include "runtime/core/loading/class_memos.h"
#include "runtime/core/loading/dictionary.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln::test {

void makeLowParts() {
  static Settings settings({.threads = {.processorCount = 2}});
  static LoadedClasses classes;
  static Dictionary dictionary;
  static Linking linking;
  static ClassMemos classMemos;
  static HookSwitch hooks;
  static Witnesses witnesses;
}

}  // namespace jkiln::test
