/* What runs at time zero. Set-up runs on the host, before any thread and without a collector, so
 * some of that code must be left to threads. */
#include "sim/frontend/constraint/randomize.h"
#include "sim/frontend/objects/expansion.h"
#include "sim/frontend/objects/pool.h"
#include "sim/frontend/process/thread.h"

void starts_note_targets(expansion *x, ast **processes) {
  array_each (p, processes)
    ast_each (s, process_is_initializer(*p) ? *p : NULL, LIST_stmtsp) {
      const variable *v =
          s->kind == AST_ASSIGN ? variable_named(x->l, ast_child(s, LIST_lhsp)) : NULL;
      if (v && !variable_is_automatic(v) && hmgeti(x->initializers, v) < 0)
        hmput(x->initializers, v, *p);
    }
}

/* Appends the initializers of the variables that `a` names, unless they are listed already. */
static void list_needed(expansion *x, const ast *a, ast ***listed);

static void list_initializer(expansion *x, ast *process, ast ***listed) {
  if (!process || ast_has(process, FLAG_AHEAD))
    return;
  ast_set(process, FLAG_AHEAD, true);
  list_needed(x, process, listed);
  arrput(*listed, process);
}

static void list_needed(expansion *x, const ast *a, ast ***listed) {
  const variable *v = variable_named(x->l, a);
  if (v)
    list_initializer(x, hmget(x->initializers, v), listed);
  ast_each_child (child, a)
    list_needed(x, child, listed);
}

static bool takes_from_pool(expansion *x, const ast *a) {
  const pool *p = a->kind == AST_CNEW && a->shape ? shape_find(&x->shapes, a->shape)->pool : NULL;
  return p && p->kind == SLOT_FROM_ZERO &&
         x->shapes.allocations[a->variable_id].passes > ROW_SLOTS &&
         shape_find(&x->shapes, a->shape)->classes;
}

static bool suits_thread(expansion *x, const ast *a, bool in_loop) {
  return takes_from_pool(x, a) || (in_loop && a->kind == AST_SOLVE) ||
         ast_any_child(child, a, suits_thread(x, child, in_loop || a->kind == AST_LOOP));
}

/* The variable or the member that the node names, or NULL. */
static const void *storage_named(expansion *x, const ast *a) {
  if (a->kind == AST_MEMBERSEL)
    return tree_follow(x->l->tree, a, FIELD_varp);
  const variable *v = variable_named(x->l, a);
  return v && !ast_has(v->declaration, FLAG_isParam) ? v : NULL;
}

/* What comes after such an initializer must neither miss what it writes nor change what it reads.
 */
static void note_late(expansion *x, const ast *a) {
  const void *named = storage_named(x, a);
  if (named)
    hmput(x->late, named, true);
  ast_each_child (child, a)
    if (child->list != LIST_forksp)
      note_late(x, child);
}

static bool names_late(expansion *x, const ast *a) {
  const void *named = storage_named(x, a);
  return (named && hmget(x->late, named)) || ast_any_child(child, a, names_late(x, child));
}

/* Puts `wait (1)` before the first statement that is not for set-up. Returns whether there is one.
 */
static bool leave_to_thread(expansion *x, ast *process) {
  maker *m = &x->maker;
  ast_each (s, process, LIST_stmtsp) {
    if (thread_needed(s))
      return true;
    bool takes_time = process_is_initializer(process) &&
                      (ast_contains(s, AST_ASSIGNDLY) || ast_contains(s, AST_FIREEVENT));
    if (!takes_time && !names_late(x, s) && !suits_thread(x, s, false))
      continue;
    ast *rest = make_open(m, s);
    make_add(m, emit(m, make_node(m, AST_WAIT, NULL)), LIST_condp, make_constant(m, m->bit, 1));
    make_close(m, s, rest);
    return true;
  }
  return false;
}

void starts_arrange(expansion *x, ast **processes) {
  ast **listed = NULL;
  array_each (p, processes)
    if (process_is_initializer(*p))
      list_initializer(x, *p, &listed);
  ast **next = listed;
  array_each (p, listed ? processes : NULL)
    if (process_is_initializer(*p)) {
      *p = *next++;
      ast_set(*p, FLAG_AHEAD, false);
      if (leave_to_thread(x, *p))
        note_late(x, *p);
    }
  array_each (p, processes)
    if ((*p)->kind == AST_INITIAL)
      leave_to_thread(x, *p);
  arrfree(listed);
}
