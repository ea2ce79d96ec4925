/* The netlist: a flattened design as word-level logic between its inputs and its state.
 *
 * Nodes form an acyclic graph, and each follows its arguments in the array. Everything that
 * changes is an update of a state, a write to a memory or an effect, and lies in one region.
 *
 * A region is *due* if one of its enabled updates would change its state, or if one of its writes
 * or effects is enabled. To *apply* it, evaluate all of its nodes on the present values, then make
 * the updates, then the writes in order, then the effects in order. In each time step, apply the
 * first due region until none is due: each application is a delta cycle. That is all that a netlist
 * means.
 *
 * So an edge is logic like any other. `always @(posedge clk) q <= d` has a state `before`, the
 * update `before = clk`, and the update `q = d` enabled by `clk & ~before`, both in REGION_NBA. */
#ifndef TARO_NETLIST_NETLIST_H
#define TARO_NETLIST_NETLIST_H

#include <string.h>

#include "sim/base/arena.h"
#include "sim/base/array.h"
#include "sim/netlist/operators.h"

/* An index into netlist.nodes. NO_NODE is never a node. */
typedef uint32_t node_id;
enum { NO_NODE = 0 };

#define NO_INDEX UINT32_MAX
enum { NETLIST_MAX_NODES = 1 << 25, NETLIST_MAX_LIMBS = 1 << 26 /* of all nodes and states */ };
enum { NETLIST_MAX_BINS = 1 << 20 /* of one coverpoint or cross */ };
enum { NETLIST_MAX_WIDTH = 1 << 20, NETLIST_MIN_TIME_UNIT = -15, NETLIST_MAX_TIME_UNIT = 2 };

/* Outside the netlist a value is an array of 32-bit limbs, least significant first, with zeros
 * above its width. */
static inline uint32_t limb_count(uint32_t width) {
  return (width + 31) / 32;
}

typedef struct {
  op_code op;
  uint32_t width;
  node_id args[3]; /* NO_NODE past the operator's arity */
  uint32_t index;  /* see the operator; 0 if it names none */
} node;

typedef struct {
  const char *file; /* NULL if unknown */
  uint32_t line;
} location;

typedef enum {
  REGION_SETTLE, /* latches, and the cuts in true combinational loops */
  REGION_ACTIVE, /* processes that resume from a wait */
  REGION_NBA,    /* edge-triggered logic and non-blocking updates */
  REGION_COUNT,
  REGION_PROCEDURE = REGION_COUNT, /* an effect that only a statement makes */
} region;

/* A clock that has `level` at time zero, flips at tick `first`, and goes on flipping. */
typedef struct {
  bool level;
  uint64_t first, high, low; /* in ticks; all above zero */
} waveform;

typedef struct {
  const char *name;
  uint32_t width;
  bool generated; /* not a port, but a clock that the design makes for itself by `wave` */
  waveform wave;
  location at;
} input_port;

typedef struct {
  const char *name;
  node_id value;
  location at;
} output_port;

/* Why a state or a memory exists. Only ORIGIN_REPLY changes a result. */
typedef enum {
  ORIGIN_USER,      /* the sources declare it */
  ORIGIN_EDGE,      /* it holds a signal's previous value, to find its edges */
  ORIGIN_THREAD,    /* where a process waits, or when a delay ends */
  ORIGIN_CONTAINER, /* the elements of a queue, of a dynamic array, or of an associative array that
                       tracks its keys: the memory alone does not say which of them exist */
  ORIGIN_DRAW,      /* it counts the draws of a $random or $urandom */
  ORIGIN_HELPER,    /* any other that Verilator or the front end adds, such as a queue's size */
  ORIGIN_TABLE,     /* a memory of constants, which is the same in every lane */
  ORIGIN_REPLY,     /* the memory in which the host answers a request: see calls.h */
  ORIGIN_TAP,       /* zeros, in whose place bind can put stuck-at faults: see design_variation */
  ORIGIN_MUTANT,    /* zero, in whose place bind can put a mutant's id: likewise */
  ORIGIN_RUN,       /* sim/bind has added it, so no file holds it */
  ORIGIN_COUNT
} origin_kind;

