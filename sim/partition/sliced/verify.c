/* Follows a partition's slots level by level, as warps that run a level's rows in any order would.
 */
#include <assert.h>

#include "sim/partition/sliced/tiling.h"

typedef struct {
  uint32_t holder;        /* the gate whose value it has */
  uint32_t reader, level; /* the last level that read it, from 1, and its only reader or NO_INDEX */
  uint32_t written;       /* the last level that wrote it, from 1 */
} slot_state;

static void read_slots(const partition *p, slot_state *slots, const uint32_t *levels, uint32_t id) {
  const gate *g = &p->logic.gates[id];
  for (uint32_t i = 0; i < g->count; i++) {
    uint32_t arg = network_args(&p->logic, id)[i] >> 1;
    slot_state *s = &slots[p->slots[arg]];
    assert(levels[arg] < levels[id]);
    if (i >= g->reads)
      continue;
    assert(s->holder == arg && s->written < levels[id]);
    s->reader = s->level == levels[id] && s->reader != id ? NO_INDEX : id;
    s->level = levels[id];
  }
}

static void write_slot(const partition *p, slot_state *slots, const uint32_t *levels, uint32_t id) {
  slot_state *s = &slots[p->slots[id]];
  assert(p->slots[id] >= PINNED_SLOTS && s->written < levels[id]);
  assert(s->level < levels[id] || s->reader == id);
  s->holder = id;
  s->written = levels[id];
}

void partition_verify(const partition *p) {
  arena scratch = {0};
  const gate *gates = p->logic.gates;
  slot_state *slots = arena_new(&scratch, slot_state, p->slot_count);
  uint32_t *levels = arena_new(&scratch, uint32_t, array_count(gates));
  array_each (row, p->rows)
    for (uint32_t i = 0; i < row->count; i++)
      levels[p->order[row->first + i]] = row->level + 1;
  for (uint32_t id = 1; id < array_count(gates); id++)
    if (gates[id].kind == GATE_GIVEN)
      levels[id] = levels[network_args(&p->logic, id)[0] >> 1];
    else if (gates[id].kind == GATE_FLOP)
      slots[p->slots[id]].holder = id;
  array_each (id, p->order) {
    read_slots(p, slots, levels, *id);
    if (gate_has_lut(&gates[*id]) || gates[*id].kind == GATE_FETCH)
      write_slot(p, slots, levels, *id);
    for (uint32_t given = *id + 1; given < array_count(gates) && gates[given].kind == GATE_GIVEN;
         given++)
      write_slot(p, slots, levels, given);
  }
  arena_free(&scratch);
}
