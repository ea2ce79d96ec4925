/* The netlist's operators. Values are unsigned and two-state, at any width from one bit. */
#ifndef TARO_NETLIST_OPERATORS_H
#define TARO_NETLIST_OPERATORS_H

#include <stdbool.h>
#include <stdint.h>

/* How an operator's width follows from its arguments a, b and c. */
typedef enum {
  SHAPE_LEAF,    /* no arguments */
  SHAPE_READ,    /* a is an address of any width; the result is as wide as the memory */
  SHAPE_SAME,    /* the arguments and the result have one width */
  SHAPE_SHIFT,   /* as wide as a; b has any width */
  SHAPE_COMPARE, /* a and b have one width; one bit */
  SHAPE_REDUCE,  /* one bit */
  SHAPE_MUX,     /* a is one bit; b, c and the result have one width */
  SHAPE_CONCAT,  /* as wide as a and b together */
  SHAPE_SLICE,   /* lies inside a */
  SHAPE_EXTEND,  /* at least as wide as a */
} op_shape;

/* X(NAME, name in design.json, arguments, shape, commutes) */
#define NETLIST_OPERATORS(X)                                                                       \
  X(CONST, "const", 0, LEAF, false)       /* see netlist_constant */                               \
  X(INPUT, "input", 0, LEAF, false)       /* inputs[index] */                                      \
  X(STATE, "state", 0, LEAF, false)       /* the present value of states[index] */                 \
  X(SEED, "seed", 0, LEAF, false)         /* the lane's seed, 64 bits */                           \
  X(TIME, "time", 0, LEAF, false)         /* the lane's time in ticks, 64 bits */                  \
  X(READ, "read", 1, READ, false)         /* memories[index][a]; 0 past its depth */               \
  X(NOT, "not", 1, SAME, false)           /* ~a */                                                 \
  X(AND, "and", 2, SAME, true)            /* a & b */                                              \
  X(OR, "or", 2, SAME, true)              /* a | b */                                              \
  X(XOR, "xor", 2, SAME, true)            /* a ^ b */                                              \
  X(ADD, "add", 2, SAME, true)            /* a + b */                                              \
  X(SUB, "sub", 2, SAME, false)           /* a - b */                                              \
  X(MUL, "mul", 2, SAME, true)            /* the low half of a * b */                              \
  X(MULHI, "mulhi", 2, SAME, true)        /* the high half of a * b */                             \
  X(DIVU, "divu", 2, SAME, false)         /* a / b; 0 if b is 0 */                                 \
  X(MODU, "modu", 2, SAME, false)         /* a % b; 0 if b is 0 */                                 \
  X(DIVS, "divs", 2, SAME, false)         /* signed, towards zero, wrapping; 0 if b is 0 */        \
  X(MODS, "mods", 2, SAME, false)         /* signed, with the sign of a; 0 if b is 0 */            \
  X(POW, "pow", 2, SHIFT, false)          /* a to the power of b; 1 if b is 0 */                   \
  X(SHL, "shl", 2, SHIFT, false)          /* a << b; 0 once b reaches the width */                 \
  X(SHR, "shr", 2, SHIFT, false)          /* a >> b; 0 once b reaches the width */                 \
  X(SAR, "sar", 2, SHIFT, false)          /* a >> b, filling with the top bit */                   \
  X(EQ, "eq", 2, COMPARE, true)           /* a == b */                                             \
  X(LTU, "ltu", 2, COMPARE, false)        /* a < b */                                              \
  X(LTS, "lts", 2, COMPARE, false)        /* a < b, signed */                                      \
  X(PARITY, "parity", 1, REDUCE, false)   /* the exclusive or of a's bits */                       \
  X(POPCOUNT, "popcount", 1, SAME, false) /* how many of a's bits are set */                       \
  X(MUX, "mux", 3, MUX, false)            /* a ? b : c */                                          \
  X(CONCAT, "concat", 2, CONCAT, false)   /* {a, b}: a is the high part */                         \
  X(SLICE, "slice", 1, SLICE, false)      /* a[index +: width] */                                  \
  X(ZEXT, "zext", 1, EXTEND, false)       /* a, with zeros above */                                \
  X(SEXT, "sext", 1, EXTEND, false)       /* a, with copies of its top bit above */

typedef enum {
#define X(id, name, arity, shape, commutes) OP_##id,
  NETLIST_OPERATORS(X)
#undef X
      OP_COUNT
} op_code;

typedef struct {
  const char *name;
  uint32_t arity;
  op_shape shape;
  bool commutes;
} op_info;

extern const op_info op_table[OP_COUNT];

#endif
