/* Hashing of long values, as logic. Unlike that of mix.h, no result that users store depends on it.
 */
#ifndef TARO_FRONTEND_BUILTIN_DIGEST_H
#define TARO_FRONTEND_BUILTIN_DIGEST_H

#include "sim/frontend/draft/lowering.h"

enum { DIGEST_WIDTH = 128 };

/* A permutation of the 32-bit words. */
node_id digest_word(lowering *l, node_id word);

/* DIGEST_WIDTH bits, each of which depends on every bit of the value. */
node_id digest_value(lowering *l, node_id value);

#endif
