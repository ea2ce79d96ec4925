#include "sim/solve/problem.h"

constraint_problem problem_create(void) {
  return (constraint_problem){terms_create(), .last_dist = NO_INDEX};
}

void problem_destroy(constraint_problem *p) {
  array_each (r, p->rules)
    arrfree(r->items);
  arrfree(p->rules);
  hmfree(p->meanings);
  arrfree(p->precedences);
  arrfree(p->values);
  terms_destroy(&p->terms);
}

static node_id add_unknown(constraint_problem *p, digest name, uint32_t width) {
  node_id meaning = hmget(p->meanings, name);
  if (meaning)
    return netlist_add_resize(p->terms.logic, meaning, width, false);
  meaning = terms_add_variable(&p->terms, width, 0);
  hmput(p->meanings, name, meaning);
  return meaning;
}

static node_id add_operator(constraint_problem *p, node x) {
  netlist *n = p->terms.logic;
  uint64_t base = 0;
  for (int i = 0; i < 3; i++)
    x.args[i] = p->values[x.args[i]];
  if (x.op == OP_READ) {
    arrput(p->terms.sources, x.index);
    arrput(n->memories, ((memory){"", x.width, .depth = UINT64_MAX}));
    x.index = array_count(n->memories) - 1;
  }
  if (x.op == OP_POW && netlist_as_u64(n, x.args[0], &base) && base == 2)
    return netlist_add_binary(n, OP_SHL, netlist_add_const(n, x.width, 1), x.args[1]);
  return netlist_add(n, x);
}

static node_id add_value(constraint_problem *p, const parsed_message *m, node_id id,
                         const uint32_t *arguments) {
  netlist *n = p->terms.logic;
  const node *x = &m->values[id];
  if (x->op == OP_INPUT && !arguments) {
    arrput(n->inputs, ((input_port){"", .width = x->width}));
    return netlist_add_leaf(n, OP_INPUT, array_count(n->inputs) - 1);
  }
  if (x->op == OP_INPUT || x->op == OP_CONST) {
    const uint32_t *limbs = parsed_limbs(m, id, arguments);
    return x->width <= 32 ? netlist_add_const(n, x->width, *limbs)
                          : netlist_add_limbs(n, x->width, limbs);
  }
  return x->op == OP_STATE ? add_unknown(p, parsed_name(m, id, arguments), x->width)
                           : add_operator(p, *x);
}

/* Until problem_finish, a rule has its guard and its term apart, and a RULE_FRESH has its variable
 * as its guard. */
static void add_rule(constraint_problem *p, const clause *c, rule_strength strength) {
  node_id guard = p->values[c->guard] ?: netlist_add_const(p->terms.logic, 1, 1);
  node_id term = p->values[c->term];
  arrput(p->rules, ((rule){c->kind == CLAUSE_DIST ? NO_NODE : term, strength, c->name,
                           .guard = guard, term, c->is_signed}));
}

static void add_fresh(constraint_problem *p, const clause *c) {
  node_id subject = p->values[c->unknown];
  array_each (r, p->rules)
    if (r->strength == RULE_FRESH && r->guard == subject) {
      r->holds = netlist_add_and(p->terms.logic, r->holds, p->values[c->term]);
      return;
    }
  add_rule(p, c, RULE_FRESH);
  arrlast(p->rules).guard = subject;
  node_id *variables = terms_variables(&p->terms, &subject, 1);
  array_each (id, variables)
    p->terms.heights[p->terms.logic->nodes[*id].index] = HEIGHT_CYCLIC;
}

static void add_item(constraint_problem *p, const clause *c) {
  netlist *n = p->terms.logic;
  if (p->last_dist == NO_INDEX)
    return;
  rule *dist = &p->rules[p->last_dist];
  uint32_t width = netlist_width(n, dist->value);
  node_id low = netlist_add_resize(n, p->values[c->term], width, dist->is_signed);
  node_id high = netlist_add_resize(n, p->values[c->other ?: c->term], width, dist->is_signed);
  node_id weight = p->values[c->weight] ?: netlist_add_const(n, 1, 1);
  arrput(dist->items, ((dist_item){low, high, weight, c->is_shared && low != high}));
}

/* A variable that is only in the guard does not count, as in IEEE 1800 18.5.14.2. */
static void disable_soft(constraint_problem *p, node_id subject, node_id guard) {
  netlist *n = p->terms.logic;
  node_id *disabled = terms_variables(&p->terms, &subject, 1);
  array_each (r, p->rules) {
    node_id *cone =
        r->strength == RULE_SOFT ? terms_cone(&p->terms, &r->value, 1, CONE_OPEN) : NULL;
    array_each (id, cone)
      if (terms_contain(disabled, *id))
        r->guard = guard ? netlist_add_and(n, r->guard, netlist_add_not(n, guard))
                         : netlist_add_const(n, 1, 0);
    arrfree(cone);
  }
}

static void add_clause(constraint_problem *p, const parsed_message *m, const clause *c,
                       const uint32_t *arguments) {
  switch (c->kind) {
  case CLAUSE_DEFINE: {
    digest name = parsed_name(m, c->unknown, arguments);
    hmput(p->meanings, name, p->values[c->term]);
    break;
  }
  case CLAUSE_HARD:
  case CLAUSE_SOFT:
    add_rule(p, c, c->kind == CLAUSE_SOFT ? RULE_SOFT : RULE_HARD);
    break;
  case CLAUSE_UNSOFT:
    disable_soft(p, p->values[c->unknown], p->values[c->guard]);
    break;
  case CLAUSE_BEFORE:
    arrput(p->precedences, ((precedence){p->values[c->term], p->values[c->other]}));
    break;
  case CLAUSE_FRESH:
    add_fresh(p, c);
    break;
  case CLAUSE_DIST:
    p->last_dist = array_count(p->rules);
    add_rule(p, c, c->is_soft ? RULE_SOFT : RULE_HARD);
    break;
  case CLAUSE_ITEM:
    add_item(p, c);
    break;
  default: /* naming a variable has declared it */
    break;
  }
}

void problem_add(constraint_problem *p, const parsed_message *m, const uint32_t *arguments) {
  const parsed_clause *next = m->clauses, *end = next + m->clause_count;
  arrsetlen(p->values, m->value_count);
  p->values[NO_NODE] = NO_NODE;
  for (node_id id = 1; id < m->value_count; id++) {
    p->values[id] = add_value(p, m, id, arguments);
    for (; next < end && next->after == id; next++)
      add_clause(p, m, &next->clause, arguments);
  }
}

void problem_finish(constraint_problem *p) {
  netlist *n = p->terms.logic;
  array_each (r, p->rules) {
    r->holds = r->holds ?: netlist_add_const(n, 1, 0);
    array_each (item, r->items)
      r->holds = netlist_add_or(n, r->holds, rule_item_matches(n, r, item));
    if (r->strength != RULE_FRESH && !netlist_is_ones(n, r->guard))
      r->holds = netlist_add_or(n, netlist_add_not(n, r->guard), r->holds);
  }
  order_find_heights(&p->terms, p->precedences);
}
