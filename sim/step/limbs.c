#include "sim/step/limbs.h"

#include <assert.h>

#include "sim/netlist/build.h"
#include "sim/netlist/known.h"

/* A wider product is a wide operation (see step_split), since its logic grows with the square of
 * its width. */
enum { MOST_PRODUCT_LIMBS = 4 };

wide limbs_new(limb_builder *b, uint32_t width) {
  return (wide){width, arena_new(&b->arena, node_id, limb_count(width))};
}

static wide single(limb_builder *b, node_id limb) {
  wide result = limbs_new(b, netlist_width(b->logic, limb));
  result.limbs[0] = limb;
  return result;
}

static node_id word(limb_builder *b, uint32_t value) {
  return netlist_add_const(b->logic, 32, value);
}

node_id limbs_bits(limb_builder *b, wide a, uint32_t lsb, uint32_t width) {
  netlist *n = b->logic;
  if (lsb >= a.width)
    return netlist_add_const(n, width, 0);
  uint32_t inside = a.width - lsb < width ? a.width - lsb : width;
  uint32_t low = 32 - lsb % 32 < inside ? 32 - lsb % 32 : inside;
  node_id bits = netlist_add_slice(n, a.limbs[lsb / 32], lsb % 32, low);
  if (low < inside)
    bits =
        netlist_add_concat(n, netlist_add_slice(n, a.limbs[lsb / 32 + 1], 0, inside - low), bits);
  return netlist_add_resize(n, bits, width, false);
}

static node_id word_at(limb_builder *b, wide a, uint32_t limb) {
  return limbs_bits(b, a, 32 * limb, 32);
}

/* The limbs of `a` from bit `lsb` up, combined by `op` into one word. */
static node_id reduce(limb_builder *b, op_code op, wide a, uint32_t lsb) {
  node_id result = word(b, 0);
  for (; lsb < a.width; lsb += 32)
    result = netlist_add_binary(b->logic, op, result, limbs_bits(b, a, lsb, 32));
  return result;
}

node_id limbs_any(limb_builder *b, wide a, uint32_t lsb) {
  return netlist_add_any(b->logic, reduce(b, OP_OR, a, lsb));
}

static node_id top_bit(limb_builder *b, wide a) {
  return limbs_bits(b, a, a.width - 1, 1);
}

/* Bits past the top of `a` are zero. */
static wide slice(limb_builder *b, wide a, uint32_t lsb, uint32_t width) {
  wide result = limbs_new(b, width);
  for (uint32_t i = 0; i < limb_count(width); i++)
    result.limbs[i] = limbs_bits(b, a, lsb + 32 * i, limb_width(width, i));
  return result;
}

static wide sign_extend(limb_builder *b, wide a, uint32_t width) {
  wide result = limbs_new(b, width);
  for (uint32_t i = 0; i < limb_count(width); i++)
    result.limbs[i] = netlist_add_resize(b->logic, 32 * i < a.width ? a.limbs[i] : top_bit(b, a),
                                         limb_width(width, i), true);
  return result;
}

static wide concatenate(limb_builder *b, wide high, wide low) {
  wide result = limbs_new(b, high.width + low.width);
  for (uint32_t i = 0; i < limb_count(result.width); i++) {
    uint32_t width = limb_width(result.width, i);
    if (32 * i >= low.width)
      result.limbs[i] = limbs_bits(b, high, 32 * i - low.width, width);
    else if (limb_width(low.width, i) == width)
      result.limbs[i] = low.limbs[i];
    else
      result.limbs[i] = netlist_add_concat(
          b->logic, limbs_bits(b, high, 0, width - limb_width(low.width, i)), low.limbs[i]);
  }
  return result;
}

