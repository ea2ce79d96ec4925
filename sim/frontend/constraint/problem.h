/* What the files that expand one call of `randomize` share. They *walk* its problem several times:
 * through the object's random members, into the objects that those refer to, and through the
 * constraints of each. Each walk emits the code for one purpose. */
#ifndef TARO_FRONTEND_CONSTRAINT_PROBLEM_H
#define TARO_FRONTEND_CONSTRAINT_PROBLEM_H

#include "sim/frontend/constraint/randomize.h"
#include "sim/frontend/objects/expansion.h"
#include "sim/solve/clauses.h"

/* What a SOLVE does with its clauses. It is the node's `variable_id`. */
typedef enum {
  SOLVE_DRAW,
  SOLVE_SEND,
  SOLVE_KEEP,
  SOLVE_EXPLAIN,
  SOLVE_SOLVE, /* these two wait for the values of the unknowns that have a target */
  SOLVE_FETCH,
} solve_action;

/* What the lowering finds out about the draws of one call. An INEXACT's name is one of these. */
#define FACT_RETRIES "retries" /* its own draw may fail and then succeed */
#define FACT_FAILS "fails"     /* some draw may fail */
#define FACT_HOST "host"       /* only the host can tell that there is no solution */
#define FACT_LATE "late"       /* that may show after variables have been assigned */

typedef struct {
  uint32_t call; /* the facts of the call as a whole, which may be these */
  bool is_late;  /* variables have been assigned before this draw */
  bool resizes;  /* the host would assign some before it knows of a solution */
  bool retries, fails, needs_host, fails_late;
} draw_facts;

typedef struct {
  shape_id shape;
  const ast *member;
} switched;

typedef struct {
  const uint32_t *words;
  uint32_t count, memory;
} random_table;

/* What lasts from call to call. Arrays are stb_ds arrays. */
typedef struct randomizer {
  draw_facts *facts; /* by the `variable_id` of an INEXACT; a draw has its own as `condp` */
  struct {
    char *key;
    uint32_t value;
  } * numbers;        /* of the unknowns, by their signatures */
  switched *switches; /* the modes that some call sets */
  struct {
    const void *key;
    variable *value;
  } * statics; /* the modes of static members and constraints */
  bool has_rand_modes;
  struct draw_memo *memo;
  random_table *tables;
  struct gathering *gathering;
} randomizer;

randomizer *randomizer_of(expansion *x);

/* An array is *long* if only a run-time loop can go through it. */
static inline bool array_is_long(const type *t) {
  enum { SHORT_ARRAY = 64 };
  return type_is_container(t) || (t->kind == TYPE_ARRAY && type_leaf_count(t) > SHORT_ARRAY);
}

static inline bool is_array(const type *t) {
  return t->kind == TYPE_ARRAY || type_is_container(t);
}

/* A chain of selections that names random bits, such as `header.flags[i]`. */
typedef struct {
  const char *signature;              /* the same for all values of the indices */
  ast *indices[UNKNOWN_MOST_INDICES]; /* the first is the object's handle, if there is one */
  uint32_t index_count;
  ast *exists;            /* whether the indices are in range; NULL if they always are */
  shape_id shape;         /* of its value */
  const ast *declaration; /* of the member; NULL for a variable that the call lists */
  ast *owner;             /* that member's object, or NULL if it is static */
  shape_id owner_shape;
  uint32_t level; /* how many arrays of random size it lies in */
  uint32_t longs; /* likewise, long ones */
  bool is_part;   /* of a member or a variable, and not all of it */
  bool is_own;    /* it lies in the present element of the outermost long loop */
} path;

/* An object that is being randomised. */
typedef struct object_scope {
  const struct object_scope *outer;
  ast *handle;
  const ast *alias; /* as inline constraints name it, or NULL */
  path path;        /* of its handle */
} object_scope;

/* A loop over an array. */
typedef struct array_loop {
  const struct array_loop *outer;
  const char *signature;      /* NULL if the array is not random */
  const ast *counter, *index; /* as make_element takes it, and as the sources count */
  bool is_long;
  uint32_t level; /* of its elements */
} array_loop;

typedef enum {
  WALK_SURVEY,  /* finds the arrays of random size, and then how the problem can be solved */
  WALK_PRELUDE, /* computes the state that may take a loop, such as a function's result */
  WALK_FLAT,    /* the clauses that touch no long array */
  WALK_ELEMENT, /* those that touch only one element of one */
  WALK_CHECK,   /* tests the rest on the assigned values */
  WALK_HOST,    /* all the clauses of one level */
  WALK_OUTCOME, /* the only one that goes into free arrays */
} walk_purpose;

/* What the terms of one clause refer to. */
typedef struct {
  uint32_t level;
  bool flat, element; /* an unknown outside any long array; one in the present element */
  bool size;          /* that of an array outside any long one */
  bool stray;         /* one of a long array, outside any long loop, as in `d[0] == 5` */
  bool other;         /* any other, or a loop over a long array */
  bool folds;         /* it has a loop of its own */
  ast *is_present;    /* in WALK_ELEMENT: whether all the strays lie in the present element */
} touches;

typedef struct {
  char *key;
  bool value;
} signature_set;

