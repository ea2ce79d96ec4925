/* The program of a sliced kernel: the tables that say which slots each gate reads and writes. It is
 * data and not code, so a design of any size compiles in about the same time, and the code that
 * runs it stays in the instruction cache. This text is part of every sliced kernel.
 *
 * Each warp, or a CPU's one thread, has a stream of entries for each path. An entry is a header and
 * a row of 32 operands. A port is 32 words, one for each bit: twice a slot, plus one to invert. */
#ifndef TARO_FUSION_KERNEL_PROGRAM_H
#define TARO_FUSION_KERNEL_PROGRAM_H

enum { SLOT_ZERO, SLOT_TRASH, SLOT_ACTIVE, SLOT_STOP, SLOT_BUDGET };

/* The GPU loads entries in groups of this many, and one group past a stream's end. There, an entry
 * below ENTRY_AWAIT is the last of its group that counts. */
enum { ENTRIES_AHEAD = 4 };

/* The operands of a gate are the slots a and b, then c and the result, in halves of these words.
 * The others have a slot in the place of c. */
typedef struct __attribute__((aligned(8))) {
  unsigned first, second;
} kernel_operands;

enum {
  ENTRY_END,
  ENTRY_CHECK, /* of the slot, inverted if bit 16 of `second` is set: see GATE_CHECK */
  ENTRY_STOP,
  ENTRY_JOB,   /* enabled by such a slot, for the part above that bit; its ports start at `first` */
  ENTRY_AWAIT, /* until the warp's fetches have arrived */
  ENTRY_FETCH, /* cell `first` */
  ENTRY_SPILL,
  ENTRY_TABLE, /* and up, one for each table that the program has */
};

/* A header's lowest byte is its kind. The next is how many barriers come before it on the GPU, and
 * how many of its operands count on the CPU. The high half is the number of a job. */
#define ENTRY_KIND(header) ((header)&0xff)
#define ENTRY_AMOUNT(header) ((header) >> 8 & 0xff)
#define ENTRY_JOB_NUMBER(header) ((header) >> 16)

/* The bits of a private row that are flops. The port gives each one's slot or cell, undoubled. */
typedef struct {
  unsigned row, mask, port;
} kernel_transfer;

typedef struct {
  unsigned streams[32]; /* the first entry of each */
  unsigned first_transfer, transfers;
  unsigned flop_cells; /* see tiled_path */
} kernel_path;

/* It is followed by the arrays, which start so many words from its own start. */
typedef struct {
  kernel_path paths[3];
  unsigned headers, operands, ports, transfers;
} kernel_program;

#define PROGRAM_ARRAY(program, type, name)                                                         \
  ((const type *)((const unsigned *)(program) + (program)->name))

#endif
