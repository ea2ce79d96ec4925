/* Copies the draft with each placeholder replaced by its variable's definition.
 *
 * That can close loops. Nodes outside any are copied whole. Those inside one are copied by range
 * of bits, on demand, which undoes the loops that only pass through different bits of a vector.
 * Where a range turns out to need itself, a state in REGION_SETTLE cuts the loop. */
#include "sim/frontend/draft/resolve.h"

#include <assert.h>

#include "sim/frontend/draft/shadows.h"
#include "sim/frontend/draft/storage.h"
#include "sim/frontend/draft/store.h"
#include "sim/frontend/draft/variable.h"

enum { DEEPEST_RANGE = 200000 };

typedef struct {
  node_id copy;
  node_id meaning;     /* of a placeholder, or of a slice of one */
  uint32_t order, low; /* Tarjan's, from 1 */
  bool open, looped;
} visit;

typedef struct {
  node_id id;
  uint32_t lsb, width;
} range;

typedef struct {
  node_id copy; /* NO_NODE while it is under way */
  uint32_t cut; /* the draft's state that cuts a loop through it, or NO_INDEX */
} range_copy;

typedef struct {
  lowering *l;
  visit *visits; /* by draft node */
  uint32_t visited, depth;
  struct {
    range key;
    range_copy value;
  } * ranges;
  uint32_t *state_copies; /* by draft state: the result's index plus one */
  uint32_t *drafted;      /* by the result's state: the draft's index */
} resolver;

static visit *visit_of(resolver *r, node_id id) {
  while (array_count(r->visits) <= id)
    arrput(r->visits, (visit){0});
  return &r->visits[id];
}

/* The variable whose placeholder this node is, or is a slice of. */
static variable *variable_at(const lowering *l, node_id id) {
  const node *x = &l->draft->nodes[id];
  if (x->op == OP_SLICE)
    x = &l->draft->nodes[x->args[0]];
  return x->op == OP_STATE && l->states[x->index].is_placeholder ? l->states[x->index].owner : NULL;
}

static uint32_t offset_at(const lowering *l, node_id id) {
  return l->draft->nodes[id].op == OP_SLICE ? l->draft->nodes[id].index : 0;
}

static node_id successor(resolver *r, node_id id, uint32_t which) {
  lowering *l = r->l;
  variable *v = variable_at(l, id);
  if (!v)
    return which < 3 ? l->draft->nodes[id].args[which] : NO_NODE;
  if (which == 0 && !visit_of(r, id)->meaning) {
    define_variable(l, v);
    node_id meaning = patches_read(l, v->definition, offset_at(l, id), bits(l, id), NO_NODE);
    visit_of(r, id)->meaning = meaning;
  }
  return which == 0 ? visit_of(r, id)->meaning : NO_NODE;
}

static uint32_t copy_state(resolver *r, uint32_t index) {
  lowering *l = r->l;
  while (array_count(r->state_copies) <= index)
    arrput(r->state_copies, 0);
  if (!r->state_copies[index]) {
    arrput(l->result->states, l->draft->states[index]);
    arrput(r->drafted, index);
    r->state_copies[index] = array_count(l->result->states);
  }
  return r->state_copies[index] - 1;
}

static node_id copy_constant(lowering *l, node_id id) {
  return netlist_add_limbs(l->result, bits(l, id), netlist_constant(l->draft, id));
}

static node_id copy_range(resolver *r, node_id id, uint32_t lsb, uint32_t width);

static node_id copy_whole(resolver *r, node_id id) {
  return copy_range(r, id, 0, bits(r->l, id));
}

static node_id copy_node(resolver *r, node_id id) {
  lowering *l = r->l;
  if (variable_at(l, id))
    return copy_whole(r, r->visits[id].meaning);
  node x = l->draft->nodes[id];
  if (x.op == OP_CONST)
    return copy_constant(l, id);
  if (x.op == OP_STATE)
    x.index = copy_state(r, x.index);
  for (uint32_t i = 0; i < op_table[x.op].arity; i++)
    x.args[i] = copy_whole(r, x.args[i]);
  return netlist_add(l->result, x);
}

