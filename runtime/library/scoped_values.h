#pragma once

namespace jkiln {

class Thread;

// For an error of the VM, which may strike the code that undoes a binding. The library then finds the
// bindings on the stack.
void forgetScopedValueBindings(Thread& thread);

}  // namespace jkiln
