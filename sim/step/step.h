/* A step: a netlist and its binding, scheduled into one parallel assignment that a kernel repeats.
 *
 * Everything that a lane does is logic here: its clocks, random inputs, signature and count of
 * cycles are states, and the window's stimulus, trace and records are memories. Each state has one
 * update, always enabled. Writes come in order, after every read. There are no inputs or effects. A
 * lane takes steps while it is live and its window has room.
 *
 * A *variant* is one set of updates and writes. A design with one clock and no delays usually needs
 * only one, which is a whole cycle. Any other is scheduled by trigger: see domains.h. Each lane
 * then *wants* one variant at a time, and the others leave it as it is. A tile runs the first
 * variant that one of its lanes wants. A lane that wants none waits at the rise of the main clock,
 * and once all do, they take VARIANT_CYCLE together. */
#ifndef TARO_STEP_STEP_H
#define TARO_STEP_STEP_H

#include "sim/base/error.h"
#include "sim/netlist/window.h"

enum { MOST_VARIANTS = 11, CAUSE_BITS = 6, KEPT_CAUSES = 5 };

/* In the order in which a step has them. */
typedef enum {
  VARIANT_EVENTS, /* the small domains, up to the end of a time step or a trigger that it lacks */
  VARIANT_DOMAIN, /* the same, starting with large domains of one region */
  VARIANT_WHOLE,  /* one delta cycle of the whole design: for resets, and whatever no other has */
  VARIANT_SAMPLE, /* completes the coverage, where the only other variant is a whole cycle. It acts
                     in every lane, after a cycle that wants it and after the last of a run */
  VARIANT_CYCLE,  /* what the main clock's rise sets off. It acts in every lane */
} variant_kind;

typedef struct {
  variant_kind kind;
  region first; /* that it applies */
} step_variant;

/* A domain, as `taro-sim info` lists it. */
typedef struct {
  const char *name;
  location at;
  uint32_t size;    /* in operations on 32 bits */
  uint32_t variant; /* that it mostly runs in */
  uint32_t cause;   /* its number in ROLE_CAUSES, or 0 */
  bool is_clock;    /* the rise of one of the binding's clocks, which could be the main one */
} step_domain;

typedef enum {
  ROLE_DESIGN, /* the design's state or memory `index` */
  ROLE_OWN,    /* a state that only the step knows */
  ROLE_SEED,   /* the lane's seed, which is given when it is loaded */
  ROLE_LIMIT,  /* its limit of cycles, likewise */
  ROLE_PROBED, /* binding.probed_cycles, which is a state so that one kernel serves for any */
  ROLE_TIME,   /* the tick of the lane's last point */
  ROLE_WINDOW, /* the present window's last cycle, from 0; the kernel's frame sets it */
  ROLE_WANTS,  /* whether the lane wants variant `index` */
  ROLE_ASKS,   /* the lane waits for a reply, and is not live until the frame gives it that */
  ROLE_READ, /* 1 plus the rows of records from that request on, if a cursor may serve it. The frame
                clears it */
  ROLE_CAUSES,   /* the domain that came first in each of the lane's last few VARIANT_EVENTS */
  ROLE_REPORT,   /* a state shown from row `index` of the report; REPORT_ENDED is held inverted */
  ROLE_PACKED,   /* a memory whose words hold those of several, from `index` on: see pack.c */
  ROLE_CURSORS,  /* a memory: see cursors.h */
  ROLE_STIMULUS, /* a buffer of the window, as a memory */
  ROLE_TRACE,
  ROLE_RECORDS,
} role_kind;

/* What a state or a memory of the step stands for. */
typedef struct {
  role_kind kind;
  uint32_t index;
  uint32_t limb;   /* the first limb that it holds of the unsplit value */
  bool observed;   /* the host reads it, so it is kept whole */
  bool exposed;    /* an observed memory that the host may also write, between windows */
  bool replies;    /* the exposed memory of ORIGIN_REPLY, in a step that has ROLE_ASKS */
  bool varies;     /* a memory that lanes start with different contents in */
  bool paged;      /* a memory that is held only in the pages that are written */
  bool rare;       /* its next value is seldom 1, so logic that only then matters gets a branch */
  bool covers;     /* a row of coverage, which the design's logic never reads; or a cover_table */
  bool parked;     /* one that the word form's plan keeps out of the registers */
  bool probed;     /* the records, where every time step writes probes to them */
  bool incidental; /* see binding.incidental_states */
  /* Of a design's memory. If `packed_in` is not 0, its words lie in those of that memory, from bit
   * `lsb` up, and only the host still uses it. */
  uint32_t packed_in, lsb;
} role;

