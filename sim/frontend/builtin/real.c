/* IEEE 754 arithmetic from integer operators, rounding to the nearest, so that every back end gives
 * the same bits. Constants go through the host's own doubles, which agree. */
#include "sim/frontend/builtin/real.h"

#include <string.h>

enum { FRACTION = 52, BIAS = 1023, TOP_EXPONENT = 2047, EXPONENT_WIDTH = 24, GUARD = 3 };
#define INFINITE_BITS ((uint64_t)TOP_EXPONENT << FRACTION)

/* The value is mantissa * 2^exponent, with a signed exponent. */
typedef struct {
  node_id sign, exponent, mantissa;
} parts;

node_id real_constant(lowering *l, double value) {
  uint64_t image;
  memcpy(&image, &value, sizeof image);
  return number(l, 64, image);
}

static bool as_double(lowering *l, node_id a, double *value) {
  uint64_t image = 0;
  bool constant = netlist_as_u64(l->draft, a, &image);
  memcpy(value, &image, sizeof image);
  return constant;
}

static node_id magnitude(lowering *l, node_id a) {
  return slice(l, a, 0, 63);
}

static node_id is_zero(lowering *l, node_id a) {
  return invert(l, any(l, magnitude(l, a)));
}

static node_id is_infinite(lowering *l, node_id a) {
  return apply_number(l, OP_EQ, magnitude(l, a), INFINITE_BITS);
}

static node_id is_nan(lowering *l, node_id a) {
  return invert(l, netlist_add_below(l->draft, magnitude(l, a), INFINITE_BITS + 1));
}

static node_id with_sign(lowering *l, node_id sign, uint64_t size) {
  return join(l, sign, number(l, 63, size));
}

static node_id offset(lowering *l, node_id exponent, int64_t by) {
  return apply_number(l, OP_ADD, exponent, (uint64_t)by);
}

static parts unpack(lowering *l, node_id a) {
  node_id field = resize(l, slice(l, a, FRACTION, 11), EXPONENT_WIDTH);
  node_id normal = any(l, field);
  return (parts){
      top_bit(l, a),
      offset(l, choose(l, normal, field, number(l, EXPONENT_WIDTH, 1)), -BIAS - FRACTION),
      join(l, normal, slice(l, a, 0, FRACTION))};
}

static parts normalise(lowering *l, parts x) {
  uint32_t width = bits(l, x.mantissa);
  for (uint32_t step = 1U << (width_for(width - 1) - 1); step > 0; step /= 2) {
    node_id empty = invert(l, any(l, slice(l, x.mantissa, width - step, step)));
    x.mantissa = choose(l, empty, apply_number(l, OP_SHL, x.mantissa, step), x.mantissa);
    x.exponent = choose(l, empty, offset(l, x.exponent, -(int64_t)step), x.exponent);
  }
  return x;
}

/* Bit 0 of the result also says whether anything was lost. */
static node_id shift_sticky(lowering *l, node_id a, node_id amount) {
  node_id kept = apply(l, OP_SHR, a, amount);
  return either(l, kept, resize(l, differs(l, apply(l, OP_SHL, kept, amount), a), bits(l, a)));
}

static node_id pack(lowering *l, parts x) {
  uint32_t width = max_u32(bits(l, x.mantissa), FRACTION + 1 + GUARD);
  node_id nonzero = any(l, x.mantissa);
  x.mantissa = resize(l, x.mantissa, width);
  x = normalise(l, x);
  /* One less than the exponent's field: the mantissa's leading 1 adds that one. */
  node_id field = offset(l, x.exponent, (int64_t)width - 2 + BIAS);
  node_id tiny = top_bit(l, field);
  node_id mantissa = choose(l, tiny, shift_sticky(l, x.mantissa, negate(l, field)), x.mantissa);
  field = choose(l, tiny, number(l, EXPONENT_WIDTH, 0), field);
  uint32_t lost = width - FRACTION - 1;
  node_id up =
      both(l, slice(l, mantissa, lost - 1, 1),
           either(l, slice(l, mantissa, lost, 1), any(l, slice(l, mantissa, 0, lost - 1))));
  node_id size = apply(l, OP_ADD, join(l, slice(l, field, 0, 11), number(l, FRACTION, 0)),
                       resize(l, slice(l, mantissa, lost, FRACTION + 1), 63));
  size = apply(l, OP_ADD, size, resize(l, up, 63));
  size = choose(l, netlist_add_below(l->draft, field, TOP_EXPONENT - 1), size,
                number(l, 63, INFINITE_BITS));
  return join(l, x.sign, choose(l, nonzero, size, number(l, 63, 0)));
}

