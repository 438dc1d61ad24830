/* The memory of qemu's mps2-an386 board. The frame stands apart, so that .text is the code alone. */
ENTRY(reset)
SECTIONS
{
    .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }
    .frame : { *(.frame) }
    .bss 0x20000000 : { *(.bss*) }
    stack_top = 0x20400000;
}
