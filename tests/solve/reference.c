#include "tests/solve/reference.h"

#include "sim/base/text.h"
#include "sim/netlist/cone.h"

enum { SIZE = 1 << REFERENCE_MOST_BITS, MOST_UNKNOWNS = 8 };

static uint32_t width_of(rig *r, uint32_t index) {
  return netlist_width(r->logic, r->list.unknowns[index].leaf);
}

/* The bits of an outcome that belong to a set of unknowns. */
static uint32_t bits_of(rig *r, uint32_t unknowns) {
  uint32_t bits = 0;
  for (uint32_t i = 0, lsb = 0; i < array_count(r->list.unknowns); lsb += width_of(r, i++))
    bits |= unknowns >> i & 1 ? ((1U << width_of(r, i)) - 1) << lsb : 0;
  return bits;
}

static void set_outcome(rig *r, uint32_t outcome) {
  for (uint32_t i = 0; i < array_count(r->list.unknowns); outcome >>= width_of(r, i++))
    rig_set_unknown(r, i, outcome);
}

uint32_t reference_outcome(rig *r) {
  uint32_t outcome = 0;
  for (uint32_t i = array_count(r->list.unknowns); i-- > 0;)
    outcome = outcome << width_of(r, i) | (uint32_t)rig_value(r, r->list.unknowns[i].leaf);
  return outcome;
}

static uint32_t unknowns_in(rig *r, node_id id) {
  bool *needed = arena_new(&r->logic->arena, bool, arrlenu(r->logic->nodes));
  needed[id] = true;
  cone_complete(r->logic, needed);
  uint32_t found = 0;
  array_each (u, r->list.unknowns)
    found |= (uint32_t)needed[u->leaf] << (u - r->list.unknowns);
  return found;
}

/* ---- Which outcomes are solutions ---- */

static int64_t number_of(rig *r, node_id id, bool is_signed) {
  uint64_t value = rig_value(r, id);
  return is_signed ? word_signed(value, netlist_width(r->logic, id)) : (int64_t)value;
}

static double weight_of(rig *r, const clause *dist) {
  const clause *end = r->list.clauses + arrlenu(r->list.clauses);
  int64_t value = number_of(r, dist->term, dist->is_signed);
  double sum = 0;
  for (const clause *item = dist + 1; item < end && item->kind == CLAUSE_ITEM; item++) {
    int64_t low = number_of(r, item->term, dist->is_signed);
    int64_t high = number_of(r, item->other, dist->is_signed);
    if (low <= value && value <= high)
      sum += (double)rig_value(r, item->weight) / (item->is_shared ? (double)(high - low + 1) : 1);
  }
  return sum;
}

static bool is_guarded_off(rig *r, const clause *c) {
  return c->guard && !rig_value(r, c->guard);
}

static bool holds(rig *r, const clause *c) {
  return is_guarded_off(r, c) ||
         (c->kind == CLAUSE_DIST ? weight_of(r, c) > 0 : rig_value(r, c->term) != 0);
}

static bool is_hard(const clause *c) {
  return c->kind == CLAUSE_HARD || (c->kind == CLAUSE_DIST && !c->is_soft);
}

static bool meets_hard(rig *r, uint32_t outcome, const char *names, const char *except) {
  set_outcome(r, outcome);
  array_each (c, r->list.clauses) {
    bool counts = !names || !c->name || (is_among(c->name, names) && !is_among(c->name, except));
    if (is_hard(c) && counts && !holds(r, c))
      return false;
  }
  return true;
}

bool reference_has_solution(rig *r, const char *names, const char *except) {
  for (uint32_t outcome = 0; outcome <= bits_of(r, UINT32_MAX); outcome++)
    if (meets_hard(r, outcome, names, except))
      return true;
  return false;
}

static bool is_disabled(rig *r, const clause *soft) {
  array_each (c, r->list.clauses)
    if (c > soft && c->kind == CLAUSE_UNSOFT && unknowns_in(r, soft->term) >> c->unknown & 1)
      return true;
  return false;
}

/* Narrows the solutions to those that meet a soft clause, or all FRESH ones, if any do. */
static bool prefer(rig *r, bool *solves, uint32_t size, const clause *soft) {
  bool with[SIZE], any = false;
  for (uint32_t outcome = 0; outcome < size; outcome++) {
    set_outcome(r, outcome);
    with[outcome] = solves[outcome];
    array_each (c, r->list.clauses)
      with[outcome] &= !(soft ? c == soft : c->kind == CLAUSE_FRESH) || holds(r, c);
    any |= with[outcome];
  }
  if (any)
    memcpy(solves, with, size);
  return any;
}

