/* Bit-blasts one variant of a step: turns it into gates, node by node. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "sim/netlist/table.h"
#include "sim/slice/arithmetic.h"
#include "sim/slice/slice.h"

/* See gate.rows. Each port adds one. */
enum { TASK_ROWS = 8, PAGED_TASK_ROWS = 16 };

typedef struct {
  const step *step;
  const netlist *logic;
  uint32_t variant;
  const sliced_step *sliced;
  network *to;
  task_map map;
  uint32_t *first_bit; /* of each node, in `literals` */
  literal *literals;
  literal *task_gates;
  bool *is_urgent;
  arena arena;
} blaster;

static bits bits_of(const blaster *b, node_id id) {
  bits value = {0};
  for (uint32_t i = 0; id && i < netlist_width(b->logic, id); i++)
    value.bit[i] = b->literals[b->first_bit[id] + i];
  return value;
}

static literal bit_of(const blaster *b, node_id id) {
  return b->literals[b->first_bit[id]];
}

/* Known bits become constants. A word task that is skipped leaves garbage in its outputs, and an
 * address may be in bounds only because of its known bits. */
static void set_bits(blaster *b, node_id id, bits value) {
  known_bits known = b->logic->table->known[id];
  b->first_bit[id] = array_count(b->literals);
  for (uint32_t i = 0; i < netlist_width(b->logic, id); i++)
    arrput(b->literals, (known.must ^ known.may) >> i & 1 ? value.bit[i] : known.must >> i & 1);
}

static bits flops_at(blaster *b, uint32_t first, uint32_t width) {
  bits value = {0};
  for (uint32_t i = 0; first != NO_INDEX && i < width; i++)
    value.bit[i] = network_flop(b->to, first + i);
  return value;
}

/* The word that the low `select_bits` of the address choose, among those from `first` on. */
static bits read_flops(blaster *b, uint32_t memory_index, const bits *address, uint32_t first,
                       uint32_t select_bits) {
  const memory *m = &b->logic->memories[memory_index];
  if (select_bits-- == 0)
    return flops_at(b, b->sliced->memory_flops[memory_index] + first * m->width, m->width);
  bits low = read_flops(b, memory_index, address, first, select_bits);
  if (first + (1U << select_bits) >= m->depth)
    return low;
  bits high = read_flops(b, memory_index, address, first + (1U << select_bits), select_bits);
  for (uint32_t i = 0; i < m->width; i++)
    low.bit[i] = network_mux(b->to, address->bit[select_bits], high.bit[i], low.bit[i]);
  return low;
}

static bits blast_node(blaster *b, node_id id) {
  const node *x = &b->logic->nodes[id];
  if (x->op == OP_CONST)
    return (bits){0}; /* all of its bits are known */
  if (x->op == OP_STATE)
    return flops_at(b, b->sliced->state_flops[x->index], x->width);
  bits args[3];
  uint32_t widths[3];
  for (int i = 0; i < 3; i++) {
    args[i] = bits_of(b, x->args[i]);
    widths[i] = netlist_width(b->logic, x->args[i]);
  }
  if (x->op == OP_READ)
    return read_flops(b, x->index, args, 0, bit_length(b->logic->memories[x->index].depth - 1));
  return arithmetic_gates(b->to, x, args, widths, b->is_urgent[id]);
}

/* Marks the nodes whose rippling carries would make the longest path longer. */
static void find_urgent(blaster *b) {
  const netlist *n = b->logic;
  uint32_t count = array_count(n->nodes);
  uint32_t *height = arena_new(&b->arena, uint32_t, count); /* the least depth after each node */
  uint32_t *depth = arena_new(&b->arena, uint32_t, count);
  for (node_id id = count; id-- > 1;) {
    uint32_t through = height[id] + arithmetic_depth(n, &n->nodes[id], true);
    for (int i = 0; i < 3 && b->map.is_needed[id]; i++)
      if (through > height[n->nodes[id].args[i]])
        height[n->nodes[id].args[i]] = through;
  }
  /* The estimates count too much for plain logic, which LUTs and balancing shorten. */
  uint32_t allowed = height[NO_NODE] / 2;
  for (node_id id = 1; id < count; id++) {
    const node *x = &n->nodes[id];
    for (int i = 0; i < 3; i++)
      depth[id] = depth[x->args[i]] > depth[id] ? depth[x->args[i]] : depth[id];
    b->is_urgent[id] = depth[id] + arithmetic_depth(n, x, false) + height[id] > allowed;
    depth[id] += arithmetic_depth(n, x, b->is_urgent[id]);
  }
}

