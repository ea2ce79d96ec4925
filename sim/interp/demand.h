/* The values of one lane's nodes, each computed when it is first asked for. The reference
 * interpreter reads and changes an image through this. */
#ifndef TARO_INTERP_DEMAND_H
#define TARO_INTERP_DEMAND_H

#include "sim/interp/image.h"
#include "sim/netlist/evaluate.h"

typedef struct {
  /* What the leaves read. Call demand_forget after changing any of it. */
  image *image;
  const uint32_t *const *inputs; /* a NULL array or item reads as zero */
  uint64_t seed, tick;

  /* Set when an input is evaluated. `read_inputs` may be NULL. */
  bool read_any_input;
  bool *read_inputs;

  const netlist *netlist;
  struct demand_entry *entries; /* one for each node */
  uint64_t epoch;               /* an entry with an earlier stamp is stale */
  node_id *used, *stack;
  uint32_t *scratch;
} demand;

void demand_start(demand *d, const netlist *n);
void demand_end(demand *d);

/* For one that is zeroed or started, and is kept for many lanes: it turns to this lane's image. */
void demand_reuse(demand *d, const netlist *n, image *im);

/* Makes every value stale. Until then they stand, even if the image changes. */
static inline void demand_forget(demand *d) {
  d->epoch++;
}

mpz_srcptr demand_value(demand *d, node_id id);

static inline bool demand_bit(demand *d, node_id id) {
  return mpz_sgn(demand_value(d, id)) != 0;
}

/* UINT64_MAX if the value is larger. */
uint64_t demand_number(demand *d, node_id id);

/* Valid until the next call of this or of demand_write. */
const uint32_t *demand_limbs(demand *d, node_id id);

/* Append the limbs of a node, or of an effect's arguments, to an stb_ds array. */
void demand_append(demand *d, node_id id, uint32_t **limbs);
void demand_arguments(demand *d, const effect *e, uint32_t **limbs);

/* Writes the image's memory, unless the address is past its depth. */
void demand_write(demand *d, uint32_t memory_index, node_id address, node_id data, node_id mask);

#endif
