/* Finds where one lane of a harness differs between the two sides. */
#ifndef TARO_VERILATOR_WITNESS_JUDGE_H
#define TARO_VERILATOR_WITNESS_JUDGE_H

#include "sim/verilator/witness/job.h"
#include "taro/compare.h"

typedef struct {
  const taro_witness *witness;
  const char *text;
  size_t text_size;
} judged_side;

typedef struct {
  const test *test;
  taro_lane lane; /* ours */
  int status;     /* of Verilator's process */
  judged_side ours, theirs;
} judged_lane;

/* Whether the ports agree in all evals that both sides have made. If not, they first differ in one
 * from `*first` up to `*end`, counted from 0. */
bool judge_marks(const taro_witness *ours, const taro_witness *theirs, uint64_t *first,
                 uint64_t *end);

/* Each returns whether the sides agree, and else fills in the difference. */
bool judge_shown_evals(const design *d, const taro_witness *ours, const taro_witness *theirs,
                       taro_difference *out);
bool judge_text_and_ending(const judged_lane *l, taro_difference *out);

/* The bytes that a witness takes to show one eval. */
size_t judge_eval_bytes(const design *d);

#endif
