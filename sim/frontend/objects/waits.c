/* Waits and sensitivity lists that use objects: their handles are checked, and those of mailboxes
 * and semaphores are marked for process/waiting_line.c. */
#include "sim/base/text.h"
#include "sim/frontend/objects/expansion.h"

static bool selects_member(const ast *a) {
  return a->kind == AST_MEMBERSEL;
}

void emit_handle_checks(expansion *x, const ast *a) {
  ast_each_child (child, a)
    if (!ast_is_lazy(a) || child == a->child)
      emit_handle_checks(x, child);
  if (a->kind == AST_MEMBERSEL && a->child && make_type(&x->maker, a->child)->handle != HANDLE_BOX)
    emit_null_check(x, make_copy(&x->maker, a->child));
}

/* `@(p.done)` goes on waiting for that event, whatever becomes of `p`. Any other use of a handle is
 * checked as the wait begins. */
void expand_event_control(expansion *x, ast *s) {
  ast *waits = NULL;
  ast_each (item, ast_child(s, LIST_sentreep), LIST_sensesp) {
    const ast *event = ast_child(item, LIST_sensp);
    if (!event)
      continue;
    if (make_type(&x->maker, event)->kind != TYPE_EVENT && ast_any(event, selects_member)) {
      waits = waits ?: make_open(&x->maker, s);
      emit_handle_checks(x, event);
    }
    if (make_type(&x->maker, event)->kind != TYPE_EVENT)
      continue;
    while (event->kind == AST_ARRAYSEL)
      event = ast_child(event, LIST_fromp);
    ast *handle = event->kind == AST_MEMBERSEL ? event->child : NULL;
    if (!handle || ast_has(handle, FLAG_THIS) ||
        make_type(&x->maker, handle)->handle == HANDLE_INTERFACE)
      continue;
    waits = waits ?: make_open(&x->maker, s);
    bool is_box = make_type(&x->maker, handle)->handle == HANDLE_BOX;
    if (is_box)
      expand_box(x, handle);
    make_replace(&x->maker, handle, emit_kept(&x->maker, "$event", handle));
    if (!is_box)
      emit_null_check(x, make_copy(&x->maker, handle));
  }
  if (waits)
    make_close(&x->maker, s, waits);
}

/* Adds a block that checks the handles of the expression: at the edge of `item`, or with NULL as
 * combinational logic does, once time zero has assigned them. */
static void add_check(expansion *x, ast ***processes, const ast *process, const ast *item,
                      const ast *checked) {
  maker *m = &x->maker;
  if (!checked || !ast_any(checked, selects_member))
    return;
  m->at = checked;
  ast *block = make_node(m, AST_ALWAYS, NULL);
  const char *keyword = item ? "always" : "always_comb";
  ast_add_attribute(m->tree, block, FIELD_keyword, keyword, strlen(keyword));
  tree_link(m->tree, block, FIELD_scopep, tree_follow(m->tree, process, FIELD_scopep));
  if (item) {
    ast *list = make_add(m, block, LIST_sentreep, make_node(m, AST_SENTREE, NULL));
    make_take(make_add(m, list, LIST_sensesp, make_copy(m, item)), LIST_condp);
  }
  emit_into (m, block, LIST_stmtsp)
    emit_handle_checks(x, checked);
  if (ast_child(block, LIST_stmtsp))
    arrput(*processes, block);
}

void waits_add_checks(expansion *x, ast ***processes) {
  for (uint32_t i = 0, count = array_count(*processes); i < count; i++) {
    const ast *process = (*processes)[i];
    ast_each (item, ast_child(process, LIST_sentreep), LIST_sensesp) {
      add_check(x, processes, process, NULL, ast_child(item, LIST_sensp));
      add_check(x, processes, process, item, ast_child(item, LIST_condp));
    }
  }
}

/* A semaphore's `get` takes a ticket, waits until that is served, and then waits for its keys. If
 * those before it are disabled, the first wait ends too, and its ticket must be served then. */
static void expand_ticket_wait(expansion *x, ast *s) {
  maker *m = &x->maker;
  ast *left = s->child->child, *right = left->next;
  ast_set(s, FLAG_REPEATS, false);
  emit_into (m, s, LIST_stmtsp)
    emit_assign(m, make_copy(m, selects_member(left) ? left : right),
                make_copy(m, selects_member(left) ? right : left));
}

/* A WAIT's `variable_id` is twice its object's shape, and one more if it waits to put. */
void expand_wait(expansion *x, ast *s) {
  const ast *function = inlined_function(x), *self = inlined_self(x);
  const ast *home = function ? tree_follow(x->l->tree, function, FIELD_scopep) : NULL;
  ast_set(s, FLAG_REPEATS, s->child && (x->position.call || ast_any(s->child, selects_member)));
  if (!self || !home || !starts_with(home->name, "std."))
    return;
  s->variable_id =
      2 * shape_of_variable(x, variable_named(x->l, self)) + !strcmp(method_name(function), "put");
  if (strcmp(home->name, "std.semaphore") != 0)
    return;
  if (s->child && s->child->kind == AST_EQ)
    expand_ticket_wait(x, s);
  make_add(&x->maker, s, LIST_exprp, make_copy(&x->maker, self));
}

uint32_t objects_waiting_line(lowering *l, const ast *a) {
  if (a->kind != AST_WAIT || !a->variable_id)
    return 0;
  shape_table *table = &l->objects->shapes;
  return 2 * (uint32_t)(shape_find(table, a->variable_id / 2) - table->shapes) + a->variable_id % 2;
}
