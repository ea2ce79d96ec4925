/* Starting, joining and stopping the branches of forks. */
#include "sim/frontend/process/fork.h"

#include <string.h>

#include "sim/frontend/draft/room.h"

enum {
  FEW_COPIES = 4,
  SOME_COPIES = 8,  /* of a branch of up to SMALL_BRANCH nodes */
  MANY_COPIES = 16, /* of one of up to TINY_BRANCH */
  MOST_COPIES = 64,
  TINY_BRANCH = 32,
  SMALL_BRANCH = 200,
};

static ast *find_yield(lowering *l, const ast *branch_node) {
  ast_each (s, branch_node, LIST_stmtsp)
    if (delay_only_yields(l, s))
      return s;
  return NULL;
}

ast *fork_branch_start(lowering *l, const ast *branch_node) {
  ast *yield = find_yield(l, branch_node);
  if (yield)
    ast_set(yield, FLAG_YIELDS, true);
  return yield ? yield : ast_child(branch_node, LIST_stmtsp);
}

typedef struct {
  uint32_t key; /* a variable's index */
  uint32_t value;
} tally;

/* Returns the number of nodes. */
static uint32_t count_references(lowering *l, const ast *a, tally **references) {
  const variable *v = variable_named(l, a);
  if (v) {
    uint32_t count = hmget(*references, v->index) + 1;
    hmput(*references, v->index, count);
  }
  uint32_t nodes = 1;
  ast_each_child (child, a)
    nodes += count_references(l, child, references);
  return nodes;
}

static bool is_automatic(const variable *v) {
  return strstr(ast_text(v->declaration, FIELD_varType), "TEMP") ||
         strstr(ast_text(v->declaration, FIELD_lifetime), "AUTO");
}

/* The automatic variables that only this branch uses. The caller frees the stb_ds array. */
static variable **find_own_variables(lowering *l, const ast *branch_node, uint32_t *nodes) {
  tally *references = NULL;
  variable **own = NULL;
  *nodes = count_references(l, branch_node, &references);
  for (ptrdiff_t i = 0; i < hmlen(references); i++) {
    variable *v = l->variables[references[i].key];
    if (is_automatic(v) && v->type->kind != TYPE_UNSUPPORTED &&
        v->usage.references == references[i].value)
      arrput(own, v);
  }
  hmfree(references);
  return own;
}

static uint64_t largest_operand(lowering *l, const ast *a) {
  uint64_t largest = 0;
  ast_each_child (child, a) {
    uint64_t value = 0;
    if (constant_as_u64(l, child, &value))
      largest = value > largest ? value : largest;
  }
  return largest;
}

/* Estimates a loop's rounds from the constants in its test and in the assignment before it. */
static uint32_t count_rounds(lowering *l, const ast *loop, const ast *before) {
  const ast *test = ast_child(ast_child(loop, LIST_stmtsp), LIST_condp);
  uint64_t bound = test ? largest_operand(l, test) : 0;
  uint64_t start = before && before->kind == AST_ASSIGN ? largest_operand(l, before) : 0;
  bound = start > bound ? start : bound;
  return bound < MOST_COPIES ? (uint32_t)bound + 1 : MOST_COPIES;
}

bool fork_is_kill(const ast *s) {
  return s->kind == AST_DISABLEFORK ||
         (s->kind == AST_COMMENT && !strcmp(s->name, "Function: killQueue"));
}

/* Whether its branches may still run when the parent comes by again. */
static bool leaves_branches(const ast *fork) {
  return ast_text_is(fork, FIELD_joinType, "JOIN_NONE") ||
         (ast_text_is(fork, FIELD_joinType, "JOIN_ANY") &&
          !(ast_next(fork) && fork_is_kill(ast_next(fork))));
}

/* How often the parent may come to a statement. */
typedef struct {
  bool repeated;
  uint32_t at_once; /* the most, with no wait between */
} visits;

