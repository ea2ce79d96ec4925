#include "sim/solve/device/compose.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "sim/solve/device/cost.h"
#include "sim/solve/device/ways.h"
#include "sim/solve/order.h"
#include "sim/solve/reduce.h"

/* No other way is tried once an exact one costs so little. */
enum { CHEAP = 32, FAIR = 128 };
/* A decision diagram gets many steps only once the other ways have proved poor. */
enum { FEW_STEPS = 1 << 13, MANY_STEPS = 1 << 18 };
enum { MOST_PARTS = 256, MOST_DEPTH = 32, MOST_CASE_SPLITS = 4, MOST_FREEZE_SPLITS = 2 };

/* A rule with more state than this is left out of tables, where that helps. */
enum { NARROW_STATE_BITS = 4 };

typedef struct {
  sketch *sketch;
  int *parts_left; /* that one component of the whole problem may still be taken apart into */
  int depth, splits;
  bool needs_exact;
  bool ignores_freezes;
} context;

typedef struct {
  context context; /* for its parts */
  const rule *rules;
  node_id *variables;
  order_turn *turns;
  node_id first_node;
  attempt best;
  double cost;
} component;

static attempt draw_all(context x, const rule *rules, const node_id *outputs);

static void consider(component *c, attempt a) {
  a.is_exact |= a.succeeds && netlist_is_ones(c->context.sketch->logic, a.succeeds);
  if (c->context.needs_exact && !a.is_exact)
    return;
  double cost = cost_of_attempt(c->context.sketch, &a, c->first_node);
  if (cost < c->cost) {
    c->best = a;
    c->cost = cost;
  }
}

static bool is_good(const component *c, double cost) {
  return c->best.is_exact && c->cost <= cost;
}

/* Those of the attempt's tosses that are no older than a node, from the widest. */
static uint64_t *tosses_since(sketch *s, const attempt *a, node_id first) {
  node_id *cone = attempt_cone(s, a);
  uint64_t *tosses = NULL;
  array_each (id, cone)
    if (*id >= first && sketch_is_toss(s, *id))
      arrput(tosses, (uint64_t)~netlist_width(s->logic, *id) << 32 | *id);
  if (tosses)
    qsort(tosses, arrlenu(tosses), sizeof *tosses, array_compare_64);
  arrfree(cone);
  return terms_keep(s->terms, tosses);
}

static void substitute_in(sketch *s, attempt *a, replacement *changes) {
  node_id **roots = NULL;
  arrput(roots, &a->succeeds);
  array_each (value, a->values)
    arrput(roots, value);
  terms_substitute(s->terms, changes, arrlenu(changes), roots, arrlenu(roots));
  arrfree(roots);
  arrfree(changes);
}

/* ---- Cases of the state ---- */

/* The rules, given that each of an stb_ds array of conditions has this value. */
static const rule *assume(sketch *s, const rule *rules, const node_id *conditions, bool value) {
  netlist *n = s->logic;
  replacement *changes = NULL;
  array_each (id, conditions) {
    bool is_negated = n->nodes[*id].op == OP_NOT;
    node_id inner = is_negated ? n->nodes[*id].args[0] : *id;
    arrput(changes, ((replacement){inner, netlist_add_const(n, 1, value != is_negated)}));
  }
  rules = rules_substitute(s->terms, rules, changes, arrlenu(changes), NULL);
  arrfree(changes);
  return rules;
}

/* One case has all the conditions set. Only one case counts in a lane, so they share their tosses.
 */
