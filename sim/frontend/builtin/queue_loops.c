/* The built-in loops over a queue or a dynamic array, which handle one element in each round. */
#include "sim/frontend/builtin/collection.h"

static node_id plus(lowering *l, node_id a, int64_t amount) {
  return apply_number(l, OP_ADD, a, (uint64_t)amount);
}

static node_id is_below(lowering *l, node_id a, node_id b) {
  return apply(l, OP_LTU, a, b);
}

static ast *with_clause(const ast *call) {
  ast *body = ast_child(ast_child(call, LIST_withp), LIST_exprp);
  return body && body->kind == AST_CRETURN ? ast_child(body, LIST_lhsp) : body;
}

/* The element, or what the call's `with` clause makes of it. A loop's last round looks beyond the
 * end, where `item.id` would use a null handle, so the clause acts only if the element `exists`. */
static node_id apply_with(lowering *l, const ast *call, node_id element, node_id index,
                          node_id exists) {
  if (!with_clause(call))
    return element;
  l->run->item = element;
  l->run->item_index = index;
  branch b = branch_begin(l, exists);
  node_id applied = evaluate(l, with_clause(call));
  branch_end(l, &b);
  return applied;
}

/* In `q = {a, r[1:3], s}`, the source is a row of parts. In each round, the current part offers at
 * most one element, and says whether it has ended. */
typedef struct {
  builtin_loop *op;
  const collection *target;
  node_id part, cursor; /* where the copy stands; NO_NODE as it begins */
  uint32_t parts;       /* so far */
  node_id offers, value, ends;
} rebuilding;

static void add_part(lowering *l, rebuilding *b, node_id offers, node_id value, node_id ends) {
  node_id current = apply_number(l, OP_EQ, b->part, b->parts++);
  b->offers = choose(l, current, offers, b->offers);
  b->value = choose(l, current, resize(l, value, bits(l, b->value)), b->value);
  b->ends = choose(l, current, ends, b->ends);
}

static void add_slice(lowering *l, rebuilding *b, ast *a, const collection *from) {
  ast *pin = ast_child(a, LIST_pinsp);
  node_id first = builtin_operand(l, b->op, pin, 32);
  node_id last = builtin_operand(l, b->op, ast_next(pin), 32);
  if (b->op->begins)
    return;
  node_id size = queue_size(l, from);
  if (is_method(a, "sliceBackBack"))
    first = apply(l, OP_ADD, size, invert(l, first));
  if (!is_method(a, "slice"))
    last = apply(l, OP_ADD, size, invert(l, last));
  node_id index =
      apply(l, OP_ADD, choose(l, top_bit(l, first), number(l, 32, 0), first), b->cursor);
  node_id inside = both(l, is_below(l, index, size), invert(l, apply(l, OP_LTS, last, index)));
  add_part(l, b, inside, queue_read(l, from, index), invert(l, inside));
}

/* find, find_index, find_first, find_last_index and so on. */
static void add_search(lowering *l, rebuilding *b, const ast *a, const collection *from) {
  node_id size = queue_size(l, from);
  bool backwards = strstr(a->name, "last");
  node_id index = backwards ? apply(l, OP_ADD, size, invert(l, b->cursor)) : b->cursor;
  node_id element = queue_read(l, from, index);
  node_id inside = is_below(l, b->cursor, size);
  node_id found = both(l, inside, any(l, apply_with(l, a, element, index, inside)));
  add_part(l, b, found, strstr(a->name, "index") ? index : element,
           either(l, invert(l, inside), backwards || strstr(a->name, "first") ? found : l->zero));
}

/* min and max offer the best element once they have seen all. */
static void add_extreme(lowering *l, rebuilding *b, const ast *a, const collection *from) {
  variable *best = builtin_variable(l, b->op, from->variable->width, l->zero);
  if (b->op->begins)
    return;
  node_id size = queue_size(l, from);
  node_id element = queue_read(l, from, b->cursor);
  node_id old = read_variable(l, best);
  node_id inside = is_below(l, b->cursor, size);
  node_id better = either(l, invert(l, any(l, b->cursor)),
                          value_precedes(l, from->c->element, element, old, is_method(a, "max")));
  write_variable(l, best, choose(l, both(l, inside, better), element, old));
  add_part(l, b, both(l, invert(l, inside), any(l, size)), old, invert(l, inside));
}

static void add_queue(lowering *l, rebuilding *b, ast *a) {
  bool derived = a->kind == AST_CMETHODHARD;
  collection from = collection_find(l, derived ? ast_child(a, LIST_fromp) : a, b->op);
  if (!from.variable)
    return;
  bool searches = method_begins(a, "find") && with_clause(a);
  bool extreme = is_method(a, "min max") && !with_clause(a) && from.c->element;
  if (from.variable->type->kind != TYPE_QUEUE ||
      (derived && !searches && !extreme && !method_begins(a, "slice"))) {
    lowering_refuse(l, a, "the method %s of this array", a->name);
  } else if (from.variable->width != b->target->variable->width && !strstr(a->name, "_index")) {
    lowering_refuse(l, a, "a copy between queues whose elements' type the tree does not show");
  } else if (extreme) {
    add_extreme(l, b, a, &from);
  } else if (method_begins(a, "slice")) {
    add_slice(l, b, a, &from);
  } else if (searches && !b->op->begins) {
    add_search(l, b, a, &from);
  } else if (!b->op->begins) {
    node_id inside = is_below(l, b->cursor, queue_size(l, &from));
    add_part(l, b, inside, queue_read(l, &from, b->cursor), invert(l, inside));
  }
}

