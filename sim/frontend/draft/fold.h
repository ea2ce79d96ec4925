/* The value of a node of the draft, given those of some others. */
#ifndef TARO_FRONTEND_DRAFT_FOLD_H
#define TARO_FRONTEND_DRAFT_FOLD_H

#include "sim/frontend/draft/lowering.h"

typedef struct folder {
  lowering *l;
  /* What these bits of a variable are: a constant, logic to fold in their place, or NO_NODE. If it
   * is NULL, no variable is known. */
  node_id (*look_up)(const struct folder *f, const variable *v, uint32_t lsb, uint32_t width);
  const void *context;
  struct {
    node_id key, value;
  } * results;
  uint64_t effort; /* the nodes visited so far */
} folder;

void fold_assume(folder *f, node_id id, node_id constant);

/* A constant, or NO_NODE if the value is not known. */
node_id fold_value(folder *f, node_id id);

/* Drops all results and assumptions, and frees their memory. */
void fold_forget(folder *f);

#endif