/* A NaN passes through, and an invalid operation makes x86's default one. */
static node_id unless_invalid(lowering *l, node_id a, node_id b, node_id invalid, node_id result) {
  result = choose(l, invalid, with_sign(l, l->one, INFINITE_BITS | UINT64_C(1) << (FRACTION - 1)),
                  result);
  node_id quiet =
      apply_number(l, OP_OR, choose(l, is_nan(l, a), a, b), UINT64_C(1) << (FRACTION - 1));
  return choose(l, either(l, is_nan(l, a), is_nan(l, b)), quiet, result);
}

static node_id real_negate(lowering *l, node_id a) {
  return join(l, invert(l, top_bit(l, a)), magnitude(l, a));
}

node_id real_add(lowering *l, node_id a, node_id b) {
  double known[2];
  if (as_double(l, a, &known[0]) && as_double(l, b, &known[1]))
    return real_constant(l, known[0] + known[1]);
  node_id swapped = apply(l, OP_LTU, magnitude(l, a), magnitude(l, b));
  node_id larger = choose(l, swapped, b, a);
  parts x = unpack(l, larger);
  parts y = unpack(l, choose(l, swapped, a, b));
  uint32_t width = FRACTION + 2 + GUARD;
  node_id large = apply_number(l, OP_SHL, resize(l, x.mantissa, width), GUARD);
  node_id small = shift_sticky(l, apply_number(l, OP_SHL, resize(l, y.mantissa, width), GUARD),
                               apply(l, OP_SUB, x.exponent, y.exponent));
  node_id opposed = apply(l, OP_XOR, x.sign, y.sign);
  node_id sum = apply(l, OP_ADD, large, choose(l, opposed, negate(l, small), small));
  node_id sign = choose(l, any(l, sum), x.sign, both(l, x.sign, y.sign));
  node_id result = choose(l, is_infinite(l, larger), larger,
                          pack(l, (parts){sign, offset(l, x.exponent, -GUARD), sum}));
  return unless_invalid(l, a, b, both(l, opposed, both(l, is_infinite(l, a), is_infinite(l, b))),
                        result);
}

node_id real_subtract(lowering *l, node_id a, node_id b) {
  return real_add(l, a, choose(l, is_nan(l, b), b, real_negate(l, b)));
}

node_id real_multiply(lowering *l, node_id a, node_id b) {
  double known[2];
  if (b == real_constant(l, 1))
    return a;
  if (as_double(l, a, &known[0]) && as_double(l, b, &known[1]))
    return real_constant(l, known[0] * known[1]);
  parts x = unpack(l, a);
  parts y = unpack(l, b);
  uint32_t width = 2 * (FRACTION + 1);
  parts product = {apply(l, OP_XOR, x.sign, y.sign), apply(l, OP_ADD, x.exponent, y.exponent),
                   apply(l, OP_MUL, resize(l, x.mantissa, width), resize(l, y.mantissa, width))};
  node_id infinite = either(l, is_infinite(l, a), is_infinite(l, b));
  return unless_invalid(
      l, a, b, both(l, infinite, either(l, is_zero(l, a), is_zero(l, b))),
      choose(l, infinite, with_sign(l, product.sign, INFINITE_BITS), pack(l, product)));
}

node_id real_divide(lowering *l, node_id a, node_id b) {
  double known[2];
  if (b == real_constant(l, 1))
    return a;
  if (as_double(l, a, &known[0]) && as_double(l, b, &known[1]))
    return real_constant(l, known[0] / known[1]);
  parts x = normalise(l, unpack(l, a));
  parts y = normalise(l, unpack(l, b));
  uint32_t extra = FRACTION + GUARD;
  node_id top = join(l, x.mantissa, number(l, extra, 0));
  node_id bottom = resize(l, y.mantissa, bits(l, top));
  node_id whole = apply(l, OP_DIVU, top, bottom);
  parts quotient = {
      apply(l, OP_XOR, x.sign, y.sign),
      offset(l, apply(l, OP_SUB, x.exponent, y.exponent), -(int64_t)extra - 1),
      join(l, slice(l, whole, 0, extra + 1), differs(l, apply(l, OP_MUL, whole, bottom), top))};
  node_id result = choose(l, is_infinite(l, b), with_sign(l, quotient.sign, 0), pack(l, quotient));
  result = choose(l, either(l, is_infinite(l, a), is_zero(l, b)),
                  with_sign(l, quotient.sign, INFINITE_BITS), result);
  node_id invalid = either(l, both(l, is_zero(l, a), is_zero(l, b)),
                           both(l, is_infinite(l, a), is_infinite(l, b)));
  return unless_invalid(l, a, b, invalid, result);
}

