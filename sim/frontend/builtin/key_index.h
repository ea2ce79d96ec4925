/* Numbers the keys that are too long to be addresses. In `int m[string]`, the first key to be
 * written gets ID 1 and the next ID 2, and each element lies at its key's ID. */
#ifndef TARO_FRONTEND_BUILTIN_KEY_INDEX_H
#define TARO_FRONTEND_BUILTIN_KEY_INDEX_H

#include "sim/frontend/execute/execution.h"

typedef struct {
  uint32_t tables; /* a memory that holds an ID, or 0, at each of a key's probes */
  /* Memories that an ID addresses. */
  uint32_t keys;
  uint32_t digests; /* NO_INDEX where a key is no longer than its digest */
  uint32_t homes;   /* the address in `tables` that holds the ID; NO_INDEX unless IDs are reused */
} key_index;

const key_index *key_index_create(lowering *l, variable *owner, uint32_t key_width,
                                  bool reuses_ids);

typedef struct {
  node_id id;       /* 32 bits; 0 if the key has none */
  node_id vacancy;  /* where in the tables a new key belongs */
  node_id has_room; /* whether there is such a place */
  node_id key, digest;
} key_search;

key_search key_index_search(lowering *l, const key_index *index, node_id key);

/* Gives an ID to a key that has none. The key that had it, if any, is forgotten. */
void key_index_assign(lowering *l, const key_index *index, node_id condition,
                      const key_search *search, node_id id);

#endif
