/* For each selector in turn, the logic that chooses by its tests becomes diagrams, node by node.
 * Where other logic reads a diagram that stands for many tests, it gets a pick from the table. */
#include "sim/frontend/tabulate/tabulate.h"

#include "sim/frontend/tabulate/tabulator.h"
#include "sim/netlist/known.h"

enum {
  FEWEST_TESTS = 32, /* for which a table is tried */
  COST_PER_TEST = 2, /* less than the least that a test and its arm cost as they are */
  FEW_CHANGES = 32,  /* a diagram with more is not copied into several readers */
  /* Beyond this effort, the rest of the logic stays as it is. */
  EFFORT_PER_ROW = 400,
  EFFORT_PER_NODE = 64,
};

node_id tabulator_pick(tabulator *t, const row_span *spans) {
  t->table.row = t->table.row ?: selector_row(&t->selector, &t->table);
  return table_pick(&t->table, spans);
}

static bool has_effort_left(const tabulator *t) {
  return t->pool.effort < t->allowance;
}

node_id tabulator_value(tabulator *t, node_id id) {
  node_facts *f = &t->facts[id];
  if (f->value || f->tests < FEWEST_TESTS || !has_effort_left(t))
    return f->value ?: f->plain;
  row_span *spans = diagram_spans(&t->pool, f->diagram);
  t->pool.effort += array_count(spans);
  uint32_t most = COST_PER_TEST * f->tests;
  bool pays = table_cost(&t->table, spans, most) <= most;
  f->value = pays ? tabulator_pick(t, spans) : f->plain;
  arrfree(spans);
  return f->value;
}

static bool is_constant_diagram(const tabulator *t, node_id id) {
  return t->facts[id].diagram && diagram_whole(&t->pool, t->facts[id].diagram).is_constant;
}

/* Whether the diagram of this argument goes into that of its reader. The OR of all earlier arms has
 * two readers in a `casez`, but they too depend on nothing but the selector. */
static bool takes_diagram(const tabulator *t, const node *reader, node_id id) {
  diagram d = t->facts[id].diagram;
  bool only_tests = reader->width == 1;
  for (uint32_t i = 0; i < op_table[reader->op].arity; i++)
    only_tests &= is_constant_diagram(t, reader->args[i]);
  bool is_small = d && diagram_whole(&t->pool, d).changes <= FEW_CHANGES &&
                  (t->facts[id].tests < FEWEST_TESTS || is_constant_diagram(t, id));
  return d && (t->uses[id] == 1 || is_small || only_tests);
}

/* Where flows meet in a thread, as at the head of a loop, it computes with what each has brought.
 */
static bool continues_choice(const tabulator *t, const node *x) {
  for (uint32_t i = 0; t->selector.is_point && i < op_table[x->op].arity; i++)
    if (t->facts[x->args[i]].tests < FEWEST_TESTS && takes_diagram(t, x, x->args[i]))
      return true;
  if (x->op == OP_MUX)
    return takes_diagram(t, x, x->args[0]);
  return x->width == 1 && (x->op == OP_NOT || x->op == OP_AND || x->op == OP_OR) &&
         (takes_diagram(t, x, x->args[0]) || takes_diagram(t, x, x->args[1]));
}

static void take_node(tabulator *t, node_id id) {
  const node old = t->netlist->nodes[id];
  node_facts *f = &t->facts[id];
  bool continues = continues_choice(t, &old) && has_effort_left(t), differs = false;
  node x = old;
  diagram parts[3] = {0};
  for (uint32_t i = 0; i < op_table[x.op].arity; i++) {
    const node_facts *arg = &t->facts[old.args[i]];
    bool takes = continues && takes_diagram(t, &old, old.args[i]);
    x.args[i] = takes ? arg->plain : tabulator_value(t, old.args[i]);
    differs |= x.args[i] != old.args[i];
    parts[i] = takes ? arg->diagram : continues ? diagram_leaf(&t->pool, x.args[i]) : 0;
    bool is_own = t->uses[old.args[i]] == 1 || is_constant_diagram(t, old.args[i]);
    f->tests = min_u32(t->selector.rows, f->tests + (!takes ? 0 : is_own ? arg->tests : 1));
  }
  f->plain = differs ? netlist_add(t->netlist, x) : id;
  f->diagram = continues ? diagram_apply(&t->pool, x, parts[0], parts[1], parts[2])
                         : selector_test(&t->selector, &t->pool, id);
  f->tests += f->diagram && !continues;
  t->allowance += f->diagram ? EFFORT_PER_NODE : 0;
}

static void count_use(node_id *root, void *uses) {
  ((uint32_t *)uses)[*root]++;
}

static void renew_root(node_id *root, void *context) {
  *root = tabulator_value(context, *root);
}

static void renew_roots(tabulator *t) {
  netlist *n = t->netlist;
  merge_effects(t);
  merge_writes(t);
  netlist others = *n;
  others.effects = NULL;
  others.writes = NULL;
  netlist_visit_roots(&others, renew_root, t);
  n->wake = others.wake;
  n->speculated = others.speculated;
}

static location locate(const netlist *n, node_id id) {
  while (n->nodes[id].args[0])
    id = n->nodes[id].args[0];
  const node *x = &n->nodes[id];
  return x->op == OP_STATE   ? n->states[x->index].at
         : x->op == OP_INPUT ? n->inputs[x->index].at
                             : (location){0};
}

/* The nodes up to the selector stay as they are, so selectors are taken from the last. */
static void tabulate_by(netlist *n, node_id value, statement **fills) {
  arena scratch = {0};
  uint32_t count = array_count(n->nodes);
  tabulator t = {n, .uses = arena_new(&scratch, uint32_t, count),
                 .facts = arena_new(&scratch, node_facts, count)};
  netlist_visit_roots(n, count_use, t.uses);
  for (node_id id = count; id-- > 1;)
    for (uint32_t i = 0; t.uses[id] && i < op_table[n->nodes[id].op].arity; i++)
      t.uses[n->nodes[id].args[i]]++;
  t.selector = selector_make(n, value, t.uses, count);
  t.pool = (diagram_pool){n, .levels = bit_length((t.selector.rows - 1) | 1)};
  t.allowance = (uint64_t)EFFORT_PER_ROW * t.selector.rows;
  t.table = (table){n, locate(n, value), .rows = t.selector.rows};
  for (node_id id = 1; id < count; id++)
    if (id <= value)
      t.facts[id].plain = id;
    else if (t.uses[id])
      take_node(&t, id);
  renew_roots(&t);
  table_finish(&t.table, fills);
  diagram_pool_free(&t.pool);
  arrfree(t.selector.starts);
  arena_free(&scratch);
}

bool tabulate(netlist *n, uint32_t most_plain_arms) {
  node_id *selectors = selector_find_all(n, most_plain_arms);
  if (!selectors)
    return false;
  statement *setup = NULL;
  while (arrlen(selectors))
    tabulate_by(n, arrpop(selectors), &setup);
  arrfree(selectors);
  uint32_t fills = array_count(setup);
  array_each (s, n->setup) {
    s->target += s->kind == STATEMENT_JUMP ? fills : 0;
    arrput(setup, *s);
  }
  arrfree(n->setup);
  n->setup = setup;
  return true;
}
