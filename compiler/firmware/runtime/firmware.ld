/* The control core's memory, without the mailbox at its end. The driver zeroes .bss as it loads. */
MEMORY { control (rwx) : ORIGIN = 0x00100000, LENGTH = 0x3C000 }
ENTRY(_start)

SECTIONS {
  .text : { KEEP(*(.text.start)) *(.text*) *(.rodata* .srodata*) } > control
  .data : { *(.data* .sdata*) } > control
  .bss : { *(.sbss* .bss* COMMON) } > control
  stack_top = ORIGIN(control) + LENGTH(control);
  .slipway.program 0 : { KEEP(*(.slipway.program)) }
}
