/* The design has settled, and then some inputs change. Each node gets the set of those that can
 * change it. An input is *loud* if it reaches an output, a memory write, an effect, or an edge.
 *
 * Since only quiet inputs change, no edge comes, and all that needs one is *idle*: it stays 0. The
 * rise of a clock that is low afterwards cannot come either, so that clock's fall may be quiet. */
#include "sim/bind/harness/quiet.h"

#include "sim/netlist/build.h"
#include "sim/netlist/edges.h"

typedef uint64_t input_set; /* of 64 neighbours */

typedef struct {
  quiet_question question;
  const netlist *n;
  uint32_t first;            /* of the inputs in the sets */
  const signal_edge **edges; /* by node: that it detects, or NULL */
  bool *is_low, *is_idle;    /* by node: it is 0 after the change; and before it too */
  input_set *nodes, *states;
  input_set loud;
} tracer;

static input_set set_of(const tracer *t, uint32_t input) {
  return input - t->first < 64 ? (input_set)1 << (input - t->first) : 0;
}

static bool stays_zero(const node *x, const bool *is_zero) {
  const node_id *args = x->args;
  return x->op == OP_AND   ? is_zero[args[0]] || is_zero[args[1]]
         : x->op == OP_OR  ? is_zero[args[0]] && is_zero[args[1]]
         : x->op == OP_MUX ? is_zero[args[2]] && (is_zero[args[0]] || is_zero[args[1]])
                           : false;
}

static void find_zeros(tracer *t) {
  for (node_id id = 1; id < array_count(t->n->nodes); id++) {
    const node *x = &t->n->nodes[id];
    t->is_idle[id] = t->edges[id] || netlist_is_zero(t->n, id) || stays_zero(x, t->is_idle);
    t->is_low[id] = t->is_idle[id] || stays_zero(x, t->is_low) ||
                    (x->op == OP_INPUT && x->index == t->question.low_input);
  }
}

static input_set trace_node(tracer *t, node_id id) {
  const node *x = &t->n->nodes[id];
  const signal_edge *edge = t->edges[id];
  if (edge && (edge->falls || !t->is_low[edge->tracked]))
    t->loud |= t->nodes[edge->tracked];
  if (t->is_idle[id])
    return 0;
  if (x->op == OP_INPUT || id == t->question.time)
    return set_of(t, x->op == OP_INPUT ? x->index : array_count(t->n->inputs));
  if (x->op == OP_STATE)
    return t->states[x->index];
  if (x->op == OP_MUX && t->is_idle[x->args[0]])
    return t->nodes[x->args[2]];
  return t->nodes[x->args[0]] | t->nodes[x->args[1]] | t->nodes[x->args[2]];
}

/* Returns whether any state has gained. */
static bool trace_once(tracer *t) {
  for (node_id id = 1; id < array_count(t->n->nodes); id++)
    t->nodes[id] = trace_node(t, id);
  bool has_grown = false;
  array_each (u, t->n->updates) {
    input_set set = t->is_idle[u->enable] ? 0 : t->nodes[u->enable] | t->nodes[u->value];
    has_grown |= (set & ~t->states[u->state] & ~t->loud) != 0;
    t->states[u->state] |= set;
  }
  return has_grown;
}

/* A write or an effect that was enabled would not have let the design settle. */
static void find_loud(tracer *t) {
  t->loud = 0;
  memset(t->states, 0, arrlenu(t->n->states) * sizeof *t->states);
  while (trace_once(t))
    continue;
  array_each (w, t->n->writes)
    t->loud |= t->nodes[w->enable];
  array_each (e, t->n->effects)
    t->loud |= e->region == REGION_PROCEDURE ? 0 : t->nodes[e->enable];
  t->loud |= t->nodes[t->question.eval->arguments->value];
}

bool *quiet_find(arena *a, quiet_question question) {
  const netlist *n = question.netlist;
  uint32_t nodes = array_count(n->nodes), count = array_count(n->inputs) + 1;
  arena scratch = {0};
  tracer t = {question,
              n,
              .edges = arena_new(&scratch, const signal_edge *, nodes),
              arena_new(&scratch, bool, nodes),
              arena_new(&scratch, bool, nodes),
              arena_new(&scratch, input_set, nodes),
              arena_new(&scratch, input_set, arrlenu(n->states))};
  signal_edge *edges = edges_list(n, true);
  array_each (e, edges)
    t.edges[e->comes] = e;
  find_zeros(&t);
  bool *is_quiet = arena_new(a, bool, count);
  for (; t.first < count; t.first += 64) {
    find_loud(&t);
    for (uint32_t i = t.first; i < count && set_of(&t, i); i++)
      is_quiet[i] = !(t.loud & set_of(&t, i));
  }
  arrfree(edges);
  arena_free(&scratch);
  return is_quiet;
}
