#include "sim/solve/device/ranges.h"

/* Taking the overlaps out of a list costs the square of its length. */
enum { MOST_SEPARATED = 6 };
enum { MOST_VISITS = 256 };

typedef struct {
  const range_axis *axis;
  netlist *logic;
  int visits_left;
} range_reader;

/* ---- Ends ---- */

static node_id least(netlist *n, uint32_t width, bool is_signed) {
  return netlist_add_insert(n, netlist_add_const(n, width, 0), width - 1,
                            netlist_add_const(n, 1, is_signed));
}

static node_id greatest(netlist *n, uint32_t width, bool is_signed) {
  return netlist_add_not(n, least(n, width, is_signed));
}

static node_id less(netlist *n, node_id a, node_id b, bool is_signed) {
  uint32_t width = netlist_width(n, a);
  if (a == greatest(n, width, is_signed) || b == least(n, width, is_signed))
    return netlist_add_const(n, 1, 0);
  return netlist_add_binary(n, is_signed ? OP_LTS : OP_LTU, a, b);
}

static node_id larger(netlist *n, node_id a, node_id b, bool is_signed) {
  bool is_least = a == least(n, netlist_width(n, a), is_signed);
  return is_least ? b : netlist_add_mux(n, less(n, a, b, is_signed), b, a);
}

static node_id smaller(netlist *n, node_id a, node_id b, bool is_signed) {
  bool is_greatest = a == greatest(n, netlist_width(n, a), is_signed);
  return is_greatest ? b : netlist_add_mux(n, less(n, b, a, is_signed), b, a);
}

static node_id plus(netlist *n, node_id a, int step) {
  uint32_t width = netlist_width(n, a);
  return netlist_add_binary(n, OP_ADD, a,
                            step < 0 ? netlist_add_ones(n, width) : netlist_add_const(n, width, 1));
}

/* ---- Ranges ---- */

static value_range whole(netlist *n, uint32_t width, bool is_signed) {
  return (value_range){least(n, width, is_signed), greatest(n, width, is_signed),
                       netlist_add_const(n, 1, 0)};
}

static value_range void_if(netlist *n, value_range r, node_id condition) {
  r.is_void = netlist_add_or(n, r.is_void, condition);
  return r;
}

static node_id is_empty(netlist *n, value_range r, bool is_signed) {
  return netlist_add_or(n, r.is_void, less(n, r.high, r.low, is_signed));
}

node_id range_is_empty(const range_axis *axis, value_range r) {
  return is_empty(axis->sketch->logic, r, axis->is_signed);
}

node_id range_contains(const range_axis *axis, value_range r, node_id value) {
  netlist *n = axis->sketch->logic;
  node_id outside = r.low == r.high ? netlist_add_not(n, netlist_add_eq(n, value, r.low))
                                    : netlist_add_or(n, less(n, value, r.low, axis->is_signed),
                                                     less(n, r.high, value, axis->is_signed));
  return netlist_add_not(n, netlist_add_or(n, r.is_void, outside));
}

node_id range_size(const range_axis *axis, value_range r, uint32_t width) {
  netlist *n = axis->sketch->logic;
  return plus(n, netlist_add_resize(n, netlist_add_binary(n, OP_SUB, r.high, r.low), width, false),
              1);
}

value_range range_choose(netlist *n, node_id select, value_range if_true, value_range if_false) {
  return (value_range){netlist_add_mux(n, select, if_true.low, if_false.low),
                       netlist_add_mux(n, select, if_true.high, if_false.high),
                       netlist_add_mux(n, select, if_true.is_void, if_false.is_void)};
}

static value_range overlap(const range_axis *axis, value_range a, value_range b) {
  netlist *n = axis->sketch->logic;
  if (a.low == a.high)
    return void_if(n, a, netlist_add_not(n, range_contains(axis, b, a.low)));
  if (b.low == b.high)
    return overlap(axis, b, a);
  return (value_range){larger(n, a.low, b.low, axis->is_signed),
                       smaller(n, a.high, b.high, axis->is_signed),
                       netlist_add_or(n, a.is_void, b.is_void)};
}

/* ---- Sets ---- */

static bool append(const range_axis *axis, range_set *set, value_range r, uint32_t most) {
  if (netlist_is_ones(axis->sketch->logic, range_is_empty(axis, r)))
    return true;
  if (set->count >= min_u32(most, MOST_RANGES))
    return false;
  set->ranges[set->count++] = r;
  return true;
}

