#include "sim/solve/host/walk.h"

#include <assert.h>
#include <stdlib.h>

/* Work is counted in nodes that are computed. */
enum { MOST_REPAIR_WORK = 1 << 24, MOST_MIX_WORK = 1 << 19 };

static uint32_t width_of(const walk *w, node_id id) {
  return netlist_width(&w->values->of->logic, id);
}

static void redraw(const walk *w, node_id leaf) {
  uint64_t *words = valuation_words(w->values, leaf);
  if (w->domains && w->domains[leaf])
    sampler_draw_words(w->domains[leaf], words, width_of(w, leaf), w->chance);
  else
    words_randomize(words, width_of(w, leaf), w->chance);
}

void walk_scatter(const walk *w) {
  array_each (leaf, w->movable)
    redraw(w, *leaf);
}

bool walk_guess(const walk *w, uint32_t tries) {
  for (uint32_t i = 0; i < tries; i++) {
    walk_scatter(w);
    if (valuation_satisfies(w->values, w->required))
      return true;
  }
  return false;
}

/* ---- Changes that can be undone, and that compute only what they touch ---- */

typedef struct {
  const walk *of;
  uint32_t count;
  uint32_t *firsts; /* of each node's users */
  node_id *users;
  bool *is_required, *is_movable;
  uint8_t *step_bits;
  uint64_t *stale;   /* a bit for each node */
  node_id *changed;  /* stb_ds: since the last move began */
  uint64_t *earlier; /* stb_ds: their words before that */
  int64_t failures;  /* among the required nodes */
  int64_t work;
} walker;

static void find_users(walker *k, const node *nodes) {
  k->firsts = memory_checked(calloc(k->count + 2, sizeof *k->firsts));
  k->users = memory_checked(calloc(k->count, 3 * sizeof *k->users));
  for (node_id id = 1; id < k->count; id++)
    for (int i = 0; i < 3; i++)
      k->firsts[nodes[id].args[i] + 2]++;
  for (node_id id = 0; id < k->count; id++)
    k->firsts[id + 2] += k->firsts[id + 1];
  for (node_id id = 1; id < k->count; id++)
    for (int i = 0; i < 3; i++)
      k->users[k->firsts[nodes[id].args[i] + 1]++] = id;
}

/* Steps go up to the difference of two values of the domain. */
static uint8_t measure_steps(const walk *w, node_id leaf) {
  enum { SAMPLES = 8 };
  uint64_t *word = valuation_words(w->values, leaf), kept = *word, widest = 0;
  if (width_of(w, leaf) > 64)
    return 64;
  for (int i = 0; i < SAMPLES; i++) {
    redraw(w, leaf);
    uint64_t first = *word, mask = low_mask(width_of(w, leaf));
    redraw(w, leaf);
    uint64_t up = (*word - first) & mask, down = (first - *word) & mask;
    widest |= up < down ? up : down;
  }
  *word = kept;
  return (uint8_t)bit_length(widest);
}

static walker begin(const walk *w) {
  const node *nodes = w->values->of->logic.nodes;
  walker k = {w, .count = array_count(nodes)};
  find_users(&k, nodes);
  k.is_required = memory_checked(calloc(k.count + 1, sizeof *k.is_required));
  k.is_movable = memory_checked(calloc(k.count + 1, sizeof *k.is_movable));
  k.stale = memory_checked(calloc(k.count / 64 + 1, sizeof *k.stale));
  valuation_compute_all(w->values);
  array_each (id, w->required) {
    k.failures += !k.is_required[*id] && !*valuation_words(w->values, *id);
    k.is_required[*id] = true;
  }
  k.step_bits = memory_checked(calloc(k.count + 1, sizeof *k.step_bits));
  array_each (leaf, w->movable) {
    k.is_movable[*leaf] = true;
    k.step_bits[*leaf] = measure_steps(w, *leaf);
  }
  return k;
}

static void end(walker *k) {
  free(k->firsts);
  free(k->users);
  free(k->is_required);
  free(k->is_movable);
  free(k->step_bits);
  free(k->stale);
  arrfree(k->changed);
  arrfree(k->earlier);
}

/* Returns the node's words, which the caller may now change. */
static uint64_t *touch(walker *k, node_id id) {
  const valuation *v = k->of->values;
  uint64_t *words = valuation_words(v, id);
  arrput(k->changed, id);
  for (size_t i = 0; i < valuation_bytes(v, id) / sizeof *words; i++)
    arrput(k->earlier, words[i]);
  return words;
}

static void note_change(walker *k, node_id id, uint64_t before) {
  if (k->is_required[id])
    k->failures += (int64_t)before - (int64_t)*valuation_words(k->of->values, id);
  for (uint32_t at = k->firsts[id]; at < k->firsts[id + 1]; at++)
    k->stale[k->users[at] / 64] |= UINT64_C(1) << k->users[at] % 64;
}

static void undo(walker *k) {
  const valuation *v = k->of->values;
  while (arrlenu(k->changed)) {
    node_id id = arrpop(k->changed);
    for (size_t i = valuation_bytes(v, id) / sizeof *v->words; i-- > 0;)
      valuation_words(v, id)[i] = arrpop(k->earlier);
  }
}

