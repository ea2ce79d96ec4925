/* A value is *quiet* if it prints nothing as a descriptor, even in an OR with other quiet values.
 * All 32-bit states are first taken to be quiet. One that is given any other value is not, and the
 * search is repeated until it finds no more of those. */
#include "sim/bind/descriptors.h"

#include "sim/text/lane_files.h"

enum { DEEPEST = 512 };

/* What was found in one pass over a run of statements, or for one statement. */
typedef struct {
  uint64_t stamp;
  bool is_quiet;
} finding;

typedef struct {
  const netlist *netlist;
  bool *is_opened; /* for each node: it is how $fopen computes a descriptor */
  bool *is_loud;   /* for each state */
  bool has_changed;
  /* Procedures pass all sorts of values through a few temporaries. So between two jump targets, a
   * state is as quiet as the value that it was last given. */
  finding *assigned;
  uint64_t block;
  finding *nodes;
  uint64_t moment;
} search;

static bool is_quiet_value(uint32_t value) {
  return !descriptor_prints(value) && value != SINGLE_FILE;
}

static bool is_quiet(search *s, node_id id, int depth) {
  const node *x = &s->netlist->nodes[id];
  if (x->width != 32 || depth == DEEPEST)
    return false;
  if (x->op == OP_CONST)
    return is_quiet_value(x->index);
  if (x->op == OP_STATE)
    return s->assigned[x->index].stamp == s->block ? s->assigned[x->index].is_quiet
                                                   : !s->is_loud[x->index];
  if (x->op != OP_MUX && x->op != OP_OR)
    return s->is_opened[id];
  const node_id *values = x->args + (x->op == OP_MUX);
  if (s->nodes[id].stamp != s->moment)
    s->nodes[id] = (finding){s->moment, is_quiet(s, values[0], depth + 1) &&
                                            is_quiet(s, values[1], depth + 1)};
  return s->nodes[id].is_quiet;
}

static void give(search *s, uint32_t state_index, bool quiet) {
  s->has_changed |= !quiet && !s->is_loud[state_index];
  s->is_loud[state_index] |= !quiet;
}

static void search_procedure(search *s, const statement *statements) {
  bool *is_target = memory_checked(calloc(array_count(statements) + 1, sizeof *is_target));
  array_each (x, statements)
    if (x->kind == STATEMENT_JUMP)
      is_target[x->target] = true;
  array_each (x, statements) {
    s->block += x == statements || is_target[x - statements];
    if (!statement_sets_state(x))
      continue;
    s->moment++;
    bool quiet = x->kind == STATEMENT_ASSIGN && is_quiet(s, x->args[0], 0);
    s->assigned[x->target] = (finding){s->block, quiet};
    give(s, x->target, quiet);
  }
  s->block++;
  s->moment++;
  free(is_target);
}

const bool *descriptors_find_printing(arena *a, const bound_design *bound) {
  const netlist *n = bound->netlist;
  uint32_t nodes = array_count(n->nodes), states = array_count(n->states);
  search s = {n,
              arena_new(a, bool, nodes),
              arena_new(a, bool, states),
              .assigned = arena_new(a, finding, states),
              .block = 1,
              .nodes = arena_new(a, finding, nodes)};
  array_each (e, n->effects)
    if (e->kind == EFFECT_OPEN) {
      op_code op = n->nodes[e->arguments->value].op;
      s.is_opened[e->arguments->value] = op == OP_ADD || op == OP_SHL;
    }
  for (uint32_t i = 0; i < states; i++) {
    const state *x = &n->states[i];
    s.is_loud[i] = x->loaded || (x->initial && !is_quiet(&s, x->initial, 0));
  }
  do {
    s.has_changed = false;
    search_procedure(&s, n->setup);
    array_each (u, n->updates)
      give(&s, u->state, is_quiet(&s, u->value, 0));
  } while (s.has_changed);
  bool *prints = arena_new(a, bool, array_count(n->effects));
  array_each (e, n->effects)
    prints[e - n->effects] = e->kind == EFFECT_PRINT || effect_calls_host(e->kind) ||
                             (e->kind == EFFECT_WRITE && !is_quiet(&s, e->arguments->value, 0));
  return prints;
}

/* descriptor_prints, as logic. */
static node_id add_prints(netlist *n, node_id descriptor) {
  node_id stream =
      netlist_add_binary(n, OP_SUB, descriptor, netlist_add_const(n, 32, SINGLE_FILE + 1));
  return netlist_add_mux(n, netlist_add_top_bit(n, descriptor), netlist_add_below(n, stream, 2),
                         netlist_add_slice(n, descriptor, 0, 1));
}

void descriptors_drop_files(bound_design *bound) {
  netlist *n = bound->netlist;
  arena scratch = {0};
  const bool *prints = descriptors_find_printing(&scratch, bound);
  effect *effects = NULL;
  bool differs = false;
  array_each (e, n->effects) {
    effect *copy = arraddnptr(effects, 1);
    *copy = *e;
    if (e->region == REGION_PROCEDURE || !effect_takes_descriptor(e->kind) ||
        (e->kind == EFFECT_CLOSE && bound->host.replies != NO_INDEX)) /* it may end a reading */
      continue;
    if (prints[e - n->effects])
      copy->enable = netlist_add_and(n, e->enable, add_prints(n, e->arguments->value));
    else
      effect_disable(n, copy);
    differs |= copy->enable != e->enable;
  }
  arena_free(&scratch);
  if (!differs) {
    arrfree(effects);
    return;
  }
  bound->without_files = arena_copy(&bound->arena, n, sizeof *n);
  bound->without_files->effects = effects;
}