static node_id square_root(lowering *l, node_id a) {
  enum { DIGITS = FRACTION + GUARD + 1, WIDTH = 2 * DIGITS };
  parts x = normalise(l, unpack(l, a));
  uint32_t extra = WIDTH - FRACTION - 2;
  node_id odd = slice(l, x.exponent, 0, 1);
  node_id rest =
      apply(l, OP_SHL, apply_number(l, OP_SHL, resize(l, x.mantissa, WIDTH), extra), odd);
  node_id root = number(l, WIDTH, 0);
  for (uint32_t digit = DIGITS; digit-- > 0;) {
    node_id bit = apply_number(l, OP_SHL, number(l, WIDTH, 1), 2 * (uint64_t)digit);
    node_id trial = either(l, root, bit);
    node_id fails = apply(l, OP_LTU, rest, trial);
    rest = choose(l, fails, rest, apply(l, OP_SUB, rest, trial));
    root = either(l, apply_number(l, OP_SHR, root, 1), choose(l, fails, number(l, WIDTH, 0), bit));
  }
  parts result = {l->zero,
                  offset(l, apply_number(l, OP_SAR, x.exponent, 1), -(int64_t)extra / 2 - 1),
                  join(l, slice(l, root, 0, DIGITS), any(l, rest))};
  node_id itself = either(l, is_zero(l, a), is_infinite(l, a));
  return unless_invalid(l, a, a, both(l, x.sign, invert(l, is_zero(l, a))),
                        choose(l, itself, a, pack(l, result)));
}

static node_id is_ordered(lowering *l, node_id a, node_id b) {
  return invert(l, either(l, is_nan(l, a), is_nan(l, b)));
}

/* A signed integer in the same order as the real, with both zeros alike. */
static node_id rank(lowering *l, node_id a) {
  node_id size = resize(l, magnitude(l, a), 64);
  return choose(l, top_bit(l, a), negate(l, size), size);
}

node_id real_less(lowering *l, node_id a, node_id b) {
  return both(l, is_ordered(l, a, b), apply(l, OP_LTS, rank(l, a), rank(l, b)));
}

static node_id real_equal(lowering *l, node_id a, node_id b) {
  return both(l, is_ordered(l, a, b), apply(l, OP_EQ, rank(l, a), rank(l, b)));
}

node_id real_from_integer(lowering *l, node_id value, bool is_signed) {
  node_id sign = is_signed ? top_bit(l, value) : l->zero;
  return pack(
      l, (parts){sign, number(l, EXPONENT_WIDTH, 0), choose(l, sign, negate(l, value), value)});
}

node_id real_to_integer(lowering *l, node_id a, uint32_t width, bool nearest) {
  parts x = unpack(l, a);
  /* It is shifted with one bit below the point. */
  node_id doubled = resize(l, join(l, x.mantissa, l->zero), max_u32(width, FRACTION + 2) + 1);
  doubled = choose(l, top_bit(l, x.exponent), apply(l, OP_SHR, doubled, negate(l, x.exponent)),
                   apply(l, OP_SHL, doubled, x.exponent));
  node_id size = slice(l, apply_number(l, OP_ADD, doubled, nearest), 1, width);
  return choose(l, x.sign, negate(l, size), size);
}

node_id real_to_decimal(lowering *l, node_id a, uint32_t digits, node_id *fits) {
  parts x = unpack(l, a);
  uint32_t width = 2 * 64 + 2;
  node_id scaled = resize(l, x.mantissa, width);
  uint64_t power = 1;
  for (uint32_t i = 0; i < digits; i++)
    power *= 10;
  scaled = apply_number(l, OP_SHL, apply_number(l, OP_MUL, scaled, power), 2);
  scaled = shift_sticky(l, scaled, negate(l, x.exponent));
  node_id up =
      both(l, slice(l, scaled, 1, 1), either(l, slice(l, scaled, 0, 1), slice(l, scaled, 2, 1)));
  *fits = both(l, top_bit(l, x.exponent), netlist_add_below(l->draft, scaled, UINT64_MAX));
  return apply(l, OP_ADD, slice(l, scaled, 2, 64), resize(l, up, 64));
}