static void recompute(walker *k, node_id id) {
  valuation *v = k->of->values;
  uint64_t *words = valuation_words(v, id), before = *words;
  bool is_wide = valuation_bytes(v, id) > sizeof *words;
  touch(k, id);
  valuation_compute(v, id);
  if (is_wide || *words != before)
    note_change(k, id, before);
  k->work += is_wide ? 16 : 1;
}

/* Follows the leaves that were touched, each once, and undoes that if more rules then fail. */
static void settle(walker *k) {
  int64_t failures = k->failures;
  const uint64_t *before = k->earlier;
  assert(before);
  array_each (leaf, k->changed) {
    note_change(k, *leaf, *before);
    before += valuation_bytes(k->of->values, *leaf) / sizeof *before;
  }
  for (uint32_t word = 0; word <= k->count / 64; word++)
    while (k->stale[word]) {
      node_id id = 64 * word + (uint32_t)__builtin_ctzll(k->stale[word]);
      k->stale[word] &= k->stale[word] - 1;
      if (failures || !k->failures)
        recompute(k, id);
    }
  if (k->failures > failures) {
    undo(k);
    k->failures = failures;
  }
  array_clear(k->changed);
  array_clear(k->earlier);
  k->work += 4 + k->count / 512;
}

/* ---- Moves ---- */

static uint64_t below(const walker *k, uint64_t bound) {
  return chance_below(k->of->chance, bound);
}

static node_id any_leaf(const walker *k) {
  return k->of->movable[below(k, arrlenu(k->of->movable))];
}

static void add_to(walker *k, node_id leaf, uint64_t step) {
  uint64_t *word = touch(k, leaf);
  *word = (*word + step) & low_mask(width_of(k->of, leaf));
}

static void swap(walker *k, node_id a, node_id b) {
  uint64_t *first = touch(k, a), *second = touch(k, b);
  for (size_t i = 0; i < valuation_bytes(k->of->values, a) / sizeof *first; i++) {
    uint64_t word = first[i];
    first[i] = second[i];
    second[i] = word;
  }
}

static uint64_t any_step(const walker *k, node_id leaf) {
  uint32_t bits = (uint32_t)below(k, k->step_bits[leaf] + 1);
  return 1 + (chance_word(k->of->chance) & low_mask(bits));
}

/* Moving two leaves apart keeps their sum, swapping them keeps them unique, and flipping two bits
 * may keep a count of ones. */
static void move(walker *k, node_id a) {
  node_id b = any_leaf(k);
  uint32_t width = width_of(k->of, a);
  uint64_t kind = below(k, 8);
  if (kind < 2) {
    touch(k, a);
    redraw(k->of, a);
  } else if (kind == 2) {
    uint64_t *words = touch(k, a);
    for (uint64_t flips = 1 + below(k, 2); flips > 0; flips--) {
      uint64_t bit = below(k, width);
      words[bit / 64] ^= UINT64_C(1) << bit % 64;
    }
  } else if (kind == 3 && a != b && width == width_of(k->of, b)) {
    swap(k, a, b);
  } else {
    uint64_t step = any_step(k, a);
    step = below(k, 2) ? step : -step;
    add_to(k, a, step);
    if (kind > 5 && a != b)
      add_to(k, b, below(k, 4) ? -step : step);
  }
  settle(k);
}

/* NO_NODE if the way down from a rule that fails leads to no leaf that may move. */
static node_id find_culprit(walker *k, node_id **failing) {
  const walk *w = k->of;
  const puzzle *z = w->values->of;
  if (!arrlenu(*failing)) {
    array_each (id, w->required)
      if (!*valuation_words(w->values, *id))
        arrput(*failing, *id);
    k->work += (int64_t)arrlenu(w->required) / 8;
  }
  assert(*failing);
  size_t at = below(k, arrlenu(*failing));
  node_id id = (*failing)[at];
  if (*valuation_words(w->values, id) || !below(k, 16))
    arrdelswap(*failing, at);
  if (*valuation_words(w->values, id))
    return NO_NODE;
  for (; id > z->leaf_count; k->work++) {
    const node *x = &z->logic.nodes[id];
    id = x->args[below(k, op_table[x->op].arity)];
  }
  return k->is_movable[id] ? id : NO_NODE;
}

bool walk_repair(const walk *w) {
  walk_scatter(w);
  walker k = begin(w);
  node_id *failing = NULL;
  uint64_t patience = 256 + 64 * arrlenu(w->movable), idle = 0;
  while (k.failures && idle < patience && k.work < MOST_REPAIR_WORK) {
    int64_t failures = k.failures;
    node_id leaf = find_culprit(&k, &failing);
    if (leaf)
      move(&k, leaf);
    idle = k.failures < failures ? 0 : idle + 1;
  }
  arrfree(failing);
  end(&k);
  return !k.failures;
}

void walk_mix(const walk *w) {
  walker k = begin(w);
  uint64_t count = arrlenu(w->movable);
  /* A bound on the work itself would favour solutions at which a move costs more. */
  uint64_t pilot = 16 * count, moves = 64 * count * count + 256 * count;
  for (uint64_t i = 0; i < moves && (i >= pilot || k.work < MOST_MIX_WORK); i++) {
    move(&k, any_leaf(&k));
    if (i + 1 == pilot && MOST_MIX_WORK * pilot / (uint64_t)k.work < moves)
      moves = MOST_MIX_WORK * pilot / (uint64_t)k.work;
  }
  end(&k);
}
