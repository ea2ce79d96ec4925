#include "sim/fusion/bytecode.h"

#include <assert.h>
#include <string.h>

#include "sim/fusion/kernel/bytecode.h"

enum { MOST_NUMBER = 0xffff };

/* A word task takes a warp as long as so many rows, and longer if it must find a page. */
enum { TASK_ROWS = 8, PAGED_TASK_ROWS = 20 };

static_assert(MOST_VARIANTS + 1 <= MOST_FLAGS && SLOT_FLAGS + 2 * MOST_FLAGS <= PINNED_SLOTS &&
                  RAISED_WANTS == 1 << FLAG_WANTS,
              "the kernel has room for each flag");

typedef struct {
  uint16_t at[MOST_LEAVES + 1];
} operands;

typedef struct {
  uint32_t *headers;
  uint16_t *operands;
  uint32_t level; /* that the warp has reached */
  uint32_t load;  /* in the present level */
  bool has_fetched;
} stream;

typedef struct {
  const plan *plan;
  const tiling *tiling;
  stream all; /* the finished streams, one after another */
  stream warps[32];
  uint32_t turn; /* the warp that took the last row */
  uint32_t *ports;
  kernel_transfer *transfers;
} encoder;

size_t bytecode_scratch(const tiling *t) {
  uint32_t ports = 0;
  array_each (task, t->sliced->tasks)
    ports = task->in.ports + task->out.ports > ports ? task->in.ports + task->out.ports : ports;
  return t->cells + (t->limits.parts ? 0 : t->slots + 32 * (size_t)ports);
}

/* A thread without a gate of its own repeats another's, since equal reads cost nothing. If every
 * pair of neighbours is alike, the shared memory serves both halves of the warp at once. */
static operands operands_for(uint32_t thread, const operands *row, uint32_t count, bool writes) {
  uint32_t own = count <= ROW_GATES / 2 ? thread / 2 : thread;
  operands x = row[own < count ? own : count - 1];
  x.at[0] = writes && own >= count ? SLOT_TRASH : x.at[0];
  return x;
}

static void add_for_warp(stream *s, uint32_t kind, uint32_t barriers, const operands *row,
                         uint32_t count) {
  bool writes = kind == ENTRY_FETCH || kind >= ENTRY_PATTERN, is_double = count > ROW_GATES;
  uint32_t header = barriers << 16 | (2 * kind + is_double);
  if (s->headers)
    arrlast(s->headers) = header;
  arrput(s->headers, header);
  arrput(s->headers, 0);
  for (uint32_t thread = 0; thread < ROW_GATES; thread++) {
    operands x = operands_for(thread, row, count, writes);
    if (is_double)
      memcpy(x.at + 4, operands_for(thread, row + ROW_GATES, count - ROW_GATES, writes).at,
             4 * sizeof *x.at);
    memcpy(arraddnptr(s->operands, 8), x.at, sizeof x.at);
  }
}

/* `width` says how many operands each has. */
static void add_entry(const encoder *e, stream *s, uint32_t level, uint32_t kind,
                      const operands *row, uint32_t count, uint32_t width) {
  if (!e->tiling->limits.parts) {
    arrput(s->headers, kind | count << 16);
    for (uint32_t i = 0; i < count; i++)
      memcpy(arraddnptr(s->operands, width), row[i].at, width * sizeof *row->at);
    return;
  }
  for (; level - s->level > MOST_NUMBER; s->level += MOST_NUMBER)
    add_for_warp(s, ENTRY_AWAIT, MOST_NUMBER, row, 1);
  add_for_warp(s, kind, level - s->level, row, count);
  s->level = level;
}

