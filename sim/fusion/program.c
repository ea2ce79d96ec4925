#include "sim/fusion/program.h"

#include <string.h>

#include "sim/fusion/kernel/program.h"

enum { MOST_BARRIERS = 255, JOB_ROWS = 12 /* a job takes a warp as long as so many rows */ };

typedef struct {
  uint32_t *headers;
  kernel_operands *operands;
  uint32_t level; /* that the warp has reached */
  uint32_t load;  /* in the present level */
  bool has_fetched;
} stream;

typedef struct {
  const plan *plan;
  const tiling *tiling;
  uint8_t kinds[256]; /* of each table */
  stream all;         /* the finished streams, one after another */
  stream warps[32];
  uint32_t turn; /* the warp that took the last row */
  uint32_t *ports;
  kernel_transfer *transfers;
} encoder;

uint32_t program_tables(const tiling *t, uint8_t tables[256]) {
  bool is_used[256] = {[TABLE_C] = true};
  for (uint32_t path = 0; path < t->path_count; path++)
    array_each (g, t->sliced->paths[path].gates)
      is_used[g->table] |= gate_has_table(g);
  uint32_t count = 0;
  for (uint32_t table = 0; table < 256; table++)
    if (is_used[table])
      tables[count++] = (uint8_t)table;
  return count;
}

size_t program_scratch(const tiling *t) {
  uint32_t ports = 0;
  array_each (j, t->sliced->jobs)
    ports = j->in.ports + j->out.ports > ports ? j->in.ports + j->out.ports : ports;
  return t->cells + (t->limits.parts ? 0 : t->slots + 32 * (size_t)ports);
}

static kernel_operands *append(stream *s, uint32_t header, kernel_operands each) {
  arrput(s->headers, header);
  for (int i = 0; i < ROW_GATES; i++)
    arrput(s->operands, each);
  return s->operands + arrlen(s->operands) - ROW_GATES;
}

