#include "sim/interp/demand.h"

#include <stdlib.h>

_Static_assert(sizeof(unsigned long) == sizeof(uint64_t), "GMP's integers hold 64 bits");

struct demand_entry {
  uint64_t stamp; /* 0 until `value` is initialised */
  mpz_t value;
};

void demand_start(demand *d, const netlist *n) {
  *d = (demand){.netlist = n, .epoch = 1};
  d->entries = memory_checked(calloc(array_count(n->nodes) + 1, sizeof *d->entries));
}

void demand_reuse(demand *d, const netlist *n, image *im) {
  if (!d->entries)
    demand_start(d, n);
  demand_forget(d);
  d->image = im;
  d->inputs = NULL;
  d->read_inputs = NULL;
}

void demand_end(demand *d) {
  array_each (id, d->used)
    mpz_clear(d->entries[*id].value);
  free(d->entries);
  arrfree(d->used);
  arrfree(d->stack);
  arrfree(d->scratch);
}

static bool is_fresh(const demand *d, node_id id) {
  return d->entries[id].stamp >= d->epoch;
}

static bool is_fresh_zero(const demand *d, node_id id) {
  return is_fresh(d, id) && mpz_sgn(d->entries[id].value) == 0;
}

/* The argument that `x` equals, where that is clear without the others; else NO_NODE. */
static node_id deciding_argument(const demand *d, const node *x) {
  if (x->op == OP_MUX && is_fresh(d, x->args[0]))
    return x->args[is_fresh_zero(d, x->args[0]) ? 2 : 1];
  for (int i = 0; i < 2; i++) {
    node_id a = x->args[i];
    if (x->op == OP_AND && is_fresh_zero(d, a))
      return a;
    if (x->op == OP_OR && x->width == 1 && is_fresh(d, a) && !is_fresh_zero(d, a))
      return a;
  }
  return NO_NODE;
}

static node_id stale_argument(const demand *d, const node *x) {
  for (int i = 0; i < 3 && x->args[i] != NO_NODE; i++)
    if (!is_fresh(d, x->args[i]))
      return x->args[i];
  return NO_NODE;
}

static uint64_t saturate(mpz_srcptr value) {
  return mpz_fits_ulong_p(value) ? mpz_get_ui(value) : UINT64_MAX;
}

static void set_limbs(mpz_ptr value, const uint32_t *limbs, uint32_t width) {
  if (limbs)
    evaluate_from_limbs(value, limbs, width);
  else
    mpz_set_ui(value, 0);
}

static void compute(demand *d, node_id id, mpz_ptr result) {
  const netlist *n = d->netlist;
  const node *x = &n->nodes[id];
  const mpz_srcptr args[3] = {d->entries[x->args[0]].value, d->entries[x->args[1]].value,
                              d->entries[x->args[2]].value};
  switch (x->op) {
  case OP_CONST:
    set_limbs(result, netlist_constant(n, id), x->width);
    break;
  case OP_INPUT:
    d->read_any_input = true;
    if (d->read_inputs)
      d->read_inputs[x->index] = true;
    set_limbs(result, d->inputs ? d->inputs[x->index] : NULL, x->width);
    break;
  case OP_STATE:
    set_limbs(result, image_state(d->image, x->index), x->width);
    break;
  case OP_SEED:
    mpz_set_ui(result, d->seed);
    break;
  case OP_TIME:
    mpz_set_ui(result, d->tick);
    break;
  case OP_READ: {
    uint64_t address = saturate(args[0]);
    bool inside = address < n->memories[x->index].depth;
    set_limbs(result, inside ? image_peek(d->image, x->index, address) : NULL, x->width);
    break;
  }
  default:
    evaluate_operator(n, x, result, args);
  }
}

/* Makes the node fresh, or returns an argument that must be so first. */
static node_id attempt(demand *d, node_id id) {
  const node *x = &d->netlist->nodes[id];
  node_id equal = deciding_argument(d, x);
  node_id needed = equal != NO_NODE ? equal : stale_argument(d, x);
  if (needed != NO_NODE && !is_fresh(d, needed))
    return needed;
  struct demand_entry *entry = &d->entries[id];
  if (entry->stamp == 0) {
    mpz_init(entry->value);
    arrput(d->used, id);
  }
  if (equal != NO_NODE)
    mpz_set(entry->value, d->entries[equal].value);
  else
    compute(d, id, entry->value);
  entry->stamp = x->op == OP_CONST ? UINT64_MAX : d->epoch;
  return NO_NODE;
}

mpz_srcptr demand_value(demand *d, node_id id) {
  for (node_id current = id; !is_fresh(d, id);) {
    node_id needed = attempt(d, current);
    if (needed != NO_NODE) {
      arrput(d->stack, current);
      current = needed;
    } else if (current != id) {
      current = arrpop(d->stack);
    }
  }
  return d->entries[id].value;
}

uint64_t demand_number(demand *d, node_id id) {
  return saturate(demand_value(d, id));
}

void demand_append(demand *d, node_id id, uint32_t **limbs) {
  uint32_t width = netlist_width(d->netlist, id);
  mpz_srcptr value = demand_value(d, id);
  evaluate_to_limbs(arraddnptr(*limbs, limb_count(width)), width, value);
}

const uint32_t *demand_limbs(demand *d, node_id id) {
  array_clear(d->scratch);
  demand_append(d, id, &d->scratch);
  return d->scratch;
}

void demand_arguments(demand *d, const effect *e, uint32_t **limbs) {
  for (uint32_t i = 0; i < e->argument_count; i++)
    demand_append(d, e->arguments[i].value, limbs);
}

void demand_write(demand *d, uint32_t memory_index, node_id address, node_id data, node_id mask) {
  const memory *m = &d->netlist->memories[memory_index];
  uint64_t at = demand_number(d, address);
  if (at >= m->depth)
    return;
  array_clear(d->scratch);
  demand_append(d, data, &d->scratch);
  demand_append(d, mask, &d->scratch);
  uint32_t count = limb_count(m->width);
  uint32_t *word = image_word(d->image, memory_index, at);
  for (uint32_t i = 0; i < count; i++)
    word[i] ^= (word[i] ^ d->scratch[i]) & d->scratch[count + i];
}
