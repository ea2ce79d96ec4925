/* Cuts a network into partitions that fit the slots.
 *
 * The network is in depth-first order from its sinks, which follow the design's hierarchy, so a run
 * of consecutive gates has few values in common with the others. Each partition is such a run. It
 * ends where the fewest values are in flight, among the places at which it would be nearly full. */
#include <stdlib.h>

#include "sim/partition/sliced/tiling.h"

/* An estimate: besides its fetches, a partition holds one value for every so many gates. */
enum { GATES_FOR_A_SLOT = 8 };

typedef struct {
  uint32_t cell; /* first, for array_compare_32 */
  uint32_t gate, first_reader;
} fetch;

typedef struct {
  const network *from;
  tiling_limits limits;
  const flop_home *home;
  tiled_variant *variant;
  const uint32_t *flop_of; /* see network_match_flops */
  uint32_t *last_reader;   /* of each gate */
  uint32_t *in_flight; /* before each gate: the values made earlier that it or a later one reads */
  uint32_t *cells;     /* of each flop, and of each value that was spilt */
  uint32_t *seen;      /* of each gate: the last attempt at a partition that fetched it */
  uint32_t attempt;
  literal *moved;
  fetch *fetches;
  uint32_t *stale; /* the first cells of flops whose present cell has yet to take the next value */
} cutter;

static void add_cells(const network *w, gate_kind kind, flop_home *home) {
  array_each (g, w->gates)
    if (g->kind == kind && home->places[g->index] == NO_INDEX) {
      home->places[g->index] = PLACE_CELL + home->cells++;
      home->cells += home->cells % CELL_TURN ? 0 : CELL_TURN;
    }
}

void partition_add_cells(const network *w, flop_home *home) {
  add_cells(w, GATE_UPDATE, home);
  add_cells(w, GATE_FLOP, home);
  if (home->cells % CELL_TURN)
    home->cells += 2 * CELL_TURN - home->cells % CELL_TURN;
}

static uint32_t first_cell(const cutter *c, uint32_t id) {
  return c->home->places[c->from->gates[id].index] - PLACE_CELL;
}

static void survey(cutter *c) {
  const network *w = c->from;
  uint32_t count = array_count(w->gates);
  for (uint32_t id = 1; id < count; id++) {
    for (uint32_t i = 0; i < w->gates[id].reads; i++)
      c->last_reader[network_args(w, id)[i] >> 1] = id;
    if (w->gates[id].kind == GATE_FLOP)
      c->cells[id] = first_cell(c, id);
  }
  for (uint32_t id = 1; id < count; id++)
    if (c->last_reader[id]) {
      c->in_flight[id + 1]++;
      c->in_flight[c->last_reader[id] + 1]--;
    }
  for (uint32_t id = 1; id <= count; id++)
    c->in_flight[id] += c->in_flight[id - 1];
}

static void add_fetches(cutter *c, uint32_t first, uint32_t id) {
  const network *w = c->from;
  for (uint32_t i = 0; i < w->gates[id].reads; i++) {
    uint32_t read = network_args(w, id)[i] >> 1;
    if (read && (read < first || w->gates[read].kind == GATE_FLOP) && c->seen[read] != c->attempt)
      arrput(c->fetches, ((fetch){c->cells[read], read, id}));
    c->seen[read] = c->attempt;
  }
}

/* Where a partition that starts at `first` should end, to need about `budget` slots. */
static uint32_t find_end(cutter *c, uint32_t first, uint32_t budget) {
  const gate *gates = c->from->gates;
  uint32_t most = c->limits.partition_size ?: UINT32_MAX;
  uint32_t end = first;
  c->attempt++;
  array_clear(c->fetches);
  do
    add_fetches(c, first, end++);
  while (end < array_count(gates) &&
         (gates[end].kind == GATE_GIVEN ||
          (end - first < most &&
           array_count(c->fetches) + (end - first) / GATES_FOR_A_SLOT < budget)));
  uint32_t best = end;
  for (uint32_t at = end; end < array_count(gates) && at > end - (end - first) / 8; at--)
    if (gates[at].kind != GATE_GIVEN && c->in_flight[at] < c->in_flight[best])
      best = at;
  return best;
}

static void add_spill(partition *p, literal value, uint32_t cell, uint32_t rank) {
  network_add(&p->logic, (gate){GATE_SPILL, .index = cell, .count = 1, .reads = 1}, &value);
  arrput(p->ranks, rank);
}

/* Whether a partition after the one that ends there reads the flop that the gate updates. */
static bool is_read_later(const cutter *c, uint32_t id, uint32_t end) {
  return c->last_reader[c->flop_of[id]] >= end && c->flop_of[id];
}