static kernel_operands *add_entry(const encoder *e, stream *s, uint32_t level, uint32_t header,
                                  uint32_t count, kernel_operands each) {
  if (!e->tiling->limits.parts)
    return append(s, header | count << 8, each);
  for (; level - s->level > MOST_BARRIERS; s->level += MOST_BARRIERS)
    append(s, ENTRY_AWAIT | MOST_BARRIERS << 8, (kernel_operands){0});
  header |= (level - s->level) << 8;
  s->level = level;
  kernel_operands *operands = append(s, header, each);
  while (ENTRY_KIND(header) < ENTRY_AWAIT && array_count(s->headers) % ENTRIES_AHEAD)
    operands = append(s, ENTRY_END, each);
  return operands;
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

static uint32_t tested_slot(const partition *p, literal value) {
  return p->slots[value >> 1] | (value & 1) << 16;
}

static void add_job(encoder *e, const partition *p, uint32_t id, uint32_t level) {
  const gate *g = &p->logic.gates[id];
  const literal *args = network_args(&p->logic, id);
  kernel_operands operands = {array_count(e->ports) / 32, tested_slot(p, args[0])};
  for (uint32_t i = 1; i < g->reads; i++)
    arrput(e->ports, 2 * p->slots[args[i] >> 1] + (args[i] & 1));
  uint32_t outputs = array_count(e->ports);
  for (uint32_t i = 0; i < 32 * e->tiling->sliced->jobs[g->index].out.ports; i++)
    arrput(e->ports, 2 * SLOT_TRASH);
  while (++id < array_count(p->logic.gates) && p->logic.gates[id].kind == GATE_GIVEN)
    e->ports[outputs + p->logic.gates[id].index] = 2 * p->slots[id];
  for (uint32_t part = 0; part < (e->tiling->limits.parts ?: 1); part++, operands.second += 1 << 17)
    add_entry(e, idlest_warp(e, JOB_ROWS), level, ENTRY_JOB | g->index << 16, 1, operands);
}

static kernel_operands operands_of(const partition *p, uint32_t id) {
  const gate *g = &p->logic.gates[id];
  const literal *args = network_args(&p->logic, id);
  if (gate_has_table(g))
    return (kernel_operands){p->slots[args[0] >> 1] | p->slots[args[1] >> 1] << 16,
                             p->slots[args[2] >> 1] | p->slots[id] << 16};
  return (kernel_operands){g->index,
                           g->kind == GATE_FETCH ? p->slots[id] : tested_slot(p, args[0])};
}

static void add_row(encoder *e, const partition *p, const gate_row *row, uint32_t level) {
  const uint32_t *ids = p->order + row->first;
  const gate *g = &p->logic.gates[ids[0]];
  if (g->kind == GATE_JOB) {
    add_job(e, p, ids[0], level);
    return;
  }
  /* Threads without a gate of their own repeat the last, since equal reads cost nothing. */
  kernel_operands spare = operands_of(p, ids[row->count - 1]);
  if (g->kind == GATE_CHECK) {
    for (uint32_t warp = 0; warp < e->tiling->warps; warp++)
      add_entry(e, &e->warps[warp], level, ENTRY_CHECK, 1, spare);
    return;
  }
  if (gate_has_table(g))
    spare.second = (spare.second & 0xffff) | SLOT_TRASH << 16;
  else if (g->kind == GATE_FETCH)
    spare.second = SLOT_TRASH;
  uint32_t kind = gate_has_table(g)       ? e->kinds[g->table]
                  : g->kind == GATE_FETCH ? ENTRY_FETCH
                  : g->kind == GATE_SPILL ? ENTRY_SPILL
                                          : ENTRY_STOP;
  stream *s = idlest_warp(e, 1);
  kernel_operands *operands = add_entry(e, s, level, kind, row->count, spare);
  for (uint32_t i = 0; i < row->count; i++)
    operands[i] = operands_of(p, ids[i]);
  s->has_fetched |= kind == ENTRY_FETCH && e->tiling->limits.parts;
}

static void close_level(encoder *e) {
  for (stream *s = e->warps; s < e->warps + e->tiling->warps; s++) {
    if (s->has_fetched)
      append(s, ENTRY_AWAIT, (kernel_operands){0});
    s->has_fetched = false;
    s->load = 0;
  }
}

static void add_streams(encoder *e, const tiled_path *path, kernel_path *encoded) {
  uint32_t levels = 0;
  array_each (p, path->partitions) {
    array_each (row, p->rows) {
      add_row(e, p, row, levels + row->level);
      if (row == &arrlast(p->rows) || row[1].level != row->level)
        close_level(e);
    }
    levels += p->levels;
  }
  for (uint32_t warp = 0; warp < e->tiling->warps; warp++) {
    stream *s = &e->warps[warp];
    add_entry(e, s, levels, ENTRY_END, 0, (kernel_operands){0});
    encoded->streams[warp] = array_count(e->all.headers);
    array_each (header, s->headers)
      arrput(e->all.headers, *header);
    array_each (operands, s->operands)
      arrput(e->all.operands, *operands);
    arrfree(s->headers);
    arrfree(s->operands);
    s->level = 0;
  }
}

static void add_transfer(encoder *e, const tiled_path *path, uint64_t row, uint32_t first_flop,
                         uint32_t width) {
  kernel_transfer transfer = {(uint32_t)row, 0, array_count(e->ports) / 32};
  for (uint32_t i = 0; i < width; i++)
    transfer.mask |= (uint32_t)(path->flop_places[first_flop + i] != NO_INDEX) << i;
  if (!transfer.mask)
    return;
  arrput(e->transfers, transfer);
  for (uint32_t i = 0; i < 32; i++)
    arrput(e->ports, transfer.mask >> i & 1 ? path->flop_places[first_flop + i] : 0);
}

static void add_transfers(encoder *e, const tiled_path *path, kernel_path *encoded) {
  const netlist *n = e->plan->step->logic;
  const sliced_step *sliced = e->tiling->sliced;
  encoded->first_transfer = array_count(e->transfers);
  for (uint32_t i = 0; i < array_count(n->states); i++)
    if (sliced->state_flops[i] != NO_INDEX)
      add_transfer(e, path, e->plan->state_rows[i], sliced->state_flops[i], n->states[i].width);
  for (uint32_t i = 0; i < array_count(n->memories); i++)
    for (uint32_t at = 0; sliced->memory_flops[i] != NO_INDEX && at < n->memories[i].depth; at++)
      add_transfer(e, path, e->plan->memories[i].first + at,
                   sliced->memory_flops[i] + at * n->memories[i].width, n->memories[i].width);
  encoded->transfers = array_count(e->transfers) - encoded->first_transfer;
}

/* Each array starts on a line of the cache. Returns where. */
static uint32_t add_array(uint32_t **words, const void *array, size_t bytes) {
  uint32_t first = array_count(*words);
  if (bytes)
    memcpy(arraddnptr(*words, bytes / 4), array, bytes);
  while (array_count(*words) % 32)
    arrput(*words, 0);
  return first;
}

#define ADD_ARRAY(words, array) add_array(words, array, arrlenu(array) * sizeof *(array))

uint32_t *program_encode(const plan *p) {
  if (!p->tiling)
    return NULL;
  encoder e = {.plan = p, .tiling = p->tiling};
  kernel_program program = {0};
  uint8_t tables[256];
  for (uint32_t i = program_tables(p->tiling, tables); i-- > 0;)
    e.kinds[tables[i]] = (uint8_t)(ENTRY_TABLE + i);
  for (uint32_t i = 0; i < p->tiling->path_count; i++) {
    add_streams(&e, &p->tiling->paths[i], &program.paths[i]);
    add_transfers(&e, &p->tiling->paths[i], &program.paths[i]);
    program.paths[i].flop_cells = p->tiling->paths[i].flop_cells;
  }
  for (int i = 0; i < ENTRIES_AHEAD; i++)
    append(&e.all, ENTRY_END, (kernel_operands){0});
  uint32_t *words = NULL;
  add_array(&words, &program, sizeof program);
  program.headers = ADD_ARRAY(&words, e.all.headers);
  program.operands = ADD_ARRAY(&words, e.all.operands);
  program.ports = ADD_ARRAY(&words, e.ports);
  program.transfers = ADD_ARRAY(&words, e.transfers);
  memcpy(words, &program, sizeof program);
  arrfree(e.all.headers);
  arrfree(e.all.operands);
  arrfree(e.ports);
  arrfree(e.transfers);
  return words;
}
