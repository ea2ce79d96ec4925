#include "sim/solve/valuation.h"

#include <stdlib.h>

_Static_assert(sizeof(mp_limb_t) == sizeof(uint64_t), "GMP works on the words in place");

valuation valuation_create(const puzzle *z) {
  const netlist *n = &z->logic;
  uint32_t count = array_count(n->nodes);
  valuation v = {z, .offsets = memory_checked(malloc((count + 1) * sizeof *v.offsets))};
  v.offsets[NO_NODE] = 0;
  for (node_id id = 0; id < count; id++)
    v.offsets[id + 1] = v.offsets[id] + (id ? (netlist_width(n, id) + 63) / 64 : 1);
  v.words = memory_checked(calloc(v.offsets[count] + 1, sizeof *v.words));
  for (node_id id = z->leaf_count + 1; id < count; id++)
    if (netlist_constant(n, id))
      memcpy(valuation_words(&v, id), netlist_constant(n, id),
             limb_count(netlist_width(n, id)) * sizeof(uint32_t));
  return v;
}

void valuation_destroy(valuation *v) {
  free(v->offsets);
  free(v->words);
}

void words_randomize(uint64_t *words, uint32_t width, chance *c) {
  for (uint32_t bit = 0; bit < width; bit += 64)
    words[bit / 64] = chance_word(c) & low_mask(width - bit);
}

mpz_srcptr valuation_view(const valuation *v, node_id id, mpz_ptr view) {
  return mpz_roinit_n(view, valuation_words(v, id), v->offsets[id + 1] - v->offsets[id]);
}

static void compute_wide(valuation *v, node_id id) {
  const node *x = &v->of->logic.nodes[id];
  mpz_t views[3], result;
  mpz_srcptr args[3];
  for (int i = 0; i < 3; i++)
    args[i] = valuation_view(v, x->args[i], views[i]);
  mpz_init(result);
  evaluate_operator(&v->of->logic, x, result, args);
  memset(valuation_words(v, id), 0, valuation_bytes(v, id));
  mpz_export(valuation_words(v, id), NULL, -1, sizeof *v->words, 0, 0, result);
  mpz_clear(result);
}

void valuation_compute(valuation *v, node_id id) {
  const netlist *n = &v->of->logic;
  const node *x = &n->nodes[id];
  uint64_t *result = valuation_words(v, id);
  uint64_t a = *valuation_words(v, x->args[0]), b = *valuation_words(v, x->args[1]);
  if (!x->args[0])
    return;
  if (x->op == OP_READ) {
    const uint32_t *table = v->tables ? v->tables[x->index] : NULL;
    *result = a < arrlenu(table) ? table[a] : 0;
  } else if (!word_operator_fits(n, x)) {
    compute_wide(v, id);
  } else if (x->op == OP_MUX) {
    *result = a ? b : *valuation_words(v, x->args[2]);
  } else {
    *result = word_operate(word_operator_of(n, x), a, b) & low_mask(x->width);
  }
}

void valuation_compute_all(valuation *v) {
  for (node_id id = v->of->leaf_count + 1; id < array_count(v->of->logic.nodes); id++)
    valuation_compute(v, id);
}

bool valuation_satisfies(valuation *v, const node_id *required) {
  node_id next = v->of->leaf_count + 1;
  array_each (id, required) {
    while (next <= *id)
      valuation_compute(v, next++);
    if (!*valuation_words(v, *id))
      return false;
  }
  return true;
}

void valuation_item_size(const valuation *v, const dist_item *item, mpz_ptr size) {
  mpz_t low, high;
  mpz_sub(size, valuation_view(v, item->high, high), valuation_view(v, item->low, low));
  mpz_fdiv_r_2exp(size, size, netlist_width(&v->of->logic, item->low));
  mpz_add_ui(size, size, 1);
}

amount valuation_weight(const valuation *v, const puzzle_choice *choice, bool of_all) {
  const dist_item *item = &choice->item;
  amount weight = amount_make(item->weight ? *valuation_words(v, item->weight) : 1, 0);
  if (item->low == item->high || item->is_shared == of_all)
    return weight;
  mpz_t size;
  mpz_init(size);
  valuation_item_size(v, item, size);
  size_t excess = mpz_size(size) > 1 ? mpz_sizeinbase(size, 2) - 64 : 0;
  mpz_fdiv_q_2exp(size, size, excess);
  amount count = amount_make(mpz_get_ui(size), (int64_t)excess);
  mpz_clear(size);
  return of_all ? amount_times(weight, count) : amount_over(weight, count);
}