static node_id copy_concat(resolver *r, node x, uint32_t lsb, uint32_t width) {
  uint32_t border = bits(r->l, x.args[1]);
  if (lsb >= border)
    return copy_range(r, x.args[0], lsb - border, width);
  node_id low = copy_range(r, x.args[1], lsb, min_u32(width, border - lsb));
  if (lsb + width <= border)
    return low;
  return netlist_add_concat(r->l->result, copy_range(r, x.args[0], 0, lsb + width - border), low);
}

static node_id copy_extension(resolver *r, node x, uint32_t lsb, uint32_t width) {
  uint32_t border = bits(r->l, x.args[0]);
  if (lsb >= border && x.op == OP_ZEXT)
    return netlist_add_const(r->l->result, width, 0);
  uint32_t from = min_u32(lsb, border - 1);
  node_id inside = copy_range(r, x.args[0], from, min_u32(width, border - from));
  return netlist_add_resize(r->l->result, inside, width, x.op == OP_SEXT);
}

static node_id copy_part(resolver *r, node_id id, uint32_t lsb, uint32_t width) {
  netlist *out = r->l->result;
  node x = r->l->draft->nodes[id];
  if (variable_at(r->l, id))
    return copy_range(r, r->visits[id].meaning, lsb, width);
  uint32_t from = lsb;
  switch (x.op) {
  case OP_SLICE:
    return copy_range(r, x.args[0], x.index + lsb, width);
  case OP_CONCAT:
    return copy_concat(r, x, lsb, width);
  case OP_ZEXT:
  case OP_SEXT:
    return copy_extension(r, x, lsb, width);
  case OP_ADD:
  case OP_SUB:
  case OP_MUL:
    from = 0;
    break;
  case OP_NOT:
  case OP_AND:
  case OP_OR:
  case OP_XOR:
  case OP_MUX:
    break;
  default:
    return netlist_add_slice(out, copy_node(r, id), lsb, width);
  }
  x.width = lsb + width - from;
  for (uint32_t i = 0; i < op_table[x.op].arity; i++) {
    x.args[i] = x.op == OP_MUX && i == 0 ? copy_whole(r, x.args[0])
                                         : copy_range(r, x.args[i], from, x.width);
    /* The arm that a constant rules out may be all that closes the loop. */
    if (x.op == OP_MUX && i == 0 && netlist_constant(out, x.args[0]))
      return copy_range(r, x.args[netlist_is_zero(out, x.args[0]) ? 2 : 1], lsb, width);
  }
  return netlist_add_slice(out, netlist_add(out, x), lsb - from, width);
}

static node_id cut_loop(resolver *r, range key) {
  lowering *l = r->l;
  range_copy *entry = &hmgetp(r->ranges, key)->value;
  if (entry->cut == NO_INDEX) {
    entry->cut = define_state(l, variable_at(l, key.id), offset_at(l, key.id) + key.lsb, key.width);
    l->states[entry->cut].declared = NO_NODE;
  }
  return netlist_add_leaf(l->result, OP_STATE, copy_state(r, entry->cut));
}

static node_id copy_range(resolver *r, node_id id, uint32_t lsb, uint32_t width) {
  lowering *l = r->l;
  if (!r->visits[id].looped)
    return netlist_add_slice(l->result, r->visits[id].copy, lsb, width);
  range key = {id, lsb, width};
  ptrdiff_t found = hmgeti(r->ranges, key);
  bool is_variable = variable_at(l, id) != NULL;
  if (found >= 0 && r->ranges[found].value.copy)
    return r->ranges[found].value.copy;
  if (found >= 0 && is_variable)
    return cut_loop(r, key);
  if (r->depth > DEEPEST_RANGE && is_variable) {
    lowering_refuse(l, variable_at(l, id)->declaration, "a combinational loop this long");
    return netlist_add_const(l->result, width, 0);
  }
  hmput(r->ranges, key, ((range_copy){NO_NODE, NO_INDEX}));
  r->depth++;
  node_id copy = copy_part(r, id, lsb, width);
  r->depth--;
  range_copy *entry = &hmgetp(r->ranges, key)->value;
  if (entry->cut != NO_INDEX) {
    update u = {.region = REGION_SETTLE,
                copy_state(r, entry->cut),
                netlist_add_const(l->result, 1, 1),
                copy};
    arrput(l->result->updates, u);
  }
  entry->copy = copy;
  return copy;
}

