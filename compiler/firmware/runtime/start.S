# The entry point and the trap vector.

  .section .text.start, "ax"
  .global _start
_start:
  la sp, stack_top
  la t0, trap_vector
  csrw mtvec, t0
  call boot
  li t0, 1 << 11        # The external interrupt.
  csrw mie, t0
  csrsi mstatus, 1 << 3
sleep:
  wfi
  j sleep

# Interrupts arrive only in the loop above, which keeps nothing in registers: none need saving.
  .balign 4
trap_vector:
  csrr a0, mcause
  bgez a0, exception
  call serve_events
  mret
exception:
  la sp, stack_top
  csrr a1, mepc
  csrr a2, mtval
  call report_crash
  csrw mie, zero
  j sleep

# link_firmware replaces this empty program with a model's.
  .section .slipway.program, ""
  .balign 4
  .word 1, 0            # The ABI version, and no streams.
