#include "sim/netlist/known.h"

static known_bits exactly(uint64_t value) {
  return (known_bits){value, value};
}

static known_bits inverted(known_bits a) {
  return (known_bits){~a.may, ~a.must};
}

/* A bit of the sum is known where both addends are and the least and the greatest sum agree on
 * the carry into it. */
static known_bits sum(known_bits a, known_bits b, uint64_t carry) {
  uint64_t least = a.must + b.must + carry;
  uint64_t most = a.may + b.may + carry;
  uint64_t unknown = (a.must ^ a.may) | (b.must ^ b.may) | (least ^ most);
  return (known_bits){least & ~unknown, least | unknown};
}

static known_bits comparison(op_code op, known_bits a, known_bits b) {
  if (op == OP_EQ) {
    bool differ = (a.must & ~b.may) || (b.must & ~a.may);
    bool fixed = a.must == a.may && b.must == b.may;
    return differ || fixed ? exactly(!differ) : known_nothing(1);
  }
  return (known_bits){a.may < b.must, a.must < b.may};
}

static known_bits sign_extended(known_bits a, uint32_t width) {
  uint64_t above = ~low_mask(width);
  return (known_bits){a.must | (a.must >> (width - 1) ? above : 0),
                      a.may | (a.may >> (width - 1) ? above : 0)};
}

/* Bits above the width may come out either way. */
static known_bits derive(const netlist *n, const node *x, const known_bits *known) {
  known_bits a = known[x->args[0]];
  known_bits b = known[x->args[1]];
  known_bits c = known[x->args[2]];
  switch (x->op) {
  case OP_CONST:
    return exactly(x->width <= 32 ? x->index
                                  : n->limbs[x->index] | (uint64_t)n->limbs[x->index + 1] << 32);
  case OP_NOT:
    return inverted(a);
  case OP_AND:
    return (known_bits){a.must & b.must, a.may & b.may};
  case OP_OR:
    return (known_bits){a.must | b.must, a.may | b.may};
  case OP_XOR:
    return (known_bits){(a.must & ~b.may) | (b.must & ~a.may),
                        (a.may | b.may) & ~(a.must & b.must)};
  case OP_ADD:
    return sum(a, b, 0);
  case OP_SUB:
    return sum(a, inverted(b), 1);
  case OP_MUL:
    return known_nothing(a.may && b.may ? bit_length(a.may) + bit_length(b.may) : 0);
  case OP_MULHI: {
    uint32_t length = bit_length(a.may) + bit_length(b.may);
    return known_nothing(length > x->width ? length - x->width : 0);
  }
  case OP_DIVU:
  case OP_MODU:
  case OP_SHR:
    return known_nothing(bit_length(a.may));
  case OP_SHL:
    return known_nothing(b.may < 64 ? bit_length(a.may) + (uint32_t)b.may : 64);
  case OP_POPCOUNT:
    return known_nothing(bit_length((uint64_t)__builtin_popcountll(a.may)));
  case OP_EQ:
  case OP_LTU:
    return comparison(x->op, a, b);
  case OP_MUX:
    return a.must ? b : a.may ? known_either(b, c) : c;
  case OP_CONCAT: {
    uint32_t low = netlist_width(n, x->args[1]);
    return (known_bits){a.must << low | b.must, a.may << low | b.may};
  }
  case OP_SLICE:
    return (known_bits){a.must >> x->index, a.may >> x->index};
  case OP_ZEXT:
    return a;
  case OP_SEXT:
    return sign_extended(a, netlist_width(n, x->args[0]));
  default:
    return known_nothing(64);
  }
}

known_bits known_derive(const netlist *n, const node *x, const known_bits *known) {
  bool wide = x->width > 64;
  for (uint32_t i = 0; i < op_table[x->op].arity; i++)
    wide |= netlist_width(n, x->args[i]) > 64;
  if (wide)
    return known_nothing(x->width);
  known_bits result = derive(n, x, known);
  return (known_bits){result.must & low_mask(x->width), result.may & low_mask(x->width)};
}