typedef struct {
  const char *name; /* hierarchical, for messages and generated code */
  uint32_t width;
  node_id initial; /* a constant, or NO_NODE where the design gives none: then it starts at zero */
  location at;
  bool loaded; /* a run sets its first value in each lane; not stored in design.json */
  /* Its variable is assigned with `=` or forced, so what reads that may not read this state. */
  bool is_bypassed;
  origin_kind origin;
} state;

/* Whether a helper of this name stands for a variable of the user's. Verilator makes one for a port
 * that is not connected to a whole net, and for a static variable of a task or a function. */
static inline bool name_stands_in(const char *name) {
  return (strstr(name, "__Vcellout") || strstr(name, "__Vstatic__")) && !strchr(name, '$');
}

/* A state has at most one update in each region. */
typedef struct {
  union {
    region region;
    uint32_t variant; /* in the logic of a step, which has no regions: see sim/step/step.h */
  };
  uint32_t state;
  node_id enable, value;
} update;

/* Its words start at zero. */
typedef struct {
  const char *name;
  uint32_t width;
  uint64_t depth;
  int64_t base; /* the source's index for address 0, as $readmemh counts */
  location at;
  bool two_state; /* it is of a two-state type, so it starts at zero whatever --init says */
  bool is_list;   /* $readmem lists a file in it: see readmem.h */
  bool awaited;   /* a process waits for it to change, and sees only the netlist's own writes */
  origin_kind origin;
  bool varies;    /* the lanes of a run start with different contents; not stored in design.json */
  int32_t right;  /* the source's index of a word's lowest bit */
  bool ascending; /* its higher bits have lower indices, as in [0:7] */
} memory;

/* Sets the bits of `mask` to those of `data`. An address past the depth writes nothing. */
typedef struct {
  union {
    region region;
    uint32_t variant; /* as in an update */
  };
  uint32_t memory;
  node_id enable, address, data, mask;
} memory_write;

typedef enum {
  EFFECT_PRINT,  /* prints the text */
  EFFECT_FINISH, /* the lane passes, and ends with this time step */
  EFFECT_FAIL,   /* the lane fails with the text as its message, and ends with this time step;
                    its later effects are dropped */
  /* These formats start with "%u", whose argument is a file's descriptor of 32 bits. */
  EFFECT_OPEN,  /* the rest of the text is 'w' or 'a', and then the file's name */
  EFFECT_WRITE, /* writes the rest of the text: see lane_files.h */
  EFFECT_CLOSE,
  /* A $dump task. The text is "file NAME", "vars LEVELS[ PATH...]", "limit BYTES", "on", "off",
   * "all" or "flush". */
  EFFECT_DUMP,
  /* A $readmem has copied its list. The one argument, of 32 bits, is the list's tag. */
  EFFECT_LOADED,
  EFFECT_TRAIL, /* a record of trail.h. It joins the text, but no condition or signature sees it */
  /* These call the host, and their formats are those of calls.h. */
  EFFECT_CALL,    /* the lane goes on */
  EFFECT_REQUEST, /* the lane waits for a reply */
  EFFECT_KIND_COUNT
} effect_kind;

static inline bool effect_calls_host(effect_kind kind) {
  return kind == EFFECT_CALL || kind == EFFECT_REQUEST;
}

static inline bool effect_takes_descriptor(effect_kind kind) {
  return kind == EFFECT_OPEN || kind == EFFECT_WRITE || kind == EFFECT_CLOSE;
}

typedef struct {
  node_id value;
  bool is_signed;
  bool is_real;   /* 64 bits that hold a double; %e, %f and %g convert any other value to one */
  bool is_string; /* a `string`: its zero bytes are no part of it */
} effect_argument;

typedef struct {
  region region;
  effect_kind kind;
  node_id enable;
  const char *format;         /* as for $write, without %m: see format.h */
  effect_argument *arguments; /* in the netlist's arena */
  uint32_t argument_count;
  int time_unit; /* the unit of a %t argument, as a power of ten of a second */
  location at;
  /* Unless this is NO_NODE, the effect stands for `choice_count` effects, from itself on, and this
   * node of 32 bits says which is made; itself, if it is out of range. The others are never
   * enabled, and have the same kind, arguments and `choice`, with a count of 0. */
  node_id choice;
  uint32_t choice_count;
  uint32_t room; /* if not 0, this EFFECT_FAIL says that design.rooms[room - 1] is outgrown */
} effect;

