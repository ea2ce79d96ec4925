/* Assignments, and writes that wait for a later region or time. */
#ifndef TARO_FRONTEND_EXECUTE_ASSIGN_H
#define TARO_FRONTEND_EXECUTE_ASSIGN_H

#include "sim/frontend/execute/floating.h"
#include "sim/frontend/execute/place.h"

/* A process that would make more memory writes than this at once makes them in a run-time loop. */
enum { MOST_UNROLLED_WRITES = 1024 };

/* Whether the statement fills or copies an array of more than MOST_UNROLLED_WRITES elements. */
bool assign_is_long(lowering *l, const ast *s);

/* The one constant that fills every element, as in `'{default: 0}`, or NULL. Verilator may have
 * written it out for each. */
ast *assign_filling(lowering *l, ast *source);

void execute_assignment(lowering *l, ast *s);

/* Blocking assignments to whatever may stand to the left of `=`. */
void assign_value(lowering *l, ast *target, node_id value);
void assign_driven(lowering *l, ast *target, driven_value driven);
void assign_expression(lowering *l, ast *target, ast *source);

/* What a write waits for. With neither, it is made at the present time. */
typedef struct {
  node_id time;
  const ast *event; /* a SENTREE */
  uint64_t ticks;   /* from now to `time`, if that is a constant; otherwise 0 */
  int unit;         /* in which the delay is written */
} postponement;

/* Makes a write in REGION_NBA. */
void posting_add(lowering *l, const ast *site, const place *p, node_id value, postponement until);

/* Whether so many statements of the process would post that their pending writes must share. */
bool posting_is_frequent(lowering *l, const ast *process);

/* Call it once all the flows of a thread have met. */
void posting_empty_stages(lowering *l);

/* Lowers the delayed writes, once every process is lowered. */
void posting_lower_all(lowering *l);

#endif
