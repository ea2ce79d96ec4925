#include "tests/solve/random_problem.h"

#include "tests/netlist/random_logic.h"

typedef struct {
  rig *rig;
  netlist *logic;
  dice *dice;
  random_logic any;
  node_id states[6], flags[3];
  uint32_t count;
  bool is_stateless;
} maker;

static uint32_t any_unknown(maker *m) {
  return dice_below(m->dice, m->count);
}

static node_id leaf_of(maker *m, uint32_t index) {
  return m->rig->list.unknowns[index].leaf;
}

/* Mostly a number within reach of the unknowns. */
static uint64_t near_value(dice *d) {
  uint64_t value = dice_below(d, 2U << dice_below(d, 7));
  return dice_one_in(d, 6) ? ~value : value;
}

static node_id known(maker *m, uint32_t width) {
  if (m->is_stateless || dice_one_in(m->dice, 3))
    return netlist_add_const(m->logic, width, near_value(m->dice));
  return netlist_add_resize(m->logic, dice_pick(m->dice, m->states), width,
                            dice_one_in(m->dice, 2));
}

static node_id flag(maker *m) {
  node_id bit = dice_pick(m->dice, m->flags);
  return dice_one_in(m->dice, 2) ? bit : netlist_add_not(m->logic, bit);
}

/* Extended, shifted, offset or cut. */
static node_id dress(maker *m, node_id term) {
  netlist *n = m->logic;
  for (uint32_t layers = dice_below(m->dice, 3); layers > 0; layers--) {
    uint32_t width = netlist_width(n, term), cut = dice_below(m->dice, width);
    switch (dice_below(m->dice, 10)) {
    case 0:
      term = netlist_add_concat(n, term, known(m, dice_between(m->dice, 1, 2)));
      break;
    case 1:
      term = netlist_add_concat(n, known(m, dice_between(m->dice, 1, 2)), term);
      break;
    case 2:
      term =
          netlist_add_binary(n, dice_one_in(m->dice, 2) ? OP_ADD : OP_SUB, term, known(m, width));
      break;
    case 3:
      term = dice_one_in(m->dice, 2) ? netlist_add_binary(n, OP_SUB, known(m, width), term)
                                     : netlist_add_not(n, term);
      break;
    case 4:
      term = netlist_add_slice(n, term, dice_one_in(m->dice, 2) ? cut : 0, width - cut);
      break;
    default:
      term = netlist_add_resize(n, term, max_u32(width, dice_one_in(m->dice, 4) ? 70 : 32),
                                dice_one_in(m->dice, 3));
    }
  }
  return term;
}

static node_id compare(maker *m, node_id a, node_id b) {
  static const op_code ops[] = {OP_LTU, OP_LTU, OP_LTU, OP_LTS, OP_LTS, OP_EQ};
  bool swaps = dice_one_in(m->dice, 2);
  node_id result =
      netlist_add_binary(m->logic, dice_pick(m->dice, ops), swaps ? b : a, swaps ? a : b);
  return dice_one_in(m->dice, 2) ? result : netlist_add_not(m->logic, result);
}

static node_id inside(maker *m, node_id term, uint32_t count) {
  netlist *n = m->logic;
  uint32_t width = netlist_width(n, term);
  node_id any = netlist_add_const(n, 1, 0);
  while (count--) {
    node_id low = known(m, width), high = dice_one_in(m->dice, 2) ? NO_NODE : known(m, width);
    node_id outside = high ? netlist_add_or(n, netlist_add_binary(n, OP_LTU, term, low),
                                            netlist_add_binary(n, OP_LTU, high, term))
                           : netlist_add_not(n, netlist_add_eq(n, term, low));
    any = netlist_add_or(n, any, netlist_add_not(n, outside));
  }
  return any;
}

static node_id condition(maker *m, int depth) {
  netlist *n = m->logic;
  node_id term = dress(m, leaf_of(m, any_unknown(m)));
  uint32_t width = netlist_width(n, term);
  switch (dice_below(m->dice, depth ? 9 : 12)) {
  case 0:
    return inside(m, term, dice_between(m->dice, 1, dice_one_in(m->dice, 3) ? 10 : 4));
  case 1:
  case 2:
    return compare(m, term,
                   netlist_add_resize(n, dress(m, leaf_of(m, any_unknown(m))), width, false));
  case 3:
  case 4:
    logic_grow(&m->any, dice_between(m->dice, 1, 6));
    width = logic_width(&m->any);
    term = logic_pick(&m->any, width);
    return compare(m, term, logic_pick(&m->any, width));
  case 9:
    return netlist_add_mux(n, flag(m), condition(m, 1), condition(m, 1));
  case 10:
  case 11:
    term = condition(m, 1);
    return netlist_add_binary(n, dice_one_in(m->dice, 2) ? OP_AND : OP_OR, term, condition(m, 1));
  default:
    return compare(m, term, known(m, width));
  }
}

