/* What each operator computes, on GMP's integers. Generated code shares none of this. */
#ifndef TARO_NETLIST_EVALUATE_H
#define TARO_NETLIST_EVALUATE_H

#include <gmp.h>

#include "sim/netlist/netlist.h"

/* The value of `x`, which is neither a leaf nor a read, from its arguments' values. `result` must
 * not be one of them. */
void evaluate_operator(const netlist *n, const node *x, mpz_ptr result, const mpz_srcptr args[3]);

void evaluate_from_limbs(mpz_ptr value, const uint32_t *limbs, uint32_t width);
void evaluate_to_limbs(uint32_t *limbs, uint32_t width, mpz_srcptr value);

#endif
