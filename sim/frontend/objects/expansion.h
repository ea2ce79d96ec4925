/* What the steps of the objects' pass share. They are, in order:
 *
 *     prepare.c     spells out `this`, and opens boxes
 *     visit.c       finds the shapes, and meanwhile has the other files expand what it meets
 *     interfaces.c  turns members of virtual interfaces into signals
 *     starts.c      orders what runs at time zero
 *     members.c     turns those of objects into arrays
 *     collector.c   adds the processes that reclaim objects */
#ifndef TARO_FRONTEND_OBJECTS_EXPANSION_H
#define TARO_FRONTEND_OBJECTS_EXPANSION_H

#include "sim/frontend/objects/objects.h"
#include "sim/frontend/objects/shapes.h"

/* Where a node lies in the inlined program. */
typedef struct {
  struct inlined *call; /* the innermost, or NULL */
  uint32_t passes;      /* how often it may run */
  uint32_t forks;       /* around it */
  const ast *home;      /* the instance whose code it is, or that has called it: see homes.h */
} position;

/* When a task is done. Each phase starts once the earlier ones have nothing left to do. */
typedef enum {
  PHASE_GROW,     /* again and again, while shapes gain classes or instances */
  PHASE_GENERATE, /* code that depends on those, and may call methods */
  PHASE_CHOOSE,   /* tests of an object's class */
  PHASE_COPY,     /* code that depends on all the members or locals that are used */
} task_phase;

typedef struct expansion expansion;

/* Work on a node that must wait until more is known. */
typedef struct task {
  task_phase phase;
  void (*run)(expansion *x, struct task *t);
  ast *node;
  shape_id shape;
  void *data;
  position position;
  bool is_done;
} task;

/* Arrays are stb_ds arrays. */
struct expansion {
  lowering *l;
  maker maker;
  class_table classes;
  shape_table shapes;
  position position;
  task **tasks;
  struct inlined **calls;
  const struct added_method **added; /* by the `variable_id` of a call, from 1 */
  shape_id item;                     /* what a `with` clause is applied to */
  uint64_t inlined_nodes;
  const type *event;         /* one that is no box */
  const ast *tag, *contents; /* the VARs of two members: an object's class, and what a box holds */
  struct {
    char *key;
    ast *value;
  } * hidden; /* those of the others that the sources lack, by name */
  struct {
    const variable *key;
    ast *value;
  } * initializers; /* the processes that give static variables their first values */
  struct {
    const void *key; /* a variable, or a member's VAR */
    bool value;
  } * late;           /* what those use that are left to threads */
  node_id meets_null; /* while objects_meets_null runs; else NO_NODE */
  room *rooms;
  struct static_twin *twins;
  struct pool **pools;
  struct collector *collectors;
  variable **pending; /* see collectors_note_pending */
  struct randomizer *randomizer;
  struct covergroups *covergroups;
};

/* ---- expand.c ---- */

void expansion_add_task(expansion *x, task_phase phase, void (*run)(expansion *, task *), ast *at,
                        shape_id of, void *data);

/* The VAR of a member that the sources lack. It starts at zero. */
const ast *expansion_hidden_member(expansion *x, const char *name, const type *t);

/* ---- prepare.c ---- */

void prepare_code(expansion *x, ast *a);

/* `handle.member` */
ast *make_member(expansion *x, ast *handle, const ast *declaration);

/* For the body of a method that is being made. */
ast *make_this(expansion *x);

/* What a box holds. Any other value stays as it is. */
ast *make_contents(expansion *x, ast *a);

/* make_element, and then make_contents. */
ast *make_item(expansion *x, ast *from, ast *index);

/* Evaluates the indices and the handles of a chain of selections, so that it names the same place
 * from now on. Returns that chain. */
ast *emit_pinned(expansion *x, const ast *a);

/* ---- visit.c ---- */

shape_id visit(expansion *x, ast *a);
shape_id shape_of_variable(expansion *x, variable *v);

/* Visits the statements that a task has added to its node. */
void visit_children(expansion *x, ast *a);

/* ---- waits.c ---- */

void expand_event_control(expansion *x, ast *s);
void expand_wait(expansion *x, ast *s);

/* Fails the lane if the expression selects a member by a null handle. */
void emit_handle_checks(expansion *x, const ast *a);

/* Appends blocks that check the handles of sensitivity lists to an stb_ds array. */
void waits_add_checks(expansion *x, ast ***processes);

