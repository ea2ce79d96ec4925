#include "sim/solve/host/solver.h"

#include <stdlib.h>

#include "sim/solve/host/search.h"
#include "sim/solve/reduce.h"

enum { MOST_CACHED_BYTES = 1 << 25 };

/* Rejection is tried so often before a diagram: briefly, unless the diagram looks costly. */
enum { FEW_GUESSES = 8, MORE_GUESSES = 48, SMALL_PUZZLE_NODES = 256 };

struct constraint_solver {
  solver_effort effort;
  struct {
    digest key;
    sampler *value;
  } * samplers;
  size_t cached_bytes;
};

constraint_solver *solver_create(solver_effort effort) {
  constraint_solver *s = memory_checked(calloc(1, sizeof *s));
  s->effort = effort;
  return s;
}

static void forget_samplers(constraint_solver *s) {
  for (ptrdiff_t i = 0; i < hmlen(s->samplers); i++)
    sampler_destroy(s->samplers[i].value);
  hmfree(s->samplers);
  s->cached_bytes = 0;
}

void solver_destroy(constraint_solver *s) {
  forget_samplers(s);
  free(s);
}

static sampler *sampler_for(constraint_solver *s, const puzzle *z) {
  digest key = puzzle_digest(z);
  sampler *found = hmget(s->samplers, key);
  if (!found) {
    found = sampler_create(z, s->effort.diagram_steps);
    hmput(s->samplers, key, found);
    s->cached_bytes += sampler_bytes(found);
  }
  return found;
}

/* ---- A component ---- */

/* Returns false if one is empty. */
static bool find_domains(constraint_solver *s, term_store *t, const rule *rules, walk *w) {
  const puzzle *z = w->values->of;
  rule **own = memory_checked(calloc(z->leaf_count + 1, sizeof *own));
  w->domains = memory_checked(calloc(z->leaf_count + 1, sizeof *w->domains));
  array_each (r, rules) {
    node_id sole = terms_variable(t, r->holds);
    const node_id *leaf =
        bsearch(&sole, z->origins + 1, z->leaf_count, sizeof sole, array_compare_32);
    if (leaf && r->strength == RULE_HARD)
      arrput(own[leaf - z->origins], rule_without_weights(*r));
  }
  bool are_filled = true;
  for (node_id leaf = 1; leaf <= z->leaf_count; leaf++) {
    if (!own[leaf])
      continue;
    puzzle alone = puzzle_make(t, own[leaf], false);
    sampler *domain = sampler_for(s, &alone);
    are_filled &= domain->status != SAMPLER_NO_SOLUTION;
    w->domains[leaf] = domain->status == SAMPLER_READY ? domain : NULL;
    arrfree(own[leaf]);
  }
  free(own);
  return are_filled;
}

static bool looks_costly(const puzzle *z) {
  array_each (x, z->logic.nodes)
    if (x->op >= OP_MUL && x->op <= OP_POW && x->width > 8)
      return z->leaf_count > 1;
  return z->leaf_count > 1 && arrlenu(z->logic.nodes) > SMALL_PUZZLE_NODES;
}

static sat_answer solve_puzzle(constraint_solver *s, term_store *t, const rule *rules, walk *w,
                               bool wants_spread) {
  const puzzle *z = w->values->of;
  if (looks_costly(z) && !find_domains(s, t, rules, w))
    return SAT_NO;
  if (puzzle_is_uniform(z) && walk_guess(w, w->domains ? MORE_GUESSES : FEW_GUESSES))
    return SAT_YES;
  sampler *whole = sampler_for(s, z);
  if (whole->status == SAMPLER_READY)
    sampler_draw(whole, w->values, w->chance);
  if (whole->status != SAMPLER_TOO_LARGE)
    return whole->status == SAMPLER_READY ? SAT_YES : SAT_NO;
  if (!w->domains && !find_domains(s, t, rules, w))
    return SAT_NO;
  return search_solve(w, s->effort.propagations, wants_spread);
}