/* The spill to the present cell waits until the old value has been fetched. */
static void add_update(const cutter *c, partition *p, uint32_t id, uint32_t end) {
  uint32_t cell = first_cell(c, id);
  add_spill(p, c->moved[id], cell + CELL_TURN, id);
  if (c->variant->takes_turn || is_read_later(c, id, end))
    return;
  add_spill(p, c->moved[id], cell, id);
  if (c->seen[c->flop_of[id]] == c->attempt && c->flop_of[id]) {
    arrput(p->logic.args, c->moved[c->flop_of[id]]);
    arrlast(p->logic.gates).count++;
  }
}

/* Takes cells from `*cells` on. */
static partition make_partition(cutter *c, uint32_t first, uint32_t end, uint32_t *cells) {
  const network *w = c->from;
  partition p = {.logic = network_create()};
  arrput(p.ranks, 0);
  c->attempt++;
  array_clear(c->fetches);
  for (uint32_t id = first; id < end; id++)
    add_fetches(c, first, id);
  if (c->fetches)
    qsort(c->fetches, array_count(c->fetches), sizeof *c->fetches, array_compare_32);
  array_each (f, c->fetches) {
    c->moved[f->gate] = network_add(&p.logic, (gate){GATE_FETCH, .index = f->cell}, NULL);
    arrput(p.ranks, f->first_reader);
  }
  for (uint32_t id = first; id < end; id++) {
    const gate *g = &w->gates[id];
    if (g->kind == GATE_UPDATE && g->lut == PATTERN_COPY) {
      c->moved[id] = c->moved[network_args(w, id)[0] >> 1];
    } else if (g->kind != GATE_FLOP) {
      c->moved[id] = network_copy(&p.logic, w, id, c->moved);
      arrlast(p.logic.gates).kind = g->kind == GATE_UPDATE ? GATE_LUT : g->kind;
      arrput(p.ranks, id);
    }
  }
  for (uint32_t id = first; id < end; id++)
    if (w->gates[id].kind == GATE_UPDATE)
      add_update(c, &p, id, end);
  for (uint32_t id = first; id < end; id++)
    if (w->gates[id].kind != GATE_FLOP && c->last_reader[id] >= end)
      add_spill(&p, c->moved[id], c->cells[id] = (*cells)++, id);
  /* A later partition need not wait for anything in this one. */
  for (uint32_t id = first; id < end; id++)
    c->moved[id] = LITERAL_ZERO;
  return p;
}

/* Returns where the partition ends, or 0 if not even the least one fits. */
static uint32_t add_partition(cutter *c, uint32_t first) {
  for (uint32_t budget = c->limits.slots;; budget = budget * 3 / 4) {
    uint32_t end = find_end(c, first, budget);
    uint32_t cells = c->variant->cells;
    partition p = make_partition(c, first, end, &cells);
    if (partition_fit(&p, c->limits, NULL)) {
      for (uint32_t id = first; !c->variant->takes_turn && id < end; id++)
        if (c->from->gates[id].kind == GATE_UPDATE && is_read_later(c, id, end))
          arrput(c->stale, first_cell(c, id));
      c->variant->cells = cells;
      arrput(c->variant->partitions, p);
      return end;
    }
    partition_destroy(&p);
    if (budget == 0)
      return 0;
  }
}

/* Last partitions, which only copy next values into the present cells. */
static void refresh_stale(cutter *c) {
  uint32_t most = (c->limits.slots - PINNED_SLOTS) / 2;
  for (uint32_t first = 0; first < array_count(c->stale); first += most) {
    partition p = {.logic = network_create()};
    arrput(p.ranks, 0);
    for (uint32_t i = first; i < first + most && i < array_count(c->stale); i++) {
      literal value =
          network_add(&p.logic, (gate){GATE_FETCH, .index = c->stale[i] + CELL_TURN}, NULL);
      arrput(p.ranks, i);
      add_spill(&p, value, c->stale[i], i);
    }
    partition_fit(&p, c->limits, NULL);
    arrput(c->variant->partitions, p);
  }
}

bool partition_cut(const network *w, tiling_limits limits, const flop_home *home,
                   tiled_variant *variant) {
  arena scratch = {0};
  uint32_t count = array_count(w->gates);
  cutter c = {w,
              limits,
              home,
              variant,
              network_match_flops(w, &scratch),
              arena_new(&scratch, uint32_t, count),
              arena_new(&scratch, uint32_t, count + 1),
              arena_new(&scratch, uint32_t, count),
              arena_new(&scratch, uint32_t, count),
              .moved = arena_new(&scratch, literal, count)};
  survey(&c);
  uint32_t first = 1;
  while (first && first < count)
    first = add_partition(&c, first);
  refresh_stale(&c);
  arrfree(c.stale);
  arrfree(c.fetches);
  arena_free(&scratch);
  return first != 0;
}
