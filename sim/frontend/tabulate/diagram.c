#include "sim/frontend/tabulate/diagram.h"

/* Besides operators, these are the keys of leaves and of inner parts. */
enum { KEY_LEAF = OP_COUNT, KEY_PAIR };

typedef struct {
  uint32_t op, a, b, c, width, index;
} result_key;

struct diagram_result {
  result_key key;
  diagram value;
};

void diagram_pool_free(diagram_pool *pool) {
  arrfree(pool->parts);
  hmfree(pool->results);
}

static diagram intern(diagram_pool *pool, result_key key, diagram_part part) {
  diagram known = hmget(pool->results, key);
  if (known)
    return known;
  if (!pool->parts)
    arrput(pool->parts, (diagram_part){0});
  arrput(pool->parts, part);
  hmput(pool->results, key, array_count(pool->parts) - 1);
  return array_count(pool->parts) - 1;
}

diagram diagram_leaf(diagram_pool *pool, node_id value) {
  return intern(pool, (result_key){KEY_LEAF, .a = value},
                (diagram_part){0, 0, value, value, 0, netlist_constant(pool->netlist, value)});
}

static diagram pair(diagram_pool *pool, diagram low, diagram high) {
  diagram_part a = pool->parts[low], b = pool->parts[high];
  if (low == high && !a.low)
    return low;
  return intern(pool, (result_key){KEY_PAIR, low, .b = high},
                (diagram_part){low, high, a.first, b.last,
                               a.changes + b.changes + (a.last != b.first),
                               a.is_constant && b.is_constant});
}

static diagram half(const diagram_pool *pool, diagram d, bool high) {
  return (high ? pool->parts[d].high : pool->parts[d].low) ?: d;
}

static diagram put_within(diagram_pool *pool, diagram d, row_span span, uint32_t start,
                          uint32_t size) {
  if (span.end <= start || span.start >= start + size)
    return d;
  if (span.start <= start && span.end >= start + size)
    return diagram_leaf(pool, span.value);
  diagram low = put_within(pool, half(pool, d, false), span, start, size / 2);
  return pair(pool, low, put_within(pool, half(pool, d, true), span, start + size / 2, size / 2));
}

diagram diagram_put(diagram_pool *pool, diagram d, row_span span) {
  return put_within(pool, d, span, 0, 1U << pool->levels);
}

static bool is_constant_leaf(const diagram_pool *pool, diagram d) {
  return !pool->parts[d].low && pool->parts[d].is_constant;
}

/* The result, if one argument decides it; otherwise 0. */
static diagram decide(const diagram_pool *pool, node x, diagram a, diagram b, diagram c) {
  op_code op = x.op;
  const netlist *n = pool->netlist;
  if (op == OP_MUX && is_constant_leaf(pool, a))
    return netlist_is_zero(n, pool->parts[a].first) ? c : b;
  if (op == OP_MUX)
    return b == c ? b : 0;
  for (int i = 0; i < 2 && x.width == 1 && (op == OP_AND || op == OP_OR); i++) {
    diagram own = i ? b : a, other = i ? a : b;
    if (is_constant_leaf(pool, own))
      return netlist_is_zero(n, pool->parts[own].first) == (op == OP_AND) ? own : other;
  }
  return 0;
}

diagram diagram_apply(diagram_pool *pool, node x, diagram a, diagram b, diagram c) {
  result_key key = {x.op, a, b, c, x.width, x.index};
  diagram result = decide(pool, x, a, b, c) ?: hmget(pool->results, key);
  if (result)
    return result;
  pool->effort++;
  const diagram_part *parts = pool->parts;
  if (!parts[a].low && !parts[b].low && !parts[c].low) {
    x = (node){x.op, x.width, {parts[a].first, parts[b].first, parts[c].first}, x.index};
    result = diagram_leaf(pool, netlist_add(pool->netlist, x));
  } else {
    diagram sides[2];
    for (int i = 0; i < 2; i++)
      sides[i] = diagram_apply(pool, x, half(pool, a, i), half(pool, b, i), half(pool, c, i));
    result = pair(pool, sides[0], sides[1]);
  }
  hmput(pool->results, key, result);
  return result;
}

diagram_part diagram_whole(const diagram_pool *pool, diagram d) {
  return pool->parts[d];
}

node_id diagram_at(const diagram_pool *pool, diagram d, uint32_t row) {
  for (uint32_t level = pool->levels; pool->parts[d].low;)
    d = half(pool, d, row >> --level & 1);
  return pool->parts[d].first;
}

static void list_spans(const diagram_pool *pool, diagram d, uint32_t start, uint32_t size,
                       row_span **spans) {
  const diagram_part *part = &pool->parts[d];
  if (part->low) {
    list_spans(pool, part->low, start, size / 2, spans);
    list_spans(pool, part->high, start + size / 2, size / 2, spans);
  } else if (arrlen(*spans) && arrlast(*spans).value == part->first) {
    arrlast(*spans).end = start + size;
  } else {
    arrput(*spans, ((row_span){start, start + size, part->first}));
  }
}

row_span *diagram_spans(const diagram_pool *pool, diagram d) {
  row_span *spans = NULL;
  list_spans(pool, d, 0, 1U << pool->levels, &spans);
  return spans;
}
