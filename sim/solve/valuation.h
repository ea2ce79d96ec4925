/* A value for each node of a puzzle. */
#ifndef TARO_SOLVE_VALUATION_H
#define TARO_SOLVE_VALUATION_H

#include "sim/netlist/evaluate.h"
#include "sim/solve/amount.h"
#include "sim/solve/puzzle.h"

typedef struct {
  const puzzle *of;
  uint32_t *offsets; /* of each node's words, and of their end */
  uint64_t *words;   /* with zeros above each width */
  /* For each memory, an stb_ds array of its words. Where that or this is NULL, a read gives 0. */
  uint32_t *const *tables;
} valuation;

/* Constants have their values, and all else is zero. */
valuation valuation_create(const puzzle *z);
void valuation_destroy(valuation *v);

static inline uint64_t *valuation_words(const valuation *v, node_id id) {
  return v->words + v->offsets[id];
}

static inline size_t valuation_bytes(const valuation *v, node_id id) {
  return (v->offsets[id + 1] - v->offsets[id]) * sizeof *v->words;
}

static inline bool valuation_bit(const valuation *v, node_id id, uint32_t bit) {
  return valuation_words(v, id)[bit / 64] >> bit % 64 & 1;
}

static inline void words_set_bit(uint64_t *words, uint32_t bit, bool value) {
  words[bit / 64] = (words[bit / 64] & ~(UINT64_C(1) << bit % 64)) | (uint64_t)value << bit % 64;
}

void words_randomize(uint64_t *words, uint32_t width, chance *c);

/* From the values that its arguments have now. */
void valuation_compute(valuation *v, node_id id);
void valuation_compute_all(valuation *v);

/* Whether each of an stb_ds array of nodes is 1. It computes them, up to the first that is not. */
bool valuation_satisfies(valuation *v, const node_id *required);

/* `view` must not be changed or cleared. */
mpz_srcptr valuation_view(const valuation *v, node_id id, mpz_ptr view);

/* Sets `size` to how many values an item has, if it has any. */
void valuation_item_size(const valuation *v, const dist_item *item, mpz_ptr size);

/* The weight of each of the choice's values, or of all of them together. */
amount valuation_weight(const valuation *v, const puzzle_choice *choice, bool of_all);

#endif
