/* A directed test has a `$error` on each of its lines, but only one line runs at a time. Effects
 * and memory writes that are enabled in different rows, and whose operands are alike, become one.
 */
#include <assert.h>
#include <stdlib.h>

#include "sim/frontend/tabulate/tabulator.h"

enum { FEWEST_ACTIONS = 32, MOST_ROWS = 16, COST_PER_ACTION = 3 };

/* An effect or a write. The enable is the first operand, and the nodes are still the old ones. */
typedef struct {
  node_id *operands; /* stb_ds */
  uint64_t kind;     /* only those of one kind can be merged */
  uint32_t *rows;    /* stb_ds: in which it may be enabled; NULL if those are too many */
} action;

typedef struct {
  uint32_t row, member;
} occupant;

/* What some actions become. The arrays are stb_ds's. */
typedef struct {
  uint32_t *members;
  occupant *occupants;
  node_id *operands;
  node_id choice; /* among the members; NO_NODE if there is only one */
} merged;

static uint32_t *list_rows(const tabulator *t, node_id enable) {
  diagram d = t->facts[enable].diagram;
  row_span *spans =
      d && diagram_whole(&t->pool, d).changes <= 2 * MOST_ROWS ? diagram_spans(&t->pool, d) : NULL;
  uint32_t *rows = NULL;
  array_each (span, spans)
    for (uint32_t row = span->start;
         row < min_u32(span->end, t->selector.rows) && array_count(rows) <= MOST_ROWS &&
         !netlist_is_zero(t->netlist, span->value);
         row++)
      arrput(rows, row);
  arrfree(spans);
  if (array_count(rows) > MOST_ROWS)
    arrfree(rows);
  return rows;
}

static bool are_alike(const netlist *n, const action *a, const action *b) {
  bool alike = a->kind == b->kind && array_count(a->operands) == array_count(b->operands);
  for (uint32_t i = 0; alike && i < array_count(a->operands); i++)
    alike = netlist_width(n, a->operands[i]) == netlist_width(n, b->operands[i]);
  return alike;
}

/* Each action joins the first group that comes after all that its rows have joined so far, which
 * keeps their order. */
static merged *form_groups(const tabulator *t, const action *actions, uint32_t first,
                           uint32_t end) {
  merged *groups = NULL;
  struct {
    uint32_t key, value;
  } *next_group = NULL;
  for (uint32_t i = first; i < end; i++) {
    uint32_t at = 0;
    array_each (row, actions[i].rows)
      at = max_u32(at, hmget(next_group, *row));
    while (at < array_count(groups) &&
           !are_alike(t->netlist, &actions[groups[at].members[0]], &actions[i]))
      at++;
    if (at == array_count(groups))
      arrput(groups, (merged){0});
    assert(groups);
    array_each (row, actions[i].rows) {
      hmput(next_group, *row, at + 1);
      arrput(groups[at].occupants, ((occupant){*row, array_count(groups[at].members)}));
    }
    arrput(groups[at].members, i);
  }
  hmfree(next_group);
  array_each (g, groups)
    qsort(g->occupants, arrlenu(g->occupants), sizeof *g->occupants, array_compare_32);
  return groups;
}

/* The enable is 0 in the other rows. */
static row_span *list_operand(tabulator *t, const action *actions, const merged *g,
                              uint32_t which) {
  node_id zero = netlist_add_const(t->netlist, 1, 0);
  row_span *spans = NULL;
  uint32_t end = 0;
  array_each (o, g->occupants) {
    node_id old = actions[g->members[o->member]].operands[which];
    diagram d = t->facts[old].diagram;
    if (which == 0 && end < o->row)
      arrput(spans, ((row_span){end, o->row, zero}));
    end = o->row + 1;
    row_span span = {o->row, end, d ? diagram_at(&t->pool, d, o->row) : t->facts[old].plain};
    arrput(spans, span);
  }
  if (which == 0 && end < t->selector.rows)
    arrput(spans, ((row_span){end, t->selector.rows, zero}));
  return spans;
}

static bool groups_pay(tabulator *t, const action *actions, const merged *groups, uint32_t count) {
  uint32_t cost = 0, most = COST_PER_ACTION * count;
  array_each (g, groups)
    for (uint32_t i = 0; i < array_count(actions[g->members[0]].operands) && cost <= most; i++) {
      row_span *spans = list_operand(t, actions, g, i);
      cost += table_cost(&t->table, spans, most);
      arrfree(spans);
    }
  return cost <= most;
}

static void keep_alone(tabulator *t, const action *actions, uint32_t index, merged **all) {
  merged g = {0};
  arrput(g.members, index);
  array_each (operand, actions[index].operands)
    arrput(g.operands, tabulator_value(t, *operand));
  arrput(*all, g);
}