static const char *any_name(maker *m) {
  return arena_printf(&m->logic->arena, "%c", 'a' + dice_below(m->dice, 6));
}

static void add_condition(maker *m, clause_kind kind) {
  node_id guard = dice_one_in(m->dice, 6)                       ? condition(m, 1)
                  : dice_one_in(m->dice, 4) && !m->is_stateless ? flag(m)
                                                                : NO_NODE;
  rig_add(m->rig, (clause){kind, .guard = guard, condition(m, 0), .name = any_name(m)});
}

/* The standard leaves the order of dists open, so these keep to where clauses.h is definite. */
static void add_dist(maker *m, bool may_be_guarded, bool may_be_sum) {
  netlist *n = m->logic;
  uint32_t subject = any_unknown(m), other = any_unknown(m);
  bool is_signed = dice_one_in(m->dice, 4);
  node_id term = leaf_of(m, subject), guard = NO_NODE;
  uint32_t width = dice_one_in(m->dice, 2) ? 32 : netlist_width(n, term);
  term = netlist_add_resize(n, term, width, is_signed);
  if (other != subject && may_be_sum && dice_one_in(m->dice, 3))
    term =
        netlist_add_binary(n, OP_ADD, term, netlist_add_resize(n, leaf_of(m, other), width, false));
  else if (other != subject && may_be_guarded && dice_one_in(m->dice, 2))
    guard = netlist_add_any(n, leaf_of(m, other));
  if (dice_one_in(m->dice, 4) && !m->is_stateless)
    guard = guard ? netlist_add_and(n, flag(m), guard) : flag(m);
  rig_add(m->rig, (clause){CLAUSE_DIST, .guard = guard, term, .is_signed = is_signed,
                           .is_soft = dice_one_in(m->dice, 5), .name = any_name(m)});
  for (uint32_t count = dice_between(m->dice, 1, 4); count > 0; count--) {
    node_id low =
        dice_one_in(m->dice, 2) ? netlist_add_const(n, width, count - 1) : known(m, width);
    node_id high = dice_one_in(m->dice, 3) ? low : known(m, width);
    node_id weight =
        dice_one_in(m->dice, 3) ? known(m, 32) : netlist_add_const(n, 32, dice_below(m->dice, 9));
    rig_add(m->rig, (clause){CLAUSE_ITEM, .term = low, high, weight, dice_one_in(m->dice, 2)});
  }
}

static void add_fresh(maker *m) {
  netlist *n = m->logic;
  uint32_t subject = any_unknown(m);
  node_id leaf = leaf_of(m, subject);
  node_id used = rig_state(m->rig, "used", 1 << netlist_width(n, leaf), 0);
  node_id bit = netlist_add_slice(n, netlist_add_binary(n, OP_SHR, used, leaf), 0, 1);
  rig_add(m->rig, (clause){CLAUSE_FRESH, subject, .term = netlist_add_not(n, bit)});
  if (dice_one_in(m->dice, 4))
    rig_add(m->rig, (clause){CLAUSE_FRESH, subject,
                             .term = compare(m, leaf, known(m, netlist_width(n, leaf)))});
}

/* Returns whether it has ordered anything. */
static bool add_order(maker *m) {
  bool is_ordered = dice_one_in(m->dice, 8);
  if (is_ordered)
    add_fresh(m);
  for (uint32_t i = 0; i < m->count && !(is_ordered && m->rig->list.clauses->kind == CLAUSE_FRESH);
       i++)
    for (uint32_t k = i + 1; k < m->count; k++)
      if (dice_one_in(m->dice, 4)) {
        rig_add(m->rig, (clause){CLAUSE_BEFORE, .term = leaf_of(m, i), leaf_of(m, k)});
        is_ordered = true;
      }
  return is_ordered;
}

/* As from rand_mode. */
static void add_freezes(maker *m) {
  for (uint32_t i = 0; i < m->count; i++) {
    node_id old = known(m, netlist_width(m->logic, leaf_of(m, i)));
    rig_add(m->rig, (clause){CLAUSE_HARD, .guard = m->flags[i],
                             netlist_add_eq(m->logic, leaf_of(m, i), old)});
  }
}

