/* Gathers scattered words of many lanes on a store's stage, so that few transfers move them. */
#ifndef TARO_BACKEND_MOVES_H
#define TARO_BACKEND_MOVES_H

#include "sim/backend/stripes.h"

/* All of one list go the same way. The rest starts at zero. After a failure, moves are dropped. */
typedef struct {
  lane_store *store;
  bool to_host;
  struct taro_task *task;
  taro_error *error;
  bool has_failed;
  uint32_t count, words; /* on the stage */
  struct landing *landings;
} move_list;

/* Words that lie `step` words apart. */
typedef struct {
  uint32_t *first;
  uint32_t step;
} spaced_words;

/* One lane's private rows, from this one on. */
spaced_words moves_rows(const lane_store *s, uint32_t lane, size_t row);

/* From the host, whose words are taken at once. */
void moves_put(move_list *list, spaced_words stored, spaced_words host, uint64_t count);

/* To the host, by the time of moves_end. `at` is in a paged memory. */
void moves_get(move_list *list, spaced_words stored, spaced_words host, uint64_t count);
void moves_get_paged(move_list *list, uint32_t lane, page_word at, spaced_words host,
                     uint64_t count);

/* Makes the moves that are left, and returns whether all were made. */
bool moves_end(move_list *list);

#endif
