/* The generated part of a kernel, written with the macros of kernel/cpu_prelude.inc and
 * gpu_prelude.inc.
 *
 * A one-bit value is a `bit` and any other is a `word`. State i is named s<i> and node i, v<i>. */
#ifndef TARO_FUSION_EMIT_H
#define TARO_FUSION_EMIT_H

#include "sim/partition/plan.h"

typedef struct {
  const plan *plan;
  const netlist *logic;
  FILE *stream;
  bool *clean;      /* of each node: whether a user needs the bits above its width to be zero */
  bool *escapes;    /* whether it is used outside the branch that computes it */
  bool *addresses;  /* whether the address of a read depends on it */
  const span *part; /* the partition that is being written */
  /* Two entries for each node, for v<i> and s<i>: the partition in which that name is in scope. It
   * is itself NULL for a fused variant, whose states are all at hand. */
  const span **held;
  size_t *loaded;     /* the entries that loads have set, in their order, as an stb_ds array */
  int depth;          /* of indentation */
  uint32_t arguments; /* how many of word_task.arguments have been used */
  arena arena;
} emitter;

/* Indents the lines between one that ends with '{' and one that starts with '}'. */
void emit_line(emitter *e, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes the function `advance(place p)`, which takes steps until one of the tile's active lanes
 * stops, and at least one. With `serves_reads`, it calls serve_read of gpu_reads.inc between them.
 *
 * Where the partitions are many, they come in pieces of about `piece_size` actions, and that
 * function starts a last piece. Returns kernel_source.starts. */
size_t *emit_variants(const plan *first, uint32_t piece_size, bool serves_reads, FILE *stream);

/* Writes the generated part of a sliced kernel: see kernel/cpu_sliced.inc and gpu_sliced.inc. */
void emit_word_tasks(const plan *p, FILE *stream);

void emit_find_clean(emitter *e);
void emit_find_escapes(emitter *e);
void emit_compute(emitter *e, node_id id);

/* A partition. A branch loads what only it uses, and stores what it computes. */
void emit_actions(emitter *e, const span *part);

/* Declares s<index>, with the value in its row. */
void emit_load_state(emitter *e, uint32_t index);

/* Puts a value into a state's row, in the active lanes. */
void emit_keep(emitter *e, uint32_t state_index, const char *value);

/* The value in a row, in its own type. */
const char *emit_loaded(emitter *e, uint32_t row, uint32_t width);

/* Writes that have one enable. */
void emit_writes(emitter *e, const action *first, const action *end);

/* The node as an operand: in its own type, or as a word. */
const char *emit_name(emitter *e, node_id id);
const char *emit_word(emitter *e, node_id id);

/* A word, which holds a value of this width, in that value's own type. */
const char *emit_from_word(emitter *e, const char *word, uint32_t width);

/* Where a memory starts, or its index if it is paged. Ask once for each read or write. */
const char *emit_memory(emitter *e, uint32_t memory_index);

/* The arguments that name a word of a paged memory. */
const char *emit_page_word(emitter *e, uint32_t memory_index, node_id address);

/* The expression that computes a node other than a wide operation. */
const char *emit_expression(emitter *e, node_id id);

/* A user's name as a comment, which nothing in the name can end. */
const char *emit_comment(emitter *e, const char *name);

#endif
