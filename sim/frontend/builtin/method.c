/* The built-in methods of events and of fixed arrays. */
#include <string.h>

#include "sim/frontend/builtin/container.h"
#include "sim/frontend/process/clocking.h"

enum { MOST_ELEMENTS = 1 << 16 };

op_code method_reduction(const char *name) {
  static const struct {
    const char *name;
    op_code op;
  } reductions[] = {{"r_sum", OP_ADD}, {"r_product", OP_MUL}, {"r_and", OP_AND},
                    {"r_or", OP_OR},   {"r_xor", OP_XOR},     {"inside", OP_OR}};
  for (size_t i = 0; i < sizeof reductions / sizeof *reductions; i++)
    if (!strcmp(name, reductions[i].name))
      return reductions[i].op;
  return OP_COUNT;
}

node_id method_matches(lowering *l, node_id element, const type *element_type, node_id sought,
                       const type *sought_type) {
  uint32_t width = max_u32(bits(l, sought), bits(l, element));
  bool is_signed = element_type && element_type->is_signed && sought_type->is_signed;
  return apply(l, OP_EQ, netlist_add_resize(l->draft, element, width, is_signed),
               netlist_add_resize(l->draft, sought, width, is_signed));
}

static node_id reduce_array(lowering *l, ast *a, ast *from, const type *t) {
  op_code op = method_reduction(a->name);
  if (op == OP_COUNT || ast_child(a, LIST_withp) || t->element->kind != TYPE_BITS ||
      t->count > MOST_ELEMENTS)
    return NO_NODE;
  ast *pin = ast_child(a, LIST_pinsp);
  node_id sought = pin ? evaluate(l, pin) : NO_NODE;
  node_id *elements = NULL;
  aggregate_elements(l, from, t, &elements);
  node_id result = NO_NODE;
  array_each (element, elements) {
    node_id term =
        sought ? method_matches(l, *element, t->element, sought, lowering_type(l, pin)) : *element;
    result = result ? apply(l, op, result, term) : term;
  }
  arrfree(elements);
  return result;
}

node_id evaluate_method(lowering *l, ast *a) {
  ast *from = ast_child(a, LIST_fromp);
  const type *t = lowering_type(l, from);
  node_id value = NO_NODE;
  if (clocking_is_sampling(l, a))
    return clocking_sample(l, a);
  if (t->kind == TYPE_EVENT && !strcmp(a->name, "isTriggered"))
    value =
        apply(l, OP_EQ, slice(l, resize(l, evaluate(l, from), EVENT_WIDTH), EVENT_COUNT_WIDTH, 64),
              apply_number(l, OP_ADD, step_tick(l), 1));
  else if (type_is_fixed_array(t) && !strcmp(a->name, "size"))
    value = number(l, 32, type_length(t));
  else if (t->kind == TYPE_ARRAY)
    value = reduce_array(l, a, from, t);
  else if (type_is_container(t))
    value = container_call(l, a);
  if (!value)
    lowering_refuse(l, a, "the method %s%s", a->name + (strncmp(a->name, "r_", 2) ? 0 : 2),
                    ast_child(a, LIST_withp) ? " with a `with` clause" : "");
  return value ? value : number(l, width_of(l, a), 0);
}