static attempt draw_cases(const component *c, const node_id *conditions) {
  context x = c->context;
  sketch *s = x.sketch;
  netlist *n = s->logic;
  node_id first = array_count(n->nodes), select = netlist_add_const(n, 1, 1);
  array_each (id, conditions)
    select = netlist_add_and(n, select, *id);
  x.splits++;
  attempt yes = draw_all(x, assume(s, c->rules, conditions, true), c->variables);
  x.ignores_freezes |= arrlenu(conditions) > 1;
  attempt no = draw_all(
      x, arrlenu(conditions) > 1 ? c->rules : assume(s, c->rules, conditions, false), c->variables);
  uint64_t *ours = tosses_since(s, &yes, first), *theirs = tosses_since(s, &no, first);
  replacement *changes = NULL;
  for (size_t i = 0; i < arrlenu(ours) && i < arrlenu(theirs); i++) {
    node_id wide = (node_id)(ours[i] < theirs[i] ? ours[i] : theirs[i]);
    node_id narrow = (node_id)(ours[i] < theirs[i] ? theirs[i] : ours[i]);
    arrput(changes,
           ((replacement){narrow, netlist_add_slice(n, wide, 0, netlist_width(n, narrow))}));
  }
  array_each (value, yes.values)
    *value = netlist_add_mux(n, select, *value, no.values[value - yes.values]);
  attempt both = {netlist_add_mux(n, select, yes.succeeds, no.succeeds), yes.values,
                  yes.is_exact && no.is_exact};
  substitute_in(s, &both, changes);
  return both;
}

/* A bit of state in the guard of a dist, whose guard is open or not as asked. */
static node_id *find_dist_switch(const component *c, bool is_open) {
  term_store *t = c->context.sketch->terms;
  node_id *found = NULL;
  array_each (r, c->rules) {
    bool suits = r->items && terms_is_open(t, r->guard) == is_open;
    node_id *cone = suits ? terms_cone(t, &r->guard, 1, CONE_OPEN) : NULL;
    array_each (id, cone)
      if (!found && terms_ends_cone(t, *id) && netlist_width(t->logic, *id) == 1 &&
          !netlist_constant(t->logic, *id))
        arrput(found, *id);
    arrfree(cone);
  }
  return terms_keep(t, found);
}

static bool is_freeze(term_store *t, node_id id) {
  node x = t->logic->nodes[id];
  uint32_t lsb = 0;
  for (int i = 0; i < 2 && x.op == OP_EQ; i++)
    if (!terms_is_open(t, x.args[i]) && !netlist_constant(t->logic, x.args[i]) &&
        terms_wired_variable(t, x.args[1 - i], &lsb))
      return true;
  return false;
}

/* rand_mode gives rules such as `is_random || x == old`. Where there are many, the case that
 * matters is that all variables are random. */
static node_id *find_freeze_switches(const component *c) {
  term_store *t = c->context.sketch->terms;
  node_id *found = NULL;
  array_each (r, c->context.ignores_freezes ? NULL : c->rules) {
    node x = t->logic->nodes[r->holds];
    for (int i = 0; i < 2 && x.op == OP_OR && r->strength == RULE_HARD; i++)
      if (!terms_is_open(t, x.args[i]) && is_freeze(t, x.args[1 - i]))
        arrput(found, x.args[i]);
  }
  if (found && arrlenu(found) <= MOST_FREEZE_SPLITS)
    arrsetlen(found, 1);
  return terms_keep(t, found);
}

/* A member of a nested object reads as `handle != null ? x : old`. The case that matters is that
 * all the objects exist. */
static node_id *find_presence_switches(const component *c) {
  term_store *t = c->context.sketch->terms;
  node_id *roots = NULL, *found = NULL;
  array_each (r, c->context.ignores_freezes ? NULL : c->rules)
    arrput(roots, r->holds);
  node_id *cone = terms_cone(t, roots, arrlenu(roots), CONE_OPEN);
  array_each (id, cone) {
    node x = t->logic->nodes[*id];
    bool is_new = x.op == OP_MUX && terms_is_open(t, *id) && !terms_is_open(t, x.args[0]) &&
                  t->logic->nodes[x.args[1]].op == OP_STATE;
    array_each (known, found)
      is_new &= *known != x.args[0];
    if (is_new)
      arrput(found, x.args[0]);
  }
  arrfree(cone);
  arrfree(roots);
  return terms_keep(t, found);
}

/* The state that switches a rule off, in `is_off || a == b`. NO_NODE if it has none. */
static node_id excuse_of(term_store *t, const rule *r) {
  node x = t->logic->nodes[r->holds];
  for (int i = 0; i < 2 && x.op == OP_OR; i++)
    if (!terms_is_open(t, x.args[i]))
      return x.args[i];
  return NO_NODE;
}