range_set ranges_whole(const range_axis *axis) {
  netlist *n = axis->sketch->logic;
  return (range_set){{whole(n, netlist_width(n, axis->leaf), axis->is_signed)}, .count = 1};
}

node_id ranges_have_any(const range_axis *axis, const range_set *set) {
  netlist *n = axis->sketch->logic;
  node_id none = netlist_add_const(n, 1, 1);
  for (uint32_t i = 0; i < set->count; i++)
    none = netlist_add_and(n, none, range_is_empty(axis, set->ranges[i]));
  return netlist_add_not(n, none);
}

bool ranges_intersect(const range_axis *axis, range_set *set, const range_set *other,
                      uint32_t most) {
  range_set both = {.overlaps = set->overlaps || other->overlaps};
  for (uint32_t i = 0; i < set->count; i++)
    for (uint32_t k = 0; k < other->count; k++)
      if (!append(axis, &both, overlap(axis, set->ranges[i], other->ranges[k]), most))
        return false;
  *set = both;
  return true;
}

/* Each range gives itself up to a later one that it meets. A later one thus only ever grows by
 * values that no earlier one still has. */
static void separate(const range_axis *axis, range_set *set) {
  netlist *n = axis->sketch->logic;
  range_set sorted = {0};
  uint32_t varying = 0;
  for (int is_point = 1; is_point >= 0; is_point--)
    for (value_range *r = set->ranges; r < set->ranges + set->count; r++)
      if ((r->low == r->high) == is_point) {
        sorted.ranges[sorted.count++] = *r;
        varying += !netlist_constant(n, r->low) || !netlist_constant(n, r->high);
      }
  set->overlaps |= varying * set->count > MOST_SEPARATED * MOST_SEPARATED;
  if (set->overlaps)
    return;
  set->count = 0;
  for (value_range *r = sorted.ranges, *end = r + sorted.count; r < end; r++) {
    value_range own = *r;
    for (value_range *later = r + 1; later < end; later++) {
      node_id meets = netlist_add_not(n, range_is_empty(axis, overlap(axis, own, *later)));
      value_range hull = {smaller(n, later->low, own.low, axis->is_signed),
                          larger(n, later->high, own.high, axis->is_signed), later->is_void};
      *later = own.low == own.high ? *later : range_choose(n, meets, hull, *later);
      *r = void_if(n, *r, meets);
    }
    append(axis, set, *r, MOST_RANGES);
  }
}

/* ---- From a range of a term to those of its variable ---- */

static bool descend(range_reader *r, node_id term, value_range range, bool is_signed,
                    range_set *set);

/* The values from `low` upwards to `high`, which may pass the greatest and go on at the least. */
static bool descend_around(range_reader *r, node_id term, value_range range, bool is_signed,
                           range_set *set) {
  netlist *n = r->logic;
  value_range all = whole(n, netlist_width(n, term), is_signed);
  node_id wraps = less(n, range.high, range.low, is_signed);
  value_range first = {netlist_add_mux(n, wraps, all.low, range.low), range.high, range.is_void};
  value_range second =
      void_if(n, (value_range){range.low, all.high, range.is_void}, netlist_add_not(n, wraps));
  return descend(r, term, first, is_signed, set) && descend(r, term, second, is_signed, set);
}

/* `x` puts bits above its last argument that do not change the order of its values. */
static bool descend_extension(range_reader *r, node x, value_range range, bool is_signed,
                              range_set *set) {
  netlist *n = r->logic;
  node_id *inner = &x.args[x.op == OP_CONCAT], term = *inner;
  uint32_t width = netlist_width(n, term);
  value_range all = whole(n, width, x.op == OP_SEXT);
  *inner = all.low;
  node_id bottom = netlist_add(n, x);
  *inner = all.high;
  node_id top = netlist_add(n, x);
  value_range cut = {netlist_add_slice(n, range.low, 0, width),
                     netlist_add_slice(n, range.high, 0, width), range.is_void};
  if (range.low != range.high) {
    cut.low = netlist_add_mux(n, less(n, range.low, bottom, is_signed), all.low, cut.low);
    cut.high = netlist_add_mux(n, less(n, top, range.high, is_signed), all.high, cut.high);
  }
  node_id misses =
      netlist_add_or(n, less(n, range.high, bottom, is_signed), less(n, top, range.low, is_signed));
  return descend(r, term, void_if(n, cut, misses), x.op == OP_SEXT, set);
}

