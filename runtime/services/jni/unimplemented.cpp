// The JDK's libraries bind every symbol when they are loaded, so each JVM_* function that they import has to
// exist. Most are never called, because the VM implements the native method that would call them; the rest
// belong to features that it lacks. A real definition elsewhere wins over these.
#include "runtime/services/jni/unimplemented.h"

#include <unistd.h>

#include "runtime/base/os.h"
#include "runtime/code/stack_walk.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/library/string_object.h"
#include "runtime/services/jni/environment.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

Throws<> refuseHeapDump(Thread& thread) {
  return throwNew(thread, "java/lang/UnsupportedOperationException", "jkiln does not implement heap dumps");
}

constexpr std::array kNatives = {

    native<refuseHeapDump>("com/sun/management/internal/HotSpotDiagnostic", "dumpHeap0"),
};
const NativeTable table(kNatives);

}  // namespace

uintptr_t throwUnimplemented(std::string_view function) {
  Thread* current = Thread::current();
  if (current == nullptr) fatal("jkiln does not implement {}", function);
  return enterJni(environmentOf(*current), [&](Thread& thread) -> Throws<uintptr_t> {
    const StackWalk caller(thread);
    return throwFormatted(thread, "java/lang/UnsupportedOperationException", "jkiln does not implement {}{}",
                          function, caller.done() ? "" : ", which " + caller.method()->fullName() + " needs");
  });
}

std::string_view whyUnimplemented(std::string_view className) {
  if (className.starts_with("jdk/jfr/")) return ": jkiln does not implement the Flight Recorder";
  if (className.starts_with("jdk/vm/ci/")) return ": jkiln does not implement JVMCI";
  if (className.starts_with("jdk/internal/foreign/") || className.starts_with("jdk/internal/invoke/")) {
    return ": jkiln does not implement the foreign linker that was incubating in JDK 17";
  }
  return "";
}

#define JKILN_UNIMPLEMENTED(name) \
  JKILN_EXPORT __attribute__((weak)) uintptr_t JVM_##name() { return throwUnimplemented("JVM_" #name); }

