#include "sim/interp/evaluator.h"

#include <stdlib.h>

#include "sim/netlist/known.h"

void evaluator_start(evaluator *e, const netlist *n) {
  *e = (evaluator){.netlist = n, .epoch = 1};
  e->terms = memory_checked(calloc(array_count(n->nodes) + 1, sizeof *e->terms));
  e->terms[NO_NODE].stamp = UINT64_MAX;
  mpz_inits(e->scratch[0], e->scratch[1], e->scratch[2], e->scratch[3], NULL);
}

void evaluator_end(evaluator *e) {
  array_each (id, e->wide_nodes)
    mpz_clear(e->terms[*id].wide);
  mpz_clears(e->scratch[0], e->scratch[1], e->scratch[2], e->scratch[3], NULL);
  free(e->terms);
  arrfree(e->wide_nodes);
  arrfree(e->stack);
}

static mpz_ptr wide_of(evaluator *e, node_id id) {
  evaluator_term *t = &e->terms[id];
  if (!t->has_wide) {
    mpz_init(t->wide);
    arrput(e->wide_nodes, id);
  }
  t->has_wide = true;
  return t->wide;
}

static uint64_t saturate(mpz_srcptr value) {
  return mpz_fits_ulong_p(value) ? mpz_get_ui(value) : UINT64_MAX;
}

/* NULL limbs are zero. */
static uint64_t take_limbs(evaluator *e, node_id id, uint32_t width, const uint32_t *limbs) {
  if (width <= 64)
    return !limbs ? 0 : width <= 32 ? limbs[0] : limbs[0] | (uint64_t)limbs[1] << 32;
  mpz_ptr wide = wide_of(e, id);
  if (limbs)
    evaluate_from_limbs(wide, limbs, width);
  else
    mpz_set_ui(wide, 0);
  return saturate(wide);
}

static uint64_t operate_on_gmp(evaluator *e, node_id id, const node *x) {
  mpz_srcptr args[3];
  for (int i = 0; i < 3; i++) {
    const evaluator_term *arg = &e->terms[x->args[i]];
    if (!arg->has_wide)
      mpz_set_ui(e->scratch[i], arg->value);
    args[i] = arg->has_wide ? arg->wide : e->scratch[i];
  }
  mpz_ptr result = x->width > 64 ? wide_of(e, id) : e->scratch[3];
  evaluate_operator(e->netlist, x, result, args);
  return saturate(result);
}

static uint64_t operate(evaluator *e, node_id id, const node *x) {
  if (!word_operator_fits(e->netlist, x))
    return operate_on_gmp(e, id, x);
  return low_mask(x->width) & word_operate(word_operator_of(e->netlist, x),
                                           e->terms[x->args[0]].value, e->terms[x->args[1]].value);
}

static void take_leaf(evaluator *e, node_id id, const node *x) {
  evaluator_term *t = &e->terms[id];
  const uint32_t *limbs = NULL;
  uint32_t number[2];
  if (x->op == OP_STATE) {
    limbs = image_state(e->image, x->index);
  } else if (x->op == OP_CONST) {
    limbs = netlist_constant(e->netlist, id);
  } else if (x->op == OP_INPUT) {
    limbs = e->inputs ? e->inputs[x->index] : NULL;
    if (e->read_inputs)
      e->read_inputs[x->index] = true;
  } else {
    limbs = memcpy(number, x->op == OP_SEED ? &e->seed : &e->tick, sizeof number);
    e->read_seed |= x->op == OP_SEED;
  }
  t->value = take_limbs(e, id, x->width, limbs);
  t->is_unknown =
      e->probe && x->op != OP_CONST && x->op != OP_TIME && e->probe(e->context, x, NULL);
  t->stamp = x->op == OP_CONST ? UINT64_MAX : e->epoch;
}

static void take_read(evaluator *e, node_id id, const node *x) {
  evaluator_term *t = &e->terms[id];
  const evaluator_term *at = &e->terms[x->args[0]];
  bool is_inside = !at->is_unknown && at->value < e->netlist->memories[x->index].depth;
  t->is_unknown = e->probe && (is_inside || at->is_unknown) &&
                  e->probe(e->context, x, is_inside ? &at->value : NULL);
  t->value =
      take_limbs(e, id, x->width, is_inside ? image_peek(e->image, x->index, at->value) : NULL);
}

static void take_equal(evaluator *e, node_id id, node_id equal) {
  evaluator_term *t = &e->terms[id];
  t->value = e->terms[equal].value;
  t->is_unknown = e->terms[equal].is_unknown;
  if (e->terms[equal].has_wide)
    mpz_set(wide_of(e, id), e->terms[equal].wide);
}

/* Whether the node is fresh, which a leaf becomes at once. */
static inline bool is_ready(evaluator *e, node_id id) {
  if (e->terms[id].stamp >= e->epoch)
    return true;
  const node *x = &e->netlist->nodes[id];
  if (x->args[0] == NO_NODE)
    take_leaf(e, id, x);
  return x->args[0] == NO_NODE;
}

static bool decides(const node *x, const evaluator_term *t) {
  return !t->is_unknown &&
         (x->op == OP_AND ? !t->value : x->op == OP_OR && x->width == 1 && t->value);
}

/* Computes the node, or returns an argument that must be computed first. Arguments are always taken
 * from the left, so an evaluation with unknowns reaches every leaf that one without them could. */
static node_id attempt(evaluator *e, node_id id) {
  const node *x = &e->netlist->nodes[id];
  evaluator_term *t = &e->terms[id];
  const evaluator_term *a = &e->terms[x->args[0]], *b = &e->terms[x->args[1]];
  if (!is_ready(e, x->args[0]))
    return x->args[0];
  node_id equal = x->op == OP_MUX && !a->is_unknown ? x->args[a->value ? 1 : 2]
                  : decides(x, a)                   ? x->args[0]
                                                    : NO_NODE;
  if (!is_ready(e, equal ?: x->args[1]))
    return equal ?: x->args[1];
  if (!equal && !is_ready(e, x->args[2]))
    return x->args[2];
  if (equal || decides(x, b)) {
    take_equal(e, id, equal ?: x->args[1]);
  } else if (x->op == OP_READ) {
    take_read(e, id, x);
  } else {
    t->is_unknown = a->is_unknown || b->is_unknown;
    t->value = t->is_unknown ? 0 : operate(e, id, x);
  }
  t->stamp = e->epoch;
  return NO_NODE;
}

void evaluator_compute(evaluator *e, node_id id) {
  for (node_id current = id; !is_ready(e, id);) {
    node_id needed = attempt(e, current);
    if (needed != NO_NODE) {
      arrput(e->stack, current);
      current = needed;
    } else if (current != id) {
      current = arrpop(e->stack);
    }
  }
}

void evaluator_append(evaluator *e, node_id id, uint32_t **limbs) {
  const evaluator_term *t = evaluator_get(e, id);
  uint32_t width = netlist_width(e->netlist, id);
  if (width > 64) {
    evaluate_to_limbs(arraddnptr(*limbs, limb_count(width)), width, t->wide);
    return;
  }
  arrput(*limbs, (uint32_t)t->value);
  if (width > 32)
    arrput(*limbs, (uint32_t)(t->value >> 32));
}
