#include "cpu/context_switch.hpp"

// A switch ends in a jump, not a return, since the processor would predict a return to the side
// that has just been left.
asm(R"(
  .pushsection .text
  .macro sheaf_function name
    .globl \name
    .hidden \name
    .type \name, @function
    .p2align 4
    \name:
  .endm
  .macro sheaf_each instruction, registers:vararg
    .irp saved, \registers
      \instruction %\saved
    .endr
  .endm

sheaf_function sheaf_start_context
  .cfi_startproc
  .cfi_undefined rip
  sheaf_each pushq, rbp, rbx, r12, r13, r14, r15
  movq %rsp, (%r8)
  movq %r8, %rbx
  movq %rcx, %rsp
  xorl %ebp, %ebp
  callq *%rdx
  movq (%rbx), %rsp
  sheaf_each popq, r15, r14, r13, r12, rbx, rbp
  retq
  .cfi_endproc

sheaf_function sheaf_switch_context
  sheaf_each pushq, rbp, rbx, r12, r13, r14, r15
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  jmp sheaf_continue_context

sheaf_function sheaf_continue_context
  sheaf_each popq, r15, r14, r13, r12, rbx, rbp
  popq %rax
  jmpq *%rax
  .popsection
)");