/* `{y, 2'b00} >= 5` needs `y >= 2`. */
static bool descend_aligned(range_reader *r, node x, value_range range, bool is_signed,
                            range_set *set) {
  netlist *n = r->logic;
  uint32_t below = netlist_width(n, x.args[1]), width = x.width - below;
  value_range all = whole(n, width, is_signed);
  node_id low = netlist_add_slice(n, range.low, below, width);
  node_id high = netlist_add_slice(n, range.high, below, width);
  node_id rises = less(n, x.args[1], netlist_add_slice(n, range.low, 0, below), false);
  node_id falls = less(n, netlist_add_slice(n, range.high, 0, below), x.args[1], false);
  value_range cut = {low, high, range.is_void};
  if (range.low != range.high) {
    cut.low = netlist_add_binary(n, OP_ADD, low, netlist_add_resize(n, rises, width, false));
    cut.high = netlist_add_binary(n, OP_SUB, high, netlist_add_resize(n, falls, width, false));
    rises = netlist_add_and(n, rises, netlist_add_eq(n, low, all.high));
    falls = netlist_add_and(n, falls, netlist_add_eq(n, high, all.low));
  }
  return descend(r, x.args[0], void_if(n, cut, netlist_add_or(n, rises, falls)), is_signed, set);
}

static bool descend_sum(range_reader *r, node x, int open, value_range range, bool is_signed,
                        range_set *set) {
  netlist *n = r->logic;
  node_id known = x.args[1 - open];
  op_code inverse = x.op == OP_ADD ? OP_SUB : OP_ADD;
  bool is_mirrored = x.op == OP_SUB && open == 1;
  value_range moved = {is_mirrored ? netlist_add_binary(n, OP_SUB, known, range.high)
                                   : netlist_add_binary(n, inverse, range.low, known),
                       is_mirrored ? netlist_add_binary(n, OP_SUB, known, range.low)
                                   : netlist_add_binary(n, inverse, range.high, known),
                       is_empty(n, range, is_signed)};
  return descend_around(r, x.args[open], moved, is_signed, set);
}

static bool descend(range_reader *r, node_id term, value_range range, bool is_signed,
                    range_set *set) {
  netlist *n = r->logic;
  term_store *t = r->axis->sketch->terms;
  node x = n->nodes[term];
  node_id empty = is_empty(n, range, is_signed);
  int open = terms_is_open(t, x.args[1]);
  if (netlist_is_ones(n, empty))
    return true;
  if (r->visits_left-- <= 0 || (open && terms_is_open(t, x.args[0])))
    return false;
  if ((x.op == OP_STATE && is_signed != r->axis->is_signed) || (x.op == OP_SEXT && !is_signed))
    return descend_around(r, term, void_if(n, range, empty), !is_signed, set);
  switch (x.op) {
  case OP_STATE:
    return term == r->axis->leaf && append(r->axis, set, range, MOST_RANGES);
  case OP_ZEXT:
  case OP_SEXT:
    return descend_extension(r, x, range, is_signed, set);
  case OP_CONCAT:
    return (open ? descend_extension : descend_aligned)(r, x, range, is_signed, set);
  case OP_ADD:
  case OP_SUB:
    return descend_sum(r, x, open, range, is_signed, set);
  case OP_NOT:
    range =
        (value_range){netlist_add_not(n, range.high), netlist_add_not(n, range.low), range.is_void};
    return descend(r, x.args[0], range, is_signed, set);
  case OP_SLICE:
    if (x.index + x.width < netlist_width(n, x.args[0]))
      return false;
    range.low = netlist_add_concat(n, range.low, netlist_add_const(n, x.index, 0));
    range.high = netlist_add_concat(n, range.high, netlist_add_ones(n, x.index));
    return descend(r, x.args[0], range, is_signed, set);
  default:
    return false;
  }
}

bool ranges_of_item(const range_axis *axis, const rule *dist, const dist_item *item,
                    range_set *set) {
  netlist *n = axis->sketch->logic;
  *set = (range_set){0};
  return descend(&(range_reader){axis, n, MOST_VISITS}, dist->value,
                 (value_range){item->low, item->high, netlist_add_const(n, 1, 0)}, dist->is_signed,
                 set);
}

/* ---- Conditions ---- */

