#include "sim/netlist/real_math.h"

#include <math.h>

double math_apply(math_function f, double x, double y) {
  static double (*const unary[MATH_ATAN2])(double) = {
      log, log10, exp, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh};
  if (f < MATH_ATAN2)
    return unary[f](x);
  return (f == MATH_ATAN2 ? atan2 : f == MATH_HYPOT ? hypot : pow)(x, y);
}
