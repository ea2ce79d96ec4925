/* Finds patterns as byte-pair encoding finds words: it joins the most frequent pair of a gate and
 * an argument that nothing else reads, again and again. */
#include "sim/slice/pattern.h"

#include <string.h>

typedef struct {
  uint8_t pattern;
  bool is_joined; /* into its reader */
  literal leaves[MOST_LEAVES];
} tree;

typedef struct {
  const network *from;
  const uint32_t *reads;
  tree *trees; /* of each gate that has a LUT */
} forest;

typedef struct {
  uint8_t outer, position, inner;
} pair;

typedef struct {
  pattern *patterns;
  /* For each leaf of a pattern, the first one with which it may be swapped. */
  uint8_t first_alike[MOST_PATTERNS][MOST_LEAVES];
  uint8_t of_lut[256]; /* for each truth table, its pattern plus one, or 0 */
  uint32_t *counts;    /* of each pair */
} grouper;

static bool evaluate(const pattern *p, uint32_t leaves) {
  uint8_t registers[MOST_LEAVES];
  for (uint32_t i = 0; i < MOST_LEAVES; i++)
    registers[i] = leaves >> i & 1;
  return pattern_apply(p, registers) & 1;
}

static bool are_alike(const pattern *p, uint32_t a, uint32_t b) {
  for (uint32_t leaves = 0; leaves < 1U << p->leaves; leaves++)
    if ((leaves >> a ^ leaves >> b) & 1 &&
        evaluate(p, leaves) != evaluate(p, leaves ^ 1U << a ^ 1U << b))
      return false;
  return true;
}

static uint8_t add_pattern(grouper *g, pattern p) {
  uint8_t *first_alike = g->first_alike[array_count(g->patterns)];
  for (uint32_t leaf = 0; leaf < p.leaves; leaf++)
    while (!are_alike(&p, first_alike[leaf], leaf))
      first_alike[leaf]++;
  arrput(g->patterns, p);
  return (uint8_t)(array_count(g->patterns) - 1);
}

/* Makes a tree of one LUT, without the arguments that it ignores. */
static tree plant(grouper *g, uint8_t lut, const literal *args) {
  pattern p = {.count = 1, .luts = {{lut}}};
  tree t = {0};
  for (int i = 0; i < 3; i++)
    if (lut_depends_on(lut, i)) {
      t.leaves[p.leaves] = args[i];
      p.luts[0].registers[i] = p.leaves++;
    }
  if (!g->of_lut[lut])
    g->of_lut[lut] = add_pattern(g, p) + 1;
  t.pattern = g->of_lut[lut] - 1;
  return t;
}

static bool is_tree(const forest *f, uint32_t id) {
  return gate_has_lut(&f->from->gates[id]) && !f->trees[id].is_joined;
}

static bool find_pair(const grouper *g, const forest *f, const tree *outer, uint32_t position,
                      pair *found) {
  uint32_t id = outer->leaves[position] >> 1;
  if (f->reads[id] != 1 || f->from->gates[id].kind != GATE_LUT)
    return false;
  *found = (pair){outer->pattern, g->first_alike[outer->pattern][position], f->trees[id].pattern};
  return g->patterns[found->outer].leaves + g->patterns[found->inner].leaves <= MOST_LEAVES + 1 &&
         g->patterns[found->outer].count + g->patterns[found->inner].count <= MOST_LEAVES;
}

static uint32_t count_best_pair(const grouper *g, const forest *f, pair *best) {
  uint32_t most = 0;
  memset(g->counts, 0, sizeof *g->counts * MOST_PATTERNS * MOST_LEAVES * MOST_PATTERNS);
  for (uint32_t id = 1; id < array_count(f->from->gates); id++) {
    pair x;
    for (uint32_t i = 0; is_tree(f, id) && i < g->patterns[f->trees[id].pattern].leaves; i++) {
      if (!find_pair(g, f, &f->trees[id], i, &x))
        continue;
      uint32_t count = ++g->counts[(x.outer * MOST_LEAVES + x.position) * MOST_PATTERNS + x.inner];
      *best = count > most ? x : *best;
      most = count > most ? count : most;
    }
  }
  return most;
}

