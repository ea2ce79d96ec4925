/* What the phases of the lowering share.
 *
 * Each process is executed symbolically into a *draft* netlist. There a variable is a
 * *placeholder*: a state that stands for its value, since what drives it is not known yet. Each
 * process leaves *drivers* on the variables that it writes. Then each variable is *defined* from
 * its drivers: `assign y = a & b` makes y plain logic, and `always @(posedge clk) q <= d` makes q a
 * real state. Last, the draft is *resolved*: copied into the design's netlist, with each
 * placeholder replaced by its definition. */
#ifndef TARO_FRONTEND_DRAFT_LOWERING_H
#define TARO_FRONTEND_DRAFT_LOWERING_H

#include <stdio.h>

#include "sim/dpi/survey.h"
#include "sim/frontend/tree/type.h"
#include "sim/netlist/build.h"
#include "sim/netlist/file/design.h"

/* Bits of a variable that a process may have assigned. `if (c) v[3:0] = x;` gives the patch {0, 4,
 * c, x, c ? x : v[3:0]}. */
typedef struct {
  uint32_t lsb, width;
  node_id enable; /* whether it did */
  node_id value;  /* what it assigned; anything while `enable` is 0 */
  node_id held;   /* `value`, or else what the bits were before */
} patch;

/* Sorted and disjoint, and never changed once made. NULL is the empty list. */
typedef struct {
  uint32_t count;
  patch items[];
} patch_list;

typedef enum {
  DRIVER_LOGIC,       /* a combinational process */
  DRIVER_ACTIVE,      /* `=` in a process that waits */
  DRIVER_BLOCKING,    /* `=` in an edge-triggered process */
  DRIVER_POSTED,      /* `<=` with a delay */
  DRIVER_DEFERRED,    /* `<=` in a process that waits */
  DRIVER_NONBLOCKING, /* `<=` in an edge-triggered process */
  DRIVER_EARLY,       /* `<=` of a delayed flop, which is made at the edge: see delayed_flop.h */
  DRIVER_LATE_RESET, /* the constant that such a flop's asynchronous reset writes after the delay */
  DRIVER_SETTLE,     /* a counter that the lowering adds, which steps in REGION_SETTLE */
  DRIVER_PROCEDURE,  /* set-up or a final block: it only keeps its bits in a state of their own */
} driver_kind;

typedef struct {
  driver_kind kind;
  node_id trigger; /* whether the process runs */
  patch patch;
} driver;

/* One `force`, or one procedural `assign`. */
typedef struct {
  ast *statement;
  ast *target;     /* all of its left side, or one part of a concatenation */
  uint32_t offset; /* of that part */
  uint32_t lsb, width;
  struct variable *mask; /* the bits that it holds at present */
  bool evaluating;
} force_site;

/* How the processes use a variable. */
typedef struct {
  const ast *last_writer;
  uint32_t writers;          /* processes */
  uint32_t run_time_writers; /* those that are not set-up alone */
  uint32_t references;
  uint64_t fixed_writes; /* at run time; one in a loop counts as many */
  bool blocking;         /* written with `=` at run time */
  const char *delay;     /* the literal after the `#` of its last `<=`, or "" */
  bool mixes_delays;     /* its `<=` may differ in their delays */
  bool whole;            /* a built-in loop such as $readmem walks it, so it must be a memory */
  bool pulses;           /* it may glitch, between one application of REGION_NBA and the next */
  bool sensed;           /* something waits on it, directly or through combinational logic */

  bool set_in_final, shifts, read, combinational, dynamic_write, dynamic_read, counts_loop;
} usage;

/* The delayed flops of one clock edge, its gated copies included, and one delay. */
typedef struct flop_group {
  struct flop_group *next; /* of the same edge */
  const ast *at;
  uint64_t ticks;
  node_id edge;
  node_id starts;        /* at the edge: whether any of them is assigned */
  node_id ends;          /* whether the delay ends now */
  struct variable *busy; /* 1 from the edge until the delay has ended */
  struct variable *due;
  struct delayed_reset *resets;
} flop_group;

