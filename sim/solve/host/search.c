#include "sim/solve/host/search.h"

#include <stdlib.h>

/* Rejection may compute so many nodes. Where each try is a search, there are only a few. */
enum { GUESS_WORK = 1 << 18, MOST_GUESSES = 1 << 14, GROUP_TRIES = 16, DIST_TRIES = 64 };

static const uint64_t TRUE_WORD = 1;

typedef struct {
  const puzzle *of;
  walk walk; /* over the leaves of the stage under way */
  sat_problem sat;
} search;

static bool guess(const walk *w) {
  size_t tries = GUESS_WORK / (arrlenu(w->values->of->logic.nodes) + 1) + 1;
  return walk_guess(w, tries < MOST_GUESSES ? (uint32_t)tries : MOST_GUESSES);
}

static void require_leaves(search *s, bool is_for_good) {
  array_each (leaf, s->walk.movable)
    sat_require(&s->sat, *leaf, valuation_words(s->walk.values, *leaf), is_for_good);
}

static bool allows(search *s, node_id condition) {
  sat_require(&s->sat, condition, &TRUE_WORD, false);
  return sat_search(&s->sat, s->walk.values) == SAT_YES;
}

static void start_anywhere(search *s) {
  walk_scatter(&s->walk);
  sat_prefer(&s->sat, s->walk.values);
}

static void draw_group(search *s) {
  for (int i = 0; i < GROUP_TRIES; i++) {
    walk_scatter(&s->walk);
    require_leaves(s, false);
    if (sat_search(&s->sat, s->walk.values) != SAT_NO)
      return;
  }
  start_anywhere(s);
  sat_search(&s->sat, s->walk.values);
}

static void draw_last_group(search *s) {
  if (guess(&s->walk))
    return;
  if (!walk_repair(&s->walk)) {
    start_anywhere(s);
    if (sat_search(&s->sat, s->walk.values) != SAT_YES)
      return;
  }
  walk_mix(&s->walk);
}

/* Assumes that the dist has one of the item's values. */
static void assume_value(search *s, node_id value, const dist_item *item) {
  valuation *v = s->walk.values;
  uint32_t width = netlist_width(&s->of->logic, value), count = (width + 63) / 64 + 1;
  uint64_t *words = memory_checked(calloc(count, sizeof *words));
  mpz_t size, view;
  mpz_init(size);
  valuation_item_size(v, item, size);
  words_randomize(words, 64 * count, s->walk.chance);
  mpz_fdiv_r(size, mpz_roinit_n(view, words, count), size);
  mpz_add(size, size, valuation_view(v, item->low, view));
  memset(words, 0, count * sizeof *words);
  mpz_export(words, NULL, -1, sizeof *words, 0, 0, size);
  sat_require(&s->sat, value, words, false);
  mpz_clear(size);
  free(words);
}

/* NULL if all are ruled out. */
static const puzzle_choice *pick(search *s, const puzzle_stage *stage, const bool *is_ruled_out) {
  const puzzle_choice *picked = NULL;
  amount before = {0};
  array_each (choice, stage->choices) {
    if (is_ruled_out[choice - stage->choices] || !choice->item.weight)
      continue;
    amount mass = valuation_weight(s->walk.values, choice, true);
    picked = amount_wins(s->walk.chance, mass, before) ? choice : picked;
    before = amount_add(before, mass);
  }
  return picked;
}

/* Draws values by their weights until one leaves a solution. If few of an item's do, it settles
 * for one that a search finds. */
static void draw_dist(search *s, const puzzle_stage *stage) {
  size_t count = arrlenu(stage->choices);
  bool *is_ruled_out = memory_checked(calloc(count + 1, 2 * sizeof(bool)));
  bool *is_possible = is_ruled_out + count;
  valuation_compute_all(s->walk.values);
  bool is_done = !*valuation_words(s->walk.values, stage->guard);
  for (int failures = 0; !is_done && !s->sat.gave_up;) {
    const puzzle_choice *choice = pick(s, stage, is_ruled_out);
    if (!choice)
      break;
    size_t index = (size_t)(choice - stage->choices);
    if (failures < DIST_TRIES)
      assume_value(s, stage->value, &choice->item);
    else
      start_anywhere(s);
    is_done = allows(s, choice->condition);
    if (!is_done && !is_possible[index])
      is_ruled_out[index] = !(is_possible[index] = allows(s, choice->condition));
    failures += is_possible[index];
  }
  free(is_ruled_out);
}

/* Returns which of them are kept. */
static bool *decide_preferences(search *s) {
  const puzzle *z = s->of;
  bool *is_kept = memory_checked(calloc(arrlenu(z->preferences) + 1, sizeof *is_kept));
  array_each (id, z->hard)
    arrput(s->walk.required, *id);
  array_each (id, z->preferences) {
    valuation_compute_all(s->walk.values);
    is_kept[id - z->preferences] = *valuation_words(s->walk.values, *id) || allows(s, *id);
    if (is_kept[id - z->preferences]) {
      sat_require(&s->sat, *id, &TRUE_WORD, true);
      arrput(s->walk.required, *id);
    }
  }
  return is_kept;
}

/* Between stages, the leaves hold a solution. */
static void draw_stages(search *s) {
  const puzzle *z = s->of;
  bool *is_kept = decide_preferences(s);
  uint32_t *stages = puzzle_assign_stages(z, is_kept), left = z->leaf_count;
  for (uint32_t i = 0; i < array_count(z->stages) && !s->sat.gave_up; i++) {
    array_clear(s->walk.movable);
    array_each (leaf, z->stages[i].leaves)
      if (stages[*leaf] == i)
        arrput(s->walk.movable, *leaf);
    left -= array_count(s->walk.movable);
    if (!arrlenu(s->walk.movable))
      continue;
    if (z->stages[i].choices)
      draw_dist(s, &z->stages[i]);
    else if (left)
      draw_group(s);
    else
      draw_last_group(s);
    require_leaves(s, true);
  }
  free(stages);
  free(is_kept);
}

sat_answer search_solve(const walk *w, uint64_t effort, bool wants_spread) {
  const puzzle *z = w->values->of;
  bool is_plain = puzzle_is_uniform(z);
  if (is_plain && guess(w))
    return SAT_YES;
  bool is_repaired = walk_repair(w);
  if (is_plain && is_repaired) {
    if (wants_spread)
      walk_mix(w);
    return SAT_YES;
  }
  search s = {z, .walk = {w->values, w->chance, .domains = w->domains}};
  sat_begin(&s.sat, z, effort);
  sat_prefer(&s.sat, w->values);
  sat_answer answer = sat_search(&s.sat, w->values);
  if (answer == SAT_YES && wants_spread && is_plain && !arrlenu(z->preferences))
    walk_mix(w);
  else if (answer == SAT_YES && wants_spread)
    draw_stages(&s);
  sat_end(&s.sat);
  arrfree(s.walk.movable);
  arrfree(s.walk.required);
  return s.sat.gave_up ? SAT_GAVE_UP : answer;
}
