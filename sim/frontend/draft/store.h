/* What a process has assigned so far. A store is never changed: a write makes a new one that
 * shares the rest, so each branch of the source keeps its own for the price of a pointer. */
#ifndef TARO_FRONTEND_DRAFT_STORE_H
#define TARO_FRONTEND_DRAFT_STORE_H

#include "sim/frontend/draft/lowering.h"

/* NULL is the empty store. */
typedef struct store store;

typedef enum { LAYER_BLOCKING, LAYER_NONBLOCKING } layer;

/* `list`, with `p` in the place of the bits that it covers. */
const patch_list *patches_put(lowering *l, arena *a, const patch_list *list, patch p);

/* The held values of these bits. Those that the list lacks come from `rest`, which is as wide as
 * the variable. */
node_id patches_read(lowering *l, const patch_list *list, uint32_t lsb, uint32_t width,
                     node_id rest);

/* The patch that covers all of these bits, or NULL. */
const patch *patches_find(const patch_list *list, uint32_t lsb, uint32_t width);
bool patches_overlap(const patch_list *list, uint32_t lsb, uint32_t width);
patch patch_cut(lowering *l, const patch *p, uint32_t lsb, uint32_t width);

/* Sorts an stb_ds array of bit positions, and drops the repeats. */
void sort_borders(uint32_t **borders);

const patch_list *store_patches(const store *s, const variable *v, layer which);

/* What the bits will be, if the process assigns no more in this layer. */
node_id store_read(lowering *l, const store *s, variable *v, layer which, uint32_t lsb,
                   uint32_t width);

const store *store_write(lowering *l, const store *s, variable *v, layer which, uint32_t lsb,
                         node_id value, node_id enable);

typedef struct {
  node_id select;
  const store *store;
} store_arm;

/* Merges the stores of the arms of an `if` or a `case`: the first that is selected counts, or else
 * the last. `disjoint` says that no two are selected at once, which saves multiplexers. */
const store *store_merge(lowering *l, const store_arm *arms, uint32_t count, bool disjoint);

/* Every patch of a store, as a list that lasts for the process, by variable, layer and bit. */
typedef struct stored {
  const struct stored *next;
  variable *variable;
  layer layer;
  patch patch;
} stored;
const stored *store_list(lowering *l, const store *s);

#endif
