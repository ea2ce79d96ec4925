/* Rules: what is left of clauses once guards, items and `disable soft` have been applied. */
#ifndef TARO_SOLVE_RULES_H
#define TARO_SOLVE_RULES_H

#include "sim/solve/terms.h"

typedef struct {
  node_id low, high;
  node_id weight;
  bool is_shared;
} dist_item;

typedef enum { RULE_HARD, RULE_SOFT, RULE_FRESH } rule_strength;

typedef struct {
  node_id holds; /* one bit. For a dist, that an item has the value unless the guard is 0 */
  rule_strength strength;
  const char *name; /* may be NULL */
  /* `items` is NULL unless it is a dist. */
  dist_item *items;
  node_id guard, value;
  bool is_signed;
} rule;

/* Each array of rules or items is an stb_ds array. The store keeps those that are returned. */

/* One bit: the item has a weight, and has the dist's value. */
node_id rule_item_matches(netlist *n, const rule *dist, const dist_item *item);

/* The same rule, but with no say in the distribution. */
static inline rule rule_without_weights(rule r) {
  return (rule){r.holds, r.strength, .name = r.name};
}

/* The variables of so many rules, sorted. */
node_id *rules_variables(term_store *t, const rule *rules, size_t count);

/* Those of a dist's guard and items, which are drawn before its value. */
node_id *rule_inputs(term_store *t, const rule *dist);

/* Those that are not hard, from the one that has the highest priority. */
const rule **rules_by_priority(term_store *t, const rule *rules);

/* Returns changed copies of the rules, and changes the stb_ds array `outputs` in place. */
rule *rules_substitute(term_store *t, const rule *rules, const replacement *changes, size_t count,
                       node_id *outputs);

/* Splits hard rules at their ANDs, and drops rules that always hold. */
rule *rules_split(term_store *t, const rule *rules);

/* Returns *components*: lists of rules that share no variable with another list. */
rule **rules_partition(term_store *t, const rule *rules);

#endif
