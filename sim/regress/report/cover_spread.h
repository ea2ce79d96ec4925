/* Rows of coverage that mean the same whatever room the design has.
 *
 * A kernel's plan lets bins share a bit, and gives none to one that cannot be hit. But
 * `if (s == LONG_TEXT)` can be hit once strings are longer. So where lanes may come from several
 * imports, their rows are summed in a *spread* plan, in which each bin has a bit of its own. */
#ifndef TARO_REGRESS_REPORT_COVER_SPREAD_H
#define TARO_REGRESS_REPORT_COVER_SPREAD_H

#include "sim/netlist/cover.h"

/* It has only counters, rows, first_bins, bits, and the places of the counts, which are the same in
 * each import. Free it with cover_plan_free. */
cover_plan cover_spread_plan(const netlist *n, const cover_plan *own);

/* Neighbouring bits, which lie within one row of each plan. */
typedef struct {
  uint32_t from, to, width;
} cover_move;

/* An stb_ds array, for cover_spread_rows. */
cover_move *cover_spread_moves(const cover_plan *own, const cover_plan *spread);

void cover_spread_rows(const cover_plan *spread, const cover_move *moves, const uint32_t *own,
                       uint32_t *rows);

#endif
