/* Symbolic execution of one process: its state, and the functions that walk the tree. */
#ifndef TARO_FRONTEND_EXECUTE_EXECUTION_H
#define TARO_FRONTEND_EXECUTE_EXECUTION_H

#include "sim/frontend/draft/store.h"
#include "sim/frontend/draft/variable.h"

/* A flow of control: all the ways of reaching one point of the source, merged. `store` is what they
 * have assigned. */
typedef struct {
  node_id condition; /* whether the process gets here; the constant 0 if it cannot */
  const store *store;
  uint32_t first_write; /* it has passed none of execution.writes before this one */
} flow;

/* A block or a loop that flows leave early. */
typedef struct exit_target {
  struct exit_target *outer;
  const ast *block;
  flow *arrivals;   /* stb_ds */
  node_id entry;    /* the condition under which the block is entered */
  uint32_t escapes; /* execution.escapes then */
} exit_target;

typedef struct {
  layer layer;
  memory_write write;
} pending_write;

typedef enum {
  MODE_COMBINATIONAL,
  MODE_TRIGGERED, /* runs to its end in REGION_NBA */
  MODE_THREAD,    /* a state machine in REGION_ACTIVE */
  MODE_POSTED,    /* makes a delayed NBA: see posting.c */
  MODE_PROCEDURE, /* one step of set-up or of a final block */
} execution_mode;

typedef struct execution {
  struct execution *outer;
  execution_mode mode;
  uint64_t serial;
  const ast *process;
  flow flow;
  node_id entered; /* the flow's condition as the present statement began; NO_NODE if unknown */
  exit_target *targets;
  uint32_t escapes;             /* flows that have jumped or suspended, and not yet rejoined */
  pending_write *writes;        /* stb_ds, in order */
  effect *effects;              /* stb_ds, in order */
  struct posting_pool **pools;  /* stb_ds */
  cover_hit *hits;              /* stb_ds */
  struct index_window *windows; /* stb_ds: of the selects whose offsets are being evaluated */
  struct {
    node_id key, value;
  } * checked;      /* an stb_ds map: the flow that has demanded a condition */
  node_id failed;   /* a thread has failed the lane; NO_NODE if none can have */
  node_id finished; /* the flow has called $finish; NO_NODE if none can have */
  bool floats_high; /* x and z count as 1: see floating.h */
  struct thread *thread;
  bool resuming;            /* each wait that is met starts a flow, for the thread resuming there */
  bool retry;               /* a loop has just been found to iterate at run time, so start again */
  bool is_trial;            /* likewise, but go on first, to find more such loops */
  bool posts_often;         /* see posting_is_frequent */
  uint64_t shortest_wait;   /* of such a process, in ticks; 0 until a pool needs it */
  bool is_gathering;        /* it is inside a SOLVE, where no loop can go round at run time */
  bool delays_flops;        /* see delayed_flop.h */
  node_id item, item_index; /* what a `with` clause is applied to */
  uint32_t recursive_calls;
  uint64_t steps; /* rounds of unrolled loops */
} execution;

/* execution.c */

/* Makes `run` the current process, until execution_end. */
void execution_begin(lowering *l, execution *run, execution_mode mode);
void execution_end(lowering *l);

static inline bool is_reached(const lowering *l) {
  return l->run->flow.condition != l->zero;
}

/* The part of a flow in which the condition holds. */
static inline flow flow_if(lowering *l, flow whole, node_id condition) {
  whole.condition = both(l, whole.condition, condition);
  return whole;
}

/* Ends the present flow, and returns it. */
flow flow_take(lowering *l);

/* At most one of the flows may be taken at a time. */
flow flow_merge(lowering *l, const flow *flows, uint32_t count);
void flow_add(lowering *l, flow other);

/* Like `if (condition) ... else ...`: the flow holds `condition` from branch_begin, and its
 * opposite from branch_else, which is optional, until branch_end. */
typedef struct {
  flow before, first;
  node_id condition;
  uint32_t escapes;
  bool entered; /* a thread may resume inside an arm */
  bool in_else;
} branch;
branch branch_begin(lowering *l, node_id condition);
void branch_else(lowering *l, branch *b);
void branch_end(lowering *l, branch *b);

void target_open(lowering *l, exit_target *target, const ast *block);
void target_arrive(lowering *l, exit_target *target, flow p);
void target_close(lowering *l, exit_target *target);

/* The block that a `break`, `continue`, `return`, `disable` or loop test leaves, among `innermost`
 * and those around it. NULL after a refusal. */
exit_target *target_find(lowering *l, exit_target *innermost, const ast *s);

/* Blocking access to all of a variable that is no memory, without regard to `force`. */
node_id read_variable(lowering *l, variable *v);
void write_variable(lowering *l, variable *v, node_id value);

node_id read_word(lowering *l, uint32_t memory_index, node_id address);
void write_word(lowering *l, layer which, memory_write write);
void put_word(lowering *l, uint32_t memory_index, node_id address, node_id data);
void put_word_if(lowering *l, node_id condition, uint32_t memory_index, node_id address,
                 node_id data);

/* The value of an expression outside any process, as for a sensitivity list. */
node_id settled_value(lowering *l, ast *a);

/* statement.c, call.c, case.c, loop.c */
void execute(lowering *l, ast *s);
void execute_all(lowering *l, const ast *parent, ast_list list);
void execute_block(lowering *l, ast *s);
void execute_call(lowering *l, ast *call);
void execute_case(lowering *l, ast *s);
void execute_loop(lowering *l, ast *s);
void execute_loop_test(lowering *l, ast *test);