/* The unknowns differ or rise, under one bound of wide state. */
static void add_row(maker *m, bool rises) {
  bool is_signed = dice_one_in(m->dice, 3);
  for (uint32_t i = 0; i < m->count; i++) {
    char *name = arena_printf(&m->logic->arena, "x%u", i);
    shput(m->rig->names, name, ((typed){leaf_of(m, i), is_signed}));
    for (uint32_t k = rises && i ? i - 1 : 0; k < i; k++) {
      const char *relation = !rises ? "!=" : dice_one_in(m->dice, 2) ? "<" : "<=";
      rig_add(m->rig, (clause){CLAUSE_HARD, .term = rig_term(m->rig, "x%u x%u %s", k, i, relation),
                               .name = "u"});
    }
    if (!rises || dice_one_in(m->dice, 2))
      rig_add(m->rig, (clause){CLAUSE_HARD, .term = rig_term(m->rig, "x%u s3 <=", i), .name = "v"});
  }
}

static void add_leaves(maker *m) {
  static const int state_widths[] = {2, 4, 8, -32, 32, 70};
  uint32_t widest = m->count == 1 ? 8 : m->count == 2 ? 4 : 3;
  uint32_t common = dice_one_in(m->dice, 2) ? dice_between(m->dice, 1, widest) : 0;
  for (uint32_t i = 0; i < m->count; i++) {
    const char *name = arena_printf(&m->logic->arena, "x%u", i);
    arrput(m->any.pool,
           rig_unknown(m->rig, name, (int)(common ?: dice_between(m->dice, 1, widest))));
  }
  for (uint32_t i = 0; i < COUNT(m->states); i++)
    m->states[i] = rig_state(m->rig, arena_printf(&m->logic->arena, "s%u", i), state_widths[i], 0);
  for (uint32_t i = 0; i < COUNT(m->flags); i++)
    m->flags[i] = rig_state(m->rig, "flag", 1, 0);
  if (!m->is_stateless)
    arrins(m->any.pool, 0, m->states[dice_below(m->dice, 4)]);
}

rig *random_problem(uint64_t seed) {
  rig *r = rig_create(seed);
  maker m = {r, r->logic, &r->dice, logic_start(r->logic, &r->dice, 12),
             .count = dice_between(&r->dice, 1, 3)};
  m.is_stateless = dice_one_in(m.dice, 4);
  add_leaves(&m);
  bool is_ordered = add_order(&m);
  if (dice_one_in(m.dice, 10))
    add_freezes(&m);
  else if (dice_one_in(m.dice, 4))
    add_row(&m, dice_one_in(m.dice, 2));
  uint32_t dists = dice_one_in(m.dice, 2) ? 0 : dice_one_in(m.dice, 4) ? 2 : 1;
  for (uint32_t count = dice_below(m.dice, 5); count > 0; count--)
    add_condition(&m, dice_one_in(m.dice, 4) ? CLAUSE_SOFT : CLAUSE_HARD);
  for (uint32_t i = 0; i < dists; i++)
    add_dist(&m, i + 1 == dists && !is_ordered, !is_ordered);
  if (dice_one_in(m.dice, 6)) {
    uint32_t subject = any_unknown(&m);
    node_id leaf = leaf_of(&m, subject);
    rig_add(r, (clause){CLAUSE_SOFT,
                        .term = compare(&m, leaf, known(&m, netlist_width(r->logic, leaf)))});
    bool has_other = false; /* whose dependence on the unknown may fold away */
    array_each (c, r->list.clauses)
      has_other |= c->kind == CLAUSE_SOFT && c != &arrlast(r->list.clauses);
    if (!has_other)
      rig_add(r, (clause){CLAUSE_UNSOFT, .unknown = subject});
  }
  arrfree(m.any.pool);
  random_problem_change_state(r);
  return r;
}

void random_problem_change_state(rig *r) {
  for (uint32_t i = 1; i < array_count(r->inputs) - array_count(r->randoms); i++) {
    node_id leaf = netlist_add_leaf(r->logic, OP_INPUT, i);
    bool is_mask = shgeti(r->names, "used") >= 0 && shget(r->names, "used").value == leaf;
    rig_set_state(r, leaf, near_value(&r->dice));
    if (is_mask)
      dice_value(&r->dice, r->inputs[i], netlist_width(r->logic, leaf));
  }
}
