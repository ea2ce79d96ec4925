#include "sim/slice/arithmetic.h"

#include <assert.h>

#include "sim/netlist/known.h"

enum { GROUP = 4 }; /* bits through which an urgent carry ripples */

static literal carry_out(network *w, literal generates, literal passes, literal carry) {
  return network_or(w, generates, network_and(w, passes, carry));
}

/* Fills carries[1] to carries[count], from carries[0]. */
static void find_carries(network *w, const literal *generates, const literal *passes,
                         uint32_t count, bool is_urgent, literal *carries) {
  uint32_t groups = is_urgent && count > GROUP + 1 ? count / GROUP : 0;
  literal group_generates[32 / GROUP];
  literal group_passes[32 / GROUP];
  literal group_carries[32 / GROUP + 1] = {carries[0]};
  for (uint32_t i = 0; i < groups * GROUP; i++) {
    literal *g = &group_generates[i / GROUP];
    literal *p = &group_passes[i / GROUP];
    *g = i % GROUP ? carry_out(w, generates[i], passes[i], *g) : generates[i];
    *p = i % GROUP ? network_and(w, passes[i], *p) : passes[i];
  }
  if (groups)
    find_carries(w, group_generates, group_passes, groups, true, group_carries);
  for (uint32_t i = 1; i <= count; i++)
    carries[i] = groups && i % GROUP == 0
                     ? group_carries[i / GROUP]
                     : carry_out(w, generates[i - 1], passes[i - 1], carries[i - 1]);
}

/* a + b + *carry, or with `flip` a + ~b + *carry. Leaves the last carry in *carry. */
static bits add(network *w, bits a, bits b, uint32_t width, literal flip, bool is_urgent,
                literal *carry) {
  literal generates[32] = {0};
  literal passes[32] = {0};
  literal carries[33] = {*carry};
  for (uint32_t i = 0; i < width; i++) {
    generates[i] = network_and(w, a.bit[i], b.bit[i] ^ flip);
    passes[i] = network_or(w, a.bit[i], b.bit[i] ^ flip);
  }
  find_carries(w, generates, passes, width, is_urgent, carries);
  for (uint32_t i = 0; i < width; i++)
    a.bit[i] = network_xor(w, network_xor(w, a.bit[i], b.bit[i] ^ flip), carries[i]);
  *carry = carries[width];
  return a;
}

/* Adds up columns of bits, which are stb_ds arrays, and frees them. */
static bits add_columns(network *w, literal *columns[33], uint32_t width, bool is_urgent) {
  bits rest[2] = {0};
  for (uint32_t i = 0; i < width; i++) {
    uint32_t at = 0;
    for (; array_count(columns[i]) - at > 2; at += 3) {
      literal a = columns[i][at];
      literal b = columns[i][at + 1];
      literal c = columns[i][at + 2];
      arrput(columns[i], network_xor(w, network_xor(w, a, b), c));
      arrput(columns[i + 1], carry_out(w, network_and(w, a, b), network_or(w, a, b), c));
    }
    for (uint32_t k = at; k < array_count(columns[i]); k++)
      rest[k - at].bit[i] = columns[i][k];
  }
  for (uint32_t i = 0; i <= width; i++)
    arrfree(columns[i]);
  return add(w, rest[0], rest[1], width, 0, is_urgent, &(literal){LITERAL_ZERO});
}

static bits multiply(network *w, bits a, bits b, uint32_t width, bool is_urgent) {
  literal *columns[33] = {0};
  for (uint32_t i = 0; i < width; i++)
    for (uint32_t k = 0; i + k < width; k++) {
      literal product = network_and(w, a.bit[i], b.bit[k]);
      if (product != LITERAL_ZERO)
        arrput(columns[i + k], product);
    }
  return add_columns(w, columns, width, is_urgent);
}

static bits count_ones(network *w, bits a, uint32_t width, bool is_urgent) {
  literal *columns[33] = {0};
  for (uint32_t i = 0; i < width; i++)
    if (a.bit[i] != LITERAL_ZERO)
      arrput(columns[0], a.bit[i]);
  return add_columns(w, columns, width, is_urgent);
}

/* Joins the bits three at a time, since a LUT has three inputs. */
static literal reduce(network *w, literal (*join)(network *, literal, literal), bits a,
                      uint32_t count) {
  for (; count > 1; count = (count + 2) / 3)
    for (uint32_t i = 0; i < count; i++)
      a.bit[i / 3] = i % 3 ? join(w, a.bit[i / 3], a.bit[i]) : a.bit[i];
  return a.bit[0];
}