/* A constraint_mode, a test of the object's class or an `if` hides an equation from substitution.
 * This is the one that switches off the most rules that tie variables together. */
static node_id *find_common_switch(const component *c) {
  term_store *t = c->context.sketch->terms;
  struct {
    node_id key;
    uint32_t value;
  } *counts = NULL;
  node_id best = NO_NODE, *found = NULL;
  array_each (r, c->rules) {
    node_id excuse = excuse_of(t, r);
    if (!excuse || terms_variable(t, r->holds) != SEVERAL_VARIABLES)
      continue;
    uint32_t count = hmget(counts, excuse) + 1;
    hmput(counts, excuse, count);
    best = count > hmget(counts, best) ? excuse : best;
  }
  if (best)
    arrput(found, best);
  hmfree(counts);
  return terms_keep(t, found);
}

/* ---- One turn, and then the rest ---- */

typedef enum { PARTLY_AMONG = -1, NOT_AMONG, ALL_AMONG } placing;

static placing place_among(const node_id *some, const node_id *variables) {
  size_t inside = 0;
  array_each (leaf, some)
    inside += terms_contain(variables, *leaf);
  return inside == arrlenu(some) ? ALL_AMONG : inside ? PARTLY_AMONG : NOT_AMONG;
}

static placing place_term(term_store *t, node_id id, const node_id *variables) {
  return place_among(terms_variables(t, &id, 1), variables);
}

/* Whether the later turns stay as they are once these variables have values. */
static bool leaves_order(term_store *t, const rule *dist, const node_id *variables) {
  placing of_value = place_term(t, dist->value, variables);
  return of_value != PARTLY_AMONG && place_among(rule_inputs(t, dist), variables) >= of_value;
}

/* The first turn is drawn under its own rules only, and is state to the rest. If the rest then has
 * no solution, the try fails, which leaves the first turn uniform over what can be completed. But a
 * failure for any other reason would bias it, so the rest must be exact. Its soft rules are tried
 * as hard ones, since they have a say in the first turn too. */
static attempt draw_in_turn(const component *c) {
  context x = c->context;
  sketch *s = x.sketch;
  const rule *dist = c->turns->dist;
  uint32_t lsb = 0;
  if (dist && !(netlist_is_ones(s->logic, dist->guard) &&
                terms_wired_variable(s->terms, dist->value, &lsb)))
    return (attempt){0};
  node_id *early = dist ? terms_variables(s->terms, &dist->value, 1) : c->turns->variables;
  if (arrlenu(early) == arrlenu(c->variables))
    return (attempt){0};
  array_each (r, c->rules)
    if (r->items && !leaves_order(s->terms, r, early))
      return (attempt){0};

  rule *own = NULL, *others = NULL;
  bool hardens = false, prefers = false;
  array_each (r, c->rules) {
    bool is_own = place_among(rules_variables(s->terms, r, 1), early) == ALL_AMONG;
    rule copy = is_own && r != dist ? rule_without_weights(*r) : *r;
    if (!is_own || (dist && dist->strength != RULE_HARD))
      copy.strength = RULE_HARD;
    hardens |= copy.strength != r->strength;
    prefers |= copy.strength != RULE_HARD;
    rule **list = is_own ? &own : &others;
    arrput(*list, copy);
  }
  node_id first_node = array_count(s->logic->nodes), *outputs = NULL;
  attempt first = draw_all(x, terms_keep(s->terms, own), early);
  replacement *changes = NULL;
  array_each (leaf, early)
    arrput(changes, ((replacement){*leaf, first.values[leaf - early]}));
  array_each (leaf, c->variables)
    arrput(outputs, *leaf);
  const rule *left = rules_substitute(s->terms, terms_keep(s->terms, others), changes,
                                      arrlenu(changes), terms_keep(s->terms, outputs));
  arrfree(changes);
  x.needs_exact = true;
  attempt rest = draw_all(x, left, outputs);
  if (!rest.is_exact)
    return (attempt){0};
  bool is_certain =
      netlist_is_ones(s->logic, rest.succeeds) ||
      (!prefers && !tosses_since(s, &(attempt){.succeeds = rest.succeeds}, first_node));
  return (attempt){netlist_add_and(s->logic, first.succeeds, rest.succeeds), rest.values,
                   first.is_exact && is_certain && !hardens};
}

