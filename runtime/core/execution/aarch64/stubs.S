// The stubs of runtime/core/execution/stubs.h. x8, x16, x17 and x19 carry no argument, so they serve as scratch.

  .text

  // Offsets in Registers and Transfer.
  .set FLOATS, 192
  .set RESULT, 256
  .set TARGET, 264
  .set STACK_POINTER, 272
  .set RECORD, 288

.macro LABEL name
  .globl \name
  .hidden \name
\name:
.endm

.macro FUNCTION name
  .p2align 4
  .type \name, %function
  LABEL \name
  .cfi_startproc
.endm

.macro END name
  .cfi_endproc
  .size \name, . - \name
.endm

.macro DESCRIBE_FRAME
  .cfi_def_cfa x29, 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
.endm

.macro PUSH_FRAME
  stp x29, x30, [sp, -16]!
  mov x29, sp
  DESCRIBE_FRAME
.endm

// `move` is ldp or stp, and `base` the address of a Registers.
.macro INTEGER_ARGUMENTS move, base
  \move x20, x21, [\base, 0]
  \move x22, x23, [\base, 16]
  \move x24, x25, [\base, 32]
  \move x26, x27, [\base, 48]
  \move x28, x0, [\base, 64]
  \move x1, x2, [\base, 80]
  \move x3, x4, [\base, 96]
  \move x5, x6, [\base, 112]
  \move x7, x10, [\base, 128]
  \move x11, x12, [\base, 144]
  \move x13, x14, [\base, 160]
  \move x9, x15, [\base, 176]
.endm

.macro FLOAT_ARGUMENTS move, base
  \move d0, d1, [\base, FLOATS]
  \move d2, d3, [\base, FLOATS + 16]
  \move d4, d5, [\base, FLOATS + 32]
  \move d6, d7, [\base, FLOATS + 48]
.endm

// Calls `function` with the Transfer at the stack pointer, then goes on as that says.
.macro CALL_AND_CONTINUE function
  str xzr, [sp, TARGET]
  mov x0, sp
  bl \function
  ldp x0, x16, [sp, RESULT]
  fmov d0, x0
  cbnz x16, .Ljump\@
  mov sp, x29
  ldp x29, x30, [sp], 16
  ret
.Ljump\@:
  ldr x20, [sp]
  ldp x17, x29, [sp, STACK_POINTER]
  mov sp, x17
  br x16
.endm

FUNCTION jkilnInterpreterEntry
  PUSH_FRAME
  sub sp, sp, RECORD
  INTEGER_ARGUMENTS stp, sp
  FLOAT_ARGUMENTS stp, sp
  CALL_AND_CONTINUE jkilnOnInterpreterCall
END jkilnInterpreterEntry

FUNCTION jkilnRuntimeEntry
  PUSH_FRAME
  sub sp, sp, RECORD
  INTEGER_ARGUMENTS stp, sp
  CALL_AND_CONTINUE jkilnOnRuntimeCall
END jkilnRuntimeEntry

FUNCTION jkilnUnwindEntry
  PUSH_FRAME
  sub sp, sp, RECORD
  str x20, [sp]
  CALL_AND_CONTINUE jkilnOnUnwind
END jkilnUnwindEntry

FUNCTION jkilnDivertedReturn
  // Undo the return, so that the frame looks as it did during the call.
  adr x30, jkilnDivertedReturn
  PUSH_FRAME
  sub sp, sp, RECORD
  str x0, [sp]
  str d0, [sp, FLOATS]
  CALL_AND_CONTINUE jkilnOnDivertedReturn
END jkilnDivertedReturn

FUNCTION jkilnResumeEntry
  DESCRIBE_FRAME
  sub sp, sp, RECORD
  stp x20, x0, [sp]
  CALL_AND_CONTINUE jkilnOnResume
END jkilnResumeEntry

FUNCTION jkilnThawEntry
  PUSH_FRAME
  sub sp, sp, x22
  bl .LexitToThaw
  brk 0
.LexitToThaw:
  PUSH_FRAME
  sub sp, sp, RECORD
  str x20, [sp]
  str x23, [sp, 24]
  CALL_AND_CONTINUE jkilnOnThaw
END jkilnThawEntry

  // What jkilnEnterCompiled keeps below its frame pointer: its first argument, and all that C++ expects to
  // survive a call.
  .set REGISTERS, -160

