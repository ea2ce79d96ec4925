/* Chooses flops that a resident partition keeps in cells. The values in flight are few in its first
 * levels and many in the middle. A flop that is read and updated before then can lend them its
 * slot. */
#include <stdlib.h>

#include "sim/partition/sliced/tiling.h"

/* Each takes a fetch and a spill, so beyond this share a cut is no slower. The next schedule will
 * differ from this one, so some more are evicted than it lacks. */
enum { MOST_SHARE = 2, SPARE_SHARE = 64 };

/* For each gate: the last level that computes or reads it. */
static uint32_t *find_last_levels(const partition *p, arena *a) {
  uint32_t *last = arena_new(a, uint32_t, array_count(p->logic.gates));
  array_each (row, p->rows)
    for (const uint32_t *id = p->order + row->first; id < p->order + row->first + row->count;
         id++) {
      last[*id] = row->end;
      for (uint32_t i = 0; i < p->logic.gates[*id].reads; i++)
        last[network_args(&p->logic, *id)[i] >> 1] = row->end;
    }
  return last;
}

/* An stb_ds array of levels and flops, in the halves of each entry, from the first to be finished.
 */
static uint64_t *list_finished(const partition *p, const flop_home *home, arena *a) {
  const uint32_t *last = find_last_levels(p, a);
  uint32_t *finished = arena_new(a, uint32_t, array_count(home->places));
  array_each (g, p->logic.gates)
    if ((g->kind == GATE_FLOP || g->kind == GATE_UPDATE) &&
        last[g - p->logic.gates] > finished[g->index])
      finished[g->index] = last[g - p->logic.gates];
  uint64_t *flops = NULL;
  for (uint32_t flop = 0; flop < array_count(home->places); flop++)
    if (home->places[flop] < PLACE_CELL)
      arrput(flops, (uint64_t)finished[flop] << 32 | flop);
  if (flops)
    qsort(flops, array_count(flops), sizeof *flops, array_compare_64);
  return flops;
}

bool partition_evict(const partition *p, uint32_t slots, flop_home *home) {
  arena scratch = {0};
  uint64_t *flops = list_finished(p, home, &scratch);
  uint32_t count = p->slot_count - slots + slots / SPARE_SHARE;
  bool suffices = home->cells + count <= (home->cells + array_count(flops)) / MOST_SHARE;
  for (uint32_t i = 0; suffices && i < array_count(flops); i++)
    home->places[(uint32_t)flops[i]] = i < count ? PLACE_CELL + home->cells++ : FLOP_UNPLACED;
  memset(home->fresh, 0, sizeof home->fresh);
  arrfree(flops);
  arena_free(&scratch);
  return suffices;
}
