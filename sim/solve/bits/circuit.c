#include "sim/solve/bits/circuit.h"

#include <assert.h>
#include <stdlib.h>

/* ---- Gates ---- */

/* Equal functions of two inputs get the same form, so that the table shares them. */
static bit_ref mux(circuit *c, bit_ref test, bit_ref high, bit_ref low) {
  if (test <= BIT_ONE)
    return test ? high : low;
  if (test & 1)
    return mux(c, test ^ 1, low, high);
  high = high >> 1 == test >> 1 ? high == test : high;
  low = low >> 1 == test >> 1 ? low != test : low;
  if (high == low)
    return low;
  if (high <= BIT_ONE && low <= BIT_ONE)
    return test ^ low;
  if (low <= BIT_ONE && high < test)
    return mux(c, high ^ low, test ^ low, low);
  if (high <= BIT_ONE && low < test)
    return mux(c, low ^ high, test ^ high ^ 1, high);
  if ((high ^ low) == 1 && low < test)
    return mux(c, low, test ^ 1, test);
  return --c->effort < 0 ? BIT_ZERO : triples_intern(&c->gates, (triple){test, high, low});
}

static bit_ref both(circuit *c, bit_ref a, bit_ref b) {
  return mux(c, a, b, BIT_ZERO);
}

static bit_ref either(circuit *c, bit_ref a, bit_ref b) {
  return mux(c, a, BIT_ONE, b);
}

static bit_ref differ(circuit *c, bit_ref a, bit_ref b) {
  return mux(c, a, b ^ 1, b);
}

/* ---- Words. A result may be in the place of an argument. ---- */

static bit_ref *scratch(size_t width) {
  return memory_checked(calloc(width + 1, sizeof(bit_ref)));
}

/* Constants make no gates, but a wide product of them would still take long. */
static bool spend(circuit *c, uint32_t width) {
  c->effort -= width / 16;
  return c->effort >= 0;
}

/* a + b, or a - b. Returns the carry. */
static bit_ref add(circuit *c, bit_ref *sum, const bit_ref *a, const bit_ref *b, uint32_t width,
                   bool subtracts) {
  bit_ref carry = subtracts;
  for (uint32_t i = 0; i < width; i++) {
    bit_ref first = a[i], passes = differ(c, first, b[i] ^ subtracts);
    sum[i] = differ(c, passes, carry);
    carry = mux(c, passes, carry, first);
  }
  return carry;
}

static void negate_if(circuit *c, bit_ref *to, const bit_ref *a, uint32_t width, bit_ref wanted) {
  bit_ref flips = BIT_ZERO;
  for (uint32_t i = 0; i < width; i++) {
    bit_ref bit = a[i];
    to[i] = differ(c, bit, flips);
    flips = either(c, flips, both(c, wanted, bit));
  }
}

static bit_ref less(circuit *c, const bit_ref *a, const bit_ref *b, uint32_t width,
                    bool is_signed) {
  bit_ref result = BIT_ZERO;
  for (uint32_t i = 0; i < width; i++) {
    bit_ref decides = is_signed && i == width - 1 ? a[i] : b[i];
    result = mux(c, differ(c, a[i], b[i]), decides, result);
  }
  return result;
}

/* The bits of a * b from `lsb`, which is 0 or the width. */
static void multiply(circuit *c, bit_ref *to, const bit_ref *a, const bit_ref *b, uint32_t width,
                     uint32_t lsb) {
  bit_ref *sum = scratch(width + lsb), *row = scratch(width);
  for (uint32_t i = 0; i < width; i++) {
    uint32_t count = lsb ? width : width - i;
    if (b[i] == BIT_ZERO || !spend(c, width))
      continue;
    for (uint32_t k = 0; k < count; k++)
      row[k] = both(c, a[k], b[i]);
    sum[i + count] = add(c, sum + i, sum + i, row, count, false);
  }
  memcpy(to, sum + lsb, width * sizeof *to);
  free(sum);
  free(row);
}

