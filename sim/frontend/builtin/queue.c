/* Queues and dynamic arrays: the operations that need no loop. */
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/draft/room.h"

/* The queues of one array take turns with runs of 16 elements, so that short ones share pages. */
enum { RUN_WIDTH = 4 };

node_id queue_size(lowering *l, const collection *x) {
  return collection_get(l, x, x->c->size);
}

static node_id address_of(lowering *l, const collection *x, node_id index) {
  node_id address =
      apply(l, OP_ADD, collection_get(l, x, x->c->head), resize(l, index, x->c->address_width));
  uint32_t width = x->c->address_width;
  if (!x->which || width <= RUN_WIDTH)
    return x->which ? join(l, x->which, address) : address;
  return join(l, slice(l, address, RUN_WIDTH, width - RUN_WIDTH),
              join(l, x->which, slice(l, address, 0, RUN_WIDTH)));
}

static node_id read_if(lowering *l, const collection *x, node_id valid, node_id index) {
  node_id address = address_of(l, x, index);
  return collection_read(l, x, address, both(l, valid, collection_holds(l, x, address)));
}

node_id queue_read(lowering *l, const collection *x, node_id index) {
  return read_if(l, x, l->one, index);
}

void queue_write(lowering *l, const collection *x, node_id condition, node_id index,
                 node_id value) {
  collection_write(l, x, condition, address_of(l, x, index), value);
}

/* A bounded queue drops what does not fit. Any other outgrows its room. */
void queue_resize(lowering *l, const collection *x, node_id size, const ast *at) {
  uint64_t most = x->c->capacity;
  node_id fits = netlist_add_below(l->draft, size, most + 1);
  if (!x->variable->type->count)
    room_require(l, &(room){ROOM_QUEUE, x->c->name, most}, invert(l, fits), at);
  collection_set(l, x, x->c->size, choose(l, fits, resize(l, size, 32), number(l, 32, most)));
}

/* Returns whether there was room. */
static node_id append_if(lowering *l, const collection *x, node_id condition, node_id value,
                         const ast *at) {
  node_id size = queue_size(l, x);
  node_id done = both(l, condition, netlist_add_below(l->draft, size, x->c->capacity));
  queue_write(l, x, done, size, value);
  queue_resize(l, x, apply(l, OP_ADD, size, resize(l, condition, 32)), at);
  return done;
}

place queue_element(lowering *l, ast *a, const collection *x, bool written) {
  node_id index = resize(l, evaluate_child(l, a, LIST_pinsp), 32);
  node_id size = queue_size(l, x);
  if (strstr(a->name, "Back"))
    index = apply(l, OP_ADD, size, invert(l, index));
  node_id valid = apply(l, OP_LTU, index, size);
  if (!written)
    return place_of_value(l, read_if(l, x, valid, index));
  node_id address = address_of(l, x, index);
  node_id fallback = collection_default(l, x);
  if (x->variable->type->is_dynamic_array)
    queue_write(l, x, both(l, valid, invert(l, collection_holds(l, x, address))), index, fallback);
  else
    valid = either(l, valid, append_if(l, x, apply(l, OP_EQ, index, size), fallback, a));
  return place_in_memory(l, x->c->data, address, both(l, valid, x->exists));
}

static node_id pop(lowering *l, const collection *x, bool front) {
  node_id size = queue_size(l, x);
  node_id value = read_if(l, x, any(l, size), front ? l->zero : apply_number(l, OP_SUB, size, 1));
  collection_add(l, x, x->c->size, any(l, size), true);
  if (!front)
    return value;
  /* A queue that runs empty starts again, and so touches no more memory than it needs. */
  node_id next = apply(l, OP_ADD, collection_get(l, x, x->c->head),
                       resize(l, any(l, size), x->c->address_width));
  node_id restarts = x->c->deferred ? l->zero : netlist_add_below(l->draft, size, 2);
  collection_set(l, x, x->c->head, choose(l, restarts, number(l, bits(l, next), 0), next));
  return value;
}

node_id queue_call(lowering *l, ast *a, const collection *x) {
  ast *pin = ast_child(a, LIST_pinsp);
  if (method_begins(a, "pop_"))
    return pop(l, x, is_method(a, "pop_front"));
  if (is_method(a, "push_back")) {
    append_if(l, x, l->one, collection_value(l, x, pin), a);
  } else if (is_method(a, "push_front")) {
    node_id value = collection_value(l, x, pin);
    collection_add(l, x, x->c->head, l->one, true);
    queue_write(l, x, l->one, l->zero, value);
    queue_resize(l, x, apply_number(l, OP_ADD, queue_size(l, x), 1), a);
  } else if (is_method(a, METHOD_RESIZE)) {
    queue_resize(l, x, resize(l, evaluate(l, pin), 32), a);
  } else if (is_method(a, "renew")) {
    node_id size = resize(l, evaluate(l, pin), 32);
    collection_clear(l, x);
    queue_resize(l, x, size, a);
  } else {
    return NO_NODE;
  }
  return l->zero;
}

bool queue_is_literal(const ast *source) {
  if (!source || source->kind == AST_CRESET)
    return true;
  return (source->kind == AST_CONSQUEUE || source->kind == AST_CONSDYNARRAY) &&
         (ast_has(source, FLAG_rhsIsValue) || queue_is_literal(ast_child(source, LIST_rhsp))) &&
         (ast_has(source, FLAG_lhsIsValue) || queue_is_literal(ast_child(source, LIST_lhsp)));
}

/* A constructor's right operand comes first. */
static void gather_values(lowering *l, const collection *x, ast *a, bool is_value,
                          node_id **values) {
  if (a && is_value) {
    node_id value = collection_value(l, x, a);
    arrput(*values, value);
  } else if (a) {
    gather_values(l, x, ast_child(a, LIST_rhsp), ast_has(a, FLAG_rhsIsValue), values);
    gather_values(l, x, ast_child(a, LIST_lhsp), ast_has(a, FLAG_lhsIsValue), values);
  }
}

void queue_assign(lowering *l, const collection *x, ast *source) {
  node_id *values = NULL;
  if (queue_is_literal(source))
    gather_values(l, x, source, false, &values);
  else
    lowering_refuse(l, source, "a copy of a queue or a dynamic array here");
  collection_clear(l, x);
  for (uint32_t i = 0; i < array_count(values) && i < x->c->capacity; i++)
    queue_write(l, x, l->one, number(l, 32, i), values[i]);
  queue_resize(l, x, number(l, 32, array_count(values)), source);
  arrfree(values);
}
