#include "sim/solve/rules.h"

#include <assert.h>
#include <stdlib.h>

#include "sim/solve/sets.h"

/* Guards multiply the ways to reach a term. Past so many, they are left as they are. */
enum { MOST_GUARDED_PARTS = 4096 };

node_id rule_item_matches(netlist *n, const rule *dist, const dist_item *item) {
  op_code less = dist->is_signed ? OP_LTS : OP_LTU;
  node_id inside = NO_NODE;
  if (item->low == item->high) {
    inside = netlist_add_eq(n, dist->value, item->low);
  } else {
    node_id below = netlist_add_binary(n, less, dist->value, item->low);
    node_id above = netlist_add_binary(n, less, item->high, dist->value);
    inside = netlist_add_not(n, netlist_add_or(n, below, above));
  }
  return netlist_add_and(n, inside, netlist_add_any(n, item->weight));
}

static void append_fields(rule *r, node_id ***fields) {
  arrput(*fields, &r->holds);
  if (r->items) {
    arrput(*fields, &r->guard);
    arrput(*fields, &r->value);
  }
  array_each (item, r->items) {
    arrput(*fields, &item->low);
    arrput(*fields, &item->high);
    arrput(*fields, &item->weight);
  }
}

static void rule_append_terms(const rule *r, node_id **terms) {
  node_id **fields = NULL;
  rule copy = *r;
  if (r->items)
    append_fields(&copy, &fields);
  else
    arrput(*terms, r->holds);
  array_each (field, fields)
    arrput(*terms, **field);
  arrfree(fields);
}

node_id *rules_variables(term_store *t, const rule *rules, size_t count) {
  node_id *terms = NULL;
  for (size_t i = 0; i < count; i++)
    rule_append_terms(&rules[i], &terms);
  node_id *variables = terms_variables(t, terms, arrlenu(terms));
  arrfree(terms);
  return variables;
}

node_id *rule_inputs(term_store *t, const rule *dist) {
  rule rest = *dist;
  rest.holds = rest.value = NO_NODE;
  return rules_variables(t, &rest, 1);
}

const rule **rules_by_priority(term_store *t, const rule *rules) {
  const rule **sorted = NULL;
  for (rule_strength strength = RULE_FRESH; strength != RULE_HARD; strength--)
    for (size_t i = arrlenu(rules); i-- > 0;)
      if (rules[i].strength == strength)
        arrput(sorted, &rules[i]);
  return terms_keep(t, sorted);
}

rule *rules_substitute(term_store *t, const rule *rules, const replacement *changes, size_t count,
                       node_id *outputs) {
  rule *copies = NULL;
  node_id **fields = NULL;
  array_each (r, rules) {
    dist_item *items = NULL;
    array_each (item, r->items)
      arrput(items, *item);
    arrput(copies, *r);
    arrlast(copies).items = terms_keep(t, items);
  }
  array_each (r, copies)
    append_fields(r, &fields);
  array_each (output, outputs)
    arrput(fields, output);
  terms_substitute(t, changes, count, fields, arrlenu(fields));
  arrfree(fields);
  return terms_keep(t, copies);
}

/* `term` must have `value`, unless `excuse`, which is not open, is set. */
typedef struct {
  node_id term, excuse;
  uint32_t value;
} demand;

typedef struct {
  term_store *terms;
  demand *pending;
  struct {
    demand key;
  } * seen;
} splitter;

static void push(splitter *s, node_id term, node_id excuse, bool value) {
  arrput(s->pending, ((demand){term, excuse, value}));
}

static node_id excused(netlist *n, demand d, node_id term, bool value) {
  term = value ? term : netlist_add_not(n, term);
  return d.excuse ? netlist_add_or(n, d.excuse, term) : term;
}

