/* Turns each variant's nodes into a flat program's operations, and adds its writes and updates. */
#include "sim/fusion/flat.h"

#include <assert.h>

#include "sim/fusion/flat_schedule.h"
#include "sim/netlist/known.h"
#include "sim/step/guard.h"

/* Fewer operations are not worth skipping, since a guard cuts their runs and others' short. */
enum { FEWEST_GUARDED = 192 };

typedef struct {
  const plan *plan;
  const netlist *logic;
  flat_program program;
  uint32_t *spare;
  struct {
    uint32_t key, value;
  } * constant_slots;

  /* Of the variant in hand. */
  flat_graph graph;
  flat_value *values; /* of each node */
  uint32_t guard;     /* of the operations that are being added */
  node_id *operands;
} encoder;

static flat_value add(encoder *e, flat_op op, uint32_t a, uint32_t b, uint32_t c) {
  arrput(e->graph.operations, ((flat_operation){op, {a, b, c}, .guard = e->guard}));
  return array_count(e->graph.operations) - 1;
}

static flat_value add_fixed(encoder *e, uint32_t slot) {
  flat_value v = add(e, FLAT_END, 0, 0, 0);
  e->graph.operations[v].slot = slot;
  return v;
}

static uint32_t constant_slot(encoder *e, uint32_t value) {
  if (hmgeti(e->constant_slots, value) < 0) {
    hmput(e->constant_slots, value, array_count(e->program.slots));
    arrput(e->program.slots, value);
  }
  return hmget(e->constant_slots, value);
}

static flat_value add_constant(encoder *e, uint32_t value) {
  return add_fixed(e, constant_slot(e, value));
}

static flat_value add_wide_op(encoder *e, node_id id) {
  const node *x = &e->logic->nodes[id];
  step_operands(e->logic, id, &e->operands);
  uint32_t limbs = x->width / 32, b_limbs = array_count(e->operands) - limbs;
  uint32_t first = array_count(e->program.slots);
  for (uint32_t i = 0; i < flat_wide_slots(limbs, b_limbs).size; i++)
    arrput(e->program.slots, 0);
  flat_value put = add_constant(e, 0);
  for (uint32_t i = 0; i < limbs + b_limbs; i++)
    put = add(e, FLAT_WIDE_PUT, put, e->values[e->operands[i]], first + i);
  flat_op op = x->op == OP_MUL    ? FLAT_WIDE_MUL
               : x->op == OP_DIVU ? FLAT_WIDE_DIVU
               : x->op == OP_MODU ? FLAT_WIDE_MODU
                                  : FLAT_WIDE_POW;
  return add(e, op, put, first, limbs << 16 | b_limbs);
}

static flat_value add_wide_slice(encoder *e, const node *x) {
  flat_value wide = e->values[x->args[0]];
  flat_operation made = e->graph.operations[wide];
  flat_wide at = flat_wide_slots(made.args[2] >> 16, made.args[2] & 0xffff);
  uint32_t slot = made.args[1] + at.result + x->index / 32, shift = x->index % 32;
  uint32_t mask = (uint32_t)low_mask(x->width);
  flat_value low = add(e, FLAT_SLICE, add(e, FLAT_WIDE_GET, wide, slot, 0), shift, mask);
  if (shift + x->width <= 32)
    return low;
  flat_value high = add(e, FLAT_WIDE_GET, wide, slot + 1, 0);
  return add(e, FLAT_SLICE, add(e, FLAT_CONCAT, high, low, 32 - shift), 0, mask);
}

static uint32_t name_pages(const encoder *e, uint32_t memory_index) {
  return memory_index << 2 | plan_word_size(e->logic->memories[memory_index].width);
}

static flat_value add_read(encoder *e, const node *x) {
  role r = e->plan->step->memory_roles[x->index];
  const node_id *limbs = e->logic->nodes[x->args[0]].args;
  if (r.paged)
    return add(e, FLAT_READ_PAGED, e->values[limbs[1]], e->values[limbs[0]],
               name_pages(e, x->index));
  if (role_is_buffer(r))
    return add(e, FLAT_READ_STIMULUS, e->values[x->args[0]], 0, 0);
  memory_place at = e->plan->memories[x->index];
  return add(e, at.shared ? FLAT_READ_SHARED : FLAT_READ, e->values[x->args[0]], (uint32_t)at.first,
             (uint32_t)e->logic->memories[x->index].depth);
}

static flat_value add_and(encoder *e, const node *x) {
  for (int i = 0; i < 2; i++) {
    const node *inverse = &e->logic->nodes[x->args[i]];
    if (inverse->op == OP_NOT)
      return add(e, FLAT_AND_NOT, e->values[x->args[1 - i]], e->values[inverse->args[0]], 0);
  }
  return add(e, FLAT_AND, e->values[x->args[0]], e->values[x->args[1]], 0);
}

