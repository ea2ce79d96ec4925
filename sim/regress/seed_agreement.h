/* Under --init random, seeds that have the same stimulus must agree, or something is used before it
 * is reset. */
#ifndef TARO_REGRESS_SEED_AGREEMENT_H
#define TARO_REGRESS_SEED_AGREEMENT_H

#include "sim/regress/regression.h"

/* Notes whether they do. */
void seed_agreement_note(const regression *r);

#endif
