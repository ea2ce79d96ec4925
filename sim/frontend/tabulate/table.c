/* The values are sorted into *groups* that have the same operator. A group's value is that operator
 * on what its members' arguments pick in turn, until only constants differ. Those go into a column,
 * and one more column says which group a row belongs to. */
#include "sim/frontend/tabulate/table.h"

#include <assert.h>

#include "sim/netlist/known.h"

enum { FEW_SPANS = 4, FEW_VALUES = 3, COLUMN_COST = 3, DEEPEST = 64 };

typedef struct table_column {
  node_id *words; /* as in a table_memory */
  node_id read;
} table_column;

typedef struct {
  table *table;
  bool only_counts;
  uint32_t cost, most;
} picker;

/* What the members of a group have in common. */
typedef struct {
  uint32_t op, index, widths[2];
} group_key;

typedef struct {
  group_key key;
  row_span *value;
} group;

uint32_t table_add_memory(table *t, uint32_t width, node_id *words) {
  netlist *n = t->netlist;
  const char *name = arena_printf(&n->arena, "$table%u", array_count(n->memories));
  arrput(n->memories,
         ((memory){name, width, t->rows, .at = t->at, .two_state = true, .origin = ORIGIN_TABLE}));
  arrput(t->memories, ((table_memory){array_count(n->memories) - 1, words}));
  return array_count(n->memories) - 1;
}

static node_id *blank_words(const table *t) {
  node_id *words = NULL;
  memset(arraddnptr(words, t->rows), 0, t->rows * sizeof *words);
  return words;
}

static uint64_t word_value(const netlist *n, node_id word) {
  uint64_t value = 0;
  return !word || netlist_as_u64(n, word, &value) ? value : UINT64_MAX;
}

static node_id store_column(table *t, const node_id *words, uint32_t width) {
  netlist *n = t->netlist;
  uint64_t all = 1;
  for (uint32_t row = 0; row < t->rows; row++)
    all |= word_value(n, words[row]);
  uint32_t used = bit_length(all);
  if (used > 32) {
    node_id *copy = memcpy(blank_words(t), words, t->rows * sizeof *words);
    return netlist_add_read(n, table_add_memory(t, width, copy), t->row);
  }
  if (!t->packed_bits || t->packed_bits + used > 32) {
    table_add_memory(t, 32, blank_words(t));
    t->packed = array_count(t->memories) - 1;
    t->packed_bits = 0;
  }
  const table_memory *m = &t->memories[t->packed];
  for (uint32_t row = 0; row < t->rows; row++)
    m->words[row] = netlist_add_const(
        n, 32, word_value(n, m->words[row]) | word_value(n, words[row]) << t->packed_bits);
  node_id field =
      netlist_add_slice(n, netlist_add_read(n, m->memory, t->row), t->packed_bits, used);
  t->packed_bits += used;
  return netlist_add_resize(n, field, width, false);
}

/* Takes `words`. */
static node_id read_column(table *t, node_id *words, uint32_t width) {
  array_each (column, t->columns)
    if (memcmp(column->words, words, t->rows * sizeof *words) == 0) {
      arrfree(words);
      return column->read;
    }
  table_column column = {words, store_column(t, words, width)};
  arrput(t->columns, column);
  return column.read;
}

/* With NO_NODE for `value`, each span gives its own. */
static void fill_words(const table *t, const row_span *spans, node_id value, node_id *words) {
  array_each (span, spans)
    for (uint32_t row = span->start; row < min_u32(span->end, t->rows); row++)
      words[row] = value ?: span->value;
}

static uint32_t count_values(const row_span *spans, uint32_t most) {
  node_id seen[FEW_VALUES + 1];
  uint32_t count = 0;
  for (const row_span *span = spans; span < spans + arrlen(spans) && count <= most; span++) {
    uint32_t i = 0;
    while (i < count && seen[i] != span->value)
      i++;
    seen[i] = span->value;
    count += i == count;
  }
  return count;
}

static group *sort_into_groups(const netlist *n, const row_span *spans) {
  bool are_few = count_values(spans, FEW_VALUES) <= FEW_VALUES;
  bool are_constant = true;
  array_each (span, spans)
    are_constant &= n->nodes[span->value].op == OP_CONST;
  group *groups = NULL;
  array_each (span, spans) {
    const node *x = &n->nodes[span->value];
    group_key key = {x->op,
                     x->op == OP_CONST ? 0 : x->index,
                     {netlist_width(n, x->args[0]), netlist_width(n, x->args[1])}};
    if (are_few && !are_constant)
      key = (group_key){.op = OP_COUNT, .index = span->value};
    if (hmgeti(groups, key) < 0)
      hmput(groups, key, NULL);
    group *g = hmgetp(groups, key);
    arrput(g->value, *span);
  }
  return groups;
}

