/* The slots of one shape's objects. If their number has a small bound, each `new` has its own.
 * Otherwise they come from a pool, and a collector gives back those that nothing refers to. */
#ifndef TARO_FRONTEND_OBJECTS_POOL_H
#define TARO_FRONTEND_OBJECTS_POOL_H

#include "sim/frontend/objects/expansion.h"

/* A pool's slots lie in *rows* of 32, and slot 0 is null. */
enum { ROW_BITS = 5, ROW_SLOTS = 1 << ROW_BITS };

typedef struct pool {
  shape_id shape;
  const char *name;
  uint32_t slots;
  slot_kind kind;
  /* The rest is for SLOT_FROM_ZERO. */
  room room;
  variable *used;       /* the slots that were alive at the last collection, or new since */
  variable *row, *free; /* the row from which slots are taken, and those that it has left */
  variable *rows, *frees, *listed;  /* a stack of such rows, which the collector fills */
  variable *reached;                /* the rows from here on have never been used */
  variable *marks, *stack, *height; /* the collector's own */
  uint32_t group;                   /* pools that refer to each other are collected together */
} pool;

/* Gives a pool to each shape that has objects or members. */
void pools_add(expansion *x);

/* Returns the handle of the new object. */
ast *emit_slot_taken(expansion *x, const pool *p, allocation *made);

/* The member's storage, at the handle's slot. */
ast *make_stored_member(expansion *x, const pool *p, const shape_part *member, ast *handle);

#endif