/* An edge of a gated clock that has delayed flops, and that of the clock before the gates. */
typedef struct {
  node_id key, value;
} gated_edge;

typedef struct variable {
  const char *name; /* hierarchical */
  const type *type;
  const ast *declaration; /* NULL for one that the lowering adds, which starts at zero */
  const ast *scoped;      /* its VARSCOPE, or NULL */
  location at;
  origin_kind origin; /* of its states or its memory */
  uint32_t index;
  uint32_t shape;  /* see objects/shapes.h */
  uint32_t width;  /* of the whole, or of a word of its memory */
  uint32_t memory; /* NO_INDEX unless it is one */
  node_id placeholder;
  usage usage;
  const ast *assigned_by;    /* the latest edge-triggered process so far that assigns it */
  struct variable *original; /* in a copy of a fork's branch: the variable that it copies */
  struct container *container;
  struct write_log *write_log;
  struct delay_line *delay_line;
  struct posting_pool *pools;        /* see posting.c */
  struct delayed_copy *delayed_copy; /* see shared_delay.c */
  struct variable *posts;            /* counts the delta cycles in which a write to it was posted */
  struct postponed *postponed; /* of the flag by which Verilator calls a $strobe or $monitor */
  struct variable *floats;     /* the bits that hold z: see floating.h */
  ast *sampled;                /* of a clocking block's queue: the skewed input that it samples */
  struct variable *version;    /* of a memory that a process waits on: it counts the writes */
  struct variable *twin;       /* each of a delayed flop and its twin names the other */
  uint64_t delay;              /* of a twin, in ticks; 0 for any other */
  flop_group *flops;           /* of a delayed flop */
  force_site *forces;          /* stb_ds */
  const struct tap *taps;      /* see taps.h */
  driver *drivers;             /* stb_ds, in the order in which they act */

  const patch_list *earlier;  /* what earlier processes of the present region assigned with `=` */
  const patch_list *declared; /* constants from its declaration */
  const patch_list *start;    /* constants from its declaration and from initial blocks */
  bool is_template;           /* it needs storage only if it is used, as a method's local is not */
  bool is_member;             /* it has an element for each object */
  bool in_setup;              /* set-up uses it, so later constants cannot be folded into `start` */
  node_id follows;            /* of an edge's `before`: the signal whose first value it takes */

  const patch_list *definition; /* covers every bit */
  uint32_t *cells;              /* for each patch of the definition, its state or NO_INDEX */
} variable;

/* Whether what is read of it may differ from what was assigned. */
static inline bool is_overlaid(const variable *v) {
  return v->forces || v->taps;
}

/* A signal of the draft shows the variable from bit `first` up. */
typedef struct {
  uint32_t signal;
  const variable *variable;
  uint32_t first;
} signal_home;

/* What a state of the draft stands for. */
typedef struct {
  variable *owner;
  bool is_placeholder; /* if not, it is a real state, and the rest applies */
  node_id declared;    /* what it holds before any initial block, if that is a known constant */
  node_id enable[REGION_COUNT], value[REGION_COUNT];
} draft_state;

/* Values that are made once for a node of the tree, or for a node of the draft. */
typedef struct {
  struct memo_key {
    uint64_t kind, key;
  } key;
  void *value;
} memo;

