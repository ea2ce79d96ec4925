/* `unique {a, b, c}` and `a < b; b < c` both deal different numbers out. The second sorts them. */
#include "sim/netlist/known.h"
#include "sim/solve/device/allowance.h"
#include "sim/solve/device/ways.h"

enum { MOST_DEALT = 64 };

static bool is_own_rule(sketch *s, const rule *r) {
  return r->strength == RULE_HARD && terms_variable(s->terms, r->holds) != SEVERAL_VARIABLES;
}

static allowance own_allowance(range_axis axis, const rule *rules, node_id leaf, rule **checked) {
  rule *own = NULL;
  array_each (r, rules)
    if (terms_variable(axis.sketch->terms, r->holds) == leaf)
      arrput(own, *r);
  axis.leaf = leaf;
  allowance a = allowance_find(&axis, own, false, checked);
  arrfree(own);
  return a;
}

/* Different numbers below `total`. Each is drawn as an index among those that the earlier ones have
 * left. Going backwards, it then steps over each earlier one. */
static attempt deal(sketch *s, node_id total, uint32_t bits, uint32_t count) {
  netlist *n = s->logic;
  uint32_t width = netlist_width(n, total);
  node_id *values = NULL;
  for (uint32_t i = 0; i < count; i++) {
    node_id left = netlist_add_binary(n, OP_SUB, total, netlist_add_const(n, width, i));
    arrput(values, sketch_toss_below(s, left, bits));
  }
  for (uint32_t i = count; i-- > 0;)
    for (uint32_t k = i + 1; k < count; k++) {
      node_id steps = netlist_add_not(n, netlist_add_binary(n, OP_LTU, values[k], values[i]));
      values[k] =
          netlist_add_binary(n, OP_ADD, values[k], netlist_add_resize(n, steps, width, false));
    }
  node_id last = netlist_add_binary(n, OP_SUB, total, netlist_add_const(n, width, 1));
  return (attempt){netlist_add_not(n, netlist_add_below(n, last, count - 1)),
                   terms_keep(s->terms, values), true};
}

static bool are_alike(const sketch *s, const node_id *variables) {
  array_each (leaf, variables)
    if (netlist_width(s->logic, *leaf) != netlist_width(s->logic, *variables))
      return false;
  return arrlenu(variables) <= MOST_DEALT;
}

/* ---- Variables that all differ ---- */

/* A bit for each of the two variables that the rule says to differ; or 0. */
static uint64_t find_pair(sketch *s, const rule *r, const node_id *variables) {
  const netlist *n = s->logic;
  if (r->strength != RULE_HARD || n->nodes[r->holds].op != OP_NOT)
    return 0;
  node x = n->nodes[n->nodes[r->holds].args[0]];
  uint32_t lsb = 0;
  node_id a = x.op == OP_EQ ? terms_wired_variable(s->terms, x.args[0], &lsb) : NO_NODE;
  node_id b = a ? terms_wired_variable(s->terms, x.args[1], &lsb) : NO_NODE;
  uint64_t pair = 0;
  if (!b || terms_replace(s->terms, x.args[0], a, b) != x.args[1])
    return 0;
  array_each (leaf, variables)
    pair |= (uint64_t)(*leaf == a || *leaf == b) << (leaf - variables);
  return pair;
}

/* Appends the rules that are neither a pair's nor one variable's own. */
static bool have_all_pairs(sketch *s, const rule *rules, const node_id *variables, rule **checked) {
  uint64_t others[MOST_DEALT] = {0};
  uint32_t count = array_count(variables);
  array_each (r, rules) {
    uint64_t pair = find_pair(s, r, variables);
    for (uint32_t i = 0; i < count; i++)
      others[i] |= pair >> i & 1 ? pair : 0;
    if (!pair && !is_own_rule(s, r))
      arrput(*checked, *r);
  }
  for (uint32_t i = 0; i < count; i++)
    if (others[i] != low_mask(count))
      return false;
  return true;
}

attempt draw_by_dealing(sketch *s, const rule *rules, const node_id *variables, bool is_signed) {
  range_axis axis = {s, *variables, is_signed};
  rule *checked = NULL;
  attempt a = {0};
  if (are_alike(s, variables) && have_all_pairs(s, rules, variables, &checked)) {
    allowance common = own_allowance(axis, rules, *variables, &checked);
    bool are_equal = true;
    for (size_t i = 1; i < arrlenu(variables); i++) {
      range_set own = own_allowance(axis, rules, variables[i], &checked).set;
      are_equal &= own.count == common.set.count &&
                   !memcmp(own.ranges, common.set.ranges, own.count * sizeof *own.ranges);
    }
    node_id total = allowance_count(&axis, &common), is_in[MOST_RANGES];
    a = are_equal ? deal(s, total, common.count_bits, array_count(variables)) : a;
    array_each (value, a.values)
      *value = allowance_value(&axis, &common.set, *value, is_in);
    if (are_equal)
      a.succeeds = netlist_add_and(s->logic, a.succeeds, ranges_have_any(&axis, &common.set));
  }
  return attempt_check(s, a, variables, checked);
}

/* ---- Variables that rise ---- */

typedef struct {
  uint32_t next; /* one more than the index of the variable above, or 0 */
  bool has_previous, may_equal_next;
} link_in_row;