static flat_value add_node(encoder *e, node_id id) {
  static const flat_op plain[OP_COUNT] = {
      [OP_OR] = FLAT_OR,     [OP_XOR] = FLAT_XOR,   [OP_ADD] = FLAT_ADD,     [OP_SUB] = FLAT_SUB,
      [OP_MUL] = FLAT_MUL,   [OP_POW] = FLAT_POW,   [OP_MULHI] = FLAT_MULHI, [OP_SHL] = FLAT_SHL,
      [OP_DIVU] = FLAT_DIVU, [OP_MODU] = FLAT_MODU, [OP_SHR] = FLAT_SHR,     [OP_EQ] = FLAT_EQ,
      [OP_LTU] = FLAT_LTU};
  const netlist *n = e->logic;
  const node *x = &n->nodes[id];
  if (x->width > 32) /* a concatenation only lists limbs */
    return step_is_wide_op(x) ? add_wide_op(e, id) : 0;
  flat_value a = e->values[x->args[0]], b = e->values[x->args[1]];
  uint32_t mask = (uint32_t)low_mask(x->width), above_a = 32 - n->nodes[x->args[0]].width;
  switch (x->op) {
  case OP_CONST:
    return add_constant(e, x->index);
  case OP_STATE:
    return add_fixed(e, x->index);
  case OP_READ:
    return add_read(e, x);
  case OP_NOT:
    return add(e, FLAT_XOR, a, add_constant(e, mask), 0);
  case OP_AND:
    return add_and(e, x);
  case OP_SAR:
    return add(e, FLAT_SAR, add(e, FLAT_SEXT, a, above_a, UINT32_MAX), b, mask);
  case OP_LTS:
    return add(e, FLAT_LTS, a, b, above_a);
  case OP_PARITY:
  case OP_POPCOUNT:
    return add(e, FLAT_POPCOUNT, a, mask, 0);
  case OP_MUX:
    return add(e, FLAT_MUX, a, b, e->values[x->args[2]]);
  case OP_CONCAT:
    return add(e, FLAT_CONCAT, a, b, netlist_width(n, x->args[1]));
  case OP_SLICE:
    return step_slices_wide_op(n, id) ? add_wide_slice(e, x)
                                      : add(e, FLAT_SLICE, a, x->index, mask);
  case OP_ZEXT:
    return a;
  case OP_SEXT:
    return add(e, FLAT_SEXT, a, above_a, mask);
  default:
    assert(plain[x->op]);
    return add(e, plain[x->op], a, b, mask);
  }
}

static uint32_t cost_of(const encoder *e, const node *x) {
  if (step_is_wide_op(x) || x->op == OP_POW)
    return FEWEST_GUARDED;
  if (x->op == OP_READ)
    return e->plan->step->memory_roles[x->index].paged ? 12 : 2;
  return op_table[x->op].arity > 0 && x->op != OP_ZEXT;
}

/* For each guard of the tree, the graph's that stands for it. One that has too little under it
 * leaves that to its parent. */
static uint32_t *choose_guards(encoder *e, const guard_tree *tree, arena *a) {
  uint32_t count = array_count(tree->guards);
  uint64_t *costs = arena_new(a, uint64_t, count);
  uint32_t *chosen = arena_new(a, uint32_t, count);
  for (node_id id = 1; id < array_count(e->logic->nodes); id++)
    if (tree->of_node[id] != NO_INDEX)
      costs[tree->of_node[id]] += cost_of(e, &e->logic->nodes[id]);
  arrput(e->graph.guards, 0);
  for (uint32_t g = count; g-- > 1;) {
    if (costs[g] < FEWEST_GUARDED) {
      costs[tree->guards[g].parent] += costs[g];
    } else {
      chosen[g] = array_count(e->graph.guards);
      arrput(e->graph.guards, 0);
    }
  }
  for (uint32_t g = 1; g < count; g++)
    chosen[g] = chosen[g] ?: chosen[tree->guards[g].parent];
  return chosen;
}

/* A condition has any value at all where its parent is not met, which the AND hides. */
static void add_guards(encoder *e, const guard_tree *tree, const uint32_t *chosen, arena *a) {
  flat_value *met = arena_new(a, flat_value, array_count(tree->guards));
  e->guard = 0;
  met[0] = add_constant(e, 1);
  for (uint32_t g = 1; g < array_count(tree->guards); g++) {
    guard x = tree->guards[g];
    met[g] = add(e, x.level ? FLAT_AND : FLAT_AND_NOT, met[x.parent], e->values[x.condition], 0);
    if (chosen[g] != chosen[x.parent])
      e->graph.guards[chosen[g]] = met[g];
  }
}

static void add_nodes(encoder *e, uint32_t variant, arena *a) {
  guard_tree tree = guard_find(e->plan->step, variant, a);
  const uint32_t *chosen = choose_guards(e, &tree, a);
  for (node_id id = 1; id < array_count(e->logic->nodes); id++)
    if (tree.of_node[id] != NO_INDEX) {
      e->guard = chosen[tree.of_node[id]];
      e->values[id] = add_node(e, id);
    }
  add_guards(e, &tree, chosen, a);
  arrfree(tree.guards);
}

/* A write or an update. Its instruction is the number, and then the slots of the values. */
typedef struct {
  flat_op op;
  flat_value enable; /* 0 for an update */
  uint32_t number;
  flat_value values[4]; /* 0 after the last */
} result;