static void power(circuit *c, bit_ref *to, const bit_ref *base, uint32_t width,
                  const bit_ref *exponent, uint32_t exponent_width) {
  bit_ref *factor = scratch(width);
  to[0] = BIT_ONE;
  for (uint32_t i = exponent_width; i-- > 0 && spend(c, width);) {
    multiply(c, to, to, to, width, 0);
    for (uint32_t k = 0; k < width; k++)
      factor[k] = mux(c, exponent[i], base[k], k == 0);
    multiply(c, to, to, factor, width, 0);
  }
  free(factor);
}

/* Long division in place: the part of `rest` from bit i up is what is left so far. */
static void divide(circuit *c, bit_ref *to, op_code op, const bit_ref *a, const bit_ref *b,
                   uint32_t width) {
  bool is_signed = op == OP_DIVS || op == OP_MODS, gives_rest = op == OP_MODU || op == OP_MODS;
  bit_ref a_sign = is_signed ? a[width - 1] : BIT_ZERO;
  bit_ref b_sign = is_signed ? b[width - 1] : BIT_ZERO;
  bit_ref *rest = scratch(width), *divisor = scratch(width), *less_once = scratch(width);
  bit_ref *any_from = scratch(width);
  negate_if(c, rest, a, width, a_sign);
  negate_if(c, divisor, b, width, b_sign);
  uint32_t used = 0;
  for (uint32_t i = width; i-- > 0;) {
    any_from[i] = either(c, any_from[i + 1], divisor[i]);
    used += any_from[i] != BIT_ZERO;
  }
  for (uint32_t i = width; i-- > 0 && spend(c, width);) {
    uint32_t count = min_u32(width - i, used + 1);
    to[i] = both(c, add(c, less_once, rest + i, divisor, count, true), any_from[count] ^ 1);
    for (uint32_t k = 0; k < count; k++)
      rest[i + k] = k < used ? mux(c, to[i], less_once[k], rest[i + k]) : BIT_ZERO;
  }
  negate_if(c, to, gives_rest ? rest : to, width, gives_rest ? a_sign : differ(c, a_sign, b_sign));
  for (uint32_t i = 0; i < width; i++)
    to[i] = both(c, to[i], any_from[0]);
  free(rest);
  free(divisor);
  free(less_once);
  free(any_from);
}

static void shift(circuit *c, bit_ref *to, op_code op, const bit_ref *a, uint32_t width,
                  const bit_ref *by, uint32_t by_width) {
  bit_ref fill = op == OP_SAR ? a[width - 1] : BIT_ZERO, too_far = BIT_ZERO;
  memcpy(to, a, width * sizeof *to);
  for (uint32_t stage = 0; stage < by_width; stage++) {
    if (stage > 30 || 1U << stage >= width) {
      too_far = either(c, too_far, by[stage]);
      continue;
    }
    for (uint32_t k = 0; k < width; k++) {
      uint32_t i = op == OP_SHL ? width - 1 - k : k;
      uint32_t from = op == OP_SHL ? i - (1U << stage) : i + (1U << stage);
      to[i] = mux(c, by[stage], from < width ? to[from] : fill, to[i]);
    }
  }
  for (uint32_t i = 0; i < width; i++)
    to[i] = mux(c, too_far, fill, to[i]);
}

static void count_ones(circuit *c, bit_ref *to, const bit_ref *a, uint32_t width) {
  for (uint32_t i = 0; i < width; i++) {
    bit_ref carry = a[i];
    for (uint32_t k = 0; (i + 1) >> k; k++) {
      bit_ref before = to[k];
      to[k] = differ(c, before, carry);
      carry = both(c, before, carry);
    }
  }
}

static bit_ref bit_of(circuit *c, const netlist *n, node_id id, uint32_t i) {
  const node *x = &n->nodes[id];
  const bit_ref *a = circuit_bits(c, x->args[0]), *b = circuit_bits(c, x->args[1]);
  uint32_t a_width = netlist_width(n, x->args[0]), b_width = netlist_width(n, x->args[1]);
  switch (x->op) {
  case OP_INPUT:
  case OP_STATE:
    return triples_intern(&c->gates, (triple){BIT_ZERO, .high = ++c->input_count});
  case OP_CONST:
    return netlist_constant(n, id)[i / 32] >> i % 32 & 1;
  case OP_NOT:
    return a[i] ^ 1;
  case OP_AND:
    return both(c, a[i], b[i]);
  case OP_OR:
    return either(c, a[i], b[i]);
  case OP_XOR:
    return differ(c, a[i], b[i]);
  case OP_MUX:
    return mux(c, a[0], b[i], circuit_bits(c, x->args[2])[i]);
  case OP_CONCAT:
    return i < b_width ? b[i] : a[i - b_width];
  case OP_SLICE:
    return a[x->index + i];
  default:
    assert(x->op == OP_ZEXT || x->op == OP_SEXT);
    return i < a_width ? a[i] : x->op == OP_SEXT ? a[a_width - 1] : BIT_ZERO;
  }
}

