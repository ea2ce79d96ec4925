#include "sim/partition/sliced/tiling.h"

#include <assert.h>
#include <stdlib.h>

enum { LEAST_WARPS = 4, MOST_WARPS = 32 };

bool partition_fit(partition *p, tiling_limits limits) {
  partition_schedule(p, limits.parts > 0);
  partition_place(p, limits);
  partition_verify(p);
  return p->slot_count <= limits.slots;
}

void partition_destroy(partition *p) {
  network_destroy(&p->logic);
  arrfree(p->ranks);
  arrfree(p->order);
  arrfree(p->rows);
  arrfree(p->slots);
}

static bool keep_resident(const network *w, tiling_limits limits, tiled_variant *variant) {
  uint32_t updates = 0;
  array_each (g, w->gates)
    updates += g->kind == GATE_UPDATE;
  if (updates > limits.slots ||
      (limits.partition_size && array_count(w->gates) > limits.partition_size))
    return false;
  partition whole = partition_resident(w);
  if (!partition_fit(&whole, limits)) {
    partition_destroy(&whole);
    return false;
  }
  arrput(variant->partitions, whole);
  array_each (g, whole.logic.gates)
    if (g->kind == GATE_FLOP || g->kind == GATE_UPDATE)
      variant->flop_places[g->index] = whole.slots[g - whole.logic.gates];
  return true;
}

/* Enough warps for the rows of an average level of the fastest variant. */
static uint32_t choose_warps(const tiling *t) {
  tiling_counts counts = tiling_count_variant(t, tiling_fastest(t));
  uint32_t warps = LEAST_WARPS;
  while (warps < MOST_WARPS && warps * counts.levels < counts.rows)
    warps *= 2;
  return warps;
}

tiling *tiling_build(const sliced_step *sliced, tiling_limits limits, bool resident) {
  tiling *t = memory_checked(malloc(sizeof *t));
  *t = (tiling){sliced, limits, .variant_count = sliced->variant_count};
  for (uint32_t i = t->variant_count; i-- > 0;) {
    tiled_variant *variant = &t->variants[i];
    for (uint32_t flop = 0; flop < sliced->flop_count; flop++)
      arrput(variant->flop_places, NO_INDEX);
    assert(variant->flop_places);
    if (!keep_resident(&sliced->variants[i], limits, variant) &&
        ((resident && variant == tiling_fastest(t)) ||
         !partition_cut(&sliced->variants[i], limits, variant))) {
      tiling_destroy(t);
      return NULL;
    }
    t->cells = variant->cells > t->cells ? variant->cells : t->cells;
    array_each (p, variant->partitions)
      t->slots = p->slot_count > t->slots ? p->slot_count : t->slots;
  }
  t->warps = limits.parts ? choose_warps(t) : 1;
  return t;
}

void tiling_destroy(tiling *t) {
  for (uint32_t i = 0; t && i < t->variant_count; i++) {
    array_each (p, t->variants[i].partitions)
      partition_destroy(p);
    arrfree(t->variants[i].partitions);
    arrfree(t->variants[i].flop_places);
  }
  free(t);
}

uint32_t tiling_tiles_at_once(const tiling *t, uint32_t slot_bytes) {
  uint32_t fit = slot_bytes / (4 * t->limits.parts * t->slots);
  return fit < MOST_WARPS / t->warps ? fit : MOST_WARPS / t->warps;
}

tiling_counts tiling_count(const tiling *t, const partition *partitions, uint32_t count) {
  tiling_counts sum = {0};
  for (const partition *p = partitions; p < partitions + count; p++) {
    uint32_t task_level = NO_INDEX;
    sum.rows += array_count(p->rows);
    sum.levels += p->levels;
    sum.passes += p->passes;
    array_each (row, p->rows) {
      const gate *g = &p->logic.gates[p->order[row->first]];
      sum.gates += gate_has_lut(g) ? row->count : 0;
      sum.luts += gate_has_lut(g) ? row->count * t->sliced->patterns[g->lut].count : 0;
      sum.accesses += g->kind == GATE_WORD_TASK ? 0 : row->count * (g->reads + 1);
      sum.fetches += g->kind == GATE_FETCH ? row->count : 0;
      sum.spills += g->kind == GATE_SPILL ? row->count : 0;
      if (g->kind != GATE_WORD_TASK)
        continue;
      sum.tasks++;
      sum.ports += t->sliced->tasks[g->index].in.ports + t->sliced->tasks[g->index].out.ports;
      sum.task_levels += row->level != task_level;
      task_level = row->level;
    }
  }
  return sum;
}