static room room_of_branch(lowering *l, const ast *branch_node, uint32_t usual) {
  location at = lowering_locate(l, branch_node);
  const char *name =
      arena_printf(&l->arena, "%s:%u:%u", basename(at.file ?: "?"), at.line, branch_node->column);
  return room_find(l, ROOM_FORK, name, usual);
}

static void create_copies(lowering *l, thread *parent, ast *fork, ast *branch_node, visits v) {
  uint32_t nodes = 0;
  variable **own = find_own_variables(l, branch_node, &nodes);
  uint32_t copies = max_u32(v.at_once, nodes <= TINY_BRANCH    ? MANY_COPIES
                                       : nodes <= SMALL_BRANCH ? SOME_COPIES
                                                               : FEW_COPIES);
  copies = (uint32_t)room_of_branch(l, branch_node, copies).size;
  array_each (mine, own)
    if (is_overlaid(*mine))
      copies = 1;
  if (!v.repeated || !leaves_branches(fork))
    copies = 1;
  for (uint32_t copy = 0; copy < copies; copy++) {
    thread shape = {.process = parent->process, .first = branch_node, .fork = fork, .copy = copy};
    shape.parent = parent;
    shape.frame = copy ? variable_create_frame(l, parent->frame, own) : parent->frame;
    if (copies > 1 && ast_text_is(fork, FIELD_joinType, "JOIN_ANY"))
      shape.awaited = variable_create(l, "$awaited", 1, fork);
    thread *child = machine_create(l, shape, v.repeated);
    arrput(parent->children, child);
  }
  arrfree(own);
}

static void create_within(lowering *l, thread *parent, ast *a, const ast *before, visits v) {
  if (a->kind == AST_LOOP)
    v = (visits){true, ast_has(a, FLAG_WAITS)
                           ? 1
                           : min_u32(MOST_COPIES, v.at_once * count_rounds(l, a, before))};
  v.repeated |= a->kind == AST_RECURSIVE;
  before = NULL;
  ast_each_child (child, a) {
    if (child->list == LIST_forksp)
      create_copies(l, parent, a, child, v);
    else
      create_within(l, parent, child, before, v);
    before = child;
  }
}

void fork_create_branches(lowering *l, thread *parent, ast *s, bool repeated) {
  const ast *before = NULL;
  if (!ast_contains(s, AST_FORK))
    return;
  ast_each (other, parent->process, LIST_stmtsp)
    if (ast_next(other) == s)
      before = other;
  create_within(l, parent, s, before, (visits){repeated, 1});
}

static node_id is_idle(lowering *l, node_id point) {
  return apply_number(l, OP_EQ, point, POINT_IDLE);
}

static void start_thread(lowering *l, const thread *child, node_id starts) {
  const struct frame *outer = l->frame;
  const ast *yield = find_yield(l, child->first);
  branch b = branch_begin(l, starts);
  l->frame = child->frame;
  for (ast *s = ast_child(child->first, LIST_stmtsp); yield && s != yield; s = ast_next(s))
    execute(l, s);
  l->frame = outer;
  seeded_inherit(l, child);
  write_variable(l, child->point, number(l, child->point->width, POINT_START));
  branch_end(l, &b);
  if (child->awaited)
    write_variable(l, child->awaited, starts);
}

/* Starts the first idle copy of each branch. */
static void start_branches(lowering *l, const ast *fork) {
  thread **children = l->run->thread->children;
  node_id waiting = l->one;
  for (uint32_t i = 0; i < array_count(children); i++) {
    thread *child = children[i];
    if (child->fork != fork)
      continue;
    node_id starts = leaves_branches(fork)
                         ? both(l, waiting, is_idle(l, read_variable(l, child->point)))
                         : l->one;
    start_thread(l, child, starts);
    waiting = both(l, waiting, invert(l, starts));
    if (i + 1 == array_count(children) || children[i + 1]->copy == 0) {
      room copies = room_of_branch(l, child->first, child->copy + 1);
      if (child->copy)
        room_require(l, &copies, waiting, child->first);
      else
        fail_if(l, waiting, child->first,
                "this branch of a fork would run more than 1 time at once");
      waiting = l->one;
    }
  }
}