/* `mode -> (a && b)` becomes `mode -> a` and `mode -> b`, if `mode` is not open. */
static bool take_apart(splitter *s, demand d) {
  netlist *n = s->terms->logic;
  node x = n->nodes[d.term];
  if (!terms_is_open(s->terms, d.term))
    return false;
  if (x.op == OP_NOT) {
    push(s, x.args[0], d.excuse, !d.value);
    return true;
  }
  if (x.op == (d.value ? OP_AND : OP_OR)) {
    push(s, x.args[1], d.excuse, d.value);
    push(s, x.args[0], d.excuse, d.value);
    return true;
  }
  if (hmlenu(s->seen) > MOST_GUARDED_PARTS)
    return false;
  if (x.op == OP_MUX && !terms_is_open(s->terms, x.args[0])) {
    push(s, x.args[2], excused(n, d, x.args[0], true), d.value);
    push(s, x.args[1], excused(n, d, x.args[0], false), d.value);
    return true;
  }
  for (int i = 0; i < 2 && (x.op == OP_AND || x.op == OP_OR); i++)
    if (!terms_is_open(s->terms, x.args[i])) {
      push(s, x.args[1 - i], excused(n, d, x.args[i], d.value), d.value);
      return true;
    }
  return false;
}

static void split_hard(splitter *s, const rule *r, rule **parts) {
  netlist *n = s->terms->logic;
  push(s, r->holds, NO_NODE, true);
  while (arrlenu(s->pending)) {
    demand d = arrpop(s->pending);
    op_code op = n->nodes[d.term].op;
    if (op == OP_AND || op == OP_OR || op == OP_MUX) {
      if (hmgeti(s->seen, d) >= 0)
        continue;
      hmputs(s->seen, (typeof(*s->seen)){d});
    }
    node_id holds = take_apart(s, d) ? NO_NODE : excused(n, d, d.term, d.value);
    if (holds && !netlist_is_ones(n, holds))
      arrput(*parts, ((rule){holds, RULE_HARD, .name = r->name}));
  }
}

rule *rules_split(term_store *t, const rule *rules) {
  splitter s = {.terms = t};
  rule *parts = NULL;
  array_each (r, rules) {
    if (r->items && terms_is_open(t, r->value) && !netlist_is_zero(t->logic, r->guard))
      arrput(parts, *r);
    else if (r->strength == RULE_HARD)
      split_hard(&s, r, &parts);
    else if (terms_is_open(t, r->holds))
      arrput(parts, rule_without_weights(*r));
  }
  arrfree(s.pending);
  hmfree(s.seen);
  return terms_keep(t, parts);
}

rule **rules_partition(term_store *t, const rule *rules) {
  node_id *terms = NULL;
  uint32_t *ends = NULL;
  array_each (r, rules) {
    rule_append_terms(r, &terms);
    arrput(ends, array_count(terms));
  }
  node_id *cone = terms_cone(t, terms, arrlenu(terms), CONE_OPEN);
  uint32_t size = array_count(cone), count = array_count(rules);
  uint32_t *sets = sets_create(size + count); /* of the cone's nodes, and then of the rules */
  for (uint32_t at = 0; at < size; at++)
    for (int i = 0; i < 3; i++)
      if (terms_is_open(t, t->logic->nodes[cone[at]].args[i]))
        sets_join(sets, at, terms_place(t, t->logic->nodes[cone[at]].args[i]));
  for (uint32_t i = 0, at = 0; i < array_count(ends); i++)
    for (; at < ends[i]; at++)
      if (terms_is_open(t, terms[at]))
        sets_join(sets, size + i, terms_place(t, terms[at]));
  uint32_t *numbers = memory_checked(calloc(size + count + 1, sizeof *numbers));
  rule **components = NULL;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t *number = &numbers[sets_find(sets, size + i)];
    if (!*number) {
      arrput(components, NULL);
      *number = array_count(components);
    }
    assert(components);
    arrput(components[*number - 1], rules[i]);
  }
  array_each (component, components)
    terms_keep(t, *component);
  free(numbers);
  free(sets);
  arrfree(cone);
  arrfree(ends);
  arrfree(terms);
  return terms_keep(t, components);
}