/* The inner pattern's leaves take the place of one of the outer's. */
static pattern join_patterns(const pattern *outer, uint8_t position, const pattern *inner) {
  pattern p = *inner;
  p.leaves += outer->leaves - 1;
  for (uint32_t k = 0; k < outer->count; k++)
    p.luts[p.count++] = outer->luts[k];
  for (uint32_t k = 0; k < p.count; k++)
    for (uint8_t *r = p.luts[k].registers; r < p.luts[k].registers + 3; r++)
      *r += k < inner->count ? position : *r > position ? inner->leaves - 1 : 0;
  return p;
}

static void join_trees(const grouper *g, forest *f, pair chosen, uint8_t joined) {
  uint32_t count = g->patterns[chosen.inner].leaves;
  uint32_t leaves = g->patterns[chosen.outer].leaves;
  for (uint32_t id = 1; id < array_count(f->from->gates); id++) {
    tree *t = &f->trees[id];
    pair x;
    for (uint32_t i = 0; t->pattern == chosen.outer && is_tree(f, id) && i < leaves; i++) {
      if (!find_pair(g, f, t, i, &x) || x.position != chosen.position || x.inner != chosen.inner)
        continue;
      tree *inner = &f->trees[t->leaves[i] >> 1];
      literal *at = &t->leaves[x.position];
      t->leaves[i] = *at;
      memmove(at + count, at + 1, (leaves - x.position - 1) * sizeof *at);
      memcpy(at, inner->leaves, count * sizeof *at);
      t->pattern = joined;
      inner->is_joined = true;
    }
  }
}

static void rebuild(const grouper *g, const forest *f, network *w, arena *a) {
  network to = network_create();
  literal *moved = arena_new(a, literal, array_count(w->gates));
  for (uint32_t id = 1; id < array_count(w->gates); id++) {
    gate made = w->gates[id];
    tree t = f->trees[id];
    if (!gate_has_lut(&made)) {
      moved[id] = network_copy(&to, w, id, moved);
    } else if (!t.is_joined) {
      made.lut = t.pattern;
      made.count = made.reads = g->patterns[t.pattern].leaves;
      for (uint32_t i = 0; i < made.count; i++)
        t.leaves[i] = moved[t.leaves[i] >> 1];
      moved[id] = network_add(&to, made, t.leaves);
    }
  }
  network_destroy(w);
  *w = to;
  network_sweep(w);
}

pattern *pattern_group(network *networks, uint32_t count, uint32_t busiest, uint32_t least) {
  arena scratch = {0};
  grouper g = {.counts =
                   arena_new(&scratch, uint32_t, MOST_PATTERNS * MOST_LEAVES * MOST_PATTERNS)};
  forest *forests = arena_new(&scratch, forest, count);
  plant(&g, LUT_C, (literal[3]){0});
  for (uint32_t i = 0; i < count; i++) {
    const network *w = &networks[i];
    forests[i] = (forest){w, network_count_reads(w, &scratch),
                          arena_new(&scratch, tree, array_count(w->gates))};
    for (uint32_t id = 1; id < array_count(w->gates); id++)
      if (gate_has_lut(&w->gates[id]))
        forests[i].trees[id] = plant(&g, w->gates[id].lut, network_args(w, id));
  }
  pair best = {0};
  while (array_count(g.patterns) < MOST_PATTERNS &&
         count_best_pair(&g, &forests[busiest], &best) >= least) {
    uint8_t joined = add_pattern(
        &g, join_patterns(&g.patterns[best.outer], best.position, &g.patterns[best.inner]));
    for (uint32_t i = 0; i < count; i++)
      join_trees(&g, &forests[i], best, joined);
  }
  for (uint32_t i = 0; i < count; i++)
    rebuild(&g, &forests[i], &networks[i], &scratch);
  arena_free(&scratch);
  return g.patterns;
}
