/* Word tasks: the parts of a sliced step that stay in word form. They are memory ports, the
 * window's buffers, and arithmetic that would take too many gates.
 *
 * Their inputs and outputs pass through *ports* of 32 bits, each of which costs one transpose. */
#ifndef TARO_SLICE_WORD_TASKS_H
#define TARO_SLICE_WORD_TASKS_H

#include "sim/step/step.h"

/* A value in one port. It starts at bit `at`, counted over all the ports. */
typedef struct {
  node_id node;
  uint32_t at;
} task_field;

typedef struct {
  task_field *fields;
  uint32_t ports;
} task_side;

typedef struct {
  node_id node;
  bool level;
} task_condition;

/* Arrays are stb_ds arrays. A word task either reads and computes, or writes. */
typedef struct {
  node_id *nodes;   /* what it computes, in order */
  uint32_t *writes; /* in order; a write of records has no address, but appends */
  task_side in, out;
  task_condition *conditions; /* a lane needs the outputs only if it meets them all */
  uint32_t *after;            /* word tasks that must run first, as reads before a write */
  /* The plan fills these two: see sim/partition/sliced/task_shapes.c. */
  uint32_t shape; /* numbered in order of first use; NO_INDEX if it never runs */
  /* For each offset and read, and then each write: the offset, the start of the memory, or its
   * index if it is paged. The window's buffers have no entry. */
  uint32_t *arguments;
} word_task;

typedef struct {
  bool *is_needed;   /* of each node: whether the variant uses it */
  uint32_t *task_of; /* of each node: the word task that computes it, or NO_INDEX if gates do */
} task_map;

/* Appends the variant's word tasks. A memory with `first_flops` other than NO_INDEX needs none. */
task_map word_tasks_find(const step *s, uint32_t variant, const uint32_t *first_flops,
                         word_task **tasks, arena *a);

bool word_task_is_paged(const step *s, const word_task *task);

/* An *offset* is a constant that a task adds on its way to a read, as for each byte of a bus. Given
 * such a sum, this returns its other operand, and else NO_NODE. */
node_id word_task_offset_base(const netlist *n, const word_task *task, node_id id);

void word_tasks_destroy(word_task *tasks);

#endif
