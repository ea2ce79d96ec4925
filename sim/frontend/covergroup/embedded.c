/* A covergroup in a class, whose event names members of that class. Verilator follows its `new`
 * with a fork that has the same place in the sources:
 *
 *     group = new;
 *     fork forever begin @(posedge clk); if (group != null) group.sample(); end join_none */
#include "sim/frontend/covergroup/group.h"

bool covergroup_is_embedded(const expansion *x, const type *t) {
  const class_info *c = t->handle == HANDLE_OBJECT ? class_of(&x->classes, t->definition) : NULL;
  array_each (member, c ? c->members : NULL)
    if (!strcmp((*member)->name, ENCLOSING_MEMBER))
      return true;
  return false;
}

/* Emits what keeps the item's present value, and returns whether it has had its edge since. */
static ast *emit_watched(expansion *x, const ast *item) {
  maker *m = &x->maker;
  ast *now = ast_child(item, LIST_sensp);
  const type *t = make_type(m, now);
  if (!now || t->kind != TYPE_BITS || t->handle || ast_child(item, LIST_condp))
    return make_constant(m, m->bit, 0);
  ast *before = make_member(x, make_this(x), group_add_member(x, "$before", t));
  emit_assign(m, make_copy(m, before), now);
  ast *changed = make_operator(m, AST_XOR, t, before, now);
  if (ast_text_is(item, FIELD_edgeType, "POS NEG"))
    changed = make_operator(m, AST_AND, t, changed,
                            ast_text_is(item, FIELD_edgeType, "POS") ? now : before);
  if (ast_text_is(item, FIELD_edgeType, "POS NEG BOTH"))
    changed = make_operator(m, AST_AND, t, changed, make_constant(m, t, 1));
  return make_operator(m, AST_REDOR, m->bit, changed, NULL);
}

/* A branch starts only once its parent waits, but the edge of `m = new; m.clk = 1;` counts. So the
 * branch first looks whether it has missed one. */
static void catch_up(expansion *x, ast *s) {
  maker *m = &x->maker;
  ast *loop = ast_child(ast_child(s, LIST_forksp), LIST_stmtsp), *waits = loop ? loop->child : NULL;
  if (!waits || loop->kind != AST_LOOP || waits->kind != AST_EVENTCONTROL || !waits->next) {
    lowering_refuse(x->l, s, "this covergroup's event");
    return;
  }
  ast *fork_node = make_open(m, s), *missed = make_constant(m, m->bit, 0);
  ast_each (item, ast_child(waits, LIST_sentreep), LIST_sensesp)
    missed = make_compare(m, AST_OR, missed, emit_watched(x, item));
  make_close(m, s, fork_node);
  ast *rounds =
      make_displace(m, loop, AST_DELAY); /* as in any other branch: see delay_only_yields */
  make_add(m, loop, LIST_lhsp, make_constant(m, make_vector_type(m, 64), UINT64_MAX));
  m->into = (insertion){ast_child(fork_node, LIST_forksp), LIST_stmtsp};
  emit_if (m, missed)
    emit(m, make_copy(m, waits->next));
  emit(m, rounds);
}

void groups_rewrite_forks(expansion *x, ast *a) {
  const ast *made = NULL;
  const covergroup *g = NULL;
  ast_each_child (s, a) {
    groups_rewrite_forks(x, s);
    const ast *source = s->kind == AST_ASSIGN ? ast_child(s, LIST_rhsp) : NULL;
    if (source && source->kind == AST_CNEW) {
      g = group_made_by(x, tree_follow(x->l->tree, source, FIELD_funcp));
      made = s;
    }
    if (s->kind != AST_FORK || !g || group_place_of(made) != group_place_of(s))
      continue;
    if (g->is_idle)
      make_displace(&x->maker, s, AST_COMMENT);
    else
      catch_up(x, s);
  }
}
