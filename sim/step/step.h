/* A step: a netlist and its binding, scheduled into one parallel assignment that a kernel repeats.
 *
 * Everything that a lane does is logic here: its clocks, random inputs, signature and count of
 * cycles are states, and the window's stimulus, trace and records are memories. Each state has one
 * update, always enabled. Writes come in order, after every read. There are no inputs or effects. A
 * lane takes steps while it is live and its window has room.
 *
 * A *variant* is one set of updates and writes. The general one is always right. A step that is
 * less than a cycle may also have a shortcut, which does a whole cycle at once by speculation, and
 * is right only if the logic's one output is set. */
#ifndef TARO_STEP_STEP_H
#define TARO_STEP_STEP_H

#include "sim/base/error.h"
#include "sim/netlist/window.h"

typedef enum {
  STEP_CYCLE,  /* one step is a whole cycle */
  STEP_POINT,  /* one step is a time step */
  STEP_REGION, /* one step is a delta cycle, since their number could not be bounded */
} step_kind;

typedef enum { VARIANT_GENERAL, VARIANT_SHORTCUT } step_variant;

typedef enum {
  ROLE_DESIGN,   /* the design's state or memory `index` */
  ROLE_OWN,      /* a state that only the step knows */
  ROLE_SEED,     /* the lane's seed, which is given when it is loaded */
  ROLE_LIMIT,    /* its limit of cycles, likewise */
  ROLE_TIME,     /* the tick of the lane's last point */
  ROLE_FRESH,    /* whether the lane is at the start of a cycle, where a shortcut can be taken */
  ROLE_REPORT,   /* a state shown from row `index` of the report; REPORT_ENDED is held inverted */
  ROLE_STIMULUS, /* a buffer of the window, as a memory */
  ROLE_TRACE,
  ROLE_RECORDS,
} role_kind;

/* What a state or a memory of the step stands for. */
typedef struct {
  role_kind kind;
  uint32_t index;
  uint32_t limb; /* the first limb that it holds of the unsplit value */
  bool observed; /* the host reads it, so it is kept whole */
  bool exposed;  /* an observed memory that the host may also write, between windows */
  bool varies;   /* a memory that lanes start with different contents in */
  bool paged;    /* a memory that is held only in the pages that are written */
  bool rare;     /* its next value is seldom 1, so logic that only then matters gets a branch */
} role;

/* A state with an `initial` always starts with it. One without starts with what is loaded. */
typedef struct {
  netlist *logic;
  role *state_roles, *memory_roles; /* stb_ds arrays, one entry for each */
  uint32_t variants;                /* 2 with a shortcut, else 1 */
  step_kind kind;
  const char *why;      /* the reason for that kind, which `taro-sim info` prints */
  uint32_t record_rows; /* the most that one step writes */
} step;

/* Schedules, splits and optimises. The result is as step_split leaves it. See
 * backend_request for `dense_words`. */
step *step_build(const netlist *design, const binding *b, uint32_t dense_words);

/* The passes. Each makes a new step. */
step *step_schedule(const netlist *design, const binding *b);
step *step_optimise(const step *s);

/* Leaves no state, memory or node wider than 32 bits, but for *wide operations*, which the kernel
 * calls as functions: an OP_MUL, OP_DIVU, OP_MODU or OP_POW on whole limbs, which only slices use.
 * Each argument of a wide operation, and an address in a paged memory, is a limb, or the
 * concatenation of a limb and the lower ones. Leaves no signed division, no OP_MULHI below 32 bits,
 * and no address past a dense memory's depth. */
step *step_split(const step *from);

static inline bool step_is_wide_op(const node *x) {
  return x->width > 32 && x->op != OP_CONCAT;
}

static inline bool step_slices_wide_op(const netlist *n, node_id id) {
  return n->nodes[id].op == OP_SLICE && step_is_wide_op(&n->nodes[n->nodes[id].args[0]]);
}

/* These fill an stb_ds array with what a node or a write uses. The concatenations that list limbs
 * are looked through. */
void step_operands(const netlist *n, node_id id, node_id **operands);
void step_write_operands(const netlist *n, const memory_write *w, node_id **operands);

/* The first state with this role, which must exist. */
uint32_t step_find_state(const step *s, role_kind kind, uint32_t index);

/* An empty step with the variants, kind, reason and record rows of `like`, if that is not NULL. */
step *step_create(const step *like);
void step_destroy(step *s);

/* Adds a state that holds its value, and returns its node. */
node_id step_add_state(step *s, const char *name, uint32_t width, node_id initial, role r);
void step_set_next(step *s, step_variant variant, node_id state_node, node_id value);
uint32_t step_add_memory(step *s, const memory *m, role r);

static inline node_id step_next(const step *s, step_variant variant, uint32_t state_index) {
  return s->logic->updates[state_index * s->variants + variant].value;
}

/* Whether the shortcut may be taken; NO_NODE if there is none. */
static inline node_id step_shortcut_holds(const step *s) {
  return s->variants > 1 ? s->logic->outputs[0].value : NO_NODE;
}
void step_set_shortcut_holds(step *s, node_id holds);

static inline bool role_is_buffer(role r) {
  return r.kind == ROLE_STIMULUS || r.kind == ROLE_TRACE || r.kind == ROLE_RECORDS;
}

#endif