static void pick_operands(tabulator *t, const action *actions, merged *g, bool wants_choice) {
  for (uint32_t i = 0; i < array_count(actions[g->members[0]].operands); i++) {
    row_span *spans = list_operand(t, actions, g, i);
    node_id value = tabulator_pick(t, spans);
    arrput(g->operands, value);
    arrfree(spans);
  }
  row_span *numbers = NULL;
  array_each (o, wants_choice && array_count(g->members) > 1 ? g->occupants : NULL)
    arrput(numbers, ((row_span){o->row, o->row + 1, netlist_add_const(t->netlist, 32, o->member)}));
  g->choice = numbers ? tabulator_pick(t, numbers) : NO_NODE;
  arrfree(numbers);
}

static void free_groups(merged *groups) {
  array_each (g, groups) {
    arrfree(g->members);
    arrfree(g->occupants);
    arrfree(g->operands);
  }
  arrfree(groups);
}

static void merge_run(tabulator *t, const action *actions, uint32_t first, uint32_t end,
                      bool wants_choice, merged **all) {
  merged *groups = end - first >= FEWEST_ACTIONS ? form_groups(t, actions, first, end) : NULL;
  if (!groups || !groups_pay(t, actions, groups, end - first)) {
    free_groups(groups);
    for (uint32_t i = first; i < end; i++)
      keep_alone(t, actions, i, all);
    return;
  }
  array_each (g, groups) {
    pick_operands(t, actions, g, wants_choice);
    arrput(*all, *g);
  }
  arrfree(groups);
}

/* Frees the actions. Nothing moves past one that may be enabled in any row. */
static merged *merge_all(tabulator *t, action *actions, bool wants_choice) {
  merged *all = NULL;
  array_each (a, actions)
    a->rows = a->kind == UINT64_MAX ? NULL : list_rows(t, a->operands[0]);
  for (uint32_t first = 0, end = 0; first < array_count(actions); first = end) {
    for (end = first + 1; actions[first].rows && end < array_count(actions) && actions[end].rows;)
      end++;
    merge_run(t, actions, first, end, wants_choice, &all);
  }
  array_each (a, actions) {
    arrfree(a->operands);
    arrfree(a->rows);
  }
  arrfree(actions);
  return all;
}

static void retarget(statement *list, const uint32_t *moved) {
  array_each (s, list) {
    if (s->kind == STATEMENT_EFFECT)
      s->target = moved[s->target];
    if (s->kind == STATEMENT_FORMAT)
      s->effect = moved[s->effect];
  }
}

static action action_of_effect(const effect *e) {
  bool may_merge = e->region != REGION_PROCEDURE && !e->choice &&
                   (e->kind <= EFFECT_FAIL || e->kind == EFFECT_WRITE);
  uint64_t file = e->kind == EFFECT_WRITE ? e->arguments[0].value : NO_NODE;
  action a = {.kind = may_merge ? file << 16 | e->kind << 8 | e->region : UINT64_MAX};
  arrput(a.operands, e->enable);
  for (uint32_t i = 0; i < e->argument_count; i++)
    arrput(a.operands, e->arguments[i].value);
  return a;
}

void merge_effects(tabulator *t) {
  netlist *n = t->netlist;
  action *actions = NULL;
  array_each (e, n->effects)
    arrput(actions, action_of_effect(e));
  merged *groups = merge_all(t, actions, true);
  effect *effects = NULL;
  arena scratch = {0};
  uint32_t *moved = arena_new(&scratch, uint32_t, array_count(n->effects) + 1);
  array_each (g, groups)
    array_each (member, g->members) {
      effect e = n->effects[*member];
      bool leads = member == g->members;
      e.enable = leads ? g->operands[0] : netlist_add_const(n, 1, 0);
      e.choice = e.choice ? tabulator_value(t, e.choice) : g->choice;
      e.choice_count = leads && g->choice ? array_count(g->members) : e.choice_count;
      for (uint32_t i = 0; i < e.argument_count; i++)
        e.arguments[i].value = g->operands[i + 1];
      moved[*member] = array_count(effects);
      arrput(effects, e);
    }
  retarget(n->setup, moved);
  retarget(n->final, moved);
  arrfree(n->effects);
  n->effects = effects;
  arena_free(&scratch);
  free_groups(groups);
}

void merge_writes(tabulator *t) {
  netlist *n = t->netlist;
  action *actions = NULL;
  array_each (w, n->writes) {
    action a = {.kind = (uint64_t)w->memory << 8 | w->region};
    const node_id operands[] = {w->enable, w->address, w->data, w->mask};
    memcpy(arraddnptr(a.operands, 4), operands, sizeof operands);
    arrput(actions, a);
  }
  merged *groups = merge_all(t, actions, false);
  memory_write *writes = NULL;
  array_each (g, groups) {
    const memory_write *w = &n->writes[g->members[0]];
    const node_id *operands = g->operands;
    arrput(
        writes,
        ((memory_write){
            .region = w->region, w->memory, operands[0], operands[1], operands[2], operands[3]}));
  }
  arrfree(n->writes);
  n->writes = writes;
  free_groups(groups);
}