/* ---- Rejection ---- */

typedef enum {
  CHECK_NEAR_STATE, /* rules that tie a variable with wide state, or wide state itself, to others */
  CHECK_STATE,      /* those with wide state or a product */
  CHECK_LINKS,      /* those with more than one variable */
  CHECK_KIND_COUNT
} check_kind;

static bool has_product(term_store *t, node_id holds) {
  node_id *cone = terms_cone(t, &holds, 1, CONE_OPEN);
  bool found = false;
  array_each (id, cone) {
    const node *x = &t->logic->nodes[*id];
    found |= x->op >= OP_MUL && x->op <= OP_POW && terms_is_open(t, x->args[1]);
  }
  arrfree(cone);
  return found;
}

static bool is_checked(sketch *s, check_kind kind, node_id holds, const node_id *bounded) {
  bool is_link = terms_variable(s->terms, holds) == SEVERAL_VARIABLES;
  bool has_state = sketch_state_bits(s, holds) > NARROW_STATE_BITS;
  if (kind == CHECK_STATE)
    return has_state || has_product(s->terms, holds);
  return is_link &&
         (kind == CHECK_LINKS || has_state || place_term(s->terms, holds, bounded) != NOT_AMONG);
}

/* Without an order, any rules may be left out of the draw and checked after it. A soft rule that is
 * dropped for the others' sake would be dropped for all of them too. */
static void consider_checks(component *c) {
  sketch *s = c->context.sketch;
  node_id *bounds = NULL;
  array_each (r, c->rules)
    if (terms_variable(s->terms, r->holds) != SEVERAL_VARIABLES &&
        sketch_state_bits(s, r->holds) > NARROW_STATE_BITS)
      arrput(bounds, r->holds);
  node_id *bounded = terms_variables(s->terms, bounds, arrlenu(bounds));
  arrfree(bounds);
  digest tried[CHECK_KIND_COUNT] = {0};
  for (check_kind kind = 0; kind < CHECK_KIND_COUNT; kind++) {
    rule *drawn = NULL, *checked = NULL;
    array_each (r, c->rules) {
      rule **list = is_checked(s, kind, r->holds, bounded) ? &checked : &drawn;
      arrput(*list, *r);
    }
    array_each (r, checked)
      digest_add_bytes(&tried[kind], &r->holds, sizeof r->holds);
    bool is_new = checked;
    for (check_kind earlier = 0; earlier < kind; earlier++)
      is_new &= !XXH128_isEqual(tried[earlier], tried[kind]);
    attempt a = is_new ? draw_all(c->context, drawn, c->variables) : (attempt){0};
    consider(c, attempt_check(s, a, c->variables, checked));
    arrfree(drawn);
  }
}

/* ---- Components ---- */

static bool has_signs(const component *c) {
  term_store *t = c->context.sketch->terms;
  bool found = false;
  array_each (r, c->rules) {
    node_id *cone = terms_cone(t, &r->holds, 1, CONE_OPEN);
    array_each (id, cone)
      found |= t->logic->nodes[*id].op == OP_LTS || t->logic->nodes[*id].op == OP_SEXT;
    found |= r->items && r->is_signed;
    arrfree(cone);
  }
  return found;
}

static void consider_direct_ways(component *c, bool is_uniform) {
  sketch *s = c->context.sketch;
  const rule *dist = c->turns->dist;
  bool is_single = arrlenu(c->variables) == 1;
  for (int is_signed = 0, last = has_signs(c); is_signed <= last; is_signed++) {
    range_axis axis = {s, *c->variables, is_signed};
    if (is_single && is_uniform)
      consider(c, draw_by_ranges(&axis, c->rules));
    else if (is_single && dist && netlist_is_ones(s->logic, dist->guard))
      consider(c, draw_by_items(&axis, c->rules, dist));
    if (!is_single && is_uniform) {
      consider(c, draw_by_dealing(s, c->rules, c->variables, is_signed));
      consider(c, draw_by_sorting(s, c->rules, c->variables, is_signed));
    }
  }
  if (is_single && is_uniform && !is_good(c, CHEAP))
    consider(c, draw_by_mask(s, c->rules, *c->variables));
  consider(c, draw_by_tables(s, c->rules, c->variables, FEW_STEPS));
}

