/* A step in sliced form: its states as flops, its logic as LUTs, and word tasks for the rest. */
#ifndef TARO_SLICE_SLICE_H
#define TARO_SLICE_SLICE_H

#include "sim/slice/pattern.h"
#include "sim/slice/word_tasks.h"

/* The bits of a state are consecutive flops, and so are those of a memory that has any, word after
 * word. The count of records is a state without flops: the word tasks that append keep it. Arrays
 * are stb_ds arrays. */
typedef struct {
  uint32_t *state_flops, *memory_flops; /* the first of each, or NO_INDEX */
  uint32_t flop_count;
  word_task *tasks;
  pattern *patterns;
  disguise *disguises; /* NULL unless it is shallow */
  /* Swept, mapped and grouped: the step's variants, and perhaps an out-of-reset version of the
   * busiest, which gives way to it where its check fails. */
  network variants[MOST_VARIANTS + 1];
  uint32_t variant_count;
  uint32_t fastest; /* the busiest, or its out-of-reset version */
} sliced_step;

static inline const disguise *slice_disguise(const sliced_step *s, uint32_t guest, uint32_t host) {
  return &s->disguises[host * array_count(s->patterns) + guest];
}

/* With `shallow`, as for a GPU, where each level costs a barrier, it spends gates to have fewer
 * levels. */
sliced_step slice_step(const step *s, bool shallow);
void slice_destroy(sliced_step *sliced);

/* A pass of slice_step: adds the variant's word tasks, and its network, not yet swept. */
void slice_blast(const step *s, uint32_t variant, bool shallow, sliced_step *into);

#endif
