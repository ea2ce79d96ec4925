#include "sim/solve/host/sampler.h"

#include <stdlib.h>

#include "sim/solve/bits/solutions.h"

#define NEVER_STALE UINT64_MAX

struct sampler_node {
  uint32_t position; /* of its bit, among a valuation's words */
  uint32_t arms[2];
  bool is_earlier; /* an earlier stage has drawn that bit */
  /* The share of the values of the stage's bits that satisfy it. If that depends on earlier stages,
   * it is found again for each draw. */
  amount density;
  uint64_t stamp;
};

/* ---- Drawing ---- */

static bool bit_at(const uint64_t *words, uint32_t position) {
  return words[position / 64] >> position % 64 & 1;
}

static amount density_of(sampler *s, uint32_t index, const uint64_t *words) {
  struct sampler_node *x = &s->nodes[index];
  if (x->stamp < s->stamp) {
    x->stamp = s->stamp;
    x->density = x->is_earlier ? density_of(s, x->arms[bit_at(words, x->position)], words)
                               : amount_mean(density_of(s, x->arms[0], words),
                                             density_of(s, x->arms[1], words));
  }
  return x->density;
}

/* The bits that the path skips keep the random values that they have. */
static void descend(sampler *s, uint32_t index, uint64_t *words, chance *c) {
  while (index > BIT_ONE) {
    const struct sampler_node *x = &s->nodes[index];
    bool bit = x->is_earlier                ? bit_at(words, x->position)
               : !x->arms[0] || !x->arms[1] ? !x->arms[0]
                                            : amount_wins(c, density_of(s, x->arms[1], words),
                                                          density_of(s, x->arms[0], words));
    words_set_bit(words, x->position, bit);
    index = x->arms[bit];
  }
}

static uint32_t pick_choice(sampler *s, const puzzle_stage *stage, const uint32_t *roots,
                            valuation *v, chance *c) {
  amount before = {0};
  uint32_t picked = *roots;
  if (puzzle_has_open_items(v->of, stage))
    valuation_compute_all(v);
  array_each (choice, stage->choices) {
    uint32_t root = roots[choice - stage->choices];
    amount mass = amount_times(density_of(s, root, v->words), valuation_weight(v, choice, false));
    picked = amount_wins(c, mass, before) ? root : picked;
    before = amount_add(before, mass);
  }
  return picked;
}

void sampler_draw(sampler *s, valuation *v, chance *c) {
  const puzzle *z = v->of;
  const uint32_t *roots = s->roots;
  for (node_id leaf = 1; leaf <= z->leaf_count; leaf++)
    words_randomize(valuation_words(v, leaf), netlist_width(&z->logic, leaf), c);
  s->stamp++;
  array_each (stage, z->stages) {
    descend(s, pick_choice(s, stage, roots, v, c), v->words, c);
    roots += array_count(stage->choices) ?: 1;
  }
}

void sampler_draw_words(sampler *s, uint64_t *words, uint32_t width, chance *c) {
  enum { WORDS_BEFORE_LEAF = 1 };
  words_randomize(words, width, c);
  descend(s, *s->roots, words - WORDS_BEFORE_LEAF, c);
}

/* ---- Making one ---- */

typedef struct {
  sampler *sampler;
  solution_set *set;
  const uint32_t *offsets;
  uint32_t stage;
  uint32_t *copies; /* for each bit_ref. One from before `first` is an earlier stage's */
  uint32_t first;
} copier;

static uint32_t copy(copier *k, bit_ref f) {
  if (f <= BIT_ONE || k->copies[f] >= k->first)
    return f <= BIT_ONE ? f : k->copies[f];
  sampler *s = k->sampler;
  triple x = bdd_node(&k->set->diagrams, f);
  const level *l = &k->set->levels[x.test];
  uint32_t low = copy(k, x.low), high = copy(k, x.high);
  struct sampler_node *made = arraddnptr(s->nodes, 1);
  made->position = 64 * k->offsets[l->leaf] + l->bit;
  made->arms[0] = low;
  made->arms[1] = high;
  made->is_earlier = s->stages[l->leaf] < k->stage;
  made->density = amount_mean(s->nodes[low].density, s->nodes[high].density);
  made->stamp = made->is_earlier ? 0 : s->nodes[low].stamp & s->nodes[high].stamp;
  return k->copies[f] = array_count(s->nodes) - 1;
}