/* Arrays are stb_ds arrays. */
typedef struct {
  expansion *x;
  maker *m;
  const ast *mark;
  const ast *only, *inline_block; /* either may be NULL */
  object_scope top;               /* its handle is NULL for std::randomize */
  variable *ok;
  uint32_t facts; /* of the call as a whole */

  /* From the survey. */
  signature_set *sized, *constrained;
  /* Those drawn before the elements of long arrays, to which they are state. Each has a variable
   * that says whether a constraint that puts it first is in force. */
  struct {
    char *key;
    variable *value;
  } * early;
  uint32_t levels;
  bool has_longs;     /* random ones */
  bool has_leftovers; /* clauses that neither WALK_FLAT nor WALK_ELEMENT has */
  bool leftovers_touch_flat, needs_host, has_inner_sizes, has_long_loops, has_cycles;
  variable **preludes, **sizes;

  /* Of the present walk. */
  walk_purpose purpose;
  uint32_t level;
  uint32_t prelude_count, size_count;
  const object_scope *scope;
  const array_loop *loop;
  const path *element_array; /* for WALK_ELEMENT: the array, and the counter of its loop */
  ast *element_counter;
  const char *block; /* the name of the present constraint */
  touches touched;
  variable **ordered;      /* for WALK_PRELUDE: those of `early` that the present clause sets */
  const char **signatures; /* of the flat unknowns that the present clause has touched so far */
} problem;

/* ---- paths.c ---- */

/* Whether the expression is a chain of selections that names something random. */
bool path_find(problem *p, const ast *a, path *found);
bool path_mentioned(problem *p, const ast *a);
bool path_is_sized(problem *p, const path *array);
/* A long array is *free* if no constraint mentions its elements, and any bits suit them. They are
 * no part of the problem, and are drawn once that is solved. */
bool path_is_free(problem *p, const ast *part, const path *at);
bool member_is_random(problem *p, const ast *declaration);

/* Whether the index of an element mentions something random. */
bool path_index_is_random(problem *p, const ast *element);

/* The index of an element, as make_element takes it: 1 for `a[3]` of `int a[2:5]`. */
ast *make_position_of(problem *p, const ast *element);

/* For WALK_ELEMENT: whether the path leads into the present element. */
ast *make_is_in_element(problem *p, const path *at);

static inline const array_loop *outermost_long(const array_loop *loop) {
  const array_loop *outer = loop ? outermost_long(loop->outer) : NULL;
  return outer ?: loop && loop->is_long ? loop : NULL;
}

/* `present` is what it reads as if it is not solved for, and may be NULL. */
ast *make_unknown(problem *p, const path *at, const char *suffix, const type *t, ast *present);

/* Emits `body` for each element of an array, as far as the present walk goes into it. */
typedef void element_body(problem *p, ast *element, const array_loop *loop, void *context);
void emit_elements(problem *p, ast *array, element_body *body, void *context);

/* ---- terms.c ---- */

/* A copy of the expression, with unknowns for what is random. It may emit statements. */
ast *make_clause_term(problem *p, const ast *a);

/* `term` and `guard` may be NULL. */
ast *emit_clause(problem *p, clause_kind kind, ast *term, ast *guard);

/* ---- items.c ---- */

/* `guard` is a condition of the sources that mentions something random, or NULL. */
void emit_constraint(problem *p, const ast *mark, const ast *guard);

/* Emits `body` for each vector in a place. */
typedef void leaf_body(problem *p, ast *leaf, void *context);
void emit_leaves(problem *p, ast *whole, leaf_body *body, void *context);

/* ---- walks.c ---- */

/* Called for each random member, then for its parts and so on. It returns whether to go on into the
 * parts, or into the object that a handle refers to. */
typedef bool part_body(problem *p, ast *part, const path *at);
void walk_variables(problem *p, part_body *body);
void walk_constraints(problem *p);

/* ---- variables.c ---- */

/* Whether rand_mode has switched the variable off in this call; NULL if it never has. */
ast *make_is_off(problem *p, const path *at);

/* Each is a part_body. */
bool declare_unknowns(problem *p, ast *part, const path *at);
bool declare_targets(problem *p, ast *part, const path *at);
bool keep_sizes(problem *p, ast *part, const path *at);
bool resize_arrays(problem *p, ast *part, const path *at);
bool fetch_elements(problem *p, ast *part, const path *at);
bool draw_free_elements(problem *p, ast *part, const path *at);
bool hold_early(problem *p, ast *part, const path *at);
bool restore_containers(problem *p, ast *part, const path *at);
bool save_members(problem *p, ast *part, const path *at);
bool restore_members(problem *p, ast *part, const path *at);

/* ---- cyclic.c ---- */

/* A randc that no constraint mentions is no unknown, if it is too wide for a bit for each value. */
bool cyclic_is_permuted(problem *p, const ast *leaf, const path *at);
void emit_fresh(problem *p, ast *leaf, const path *at);
bool advance_cycles(problem *p, ast *part, const path *at);

/* ---- controls.c ---- */

void expand_control(expansion *x, ast *a);

/* Whether the member or the constraint is switched off. NULL if it never is. */
ast *make_member_is_off(expansion *x, ast *owner, shape_id of, const ast *declaration);
ast *make_constraint_is_off(expansion *x, ast *owner, shape_id of, const ast *function);

/* 64 random bits, from the object's own generator if it has been seeded. */
ast *make_key(expansion *x, ast *owner, shape_id of);

/* A member that the front end adds beside another, or a variable beside a static one. */
ast *make_companion(expansion *x, ast *owner, const ast *declaration, const char *role,
                    const type *t);

void emit_hooks(expansion *x, ast *handle, bool is_before);

static inline bool is_declared_random(const ast *declaration) {
  return ast_text_is(declaration, FIELD_rand, "RAND RANDC");
}

/* ---- outcome.c ---- */

void emit_outcome(problem *p);

/* ---- randomize.c ---- */

/* A SOLVE that draws from a new key. */
ast *make_device_draw(problem *p, draw_facts facts);

/* Opens a SOLVE, into whose statements the clauses go. */
ast *make_solve(problem *p, solve_action action);

#endif
