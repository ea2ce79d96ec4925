/* Bounds on the value of an index, by which most selects need no mark. */
#ifndef TARO_FRONTEND_REWRITE_INTERVAL_H
#define TARO_FRONTEND_REWRITE_INTERVAL_H

#include "sim/frontend/rewrite/rules.h"

/* A difference that goes below zero counts as negative, even in unsigned arithmetic. */
typedef struct {
  __int128 least, most;
  bool is_constant; /* it reads only parameters, though its value may not have been worked out */
} interval;

interval interval_of(rewriter *r, const ast *a);

#endif
