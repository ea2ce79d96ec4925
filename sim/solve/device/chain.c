#include "sim/solve/device/chain.h"

#include <stdlib.h>

#include "sim/solve/valuation.h"

enum { MOST_ITEMS = 256 };

struct chain_density {
  amount value;
  bool is_known;
};

static void add_level(draw_chain *c, level l, uint32_t group, amount weight) {
  arrput(c->levels, l);
  arrput(c->groups, group);
  arrput(c->weights, weight);
}

static bool weighs(const puzzle *z, const uint32_t *groups, uint32_t stage) {
  const puzzle_stage *s = &z->stages[stage];
  return arrlenu(s->choices) > 1 && groups[*s->leaves] == stage + 1;
}

static void arrange(draw_chain *c, const puzzle *z, const circuit *gates, level_style style,
                    const uint32_t *groups) {
  level *inputs = levels_arrange(z, gates, style, groups), *next = inputs;
  valuation constants = valuation_create(z);
  for (uint32_t group = 0; group <= array_count(z->stages); group++) {
    array_each (choice, group && weighs(z, groups, group - 1) ? z->stages[group - 1].choices : NULL)
      add_level(c, (level){0}, group, valuation_weight(&constants, choice, false));
    for (; next && next < inputs + arrlenu(inputs) && groups[next->leaf] == group; next++)
      add_level(c, *next, group, amount_make(1, 0));
  }
  valuation_destroy(&constants);
  arrfree(inputs);
}

static void select_items(draw_chain *c) {
  bdd_store *b = &c->set.diagrams;
  for (uint32_t at = 0; at < array_count(c->levels);) {
    if (c->levels[at].leaf) {
      at++;
      continue;
    }
    const puzzle_choice *choices = c->set.of->stages[c->groups[at] - 1].choices;
    bit_ref one = BIT_ZERO, none = BIT_ONE;
    for (uint32_t i = array_count(choices); i-- > 0;) {
      bit_ref is_chosen = bdd_variable(b, at + i);
      one = bdd_choose(b, is_chosen,
                       bdd_and(b, none, solutions_where(&c->set, choices[i].condition)), one);
      none = bdd_and(b, is_chosen ^ 1, none);
    }
    c->set.all = one;
    at += array_count(choices);
  }
}

static bool build(draw_chain *c, const puzzle *z, const circuit *gates, level_style style,
                  const bool *is_kept, int64_t *effort) {
  uint32_t *groups = puzzle_assign_stages(z, is_kept);
  for (node_id leaf = z->given_count + 1; leaf <= z->leaf_count; leaf++)
    groups[leaf]++;
  *c = (draw_chain){0};
  arrange(c, z, gates, style, groups);
  free(groups);
  bool fits = solutions_find(&c->set, z, gates, c->levels, *effort);
  if (fits)
    select_items(c);
  *effort = c->set.diagrams.effort;
  return fits && *effort >= 0;
}

/* Where a soft dist is dropped, its variable moves to a later stage. So the levels depend on which
 * are kept, and a first diagram tells that. */
bool chain_build(draw_chain *c, const puzzle *z, const circuit *gates, level_style style,
                 int64_t *effort) {
  bool *is_kept = memory_checked(calloc(arrlenu(z->preferences) + 1, sizeof *is_kept));
  bool fits = build(c, z, gates, style, is_kept, effort), keeps_dist = false;
  array_each (s, z->stages) {
    fits = fits && arrlenu(s->choices) <= MOST_ITEMS && !puzzle_has_open_items(z, s);
    bit_ref kept = fits && s->preference != NO_INDEX ? c->set.kept[s->preference] : BIT_ZERO;
    if (kept) {
      keeps_dist = is_kept[s->preference] = true;
      fits = !bdd_and(&c->set.diagrams, c->set.all, kept ^ 1) && !bdd_gave_up(&c->set.diagrams);
    }
  }
  if (fits && keeps_dist) {
    chain_destroy(c);
    fits = build(c, z, gates, style, is_kept, effort);
  }
  free(is_kept);
  if (fits)
    c->densities =
        memory_checked(calloc(arrlenu(c->set.diagrams.table.nodes), 2 * sizeof *c->densities));
  return fits;
}

void chain_destroy(draw_chain *c) {
  solutions_destroy(&c->set);
  arrfree(c->levels);
  arrfree(c->groups);
  arrfree(c->weights);
  free(c->densities);
}

bit_ref chain_start(const draw_chain *c, uint32_t state_bits) {
  bit_ref f = c->set.all;
  for (uint32_t at = 0; at < array_count(c->levels) && !c->groups[at]; at++) {
    const level *l = &c->levels[at];
    uint32_t place = (circuit_bits(c->set.circuit, l->leaf)[l->bit] >> 1) - 1;
    f = bdd_follow(&c->set.diagrams, f, at, state_bits >> place & 1);
  }
  return f;
}

static amount branch_mass(draw_chain *c, triple x, bool value);

/* Whatever a later stage can complete counts once. */
static amount density_of(draw_chain *c, bit_ref f, uint32_t group) {
  triple x = bdd_node(&c->set.diagrams, f);
  if (f <= BIT_ONE || c->groups[x.test] != group)
    return amount_make(f != BIT_ZERO, 0);
  if (!c->densities[f].is_known)
    c->densities[f] = (struct chain_density){
        amount_mean(branch_mass(c, x, false), branch_mass(c, x, true)), true};
  return c->densities[f].value;
}

static amount branch_mass(draw_chain *c, triple x, bool value) {
  amount density = density_of(c, value ? x.high : x.low, c->groups[x.test]);
  return value ? amount_times(density, c->weights[x.test]) : density;
}

double chain_probability(draw_chain *c, bit_ref f, bool value) {
  triple x = bdd_node(&c->set.diagrams, f);
  return amount_share(branch_mass(c, x, value), branch_mass(c, x, !value));
}
