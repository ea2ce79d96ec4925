/* What the sized tree and the listing say of a select, such as `m[i]` or `v[i +: 8]`. */
#ifndef TARO_FRONTEND_REWRITE_SELECTS_H
#define TARO_FRONTEND_REWRITE_SELECTS_H

#include "sim/frontend/rewrite/interval.h"

/* What one pair of brackets selects from. */
typedef struct {
  int32_t left, right;
  uint32_t bits; /* of an element, in a packed range */
} dimension;

/* False for any node but a select whose token is its opening bracket. */
bool select_dimension(const rewriter *r, const site *x, dimension *d);

/* The distance from the start of the range: in bits in a vector, and in elements in an array. */
typedef struct {
  interval values; /* before any cut */
  __int128 most;   /* at which the select still lies inside */
  bool is_cut;     /* to the bits that the range needs */
  bool is_literal; /* Verilator has already worked it out, and cut it */
} select_offset;

select_offset select_offset_of(rewriter *r, const ast *a, dimension d);

/* The `:`, `+:` or `-:` between the brackets, or else the closing bracket. */
token_id select_separator(const listing *s, token_id open);

/* By token: whether Verilator warns that a constant select there lies outside its range. */
bool *select_find_warned(rewriter *r);

#endif