static stream *idlest_warp(encoder *e, uint32_t load) {
  uint32_t warps = e->tiling->warps;
  uint32_t best = (e->turn + 1) % warps;
  for (uint32_t i = 2; i <= warps; i++)
    if (e->warps[(e->turn + i) % warps].load < e->warps[best].load)
      best = (e->turn + i) % warps;
  e->turn = best;
  e->warps[best].load += load;
  return &e->warps[best];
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
      x.at[1 + i] = p->slots[args[i] >> 1];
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
static uint32_t count_copies(const encoder *e, const gate *g) {
  if (g->kind == GATE_CHECK)
    return e->tiling->warps;
  bool is_split = g->kind == GATE_WORD_TASK && !e->tiling->sliced->tasks[g->index].out.ports;
  return is_split && e->tiling->limits.parts ? e->tiling->limits.parts : 1;
}

static uint32_t load_of(const encoder *e, const gate *g) {
  if (g->kind != GATE_WORD_TASK)
    return 1;
  const step *s = e->plan->step;
  const word_task *task = &e->tiling->sliced->tasks[g->index];
  bool is_paged = task->writes && s->memory_roles[s->logic->writes[task->writes[0]].memory].paged;
  array_each (id, task->nodes)
    is_paged |=
        s->logic->nodes[*id].op == OP_READ && s->memory_roles[s->logic->nodes[*id].index].paged;
  return is_paged ? PAGED_TASK_ROWS : TASK_ROWS + task->in.ports + task->out.ports;
}

static void add_row(encoder *e, const partition *p, const gate_row *row, uint32_t level) {
  const gate *g = &p->logic.gates[p->order[row->first]];
  operands each[2 * ROW_GATES] = {0};
  for (uint32_t i = 0; i < row->count; i++)
    each[i] = operands_of(e, p, p->order[row->first + i]);
  for (uint32_t copy = 0; copy < count_copies(e, g); copy++) {
    if (g->kind == GATE_WORD_TASK && copy)
      each[0].at[3] += 1 << (TASK_PART_SHIFT - 16);
    stream *s = g->kind == GATE_CHECK ? &e->warps[copy] : idlest_warp(e, load_of(e, g));
    add_entry(e, s, level, kind_of(g), each, row->count, gate_has_lut(g) ? 1 + g->reads : 4);
    s->has_fetched |= g->kind == GATE_FETCH && e->tiling->limits.parts;
  }
}

static void close_level(encoder *e) {
  for (stream *s = e->warps; s < e->warps + e->tiling->warps; s++) {
    if (s->has_fetched)
      add_for_warp(s, ENTRY_AWAIT, 0, &(operands){0}, 1);
    s->has_fetched = false;
    s->load = 0;
  }
}

static void add_streams(encoder *e, const tiled_variant *variant, kernel_variant *encoded) {
  uint32_t levels = 0;
  array_each (p, variant->partitions) {
    array_each (row, p->rows) {
      add_row(e, p, row, levels + row->level);
      if (row == &arrlast(p->rows) || row[1].level != row->level)
        close_level(e);
    }
    levels += p->levels;
  }
  for (uint32_t warp = 0; warp < e->tiling->warps; warp++) {
    stream *s = &e->warps[warp];
    add_entry(e, s, levels, ENTRY_END, &(operands){0}, 1, 4);
    encoded->streams[warp] =
        (kernel_stream){array_count(e->all.headers), array_count(e->all.operands)};
    array_each (header, s->headers)
      arrput(e->all.headers, *header);
    array_each (operand, s->operands)
      arrput(e->all.operands, *operand);
    arrfree(s->headers);
    arrfree(s->operands);
    *s = (stream){0};
  }
}

static void add_transfer(encoder *e, const flop_home *home, uint64_t row, uint32_t first_flop,
                         uint32_t width) {
  kernel_transfer transfer = {(uint32_t)row, 0, array_count(e->ports) / 32};
  for (uint32_t i = 0; i < width; i++)
    transfer.mask |= (uint32_t)(home->places[first_flop + i] != NO_INDEX) << i;
  if (!transfer.mask)
    return;
  arrput(e->transfers, transfer);
  for (uint32_t i = 0; i < 32; i++)
    arrput(e->ports, transfer.mask >> i & 1 ? home->places[first_flop + i] : 0);
}

static void add_transfers(encoder *e, const flop_home *home, kernel_home *encoded) {
  const netlist *n = e->plan->step->logic;
  const sliced_step *sliced = e->tiling->sliced;
  encoded->turn_cells = home == &e->tiling->homes[HOME_CELLS] ? home->cells : 0;
  encoded->first_transfer = array_count(e->transfers);
  for (uint32_t i = 0; i < array_count(n->states); i++)
    if (sliced->state_flops[i] != NO_INDEX)
      add_transfer(e, home, e->plan->state_rows[i], sliced->state_flops[i], n->states[i].width);
  for (uint32_t i = 0; i < array_count(n->memories); i++)
    for (uint32_t at = 0; sliced->memory_flops[i] != NO_INDEX && at < n->memories[i].depth; at++)
      add_transfer(e, home, e->plan->memories[i].first + at,
                   sliced->memory_flops[i] + at * n->memories[i].width, n->memories[i].width);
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
    add_streams(&e, &p->tiling->variants[i], &bytecode.variants[i]);
    bytecode.variants[i].home = p->tiling->variants[i].home;
    bytecode.variants[i].takes_turn = p->tiling->variants[i].takes_turn;
  }
  for (home_kind home = 0; home < HOME_COUNT; home++)
    if (p->tiling->homes[home].places)
      add_transfers(&e, &p->tiling->homes[home], &bytecode.homes[home]);
  /* The GPU reads ahead. */
  for (int i = 0; i < 3; i++)
    add_for_warp(&e.all, ENTRY_END, 0, &(operands){0}, 1);
  uint32_t *words = NULL;
  add_array(&words, &bytecode, sizeof bytecode);
  bytecode.headers = ADD_ARRAY(&words, e.all.headers);
  bytecode.operands = ADD_ARRAY(&words, e.all.operands);
  bytecode.ports = ADD_ARRAY(&words, e.ports);
  bytecode.transfers = ADD_ARRAY(&words, e.transfers);
  memcpy(words, &bytecode, sizeof bytecode);
  arrfree(e.all.headers);
  arrfree(e.all.operands);
  arrfree(e.ports);
  arrfree(e.transfers);
  return words;
}