static attempt draw_component(context x, const rule *rules, node_id *variables) {
  sketch *s = x.sketch;
  int parts = MOST_PARTS;
  x.parts_left = x.parts_left ?: &parts;
  bool may_divide = --*x.parts_left > 0 && ++x.depth < MOST_DEPTH;
  bool may_split = may_divide && x.splits < MOST_CASE_SPLITS;
  component c = {x,
                 rules,
                 variables,
                 order_turns(s->terms, rules),
                 array_count(s->logic->nodes),
                 .cost = INFINITY};
  /* A dist that is switched off must not put the variables of its guard first. */
  node_id *switches = find_dist_switch(&c, true);
  if (switches) {
    consider(&c, may_split ? draw_cases(&c, switches) : (attempt){0});
    return c.best;
  }
  bool is_uniform = arrlenu(c.turns) == 1;
  consider_direct_ways(&c, is_uniform);
  switches = find_dist_switch(&c, false)
                 ?: arrlenu(variables) > 1 ? find_freeze_switches(&c)
                                           : NULL;
  if (switches && may_split && !is_good(&c, FAIR))
    consider(&c, draw_cases(&c, switches));
  if (!switches && may_split && !is_good(&c, FAIR)) {
    switches = find_presence_switches(&c) ?: find_common_switch(&c);
    if (switches)
      consider(&c, draw_cases(&c, switches));
    /* Rejection would look cheap for the sake of the case in which the rules are off. */
    may_divide &= !switches || !c.best.succeeds;
  }
  if (may_divide && !is_good(&c, FAIR) && !is_uniform)
    consider(&c, draw_in_turn(&c));
  if (may_divide && !is_good(&c, FAIR) && is_uniform && !x.needs_exact)
    consider_checks(&c);
  if (c.cost > 2 * FAIR && s->wasted_steps_left > 0)
    consider(&c, draw_by_tables(s, rules, variables, MANY_STEPS));
  return c.best;
}

static attempt never(sketch *s, attempt a, bool is_exact) {
  array_each (value, a.values)
    *value = netlist_add_const(s->logic, netlist_width(s->logic, *value), 0);
  return (attempt){netlist_add_const(s->logic, 1, 0), a.values, is_exact};
}

/* `outputs` are terms. Each variable that is in them but in no rule takes random bits. */
static attempt draw_all(context x, const rule *rules, const node_id *outputs) {
  sketch *s = x.sketch;
  netlist *n = s->logic;
  attempt all = {netlist_add_const(n, 1, 1), .is_exact = true};
  array_each (id, outputs)
    arrput(all.values, *id);
  terms_keep(s->terms, all.values);
  const rule *left = reduce_rules(s->terms, rules, all.values);
  rule **components = rules_partition(s->terms, left);
  replacement *changes = NULL;
  array_each (each, components) {
    assert(*each);
    node_id *variables = rules_variables(s->terms, *each, arrlenu(*each));
    attempt a = arrlenu(variables) ? draw_component(x, *each, variables)
                                   : (attempt){(*each)->holds, .is_exact = true};
    if (!a.succeeds || netlist_is_zero(n, a.succeeds)) {
      arrfree(changes);
      return never(s, all, a.is_exact);
    }
    array_each (value, a.values)
      arrput(changes, ((replacement){variables[value - a.values], *value}));
    all.succeeds = netlist_add_and(n, all.succeeds, a.succeeds);
    all.is_exact &= a.is_exact;
  }
  node_id *bound = rules_variables(s->terms, left, arrlenu(left));
  node_id *used = terms_variables(s->terms, all.values, arrlenu(all.values));
  array_each (leaf, used)
    if (!terms_contain(bound, *leaf))
      arrput(changes, ((replacement){*leaf, sketch_toss(s, netlist_width(n, *leaf))}));
  substitute_in(s, &all, changes);
  return all;
}

attempt compose_draw(sketch *s, const rule *rules, const node_id *variables) {
  return draw_all((context){.sketch = s}, rules, variables);
}