/* A state with an `initial` always starts with it. One without starts with what is loaded. */
typedef struct {
  netlist *logic;
  role *state_roles, *memory_roles; /* stb_ds arrays, one entry for each */
  step_variant variants[MOST_VARIANTS];
  uint32_t variant_count;
  uint32_t busiest;     /* the variant that is expected to take the most time */
  step_domain *domains; /* an stb_ds array, from the smallest; empty if one variant is all */
  uint32_t record_rows; /* the most that one step writes */
} step;

/* Each is 0, unless a test wants a large design's treatment for a small one. */
typedef struct {
  uint32_t dense_words; /* a memory with more 32-bit words is paged */
  uint32_t small_size;  /* a domain with more operations is large */
} step_limits;

/* Schedules, splits and optimises. The result is as step_split leaves it. */
step *step_build(const netlist *design, const binding *b, step_limits limits);

/* The passes. Each makes a new step. */
step *step_schedule(const netlist *design, const binding *b, uint32_t small_size);
step *step_optimise(const step *s);

/* Leaves no state, memory or node wider than 32 bits, but for *wide operations*, which the kernel
 * calls as functions: an OP_MUL, OP_DIVU, OP_MODU or OP_POW on whole limbs, which only slices use.
 * Each argument of a wide operation, and an address in a paged memory, is a limb, or the
 * concatenation of a limb and the lower ones. Leaves no signed division, no OP_MULHI below 32 bits,
 * and no address past a dense memory's depth. */
step *step_split(const step *from);

/* The last pass. It keeps what step_split promises. */
step *step_pack(const step *from);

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

/* The memory with role.replies, or NO_INDEX. */
uint32_t step_find_replies(const step *s);

bool step_has_cursors(const step *s);

/* An empty step with the variants, domains and record rows of `like`, or else with one
 * VARIANT_CYCLE. */
step *step_create(const step *like);
void step_destroy(step *s);

/* Adds a state that holds its value, and returns its node. */
node_id step_add_state(step *s, const char *name, uint32_t width, node_id initial, role r);
void step_set_next(step *s, uint32_t variant, node_id state_node, node_id value);
uint32_t step_add_memory(step *s, const memory *m, role r);

static inline node_id step_next(const step *s, uint32_t variant, uint32_t state_index) {
  return s->logic->updates[state_index * s->variant_count + variant].value;
}

/* Whether the variant leaves the state as it is. */
static inline bool step_holds(const step *s, uint32_t variant, uint32_t state_index) {
  const node *next = &s->logic->nodes[step_next(s, variant, state_index)];
  return next->op == OP_STATE && next->index == state_index;
}

/* How many variants a lane can want: all but VARIANT_CYCLE. */
static inline uint32_t step_wanted_count(const step *s) {
  return s->variant_count - (s->variants[s->variant_count - 1].kind == VARIANT_CYCLE);
}

static inline bool step_has_sample(const step *s) {
  return s->variants[0].kind == VARIANT_SAMPLE;
}

static inline bool step_is_by_trigger(const step *s) {
  return s->variant_count > 1 && !step_has_sample(s);
}

/* Whether the variant seldom runs, so that it should take no room from the others. */
static inline bool step_is_rare(const step *s, uint32_t variant) {
  return s->variants[variant].kind == VARIANT_WHOLE || s->variants[variant].kind == VARIANT_SAMPLE;
}

/* Whether it happens in most steps of its variant, so that a branch around its data would only
 * cost. */
static inline bool step_mostly_writes(const step *s, const memory_write *w) {
  return s->memory_roles[w->memory].probed && s->variants[w->variant].kind == VARIANT_CYCLE;
}

static inline bool role_is_buffer(role r) {
  return r.kind == ROLE_STIMULUS || r.kind == ROLE_TRACE || r.kind == ROLE_RECORDS;
}

#endif