/* The gate has no arguments yet: connect_task adds them, once they exist. */
static void add_task(blaster *b, uint32_t index) {
  const word_task *task = &b->sliced->tasks[index];
  uint32_t rows = (word_task_is_paged(b->step, task) ? PAGED_TASK_ROWS : TASK_ROWS) +
                  task->in.ports + task->out.ports;
  literal own = network_add(b->to,
                            (gate){GATE_WORD_TASK, .rows = rows < UINT8_MAX ? rows : UINT8_MAX,
                                   .is_sink = task->writes, .index = index},
                            NULL);
  b->task_gates[index] = own;
  array_each (field, task->out.fields) {
    bits value = {0};
    for (uint32_t i = 0; i < netlist_width(b->logic, field->node); i++)
      value.bit[i] = network_add(
          b->to, (gate){GATE_GIVEN, .index = field->at + i, .count = 1, .reads = 1}, &own);
    set_bits(b, field->node, value);
  }
}

static void connect_task(blaster *b, uint32_t index) {
  const word_task *task = &b->sliced->tasks[index];
  network *w = b->to;
  literal enable = task->writes ? LITERAL_ZERO : LITERAL_ONE;
  array_each (written, task->writes)
    enable = network_or(w, enable, bit_of(b, b->logic->writes[*written].enable));
  for (uint32_t i = array_count(task->conditions); i-- > 0;)
    enable =
        network_and(w, enable, bit_of(b, task->conditions[i].node) ^ !task->conditions[i].level);
  gate *g = &w->gates[b->task_gates[index] >> 1];
  g->first = array_count(w->args);
  g->reads = 1 + 32 * task->in.ports;
  for (uint32_t i = 0; i < g->reads; i++)
    arrput(w->args, i ? LITERAL_ZERO : enable);
  array_each (field, task->in.fields)
    for (uint32_t i = 0; i < netlist_width(b->logic, field->node); i++)
      w->args[g->first + 1 + field->at + i] = b->literals[b->first_bit[field->node] + i];
  array_each (before, task->after)
    arrput(w->args, b->task_gates[*before]);
  g->count = array_count(w->args) - g->first;
}

static uint32_t first_flop(const blaster *b, role_kind kind, uint32_t index) {
  return b->sliced->state_flops[step_find_state(b->step, kind, index)];
}

static void raise_flag(blaster *b, uint32_t flag, literal value) {
  if (value != LITERAL_ZERO)
    network_add(b->to, (gate){GATE_RAISE, .is_sink = true, .index = flag, .count = 1, .reads = 1},
                &value);
}

/* A lane that is at the window's last cycle ends the window if the low bit of its count changes.
 * That way the comparison does not wait for the sum. */
static literal ends_window(blaster *b, const literal *next) {
  network *w = b->to;
  uint32_t done = first_flop(b, ROLE_REPORT, REPORT_DONE);
  uint32_t last = first_flop(b, ROLE_WINDOW, 0);
  literal equal[32];
  for (uint32_t i = 0; i < 32; i++)
    equal[i] = network_xor(w, network_flop(w, done + i), network_flop(w, last + i)) ^ 1;
  for (uint32_t count = 16; count; count /= 2)
    for (uint32_t i = 0; i < count; i++)
      equal[i] = network_and(w, equal[i], equal[i + count]);
  return network_and(w, equal[0], network_xor(w, next[done], network_flop(w, done)));
}

static void add_flags(blaster *b, const literal *next) {
  literal has_ended = next[first_flop(b, ROLE_REPORT, REPORT_ENDED)] ^ 1;
  raise_flag(b, FLAG_STOPS, network_or(b->to, has_ended, ends_window(b, next)));
  for (uint32_t i = 0; i < step_wanted_count(b->step); i++)
    raise_flag(b, FLAG_WANTS + i, next[first_flop(b, ROLE_WANTS, i)]);
}

static void write_flops(blaster *b, const memory_write *w, literal *next) {
  const memory *m = &b->logic->memories[w->memory];
  bits address = bits_of(b, w->address);
  bits data = bits_of(b, w->data);
  bits mask = bits_of(b, w->mask);
  for (uint32_t word = 0; word < m->depth; word++) {
    literal chosen = bit_of(b, w->enable);
    for (uint32_t i = bit_length(m->depth - 1); i-- > 0;)
      chosen = network_and(b->to, chosen, address.bit[i] ^ !(word >> i & 1));
    literal *held = next + b->sliced->memory_flops[w->memory] + word * m->width;
    for (uint32_t i = 0; i < m->width; i++)
      held[i] = network_mux(b->to, network_and(b->to, chosen, mask.bit[i]), data.bit[i], held[i]);
  }
}

