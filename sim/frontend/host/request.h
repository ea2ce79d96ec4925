/* `c = $fgetc(fd);` needs the host. It becomes a built-in loop whose first round makes a request,
 * and whose later ones wait for the reply: see netlist/host/calls.h. Other threads stand still
 * meanwhile, so there is never more than one request. */
#ifndef TARO_FRONTEND_HOST_REQUEST_H
#define TARO_FRONTEND_HOST_REQUEST_H

#include "sim/frontend/builtin/builtin_loop.h"
#include "sim/netlist/host/calls.h"

/* Both arrays are stb_ds arrays. */
typedef struct {
  const ast *at;
  call_kind kind;
  const char *text; /* may be NULL */
  int time_unit;
  call_target *targets;
  effect_argument *arguments;
  uint32_t rows; /* of the targets so far */
} request;

/* Returns the target's index. */
uint32_t request_add_target(request *r, target_kind kind, uint32_t width);

/* A target for a variable of this node's type. */
uint32_t request_add_target_for(lowering *l, request *r, const ast *a);

void request_add_argument(request *r, node_id value);

/* Makes the request in the present flow. */
void request_send(lowering *l, const request *r);

/* Makes the call without waiting, in any kind of process. It has no targets. */
void request_notify(lowering *l, const request *r);

/* Of the latest reply: a reply_status, in 32 bits. */
node_id request_status(lowering *l, const request *r);

/* Fails the lane, and stops the process. */
void request_give_up(lowering *l, const ast *at, const char *message);

/* Whether the reply has come. If the lane has ended, this stops the process instead. */
node_id request_is_answered(lowering *l, const request *r);

/* A target, or what lies so many rows after it. `offset` has 32 bits, and may be NO_NODE. */
node_id request_read(lowering *l, const request *r, uint32_t target, node_id offset,
                     uint32_t width);
node_id request_target(lowering *l, const request *r, uint32_t target);

void request_free(request *r);

/* The built-in loop of a call with one reply. `ask` adds the arguments, and `take` does what the
 * reply says. Returns whether that has been done. */
node_id request_loop(lowering *l, builtin_loop *op, request *r,
                     void (*ask)(lowering *l, request *r, ast *a),
                     void (*take)(lowering *l, builtin_loop *op, const request *r, ast *a), ast *a);

/* One round of a call that gives words, whose arguments lack the count of those so far. */
typedef struct {
  node_id has_word; /* whether this round has one */
  node_id index, word;
  node_id is_over;
  node_id value; /* the sum of the replies' values */
} request_words;
request_words request_next_word(lowering *l, builtin_loop *op, request *r);

#endif