static result write_result(encoder *e, const memory_write *w) {
  const flat_value *v = e->values;
  const node *address = &e->logic->nodes[w->address];
  role r = e->plan->step->memory_roles[w->memory];
  if (r.paged)
    return (result){FLAT_WRITE_PAGED,
                    v[w->enable],
                    name_pages(e, w->memory),
                    {v[address->args[1]], v[address->args[0]], v[w->data], v[w->mask]}};
  if (!role_is_buffer(r))
    return (result){FLAT_WRITE,
                    v[w->enable],
                    (uint32_t)e->plan->memories[w->memory].first,
                    {v[w->address], v[w->data], v[w->mask]}};
  flat_op op = r.kind == ROLE_TRACE ? FLAT_WRITE_TRACE : FLAT_WRITE_RECORD;
  for (int i = 0; i < 2 && address->op == OP_ADD && address->width == 32; i++) {
    const uint32_t *offset = netlist_constant(e->logic, address->args[i]);
    if (offset)
      return (result){op, v[w->enable], *offset, {v[address->args[1 - i]], v[w->data]}};
  }
  return (result){op, v[w->enable], 0, {v[w->address], v[w->data]}};
}

/* A state that is another's next value is copied aside, since it may change first. */
static result update_result(encoder *e, uint32_t variant, uint32_t state_index) {
  flat_value next = e->values[step_next(e->plan->step, variant, state_index)];
  flat_operation x = e->graph.operations[next];
  bool is_state = x.op == FLAT_END && x.slot < array_count(e->logic->states);
  return (result){FLAT_MOVE, 0, state_index, {is_state ? add(e, FLAT_MOVE, next, 0, 0) : next}};
}

static result *list_results(encoder *e, uint32_t variant) {
  result *results = NULL;
  array_each (w, e->logic->writes)
    if (w->variant == variant)
      arrput(results, write_result(e, w));
  for (uint32_t i = 0; i < array_count(e->logic->states); i++)
    if (!step_holds(e->plan->step, variant, i))
      arrput(results, update_result(e, variant, i));
  array_each (r, results) {
    arrput(e->graph.results, r->enable);
    for (int i = 0; i < 4 && r->values[i]; i++)
      arrput(e->graph.results, r->values[i]);
  }
  return results;
}

static void emit_results(encoder *e, const result *first, const result *last) {
  flat_program *program = &e->program;
  const flat_operation *operations = e->graph.operations;
  for (const result *r = first, *end = r; r < last; r = end) {
    while (end < last && end->op == r->op && end->enable == r->enable)
      end++;
    size_t begun = r->enable ? flat_begin_skip(program, operations[r->enable].slot) : 0;
    arrput(program->code, r->op);
    arrput(program->code, (uint32_t)(end - r));
    for (const result *each = r; each < end; each++) {
      arrput(program->code, each->number);
      for (int i = 0; i < 4 && each->values[i]; i++)
        arrput(program->code, operations[each->values[i]].slot);
    }
    if (r->enable)
      flat_end_skip(program, begun);
  }
}

static void encode_variant(encoder *e, uint32_t variant) {
  arena a = {0};
  e->values = arena_new(&a, flat_value, array_count(e->logic->nodes));
  add_fixed(e, 0); /* value 0 */
  add_nodes(e, variant, &a);
  result *results = list_results(e, variant);
  e->program.starts[variant] = array_count(e->program.code);
  uint32_t operations = flat_schedule(&e->graph, &e->program, &e->spare);
  if (variant == e->plan->step->busiest)
    e->program.operations = operations + array_count(results);
  if (results)
    emit_results(e, results, results + arrlenu(results));
  arrput(e->program.code, FLAT_END);
  arrput(e->program.code, 0);
  arrfree(results);
  arrfree(e->graph.operations);
  arrfree(e->graph.guards);
  arrfree(e->graph.results);
  arena_free(&a);
}

flat_program flat_encode(const plan *p) {
  const step *s = p->step;
  encoder e = {p, s->logic,
               .program = {.wanted_count = step_wanted_count(s),
                           .has_sample = step_has_sample(s),
                           .live = step_find_state(s, ROLE_REPORT, REPORT_ENDED),
                           .done = step_find_state(s, ROLE_REPORT, REPORT_DONE),
                           .recorded = step_find_state(s, ROLE_REPORT, REPORT_RECORDS),
                           .window = step_find_state(s, ROLE_WINDOW, 0)}};
  e.program.causes = step_is_by_trigger(s) ? step_find_state(s, ROLE_CAUSES, 0) : NO_INDEX;
  for (uint32_t i = 0; i < e.program.wanted_count; i++)
    e.program.wants[i] = step_find_state(s, ROLE_WANTS, i);
  for (uint32_t i = 0; i < array_count(s->logic->states); i++)
    arrput(e.program.slots, 0);
  for (uint32_t variant = 0; variant < s->variant_count; variant++)
    encode_variant(&e, variant);
  arrfree(e.spare);
  arrfree(e.operands);
  hmfree(e.constant_slots);
  return e.program;
}

void flat_free(flat_program *program) {
  arrfree(program->code);
  arrfree(program->slots);
}