static bool descend_beyond(range_reader *r, node_id term, node_id limit, int side, bool is_signed,
                           range_set *set) {
  netlist *n = r->logic;
  value_range range = whole(n, netlist_width(n, term), is_signed);
  range.is_void = netlist_add_eq(n, limit, side < 0 ? range.low : range.high);
  *(side < 0 ? &range.high : &range.low) = plus(n, limit, side);
  return descend(r, term, range, is_signed, set);
}

static bool read_comparison(range_reader *r, node x, bool value, range_set *set) {
  netlist *n = r->logic;
  term_store *t = r->axis->sketch->terms;
  int open = terms_is_open(t, x.args[1]);
  node_id term = x.args[open], limit = x.args[1 - open];
  bool is_signed = x.op == OP_EQ ? r->axis->is_signed : x.op == OP_LTS;
  value_range range = whole(n, netlist_width(n, term), is_signed);
  if (terms_is_open(t, limit))
    return false;
  if (x.op == OP_EQ && !value)
    return descend_beyond(r, term, limit, -1, is_signed, set) &&
           descend_beyond(r, term, limit, 1, is_signed, set);
  if (x.op != OP_EQ && value)
    return descend_beyond(r, term, limit, open ? 1 : -1, is_signed, set);
  range.low = x.op == OP_EQ || !open ? limit : range.low;
  range.high = x.op == OP_EQ || open ? limit : range.high;
  return descend(r, term, range, is_signed, set);
}

static bool read_condition(range_reader *r, node_id id, bool value, range_set *set);

/* Adds the ranges of each alternative to the set. One that is state joins `*excuse` instead. */
static bool read_alternatives(range_reader *r, node_id id, bool value, range_set *set,
                              node_id *excuse) {
  netlist *n = r->logic;
  node x = n->nodes[id];
  range_set own;
  if (r->visits_left-- <= 0)
    return false;
  if (!terms_is_open(r->axis->sketch->terms, id)) {
    *excuse = netlist_add_or(n, *excuse, value ? id : netlist_add_not(n, id));
    return true;
  }
  if (x.op == OP_NOT)
    return read_alternatives(r, x.args[0], !value, set, excuse);
  if (x.op == (value ? OP_OR : OP_AND))
    return read_alternatives(r, x.args[0], value, set, excuse) &&
           read_alternatives(r, x.args[1], value, set, excuse);
  if (!read_condition(r, id, value, &own))
    return false;
  set->overlaps |= own.overlaps;
  for (uint32_t i = 0; i < own.count; i++)
    if (!append(r->axis, set, own.ranges[i], MOST_RANGES))
      return false;
  return true;
}

/* Where the excuse is set, the first range has all values and the others have none. */
static bool read_disjunction(range_reader *r, node_id id, bool value, range_set *set) {
  netlist *n = r->logic;
  node_id excuse = netlist_add_const(n, 1, 0);
  if (!read_alternatives(r, id, value, set, &excuse))
    return false;
  separate(r->axis, set);
  value_range all = ranges_whole(r->axis).ranges[0];
  if (!set->count)
    return append(r->axis, set, void_if(n, all, netlist_add_not(n, excuse)), MOST_RANGES);
  set->ranges[0] = range_choose(n, excuse, all, set->ranges[0]);
  for (uint32_t i = 1; i < set->count; i++)
    set->ranges[i] = void_if(n, set->ranges[i], excuse);
  return true;
}

static bool read_condition(range_reader *r, node_id id, bool value, range_set *set) {
  netlist *n = r->logic;
  node x = n->nodes[id];
  range_set other;
  *set = (range_set){0};
  if (r->visits_left-- <= 0)
    return false;
  if (!terms_is_open(r->axis->sketch->terms, id) || x.op == (value ? OP_OR : OP_AND))
    return read_disjunction(r, id, value, set);
  if (x.op == OP_NOT)
    return read_condition(r, x.args[0], !value, set);
  if (x.op == OP_AND || x.op == OP_OR)
    return read_condition(r, x.args[0], value, set) &&
           read_condition(r, x.args[1], value, &other) &&
           ranges_intersect(r->axis, set, &other, MOST_RANGES);
  if (op_table[x.op].shape == SHAPE_COMPARE)
    return read_comparison(r, x, value, set);
  node_id bit = netlist_add_const(n, 1, value);
  return descend(r, id, (value_range){bit, bit, netlist_add_const(n, 1, 0)}, false, set);
}

bool ranges_of_condition(const range_axis *axis, node_id holds, range_set *set) {
  return read_condition(&(range_reader){axis, axis->sketch->logic, MOST_VISITS}, holds, true, set);
}
