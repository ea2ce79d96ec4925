/* A puzzle's decision diagram, ready to be drawn from many times. Each stage has the projection of
 * the solutions onto its own variables and the earlier ones. A draw goes down it, and takes each
 * branch as often as the solutions behind it say. */
#ifndef TARO_SOLVE_HOST_SAMPLER_H
#define TARO_SOLVE_HOST_SAMPLER_H

#include "sim/solve/valuation.h"

typedef struct {
  enum { SAMPLER_READY, SAMPLER_NO_SOLUTION, SAMPLER_TOO_LARGE } status;
  struct sampler_node *nodes; /* stb_ds; the first two are the constants */
  uint32_t *roots;            /* stb_ds: for each stage, those of its choices, or else its own */
  uint32_t *stages;           /* see puzzle_assign_stages */
  uint64_t stamp;
} sampler;

sampler *sampler_create(const puzzle *z, int64_t effort);
void sampler_destroy(sampler *s);
size_t sampler_bytes(const sampler *s);

/* Sets the leaves of a valuation of an equal puzzle. */
void sampler_draw(sampler *s, valuation *v, chance *c);

/* For a puzzle of one leaf and no dist. */
void sampler_draw_words(sampler *s, uint64_t *words, uint32_t width, chance *c);

#endif