/* The next value of each flop. */
static const literal *find_next(blaster *b) {
  const netlist *n = b->logic;
  const sliced_step *sliced = b->sliced;
  literal *next = arena_new(&b->arena, literal, sliced->flop_count);
  for (uint32_t flop = 0; flop < sliced->flop_count; flop++)
    next[flop] = network_flop(b->to, flop);
  for (uint32_t i = 0; i < array_count(n->states); i++) {
    bits value = bits_of(b, step_next(b->step, b->variant, i));
    for (uint32_t k = 0; sliced->state_flops[i] != NO_INDEX && k < n->states[i].width; k++)
      next[sliced->state_flops[i] + k] = value.bit[k];
  }
  array_each (w, n->writes)
    if (w->variant == b->variant && sliced->memory_flops[w->memory] != NO_INDEX)
      write_flops(b, w, next);
  return next;
}

/* Flops to update, or a word task that writes. */
typedef struct {
  const char *name;
  uint32_t first_flop, flops, task;
} sink;

static int by_name(const void *a, const void *b) {
  const sink *x = a;
  const sink *y = b;
  int order = strverscmp(x->name ?: "", y->name ?: "");
  if (order || x->first_flop != y->first_flop)
    return order ?: x->first_flop < y->first_flop ? -1 : 1;
  return (x->task > y->task) - (x->task < y->task);
}

/* In the order of their names, which keeps those of an instance together. */
static sink *list_sinks(const blaster *b, uint32_t first_task) {
  const netlist *n = b->logic;
  const sliced_step *sliced = b->sliced;
  sink *sinks = NULL;
  for (uint32_t i = 0; i < array_count(n->states); i++)
    if (sliced->state_flops[i] != NO_INDEX)
      arrput(sinks, ((sink){n->states[i].name, sliced->state_flops[i], n->states[i].width, 0}));
  for (uint32_t i = 0; i < array_count(n->memories); i++) {
    const memory *m = &n->memories[i];
    if (sliced->memory_flops[i] != NO_INDEX)
      arrput(sinks, ((sink){m->name, sliced->memory_flops[i], (uint32_t)m->depth * m->width, 0}));
  }
  for (uint32_t i = first_task; i < array_count(sliced->tasks); i++) {
    const uint32_t *writes = sliced->tasks[i].writes;
    if (writes)
      arrput(sinks, ((sink){n->memories[n->writes[writes[0]].memory].name, NO_INDEX, 0, i}));
  }
  assert(sinks); /* a step has states of its own */
  qsort(sinks, array_count(sinks), sizeof *sinks, by_name);
  return sinks;
}

static void add_sinks(blaster *b, uint32_t first_task) {
  const literal *next = find_next(b);
  sink *sinks = list_sinks(b, first_task);
  array_each (s, sinks) {
    if (s->first_flop == NO_INDEX)
      add_task(b, s->task);
    for (uint32_t flop = s->first_flop; flop < s->first_flop + s->flops; flop++)
      if (next[flop] != network_flop(b->to, flop))
        network_add(b->to, (gate){GATE_UPDATE, .index = flop, .count = 1, .reads = 1}, &next[flop]);
  }
  arrfree(sinks);
  add_flags(b, next);
}

void slice_blast(const step *s, uint32_t variant, bool shallow, sliced_step *into) {
  uint32_t count = array_count(s->logic->nodes);
  uint32_t first_task = array_count(into->tasks);
  into->variants[variant] = network_create();
  blaster b = {.step = s,
               .logic = s->logic,
               .variant = variant,
               .sliced = into,
               .to = &into->variants[variant]};
  b.map = word_tasks_find(s, variant, into->memory_flops, &into->tasks, &b.arena);
  b.first_bit = arena_new(&b.arena, uint32_t, count);
  b.is_urgent = arena_new(&b.arena, bool, count);
  b.task_gates = arena_new(&b.arena, literal, array_count(into->tasks));
  if (shallow)
    find_urgent(&b);
  for (uint32_t i = first_task; i < array_count(into->tasks); i++)
    if (!into->tasks[i].writes)
      add_task(&b, i);
  for (node_id id = 1; id < count; id++)
    if (b.map.is_needed[id] && b.map.task_of[id] == NO_INDEX && netlist_width(s->logic, id) <= 32)
      set_bits(&b, id, blast_node(&b, id));
  add_sinks(&b, first_task);
  for (uint32_t i = first_task; i < array_count(into->tasks); i++)
    connect_task(&b, i);
  arrfree(b.literals);
  arena_free(&b.arena);
}
