// The stubs of runtime/core/execution/stubs.h.

  .intel_syntax noprefix
  .text

  // Offsets in Registers and Transfer.
  .set FLOATS, 192
  .set RESULT, 256
  .set TARGET, 264
  .set STACK_POINTER, 272
  .set FRAME_POINTER, 280
  .set RECORD, 288

.macro LABEL name
  .globl \name
  .hidden \name
\name:
.endm

.macro FUNCTION name
  .p2align 4
  .type \name, @function
  LABEL \name
  .cfi_startproc
.endm

.macro END name
  .cfi_endproc
  .size \name, . - \name
.endm

.macro DESCRIBE_FRAME
  .cfi_def_cfa rbp, 16
  .cfi_offset rbp, -16
.endm

.macro PUSH_FRAME
  push rbp
  mov rbp, rsp
  DESCRIBE_FRAME
.endm

.macro SAVE_INTEGER_ARGUMENTS
  .set .Loffset, 0
  .irp register, r12, r13, r14, r15, rdi, rsi, rdx, rcx, r8, r9, r11, rax
    mov [rsp + .Loffset], \register
    .set .Loffset, .Loffset + 8
  .endr
.endm

// With the Transfer at the stack pointer, and its target in rcx.
.macro JUMP_TO_TARGET
  mov r12, [rsp]
  mov rbp, [rsp + FRAME_POINTER]
  mov rsp, [rsp + STACK_POINTER]
  jmp rcx
.endm

// Calls `function` with the Transfer at the stack pointer, then goes on as that says.
.macro CALL_AND_CONTINUE function
  mov qword ptr [rsp + TARGET], 0
  mov rdi, rsp
  call \function
  mov rax, [rsp + RESULT]
  movq xmm0, rax
  mov rcx, [rsp + TARGET]
  test rcx, rcx
  jnz .Ljump\@
  leave
  ret
.Ljump\@:
  JUMP_TO_TARGET
.endm

FUNCTION jkilnInterpreterEntry
  PUSH_FRAME
  sub rsp, RECORD
  SAVE_INTEGER_ARGUMENTS
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7
    movsd qword ptr [rsp + FLOATS + 8 * \index], xmm\index
  .endr
  CALL_AND_CONTINUE jkilnOnInterpreterCall
END jkilnInterpreterEntry

FUNCTION jkilnRuntimeEntry
  PUSH_FRAME
  sub rsp, RECORD
  SAVE_INTEGER_ARGUMENTS
  CALL_AND_CONTINUE jkilnOnRuntimeCall
END jkilnRuntimeEntry

  // Below the Transfer: ymm0 to ymm15.
  .set VECTORS, 512

.macro SAVE_INTEGER register, offset
  mov [rsp + VECTORS + \offset], \register
.endm

.macro LOAD_INTEGER register, offset
  mov \register, [rsp + VECTORS + \offset]
.endm

// The order is that of kSavedIntegers in saved_registers.h.
.macro EACH_INTEGER action
  .set .Loffset, 0
  .irp register, rdi, rsi, rdx, rcx, rbx, r8, r9, r10, r12, r13, r14, r15, rax
    \action \register, .Loffset
    .set .Loffset, .Loffset + 8
  .endr
.endm

.macro SAVE_VECTORS move, kind
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \move [rsp + 32 * \index], \kind\index
  .endr
.endm

.macro LOAD_VECTORS move, kind
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \move \kind\index, [rsp + 32 * \index]
  .endr
.endm

.macro PRESERVING_ENTRY name, hasAvx
FUNCTION \name
  PUSH_FRAME
  sub rsp, RECORD + VECTORS
  EACH_INTEGER SAVE_INTEGER
  .if \hasAvx
    SAVE_VECTORS vmovups, ymm
    vzeroupper
  .else
    SAVE_VECTORS movups, xmm
  .endif
  lea rdi, [rsp + VECTORS]
  mov qword ptr [rdi + TARGET], 0
  call jkilnOnPreservingCall
  mov rcx, [rsp + VECTORS + TARGET]
  test rcx, rcx
  jnz .Ljump\@
  EACH_INTEGER LOAD_INTEGER
  .if \hasAvx
    // Writing upper halves, even with zeros, would slow all SSE code until the next vzeroupper.
    vxorps xmm0, xmm0, xmm0
    .irp index, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
      vorps xmm0, xmm0, [rsp + 32 * \index + 16]
    .endr
    vptest xmm0, xmm0
    jz .Lnarrow\@
    LOAD_VECTORS vmovups, ymm
    leave
    ret
  .endif
.Lnarrow\@:
  LOAD_VECTORS movups, xmm
  leave
  ret
.Ljump\@:
  add rsp, VECTORS
  mov rax, [rsp + RESULT]
  JUMP_TO_TARGET
END \name
.endm

PRESERVING_ENTRY jkilnPreservingEntrySse, 0
PRESERVING_ENTRY jkilnPreservingEntryAvx, 1

FUNCTION jkilnUnwindEntry
  PUSH_FRAME
  sub rsp, RECORD
  mov [rsp], r12
  CALL_AND_CONTINUE jkilnOnUnwind
END jkilnUnwindEntry

