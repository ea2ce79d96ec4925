#include "sim/step/step.h"

#include <assert.h>

#include "sim/netlist/build.h"

/* In 32-bit words: the most that each lane holds densely, and the most that is ever dense. */
enum { DENSE_WORDS = 1 << 16, MOST_WORDS = 1 << 24 };

step *step_create(const step *like) {
  netlist *logic = netlist_create();
  step *s = arena_new(&logic->arena, step, 1);
  s->logic = logic;
  s->variants[0].kind = VARIANT_CYCLE;
  s->variant_count = 1;
  if (!like)
    return s;
  memcpy(s->variants, like->variants, sizeof s->variants);
  s->variant_count = like->variant_count;
  s->busiest = like->busiest;
  s->record_rows = like->record_rows;
  array_each (d, like->domains) {
    arrput(s->domains, *d);
    arrlast(s->domains).name = arena_strdup(&logic->arena, d->name);
  }
  return s;
}

void step_destroy(step *s) {
  if (!s)
    return;
  arrfree(s->domains);
  arrfree(s->state_roles);
  arrfree(s->memory_roles);
  netlist_destroy(s->logic);
}

node_id step_add_state(step *s, const char *name, uint32_t width, node_id initial, role r) {
  netlist *n = s->logic;
  uint32_t index = array_count(n->states);
  state added = {.name = arena_strdup(&n->arena, name), .width = width, .initial = initial};
  arrput(n->states, added);
  arrput(s->state_roles, r);
  node_id leaf = netlist_add_leaf(n, OP_STATE, index);
  for (uint32_t variant = 0; variant < s->variant_count; variant++) {
    update hold = {.variant = variant, index, netlist_add_const(n, 1, 1), leaf};
    arrput(n->updates, hold);
  }
  return leaf;
}

void step_set_next(step *s, uint32_t variant, node_id state_node, node_id value) {
  netlist *n = s->logic;
  assert(n->nodes[state_node].op == OP_STATE);
  assert(netlist_width(n, state_node) == netlist_width(n, value));
  n->updates[n->nodes[state_node].index * s->variant_count + variant].value = value;
}

uint32_t step_add_memory(step *s, const memory *m, role r) {
  memory added = {.name = arena_strdup(&s->logic->arena, m->name), m->width, m->depth};
  arrput(s->logic->memories, added);
  arrput(s->memory_roles, r);
  return array_count(s->memory_roles) - 1;
}

static void list_limbs(const netlist *n, node_id id, node_id **operands) {
  uint32_t count = limb_count(netlist_width(n, id));
  node_id *limbs = arraddnptr(*operands, count);
  for (; count > 1; id = n->nodes[id].args[1])
    limbs[--count] = n->nodes[id].args[0];
  limbs[0] = id;
}

void step_operands(const netlist *n, node_id id, node_id **operands) {
  const node *x = &n->nodes[id];
  array_clear(*operands);
  for (uint32_t i = 0; i < op_table[x->op].arity; i++)
    if (step_is_wide_op(x) || x->op == OP_READ)
      list_limbs(n, x->args[i], operands);
    else
      arrput(*operands, x->args[i]);
}

void step_write_operands(const netlist *n, const memory_write *w, node_id **operands) {
  node_id used[] = {w->enable, w->address, w->data, w->mask};
  array_clear(*operands);
  for (int i = 0; i < 4; i++)
    list_limbs(n, used[i], operands);
}

uint32_t step_find_state(const step *s, role_kind kind, uint32_t index) {
  const role *r = s->state_roles;
  while (r->kind != kind || r->index != index)
    r++;
  return (uint32_t)(r - s->state_roles);
}

/* Asserts what step_split promises. */
static void verify(const step *s) {
  const netlist *n = s->logic;
  assert(array_count(n->updates) == array_count(n->states) * s->variant_count);
  array_each (x, n->states)
    assert(x->width <= 32);
  array_each (x, n->nodes) {
    assert(x->op != OP_INPUT && x->op != OP_SEED && x->op != OP_TIME);
    assert(x->op != OP_DIVS && x->op != OP_MODS && (x->op != OP_MULHI || x->width == 32));
    if (step_is_wide_op(x))
      assert(x->op == OP_MUL || x->op == OP_DIVU || x->op == OP_MODU || x->op == OP_POW);
    else if (x->width <= 32 && x->op != OP_SLICE && x->op != OP_READ)
      for (uint32_t i = 0; i < op_table[x->op].arity; i++)
        assert(netlist_width(n, x->args[i]) <= 32);
  }
}

static bool is_written(const step *s, uint32_t memory_index) {
  array_each (w, s->logic->writes)
    if (w->memory == memory_index)
      return true;
  return false;
}

uint32_t step_find_replies(const step *s) {
  array_each (r, s->memory_roles)
    if (r->replies)
      return (uint32_t)(r - s->memory_roles);
  return NO_INDEX;
}

bool step_has_cursors(const step *s) {
  array_each (r, s->memory_roles)
    if (r->kind == ROLE_CURSORS)
      return true;
  return false;
}

static void choose_paged(step *s, const netlist *design, uint32_t dense_words) {
  for (uint32_t i = 0; i < array_count(s->memory_roles); i++) {
    role *r = &s->memory_roles[i];
    if (r->kind != ROLE_DESIGN)
      continue;
    const memory *m = &design->memories[r->index];
    bool is_shared = !r->varies && !r->exposed && !is_written(s, i);
    uint32_t most = dense_words ?: is_shared ? MOST_WORDS : DENSE_WORDS;
    r->paged = !r->replies && m->origin != ORIGIN_RUN && m->depth > most / limb_count(m->width);
  }
}

static step *replace(step *old, step *(*pass)(const step *)) {
  step *made = pass(old);
  step_destroy(old);
  return made;
}

step *step_build(const netlist *design, const binding *b, step_limits limits) {
  enum { MOST_ROUNDS = 8 };
  step *s = replace(step_schedule(design, b, limits.small_size), step_optimise);
  choose_paged(s, design, limits.dense_words);
  s = replace(s, step_split);
  for (uint32_t round = 0, before = UINT32_MAX;
       round < MOST_ROUNDS && array_count(s->logic->nodes) < before; round++) {
    before = array_count(s->logic->nodes);
    s = replace(s, step_optimise);
  }
  s = replace(replace(s, step_split), step_pack);
  verify(s);
  return s;
}
