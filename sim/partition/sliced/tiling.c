#include "sim/partition/sliced/tiling.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

enum { MOST_WARPS = 32, MOST_EVICTIONS = 3 };
enum { MOST_TILES = 4 }; /* for which a multiprocessor has barriers */

bool partition_fit(partition *p, tiling_limits limits, flop_home *home) {
  array_each (g, p->logic.gates)
    p->luts += gate_has_lut(g) ? limits.sliced->patterns[g->lut].count : 0;
  partition_schedule(p, limits);
  partition_place(p, limits, home);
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

static void clear_variant(tiled_variant *variant) {
  array_each (p, variant->partitions)
    partition_destroy(p);
  arrfree(variant->partitions);
}

static void open_home(const tiling *t, flop_home *home) {
  for (uint32_t flop = 0; flop < t->sliced->flop_count; flop++)
    arrput(home->places, NO_INDEX);
  assert(home->places);
}

/* Only the first variant to be placed may evict flops. */
static bool keep_resident(tiling *t, uint32_t variant, uint32_t evictions) {
  const network *w = &t->sliced->variants[variant];
  flop_home *home = &t->homes[HOME_SLOTS];
  if (t->limits.partition_size && array_count(w->gates) > t->limits.partition_size)
    return false;
  partition whole = partition_resident(w, home);
  if (partition_fit(&whole, t->limits, home)) {
    arrput(t->variants[variant].partitions, whole);
    t->variants[variant].cells = home->cells;
    return true;
  }
  bool may_fit = evictions && partition_evict(&whole, t->limits.slots, home);
  partition_destroy(&whole);
  return may_fit && keep_resident(t, variant, evictions - 1);
}

/* Returns how many there are. */
static uint32_t list_resident_flops(tiling *t) {
  flop_home *home = &t->homes[HOME_SLOTS];
  uint32_t count = 0;
  open_home(t, home);
  for (uint32_t variant = 0; variant < t->variant_count; variant++)
    array_each (g, t->sliced->variants[variant].gates)
      if (g->kind == GATE_FLOP || g->kind == GATE_UPDATE) {
        count += home->places[g->index] == NO_INDEX;
        home->places[g->index] = FLOP_UNPLACED;
      }
  return count;
}

bool tiling_is_rare(const tiling *t, const step *s, uint32_t variant) {
  return variant != t->sliced->fastest && (variant == s->busiest || step_is_rare(s, variant));
}

/* Makes all variants resident that fit, or none if a frequent one does not. The fastest goes first,
 * and so chooses the banks of the flops. */
static bool make_resident(tiling *t, const step *s) {
  bool fits = list_resident_flops(t) <= t->limits.slots &&
              keep_resident(t, t->sliced->fastest, MOST_EVICTIONS);
  for (uint32_t i = 0; fits && i < t->variant_count; i++)
    fits = i == t->sliced->fastest || keep_resident(t, i, 0) || tiling_is_rare(t, s, i);
  for (uint32_t i = 0; !fits && i < t->variant_count; i++)
    clear_variant(&t->variants[i]);
  if (!fits)
    arrfree(t->homes[HOME_SLOTS].places);
  return fits;
}

static bool cut_variant(tiling *t, uint32_t index) {
  const flop_home *home = &t->homes[HOME_CELLS];
  const network *w = &t->sliced->variants[index];
  tiled_variant *variant = &t->variants[index];
  variant->cells = home->cells;
  if (t->limits.blocks == 1 || !variant->takes_turn)
    return partition_cut(w, t->limits, home, variant);
  network shares[MOST_BLOCKS];
  partition_spread(w, t->limits.blocks, shares);
  bool fits = true;
  for (uint32_t block = 0; block < t->limits.blocks; block++) {
    uint32_t first = array_count(variant->partitions);
    fits = fits && partition_cut(&shares[block], t->limits, home, variant);
    for (uint32_t i = first; i < array_count(variant->partitions); i++)
      variant->partitions[i].block = block;
    network_destroy(&shares[block]);
  }
  return fits;
}

static bool cut_the_rest(tiling *t, const step *s) {
  flop_home *home = &t->homes[HOME_CELLS];
  for (uint32_t k = 0; k < t->variant_count; k++) {
    uint32_t i = (t->sliced->fastest + k) % t->variant_count;
    if (t->variants[i].partitions)
      continue;
    if (!home->places)
      open_home(t, home);
    partition_add_cells(&t->sliced->variants[i], home);
    t->variants[i].home = HOME_CELLS;
    t->variants[i].takes_turn = i == s->busiest || i == t->sliced->fastest;
  }
  for (uint32_t i = 0; i < t->variant_count; i++)
    if (t->variants[i].home == HOME_CELLS && !cut_variant(t, i))
      return false;
  return true;
}

/* How many tiles could share a multiprocessor, whatever their warps. */
static uint32_t count_neighbours(const tiling *t) {
  return MIN(t->limits.slots / t->slots, MOST_TILES);
}

/* Enough warps for the rows of an average level of the fastest variant, or as many as a
 * multiprocessor has for each of its tiles. */
static uint32_t choose_warps(const tiling *t) {
  tiling_counts counts = tiling_count_variant(t, tiling_fastest(t));
  uint32_t warps = MOST_WARPS / MOST_TILES;
  while (warps < MOST_WARPS &&
         (warps * counts.levels < counts.rows ||
          2 * warps * MIN(count_neighbours(t), t->limits.tiles) <= MOST_WARPS))
    warps *= 2;
  return warps;
}

tiling *tiling_build(const step *s, tiling_limits limits, bool resident) {
  tiling *t = memory_checked(malloc(sizeof *t));
  *t = (tiling){limits.sliced, limits, .variant_count = limits.sliced->variant_count,
                .slots = PINNED_SLOTS};
  if (((limits.blocks > 1 || !make_resident(t, s)) && resident) || !cut_the_rest(t, s)) {
    tiling_destroy(t);
    return NULL;
  }
  for (const tiled_variant *v = t->variants; v < t->variants + t->variant_count; v++) {
    t->cells = v->cells > t->cells ? v->cells : t->cells;
    array_each (p, v->partitions)
      t->slots = p->slot_count > t->slots ? p->slot_count : t->slots;
  }
  if (limits.blocks > 1)
    t->cells = ((t->cells + MEETING_CELLS - 1) / MEETING_CELLS + 1) * MEETING_CELLS;
  t->warps = limits.parts ? choose_warps(t) : 1;
  return t;
}

void tiling_destroy(tiling *t) {
  for (uint32_t i = 0; t && i < t->variant_count; i++)
    clear_variant(&t->variants[i]);
  for (home_kind home = 0; t && home < HOME_COUNT; home++)
    arrfree(t->homes[home].places);
  free(t);
}

uint32_t tiling_tiles_at_once(const tiling *t) {
  return MIN(count_neighbours(t), MOST_WARPS / t->warps);
}

tiling_counts tiling_count_block(const tiling *t, const tiled_variant *variant, uint32_t block) {
  uint32_t first = 0, count = 0;
  array_each (p, variant->partitions) {
    first += p->block < block;
    count += p->block == block;
  }
  return tiling_count(t, count ? variant->partitions + first : NULL, count);
}

tiling_counts tiling_count(const tiling *t, const partition *partitions, uint32_t count) {
  tiling_counts sum = {0};
  uint32_t levels[MOST_BLOCKS] = {0};
  for (uint32_t i = 0; i < count; i++) {
    const partition *p = &partitions[i];
    sum.rows += array_count(p->rows);
    sum.luts += p->luts;
    levels[p->block] += p->levels;
    sum.levels = levels[p->block] > sum.levels ? levels[p->block] : sum.levels;
    sum.passes += p->passes;
    array_each (row, p->rows) {
      const gate *g = &p->logic.gates[p->order[row->first]];
      sum.gates += gate_has_lut(g) ? row->count : 0;
      sum.accesses += g->kind == GATE_WORD_TASK ? 0 : row->count * (g->reads + 1);
      sum.fetches += g->kind == GATE_FETCH ? row->count : 0;
      sum.spills += g->kind == GATE_SPILL ? row->count : 0;
      if (g->kind != GATE_WORD_TASK)
        continue;
      sum.tasks++;
      sum.ports += t->sliced->tasks[g->index].in.ports + t->sliced->tasks[g->index].out.ports;
    }
  }
  return sum;
}
