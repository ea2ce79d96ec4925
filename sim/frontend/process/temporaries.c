#include "sim/frontend/process/temporaries.h"

#include <string.h>

/* A shorter list is left as it is, so that its states keep their own names. */
enum { FEWEST_STATEMENTS = 32 };

/* Of a variable in a list of statements, which are counted from 1. */
typedef struct {
  variable *key;
  ast *scoped; /* its VARSCOPE */
  uint32_t references, first, last;
  bool is_set_first; /* all of it, before anything reads it */
} life;

typedef struct {
  variable *variable;
  uint32_t busy_until;
} shared;

static void note_references(lowering *l, const ast *a, uint32_t position, life **lives) {
  variable *v = variable_named(l, a);
  if (v &&
      (v->origin != ORIGIN_USER || strstr(ast_text(v->declaration, FIELD_lifetime), "AUTOM"))) {
    if (hmgeti(*lives, v) < 0)
      hmputs(*lives, ((life){v, tree_node(l->tree, a->variable_id), .first = position}));
    life *own = hmgetp(*lives, v);
    own->references++;
    own->last = position;
  }
  ast_each_child (child, a)
    note_references(l, child, position, lives);
}

/* The branches of a fork may outlast their statement, so they leave a variable's count short. */
static void note_statement(lowering *l, const ast *s, uint32_t position, life **lives) {
  if (ast_contains(s, AST_FORK))
    return;
  note_references(l, s, position, lives);
  bool assigns = s->kind == AST_ASSIGN && !ast_child(s, LIST_timingControlp);
  life *target = assigns ? hmgetp_null(*lives, variable_named(l, ast_child(s, LIST_lhsp))) : NULL;
  if (target && target->references == 1)
    target->is_set_first = true;
}

static bool may_share(const life *own) {
  const variable *v = own->key;
  return own->is_set_first && own->references == v->usage.references && v->placeholder &&
         (v->type->kind == TYPE_BITS || v->type->kind == TYPE_STRING ||
          v->type->kind == TYPE_REAL) &&
         !v->type->has_handles && !v->floats && !is_overlaid(v) && !v->start && !v->drivers &&
         !v->postponed;
}

static void share_in_list(lowering *l, const ast *first) {
  life *lives = NULL;
  uint32_t position = 0;
  for (const ast *s = first; s; s = ast_next(s))
    note_statement(l, s, ++position, &lives);
  shared *pool = NULL;
  for (const life *own = lives; own < lives + hmlen(lives); own++) {
    if (!may_share(own))
      continue;
    shared *found = NULL;
    array_each (item, pool)
      if (!found && item->busy_until < own->first && item->variable->width == own->key->width &&
          item->variable->type->kind == own->key->type->kind)
        found = item;
    if (!found) {
      arrput(pool, ((shared){own->key, own->last}));
      continue;
    }
    found->busy_until = own->last;
    found->variable->usage.references += own->references;
    own->scoped->variable = found->variable->index + 1;
  }
  arrfree(pool);
  hmfree(lives);
}

void temporaries_share(lowering *l, const ast *first) {
  uint32_t count = 0;
  for (const ast *s = first; s; s = ast_next(s))
    count++;
  if (count >= FEWEST_STATEMENTS && first->list != LIST_forksp && first->list != LIST_itemsp)
    share_in_list(l, first);
  for (const ast *s = first; s; s = ast_next(s))
    for (const ast *child = s->child, *before = NULL; child; before = child, child = child->next)
      if (!before || before->list != child->list)
        temporaries_share(l, child);
}
