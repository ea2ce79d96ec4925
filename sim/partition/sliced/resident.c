/* Updates flops in place. An update waits for every gate that reads its flop, other updates
 * included. Where those waits form a ring, as in `a <= b; b <= a;`, or a long chain, as in a shift
 * register, one update first computes its value into a slot of its own. */
#include "sim/partition/sliced/tiling.h"

enum { LONGEST_CHAIN = 6, DEEPEST_SEARCH = 1000 };
enum { UNSEEN, SEARCHING, FIRST_TIER };

typedef struct {
  uint32_t reader, next;
} reading;

typedef struct {
  const network *from;
  const flop_home *home;
  partition made;
  uint32_t *update_of; /* of each flop's gate; 0 if it has none */
  uint32_t *flop_of;   /* of each update: its flop's gate; 0 if nothing reads that */
  uint8_t *tiers;      /* of each update: above those of the flops that it reads */
  bool *is_put_aside;
  literal *moved;
  uint32_t *last_reading; /* of each gate of the partition, as an stb_ds array of lists */
  reading *readings;
} keeper;

static void find_tier(keeper *k, uint32_t id, uint32_t depth) {
  uint8_t tier = FIRST_TIER;
  k->tiers[id] = SEARCHING;
  for (uint32_t i = 0; i < k->from->gates[id].reads; i++) {
    uint32_t later = k->update_of[network_args(k->from, id)[i] >> 1];
    if (!later || later == id)
      continue;
    if (k->tiers[later] == UNSEEN && depth < DEEPEST_SEARCH)
      find_tier(k, later, depth + 1);
    k->is_put_aside[id] |= k->tiers[later] < FIRST_TIER;
    tier = k->tiers[later] >= tier ? k->tiers[later] + 1 : tier;
  }
  k->is_put_aside[id] |= tier >= FIRST_TIER + LONGEST_CHAIN;
  k->tiers[id] = k->is_put_aside[id] ? FIRST_TIER : tier;
}

static void note_gate(keeper *k, uint32_t rank) {
  const network *w = &k->made.logic;
  uint32_t id = array_count(w->gates) - 1;
  arrput(k->made.ranks, rank);
  arrput(k->last_reading, 0);
  for (uint32_t i = 0; i < w->gates[id].reads; i++) {
    uint32_t read = network_args(w, id)[i] >> 1;
    if (w->gates[read].kind != GATE_FLOP)
      continue;
    arrput(k->readings, ((reading){id, k->last_reading[read]}));
    k->last_reading[read] = array_count(k->readings) - 1;
  }
}

static void add_update(keeper *k, uint32_t id, literal check) {
  gate g = k->from->gates[id];
  literal *args = NULL;
  if (k->is_put_aside[id]) {
    arrput(args, k->moved[id]);
    g.lut = PATTERN_COPY;
  }
  for (uint32_t i = 0; !k->is_put_aside[id] && i < g.reads; i++)
    arrput(args, k->moved[network_args(k->from, id)[i] >> 1]);
  g.reads = array_count(args);
  for (uint32_t at = k->last_reading[k->moved[k->flop_of[id]] >> 1]; at; at = k->readings[at].next)
    arrput(args, 2 * k->readings[at].reader);
  if (check)
    arrput(args, check);
  g.count = array_count(args);
  network_add(&k->made.logic, g, args);
  note_gate(k, id);
  arrfree(args);
}

static bool is_evicted(const keeper *k, uint32_t id) {
  const gate *g = &k->from->gates[id];
  return (g->kind == GATE_FLOP || g->kind == GATE_UPDATE) &&
         place_is_cell(k->home->places[g->index]);
}

/* An evicted flop has one cell, so the spill waits for the fetch. */
static void add_spill(keeper *k, uint32_t id, literal check) {
  literal args[3] = {k->moved[id]};
  gate g = {GATE_SPILL, .index = k->home->places[k->from->gates[id].index] - PLACE_CELL, .count = 1,
            .reads = 1};
  if (k->flop_of[id])
    args[g.count++] = k->moved[k->flop_of[id]];
  if (check)
    args[g.count++] = check;
  network_add(&k->made.logic, g, args);
  note_gate(k, id);
}

partition partition_resident(const network *w, const flop_home *home) {
  arena scratch = {0};
  uint32_t count = array_count(w->gates);
  keeper k = {w,
              home,
              {.logic = network_create()},
              arena_new(&scratch, uint32_t, count),
              network_match_flops(w, &scratch),
              arena_new(&scratch, uint8_t, count),
              arena_new(&scratch, bool, count),
              .moved = arena_new(&scratch, literal, count)};
  literal check = LITERAL_ZERO;
  arrput(k.readings, (reading){0});
  note_gate(&k, 0);
  for (uint32_t id = 1; id < count; id++)
    if (k.flop_of[id] && !is_evicted(&k, id))
      k.update_of[k.flop_of[id]] = id;
  for (uint32_t id = 1; id < count; id++) {
    bool is_update = w->gates[id].kind == GATE_UPDATE;
    if (is_update && k.tiers[id] == UNSEEN && !is_evicted(&k, id))
      find_tier(&k, id, 0);
    if (is_update && !k.is_put_aside[id] && !is_evicted(&k, id))
      continue;
    k.moved[id] = network_copy(&k.made.logic, w, id, k.moved);
    gate *made = &arrlast(k.made.logic.gates);
    if (is_update)
      made->kind = GATE_LUT;
    else if (is_evicted(&k, id))
      *made = (gate){GATE_FETCH, .index = home->places[made->index] - PLACE_CELL};
    note_gate(&k, id);
    check = w->gates[id].kind == GATE_CHECK ? k.moved[id] : check;
  }
  for (uint32_t id = 1; id < count; id++)
    if (w->gates[id].kind == GATE_UPDATE && is_evicted(&k, id))
      add_spill(&k, id, check);
  for (uint32_t tier = FIRST_TIER + LONGEST_CHAIN; tier-- > FIRST_TIER;)
    for (uint32_t id = 1; id < count; id++)
      if (k.tiers[id] == tier)
        add_update(&k, id, check);
  arrfree(k.last_reading);
  arrfree(k.readings);
  arena_free(&scratch);
  return k.made;
}