typedef struct {
  const tree *tree;
  FILE *notes;                  /* may be NULL */
  const harness_survey *survey; /* these two are NULL unless a harness drives the design */
  struct lowered_harness *harness;
  struct expansion *objects; /* NULL unless the design has any: see objects.h */
  type_table types;
  arena arena;    /* lasts for the lowering */
  arena scratch;  /* lasts for one process */
  design *design; /* which gets `result` */
  netlist *draft, *result;
  draft_state *states; /* beside draft->states */
  variable **variables;
  memo *memos;
  const char **paths; /* by ast.file, in the result's arena */
  struct refusal *refusals;
  struct source_file *sources;
  struct prover *prover;
  struct execution *run; /* the current process */
  uint64_t executions;   /* begun so far */
  struct thread **threads;
  struct posting **postings;
  struct shared_delay **shared_delays;
  struct waiting_line *waiting_lines;
  bool stops_threads; /* some thread disables another */
  flop_group **flop_groups;
  signal_home *signal_homes;
  gated_edge *gated_edges; /* an stb_ds map */
  struct generated_clock *clocks;
  uint32_t delayed_nbas; /* the statements with `<= #d` */
  struct postponed **postponed;
  uint32_t strobe_queue;            /* a memory, which is made with GLOBAL_STROBE_TAIL */
  struct written_file *file_writes; /* see file_order.c */
  variable *replies;                /* owns `reply_memory`; NULL until there is a request */
  uint32_t reply_memory;
  struct watched *first_values, *own_changes; /* see sensitivity.c */
  memory_write *earlier_writes; /* made with `=` by earlier processes of the present region */
  memory_write *later_writes;   /* made with `<=`; they land after all those with `=` */
  uint32_t settled;             /* above 0 while reads ignore the earlier processes */
  uint32_t unchecked;           /* above 0 while a null handle is no fault */
  bool unsampled;               /* while set, $sampled gives the present value */
  node_id *input_starts;        /* by input: what a generated clock was declared as, or NO_NODE */
  const ast *reader;            /* the current edge-triggered process: see sees_earlier */
  variable **memory_owners;     /* beside draft->memories */
  node_id *arrivals;            /* for each delayed wire: its delay if that ends now, or else 0 */
  node_id *wakes;               /* times at which something is due, or all ones */
  const struct frame *frame;    /* the variables of the current copy of a fork's branch, or NULL */
  uint32_t frame_count;
  node_id looping;       /* some thread lowered so far is inside a zero-time loop */
  node_id stops_at_head; /* one of them will be after this delta cycle */
  node_id rearranging;   /* see GLOBAL_REARRANGING */
  node_id defers;        /* some thread is making an NBA */
  node_id busy;          /* REGION_NBA has a process to run */
  node_id zero, one;
  uint32_t *stops;        /* stb_ds: the jumps after each $finish of the current procedure */
  variable *stopped;      /* 1 if one of those was taken; NULL if there are none */
  variable *selector;     /* which marked mutant acts; NULL if there are none */
  const ast *procedure;   /* the initial or final block whose statements the host will run */
  const ast *time_format; /* the last $timeformat, or NULL */
  bool has_threads, has_assert_control, has_channels, in_final, in_thread, keeps_finish, keeps_stop;
} lowering;

/* What a memo holds, and what its key is. */
typedef enum {
  MEMO_EDGE,        /* the `before` variable of a signal, a region and an edge */
  MEMO_SORTED_KEYS, /* by a variable of the search: the index of its memory */
  MEMO_SITE,        /* see variable_for_site */
  MEMO_DRAW,        /* the count of draws of a place in the source */
  MEMO_GLOBAL,      /* see variable_global */
  MEMO_SAMPLE,      /* the sampled value of a signal */
  MEMO_PLUSARG,     /* the plusarg_result of a call */
  MEMO_TEXT,        /* the variable that has the text of a $sformatf from the host */
  MEMO_SEEDED,      /* whether a process calls $urandom(seed) */
  MEMO_TEMPORARY,   /* a procedure's temporary, by its number and width */
  MEMO_NOTE,        /* whether a note has been shown */
  MEMO_LIST,        /* the file_list of a $readmem */
  MEMO_ACTION,      /* see action_count */
  MEMO_VALUED,      /* the bit that says whether a signal is still X: see sensitivity.c */
  MEMO_ASSIGNED,    /* the bit that says whether a variable has been assigned */
  MEMO_FLOPS,       /* the first flop_group of an edge */
  MEMO_UNKNOWN,     /* the leaf of an unknown, by its position and width */
} memo_kind;

/* Where the memo is kept. It starts as NULL, and the pointer is valid until the next call. */
void **lowering_memo(lowering *l, memo_kind kind, uint64_t key);

location lowering_locate(lowering *l, const ast *a);

