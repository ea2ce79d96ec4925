/* An entry for a delayed NBA, which posting.c fills and landing.c empties. */
#ifndef TARO_FRONTEND_PROCESS_POSTING_H
#define TARO_FRONTEND_PROCESS_POSTING_H

#include <assert.h>

#include "sim/frontend/execute/assign.h"
#include "sim/frontend/process/thread.h"

typedef struct posting {
  place place; /* its indices are those kept in the entry */
  node_id value;
  variable *due;           /* all ones while the entry is empty; NULL if it waits for no time */
  variable *posted, *done; /* otherwise, one bit each: the entry is full while they differ */
  variable *occurred;      /* NULL unless it waits for an event */
  uint64_t ticks;          /* its delay, if that is a constant; otherwise 0 */
  const ast *site;
  /* Of two entries, the one that was issued last has the greater `issued`, which is its variable's
   * count of `posts`, or else the greater `number`. The two flags spare most such comparisons. */
  node_id issued;
  /* It is filled after the entry made before it, as in `always @(a) b <= #5 a`. */
  bool follows;
  /* Every later entry of this delay is issued after it, as in an initial block without loops. */
  bool is_in_order;
  uint32_t number; /* in the order of making */
} posting;

static inline variable *posting_owner(const lowering *l, const place *p) {
  return p->variable ?: l->memory_owners[p->memory];
}

static inline node_id posting_is_full(lowering *l, const posting *entry) {
  assert(entry->due || entry->posted);
  return entry->due ? differs(l, entry->due->placeholder, ones(l, 64))
                    : apply(l, OP_XOR, entry->posted->placeholder, entry->done->placeholder);
}

static inline node_id posting_is_due(lowering *l, const posting *entry) {
  if (entry->occurred)
    return entry->occurred->placeholder;
  return entry->due ? apply(l, OP_EQ, entry->due->placeholder, now(l)) : l->one;
}

#endif
