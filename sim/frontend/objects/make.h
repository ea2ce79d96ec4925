/* Adds to the tree, in the manner of the SystemVerilog that it stands for:
 *
 *     emit_if (m, make_compare(m, AST_EQ, make_ref(m, handle), make_number(m, 0)))
 *       emit_assign(m, make_ref(m, count), make_number(m, 1));
 *
 * A make_ function returns an expression, and an emit_ function appends a statement to the present
 * block. Both copy an operand that already has a parent, so a node may be used again. */
#ifndef TARO_FRONTEND_OBJECTS_MAKE_H
#define TARO_FRONTEND_OBJECTS_MAKE_H

#include "sim/frontend/draft/room.h"
#include "sim/frontend/draft/variable.h"

typedef struct {
  ast *parent;
  ast_list list;
} insertion;

typedef struct {
  lowering *l;
  tree *tree;
  const ast *at; /* new nodes have its place in the sources */
  insertion into;
  variable ***locals; /* an stb_ds array that gets each new temporary; may be NULL */
  const type *bit, *word, *integer, *string;
} maker;

maker maker_create(lowering *l, tree *t);

static inline const type *make_type(maker *m, const ast *a) {
  return lowering_type(m->l, a);
}

const type *make_vector_type(maker *m, uint64_t width);

/* ---- changing nodes ---- */

/* `t` is NULL for a statement. */
ast *make_node(maker *m, ast_kind kind, const type *t);
ast *make_copy(maker *m, const ast *a);

/* Returns the child, or its copy. */
ast *make_add(maker *m, ast *parent, ast_list list, ast *child);

/* Takes the first child of the list out of its parent. NULL if there is none. */
ast *make_take(ast *parent, ast_list list);

/* Puts `with` in the place of `a`. Pointers to `a` then lead to the new contents. */
void make_replace(maker *m, ast *a, ast *with);

/* Moves the contents of `a` to a new node without a parent, and makes `a` an empty one. */
ast *make_displace(maker *m, ast *a, ast_kind kind);

/* The variable or the member that a chain of selections starts from, which says whether the chain
 * is read or written. */
ast *make_root(ast *a);
ast *make_written(ast *a);
ast *make_read(ast *a);

/* ---- variables ---- */

/* One that lasts, and starts at zero. */
variable *make_variable(maker *m, const char *name, const type *t);

/* One of which each copy of a fork's branch has its own. */
variable *make_temporary(maker *m, const char *role, const type *t);

/* ---- expressions ---- */

ast *make_ref(maker *m, variable *v);
ast *make_constant(maker *m, const type *t, uint64_t value);
ast *make_number(maker *m, uint32_t value);
ast *make_string(maker *m, const char *text);

/* `b` is NULL for an operator of one operand. */
ast *make_operator(maker *m, ast_kind kind, const type *t, ast *a, ast *b);
ast *make_compare(maker *m, ast_kind kind, ast *a, ast *b);
ast *make_arithmetic(maker *m, ast_kind kind, ast *a, ast *b);
ast *make_not(maker *m, ast *a);
ast *make_choice(maker *m, ast *condition, ast *if_true, ast *if_false);

/* `operand` may be NULL. */
ast *make_method(maker *m, const char *name, const type *t, ast *from, ast *operand);

/* Of a queue, a dynamic array or an associative array. */
ast *make_size(maker *m, ast *array);

/* A part of a struct, or of any kind of array. That of a fixed array is counted from its lowest
 * index. A box stays a box. */
ast *make_field(maker *m, ast *from, const type_member *member);
ast *make_element(maker *m, ast *from, ast *index);

/* ---- statements ---- */

static inline bool make_is_statement(const ast *a) {
  return a->list == LIST_stmtsp || a->list == LIST_thensp || a->list == LIST_elsesp ||
         a->list == LIST_notParallelp;
}

ast *emit(maker *m, ast *s);
ast *emit_assign(maker *m, ast *target, ast *source);
void emit_set(maker *m, variable *v, ast *source);
void emit_add(maker *m, variable *v, int32_t amount);
void emit_reset(maker *m, ast *target);
void emit_call(maker *m, ast *call);

/* Assigns the value to a new temporary, and returns a reference to that. */
ast *emit_kept(maker *m, const char *role, ast *value);

/* Fails the lane unless the condition holds. */
void emit_demand(maker *m, ast *condition, const char *message);

/* Likewise, for a room that the lane has outgrown. */
void emit_demand_room(maker *m, ast *condition, room r);

/* Leaves the innermost loop unless the condition holds. */
void emit_test(maker *m, ast *condition);

/* Makes an expression an EXPRSTMT, or a statement a block, around its former self. Returns that,
 * which make_close must put back once the statements before it are there. */
ast *make_open(maker *m, ast *a);
void make_close(maker *m, ast *a, ast *result);

/* The state of the macros below. */
typedef struct {
  insertion outer;
  bool is_open;
  variable *counter;
} emitting;

emitting emit_enter(maker *m, ast *parent, ast_list list);
emitting emit_enter_if(maker *m, ast *condition);
emitting emit_enter_else(maker *m);
emitting emit_enter_count(maker *m, ast **counter, ast *count);
emitting emit_enter_each(maker *m, ast **index, ast *array);
void emit_leave(maker *m, emitting *e);

#define EMIT_JOIN(a, b) a##b
#define EMIT_NAMED(m, line, start)                                                                 \
  for (emitting EMIT_JOIN(scope, line) = (start); EMIT_JOIN(scope, line).is_open;                  \
       emit_leave(m, &EMIT_JOIN(scope, line)))
#define EMIT_WITHIN(m, start) EMIT_NAMED(m, __LINE__, start)

/* The statement that follows each of these emits the body, and must not jump out of it. */
#define emit_into(m, parent, list) EMIT_WITHIN(m, emit_enter(m, parent, list))
#define emit_if(m, condition) EMIT_WITHIN(m, emit_enter_if(m, condition))
#define emit_else(m) EMIT_WITHIN(m, emit_enter_else(m))
#define emit_loop(m) emit_into (m, emit(m, make_node(m, AST_LOOP, NULL)), LIST_stmtsp)

/* `counter` is a variable of the caller's, and gets an expression that goes from 0 up. */
#define emit_count(m, counter, count) EMIT_WITHIN(m, emit_enter_count(m, &(counter), count))

/* Likewise, for each index that make_element takes. Keys come in no particular order. */
#define emit_each(m, index, array) EMIT_WITHIN(m, emit_enter_each(m, &(index), array))

#endif
