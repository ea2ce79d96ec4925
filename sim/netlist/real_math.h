/* The C library's functions of reals, which procedures may call. */
#ifndef TARO_NETLIST_REAL_MATH_H
#define TARO_NETLIST_REAL_MATH_H

/* Their numbers are part of design.json. Those from MATH_ATAN2 on take two operands. */
typedef enum {
  MATH_LOG,
  MATH_LOG10,
  MATH_EXP,
  MATH_SIN,
  MATH_COS,
  MATH_TAN,
  MATH_ASIN,
  MATH_ACOS,
  MATH_ATAN,
  MATH_SINH,
  MATH_COSH,
  MATH_TANH,
  MATH_ASINH,
  MATH_ACOSH,
  MATH_ATANH,
  MATH_ATAN2,
  MATH_HYPOT,
  MATH_POW,
  MATH_COUNT
} math_function;

double math_apply(math_function f, double x, double y);

#endif