JKILN_UNIMPLEMENTED(AddModuleExports)
JKILN_UNIMPLEMENTED(AddModuleExportsToAll)
JKILN_UNIMPLEMENTED(AddModuleExportsToAllUnnamed)
JKILN_UNIMPLEMENTED(AddReadsModule)
JKILN_UNIMPLEMENTED(AreNestMates)
JKILN_UNIMPLEMENTED(ArrayCopy)
JKILN_UNIMPLEMENTED(AssertionStatusDirectives)
JKILN_UNIMPLEMENTED(BeforeHalt)
JKILN_UNIMPLEMENTED(CallStackWalk)
JKILN_UNIMPLEMENTED(ConstantPoolGetClassAt)
JKILN_UNIMPLEMENTED(ConstantPoolGetClassAtIfLoaded)
JKILN_UNIMPLEMENTED(ConstantPoolGetClassRefIndexAt)
JKILN_UNIMPLEMENTED(ConstantPoolGetDoubleAt)
JKILN_UNIMPLEMENTED(ConstantPoolGetFieldAt)
JKILN_UNIMPLEMENTED(ConstantPoolGetFieldAtIfLoaded)
JKILN_UNIMPLEMENTED(ConstantPoolGetFloatAt)
JKILN_UNIMPLEMENTED(ConstantPoolGetIntAt)
JKILN_UNIMPLEMENTED(ConstantPoolGetLongAt)
JKILN_UNIMPLEMENTED(ConstantPoolGetMemberRefInfoAt)
JKILN_UNIMPLEMENTED(ConstantPoolGetMethodAt)
JKILN_UNIMPLEMENTED(ConstantPoolGetMethodAtIfLoaded)
JKILN_UNIMPLEMENTED(ConstantPoolGetNameAndTypeRefIndexAt)
JKILN_UNIMPLEMENTED(ConstantPoolGetNameAndTypeRefInfoAt)
JKILN_UNIMPLEMENTED(ConstantPoolGetSize)
JKILN_UNIMPLEMENTED(ConstantPoolGetStringAt)
JKILN_UNIMPLEMENTED(ConstantPoolGetTagAt)
JKILN_UNIMPLEMENTED(ConstantPoolGetUTF8At)
JKILN_UNIMPLEMENTED(CreateThreadSnapshot)
JKILN_UNIMPLEMENTED(CurrentCarrierThread)
JKILN_UNIMPLEMENTED(CurrentThread)
JKILN_UNIMPLEMENTED(CurrentTimeMillis)
JKILN_UNIMPLEMENTED(DefineArchivedModules)
JKILN_UNIMPLEMENTED(DefineClassWithSource)
JKILN_UNIMPLEMENTED(DefineModule)
JKILN_UNIMPLEMENTED(DesiredAssertionStatus)
JKILN_UNIMPLEMENTED(DumpClassListToFile)
JKILN_UNIMPLEMENTED(DumpDynamicArchive)
JKILN_UNIMPLEMENTED(DumpThreads)
JKILN_UNIMPLEMENTED(EnsureMaterializedForStackWalk_func)
JKILN_UNIMPLEMENTED(ExpandStackFrameInfo)
JKILN_UNIMPLEMENTED(FillInStackTrace)
JKILN_UNIMPLEMENTED(FindClassFromCaller)
JKILN_UNIMPLEMENTED(FindLoadedClass)
JKILN_UNIMPLEMENTED(FindPrimitiveClass)
JKILN_UNIMPLEMENTED(FindScopedValueBindings)
JKILN_UNIMPLEMENTED(FreeMemory)
JKILN_UNIMPLEMENTED(GC)
JKILN_UNIMPLEMENTED(GetAllThreads)
JKILN_UNIMPLEMENTED(GetAndClearReferencePendingList)
JKILN_UNIMPLEMENTED(GetArrayElement)
JKILN_UNIMPLEMENTED(GetArrayLength)
JKILN_UNIMPLEMENTED(GetCDSConfigStatus)
JKILN_UNIMPLEMENTED(GetCallerClass)
JKILN_UNIMPLEMENTED(GetClassAccessFlags)
JKILN_UNIMPLEMENTED(GetClassAnnotations)
JKILN_UNIMPLEMENTED(GetClassConstantPool)
JKILN_UNIMPLEMENTED(GetClassContext)
JKILN_UNIMPLEMENTED(GetClassDeclaredConstructors)
JKILN_UNIMPLEMENTED(GetClassDeclaredFields)
JKILN_UNIMPLEMENTED(GetClassDeclaredMethods)
JKILN_UNIMPLEMENTED(GetClassFileVersion)
JKILN_UNIMPLEMENTED(GetClassInterfaces)
JKILN_UNIMPLEMENTED(GetClassModifiers)
JKILN_UNIMPLEMENTED(GetClassSignature)
JKILN_UNIMPLEMENTED(GetClassSigners)
JKILN_UNIMPLEMENTED(GetClassTypeAnnotations)
JKILN_UNIMPLEMENTED(GetDeclaredClasses)
JKILN_UNIMPLEMENTED(GetDeclaringClass)
JKILN_UNIMPLEMENTED(GetEnclosingMethodInfo)
JKILN_UNIMPLEMENTED(GetExtendedNPEMessage)
JKILN_UNIMPLEMENTED(GetFieldTypeAnnotations)
JKILN_UNIMPLEMENTED(GetInheritedAccessControlContext)
JKILN_UNIMPLEMENTED(GetMethodParameters)
JKILN_UNIMPLEMENTED(GetMethodTypeAnnotations)
JKILN_UNIMPLEMENTED(GetNanoTimeAdjustment)
JKILN_UNIMPLEMENTED(GetNestHost)
JKILN_UNIMPLEMENTED(GetNestMembers)
JKILN_UNIMPLEMENTED(GetNextThreadIdOffset)
JKILN_UNIMPLEMENTED(GetPermittedSubclasses)
JKILN_UNIMPLEMENTED(GetPrimitiveArrayElement)
JKILN_UNIMPLEMENTED(GetProperties)
JKILN_UNIMPLEMENTED(GetProtectionDomain)
JKILN_UNIMPLEMENTED(GetRandomSeedForDumping)
JKILN_UNIMPLEMENTED(GetRecordComponents)
JKILN_UNIMPLEMENTED(GetSimpleBinaryName)
JKILN_UNIMPLEMENTED(GetStackAccessControlContext)
JKILN_UNIMPLEMENTED(GetStackTrace)
JKILN_UNIMPLEMENTED(GetSystemPackage)
JKILN_UNIMPLEMENTED(GetSystemPackages)
JKILN_UNIMPLEMENTED(GetTemporaryDirectory)
JKILN_UNIMPLEMENTED(GetVmArguments)
JKILN_UNIMPLEMENTED(Halt)
JKILN_UNIMPLEMENTED(HasReferencePendingList)
JKILN_UNIMPLEMENTED(HoldsLock)
JKILN_UNIMPLEMENTED(IHashCode)
JKILN_UNIMPLEMENTED(InitAgentProperties)
JKILN_UNIMPLEMENTED(InitClassName)
JKILN_UNIMPLEMENTED(InitStackTraceElement)
JKILN_UNIMPLEMENTED(InitStackTraceElementArray)
JKILN_UNIMPLEMENTED(InitializeFromArchive)
JKILN_UNIMPLEMENTED(InternString)
JKILN_UNIMPLEMENTED(Interrupt)
JKILN_UNIMPLEMENTED(InvokeMethod)
JKILN_UNIMPLEMENTED(IsArrayClass)
JKILN_UNIMPLEMENTED(IsCDSDumpingEnabled)
JKILN_UNIMPLEMENTED(IsContainerized)
JKILN_UNIMPLEMENTED(IsContinuationsSupported)
JKILN_UNIMPLEMENTED(IsDumpingClassList)
JKILN_UNIMPLEMENTED(IsFinalizationEnabled)
JKILN_UNIMPLEMENTED(IsForeignLinkerSupported)
JKILN_UNIMPLEMENTED(IsHiddenClass)
JKILN_UNIMPLEMENTED(IsInterface)
JKILN_UNIMPLEMENTED(IsPreviewEnabled)
JKILN_UNIMPLEMENTED(IsPrimitiveClass)
JKILN_UNIMPLEMENTED(IsRecord)
JKILN_UNIMPLEMENTED(IsSharingEnabled)
JKILN_UNIMPLEMENTED(IsUseContainerSupport)
JKILN_UNIMPLEMENTED(LatestUserDefinedLoader)
JKILN_UNIMPLEMENTED(LogLambdaFormInvoker)
JKILN_UNIMPLEMENTED(LookupDefineClass)
JKILN_UNIMPLEMENTED(LookupLambdaProxyClassFromArchive)
JKILN_UNIMPLEMENTED(MaxMemory)
JKILN_UNIMPLEMENTED(MoreStackWalk)
JKILN_UNIMPLEMENTED(NeedsClassInitBarrierForCDS)
JKILN_UNIMPLEMENTED(NewArray)
JKILN_UNIMPLEMENTED(NewInstanceFromConstructor)
JKILN_UNIMPLEMENTED(NewMultiArray)
JKILN_UNIMPLEMENTED(PhantomReferenceRefersTo)

