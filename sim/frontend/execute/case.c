/* case, casez, casex and case inside. */
#include "sim/frontend/builtin/real.h"
#include "sim/frontend/draft/prove.h"
#include "sim/frontend/execute/execution.h"
#include "sim/frontend/tree/source.h"

/* Comparing every pair of items takes too long for more. */
enum { MOST_PAIRS = 2048 };

/* An item's constant: the value matches if it has these bits under this mask. */
typedef struct {
  uint64_t value, mask;
  uint32_t arm;
} pattern;

/* The tree shows `case inside` as a plain case. */
static bool is_inside(lowering *l, const ast *s) {
  ast_each (item, s, LIST_itemsp)
    ast_each (label, item, LIST_condsp)
      if (label->kind == AST_INSIDERANGE)
        return true;
  source_answer answer = source_case_is_inside(l, s);
  if (answer == SOURCE_UNKNOWN)
    lowering_refuse(
        l, s,
        "a case item with x or z bits, where the source does not show whether it is `case inside`");
  return answer == SOURCE_YES;
}

/* The bits of a label that must match, or NO_NODE if it matches nothing. */
static node_id label_mask(lowering *l, const ast *s, const ast *label, uint32_t width) {
  node_id unknown = constant_mask(l, label, width, "xz");
  if (netlist_is_zero(l->draft, unknown) || ast_text_is(s, FIELD_kwd, "casex"))
    return invert(l, unknown);
  if (ast_text_is(s, FIELD_kwd, "casez"))
    return constant_mask(l, label, width, "z") == unknown ? invert(l, unknown) : NO_NODE;
  return is_inside(l, s) ? invert(l, unknown) : NO_NODE;
}

static node_id in_range(lowering *l, const ast *s, node_id value, const ast *range) {
  ast *bounds[] = {ast_child(range, LIST_lhsp), ast_child(range, LIST_rhsp)};
  const type *t = lowering_type(l, ast_child(s, LIST_exprp));
  node_id result = l->one;
  for (int i = 0; i < 2; i++) {
    if (bounds[i] && bounds[i]->kind == AST_UNBOUNDED)
      continue;
    node_id bound = evaluate(l, bounds[i]);
    bool is_signed = t->is_signed && lowering_type(l, bounds[i])->is_signed;
    uint32_t width = max_u32(bits(l, value), bits(l, bound));
    node_id pair[] = {netlist_add_resize(l->draft, value, width, is_signed),
                      netlist_add_resize(l->draft, bound, width, is_signed)};
    node_id outside = t->kind == TYPE_REAL
                          ? real_less(l, pair[i], pair[1 - i])
                          : apply(l, is_signed ? OP_LTS : OP_LTU, pair[i], pair[1 - i]);
    result = both(l, result, invert(l, outside));
  }
  return result;
}

/* Appends to `*patterns`, and sets `*plain` to false if a label is no short constant. */
static node_id match_item(lowering *l, const ast *s, node_id value, const ast *item, uint32_t arm,
                          pattern **patterns, bool *plain) {
  node_id result = l->zero;
  ast_each (label, item, LIST_condsp) {
    if (label->kind == AST_INSIDERANGE) {
      result = either(l, result, in_range(l, s, value, label));
      *plain = false;
      continue;
    }
    node_id wanted = evaluate(l, label);
    uint32_t width = max_u32(bits(l, value), bits(l, wanted));
    node_id mask = label_mask(l, s, label, width);
    if (!mask)
      continue;
    wanted = both(l, resize(l, wanted, width), mask);
    result = either(l, result, apply(l, OP_EQ, both(l, resize(l, value, width), mask), wanted));
    pattern p = {.arm = arm};
    *plain &= netlist_as_u64(l->draft, wanted, &p.value) && netlist_as_u64(l->draft, mask, &p.mask);
    arrput(*patterns, p);
  }
  return result;
}

