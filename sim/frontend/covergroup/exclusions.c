/* A value that is ignored or illegal belongs to no other bin, where Verilator counts it in each:
 *
 *     bins few[] = {[3:5]}; ignore_bins none = {4};       few[1] has no value left, and is no goal
 */
#include "sim/frontend/covergroup/group.h"

typedef struct {
  group_item *item;
  group_bin *bin;
  ast *condition;
  bool looks_back;
  value_box *boxes; /* stb_ds */
} bin_test;

static bin_test *list_tests(expansion *x, const covergroup *g) {
  lowering *l = x->l;
  bin_test *tests = NULL;
  ast_each (s, g->sample, LIST_stmtsp) {
    const ast *call = s->kind == AST_IF ? ast_child(s, LIST_thensp) : NULL;
    group_item *item = NULL;
    group_bin *bin = call && call->kind == AST_CSTMT ? group_bin_hit_by(l, g, call, &item) : NULL;
    ast *condition = ast_child(s, LIST_condp);
    if (!bin)
      continue;
    values_fit_widths(&x->maker, condition);
    arrput(tests, ((bin_test){item, bin, condition, values_look_back(l, condition),
                              values_of(l, condition)}));
  }
  return tests;
}

static bool excludes(const bin_test *other, const bin_test *t) {
  return other->item == t->item && other->looks_back == t->looks_back &&
         (other->bin->kind == BIN_IGNORE || other->bin->kind == BIN_ILLEGAL) &&
         values_overlap(other->boxes, t->boxes);
}

/* Returns whether the test has any value left. */
static bool narrow(maker *m, const bin_test *tests, const bin_test *t) {
  value_box *excluded = NULL;
  m->at = t->condition;
  array_each (other, tests) {
    if (!excludes(other, t))
      continue;
    array_each (box, other->boxes)
      arrput(excluded, *box);
    ast *own = make_displace(m, t->condition, AST_BEGIN);
    make_replace(m, t->condition, make_compare(m, AST_AND, own, make_not(m, other->condition)));
  }
  bool has_any = !excluded || !values_lie_within(t->boxes, excluded);
  arrfree(excluded);
  return has_any;
}

void group_exclude_values(expansion *x, const covergroup *g) {
  bin_test *tests = list_tests(x, g);
  array_each (t, tests)
    t->bin->is_empty = bin_is_goal(t->bin->kind);
  array_each (t, tests)
    if (t->bin->kind == BIN_PLAIN || t->bin->kind == BIN_DEFAULT)
      t->bin->is_empty &= !narrow(&x->maker, tests, t);
  array_each (t, tests) {
    t->bin->kind = t->bin->is_empty ? BIN_IGNORE : t->bin->kind;
    arrfree(t->boxes);
  }
  arrfree(tests);
}
