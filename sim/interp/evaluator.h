/* Computes the expressions of a procedure. It differs from demand.h, the reference, in two ways.
 * Values of up to 64 bits are machine words. And a leaf may be *unknown*, which makes all that
 * depends on it unknown. */
#ifndef TARO_INTERP_EVALUATOR_H
#define TARO_INTERP_EVALUATOR_H

#include "sim/interp/image.h"
#include "sim/netlist/evaluate.h"

/* Says whether a state, an input, the seed or a read is unknown. A read comes with its address,
 * which is below the depth, or with NULL if that is unknown itself. */
typedef bool evaluator_probe(void *context, const node *x, const uint64_t *address);

typedef struct {
  uint64_t stamp;
  uint64_t value; /* of a wide node: UINT64_MAX if it is larger */
  mpz_t wide;     /* the value of a node of more than 64 bits */
  bool is_unknown, has_wide;
} evaluator_term;

typedef struct {
  /* What the leaves read. Call evaluator_forget after changing any of it. */
  image *image;
  const uint32_t *const *inputs; /* a NULL array or item reads as zero */
  uint64_t seed, tick;
  evaluator_probe *probe; /* NULL if all is known */
  void *context;

  /* Set when such a leaf is evaluated. `read_inputs` may be NULL. */
  bool read_seed;
  bool *read_inputs;

  const netlist *netlist;
  evaluator_term *terms; /* one for each node */
  uint64_t epoch;        /* a term with an earlier stamp is stale */
  node_id *wide_nodes, *stack;
  mpz_t scratch[4];
} evaluator;

void evaluator_start(evaluator *e, const netlist *n);
void evaluator_end(evaluator *e);

/* Makes every value stale. Until then they stand, even if the image changes. */
static inline void evaluator_forget(evaluator *e) {
  e->epoch++;
}

void evaluator_compute(evaluator *e, node_id id);

static inline const evaluator_term *evaluator_get(evaluator *e, node_id id) {
  if (e->terms[id].stamp < e->epoch)
    evaluator_compute(e, id);
  return &e->terms[id];
}

/* Appends the limbs of a node to an stb_ds array. */
void evaluator_append(evaluator *e, node_id id, uint32_t **limbs);

#endif