/* Time-zero code and final blocks stay procedural. Each statement evaluates its nodes afresh. */
typedef enum {
  STATEMENT_ASSIGN,   /* states[target] = args[0] */
  STATEMENT_WRITE,    /* memories[target]: address args[0], data args[1], mask args[2] */
  STATEMENT_JUMP,     /* if args[0], go on at statement `target`, which may be one past the last */
  STATEMENT_EFFECT,   /* effects[target], if it is enabled */
  STATEMENT_READMEMH, /* memories[target] from the file named by the characters of args[0]; args[1]
                         and args[2] are the source's first and last index, or NO_NODE */
  STATEMENT_READMEMB,
  STATEMENT_FIND_PLUSARG, /* states[target] = whether a plusarg starts with the characters of
                             args[0], up to any conversion */
  STATEMENT_READ_PLUSARG, /* if one does, states[target] = the rest of it, by that conversion */
  STATEMENT_FORMAT,       /* states[target] = the last characters of the text of effects[effect] */
  STATEMENT_COVER,        /* if args[0], hits cover_points[target] */
  STATEMENT_MATH,         /* states[target] = `function` of the reals args[0] and args[1] */
  STATEMENT_CAN_OPEN, /* states[target] = whether the characters of args[0] can name a new file */
  STATEMENT_KIND_COUNT
} statement_kind;

typedef struct {
  statement_kind kind;
  uint32_t target;
  node_id args[3];
  location at;
  /* design.json calls either of the first two "effect". */
  union {
    uint32_t effect;   /* of STATEMENT_FORMAT, which ignores the effect's kind and enable */
    uint32_t function; /* of STATEMENT_MATH: a math_function */
    uint32_t lsb;      /* of STATEMENT_ASSIGN in the front end's draft: the lowest bit assigned */
  };
} statement;

static inline bool statement_sets_state(const statement *s) {
  return s->kind == STATEMENT_ASSIGN || s->kind == STATEMENT_FIND_PLUSARG ||
         s->kind == STATEMENT_READ_PLUSARG || s->kind == STATEMENT_FORMAT ||
         s->kind == STATEMENT_MATH || s->kind == STATEMENT_CAN_OPEN;
}

/* An instance, a generate block or a named block. Each follows its parent. */
typedef struct {
  const char *name;
  uint32_t parent; /* NO_INDEX for the top module, which is the first, and for a package */
} scope;

typedef enum {
  SIGNAL_WIRE,
  SIGNAL_PARAMETER,
  SIGNAL_REAL,  /* 64 bits that hold a double */
  SIGNAL_EVENT, /* its value changes each time that it fires */
} signal_kind;

/* A name that waves can show. An element of a small array is a signal named like `regs[3]`. */
typedef struct {
  const char *name;
  uint32_t scope;
  signal_kind kind;
  node_id value;
  bool has_range;
  int32_t left, right; /* as declared: [left:right] */
  location at;
  /* The states that hold the variable, side by side and with zeros between them; or NO_NODE. No bit
   * of a state is in two signals. */
  node_id stored;
  const char *dimensions; /* of a packed array of vectors, as in "[2:0][31:0]"; else NULL */
} named_signal;

typedef enum { COVER_LINE, COVER_BRANCH, COVER_USER, COVER_TOGGLE, COVER_BIN } cover_kind;

/* Of a covergroup's bin. The name of a BIN_CROSS lists the bins that it crosses, as in "lo,hi". */
typedef enum { BIN_PLAIN, BIN_CROSS, BIN_DEFAULT, BIN_IGNORE, BIN_ILLEGAL } bin_kind;

/* Whether a hit of the bin raises the coverage. */
static inline bool bin_is_goal(bin_kind kind) {
  return kind <= BIN_CROSS;
}