/* The nodes from `root` to the top of the stack are strongly connected. */
static void close_component(resolver *r, node_id **stack, node_id root) {
  assert(*stack);
  bool looped = arrlast(*stack) != root || r->visits[root].meaning == root;
  for (node_id id = NO_NODE; id != root;) {
    id = arrpop(*stack);
    r->visits[id].open = false;
    r->visits[id].looped = looped;
  }
  if (!looped)
    r->visits[root].copy = copy_node(r, root);
}

/* Tarjan's algorithm, without recursion. */
static void explore(resolver *r, node_id start) {
  struct frame {
    node_id id;
    uint32_t next;
  } *frames = NULL;
  node_id *stack = NULL;
  arrput(frames, ((struct frame){start, 0}));
  while (arrlen(frames)) {
    struct frame top = arrlast(frames);
    if (top.next == 0) {
      visit *v = visit_of(r, top.id);
      v->order = v->low = ++r->visited;
      v->open = true;
      arrput(stack, top.id);
    }
    node_id next = successor(r, top.id, arrlast(frames).next++);
    if (next && !visit_of(r, next)->order) {
      arrput(frames, ((struct frame){next, 0}));
      continue;
    }
    if (!next) {
      next = arrpop(frames).id;
      if (r->visits[next].low == r->visits[next].order)
        close_component(r, &stack, next);
    }
    if (r->visits[next].open && arrlen(frames))
      r->visits[arrlast(frames).id].low =
          min_u32(r->visits[arrlast(frames).id].low, r->visits[next].low);
  }
  arrfree(frames);
  arrfree(stack);
}

static node_id resolve(resolver *r, node_id id) {
  if (!visit_of(r, id)->order)
    explore(r, id);
  return copy_whole(r, id);
}

static void resolve_root(node_id *root, void *context) {
  *root = resolve(context, *root);
}

/* The value of a node of the result before any initial block has run, or NO_NODE if that depends
 * on an input, a memory or a loop. It is a constant, or logic on the state that selects a mutant.
 * `known` is by node: that, or NO_INDEX for NO_NODE. */
static node_id declared_value(resolver *r, node_id id, node_id *known, uint32_t depth) {
  lowering *l = r->l;
  node x = l->result->nodes[id];
  node_id value = NO_NODE;
  if (known[id] || x.op == OP_CONST)
    return x.op == OP_CONST ? id : known[id] == NO_INDEX ? NO_NODE : known[id];
  if (x.op == OP_STATE && l->result->states[x.index].origin == ORIGIN_MUTANT) {
    value = id;
  } else if (x.op == OP_STATE || x.op == OP_INPUT) {
    value = x.op == OP_STATE ? l->states[r->drafted[x.index]].declared : l->input_starts[x.index];
    value = value ? copy_constant(l, value) : NO_NODE;
  } else if (op_table[x.op].arity > 0 && x.op != OP_READ && depth < DEEPEST_RANGE) {
    bool all = true;
    for (uint32_t i = 0; all && i < op_table[x.op].arity; i++) {
      x.args[i] = declared_value(r, x.args[i], known, depth + 1);
      all = x.args[i] != NO_NODE;
    }
    value = all ? netlist_add(l->result, x) : NO_NODE;
  }
  known[id] = value ? value : NO_INDEX;
  return value;
}

