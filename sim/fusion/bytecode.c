#include "sim/fusion/bytecode.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "sim/fusion/kernel/bytecode.h"
#include "sim/fusion/streams.h"

static_assert(MOST_VARIANTS + 1 <= MOST_FLAGS && (int)OWN_SLOTS <= PINNED_SLOTS &&
                  RAISED_WANTS == 1 << FLAG_WANTS,
              "the kernel has room for each flag");

typedef struct {
  const plan *plan;
  const tiling *tiling;
  stream_set block;
  stream all; /* the finished streams, one after another */
  kernel_stream *streams;
  uint32_t *ports;
  kernel_transfer *transfers;
} encoder;

/* The flops of a state, or of a word of a memory. */
typedef struct {
  uint64_t row;
  uint32_t first, count;
} flop_row;

/* An stb_ds array of the rows that the kernel's frame may use, or of the others. */
static flop_row *list_flop_rows(const plan *p, bool of_frame) {
  const netlist *n = p->step->logic;
  const sliced_step *sliced = p->tiling->sliced;
  flop_row *rows = NULL;
  for (uint32_t i = 0; i < array_count(n->states); i++)
    if (sliced->state_flops[i] != NO_INDEX &&
        (p->step->state_roles[i].kind != ROLE_DESIGN) == of_frame)
      arrput(rows, ((flop_row){p->state_rows[i], sliced->state_flops[i], n->states[i].width}));
  for (uint32_t i = 0; i < array_count(n->memories); i++) {
    uint32_t first = sliced->memory_flops[i], width = n->memories[i].width;
    bool is_listed = first != NO_INDEX && p->step->memory_roles[i].replies == of_frame;
    for (uint32_t at = 0; is_listed && at < n->memories[i].depth; at++)
      arrput(rows, ((flop_row){p->memories[i].first + at, first + at * width, width}));
  }
  return rows;
}

/* An stb_ds array. */
static uint32_t *list_held_places(const plan *p) {
  if (!p->tiling->limits.parts || step_find_replies(p->step) == NO_INDEX)
    return NULL;
  const uint32_t *all = p->tiling->homes[tiling_fastest(p->tiling)->home].places;
  flop_row *rows = list_flop_rows(p, false);
  uint32_t *places = NULL;
  array_each (row, rows)
    for (uint32_t flop = row->first; flop < row->first + row->count; flop++)
      if (all[flop] != NO_INDEX)
        arrput(places, all[flop]);
  arrfree(rows);
  if (places) /* neighbours then lie in different banks */
    qsort(places, arrlenu(places), sizeof *places, array_compare_32);
  return places;
}

uint32_t bytecode_held_flops(const plan *p) {
  uint32_t *places = list_held_places(p), count = array_count(places);
  arrfree(places);
  return count;
}

size_t bytecode_scratch(const plan *p) {
  const tiling *t = p->tiling;
  uint32_t ports = 0;
  array_each (task, t->sliced->tasks)
    ports = task->in.ports + task->out.ports > ports ? task->in.ports + task->out.ports : ports;
  return t->cells + (t->limits.parts ? (bytecode_held_flops(p) + 31) / 32 * 32
                                     : t->slots + 32 * (size_t)ports);
}

/* Its input ports, its output ports, and then the memories that it names. Returns the first. */
static uint32_t add_ports(encoder *e, const partition *p, uint32_t id) {
  const gate *g = &p->logic.gates[id];
  const literal *args = network_args(&p->logic, id);
  uint32_t first = array_count(e->ports) / 32;
  for (uint32_t i = 1; i < g->reads; i++)
    arrput(e->ports, 2 * p->slots[args[i] >> 1] + (args[i] & 1));
  uint32_t outputs = array_count(e->ports);
  for (uint32_t i = 0; i < 32 * e->tiling->sliced->tasks[g->index].out.ports; i++)
    arrput(e->ports, 2 * SLOT_TRASH);
  while (++id < array_count(p->logic.gates) && p->logic.gates[id].kind == GATE_GIVEN) {
    assert(outputs + p->logic.gates[id].index < array_count(e->ports) && e->ports);
    e->ports[outputs + p->logic.gates[id].index] = 2 * p->slots[id];
  }
  array_each (argument, e->tiling->sliced->tasks[g->index].arguments)
    arrput(e->ports, *argument);
  while (array_count(e->ports) % 32)
    arrput(e->ports, 0);
  return first;
}

