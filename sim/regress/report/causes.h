/* Groups failures by their cause: the place in the source that a message names, or else the message
 * without its numbers. */
#ifndef TARO_REGRESS_REPORT_CAUSES_H
#define TARO_REGRESS_REPORT_CAUSES_H

#include "taro/sim.h"

/* A zeroed one is empty. */
typedef struct {
  struct cause_entry *by_key; /* an stb_ds string map */
  char *key;                  /* scratch */
} cause_set;

/* The text that all messages of one cause share. It is put in `key`, an stb_ds array. */
const char *cause_key(char **key, const char *message);

/* Adds the lanes of `more` to a cause, which owns copies of its message and tail. */
void cause_join(taro_cause *cause, const taro_cause *more);
void cause_free(taro_cause *cause);

/* Joins it with the cause that its message has. */
void causes_add(cause_set *set, const taro_cause *more);
void causes_free(cause_set *set);

/* An stb_ds array, with the most frequent first. The set owns the messages. */
taro_cause *causes_list(const cause_set *set);

#endif