static wide bitwise(limb_builder *b, op_code op, wide x, wide y) {
  wide result = limbs_new(b, x.width);
  for (uint32_t i = 0; i < limb_count(x.width); i++)
    result.limbs[i] = op == OP_NOT ? netlist_add_not(b->logic, x.limbs[i])
                                   : netlist_add_binary(b->logic, op, x.limbs[i], y.limbs[i]);
  return result;
}

static wide choose(limb_builder *b, node_id select, wide if_true, wide if_false) {
  wide result = limbs_new(b, if_true.width);
  for (uint32_t i = 0; i < limb_count(result.width); i++)
    result.limbs[i] = netlist_add_mux(b->logic, select, if_true.limbs[i], if_false.limbs[i]);
  return result;
}

static node_id less(netlist *n, node_id x, node_id y) {
  return netlist_add_binary(n, OP_LTU, x, y);
}

/* OP_ADD or OP_SUB. */
static wide add(limb_builder *b, op_code op, wide x, wide y) {
  netlist *n = b->logic;
  wide result = limbs_new(b, x.width);
  node_id carry = netlist_add_const(n, 1, 0);
  for (uint32_t i = 0; i < limb_count(x.width); i++) {
    node_id carried = netlist_add_resize(n, carry, limb_width(x.width, i), false);
    node_id part = netlist_add_binary(n, op, x.limbs[i], y.limbs[i]);
    node_id whole = result.limbs[i] = netlist_add_binary(n, op, part, carried);
    node_id first = op == OP_ADD ? less(n, part, y.limbs[i]) : less(n, x.limbs[i], y.limbs[i]);
    carry =
        netlist_add_or(n, first, op == OP_ADD ? less(n, whole, carried) : less(n, part, carried));
  }
  return result;
}

static wide compare(limb_builder *b, op_code op, wide x, wide y) {
  netlist *n = b->logic;
  uint32_t count = limb_count(x.width);
  node_id result = netlist_add_const(n, 1, op == OP_EQ);
  for (uint32_t i = 0; i < count; i++) {
    result = netlist_add_and(n, result, netlist_add_eq(n, x.limbs[i], y.limbs[i]));
    if (op != OP_EQ)
      result = netlist_add_or(
          n, result, netlist_add_binary(n, i + 1 < count ? OP_LTU : op, x.limbs[i], y.limbs[i]));
  }
  return single(b, result);
}

/* The builder's rules would take the limbs apart again, so these nodes are exact. */
node_id limbs_list(limb_builder *b, wide a) {
  node_id joined = word_at(b, a, 0);
  for (uint32_t i = 1; i < limb_count(a.width); i++)
    joined =
        netlist_add_exact(b->logic, (node){OP_CONCAT, 32 * (i + 1), {word_at(b, a, i), joined}, 0});
  return joined;
}

static wide wide_op(limb_builder *b, op_code op, wide x, wide y) {
  /* At least two limbs, so that the result is always reached through slices. */
  uint32_t width = x.width > 32 ? 32 * limb_count(x.width) : 64;
  node_id first = limbs_list(b, slice(b, x, 0, width));
  node_id call = netlist_add_exact(b->logic, (node){op, width, {first, limbs_list(b, y)}, 0});
  wide result = limbs_new(b, x.width);
  for (uint32_t i = 0; i < limb_count(x.width); i++)
    result.limbs[i] = netlist_add_slice(b->logic, call, 32 * i, limb_width(x.width, i));
  return result;
}

static wide multiply(limb_builder *b, wide x, wide y) {
  netlist *n = b->logic;
  uint32_t count = limb_count(x.width);
  if (count > MOST_PRODUCT_LIMBS)
    return wide_op(b, OP_MUL, x, y);
  wide total = slice(b, x, x.width, 32 * count);
  for (uint32_t i = 0; i < count; i++) {
    wide low = slice(b, x, x.width, 32 * count);
    wide high = slice(b, x, x.width, 32 * count);
    for (uint32_t k = i; k < count; k++) {
      low.limbs[k] = netlist_add_binary(n, OP_MUL, word_at(b, x, i), word_at(b, y, k - i));
      if (k + 1 < count)
        high.limbs[k + 1] = netlist_add_binary(n, OP_MULHI, word_at(b, x, i), word_at(b, y, k - i));
    }
    total = add(b, OP_ADD, add(b, OP_ADD, total, low), high);
  }
  return slice(b, total, 0, x.width);
}

