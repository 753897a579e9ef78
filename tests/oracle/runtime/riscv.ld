ENTRY(_start)
PHDRS { all PT_LOAD; tls PT_TLS; }
SECTIONS {
  . = 0x10000;
  .text : { *(.text .text.*) } :all
  .data : ALIGN(16) { *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*) } :all
  .listed : { listed_start = .; KEEP(*(.listed)) listed_end = .; } :all
  .tdata : ALIGN(64) { *(.tdata .tdata.*) } :all :tls
  .tbss : { *(.tbss .tbss.*) } :all :tls
  __tls_start = ADDR(.tdata);
  .bss : ALIGN(16) {
    /* The linker gives .tbss no room of its own. */
    . += SIZEOF(.tbss) + 64;
    *(.sbss .sbss.* .bss .bss.* COMMON)
  } :all
  /DISCARD/ : { *(.eh_frame .gcc_except_table .gcc_except_table.*) }
}
