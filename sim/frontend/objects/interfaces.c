/* Members of virtual interfaces. The smallest expression or statement that can stand alone around
 * one is copied for each instance that its handle may name:
 *
 *     bus.data <= x;        if (bus == 1) tb.a.data <= x; else tb.b.data <= x; */
#include "sim/frontend/builtin/container.h"
#include "sim/frontend/objects/expansion.h"

/* Where the node lies. */
typedef enum { IN_CODE, IN_EVENT_CONTROL, IN_SENSITIVITY } setting;

static bool is_interface_member(expansion *x, const ast *a) {
  return a->kind == AST_MEMBERSEL && a->shape &&
         make_type(&x->maker, a->child)->handle == HANDLE_INTERFACE;
}

/* What the member is in one instance. NULL after a refusal. */
static ast *make_signal(expansion *x, const ast *member, uint32_t instance) {
  maker *m = &x->maker;
  variable *v =
      instance_variable(x->l, &x->classes, instance, tree_follow(m->tree, member, FIELD_varp));
  uint32_t inner = v ? instance_named(x->l, &x->classes, v) : 0;
  if (!v)
    lowering_refuse(x->l, member, "this member of a virtual interface");
  if (!v || inner)
    return make_constant(m, make_type(m, member), inner);
  ast *signal = make_ref(m, v);
  return ast_has(member, FLAG_WRITTEN) ? make_written(signal) : signal;
}

static ast *resolve(expansion *x, ast *a, setting where);

static ast *make_variant(expansion *x, ast *whole, ast *member, const ast *original,
                         uint32_t instance) {
  make_replace(&x->maker, member, make_signal(x, original, instance));
  return make_copy(&x->maker, whole);
}

static void specialise(expansion *x, ast *a, ast *member, setting where) {
  maker *m = &x->maker;
  const uint32_t *instances = shape_find(&x->shapes, member->shape)->instances;
  const ast original = *member;
  ast *handle = make_take(member, LIST_fromp), *whole = make_open(m, a);
  ast *body = whole->kind == AST_EVENTCONTROL ? make_node(m, AST_BEGIN, NULL) : NULL;
  for (ast *s; body && (s = make_take(whole, LIST_stmtsp));)
    make_add(m, body, LIST_stmtsp, s);
  member = member == a ? whole : member;
  m->at = &original;
  if (arrlen(instances) > 1 && where != IN_SENSITIVITY)
    handle = emit_kept(m, "$instance", handle);
  handle->list = LIST_exprp;
  if (where != IN_SENSITIVITY)
    emit_null_check(x, handle);
  ast *chosen = NULL;
  for (uint32_t i = array_count(instances); i-- > 0;) {
    ast *variant = make_variant(x, whole, member, &original, instances[i]);
    ast *is_it = make_compare(m, AST_EQ, handle, make_number(m, instances[i]));
    if (!chosen) {
      chosen = variant;
    } else if (a->kind != AST_BEGIN) {
      chosen = make_choice(m, is_it, variant, chosen);
    } else {
      ast *test = make_node(m, AST_IF, NULL);
      make_add(m, test, LIST_condp, is_it);
      make_add(m, test, LIST_thensp, variant);
      make_add(m, test, LIST_elsesp, chosen);
      chosen = test;
    }
  }
  chosen = chosen
               ?: a->kind == AST_BEGIN ? make_node(m, AST_COMMENT, NULL)
                                       : make_constant(m, make_type(m, whole), 0);
  if (where == IN_SENSITIVITY)
    make_replace(m, a, chosen);
  else
    make_close(m, a, chosen);
  resolve(x, where == IN_SENSITIVITY ? a : chosen, where);
  if (body)
    emit_into (m, a, LIST_stmtsp)
      emit(m, body);
}

static bool stands_alone(expansion *x, const ast *a, const ast *member, setting where) {
  if (make_is_statement(a) || (where == IN_SENSITIVITY && a->list == LIST_sensp))
    return true;
  type_kind kind = make_type(&x->maker, a)->kind;
  bool is_target = ast_has(member, FLAG_WRITTEN) &&
                   (a == member || ast_is_selection(a) || container_is_element(a) ||
                    a->kind == AST_CONCAT || a->kind == AST_GETCREFN);
  return where != IN_EVENT_CONTROL && !is_target && a->kind != AST_SFORMATARG &&
         a->kind != AST_SFORMATF && (kind == TYPE_BITS || kind == TYPE_REAL || kind == TYPE_STRING);
}

/* Returns a member below the node that something further out must resolve, or NULL. */
static ast *resolve(expansion *x, ast *a, setting where) {
  ast *waiting = NULL;
  ast_each_child (child, a) {
    setting inner =
        child->list == LIST_sentreep && a->kind != AST_EVENTCONTROL ? IN_SENSITIVITY
        : child->kind == AST_SENTREE                                ? IN_EVENT_CONTROL
        : make_is_statement(child) || a->kind == AST_MEMBERSEL || child->list == LIST_condp
            ? (where == IN_SENSITIVITY ? where : IN_CODE)
            : where;
    ast *found = resolve(x, child, inner);
    waiting = waiting ?: found;
  }
  waiting = waiting ?: is_interface_member(x, a) ? a : NULL;
  if (!waiting || !stands_alone(x, a, waiting, where))
    return waiting;
  specialise(x, a, waiting, where);
  return NULL;
}

void interfaces_resolve(expansion *x, ast *a) {
  resolve(x, a, IN_CODE);
}