JKILN_UNIMPLEMENTED(ReferenceClear)
JKILN_UNIMPLEMENTED(ReferenceRefersTo)
JKILN_UNIMPLEMENTED(RegisterContinuationMethods)
JKILN_UNIMPLEMENTED(RegisterLambdaProxyClassForArchiving)
JKILN_UNIMPLEMENTED(ReportFinalizationComplete)
JKILN_UNIMPLEMENTED(ResumeThread)
JKILN_UNIMPLEMENTED(ScopedValueCache)
JKILN_UNIMPLEMENTED(SetArrayElement)
JKILN_UNIMPLEMENTED(SetBootLoaderUnnamedModule)
JKILN_UNIMPLEMENTED(SetClassSigners)
JKILN_UNIMPLEMENTED(SetCurrentThread)
JKILN_UNIMPLEMENTED(SetNativeThreadName)
JKILN_UNIMPLEMENTED(SetPrimitiveArrayElement)
JKILN_UNIMPLEMENTED(SetScopedValueCache)
JKILN_UNIMPLEMENTED(SetStackWalkContinuation)
JKILN_UNIMPLEMENTED(SetThreadPriority)
JKILN_UNIMPLEMENTED(Sleep)
JKILN_UNIMPLEMENTED(SleepNanos)
JKILN_UNIMPLEMENTED(StartThread)
JKILN_UNIMPLEMENTED(StopThread)
JKILN_UNIMPLEMENTED(SupportsCX8)
JKILN_UNIMPLEMENTED(SuspendThread)
JKILN_UNIMPLEMENTED(TakeVirtualThreadListToUnblock)
JKILN_UNIMPLEMENTED(TotalMemory)
JKILN_UNIMPLEMENTED(VirtualThreadDisableSuspend)
JKILN_UNIMPLEMENTED(VirtualThreadEnd)
JKILN_UNIMPLEMENTED(VirtualThreadHideFrames)
JKILN_UNIMPLEMENTED(VirtualThreadMount)
JKILN_UNIMPLEMENTED(VirtualThreadPinnedEvent)
JKILN_UNIMPLEMENTED(VirtualThreadStart)
JKILN_UNIMPLEMENTED(VirtualThreadUnmount)
JKILN_UNIMPLEMENTED(WaitForReferencePendingList)
JKILN_UNIMPLEMENTED(Yield)

}  // namespace jkiln