.macro CALLEE_SAVED move
  \move x19, x20, [x29, -16]
  \move x21, x22, [x29, -32]
  \move x23, x24, [x29, -48]
  \move x25, x26, [x29, -64]
  \move x27, x28, [x29, -80]
  \move d8, d9, [x29, -96]
  \move d10, d11, [x29, -112]
  \move d12, d13, [x29, -128]
  \move d14, d15, [x29, -144]
.endm

FUNCTION jkilnEnterCompiled
  PUSH_FRAME
  str x0, [sp, REGISTERS]!
  CALLEE_SAVED stp
  mov x19, x0
  mov x16, x1
  cbnz x3, .LcopyStackArguments
.LloadRegisters:
  INTEGER_ARGUMENTS ldp, x19
  FLOAT_ARGUMENTS ldp, x19
  blr x16
LABEL jkilnEnterReturned
  mov w1, 1
.Lleave:
  ldur x2, [x29, REGISTERS]
  str x0, [x2]
  str d0, [x2, FLOATS]
  mov w0, w1
  CALLEE_SAVED ldp
  mov sp, x29
  ldp x29, x30, [sp], 16
  ret
LABEL jkilnEnterAbandoned
  mov w1, 0
  b .Lleave
.LcopyStackArguments:
  // An odd count needs padding, to keep the stack aligned to 16 bytes.
  sub x8, sp, x3, lsl 3
  and sp, x8, -16
.LcopyNext:
  subs x3, x3, 1
  ldr x8, [x2, x3, lsl 3]
  str x8, [sp, x3, lsl 3]
  b.ne .LcopyNext
  b .LloadRegisters
END jkilnEnterCompiled

  // The offset in CRegisters, of runtime/services/foreign/places.h.
  .set C_FLOATS, 80

FUNCTION jkilnCallC
  PUSH_FRAME
  str x0, [sp, -16]!
  mov x17, x0
  mov x16, x1
  sub x8, sp, x3, lsl 3
  and sp, x8, -16
.LcopyNextForC:
  cbz x3, .LloadForC
  sub x3, x3, 1
  ldr x8, [x2, x3, lsl 3]
  str x8, [sp, x3, lsl 3]
  b .LcopyNextForC
.LloadForC:
  ldp x0, x1, [x17]
  ldp x2, x3, [x17, 16]
  ldp x4, x5, [x17, 32]
  ldp x6, x7, [x17, 48]
  ldr x8, [x17, 64]
  ldp d0, d1, [x17, C_FLOATS]
  ldp d2, d3, [x17, C_FLOATS + 16]
  ldp d4, d5, [x17, C_FLOATS + 32]
  ldp d6, d7, [x17, C_FLOATS + 48]
  blr x16
  ldur x17, [x29, -16]
  stp x0, x1, [x17]
  stp d0, d1, [x17, C_FLOATS]
  stp d2, d3, [x17, C_FLOATS + 16]
  mov sp, x29
  ldp x29, x30, [sp], 16
  ret
END jkilnCallC

  // The distance from a trampoline to its cell, and the size of each.
  .set TO_CELL, 65536
  .set TRAMPOLINE, 32

FUNCTION jkilnUpcallTrampoline
.Ltrampoline:
  adr x17, .Ltrampoline + TO_CELL
  ldr x16, [x17]
  br x16
  .org .Ltrampoline + TRAMPOLINE
END jkilnUpcallTrampoline

FUNCTION jkilnUpcallEntry
  PUSH_FRAME
  sub sp, sp, C_FLOATS + 64
  stp x0, x1, [sp]
  stp x2, x3, [sp, 16]
  stp x4, x5, [sp, 32]
  stp x6, x7, [sp, 48]
  str x8, [sp, 64]
  stp d0, d1, [sp, C_FLOATS]
  stp d2, d3, [sp, C_FLOATS + 16]
  stp d4, d5, [sp, C_FLOATS + 32]
  stp d6, d7, [sp, C_FLOATS + 48]
  ldp x16, x0, [x17, 8]
  mov x1, sp
  add x2, x29, 16
  blr x16
  ldp x0, x1, [sp]
  ldp d0, d1, [sp, C_FLOATS]
  ldp d2, d3, [sp, C_FLOATS + 16]
  mov sp, x29
  ldp x29, x30, [sp], 16
  ret
END jkilnUpcallEntry

  .section .note.GNU-stack, "", %progbits
