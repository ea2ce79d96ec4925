/* A step: a netlist and its binding, scheduled into one parallel assignment that a kernel repeats.
 *
 * Everything that a lane does is logic here: its clocks, random inputs, signature and count of
 * cycles are states, and the window's stimulus, trace and records are memories. Each state has one
 * update, always enabled. Writes come in order, after every read. There are no inputs, outputs or
 * effects, and no regions. A lane takes steps while it is live and its window has room. */
#ifndef TARO_STEP_STEP_H
#define TARO_STEP_STEP_H

#include "sim/base/error.h"
#include "sim/netlist/window.h"

typedef enum {
  STEP_CYCLE,  /* one step is a whole cycle */
  STEP_POINT,  /* one step is a point of time */
  STEP_REGION, /* one step applies one region, since settling could not be bounded */
} step_kind;

typedef enum {
  ROLE_DESIGN,   /* the design's state or memory `index` */
  ROLE_OWN,      /* a state that only the step knows */
  ROLE_SEED,     /* a state given when the lane is loaded */
  ROLE_LIMIT,    /* another */
  ROLE_TIME,     /* the tick of the lane's last point */
  ROLE_REPORT,   /* a state shown from row `index` of the report; REPORT_ENDED is held inverted */
  ROLE_STIMULUS, /* a buffer of the window, as a memory */
  ROLE_TRACE,
  ROLE_RECORDS,
} role_kind;

/* What a state or a memory of the step stands for. */
typedef struct {
  role_kind kind;
  uint32_t index;
  uint32_t limb; /* which limb of that it starts with */
  bool observed; /* the host reads it, so it is kept whole */
  bool paged;    /* a memory that is held only in the pages that are written */
} role;

/* A state with an `initial` always starts with it. One without starts with what is loaded. */
typedef struct {
  netlist *logic;
  role *state_roles, *memory_roles; /* stb_ds arrays, one entry for each */
  step_kind kind;
  const char *why;      /* for that kind */
  uint32_t record_rows; /* the most that one step writes */
} step;

/* Schedules, splits and optimises. The result is as step_split leaves it. See
 * backend_request for `dense_words`. */
step *step_build(const netlist *design, const binding *b, uint32_t dense_words, taro_error *error);

/* The passes. Each makes a new step. */
step *step_schedule(const netlist *design, const binding *b);
step *step_optimise(const step *s);

/* Leaves no state, memory or node wider than 32 bits, but for routines: an OP_MUL, OP_DIVU,
 * OP_MODU or OP_POW on whole limbs, which only slices use. Each argument of a routine, and an
 * address in a paged memory, is a limb, or the concatenation of a limb and the lower ones. Leaves
 * no signed division, no OP_MULHI below 32 bits, and no address past a dense memory's depth. */
step *step_split(const step *s);

static inline bool step_is_routine(const node *x) {
  return x->width > 32 && x->op != OP_CONCAT;
}

/* An empty step with the kind, the reason and the record rows of `like`, if that is not NULL. */
step *step_create(const step *like);
void step_destroy(step *s);

/* Adds a state that holds its value, and returns its node. updates[i] belongs to states[i]. */
node_id step_add_state(step *s, const char *name, uint32_t width, node_id initial, role r);
void step_set_next(step *s, node_id state_node, node_id value);
uint32_t step_add_memory(step *s, const memory *m, role r);

static inline bool role_is_buffer(role r) {
  return r.kind == ROLE_STIMULUS || r.kind == ROLE_TRACE || r.kind == ROLE_RECORDS;
}

/* Asserts what step_split promises. */
void step_verify(const step *s);

#endif