static wide constant(limb_builder *b, uint64_t value) {
  return concatenate(b, single(b, word(b, (uint32_t)(value >> 32))),
                     single(b, word(b, (uint32_t)value)));
}

/* 0 unless it is a constant of at most 64 bits. */
static uint64_t constant_value(limb_builder *b, wide a) {
  const uint32_t *low = netlist_constant(b->logic, word_at(b, a, 0));
  uint64_t value = low ? *low : 0;
  const uint32_t *high = netlist_constant(b->logic, word_at(b, a, 1));
  return low && high && a.width <= 64 ? (uint64_t)*high << 32 | value : 0;
}

/* Long division takes longer than a whole cycle of a small core, and each `$time` under a finer
 * precision divides by a constant. So that becomes a product with the reciprocal, rounded up to 65
 * bits, whose top bit is the addition of `x`. */
static wide divide(limb_builder *b, op_code op, wide x, wide y) {
  uint64_t divisor = constant_value(b, y);
  if (divisor < 2)
    return wide_op(b, op, x, y);
  uint32_t bits = 64 - (uint32_t)__builtin_clzll(divisor - 1);
  unsigned __int128 excess = ((unsigned __int128)1 << bits) - divisor;
  wide reciprocal = constant(b, (uint64_t)((excess << 64) / divisor) + 1);
  wide high = slice(b, multiply(b, slice(b, x, 0, 128), slice(b, reciprocal, 0, 128)), 64, 65);
  wide quotient = slice(b, add(b, OP_ADD, high, slice(b, x, 0, 65)), bits, x.width);
  return op == OP_DIVU ? quotient : add(b, OP_SUB, x, multiply(b, quotient, y));
}

static wide negate_if(limb_builder *b, node_id negative, wide a) {
  return choose(b, negative, add(b, OP_SUB, slice(b, a, a.width, a.width), a), a);
}

static wide divide_signed(limb_builder *b, op_code op, wide x, wide y) {
  node unsigned_form = {.op = op == OP_DIVS ? OP_DIVU : OP_MODU, .width = x.width};
  wide magnitudes[3] = {negate_if(b, top_bit(b, x), x), negate_if(b, top_bit(b, y), y)};
  node_id negative = top_bit(b, x);
  if (op == OP_DIVS)
    negative = netlist_add_binary(b->logic, OP_XOR, negative, top_bit(b, y));
  return negate_if(b, negative, limbs_operate(b, &unsigned_form, magnitudes));
}

/* Shifts whole words, `fill` coming in behind them, by each high bit of the amount in turn. */
static node_id *shift_words(limb_builder *b, wide padded, wide amount, bool left, node_id fill) {
  uint32_t count = limb_count(padded.width);
  uint32_t stages = bit_length(count - 1);
  for (uint32_t stage = stages; stage-- > 0;) {
    wide moved = limbs_new(b, padded.width);
    for (uint32_t i = 0; i < count; i++) {
      uint32_t from = left ? i - (1U << stage) : i + (1U << stage);
      moved.limbs[i] = from < count ? padded.limbs[from] : fill;
    }
    padded = choose(b, limbs_bits(b, amount, 5 + stage, 1), moved, padded);
  }
  node_id gone = limbs_any(b, amount, 5 + stages);
  for (uint32_t i = 0; i < count; i++)
    padded.limbs[i] = netlist_add_mux(b->logic, gone, fill, padded.limbs[i]);
  return padded.limbs;
}