/* `to` starts as zeros. */
static void blast(circuit *c, const netlist *n, node_id id, bit_ref *to) {
  const node *x = &n->nodes[id];
  const bit_ref *a = circuit_bits(c, x->args[0]), *b = circuit_bits(c, x->args[1]);
  uint32_t width = netlist_width(n, x->args[0]), b_width = netlist_width(n, x->args[1]);
  switch (x->op) {
  case OP_ADD:
  case OP_SUB:
    add(c, to, a, b, width, x->op == OP_SUB);
    break;
  case OP_MUL:
  case OP_MULHI:
    multiply(c, to, a, b, width, x->op == OP_MUL ? 0 : width);
    break;
  case OP_DIVU:
  case OP_MODU:
  case OP_DIVS:
  case OP_MODS:
    divide(c, to, x->op, a, b, width);
    break;
  case OP_POW:
    power(c, to, a, width, b, b_width);
    break;
  case OP_SHL:
  case OP_SHR:
  case OP_SAR:
    shift(c, to, x->op, a, width, b, b_width);
    break;
  case OP_EQ:
    *to = BIT_ONE;
    for (uint32_t i = 0; i < width; i++)
      *to = both(c, *to, differ(c, a[i], b[i]) ^ 1);
    break;
  case OP_LTU:
  case OP_LTS:
    *to = less(c, a, b, width, x->op == OP_LTS);
    break;
  case OP_PARITY:
    for (uint32_t i = 0; i < width; i++)
      *to = differ(c, *to, a[i]);
    break;
  case OP_POPCOUNT:
    count_ones(c, to, a, width);
    break;
  default:
    for (uint32_t i = 0; i < x->width; i++)
      to[i] = bit_of(c, n, id, i);
  }
}

bool circuit_build(circuit *c, const puzzle *z, int64_t effort) {
  const netlist *n = &z->logic;
  *c = (circuit){triples_create(), .effort = effort};
  uint64_t total = 0;
  array_each (x, n->nodes) {
    arrput(c->firsts, (uint32_t)total);
    total += x->width;
  }
  if (z->has_read || total > 8 * (uint64_t)effort)
    return false;
  c->bits = scratch(total);
  for (node_id id = 1; id < array_count(n->nodes) && c->effort >= 0; id++)
    blast(c, n, id, c->bits + c->firsts[id]);
  return c->effort >= 0;
}

void circuit_destroy(circuit *c) {
  triples_destroy(&c->gates);
  arrfree(c->firsts);
  free(c->bits);
}

void circuit_simulate(const circuit *c, bool *values) {
  for (uint32_t gate = c->input_count + 1; gate < array_count(c->gates.nodes); gate++) {
    const triple *x = &c->gates.nodes[gate];
    bit_ref arm = values[x->test >> 1] ? x->high : x->low;
    values[gate] = values[arm >> 1] ^ (arm & 1);
  }
}

void circuit_append_cone(const circuit *c, bit_ref root, bool *is_seen, uint32_t **cone) {
  uint32_t *stack = NULL;
  is_seen[0] = true;
  arrput(stack, root >> 1);
  while (arrlenu(stack)) {
    uint32_t gate = arrlast(stack);
    size_t before = arrlenu(stack);
    const triple *x = &c->gates.nodes[gate];
    uint32_t args[] = {x->low >> 1, x->high >> 1, x->test >> 1};
    for (int i = 0; i < 3 && gate > c->input_count; i++)
      if (!is_seen[args[i]])
        arrput(stack, args[i]);
    if (arrlenu(stack) > before)
      continue;
    arrsetlen(stack, before - 1);
    if (!is_seen[gate])
      arrput(*cone, gate);
    is_seen[gate] = true;
  }
  arrfree(stack);
}