/* ---- starts.c ---- */

/* Before the processes are expanded. */
void starts_note_targets(expansion *x, ast **processes);

/* Puts each initializer after those of the variables that it uses, and makes threads of what set-up
 * cannot run. */
void starts_arrange(expansion *x, ast **processes);

/* ---- passes.c ---- */

/* How many rounds a loop makes at most, or MANY_PASSES. `before` is the statement before it. */
uint32_t count_passes(expansion *x, const ast *loop, const ast *before);
bool is_same_place(lowering *l, const ast *a, const ast *b);

/* ---- calls.c ---- */

/* Each of these replaces its node. */
void expand_call(expansion *x, ast *s);
void expand_new(expansion *x, ast *a);
void expand_copy(expansion *x, ast *a);
void expand_cast(expansion *x, ast *a);

/* A new object or box. */
ast *make_allocation(expansion *x, const type *t, const class_info *of);

/* Fails the lane if the handle is null. */
void emit_null_check(expansion *x, ast *handle);

/* Whether the object is of exactly this class. */
ast *make_is_of(expansion *x, ast *handle, const class_info *c);

/* A method that the front end adds to every class: `make` emits its body for one. */
typedef struct added_method {
  const char *name;
  void (*make)(expansion *x, const class_info *c, ast *result);
  bool gives_text; /* then `result` is a string; else it is NULL */
} added_method;

/* `result` may be NULL. The handle must not be null. */
void emit_added_call(expansion *x, const added_method *method, ast *handle, ast *result);

/* `handle` is NULL for a static method. The call is not virtual. */
ast *emit_direct_call(expansion *x, const ast *function, ast *handle);

/* ---- inline.c ---- */

/* Emits the body of a function and visits it. `self` is the object, or NULL. */
void emit_inlined(expansion *x, ast *function, ast *self, const ast *given);

/* A copy of a method's body whose locals are new, and whose `this` is `self`. It is not visited. */
ast *make_body(expansion *x, ast *function, const ast *self);

/* Whether call.c can lower its calls. */
bool function_is_plain(expansion *x, ast *function);

/* Whether each inlined call has a variable of its own in the place of this one. */
bool variable_is_automatic(const variable *v);

/* Where the temporaries of the present position go. */
variable ***inlined_locals(expansion *x);

/* The function in which the present position lies, its `this`, and its origin (see homes.h). Each
 * is NULL if there is none. */
const ast *inlined_function(expansion *x);
const ast *inlined_self(expansion *x);
const ast *inlined_origin(expansion *x);

bool inlined_recurses(const struct inlined *call);
void inlined_free(expansion *x);

/* ---- whole.c ---- */

/* These expand an operation on whole arrays, structs or containers, if the lowering lacks it. */
void expand_assignment(expansion *x, ast *s);
void expand_comparison(expansion *x, ast *a);
void expand_operands(expansion *x, ast *a);

/* Gives a box that is to be written an object, if it has none. */
void expand_box(expansion *x, ast *handle);

/* Makes a container a variable or a part of one, unless it is, and pins that. */
ast *emit_placed(expansion *x, ast *a);

/* Resets a place. What it emits needs no visit. */
void emit_cleared(expansion *x, ast *target);

/* ---- locators.c, printing.c ---- */

/* Whether the lowering lacks this method, whatever it is applied to. */
bool method_is_expanded(const ast *a);
void expand_method(expansion *x, ast *a);

/* What the `with` clause of a call makes of one element, or else that element. */
ast *make_applied(expansion *x, const ast *call, ast *array, ast *index);

/* What one element adds to a reduction or to `inside`, and the operator that adds it. */
ast *make_term(expansion *x, const ast *call, ast *array, ast *index);
ast_kind reduction_operator(const ast *call);

void expand_text(expansion *x, ast *a);

/* Emits `body` in a loop over any array, from its lowest index or its least key. */
void emit_in_order(expansion *x, ast *array, void (*body)(expansion *x, ast *index, void *context),
                   void *context);

/* ---- interfaces.c, members.c, collector.c ---- */

void interfaces_resolve(expansion *x, ast *a);
void members_resolve(expansion *x, ast *a);

/* Keeps the collectors waiting while this NBA, which carries handles, has yet to land. */
void collectors_note_pending(expansion *x, ast *s);
void collectors_add(expansion *x);
void collectors_free(expansion *x);

#endif
