/* One container among those of a fixed array, such as `queues[id]`, or a member of an object. They
 * share their memories, at addresses that include which one it is. */
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/builtin/text.h"

/* The fields of more containers than this lie in memories. */
enum { FEW_CONTAINERS = 16 };

variable *collection_owner(lowering *l, const ast *reference) {
  while (reference && reference->kind == AST_ARRAYSEL)
    reference = ast_child(reference, LIST_fromp);
  variable *v = variable_named(l, reference);
  return v && type_is_container(v->type) ? v : NULL;
}

container_field *collection_add_field(lowering *l, variable *v, const char *role, uint32_t width) {
  uint32_t copies = v->type->copies ?: 1;
  container_field field = {.width = width};
  if (copies > FEW_CONTAINERS)
    field.memory = variable_add_memory(l, v, role, width, copies);
  else
    field.packed = variable_create(l, role, copies * width, v->declaration);
  return arena_copy(&l->arena, &field, sizeof field);
}

/* Applies the indices in `reference`. Returns the type that they leave. */
static const type *select_row(lowering *l, collection *x, const ast *reference, builtin_loop *op) {
  if (reference->kind != AST_ARRAYSEL)
    return x->variable->type;
  const type *t = select_row(l, x, ast_child(reference, LIST_fromp), op);
  if (!t || !t->copies)
    return NULL;
  ast *given = ast_child(reference, LIST_bitp);
  node_id index = op ? builtin_operand(l, op, given, 32) : resize(l, evaluate(l, given), 32);
  if (given && given->kind != AST_SLOT)
    x->exists = both(l, x->exists, netlist_add_below(l->draft, index, type_length(t)));
  x->which = apply(l, OP_ADD, apply_number(l, OP_MUL, x->which, type_length(t)), index);
  return t->inner;
}

collection collection_find(lowering *l, ast *reference, builtin_loop *op) {
  const variable *v = collection_owner(l, reference);
  collection x = {v, v ? v->container : NULL, number(l, 32, 0), l->one};
  const type *t = x.c && x.c->size ? select_row(l, &x, reference, op) : NULL;
  if (t && !t->copies) {
    x.which = x.c->which_width ? resize(l, x.which, x.c->which_width) : NO_NODE;
    return x;
  }
  if (x.c && x.c->refused)
    lowering_refuse(l, reference, "%s, whose keys or elements have no fixed size", v->name);
  else if (v || !reference || reference->kind != AST_VARREF || variable_of(l, reference))
    lowering_refuse(l, reference, "this use of a queue, a dynamic array or an associative array");
  return (collection){0};
}

static node_id is_copy(lowering *l, const collection *x, uint32_t i) {
  return both(l, x->exists, x->which ? apply_number(l, OP_EQ, x->which, i) : l->one);
}

node_id collection_get(lowering *l, const collection *x, const container_field *field) {
  node_id value = number(l, field->width, 0);
  if (!field->packed)
    return choose(l, x->exists, read_word(l, field->memory, x->which), value);
  node_id all = read_variable(l, field->packed);
  for (uint32_t i = 0; i * field->width < bits(l, all); i++)
    value = choose(l, is_copy(l, x, i), slice(l, all, i * field->width, field->width), value);
  return value;
}

void collection_set(lowering *l, const collection *x, const container_field *field, node_id value) {
  const store **assigned = &l->run->flow.store;
  value = resize(l, value, field->width);
  if (!field->packed)
    put_word_if(l, x->exists, field->memory, x->which, value);
  for (uint32_t i = 0; field->packed && i * field->width < field->packed->width; i++)
    *assigned = store_write(l, *assigned, field->packed, LAYER_BLOCKING, i * field->width, value,
                            is_copy(l, x, i));
}

void collection_add(lowering *l, const collection *x, const container_field *field, node_id amount,
                    bool down) {
  node_id old = collection_get(l, x, field);
  collection_set(l, x, field,
                 apply(l, down ? OP_SUB : OP_ADD, old, resize(l, amount, bits(l, old))));
}

void collection_clear(lowering *l, const collection *x) {
  collection_set(l, x, x->c->size, l->zero);
  if (x->c->tagged)
    collection_add(l, x, x->c->generation, l->one, false);
}

node_id collection_default(lowering *l, const collection *x) {
  return x->c->fallback ? collection_get(l, x, x->c->fallback) : number(l, x->variable->width, 0);
}

node_id collection_value(lowering *l, const collection *x, ast *a) {
  return resize(l, x->c->element ? evaluate_as(l, a, x->c->element) : evaluate_to_keep(l, a),
                x->variable->width);
}

/* The tag of an element that was never written is 0. */
static node_id present_tag(lowering *l, const collection *x) {
  return apply_number(l, OP_ADD, collection_get(l, x, x->c->generation), 1);
}

node_id collection_holds(lowering *l, const collection *x, node_id address) {
  if (!x->c->tagged)
    return x->exists;
  return both(l, x->exists, apply(l, OP_EQ, read_word(l, x->c->tags, address), present_tag(l, x)));
}

node_id collection_read(lowering *l, const collection *x, node_id address, node_id exists) {
  return choose(l, exists, read_word(l, x->c->data, address), collection_default(l, x));
}

void collection_write(lowering *l, const collection *x, node_id condition, node_id address,
                      node_id value) {
  condition = both(l, condition, x->exists);
  put_word_if(l, condition, x->c->data, address, resize(l, value, x->variable->width));
  if (x->c->tagged)
    put_word_if(l, condition, x->c->tags, address, present_tag(l, x));
}
