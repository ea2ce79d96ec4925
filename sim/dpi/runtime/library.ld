/* Adds to the linker's own script, for a library. */

/* Each lane runs these, and not the loader. */
SECTIONS {
  .constructors : {
    HIDDEN(runtime_first_constructor = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
    KEEP(*(EXCLUDE_FILE(*crtbegin*.o) .init_array))
    HIDDEN(runtime_constructors_end = .);
    HIDDEN(runtime_first_destructor = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
    KEEP(*(EXCLUDE_FILE(*crtbegin*.o) .fini_array))
    HIDDEN(runtime_destructors_end = .);
  }
  .constants : { *(.data.rel.ro .data.rel.ro.*) } /* before .variables can take them */
} INSERT BEFORE .data.rel.ro;

/* The C++ library has 10 KiB of variables once a stream is used, and most calls touch none. They
 * have pages of their own, and are swapped only if a lane faults on them: see copies.h. */
SECTIONS {
  .cold ALIGN(CONSTANT(MAXPAGESIZE)) : {
    *libstdc++.a:*(.data .data.*)
    *libstdc++.a:*(.bss .bss.*)
  }
  . = ALIGN(CONSTANT(MAXPAGESIZE));

/* A write past the variables must crash, and not reach bytes that lanes share. So the variables end
 * with a page, and the loader makes the gap before the fence inaccessible. */
  HIDDEN(runtime_grain = MAX(ALIGNOF(.variables), ALIGNOF(.zeroed)));
  HIDDEN(runtime_bytes = ALIGN(SIZEOF(.variables), runtime_grain) +
                         ALIGN(SIZEOF(.zeroed), runtime_grain));
  . = ALIGN(. + runtime_bytes, CONSTANT(MAXPAGESIZE)) - runtime_bytes;
  .variables : { *(.data .data.* .tm_clone_table .ldata .ldata.*) }
} INSERT AFTER .data;

SECTIONS {
  .zeroed : { *(.bss .bss.*) *(COMMON) *(.lbss .lbss.* LARGE_COMMON) }
  .fence . + 1M : { KEEP(*(.fence)) }
} INSERT AFTER .bss;
