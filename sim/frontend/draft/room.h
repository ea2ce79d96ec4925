/* The sizes of rooms, and the effects that end a lane which outgrows one. */
#ifndef TARO_FRONTEND_DRAFT_ROOM_H
#define TARO_FRONTEND_DRAFT_ROOM_H

#include "sim/frontend/draft/lowering.h"

typedef struct room room;

/* Its size is `usual`, unless the import asks for more. `name` must last for the lowering. */
room room_find(lowering *l, room_kind kind, const char *name, uint64_t usual);

/* All strings share one. */
room room_of_strings(lowering *l);

/* Lists it in the design, so that the host can end a lane that outgrows it. Returns its
 * effect.room.
 */
uint32_t room_declare(lowering *l, const room *r);

/* Ends the lane if the flow gets here while `outgrown` is 1. */
void room_require(lowering *l, const room *r, node_id outgrown, const ast *at);

#endif