static void set_initial_values(resolver *r, statement **setup) {
  lowering *l = r->l;
  node_id *known = arena_new(&l->arena, node_id, array_count(l->result->nodes));
  array_each (s, l->result->states)
    s->initial = s->initial ? copy_constant(l, s->initial) : NO_NODE;
  array_each (u, l->result->updates) {
    const variable *v = l->states[r->drafted[u->state]].owner;
    node_id start = v->follows ? declared_value(r, u->value, known, 0) : NO_NODE;
    if (netlist_constant(l->result, start))
      l->result->states[u->state].initial = start;
    else if (start)
      arrput(*setup, ((statement){STATEMENT_ASSIGN, u->state, {start}, .at = v->at}));
  }
}

static void copy_updates(resolver *r) {
  lowering *l = r->l;
  for (uint32_t i = 0; i < array_count(l->result->states); i++)
    for (region at = 0; at < REGION_COUNT; at++) {
      draft_state s = l->states[r->drafted[i]];
      node_id enable = s.enable[at] ? resolve(r, s.enable[at]) : NO_NODE;
      if (!enable || netlist_is_zero(l->result, enable))
        continue;
      update u = {.region = at, i, enable, resolve(r, s.value[at])};
      arrput(l->result->updates, u);
    }
}

static void retarget(resolver *r, statement *list) {
  array_each (s, list)
    if (statement_sets_state(s))
      s->target = copy_state(r, s->target);
}

void resolve_draft(lowering *l) {
  netlist *draft = l->draft;
  netlist *out = l->result;
  define_statements(l, &draft->setup);
  define_statements(l, &draft->final);
  array_each (port, draft->inputs)
    arrput(out->inputs, *port);
  array_each (m, draft->memories)
    arrput(out->memories, *m);
  /* These move as they are, with the draft's nodes, and are resolved in place. */
  netlist roots = {.outputs = draft->outputs,
                   .writes = draft->writes,
                   .effects = draft->effects,
                   .setup = draft->setup,
                   .final = draft->final,
                   .signals = draft->signals,
                   .cover_points = draft->cover_points,
                   .cover_hits = draft->cover_hits,
                   .waits = draft->waits,
                   .wake = draft->wake,
                   .speculated = draft->speculated};
  resolver r = {.l = l};
  netlist_visit_roots(&roots, resolve_root, &r);
  if (variable_has_global(l, GLOBAL_TURN)) /* which nothing reads */
    resolve(&r, variable_global(l, GLOBAL_TURN)->placeholder);
  retarget(&r, roots.setup);
  retarget(&r, roots.final);
  shadow_group *groups = NULL;
  array_each (g, l->flop_groups) {
    shadow_group resolved = {resolve(&r, (*g)->edge), resolve(&r, (*g)->busy->placeholder)};
    arrput(groups, resolved);
    for (ptrdiff_t i = 0; i < hmlen(l->gated_edges); i++)
      if (l->gated_edges[i].value == (*g)->edge) {
        resolved.edge = resolve(&r, l->gated_edges[i].key);
        arrput(groups, resolved);
      }
  }
  copy_updates(&r);
  set_initial_values(&r, &roots.setup);
  array_each (v, l->variables)
    if ((*v)->version && (*v)->version->definition && (*v)->memory != NO_INDEX)
      out->memories[(*v)->memory].awaited = true;
#define MOVE(field) out->field = roots.field, draft->field = NULL
  MOVE(outputs), MOVE(writes), MOVE(effects), MOVE(setup), MOVE(final), MOVE(signals);
  MOVE(cover_points), MOVE(cover_hits), MOVE(waits);
#undef MOVE
  out->wake = roots.wake;
  out->speculated = netlist_constant(out, roots.speculated) ? NO_NODE : roots.speculated;
  out->time_unit = draft->time_unit;
  out->time_precision = draft->time_precision;
  out->settle_limit = draft->settle_limit;
  shadows_bypass(out, groups);
  arrfree(groups);
  storage_find(l, r.state_copies);
  netlist_compact(out);
  arrfree(r.visits);
  hmfree(r.ranges);
  arrfree(r.state_copies);
  arrfree(r.drafted);
}
