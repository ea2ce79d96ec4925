/* Follows a partition's slots, as warps that run each row at any time within its levels would. */
#include <assert.h>

#include "sim/partition/sliced/tiling.h"

typedef struct {
  uint32_t holder;        /* the gate whose value it has */
  uint32_t read, written; /* the levels before which that has been done */
} slot_state;

/* An update may read the slot that it writes. */
static void read_slots(const partition *p, slot_state *slots, const gate_row *rows, uint32_t id) {
  const gate *g = &p->logic.gates[id];
  for (uint32_t i = 0; i < g->count; i++) {
    uint32_t arg = network_args(&p->logic, id)[i] >> 1;
    slot_state *s = &slots[p->slots[arg]];
    assert(rows[arg].end <= rows[id].level);
    if (i >= g->reads)
      continue;
    assert(s->holder == arg && s->written <= rows[id].level);
    if (s->read < rows[id].end && (g->kind != GATE_UPDATE || p->slots[id] != p->slots[arg]))
      s->read = rows[id].end;
  }
}

static void write_slot(const partition *p, slot_state *slots, const gate_row *rows, uint32_t id) {
  slot_state *s = &slots[p->slots[id]];
  assert(p->slots[id] >= PINNED_SLOTS && s->written <= rows[id].level && s->read <= rows[id].level);
  s->holder = id;
  s->written = rows[id].end;
}

void partition_verify(const partition *p) {
  arena scratch = {0};
  const gate *gates = p->logic.gates;
  slot_state *slots = arena_new(&scratch, slot_state, p->slot_count);
  gate_row *rows = arena_new(&scratch, gate_row, array_count(gates));
  array_each (row, p->rows) {
    assert(row->level < row->end && row->end - row->level <= MOST_SPAN && row->end <= p->levels);
    for (uint32_t i = 0; i < row->count; i++)
      rows[p->order[row->first + i]] = *row;
  }
  for (uint32_t id = 1; id < array_count(gates); id++)
    if (gates[id].kind == GATE_GIVEN)
      rows[id] = rows[network_args(&p->logic, id)[0] >> 1];
    else if (gates[id].kind == GATE_FLOP)
      slots[p->slots[id]].holder = id;
  array_each (id, p->order) {
    read_slots(p, slots, rows, *id);
    if (gate_has_lut(&gates[*id]) || gates[*id].kind == GATE_FETCH)
      write_slot(p, slots, rows, *id);
    for (uint32_t given = *id + 1; given < array_count(gates) && gates[given].kind == GATE_GIVEN;
         given++)
      write_slot(p, slots, rows, given);
  }
  arena_free(&scratch);
}