static literal equal(network *w, bits a, bits b, uint32_t width) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < width; i++) {
    literal same = network_xor(w, a.bit[i], b.bit[i]) ^ 1;
    if (same != LITERAL_ONE)
      a.bit[count++] = same;
  }
  return count ? reduce(w, network_and, a, count) : LITERAL_ONE;
}

/* A shift to the right takes the long strides first, so that `(a >> i) & 1` shrinks to a tree of
 * multiplexers. */
static bits shift(network *w, op_code op, bits a, bits amount, uint32_t width) {
  literal fill = op == OP_SAR ? a.bit[width - 1] : LITERAL_ZERO;
  uint32_t stages = bit_length(width - 1);
  for (uint32_t k = 0; k < stages; k++) {
    uint32_t stage = op == OP_SHL ? k : stages - 1 - k;
    bits before = a;
    for (uint32_t i = 0; i < width; i++) {
      uint32_t from = op == OP_SHL ? i - (1U << stage) : i + (1U << stage);
      a.bit[i] =
          network_mux(w, amount.bit[stage], from < width ? before.bit[from] : fill, a.bit[i]);
    }
    amount.bit[stage] = LITERAL_ZERO;
  }
  literal too_far = reduce(w, network_or, amount, 32);
  for (uint32_t i = 0; i < width; i++)
    a.bit[i] = network_mux(w, too_far, fill, a.bit[i]);
  return a;
}

static literal one_bit(network *w, const node *x, const bits args[3], const uint32_t widths[3],
                       uint32_t i) {
  literal a = args[0].bit[i];
  literal b = args[1].bit[i];
  switch (x->op) {
  case OP_NOT:
    return a ^ 1;
  case OP_AND:
    return network_and(w, a, b);
  case OP_OR:
    return network_or(w, a, b);
  case OP_XOR:
    return network_xor(w, a, b);
  case OP_MUX:
    return network_mux(w, args[0].bit[0], b, args[2].bit[i]);
  case OP_CONCAT:
    return i < widths[1] ? b : args[0].bit[i - widths[1]];
  case OP_SLICE:
    return args[0].bit[x->index + i];
  case OP_SEXT:
    return i < widths[0] ? a : args[0].bit[widths[0] - 1];
  default:
    assert(x->op == OP_ZEXT);
    return a;
  }
}

bits arithmetic_gates(network *w, const node *x, const bits args[3], const uint32_t widths[3],
                      bool is_urgent) {
  bits a = args[0];
  bits b = args[1];
  literal carry = x->op != OP_ADD;
  switch (x->op) {
  case OP_ADD:
  case OP_SUB:
    return add(w, a, b, x->width, x->op == OP_SUB, is_urgent, &carry);
  case OP_LTS:
  case OP_LTU:
    a.bit[widths[0] - 1] ^= x->op == OP_LTS;
    b.bit[widths[0] - 1] ^= x->op == OP_LTS;
    add(w, a, b, widths[0], 1, is_urgent, &carry);
    return (bits){{carry ^ 1}};
  case OP_MUL:
    return multiply(w, a, b, x->width, is_urgent);
  case OP_POPCOUNT:
    return count_ones(w, a, x->width, is_urgent);
  case OP_SHL:
  case OP_SHR:
  case OP_SAR:
    return shift(w, x->op, a, b, x->width);
  case OP_EQ:
    return (bits){{equal(w, a, b, widths[0])}};
  case OP_PARITY:
    return (bits){{reduce(w, network_xor, a, widths[0])}};
  default: {
    bits result = {0};
    for (uint32_t i = 0; i < x->width; i++)
      result.bit[i] = one_bit(w, x, args, widths, i);
    return result;
  }
  }
}

uint32_t arithmetic_depth(const netlist *n, const node *x, bool is_urgent) {
  uint32_t width = netlist_width(n, x->args[0]);
  uint32_t carries = is_urgent && width > 2 * GROUP ? 2 * bit_length(width) : width;
  switch (x->op) {
  case OP_ADD:
  case OP_SUB:
  case OP_LTU:
  case OP_LTS:
    return netlist_constant(n, x->args[1]) ? (carries + 1) / 2 : carries;
  case OP_MUL:
  case OP_POPCOUNT:
    return bit_length(width) + carries;
  case OP_SHL:
  case OP_SHR:
  case OP_SAR:
  case OP_EQ:
  case OP_PARITY:
  case OP_READ:
    return bit_length(width);
  default:
    return op_table[x->op].shape == SHAPE_MUX || op_table[x->op].commutes;
  }
}
