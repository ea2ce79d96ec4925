/* Gives each value of a scheduled partition a slot, which another takes once it has been read.
 *
 * The GPU's shared memory serves one *access*, the same argument of neighbouring gates in a row, in
 * as many passes as the most slots that it names in one bank. So each value first chooses the bank
 * that its accesses use least. */
#include <assert.h>

#include "sim/partition/sliced/tiling.h"

enum { BANK_WORDS = 32, SWEEPS = 5, PASS_WEIGHT = 8 };

typedef struct {
  uint32_t access, next;
} use;

typedef struct {
  partition *partition;
  flop_home *home; /* may be NULL */
  uint32_t count, banks, most_slots;
  uint32_t *owners;    /* of each gate: the one whose slot it writes */
  uint32_t *last_uses; /* of each value, as a list in `uses` */
  use *uses;
  uint32_t accesses;
  uint8_t *loads; /* of each access, on each bank */
  uint8_t *bank_of;
  uint32_t *free_slots[BANK_WORDS];
  uint32_t fresh[BANK_WORDS]; /* the first of the bank's slots that was never used */
  arena arena;
} placer;

static bool has_value(const gate *g) {
  return gate_has_lut(g) || g->kind == GATE_FLOP || g->kind == GATE_GIVEN || g->kind == GATE_FETCH;
}

static void add_use(placer *p, uint32_t id, uint32_t access) {
  if (id == 0 || (p->last_uses[id] && p->uses[p->last_uses[id]].access == access))
    return;
  arrput(p->uses, ((use){access, p->last_uses[id]}));
  p->last_uses[id] = array_count(p->uses) - 1;
}

static void list_accesses(placer *p) {
  const network *w = &p->partition->logic;
  arrput(p->uses, (use){0});
  array_each (row, p->partition->rows) {
    const uint32_t *ids = p->partition->order + row->first;
    const gate *g = &w->gates[ids[0]];
    for (uint32_t k = 0; g->kind != GATE_WORD_TASK && k < g->reads + has_value(g); k++) {
      for (uint32_t i = 0; i < row->count; i++)
        add_use(p, k < g->reads ? network_args(w, ids[i])[k] >> 1 : p->owners[ids[i]],
                p->accesses + i / p->banks);
      p->accesses += (row->count + p->banks - 1) / p->banks;
    }
  }
  p->loads = arena_new(&p->arena, uint8_t, (size_t)p->accesses * p->banks);
}

static void add_load(placer *p, uint32_t id, int amount) {
  for (uint32_t at = p->last_uses[id]; at; at = p->uses[at].next)
    p->loads[(size_t)p->uses[at].access * p->banks + p->bank_of[id]] += amount;
}

static uint8_t most_load(const placer *p, uint32_t access) {
  uint8_t most = 1;
  for (uint32_t bank = 0; bank < p->banks; bank++)
    if (p->loads[(size_t)access * p->banks + bank] > most)
      most = p->loads[(size_t)access * p->banks + bank];
  return most;
}

/* A conflict weighs more if it adds a pass than if its access takes that many anyway. */
static void choose_bank(placer *p, uint32_t id) {
  uint32_t costs[BANK_WORDS] = {0};
  for (uint32_t at = p->last_uses[id]; at; at = p->uses[at].next) {
    const uint8_t *loads = p->loads + (size_t)p->uses[at].access * p->banks;
    uint8_t most = most_load(p, p->uses[at].access);
    for (uint32_t bank = 0; bank < p->banks; bank++)
      costs[bank] += loads[bank] * (loads[bank] == most ? PASS_WEIGHT : 1);
  }
  /* On a tie it takes another bank, which lets later sweeps find better choices. */
  for (uint32_t i = 1, first = p->bank_of[id]; i < p->banks; i++)
    if (costs[(first + i) % p->banks] < costs[p->bank_of[id]] + (p->bank_of[id] == first))
      p->bank_of[id] = (first + i) % p->banks;
}

/* The slot that an earlier partition has given to the flop that the gate is, or FLOP_UNPLACED. */
static uint32_t slot_at_home(const placer *p, uint32_t id) {
  const gate *g = &p->partition->logic.gates[id];
  return g->kind == GATE_FLOP || g->kind == GATE_UPDATE ? p->home->places[g->index] : FLOP_UNPLACED;
}

static void choose_banks(placer *p) {
  list_accesses(p);
  for (int sweep = 0; sweep < SWEEPS; sweep++)
    for (uint32_t id = 1; id < p->count; id++) {
      if (sweep)
        add_load(p, id, -1);
      else
        p->bank_of[id] = (slot_at_home(p, id) ?: id) % p->banks;
      if (slot_at_home(p, id) == FLOP_UNPLACED)
        choose_bank(p, id);
      add_load(p, id, 1);
    }
}

