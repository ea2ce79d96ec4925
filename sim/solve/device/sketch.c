#include "sim/solve/device/sketch.h"

#include <math.h>

#include "sim/netlist/table.h"

enum { MOST_WASTED_STEPS = 1 << 22 };

sketch sketch_create(term_store *t) {
  sketch s = {t, t->logic, array_count(t->logic->inputs), .wasted_steps_left = MOST_WASTED_STEPS};
  while (arrlenu(s.tables) < arrlenu(t->logic->memories))
    arrput(s.tables, NULL);
  return s;
}

void sketch_destroy(sketch *s) {
  array_each (table, s->tables)
    arrfree(*table);
  arrfree(s->tables);
  hmfree(s->too_large);
}

/* ---- Random numbers ---- */

node_id sketch_toss(sketch *s, uint32_t width) {
  arrput(s->logic->inputs, ((input_port){"", .width = width}));
  return netlist_add_leaf(s->logic, OP_INPUT, array_count(s->logic->inputs) - 1);
}

/* A word whose top bits are random. */
static node_id toss_fraction(sketch *s, uint32_t bits, uint32_t width) {
  node_id random = sketch_toss(s, bits);
  return bits == width
             ? random
             : netlist_add_concat(s->logic, random, netlist_add_const(s->logic, width - bits, 0));
}

/* The whole part of the count times a random fraction, whose top bits `*top` gets. */
static node_id scale(sketch *s, node_id count, uint32_t bits, node_id *top) {
  netlist *n = s->logic;
  uint32_t needed = bits + SPARE_BITS, width = bits <= 32 ? 32 : 32 * limb_count(needed);
  node_id fraction = toss_fraction(s, min_u32(needed, width), width);
  count = netlist_add_resize(n, count, width, false);
  node_id whole = netlist_add_binary(n, OP_MULHI, fraction, count);
  *top = netlist_add_slice(n, fraction, width - bits, bits);
  if (needed <= width)
    return whole;
  /* The fraction's second word can only make a carry. */
  node_id more = netlist_add_binary(n, OP_MULHI, toss_fraction(s, needed - 32, 32), count);
  node_id low = netlist_add_binary(n, OP_ADD, netlist_add_binary(n, OP_MUL, fraction, count), more);
  node_id carry = netlist_add_binary(n, OP_LTU, low, more);
  return netlist_add_binary(n, OP_ADD, whole, netlist_add_resize(n, carry, 32, false));
}

node_id sketch_toss_below(sketch *s, node_id count, uint32_t bits) {
  netlist *n = s->logic;
  uint32_t width = netlist_width(n, count);
  uint64_t known = 0;
  if (netlist_as_u64(n, count, &known)) {
    bits = known ? bit_length(known - 1) : width;
    if (!(known & (known - 1)))
      return bits ? netlist_add_resize(n, sketch_toss(s, bits), width, false)
                  : netlist_add_const(n, width, 0);
  }
  node_id top = NO_NODE, below = netlist_add_resize(n, scale(s, count, bits, &top), bits, false);
  if (bits == width)
    below = netlist_add_mux(n, netlist_add_any(n, count), below, top);
  return netlist_add_resize(n, below, width, false);
}

static bool are_whole(const double *shares, uint32_t bits) {
  array_each (share, shares)
    if (ldexp(*share, (int)bits) != floor(ldexp(*share, (int)bits)))
      return false;
  return true;
}

void sketch_toss_weighted(sketch *s, const double *weights, node_id *is_up_to) {
  double total = 0, least = INFINITY, sum = 0, *shares = NULL;
  array_each (weight, weights) {
    total += *weight;
    least = *weight > 0 ? fmin(least, *weight) : least;
  }
  array_each (weight, weights)
    arrput(shares, (sum += *weight) / total);
  uint32_t most = min_u32(SPARE_BITS + 1 + (uint32_t)ilogb(total / least), 63), bits = 1;
  while (bits < most && !are_whole(shares, bits))
    bits++;
  node_id random = sketch_toss(s, bits);
  array_each (share, shares)
    *is_up_to++ = netlist_add_below(s->logic, random, (uint64_t)round(ldexp(*share, (int)bits)));
  arrfree(shares);
}

/* ---- Tables ---- */

node_id sketch_look_up(sketch *s, uint32_t *words, uint32_t bits, node_id address) {
  netlist *n = s->logic;
  uint32_t count = array_count(words), stride = 1U << bit_length(bits - 1);
  bool are_equal = true;
  array_each (word, words)
    are_equal &= *word == *words;
  address = netlist_add_resize(n, address, 32, false);
  if (!are_equal && count * stride > 64) {
    arrput(s->tables, words);
    arrput(s->terms->sources, NO_INDEX);
    arrput(n->memories, ((memory){"", 32, .depth = count}));
    return netlist_add_slice(n, netlist_add_read(n, array_count(n->memories) - 1, address), 0,
                             bits);
  }
  uint64_t packed = 0;
  for (uint32_t i = 0; i < (are_equal ? 1 : count); i++)
    packed |= (uint64_t)words[i] << i * stride;
  arrfree(words);
  if (are_equal)
    return netlist_add_const(n, bits, packed);
  node_id all = netlist_add_const(n, count * stride > 32 ? 64 : 32, packed);
  node_id lsb = netlist_add_binary(n, OP_MUL, address, netlist_add_const(n, 32, stride));
  return netlist_add_slice(n, netlist_add_binary(n, OP_SHR, all, lsb), 0, bits);
}

/* ---- Terms and attempts ---- */

uint32_t sketch_used_bits(const sketch *s, node_id id) {
  uint32_t width = netlist_width(s->logic, id);
  return width > 64 ? width : max_u32(bit_length(s->logic->table->known[id].may), 1);
}

uint64_t sketch_state_bits(sketch *s, node_id id) {
  node_id *cone = terms_cone(s->terms, &id, 1, CONE_OPEN);
  uint64_t bits = 0;
  array_each (at, cone) {
    const node *x = &s->logic->nodes[*at];
    if (x->op == OP_READ || (x->op != OP_CONST && terms_ends_cone(s->terms, *at)))
      bits += x->width;
  }
  arrfree(cone);
  return bits;
}

attempt attempt_of_one(sketch *s, node_id value, node_id succeeds, bool is_exact) {
  node_id *values = NULL;
  arrput(values, value);
  return (attempt){succeeds, terms_keep(s->terms, values), is_exact};
}

attempt attempt_check(sketch *s, attempt a, const node_id *variables, rule *rules) {
  replacement *changes = NULL;
  node_id **roots = NULL;
  array_each (leaf, a.succeeds ? variables : NULL)
    arrput(changes, ((replacement){*leaf, a.values[leaf - variables]}));
  array_each (r, a.succeeds ? rules : NULL)
    arrput(roots, &r->holds);
  terms_substitute(s->terms, changes, arrlenu(changes), roots, arrlenu(roots));
  array_each (holds, roots) {
    a.succeeds = netlist_add_and(s->logic, a.succeeds, **holds);
    a.is_exact &= netlist_is_ones(s->logic, **holds);
  }
  arrfree(changes);
  arrfree(roots);
  arrfree(rules);
  return a;
}

node_id *attempt_cone(sketch *s, const attempt *a) {
  node_id *roots = NULL;
  array_each (value, a->values)
    arrput(roots, *value);
  arrput(roots, a->succeeds);
  node_id *cone = terms_cone(s->terms, roots, arrlenu(roots), CONE_WHOLE);
  arrfree(roots);
  return cone;
}