/* Records that `a` is not supported. The text names it, as in "a class". */
void lowering_refuse(lowering *l, const ast *a, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void lowering_refuse_node(lowering *l, const ast *a);

/* Tells the user, once for each text, of something that is left out and changes no result. */
void lowering_note(lowering *l, const ast *a, const char *text);

/* False, with every refusal in the message, if there was one. */
bool lowering_report(lowering *l, taro_error *error);

static inline const type *lowering_type(lowering *l, const ast *a) {
  return type_of(&l->types, a);
}

/* Whether a read sees the blocking assignments of processes that were lowered earlier in the
 * region. In the race between `always @(posedge clk) a = 1;` and `always @(posedge clk) b <= a;`, b
 * gets the old a, as in Verilator: a process that only reads a variable acts as if it ran first. */
static inline bool sees_earlier(const lowering *l, const variable *v) {
  return !l->settled &&
         (!l->reader || !v->declaration || v->assigned_by == l->reader || v->container);
}

/* Short forms of the builder's functions, for the draft. */
static inline uint32_t bits(const lowering *l, node_id a) {
  return netlist_width(l->draft, a);
}
static inline node_id number(lowering *l, uint32_t width, uint64_t value) {
  return netlist_add_const(l->draft, width, value);
}
static inline node_id ones(lowering *l, uint32_t width) {
  return netlist_add_ones(l->draft, width);
}
static inline node_id apply(lowering *l, op_code op, node_id a, node_id b) {
  return netlist_add_binary(l->draft, op, a, b);
}
static inline node_id apply_number(lowering *l, op_code op, node_id a, uint64_t b) {
  return apply(l, op, a, number(l, op_table[op].shape == SHAPE_SHIFT ? 32 : bits(l, a), b));
}
static inline node_id invert(lowering *l, node_id a) {
  return netlist_add_not(l->draft, a);
}
static inline node_id both(lowering *l, node_id a, node_id b) {
  return netlist_add_and(l->draft, a, b);
}
static inline node_id either(lowering *l, node_id a, node_id b) {
  return netlist_add_or(l->draft, a, b);
}
static inline node_id differs(lowering *l, node_id a, node_id b) {
  return invert(l, apply(l, OP_EQ, a, b));
}
static inline node_id any(lowering *l, node_id a) {
  return netlist_add_any(l->draft, a);
}
static inline node_id choose(lowering *l, node_id select, node_id if_true, node_id if_false) {
  return netlist_add_mux(l->draft, select, if_true, if_false);
}
static inline node_id slice(lowering *l, node_id a, uint32_t lsb, uint32_t width) {
  return netlist_add_slice(l->draft, a, lsb, width);
}
static inline node_id top_bit(lowering *l, node_id a) {
  return netlist_add_top_bit(l->draft, a);
}
static inline node_id resize(lowering *l, node_id a, uint32_t width) {
  return netlist_add_resize(l->draft, a, width, false);
}
static inline node_id resize_signed(lowering *l, node_id a, uint32_t width) {
  return netlist_add_resize(l->draft, a, width, true);
}
static inline node_id negate(lowering *l, node_id a) {
  return apply(l, OP_SUB, number(l, bits(l, a), 0), a);
}
/* `low` may be NO_NODE. */
static inline node_id join(lowering *l, node_id high, node_id low) {
  return low ? netlist_add_concat(l->draft, high, low) : high;
}
/* It differs in each time step, even where a harness leaves now() as it is. */
static inline node_id step_tick(lowering *l) {
  return netlist_add_leaf(l->draft, OP_TIME, 0);
}
static inline bool is_constant(const lowering *l, node_id a) {
  return netlist_constant(l->draft, a) != NULL;
}

/* The design's time, in ticks. */
node_id now(lowering *l);

/* parts[0] is the least significant. The result is a balanced tree. */
node_id join_all(lowering *l, const node_id *parts, uint64_t count);

/* The width of a value that must reach `largest`. */
static inline uint32_t width_for(uint64_t largest) {
  return 64 - (uint32_t)__builtin_clzll(largest | 1);
}

#endif
