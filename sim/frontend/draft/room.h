/* What the sources leave unbounded has a fixed size in the netlist: its *room*. A lane that
 * outgrows one ends, and is run again in a design that is imported with more. */
#ifndef TARO_FRONTEND_DRAFT_ROOM_H
#define TARO_FRONTEND_DRAFT_ROOM_H

#include "sim/frontend/draft/lowering.h"

typedef enum { ROOM_STRING, ROOM_QUEUE, ROOM_FORK, ROOM_OBJECTS, ROOM_CALLS } room_kind;

typedef struct {
  room_kind kind;
  const char *name; /* the same in every import of the design, such as a queue's path */
  uint64_t size;
} room;

/* Its size is `usual`, unless the import asks for more. */
room room_find(lowering *l, room_kind kind, const char *name, uint64_t usual);

/* Ends the lane if the flow gets here while `outgrown` is 1. */
void room_require(lowering *l, const room *r, node_id outgrown, const ast *at);

#endif
