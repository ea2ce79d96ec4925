/* Finding a design's ports and signals by the names that users give. */
#ifndef TARO_BIND_NAMES_H
#define TARO_BIND_NAMES_H

#include "sim/base/error.h"
#include "sim/netlist/netlist.h"
#include "taro/sim.h"

/* The names that a word could have been. Start with only the word of its guess. */
typedef struct {
  taro_guess guess;
  const char *list;
  arena arena;
} name_search;

void names_offer(name_search *search, const char *name);

/* Each adds "did you mean" to the error if a name is near, and returns false. The first ends the
 * search. */
bool names_suggest(name_search *search, taro_error *error);
bool names_suggest_signal(const netlist *n, const char *word, taro_error *error);

/* Each gives NO_INDEX, and an error that lists the ports, if there is none of that name. */
uint32_t names_find_input(const netlist *n, const char *name, taro_error *error);
uint32_t names_find_output(const netlist *n, const char *name, taro_error *error);

/* By its path, with or without the top module. */
uint32_t names_find_memory(const netlist *n, const char *path, taro_error *error);

/* Such as "top.cpu.pc". */
const char *names_path(arena *a, const netlist *n, uint32_t scope_index, const char *name);

/* By its path, with or without the top module. NULL if there is none. */
const named_signal *names_find_signal(const netlist *n, const char *path);

/* An output, or else a signal; NO_NODE if there is neither. */
node_id names_find_value(const netlist *n, const char *name);

/* Appends to a list that is separated by commas. `list` may be NULL. */
const char *names_append(arena *a, const char *list, const char *name);

bool names_is_reset(const char *name);
bool names_is_clock(const char *name);

#endif