/* ---- How likely they are ---- */

/* Solutions that agree in all that has been drawn are of one class, and share a probability. */
typedef struct {
  uint32_t size;
  bool solves[SIZE];
  uint32_t classes[SIZE]; /* the least outcome of each */
  double *probabilities;
} splitting;

static void split(splitting *s, const uint64_t *keys, const double *weights) {
  uint32_t parts[SIZE];
  double totals[SIZE] = {0};
  for (uint32_t i = 0; i < s->size; i++) {
    parts[i] = 0;
    while (s->solves[i] && !(s->solves[parts[i]] && s->classes[parts[i]] == s->classes[i] &&
                             keys[parts[i]] == keys[i]))
      parts[i]++;
    totals[s->classes[i]] += s->solves[i] && parts[i] == i ? weights[i] : 0;
  }
  for (uint32_t i = 0; i < s->size; i++) {
    s->probabilities[i] *= s->solves[i] ? weights[i] / totals[s->classes[i]] : 0;
    s->classes[i] = parts[i];
  }
}

/* By a dist's value, or else by some unknowns. */
static void draw(rig *r, splitting *s, const clause *dist, uint32_t unknowns) {
  uint64_t keys[SIZE];
  double weights[SIZE];
  for (uint32_t outcome = 0; outcome < s->size; outcome++) {
    set_outcome(r, outcome);
    bool weighs = dist && !is_guarded_off(r, dist);
    keys[outcome] = weighs ? rig_value(r, dist->term) : outcome & bits_of(r, unknowns);
    weights[outcome] = weighs ? weight_of(r, dist) : 1;
  }
  split(s, keys, weights);
}

static void find_heights(rig *r, int *heights) {
  for (int round = 0; round < MOST_UNKNOWNS; round++)
    array_each (c, r->list.clauses) {
      if (c->kind == CLAUSE_FRESH)
        heights[c->unknown] = MOST_UNKNOWNS;
      if (c->kind != CLAUSE_BEFORE)
        continue;
      int *earlier = &heights[__builtin_ctz(unknowns_in(r, c->term))];
      int later = heights[__builtin_ctz(unknowns_in(r, c->other))];
      *earlier = *earlier > later ? *earlier : later + 1;
    }
}

static bool is_ever_on(rig *r, const splitting *s, const clause *dist) {
  for (uint32_t outcome = 0; outcome < s->size; outcome++) {
    set_outcome(r, outcome);
    if (!is_guarded_off(r, dist))
      return true;
  }
  return false;
}

void reference_solve(rig *r, reference *result) {
  splitting s = {bits_of(r, UINT32_MAX) + 1, .probabilities = result->probabilities};
  *result = (reference){.size = s.size};
  for (uint32_t outcome = 0; outcome < s.size; outcome++) {
    result->has_solution |= s.solves[outcome] = meets_hard(r, outcome, NULL, "");
    s.probabilities[outcome] = 1;
  }
  prefer(r, s.solves, s.size, NULL);
  bool *weighs = arena_new(&r->logic->arena, bool, arrlenu(r->list.clauses) + 1);
  bool *orders = arena_new(&r->logic->arena, bool, arrlenu(r->list.clauses) + 1);
  for (size_t i = arrlenu(r->list.clauses); i-- > 0;) {
    const clause *c = &r->list.clauses[i];
    bool is_soft = c->kind == CLAUSE_SOFT || c->is_soft;
    orders[i] = c->kind == CLAUSE_DIST && !(is_soft && is_disabled(r, c)) && is_ever_on(r, &s, c);
    weighs[i] = !is_soft || (!is_disabled(r, c) && prefer(r, s.solves, s.size, c));
  }
  int heights[MOST_UNKNOWNS] = {0};
  find_heights(r, heights);
  for (int height = MOST_UNKNOWNS; height >= 0; height--) {
    uint32_t group = 0;
    for (uint32_t i = 0; i < array_count(r->list.unknowns); i++)
      group |= (uint32_t)(heights[i] == height) << i;
    array_each (c, r->list.clauses) {
      if (!orders[c - r->list.clauses] || !(unknowns_in(r, c->term) & group))
        continue;
      draw(r, &s, NULL, unknowns_in(r, c->guard));
      if (weighs[c - r->list.clauses])
        draw(r, &s, c, 0);
    }
    if (group)
      draw(r, &s, NULL, group);
  }
}