/* What Verilator's coverage file says of a point. */
typedef struct {
  cover_kind kind;
  const char *name; /* such as "else", a cover statement's label, or a signal */
  const char *module, *scope;
  const char *lines; /* those that it stands for, such as "4,7-9"; may be empty */
  location at;
  uint32_t column;
  node_id value; /* the signal of a COVER_TOGGLE */
  bool has_range;
  int32_t left, right;
  /* The design itself counts the hits of a COVER_BIN, in this word of 32 bits. Its `module` is the
   * covergroup, and its `scope` is like "group.coverpoint". */
  uint32_t memory, address;
  bin_kind bin;
} cover_point;

/* Hits a point if it is enabled when its region is applied, but makes no region due. One in
 * REGION_SETTLE, from combinational logic, is instead looked at when a time step has settled.
 */
typedef struct {
  region region;
  uint32_t point;
  node_id enable;
} cover_hit;

/* A place at which a process can wait for an event or a condition. It changes no result, and serves
 * to say where a lane hangs. */
typedef struct {
  node_id waiting; /* one bit, computed from states alone */
  location at;
} wait_point;

/* Every array is an stb_ds array, and every string lies in `arena`. */
typedef struct {
  arena arena;
  node *nodes;
  uint32_t *limbs; /* of constants wider than 32 bits */
  input_port *inputs;
  output_port *outputs;
  state *states;
  update *updates;
  memory *memories;
  memory_write *writes;
  effect *effects;
  statement *setup; /* runs before time zero, on the inputs of the first cycle */
  statement *final; /* runs when the lane finishes or reaches its limit */
  scope *scopes;
  named_signal *signals;
  named_signal *unshown; /* registers that waves leave out, each named by its whole path */
  cover_point *cover_points;
  cover_hit *cover_hits;
  wait_point *waits;
  location ignored_delay; /* the first `specify` delay, if its file is not NULL */
  node_id wake; /* 64 bits: the next tick at which a process wakes, or all ones; NO_NODE if the
                   design has no delays */
  node_id
      speculated; /* a hint, or NO_NODE: one bit that is 1 in most time steps, from start to end */
  int time_unit, time_precision; /* powers of ten of a second: the top module's unit, and a tick */
  uint32_t settle_limit;         /* a lane fails if one time step applies more regions */
  struct node_table *table;      /* the builder's own */
  /* While a front end builds from a tree that it cannot trust, a node that breaks a rule, or is one
   * too many, gives a zero and leaves the first reason here. */
  bool is_lenient;
  const char *fault;
} netlist;

netlist *netlist_create(void);
void netlist_destroy(netlist *n);

static inline uint32_t netlist_width(const netlist *n, node_id id) {
  return n->nodes[id].width;
}

/* The effect that a statement makes or formats, or NULL. */
static inline const effect *statement_effect(const netlist *n, const statement *s) {
  return s->kind == STATEMENT_EFFECT   ? &n->effects[s->target]
         : s->kind == STATEMENT_FORMAT ? &n->effects[s->effect]
                                       : NULL;
}

/* The limbs of a constant, or NULL for any other node. Valid until the next node is added. */
static inline const uint32_t *netlist_constant(const netlist *n, node_id id) {
  const node *x = &n->nodes[id];
  if (id == NO_NODE || x->op != OP_CONST)
    return NULL;
  return x->width <= 32 ? &x->index : &n->limbs[x->index];
}

/* Calls `visit` on every field outside `nodes` that holds a node, and skips NO_NODE. */
void netlist_visit_roots(netlist *n, void (*visit)(node_id *root, void *context), void *context);

/* Called for each node in turn, with its copy in `n`. Returns what the node's readers are to read:
 * the copy, or logic of the same width that it builds on it, such as `copy ^ flip` for a fault. */
typedef node_id rewrite_hook(netlist *n, node_id original, node_id copy, void *context);

/* Copies a netlist through the builder, so that a pass can change it and add to it. Inputs, states,
 * memories and effects keep their indexes. The copy borrows the source's strings. `hook` may be
 * NULL. It may add inputs, states and memories, but nothing that holds a node: that comes after the
 * copy. */
netlist *netlist_rewrite(const netlist *source, rewrite_hook *hook, void *context);

/* Drops the nodes that no root needs, and renumbers the rest in the same order. */
void netlist_compact(netlist *n);

#endif