static void execute_fork(lowering *l, ast *s) {
  execute_all(l, s, LIST_stmtsp);
  if (is_reached(l))
    start_branches(l, s);
  if (ast_text_is(s, FIELD_joinType, "JOIN_NONE") || !ast_child(s, LIST_forksp))
    return;
  bool all = ast_text_is(s, FIELD_joinType, "JOIN");
  node_id ready = number(l, 1, all);
  array_each (item, l->run->thread->children) {
    const thread *child = *item;
    if (child->fork == s)
      ready = apply(l, all ? OP_AND : OP_OR, ready,
                    both(l, child->awaited ? child->awaited->placeholder : l->one,
                         is_idle(l, child->point->placeholder)));
  }
  machine_wait_until(l, s->point, l->zero, ready);
}

static void wait_for_branches(lowering *l, const ast *s) {
  node_id at_once = l->one;
  node_id ready = l->one;
  array_each (child, l->run->thread->children) {
    at_once = both(l, at_once, is_idle(l, read_variable(l, (*child)->point)));
    ready = both(l, ready, is_idle(l, (*child)->point->placeholder));
  }
  machine_wait_until(l, s->point, at_once, ready);
}

static void stop_thread(lowering *l, const thread *t) {
  write_variable(l, t->point, number(l, 1, POINT_IDLE));
  if (t->wake)
    write_variable(l, t->wake, ones(l, 64));
}

static void stop_branches(lowering *l, const thread *t) {
  array_each (child, t->children) {
    stop_thread(l, *child);
    stop_branches(l, *child);
  }
}

void fork_execute(lowering *l, ast *s) {
  if (s->kind == AST_FORK)
    execute_fork(l, s);
  else if (s->kind == AST_WAITFORK)
    wait_for_branches(l, s);
  else
    stop_branches(l, l->run->thread);
}

/* For `disable`, Verilator has each branch of the block add itself to a queue of processes, which
 * the statement passes to a function. Returns that queue, from either call, or NULL. */
static const variable *process_queue(lowering *l, const ast *a) {
  const ast *queue = a->kind == AST_CCALL         ? ast_child(a, LIST_argsp)
                     : a->kind == AST_CMETHODHARD ? ast_child(a, LIST_fromp)
                                                  : NULL;
  const variable *v = variable_named(l, queue);
  return v && strstr(v->name, "__VprocessQueue_") ? v : NULL;
}

bool is_disable(lowering *l, const ast *call) {
  return process_queue(l, call) != NULL;
}

static bool enrols(lowering *l, const ast *a, const variable *queue) {
  return (a->kind == AST_CMETHODHARD && process_queue(l, a) == queue) ||
         ast_any_child(child, a, child->list != LIST_forksp && enrols(l, child, queue));
}

/* Stops the threads that are in the queue, and their branches. Returns whether the current thread
 * is among them. */
static bool stop_enrolled(lowering *l, const thread *t, const variable *queue, bool doomed) {
  doomed = doomed || (t->fork && enrols(l, t->first, queue));
  if (doomed)
    stop_thread(l, t);
  bool self = doomed && t == l->run->thread;
  array_each (child, t->children)
    self |= stop_enrolled(l, *child, queue, doomed);
  return self;
}

void execute_disable(lowering *l, ast *call) {
  if (!l->run->thread)
    lowering_refuse(l, call, "`disable` of another process from here");
  bool self = false;
  array_each (t, call->kind == AST_CCALL && l->run->thread ? l->threads : NULL)
    self |= stop_enrolled(l, *t, process_queue(l, call), false);
  if (self)
    machine_suspend(l, POINT_IDLE);
}