/* A constructor's right operand comes first. */
static void add_source(lowering *l, rebuilding *b, ast *a, bool is_value) {
  if (!a)
    return;
  if (is_value) {
    builtin_loop *op = b->op;
    variable *kept = builtin_variable(l, op, b->target->variable->width,
                                      op->begins ? collection_value(l, b->target, a) : NO_NODE);
    if (!op->begins)
      add_part(l, b, l->one, read_variable(l, kept), l->one);
  } else if (a->kind == AST_CONSQUEUE || a->kind == AST_CONSDYNARRAY) {
    add_source(l, b, ast_child(a, LIST_rhsp), ast_has(a, FLAG_rhsIsValue));
    add_source(l, b, ast_child(a, LIST_lhsp), ast_has(a, FLAG_lhsIsValue));
  } else {
    add_queue(l, b, a);
  }
}

/* `new[size](old)` */
static void add_renewal(lowering *l, rebuilding *b, ast *pin) {
  node_id size = builtin_operand(l, b->op, pin, 32);
  collection from = collection_find(l, ast_next(pin), b->op);
  if (!from.variable || b->op->begins)
    return;
  node_id inside = is_below(l, b->cursor, size);
  add_part(l, b, inside,
           choose(l, is_below(l, b->cursor, queue_size(l, &from)), queue_read(l, &from, b->cursor),
                  collection_default(l, &from)),
           invert(l, inside));
}

/* The new contents grow behind the old, which may be among their sources, and then replace them. */
node_id loop_rebuild(lowering *l, builtin_loop *op, ast *a) {
  collection x =
      collection_find(l, ast_child(a, a->kind == AST_ASSIGN ? LIST_lhsp : LIST_fromp), op);
  if (!x.variable)
    return l->one;
  variable *part = builtin_variable(l, op, 32, l->zero);
  variable *cursor = builtin_variable(l, op, 32, l->zero);
  variable *count = builtin_variable(l, op, 32, l->zero);
  rebuilding b = {op, &x,      read_variable(l, part),          read_variable(l, cursor),
                  0,  l->zero, number(l, x.variable->width, 0), l->zero};
  if (a->kind == AST_ASSIGN)
    add_source(l, &b, ast_child(a, LIST_rhsp), false);
  else
    add_renewal(l, &b, ast_child(a, LIST_pinsp));
  if (op->begins)
    return NO_NODE;
  node_id size = queue_size(l, &x);
  node_id made = read_variable(l, count);
  node_id room = netlist_add_below(l->draft, made, x.c->capacity);
  queue_write(l, &x, both(l, b.offers, room), apply(l, OP_ADD, size, made), b.value);
  made = apply(l, OP_ADD, made, resize(l, b.offers, 32));
  write_variable(l, count, made);
  write_variable(l, part, apply(l, OP_ADD, b.part, resize(l, b.ends, 32)));
  write_variable(l, cursor, choose(l, b.ends, number(l, 32, 0), plus(l, b.cursor, 1)));
  node_id done = either(l, apply_number(l, OP_EQ, read_variable(l, part), b.parts),
                        both(l, b.offers, invert(l, room)));
  branch last = branch_begin(l, done);
  collection_add(l, &x, x.c->head, size, false);
  queue_resize(l, &x, made, a);
  branch_end(l, &last);
  return done;
}

/* insert moves the elements up from the back, and delete moves them down from the gap. */
node_id loop_splice(lowering *l, builtin_loop *op, ast *a) {
  collection x = collection_find(l, ast_child(a, LIST_fromp), op);
  ast *pin = ast_child(a, LIST_pinsp);
  if (!x.variable)
    return l->one;
  bool inserts = pin && ast_next(pin);
  node_id index = builtin_operand(l, op, pin, 32);
  node_id value = inserts ? builtin_operand(l, op, ast_next(pin), x.variable->width) : NO_NODE;
  if (op->begins)
    return NO_NODE;
  node_id size = queue_size(l, &x);
  node_id valid = is_below(l, index, plus(l, size, inserts));
  node_id to = apply(l, inserts ? OP_SUB : OP_ADD, inserts ? size : index, op->round);
  node_id ends = apply(l, OP_EQ, to, inserts ? index : plus(l, size, -1));
  node_id moved = queue_read(l, &x, plus(l, to, inserts ? -1 : 1));
  queue_write(l, &x, both(l, valid, netlist_add_below(l->draft, to, x.c->capacity)), to,
              inserts ? choose(l, ends, value, moved) : moved);
  queue_resize(l, &x, choose(l, both(l, valid, ends), plus(l, size, inserts ? 1 : -1), size), a);
  return either(l, ends, invert(l, valid));
}