FUNCTION jkilnDivertedReturn
  // Undo the return, so that the frame looks as it did during the call.
  lea rcx, [rip + jkilnDivertedReturn]
  push rcx
  PUSH_FRAME
  sub rsp, RECORD
  mov [rsp], rax
  movsd qword ptr [rsp + FLOATS], xmm0
  CALL_AND_CONTINUE jkilnOnDivertedReturn
END jkilnDivertedReturn

FUNCTION jkilnResumeEntry
  DESCRIBE_FRAME
  sub rsp, RECORD
  mov [rsp], r12
  mov [rsp + 8], rax
  CALL_AND_CONTINUE jkilnOnResume
END jkilnResumeEntry

FUNCTION jkilnThawEntry
  PUSH_FRAME
  sub rsp, r14
  call .LexitToThaw
  ud2
.LexitToThaw:
  PUSH_FRAME
  sub rsp, RECORD
  mov [rsp], r12
  mov [rsp + 24], r15
  CALL_AND_CONTINUE jkilnOnThaw
END jkilnThawEntry

  // Where jkilnEnterCompiled keeps its first argument, from the frame pointer.
  .set REGISTERS, -48

FUNCTION jkilnEnterCompiled
  PUSH_FRAME
  .irp register, rbx, r12, r13, r14, r15, rdi
    push \register
  .endr
  mov rbx, rdi
  mov r10, rsi
  test rcx, rcx
  jnz .LpushStackArguments
.LloadRegisters:
  .set .Loffset, 0
  .irp register, r12, r13, r14, r15, rdi, rsi, rdx, rcx, r8, r9, r11, rax
    mov \register, [rbx + .Loffset]
    .set .Loffset, .Loffset + 8
  .endr
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7
    movsd xmm\index, qword ptr [rbx + FLOATS + 8 * \index]
  .endr
  call r10
LABEL jkilnEnterReturned
  mov ecx, 1
.Lleave:
  lea rsp, [rbp + REGISTERS]
  pop rdi
  mov [rdi], rax
  movsd qword ptr [rdi + FLOATS], xmm0
  mov eax, ecx
  .irp register, r15, r14, r13, r12, rbx, rbp
    pop \register
  .endr
  ret
LABEL jkilnEnterAbandoned
  xor ecx, ecx
  jmp .Lleave
.LpushStackArguments:
  // An odd count needs padding, to keep the stack aligned to 16 bytes.
  test cl, 1
  jz .LpushNext
  push rax
.LpushNext:
  push qword ptr [rdx + 8 * rcx - 8]
  dec rcx
  jnz .LpushNext
  jmp .LloadRegisters
END jkilnEnterCompiled

  // The offset in CRegisters, of runtime/services/foreign/places.h.
  .set C_FLOATS, 80

FUNCTION jkilnCallC
  PUSH_FRAME
  push rbx
  .cfi_offset rbx, -24
  mov rbx, rdi
  mov r11, rsi
  test cl, 1
  jnz .LpushNextForC
  push rax
.LpushNextForC:
  sub rcx, 1
  jc .LloadForC
  push qword ptr [rdx + 8 * rcx]
  jmp .LpushNextForC
.LloadForC:
  mov rax, [rbx]
  mov rcx, [rbx + 8]
  mov rdx, [rbx + 16]
  mov rsi, [rbx + 48]
  mov rdi, [rbx + 56]
  mov r8, [rbx + 64]
  mov r9, [rbx + 72]
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7
    movsd xmm\index, qword ptr [rbx + C_FLOATS + 8 * \index]
  .endr
  call r11
  mov [rbx], rax
  mov [rbx + 16], rdx
  movsd qword ptr [rbx + C_FLOATS], xmm0
  movsd qword ptr [rbx + C_FLOATS + 8], xmm1
  mov rbx, [rbp - 8]
  leave
  ret
END jkilnCallC

  // The distance from a trampoline to its cell, and the size of each.
  .set TO_CELL, 65536
  .set TRAMPOLINE, 32

FUNCTION jkilnUpcallTrampoline
.Ltrampoline:
  lea r10, [rip + .Ltrampoline + TO_CELL]
  jmp [r10]
  .org .Ltrampoline + TRAMPOLINE, 0xcc
END jkilnUpcallTrampoline

FUNCTION jkilnUpcallEntry
  PUSH_FRAME
  sub rsp, C_FLOATS + 64
  mov [rsp + 8], rcx
  mov [rsp + 16], rdx
  mov [rsp + 48], rsi
  mov [rsp + 56], rdi
  mov [rsp + 64], r8
  mov [rsp + 72], r9
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7
    movsd qword ptr [rsp + C_FLOATS + 8 * \index], xmm\index
  .endr
  mov rdi, [r10 + 16]
  mov rsi, rsp
  lea rdx, [rbp + 16]
  call [r10 + 8]
  mov rax, [rsp]
  mov rdx, [rsp + 16]
  movsd xmm0, qword ptr [rsp + C_FLOATS]
  movsd xmm1, qword ptr [rsp + C_FLOATS + 8]
  leave
  ret
END jkilnUpcallEntry

  .section .note.GNU-stack, "", @progbits