/* Refuses a loop in a function that is called where nothing can go round it. */
void refuse_unbounded_loop(lowering *l, const ast *at);

/* Whether the value of a CASE's expression matches one of its items. */
node_id case_item_matches(lowering *l, const ast *s, node_id value, const ast *item);

/* expression.c */
node_id evaluate(lowering *l, ast *a);
node_id evaluate_child(lowering *l, const ast *a, ast_list list);
node_id evaluate_condition(lowering *l, ast *a);

/* The value of `a`, as an assignment to a variable of type `t` would store it. */
node_id evaluate_as(lowering *l, ast *a, const type *t);

/* The width of the node's type, or 1 if no node can be that wide. */
uint32_t width_of(lowering *l, const ast *a);

/* Refuses the node, and returns a value of its width so that the lowering can go on. */
node_id refused_value(lowering *l, const ast *a);

/* constant.c */
node_id constant_value(lowering *l, const ast *a);

/* Whether `a`, which may be NULL, is a literal below 2^64, and which. */
bool constant_as_u64(lowering *l, const ast *a, uint64_t *value);
bool constant_is_zero(lowering *l, const ast *a);

/* Which bits of a constant are among the `wanted` digits: "z" or "xz". Zero for any other
 * expression. */
node_id constant_mask(lowering *l, const ast *a, uint32_t width, const char *wanted);

/* aggregate.c */
node_id evaluate_aggregate(lowering *l, ast *a);

bool aggregate_same_order(const type *a, const type *b);

/* Arrays are assigned from left to right, so opposite ranges reverse the elements. */
node_id aggregate_convert(lowering *l, node_id value, const type *from, const type *to);

/* Appends the innermost elements of an array of type `t`, from the lowest index. */
void aggregate_elements(lowering *l, ast *a, const type *t, node_id **elements);

/* What a variable of this type starts as: zeros, but for the members that declare a default. */
node_id aggregate_default(lowering *l, const type *t);

/* The index of each item of an INITARRAY, for this process. NULL after a refusal. */
const uint64_t *aggregate_indices(lowering *l, const ast *pattern, uint64_t size);

/* The item of a constant associative array that has this key. */
node_id aggregate_look_up(lowering *l, ast *table, node_id key, const type *t);

/* method.c */
node_id evaluate_method(lowering *l, ast *a);

/* How the method of this name combines an array's elements, or OP_COUNT. */
op_code method_reduction(const char *name);

/* One comparison of `inside`. The element's type may be NULL. */
node_id method_matches(lowering *l, node_id element, const type *element_type, node_id sought,
                       const type *sought_type);

/* assertion.c */
node_id evaluate_guard(lowering *l, ast *a);
bool is_assert_control(const ast *s);
void execute_assert_control(lowering *l, ast *s);

/* Schedules the action block of a concurrent assertion, which runs after the NBAs. */
void execute_action(lowering *l, const ast *s);

/* How many runs of an action are still to be made. `a` is its ACTION or its process. */
variable *action_count(lowering *l, const ast *a);

/* Makes a `disable iff` in this process cancel the attempts under way, also between clock edges. */
void assertion_cancel_attempts(lowering *l, const ast *process);

/* random.c */
void random_survey(lowering *l, const ast *a);
node_id evaluate_random(lowering *l, ast *a);

/* force.c */
void force_collect(lowering *l, ast *a);
void force_allocate(lowering *l);
node_id force_overlay(lowering *l, variable *v, uint32_t lsb, node_id value);
void execute_force(lowering *l, ast *s);

/* effect.c */
void execute_system_task(lowering *l, ast *s);
node_id evaluate_system_function(lowering *l, ast *a);

/* A run treats a design that can finish differently from one that cannot, and a $finish that is
 * unreachable, as in a testbench that always hangs, must still count. So for any in `a`, this adds
 * an effect that is never enabled. */
void effect_keep_endings(lowering *l, const ast *a);
void effect_keep_folded_endings(lowering *l); /* those of tree.endings */

/* No two files get the same. */
node_id next_descriptor(lowering *l);

/* Returns the descriptor. `mode` is 'w' or 'a'. */
node_id open_file(lowering *l, const ast *at, node_id name, char mode, bool channel);
void close_file(lowering *l, const ast *at, node_id descriptor);
void report_loaded(lowering *l, const ast *at, node_id tag); /* unless the tag is 0 */
void write_memory_address(lowering *l, const ast *s, node_id descriptor, node_id address);
void write_memory_word(lowering *l, const ast *s, node_id descriptor, node_id word);

/* The unit, the digits, the suffix or the width of a $timeformat. With NULL, its default. */
node_id time_format_argument(lowering *l, const ast *s, uint32_t index);

/* The format and the arguments of an SFORMATF. */
effect effect_from_format(lowering *l, ast *format);

/* Those with which %p prints a value that is no container. */
effect effect_from_value(lowering *l, const type *kind, node_id value, const ast *at);

/* Fails the lane if the flow gets here while `condition` is 1. */
void fail_if(lowering *l, node_id condition, const ast *at, const char *message);

/* Adds a record of this kind to the lane's trail: see sim/netlist/variation/trail.h. A TRAIL has
 * the kind as its name, and the numbers in `exprsp`. */
void leave_trail(lowering *l, const ast *at, const char *kind, const node_id *numbers,
                 uint32_t count);
void execute_trail(lowering *l, ast *s);

#endif
