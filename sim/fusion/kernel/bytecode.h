/* The bytecode of a sliced kernel: arrays that say which slots each gate reads and writes. It is
 * data and not code, so a design of any size compiles in about the same time, and the code that
 * runs it stays in the instruction cache. This text is part of every sliced kernel.
 *
 * Each warp, or a CPU's one thread, has a stream of entries for each variant. An entry is a header
 * in one array, and operands of 16 bits in another. On the CPU those of a row's gates follow each
 * other. On the GPU every entry has eight for each thread.
 *
 * A port is 32 words, one for each bit: twice a slot, plus one to invert it. */
#ifndef TARO_FUSION_KERNEL_BYTECODE_H
#define TARO_FUSION_KERNEL_BYTECODE_H

/* A step raises a flag by putting its own number into the flag's slot. Steps use two sets of those
 * in turn, so that no warp has to wait until the others have read them. */
enum { SLOT_ZERO, SLOT_TRASH, SLOT_ACTIVE, SLOT_FLAGS, MOST_FLAGS = 12 };
enum { SLOT_MEETINGS = SLOT_FLAGS + 2 * MOST_FLAGS, SLOT_MET, OWN_SLOTS }; /* see gpu_meeting.inc */

/* As in network.h, and one more: the step was given up. */
enum { RAISED_STOPS = 1, RAISED_WANTS = 2, RAISED_GIVES_UP = 1 << MOST_FLAGS };

/* The kinds of entry, and their operands. The three after ENTRY_END test a slot: the first operand,
 * inverted if the second is odd. */
enum {
  ENTRY_END,
  ENTRY_CHECK,     /* see GATE_CHECK */
  ENTRY_RAISE,     /* the flag in the third operand: see network.h */
  ENTRY_WORD_TASK, /* if the slot enables it. The second operand has twice its shape, and the last
                      two are the halves of its first port, the low one first */
  ENTRY_AWAIT,     /* the GPU's: waits until the warp's fetches have arrived */
  ENTRY_FETCH,     /* a slot, nothing, and the halves of a cell */
  ENTRY_SPILL,
  ENTRY_PATTERN, /* and up, for each pattern: the slots of the result and of the leaves */
};

/* On the GPU, a word task without outputs runs for one part: the one in the port's top bits. */
enum { TASK_PART_SHIFT = 30 };

/* A header's lowest byte is its kind. On the CPU, its high half is the number of gates in the row.
 *
 * On the GPU the kind is doubled, and one is added if each thread has a second gate, in its last
 * four operands. The high half says at how many barriers the warp first waits, and in its top bits
 * how many more it then *skips*: it arrives there, and does not wait. Level i has barrier i modulo
 * 16, and the second byte names the last before the skips. Each header is followed by a copy of the
 * next, so that one load gets both. */
#define HEADER_KIND(header) ((header)&0xff)
#define HEADER_NUMBER(header) ((header) >> 16)
enum { HEADER_SKIPS_SHIFT = 28 };

/* Where a stream starts, in each array's elements. */
typedef struct {
  unsigned header, operand;
} kernel_stream;

/* The bits of a private row that are flops. The port gives each one's place: see flop_home. */
typedef struct {
  unsigned row, mask, port;
} kernel_transfer;

/* See flop_home. */
typedef struct {
  unsigned first_transfer, transfers;
  unsigned frame_transfers; /* the first of those, whose rows the kernel's frame may use */
  unsigned turn_cells;      /* how many of the first cells take turns */
} kernel_home;

/* See tiled_variant. */
typedef struct {
  unsigned first_stream; /* one for each warp of each block */
  unsigned home, takes_turn;
} kernel_variant;

/* It is followed by the arrays, which start so many words from its own start. */
typedef struct {
  kernel_variant variants[MOST_FLAGS];
  kernel_home homes[2];
  unsigned streams, headers, operands, ports, transfers;
  unsigned held_places; /* of the other flops, in the fastest variant's home: see gpu_flops.inc */
} kernel_bytecode;

#define BYTECODE_ARRAY(bytecode, type, name)                                                       \
  ((const type *)((const unsigned *)(bytecode) + (bytecode)->name))

#endif