static void count_passes(placer *p) {
  for (uint32_t access = 0; access < p->accesses; access++)
    p->partition->passes += most_load(p, access);
}

/* Takes a slot in that bank, or in the next one that is not full. */
static uint32_t take_slot_near(placer *p, uint32_t bank) {
  for (uint32_t i = 0;
       i < p->banks && !array_count(p->free_slots[bank]) && p->fresh[bank] >= p->most_slots; i++)
    bank = (bank + 1) % p->banks;
  if (!array_count(p->free_slots[bank])) {
    arrput(p->free_slots[bank], p->fresh[bank]);
    p->fresh[bank] += p->banks;
  }
  uint32_t slot = arrpop(p->free_slots[bank]);
  p->partition->slot_count = slot >= p->partition->slot_count ? slot + 1 : p->partition->slot_count;
  return slot;
}

static void take_slot(placer *p, uint32_t id) {
  p->partition->slots[id] = take_slot_near(p, p->bank_of[id]);
}

/* The flops that only other variants use come last. */
static void place_flops(placer *p) {
  uint32_t *places = p->home->places;
  for (uint32_t id = 1; id < p->count; id++) {
    const gate *g = &p->partition->logic.gates[id];
    if (g->kind != GATE_FLOP && g->kind != GATE_UPDATE)
      continue;
    places[g->index] = places[g->index] ?: take_slot_near(p, p->bank_of[id]);
    p->partition->slots[id] = places[g->index];
  }
  for (uint32_t flop = 0; flop < array_count(places); flop++) {
    places[flop] = places[flop] ?: take_slot_near(p, flop & (p->banks - 1));
    if (places[flop] < PLACE_CELL && places[flop] >= p->partition->slot_count)
      p->partition->slot_count = places[flop] + 1;
  }
  memcpy(p->home->fresh, p->fresh, sizeof p->fresh);
}

static void take_slots(placer *p, uint32_t id) {
  const gate *gates = p->partition->logic.gates;
  if (has_value(&gates[id]) && gates[id].kind != GATE_UPDATE)
    take_slot(p, id);
  for (uint32_t given = id + 1; given < p->count && gates[given].kind == GATE_GIVEN; given++)
    take_slot(p, given);
}

static void free_slots(placer *p, uint32_t id, uint32_t *reads) {
  const network *w = &p->partition->logic;
  assert(p->banks > 0);
  for (uint32_t i = 0; i < w->gates[id].reads; i++) {
    uint32_t read = network_args(w, id)[i] >> 1;
    if (--reads[read] == 0 && read && w->gates[read].kind != GATE_FLOP)
      arrput(p->free_slots[p->partition->slots[read] % p->banks], p->partition->slots[read]);
  }
}

static void give_slots(placer *p) {
  partition *placed = p->partition;
  uint32_t *reads = network_count_reads(&placed->logic, &p->arena);
  for (uint32_t bank = 0; bank < p->banks; bank++)
    p->fresh[bank] = p->home && p->home->fresh[bank] ? p->home->fresh[bank] : PINNED_SLOTS + bank;
  memset(arraddnptr(placed->slots, p->count), 0, p->count * sizeof *placed->slots);
  if (p->home)
    place_flops(p);
  const gate_row *oldest = placed->rows; /* no row before it is still running */
  array_each (row, placed->rows) {
    for (const gate_row *old = oldest; old < row && row[-1].level < row->level; old++) {
      for (uint32_t i = 0; old->end == row->level && i < old->count; i++)
        free_slots(p, placed->order[old->first + i], reads);
      oldest += old == oldest && old->end <= row->level;
    }
    for (uint32_t i = 0; i < row->count; i++)
      take_slots(p, placed->order[row->first + i]);
  }
}

void partition_place(partition *placed, tiling_limits limits, flop_home *home) {
  placer p = {.partition = placed,
              .home = home,
              .count = array_count(placed->logic.gates),
              .banks = limits.parts ? BANK_WORDS / limits.parts : 1,
              .most_slots = limits.slots};
  p.owners = network_match_flops(&placed->logic, &p.arena);
  for (uint32_t id = 0; id < p.count; id++)
    p.owners[id] = p.owners[id] ?: id;
  p.last_uses = arena_new(&p.arena, uint32_t, p.count);
  p.bank_of = arena_new(&p.arena, uint8_t, p.count);
  placed->slot_count = PINNED_SLOTS;
  if (limits.parts) {
    choose_banks(&p);
    count_passes(&p);
  }
  give_slots(&p);
  for (uint32_t bank = 0; bank < p.banks; bank++)
    arrfree(p.free_slots[bank]);
  arrfree(p.uses);
  arena_free(&p.arena);
}