static operands operands_of(encoder *e, const partition *p, uint32_t id) {
  const gate *g = &p->logic.gates[id];
  const literal *args = network_args(&p->logic, id);
  operands x = {{p->slots[id]}};
  if (gate_has_lut(g)) {
    for (uint32_t i = 0; i < g->reads; i++)
      x.at[1 + i] = args[i] == LITERAL_ONE ? SLOT_ACTIVE : p->slots[args[i] >> 1];
    return x;
  }
  uint32_t place = g->kind == GATE_WORD_TASK ? add_ports(e, p, id) : g->index;
  if (g->kind != GATE_FETCH)
    x = (operands){{p->slots[args[0] >> 1], args[0] & 1}};
  if (g->kind == GATE_WORD_TASK)
    x.at[1] += 2 * e->tiling->sliced->tasks[g->index].shape;
  x.at[2] = place & 0xffff;
  x.at[3] = place >> 16;
  return x;
}

static uint32_t kind_of(const gate *g) {
  static const uint8_t kinds[] = {[GATE_CHECK] = ENTRY_CHECK,
                                  [GATE_RAISE] = ENTRY_RAISE,
                                  [GATE_WORD_TASK] = ENTRY_WORD_TASK,
                                  [GATE_FETCH] = ENTRY_FETCH,
                                  [GATE_SPILL] = ENTRY_SPILL};
  return gate_has_lut(g) ? ENTRY_PATTERN + g->lut : kinds[g->kind];
}

/* Every warp makes a check. A task that only writes has a warp for each part of the tile. */
static void add_row(encoder *e, const partition *p, const gate_row *row, uint32_t first_level) {
  const gate *g = &p->logic.gates[p->order[row->first]];
  stream_row made = {kind_of(g), first_level + row->level, first_level + row->end, row->count,
                     .width = gate_has_lut(g) ? 1 + g->reads : 4};
  for (uint32_t i = 0; i < row->count; i++)
    made.gates[i] = operands_of(e, p, p->order[row->first + i]);
  if (g->kind == GATE_CHECK) {
    streams_add_to_all(&e->block, &made);
    return;
  }
  bool is_task = g->kind == GATE_WORD_TASK;
  bool is_split = is_task && !e->tiling->sliced->tasks[g->index].out.ports;
  for (uint32_t part = 0; !part || (is_split && part < e->tiling->limits.parts); part++) {
    streams_add(&e->block, &made, is_task ? g->rows : 1);
    made.gates->at[3] += 1 << (TASK_PART_SHIFT - 16);
  }
}

static void add_level(encoder *e, const partition *p, const gate_row *rows, const gate_row *end,
                      uint32_t first_level) {
  for (uint32_t levels = 1; levels <= (e->tiling->limits.parts ? MOST_SPAN : 1); levels++) {
    for (const gate_row *row = rows; row < end; row++)
      if (row->end - row->level == levels)
        add_row(e, p, row, first_level);
    if (levels == 1)
      streams_await_fetches(&e->block);
  }
  streams_close_level(&e->block);
}

