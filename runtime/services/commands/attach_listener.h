#pragma once

#include "runtime/base/throws.h"
#include "runtime/threads/thread.h"

// The JDK's attach protocol, by which jcmd, jstack and jmap reach a VM. A tool creates a file
// .attach_pid<pid> and sends SIGQUIT; only then does the VM listen, on a socket /tmp/.java_pid<pid>, to its
// own user and root.
namespace jkiln {

// At the end of booting.
Throws<> prepareForAttaching(Thread& thread);
// On SIGQUIT. False if no tool is waiting, so the signal asks for a thread dump.
Throws<bool> listenIfToolIsWaiting(Thread& thread);
// Before the process ends.
void removeAttachSocket();

}  // namespace jkiln
