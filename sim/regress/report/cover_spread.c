#include "sim/regress/report/cover_spread.h"

#include <stdlib.h>

/* A signal's rises lie side by side, and then its falls, as they do in the kernel's rows. */
cover_plan cover_spread_plan(const netlist *n, const cover_plan *own) {
  cover_plan plan = {.counters = own->counters};
  uint32_t next = 32 * own->counters;
  array_each (point, n->cover_points) {
    uint32_t first = array_count(plan.bits);
    arrput(plan.first_bins, first);
    if (point->kind != COVER_TOGGLE) {
      arrput(plan.bits, point->kind == COVER_USER ? own->bits[first] : next++);
      continue;
    }
    uint32_t width = netlist_width(n, point->value);
    for (uint32_t bin = 0; bin < 2 * width; bin++)
      arrput(plan.bits, next + bin / 2 + bin % 2 * width);
    next += 2 * width;
  }
  array_each (bit, own->count_bits)
    arrput(plan.count_bits, NO_INDEX);
  array_each (first, own->first_counts)
    arrput(plan.first_counts, *first);
  plan.rows = limb_count(next);
  return plan;
}

cover_move *cover_spread_moves(const cover_plan *own, const cover_plan *spread) {
  size_t bytes = 32 * sizeof(uint32_t) * spread->rows;
  uint32_t *sources = memset(memory_checked(malloc(bytes)), 0xff, bytes);
  for (size_t bin = 0; bin < arrlenu(spread->bits); bin++)
    sources[spread->bits[bin]] = own->bits[bin];
  cover_move *moves = NULL;
  for (uint32_t to = 32 * spread->counters; to < 32 * spread->rows; to++) {
    uint32_t from = sources[to];
    if (from == NO_INDEX)
      continue;
    if (moves && to % 32 && from % 32 && sources[to - 1] == from - 1)
      arrlast(moves).width++;
    else
      arrput(moves, ((cover_move){from, to, 1}));
  }
  free(sources);
  return moves;
}

void cover_spread_rows(const cover_plan *spread, const cover_move *moves, const uint32_t *own,
                       uint32_t *rows) {
  for (uint32_t row = 0; row < spread->rows; row++)
    rows[row] = row < spread->counters ? own[row] : 0;
  array_each (m, moves)
    rows[m->to / 32] |= (own[m->from / 32] >> m->from % 32 & UINT32_MAX >> (32 - m->width))
                        << m->to % 32;
}