/* Unless `wanted` is NULL, those of its leaves that are the component's get their values. */
static solver_verdict solve_component(constraint_solver *s, term_store *t, const rule *rules,
                                      chance *c, valuation *wanted) {
  if (s->cached_bytes > MOST_CACHED_BYTES)
    forget_samplers(s);
  puzzle z = puzzle_make(t, rules, wanted != NULL);
  if (z.has_read || z.given_count)
    return SOLVED_READ;
  valuation v = valuation_create(&z);
  walk w = {&v, .chance = c};
  for (node_id leaf = 1; leaf <= z.leaf_count; leaf++)
    arrput(w.movable, leaf);
  array_each (id, z.hard)
    arrput(w.required, *id);
  array_each (id, z.preferences)
    arrput(w.required, *id);
  sat_answer answer = solve_puzzle(s, t, rules, &w, wanted != NULL);
  for (node_id leaf = 1; wanted && leaf <= z.leaf_count; leaf++) {
    const node_id *origins = wanted->of->origins;
    const node_id *there = bsearch(&z.origins[leaf], origins + 1, wanted->of->leaf_count,
                                   sizeof *origins, array_compare_32);
    if (there)
      memcpy(valuation_words(wanted, (node_id)(there - origins)), valuation_words(&v, leaf),
             valuation_bytes(&v, leaf));
  }
  free(w.domains);
  arrfree(w.movable);
  arrfree(w.required);
  valuation_destroy(&v);
  return answer == SAT_YES ? SOLVED : answer == SAT_NO ? SOLVED_NONE : SOLVED_TOO_HARD;
}

/* ---- The whole ---- */

static solver_verdict solve_components(constraint_solver *s, term_store *t, const rule *rules,
                                       chance *c, valuation *wanted) {
  array_each (r, rules)
    if (r->strength == RULE_HARD && netlist_is_zero(t->logic, r->holds))
      return SOLVED_NONE;
  solver_verdict verdict = SOLVED;
  rule **components = rules_partition(t, rules);
  array_each (component, components) {
    solver_verdict own = solve_component(s, t, *component, c, wanted);
    if (own == SOLVED_NONE || own == SOLVED_TOO_HARD)
      return own;
    verdict = own == SOLVED ? verdict : own;
  }
  return verdict;
}

solver_verdict solver_solve(constraint_solver *s, term_store *t, const rule *rules,
                            const node_id *outputs, chance *c, uint32_t **limbs) {
  node_id *terms = NULL;
  array_each (id, outputs)
    arrput(terms, *id);
  const rule *left = reduce_rules(t, rules, terms);
  puzzle z = puzzle_of_terms(t, terms, arrlenu(terms));
  valuation v = valuation_create(&z);
  for (node_id leaf = 1; leaf <= z.leaf_count; leaf++)
    words_randomize(valuation_words(&v, leaf), netlist_width(&z.logic, leaf), c);
  solver_verdict verdict = solve_components(s, t, left, c, &v);
  verdict = verdict == SOLVED && z.has_read ? SOLVED_READ : verdict;
  valuation_compute_all(&v);
  array_each (id, verdict == SOLVED ? z.hard : NULL) {
    uint32_t count = limb_count(netlist_width(&z.logic, *id));
    memcpy(arraddnptr(*limbs, count), valuation_words(&v, *id), count * sizeof **limbs);
  }
  valuation_destroy(&v);
  arrfree(terms);
  return verdict;
}

/* ---- Conflicts ---- */

static bool conflicts(constraint_solver *s, term_store *t, const rule *rules) {
  return solve_components(s, t, reduce_rules(t, rules, NULL), &(chance){0}, NULL) == SOLVED_NONE;
}

static bool has_name(const rule *r, const char *name) {
  return r->name && strcmp(r->name, name) == 0;
}

static bool is_listed(const char **names, const rule *r) {
  for (size_t i = 0; i < arrlenu(names); i++)
    if (has_name(r, names[i]))
      return true;
  return false;
}

/* The hard ones that do not have this name. */
static rule *leave_out(term_store *t, const rule *rules, const char *name) {
  rule *others = NULL;
  array_each (r, rules)
    if (r->strength == RULE_HARD && !(name && has_name(r, name)))
      arrput(others, rule_without_weights(*r));
  return terms_keep(t, others);
}

/* Each name is left out in turn, and for good if the rest still conflict. */
void solver_explain(constraint_solver *s, term_store *t, const rule *rules, const char ***names) {
  const rule *all = leave_out(t, rules, NULL), *left = all;
  const char **tried = NULL;
  array_each (r, all) {
    if (!r->name || is_listed(tried, r))
      continue;
    arrput(tried, r->name);
    const rule *others = leave_out(t, left, r->name);
    if (conflicts(s, t, others))
      left = others;
    else if (!is_listed(*names, r))
      arrput(*names, r->name);
  }
  arrfree(tried);
}
