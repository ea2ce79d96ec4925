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

static bool keep_resident(const network *w, tiling_limits limits, tiled_path *path) {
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
  arrput(path->partitions, whole);
  array_each (g, whole.logic.gates)
    if (g->kind == GATE_FLOP || g->kind == GATE_UPDATE)
      path->flop_places[g->index] = whole.slots[g - whole.logic.gates];
  return true;
}

/* Enough for a level's rows, of the usual path. */
static uint32_t choose_warps(const tiling *t) {
  tiling_counts counts = tiling_count_path(t, tiling_usual(t));
  uint32_t warps = LEAST_WARPS;
  while (warps < MOST_WARPS && warps * counts.levels < counts.rows)
    warps *= 2;
  return warps;
}

tiling *tiling_build(const sliced_step *sliced, tiling_limits limits, bool resident) {
  tiling *t = malloc(sizeof *t);
  if (!t)
    memory_exhausted();
  *t = (tiling){sliced, limits, .path_count = sliced->path_count};
  for (uint32_t i = t->path_count; i-- > 0;) {
    tiled_path *path = &t->paths[i];
    for (uint32_t flop = 0; flop < sliced->flop_count; flop++)
      arrput(path->flop_places, NO_INDEX);
    assert(path->flop_places);
    if (!keep_resident(&sliced->paths[i], limits, path) &&
        ((resident && path == tiling_usual(t)) ||
         !partition_cut(&sliced->paths[i], limits, path))) {
      tiling_destroy(t);
      return NULL;
    }
    t->cells = path->cells > t->cells ? path->cells : t->cells;
    array_each (p, path->partitions)
      t->slots = p->slot_count > t->slots ? p->slot_count : t->slots;
  }
  t->warps = limits.parts ? choose_warps(t) : 1;
  return t;
}

void tiling_destroy(tiling *t) {
  for (uint32_t i = 0; t && i < t->path_count; i++) {
    array_each (p, t->paths[i].partitions)
      partition_destroy(p);
    arrfree(t->paths[i].partitions);
    arrfree(t->paths[i].flop_places);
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
    uint32_t job_level = NO_INDEX;
    sum.rows += array_count(p->rows);
    sum.levels += p->levels;
    sum.passes += p->passes;
    array_each (row, p->rows) {
      const gate *g = &p->logic.gates[p->order[row->first]];
      sum.gates += gate_has_table(g) ? row->count : 0;
      sum.tables += gate_has_table(g) ? row->count * t->sliced->patterns[g->table].count : 0;
      sum.accesses += g->kind == GATE_JOB ? 0 : row->count * (g->reads + 1);
      sum.fetches += g->kind == GATE_FETCH ? row->count : 0;
      sum.spills += g->kind == GATE_SPILL ? row->count : 0;
      if (g->kind != GATE_JOB)
        continue;
      sum.jobs++;
      sum.ports += t->sliced->jobs[g->index].in.ports + t->sliced->jobs[g->index].out.ports;
      sum.job_levels += row->level != job_level;
      job_level = row->level;
    }
  }
  return sum;
}