static node_id round_down(lowering *l, node_id a) {
  node_id whole = invert(l, top_bit(l, unpack(l, a).exponent));
  node_id cut = real_from_integer(l, real_to_integer(l, a, 64, false), true);
  cut = join(l, top_bit(l, a), magnitude(l, cut));
  return choose(l, whole, a,
                choose(l, real_less(l, a, cut), real_subtract(l, cut, real_constant(l, 1)), cut));
}

math_function real_library_function(const ast *a) {
  if (a->kind >= AST_LOGD && a->kind <= AST_HYPOTD) /* both enumerations have one order */
    return (math_function)(MATH_LOG + (a->kind - AST_LOGD));
  return a->kind == AST_POWD ? MATH_POW : MATH_COUNT;
}

/* 2.0 to a whole power. Any other fails the lane. */
static node_id power_of_two(lowering *l, const ast *a, node_id exponent) {
  node_id whole = real_to_integer(l, exponent, 32, false);
  node_id field = apply_number(l, OP_ADD, whole, BIAS - 1);
  fail_if(l,
          invert(l, both(l, real_equal(l, real_from_integer(l, whole, true), exponent),
                         netlist_add_below(l->draft, field, TOP_EXPONENT - 1))),
          a, "after time zero, the exponent of 2.0 must be a whole number from -1022 to 1023");
  return resize(
      l, join(l, resize(l, apply_number(l, OP_ADD, field, 1), 11), number(l, FRACTION, 0)), 64);
}

static node_id library_function(lowering *l, const ast *a, node_id x, node_id y) {
  double known[2] = {0};
  if (as_double(l, x, &known[0]) && (!y || as_double(l, y, &known[1])))
    return real_constant(l, math_apply(real_library_function(a), known[0], known[1]));
  if (a->kind == AST_POWD && y == real_constant(l, 2))
    return real_multiply(l, x, x);
  if (a->kind == AST_POWD && x == real_constant(l, 2))
    return power_of_two(l, a, y);
  lowering_refuse(l, a,
                  "a power, a logarithm or a trigonometric function of a real that varies, after "
                  "time zero");
  return x;
}

node_id evaluate_real(lowering *l, ast *a) {
  node_id x = evaluate_child(l, a, LIST_lhsp);
  if (a->kind == AST_ITORD || a->kind == AST_ISTORD)
    return real_from_integer(l, x, a->kind == AST_ISTORD);
  x = resize(l, x, 64);
  bool binary =
      a->kind <= AST_DIVD || (a->kind >= AST_EQD && a->kind <= AST_GTED) || ast_child(a, LIST_rhsp);
  node_id y = binary ? resize(l, evaluate_child(l, a, LIST_rhsp), 64) : NO_NODE;
  switch (a->kind) {
  case AST_ADDD:
    return real_add(l, x, y);
  case AST_SUBD:
    return real_subtract(l, x, y);
  case AST_MULD:
    return real_multiply(l, x, y);
  case AST_DIVD:
    return real_divide(l, x, y);
  case AST_NEGATED:
    return real_negate(l, x);
  case AST_EQD:
    return real_equal(l, x, y);
  case AST_NEQD:
    return invert(l, real_equal(l, x, y));
  case AST_LTD:
    return real_less(l, x, y);
  case AST_GTD:
    return real_less(l, y, x);
  case AST_LTED:
    return either(l, real_less(l, x, y), real_equal(l, x, y));
  case AST_GTED:
    return either(l, real_less(l, y, x), real_equal(l, x, y));
  case AST_RTOIS:
  case AST_RTOIROUNDS:
    return real_to_integer(l, x, width_of(l, a), a->kind == AST_RTOIROUNDS);
  case AST_REALTOBITS:
  case AST_BITSTOREALD:
    return x;
  case AST_SQRTD:
    return square_root(l, x);
  case AST_FLOORD:
    return round_down(l, x);
  case AST_CEILD:
    return real_negate(l, round_down(l, real_negate(l, x)));
  default:
    return library_function(l, a, x, y);
  }
}