static node_id pick(picker *p, const row_span *spans, uint32_t depth);

static node_id pick_in_group(picker *p, const row_span *spans, uint32_t depth) {
  table *t = p->table;
  node x = t->netlist->nodes[spans->value];
  if (count_values(spans, 1) == 1)
    return spans->value;
  p->cost += x.op == OP_CONST ? COLUMN_COST : 1;
  if (x.op == OP_CONST && !p->only_counts) {
    node_id *words = blank_words(t);
    fill_words(t, spans, NO_NODE, words);
    return read_column(t, words, x.width);
  }
  for (uint32_t i = 0; i < op_table[x.op].arity; i++) {
    row_span *arguments = NULL;
    array_each (span, spans)
      arrput(arguments,
             ((row_span){span->start, span->end, t->netlist->nodes[span->value].args[i]}));
    x.args[i] = pick(p, arguments, depth + 1);
    arrfree(arguments);
  }
  return p->only_counts ? spans->value : netlist_add(t->netlist, x);
}

/* A bit is an OR of ANDs, in which the scheduler can see what each group waits for. */
static node_id choose_if(netlist *n, node_id condition, node_id value, node_id rest) {
  if (netlist_width(n, value) == 1)
    return netlist_add_or(n, netlist_add_and(n, condition, value),
                          rest ?: netlist_add_const(n, 1, 0));
  return rest ? netlist_add_mux(n, condition, value, rest) : value;
}

static node_id pick_by_bounds(const table *t, const row_span *spans) {
  netlist *n = t->netlist;
  node_id result = NO_NODE;
  array_each (span, spans) {
    node_id inside = netlist_add_and(n, netlist_add_below(n, t->row, span->end),
                                     netlist_add_not(n, netlist_add_below(n, t->row, span->start)));
    result = choose_if(n, inside, span->value, result);
  }
  return result;
}

static node_id read_group_number(table *t, const group *groups) {
  uint32_t width = bit_length(hmlenu(groups) - 1);
  node_id *words = blank_words(t);
  for (ptrdiff_t i = 0; i < hmlen(groups); i++)
    fill_words(t, groups[i].value, netlist_add_const(t->netlist, width, i), words);
  return read_column(t, words, width);
}

static node_id pick(picker *p, const row_span *spans, uint32_t depth) {
  netlist *n = p->table->netlist;
  assert(spans);
  if (count_values(spans, 1) == 1)
    return spans->value;
  if (p->only_counts && (p->cost > p->most || depth == DEEPEST)) {
    p->cost = p->most + 1;
    return spans->value;
  }
  if (array_count(spans) <= FEW_SPANS) {
    p->cost += 2 * array_count(spans);
    return p->only_counts ? spans->value : pick_by_bounds(p->table, spans);
  }
  group *groups = sort_into_groups(n, spans);
  uint32_t count = (uint32_t)hmlen(groups);
  p->cost += count > 1 ? COLUMN_COST + 2 * count : 0;
  node_id number = count > 1 && !p->only_counts ? read_group_number(p->table, groups) : NO_NODE;
  node_id result = NO_NODE;
  for (uint32_t i = 0; i < count; i++) {
    node_id value = pick_in_group(p, groups[i].value, depth);
    node_id own = number ? netlist_add_const(n, netlist_width(n, number), i) : NO_NODE;
    result = number ? choose_if(n, netlist_add_eq(n, number, own), value, result) : value;
    arrfree(groups[i].value);
  }
  hmfree(groups);
  return result;
}

node_id table_pick(table *t, const row_span *spans) {
  return pick(&(picker){.table = t}, spans, 0);
}

uint32_t table_cost(table *t, const row_span *spans, uint32_t most) {
  picker p = {t, true, 0, most};
  pick(&p, spans, 0);
  return p.cost;
}

void table_finish(table *t, statement **fills) {
  netlist *n = t->netlist;
  array_each (m, t->memories) {
    for (uint32_t row = 0; row < t->rows; row++) {
      if (!m->words[row] || netlist_is_zero(n, m->words[row]))
        continue;
      statement s = {STATEMENT_WRITE, m->memory,
                     .args = {netlist_add_const(n, 32, row), m->words[row],
                              netlist_add_ones(n, n->memories[m->memory].width)}};
      arrput(*fills, s);
    }
    arrfree(m->words);
  }
  array_each (column, t->columns)
    arrfree(column->words);
  arrfree(t->memories);
  arrfree(t->columns);
}
