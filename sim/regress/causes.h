/* Groups failures by their cause: the place in the source that a message names, or else the message
 * without its numbers. */
#ifndef TARO_REGRESS_CAUSES_H
#define TARO_REGRESS_CAUSES_H

#include "taro/sim.h"

/* A message that starts like this is its own cause, numbers and all. */
#define CAUSE_EXACT "the fail condition "

/* A zeroed one is empty. */
typedef struct {
  struct cause_entry *by_key; /* an stb_ds string map */
  char *key;                  /* scratch */
} cause_set;

void causes_add(cause_set *set, uint64_t index, const taro_lane *lane);
void causes_free(cause_set *set);

/* An stb_ds array, with the most frequent first. The set owns the messages. */
taro_cause *causes_list(const cause_set *set);

#endif