static void add_streams(encoder *e, const tiled_variant *variant, uint32_t block) {
  uint32_t levels = 0;
  e->block = (stream_set){.tiling = e->tiling};
  array_each (p, variant->partitions) {
    if (p->block != block)
      continue;
    const gate_row *first = p->rows;
    array_each (row, p->rows)
      if (row == &arrlast(p->rows) || row[1].level != row->level) {
        add_level(e, p, first, row + 1, levels);
        first = row + 1;
      }
    levels += p->levels;
  }
  streams_add_to_all(&e->block, &(stream_row){ENTRY_END, levels, .count = 1, .width = 4});
  for (stream *s = e->block.warps; s < e->block.warps + e->tiling->warps; s++) {
    arrput(e->streams,
           ((kernel_stream){array_count(e->all.headers), array_count(e->all.operands)}));
    array_each (header, s->headers)
      arrput(e->all.headers, *header);
    array_each (operand, s->operands)
      arrput(e->all.operands, *operand);
    arrfree(s->headers);
    arrfree(s->operands);
  }
}

static void add_transfers(encoder *e, const flop_home *home, bool of_frame) {
  flop_row *rows = list_flop_rows(e->plan, of_frame);
  array_each (row, rows) {
    kernel_transfer transfer = {(uint32_t)row->row, 0, array_count(e->ports) / 32};
    for (uint32_t i = 0; i < row->count; i++)
      transfer.mask |= (uint32_t)(home->places[row->first + i] != NO_INDEX) << i;
    if (transfer.mask)
      arrput(e->transfers, transfer);
    for (uint32_t i = 0; transfer.mask && i < 32; i++)
      arrput(e->ports, transfer.mask >> i & 1 ? home->places[row->first + i] : 0);
  }
  arrfree(rows);
}

static void add_home(encoder *e, const flop_home *home, kernel_home *encoded) {
  encoded->turn_cells = home == &e->tiling->homes[HOME_CELLS] ? home->cells : 0;
  encoded->first_transfer = array_count(e->transfers);
  add_transfers(e, home, true);
  encoded->frame_transfers = array_count(e->transfers) - encoded->first_transfer;
  add_transfers(e, home, false);
  encoded->transfers = array_count(e->transfers) - encoded->first_transfer;
}

/* Each array starts on a line of the cache. Returns where. */
static uint32_t add_array(uint32_t **words, const void *array, size_t bytes) {
  uint32_t first = array_count(*words);
  if (bytes)
    memcpy(memset(arraddnptr(*words, bytes / 4 + 1), 0, bytes / 4 * 4 + 4), array, bytes);
  while (array_count(*words) % 32)
    arrput(*words, 0);
  return first;
}

#define ADD_ARRAY(words, array) add_array(words, array, arrlenu(array) * sizeof *(array))

uint32_t *bytecode_encode(const plan *p) {
  if (!p->tiling)
    return NULL;
  encoder e = {.plan = p, .tiling = p->tiling};
  kernel_bytecode bytecode = {0};
  for (uint32_t i = 0; i < p->tiling->variant_count; i++) {
    bytecode.variants[i].first_stream = array_count(e.streams);
    for (uint32_t block = 0; block < p->tiling->limits.blocks; block++)
      add_streams(&e, &p->tiling->variants[i], block);
    bytecode.variants[i].home = p->tiling->variants[i].home;
    bytecode.variants[i].takes_turn = p->tiling->variants[i].takes_turn;
  }
  for (home_kind home = 0; home < HOME_COUNT; home++)
    if (p->tiling->homes[home].places)
      add_home(&e, &p->tiling->homes[home], &bytecode.homes[home]);
  stream_pad(&e.all);
  uint32_t *words = NULL;
  add_array(&words, &bytecode, sizeof bytecode);
  bytecode.streams = ADD_ARRAY(&words, e.streams);
  bytecode.headers = ADD_ARRAY(&words, e.all.headers);
  bytecode.operands = ADD_ARRAY(&words, e.all.operands);
  bytecode.ports = ADD_ARRAY(&words, e.ports);
  bytecode.transfers = ADD_ARRAY(&words, e.transfers);
  uint32_t *held = list_held_places(p);
  bytecode.held_places = ADD_ARRAY(&words, held);
  arrfree(held);
  memcpy(words, &bytecode, sizeof bytecode);
  arrfree(e.all.headers);
  arrfree(e.all.operands);
  arrfree(e.streams);
  arrfree(e.ports);
  arrfree(e.transfers);
  return words;
}