node_id case_item_matches(lowering *l, const ast *s, node_id value, const ast *item) {
  pattern *patterns = NULL;
  bool plain = true;
  node_id result = match_item(l, s, value, item, 0, &patterns, &plain);
  arrfree(patterns);
  return result;
}

static bool are_distinct(const pattern *patterns) {
  struct {
    uint64_t key;
  } *seen = NULL;
  array_each (p, patterns)
    if (p->mask == patterns->mask)
      hmputs(seen, ((typeof(*seen)){p->value}));
  bool distinct = hmlenu(seen) == arrlenu(patterns);
  hmfree(seen);
  return distinct;
}

static bool are_disjoint(const pattern *patterns) {
  if (are_distinct(patterns))
    return true;
  if (array_count(patterns) > MOST_PAIRS)
    return false;
  array_each (a, patterns)
    for (const pattern *b = patterns; b < a; b++)
      if (a->arm != b->arm && ((a->value ^ b->value) & a->mask & b->mask) == 0)
        return false;
  return true;
}

/* The arms in the order of their priority. The last is the default, with or without an item. */
typedef struct {
  ast **items;
  node_id *matches;
  bool disjoint;
} case_plan;

static case_plan plan_case(lowering *l, ast *s) {
  case_plan plan = {.disjoint = true};
  node_id value = is_reached(l) ? evaluate_child(l, s, LIST_exprp) : NO_NODE;
  pattern *patterns = NULL;
  ast *fallback = NULL;
  node_id matched = l->zero;
  ast_each (item, s, LIST_itemsp) {
    if (!ast_child(item, LIST_condsp)) {
      fallback = item;
      continue;
    }
    /* A label is evaluated only if no earlier one matches. */
    bool calls = ast_contains(ast_child(item, LIST_condsp), AST_EXPRSTMT);
    branch b = branch_begin(l, calls ? invert(l, matched) : l->one);
    node_id match =
        value ? match_item(l, s, value, item, array_count(plan.items), &patterns, &plan.disjoint)
              : l->zero;
    branch_end(l, &b);
    matched = either(l, matched, match);
    arrput(plan.items, item);
    arrput(plan.matches, match);
  }
  bool complete = plan.disjoint && prove_always(l, matched);
  plan.disjoint = plan.disjoint && are_disjoint(patterns);
  arrput(plan.items, fallback);
  arrput(plan.matches, complete ? l->zero : invert(l, matched));
  arrfree(patterns);
  return plan;
}

void execute_case(lowering *l, ast *s) {
  execution *run = l->run;
  case_plan plan = plan_case(l, s);
  if (is_reached(l))
    execute_all(l, s, LIST_notParallelp);
  flow before = run->flow;
  uint32_t escapes = run->escapes;
  store_arm *arms = NULL;
  flow *ends = NULL;
  node_id earlier = l->zero;
  node_id after = l->zero;
  for (uint32_t i = 0; i < array_count(plan.items); i++) {
    node_id taken = plan.matches[i];
    if (!plan.disjoint && i + 1 < array_count(plan.items))
      taken = both(l, taken, invert(l, earlier));
    earlier = either(l, earlier, plan.matches[i]);
    run->flow = flow_if(l, before, taken);
    execute_all(l, plan.items[i], LIST_stmtsp);
    if (is_reached(l)) {
      arrput(arms, ((store_arm){plan.matches[i], run->flow.store}));
      arrput(ends, run->flow);
      after = either(l, after, run->flow.condition);
    }
  }
  if (ast_has(s, FLAG_WAITS) || !arms)
    run->flow = flow_merge(l, ends, array_count(ends));
  else
    run->flow = (flow){run->escapes == escapes ? before.condition : after,
                       store_merge(l, arms, array_count(arms), plan.disjoint), before.first_write};
  arrfree(arms);
  arrfree(ends);
  arrfree(plan.items);
  arrfree(plan.matches);
}