/* From the last stage to the first, each projection comes from the one before. */
static bit_ref **project_stages(const sampler *s, solution_set *set) {
  const puzzle *z = set->of;
  bit_ref **roots = memory_checked(calloc(arrlenu(z->stages) + 1, sizeof *roots));
  bool *is_dropped = memory_checked(calloc(arrlenu(set->levels) + 1, sizeof *is_dropped));
  for (uint32_t i = array_count(z->stages); i-- > 0;) {
    bool draws = false;
    array_each (l, set->levels)
      draws |= is_dropped[l - set->levels] = s->stages[l->leaf] == i;
    /* A choice's condition needs no later stage, since its guard and items come before it. */
    array_each (choice, z->stages[i].choices)
      arrput(roots[i], draws ? solutions_where(set, choice->condition) : BIT_ONE);
    if (!z->stages[i].choices)
      arrput(roots[i], draws ? set->all : BIT_ONE);
    if (draws && i)
      set->all = bdd_project(&set->diagrams, set->all, is_dropped);
  }
  free(is_dropped);
  return roots;
}

static void take_solutions(sampler *s, solution_set *set) {
  const puzzle *z = set->of;
  bool *is_kept = memory_checked(calloc(arrlenu(set->kept) + 1, sizeof *is_kept));
  array_each (kept, set->kept)
    is_kept[kept - set->kept] = *kept;
  free(s->stages);
  s->stages = puzzle_assign_stages(z, is_kept);
  bit_ref **roots = project_stages(s, set);
  valuation layout = valuation_create(z);
  copier k = {s, set, layout.offsets,
              .copies = memory_checked(calloc(arrlenu(set->diagrams.table.nodes), 8))};
  s->status = bdd_gave_up(&set->diagrams) ? SAMPLER_TOO_LARGE : SAMPLER_READY;
  for (; k.stage < array_count(z->stages); k.stage++) {
    k.first = array_count(s->nodes);
    array_each (root, s->status == SAMPLER_READY ? roots[k.stage] : NULL)
      arrput(s->roots, copy(&k, *root));
    arrfree(roots[k.stage]);
  }
  free(k.copies);
  valuation_destroy(&layout);
  free(roots);
  free(is_kept);
}

sampler *sampler_create(const puzzle *z, int64_t effort) {
  sampler *s = memory_checked(calloc(1, sizeof *s));
  s->status = SAMPLER_TOO_LARGE;
  for (int constant = 0; constant < 2; constant++)
    arrput(s->nodes,
           ((struct sampler_node){.density = amount_make(constant, 0), .stamp = NEVER_STALE}));
  circuit c;
  int styles = !circuit_build(&c, z, effort / 16) ? 0 : z->leaf_count > 1 ? LEVELS_STYLE_COUNT : 1;
  for (int style = 0; style < styles && s->status == SAMPLER_TOO_LARGE; style++) {
    level *levels = levels_arrange(z, &c, style, NULL);
    solution_set set;
    bool fits = solutions_find(&set, z, &c, levels, effort >> style);
    if (fits && set.all)
      take_solutions(s, &set);
    else if (fits)
      s->status = SAMPLER_NO_SOLUTION;
    solutions_destroy(&set);
    arrfree(levels);
  }
  circuit_destroy(&c);
  return s;
}

void sampler_destroy(sampler *s) {
  arrfree(s->nodes);
  arrfree(s->roots);
  free(s->stages);
  free(s);
}

size_t sampler_bytes(const sampler *s) {
  enum { OVERHEAD = 256 };
  return OVERHEAD + arrcap(s->nodes) * sizeof *s->nodes;
}