static void swap_if(lowering *l, const collection *x, node_id condition, node_id i, node_id j) {
  node_id first = queue_read(l, x, i);
  queue_write(l, x, condition, i, queue_read(l, x, j));
  queue_write(l, x, condition, j, first);
}

/* Each gap of a Shell sort is 7/16 of the last, and odd. */
static node_id narrow_gap(lowering *l, node_id gap) {
  return apply_number(l, OP_OR, apply_number(l, OP_SHR, apply_number(l, OP_MUL, gap, 7), 4), 1);
}

/* reverse, and a Shell sort. A short queue has only the gap of 1, so equal elements keep their
 * order. */
node_id loop_reorder(lowering *l, builtin_loop *op, ast *a) {
  enum { SHORT_QUEUE = 256 };
  collection x = collection_find(l, ast_child(a, LIST_fromp), op);
  if (!x.variable || !x.c->element)
    return l->one;
  node_id size = queue_size(l, &x);
  node_id widest = choose(l, is_below(l, number(l, 32, SHORT_QUEUE), size), narrow_gap(l, size),
                          number(l, 32, 1));
  variable *gap = builtin_variable(l, op, 32, widest);
  variable *sorted = builtin_variable(l, op, 32, widest);
  variable *cursor = builtin_variable(l, op, 32, widest);
  if (op->begins)
    return l->one;
  if (is_method(a, "reverse")) {
    node_id goes = is_below(l, op->round, apply_number(l, OP_SHR, size, 1));
    swap_if(l, &x, goes, op->round, apply(l, OP_ADD, size, invert(l, op->round)));
    return invert(l, goes);
  }
  node_id goes = is_below(l, read_variable(l, sorted), size);
  node_id i = read_variable(l, cursor);
  node_id apart = read_variable(l, gap);
  node_id j = apply(l, OP_SUB, i, apart);
  node_id compares = both(l, goes, invert(l, is_below(l, i, apart)));
  node_id later = apply_with(l, a, queue_read(l, &x, i), i, compares);
  node_id earlier = apply_with(l, a, queue_read(l, &x, j), j, compares);
  const type *t = with_clause(a) ? lowering_type(l, with_clause(a)) : x.c->element;
  node_id swaps = both(l, compares, value_precedes(l, t, later, earlier, is_method(a, "rsort")));
  swap_if(l, &x, swaps, i, j);
  node_id more = apply(l, OP_ADD, read_variable(l, sorted), resize(l, invert(l, swaps), 32));
  write_variable(l, gap, choose(l, goes, apart, narrow_gap(l, apart)));
  write_variable(l, sorted, choose(l, goes, more, read_variable(l, gap)));
  write_variable(l, cursor, choose(l, swaps, j, read_variable(l, sorted)));
  return both(l, invert(l, goes), apply_number(l, OP_EQ, apart, 1));
}

node_id loop_reduce(lowering *l, builtin_loop *op, ast *a) {
  collection x = collection_find(l, ast_child(a, LIST_fromp), op);
  ast *pin = ast_child(a, LIST_pinsp);
  if (!x.variable)
    return l->one;
  node_id sought = pin ? builtin_operand(l, op, pin, width_of(l, pin)) : NO_NODE;
  if (op->begins) {
    write_variable(l, op->result, l->zero);
    return NO_NODE;
  }
  node_id inside = is_below(l, op->round, queue_size(l, &x));
  node_id term = apply_with(l, a, queue_read(l, &x, op->round), op->round, inside);
  if (sought)
    term = method_matches(l, term, x.c->element, sought, lowering_type(l, pin));
  else if (lowering_type(l, a)->kind != TYPE_BITS)
    lowering_refuse(l, a, "a reduction of values that are not vectors");
  node_id old = read_variable(l, op->result);
  term = resize(l, term, bits(l, old));
  node_id next = choose(l, any(l, op->round), apply(l, method_reduction(a->name), old, term), term);
  write_variable(l, op->result, choose(l, inside, next, old));
  return invert(l, inside);
}

node_id loop_compare(lowering *l, builtin_loop *op, ast *a) {
  collection x = collection_find(l, ast_child(a, LIST_lhsp), op);
  collection y = collection_find(l, ast_child(a, LIST_rhsp), op);
  if (!x.variable || !y.variable || op->begins)
    return l->one;
  uint32_t width = max_u32(x.variable->width, y.variable->width);
  node_id inside = is_below(l, op->round, queue_size(l, &x));
  node_id unequal = either(l, differs(l, queue_size(l, &x), queue_size(l, &y)),
                           both(l, inside,
                                differs(l, resize(l, queue_read(l, &x, op->round), width),
                                        resize(l, queue_read(l, &y, op->round), width))));
  write_variable(l, op->result,
                 a->kind == AST_EQ || a->kind == AST_EQCASE ? invert(l, unequal) : unequal);
  return either(l, unequal, invert(l, inside));
}
