/* Classes, virtual interfaces and nested containers. This pass rewrites the tree until it has none:
 * each call of a method is inlined, and each member becomes an array that handles index.
 *
 *     p = new; p.x = 1;        p = <a free slot>; packet.x[SLOT(p)] = 0; packet.x[SLOT(p)] = 1;
 *
 * SLOT    the index of the handle `exprp`. It fails the lane if that is null.
 * DEMAND  fails the lane unless `condp` holds, with its name as the message, or for a room. */
#ifndef TARO_FRONTEND_OBJECTS_OBJECTS_H
#define TARO_FRONTEND_OBJECTS_OBJECTS_H

#include "sim/frontend/draft/room.h"

/* Whether the tree needs this pass, and so the types that only a text dump has. */
bool objects_are_used(const tree *t);

/* Before any type is looked up. Sets lowering.objects, if the pass is needed and can run. */
void objects_find(lowering *l, tree *t);

/* Rewrites the processes, which are an stb_ds array. */
void objects_expand(lowering *l, ast ***processes);
void objects_free(lowering *l);

/* Of a WAIT in a method of a mailbox or a semaphore, a number that it shares with those that may
 * wait for the same one in the same direction. Of any other node, 0. Only a semaphore's has an
 * `exprp`, which is its handle. */
uint32_t objects_waiting_line(lowering *l, const ast *a);

/* collector.c. Once the other processes are surveyed. */
void objects_survey_collectors(lowering *l);

/* Once the branches of forks have their variables. Returns the processes that reclaim objects, in
 * an stb_ds array for the caller to free. */
ast **objects_complete_collectors(lowering *l);

/* slot.c */

#define NULL_MESSAGE "a null handle is used"

/* A SLOT's `variable_id`. With FLAG_THIS, it makes no check. */
typedef enum { SLOT_ONLY, SLOT_FROM_ONE, SLOT_FROM_ZERO } slot_kind;

static inline bool slot_is_fixed(const ast *a) {
  return a->variable_id == SLOT_ONLY;
}

/* Whether an expression that is waited on uses a null handle, as things stand. */
node_id objects_meets_null(lowering *l, ast *a);

node_id evaluate_slot(lowering *l, ast *a);
void execute_demand(lowering *l, ast *s);

/* Returns the `variable_id` of a DEMAND for this room. */
uint32_t objects_add_room(lowering *l, room r);

#endif