static wide shift(limb_builder *b, op_code op, wide a, wide amount) {
  netlist *n = b->logic;
  uint32_t count = limb_count(a.width);
  bool left = op == OP_SHL;
  node_id fill = op == OP_SAR ? netlist_add_resize(n, top_bit(b, a), 32, true) : word(b, 0);
  wide padded = op == OP_SAR ? sign_extend(b, a, 32 * count) : slice(b, a, 0, 32 * count);
  const node_id *words = shift_words(b, padded, amount, left, fill);
  node_id within = limbs_bits(b, amount, 0, 5);
  node_id rest =
      netlist_add_binary(n, OP_SUB, word(b, 32), netlist_add_resize(n, within, 32, false));
  wide result = limbs_new(b, padded.width);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t from = left ? i - 1 : i + 1;
    node_id kept = netlist_add_binary(n, left ? OP_SHL : OP_SHR, words[i], within);
    node_id entering =
        netlist_add_binary(n, left ? OP_SHR : OP_SHL, from < count ? words[from] : fill, rest);
    result.limbs[i] = netlist_add_or(n, kept, entering);
  }
  return slice(b, result, 0, a.width);
}

static wide count_ones(limb_builder *b, wide a) {
  wide counts = limbs_new(b, 32 * limb_count(a.width));
  for (uint32_t i = 0; i < limb_count(a.width); i++)
    counts.limbs[i] = netlist_add_unary(b->logic, OP_POPCOUNT, word_at(b, a, i));
  return slice(b, single(b, reduce(b, OP_ADD, counts, 0)), 0, a.width);
}

static bool is_native(const node *x, const wide args[3]) {
  if (x->op == OP_DIVS || x->op == OP_MODS || (x->op == OP_MULHI && x->width < 32))
    return false;
  return x->width <= 32 && args[0].width <= 32 && args[1].width <= 32;
}

wide limbs_operate(limb_builder *b, const node *x, const wide args[3]) {
  if (is_native(x, args)) {
    node same = *x;
    for (uint32_t i = 0; i < op_table[x->op].arity; i++) {
      assert(args[i].limbs);
      same.args[i] = args[i].limbs[0];
    }
    return single(b, netlist_add(b->logic, same));
  }
  switch (x->op) {
  case OP_NOT:
  case OP_AND:
  case OP_OR:
  case OP_XOR:
    return bitwise(b, x->op, args[0], args[1]);
  case OP_ADD:
  case OP_SUB:
    return add(b, x->op, args[0], args[1]);
  case OP_MUL:
    return multiply(b, args[0], args[1]);
  case OP_MULHI: {
    wide product =
        multiply(b, slice(b, args[0], 0, 2 * x->width), slice(b, args[1], 0, 2 * x->width));
    return slice(b, product, x->width, x->width);
  }
  case OP_DIVU:
  case OP_MODU:
    return divide(b, x->op, args[0], args[1]);
  case OP_POW:
    return wide_op(b, x->op, args[0], args[1]);
  case OP_DIVS:
  case OP_MODS:
    return divide_signed(b, x->op, args[0], args[1]);
  case OP_SHL:
  case OP_SHR:
  case OP_SAR:
    return shift(b, x->op, args[0], args[1]);
  case OP_EQ:
  case OP_LTU:
  case OP_LTS:
    return compare(b, x->op, args[0], args[1]);
  case OP_PARITY:
    return single(b, netlist_add_unary(b->logic, OP_PARITY, reduce(b, OP_XOR, args[0], 0)));
  case OP_POPCOUNT:
    return count_ones(b, args[0]);
  case OP_MUX:
    return choose(b, args[0].limbs[0], args[1], args[2]);
  case OP_CONCAT:
    return concatenate(b, args[0], args[1]);
  case OP_SLICE:
  case OP_ZEXT:
    return slice(b, args[0], x->index, x->width);
  default:
    assert(x->op == OP_SEXT);
    return sign_extend(b, args[0], x->width);
  }
}