static uint32_t index_of(const netlist *n, const node_id *variables, node_id id, bool is_signed) {
  id = is_signed && n->nodes[id].op == OP_SEXT ? n->nodes[id].args[0] : id;
  array_each (leaf, variables)
    if (*leaf == id)
      return (uint32_t)(leaf - variables);
  return NO_INDEX;
}

static bool add_link(const range_axis *axis, const rule *r, const node_id *variables,
                     link_in_row *links) {
  const netlist *n = axis->sketch->logic;
  bool may_equal = n->nodes[r->holds].op == OP_NOT;
  node x = n->nodes[may_equal ? n->nodes[r->holds].args[0] : r->holds];
  if (r->strength != RULE_HARD || x.op != (axis->is_signed ? OP_LTS : OP_LTU))
    return false;
  uint32_t low = index_of(n, variables, x.args[may_equal], axis->is_signed);
  uint32_t high = index_of(n, variables, x.args[!may_equal], axis->is_signed);
  if (low == NO_INDEX || high == NO_INDEX || links[low].next || links[high].has_previous)
    return false;
  links[low].next = high + 1;
  links[low].may_equal_next = may_equal;
  return links[high].has_previous = true;
}

/* Sets `row` to the variables' indexes from the lowest. Returns whether the links reach them all.
 */
static bool find_row(const link_in_row *links, uint32_t count, uint32_t *row) {
  uint32_t first = 0, length = 0;
  while (first < count && links[first].has_previous)
    first++;
  for (uint32_t next = first < count ? first + 1 : 0; next; next = links[next - 1].next)
    row[length++] = next - 1;
  return length == count;
}

/* From the low end of the lowest variable to the high end of the highest. Another end is checked,
 * unless it is one of those or no bound at all. It has no range unless each variable has one. */
static range_set span_of_row(range_axis axis, const rule *rules, const node_id *variables,
                             const uint32_t *row, rule **checked) {
  uint32_t count = array_count(variables);
  value_range own[MOST_DEALT], all = ranges_whole(&axis).ranges[0], span = all;
  for (uint32_t i = 0; i < count; i++) {
    range_set set = own_allowance(axis, rules, variables[row[i]], checked).set;
    if (set.count != 1)
      return (range_set){0};
    own[i] = set.ranges[0];
    span.low = i ? span.low : own[i].low;
    span.high = own[i].high;
    span.is_void = netlist_add_or(axis.sketch->logic, span.is_void, own[i].is_void);
  }
  for (uint32_t i = 0; i < count; i++)
    if ((own[i].low != all.low && own[i].low != span.low) ||
        (own[i].high != all.high && own[i].high != span.high))
      arrput(*checked, ((rule){.holds = range_contains(&axis, own[i], variables[row[i]])}));
  return (range_set){{span}, .count = 1};
}

static void sort_values(netlist *n, node_id *values) {
  for (size_t i = 1; i < arrlenu(values); i++)
    for (size_t k = i; k > 0; k--) {
      node_id a = values[k - 1], b = values[k], swaps = netlist_add_binary(n, OP_LTU, b, a);
      values[k - 1] = netlist_add_mux(n, swaps, b, a);
      values[k] = netlist_add_mux(n, swaps, a, b);
    }
}

/* `a <= b` is `a < b + 1`, so each link of that kind takes one more number to deal from. */
static attempt deal_row(const range_axis *axis, const range_set *span, const link_in_row *links,
                        const uint32_t *row, uint32_t count) {
  netlist *n = axis->sketch->logic;
  uint32_t ties = 0;
  for (uint32_t i = 0; i < count; i++)
    ties += links[i].may_equal_next;
  uint32_t spare = bit_length(ties), width = axis_width(axis) + spare;
  node_id total = netlist_add_binary(n, OP_ADD, range_size(axis, span->ranges[0], width),
                                     netlist_add_const(n, width, ties));
  uint32_t bits = min_u32(ranges_count_bits(axis, span), axis_width(axis)) + spare;
  attempt a = deal(axis->sketch, total, bits, count);
  sort_values(n, a.values);
  node_id sorted[MOST_DEALT];
  memcpy(sorted, a.values, count * sizeof *sorted);
  for (uint32_t i = 0, earlier_ties = 0; i < count;
       earlier_ties += links[row[i++]].may_equal_next) {
    node_id offset =
        netlist_add_binary(n, OP_SUB, netlist_add_slice(n, sorted[i], 0, axis_width(axis)),
                           netlist_add_const(n, axis_width(axis), earlier_ties));
    a.values[row[i]] = netlist_add_binary(n, OP_ADD, span->ranges[0].low, offset);
  }
  a.succeeds = netlist_add_and(n, a.succeeds, ranges_have_any(axis, span));
  return a;
}

attempt draw_by_sorting(sketch *s, const rule *rules, const node_id *variables, bool is_signed) {
  if (!are_alike(s, variables))
    return (attempt){0};
  range_axis axis = {s, *variables, is_signed};
  link_in_row links[MOST_DEALT] = {0};
  uint32_t row[MOST_DEALT], count = array_count(variables);
  rule *checked = NULL;
  array_each (r, rules)
    if (!add_link(&axis, r, variables, links) && !is_own_rule(s, r))
      arrput(checked, *r);
  range_set span = find_row(links, count, row) ? span_of_row(axis, rules, variables, row, &checked)
                                               : (range_set){0};
  return attempt_check(s, span.count ? deal_row(&axis, &span, links, row, count) : (attempt){0},
                       variables, checked);
}
