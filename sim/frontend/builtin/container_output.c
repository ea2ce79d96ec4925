#include "sim/frontend/builtin/container_output.h"

#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/builtin/text.h"

ast *container_output_source(const ast *a) {
  return a->kind == AST_TOSTRINGN  ? ast_child(a, LIST_lhsp)
         : a->kind == AST_WRITEMEM ? ast_child(a, LIST_memp)
                                   : NULL;
}

bool container_is_output(lowering *l, const ast *a) {
  const ast *source = container_output_source(a);
  return source && type_is_container(lowering_type(l, source));
}

static bool has_output(type_table *types, const ast *a) {
  const ast *source = container_output_source(a);
  return (source && type_is_container(type_of(types, source))) ||
         ast_any_child(child, a, has_output(types, child));
}

bool container_output_needs_types(const tree *t) {
  type_table types = {.tree = t};
  bool found = has_output(&types, t->root);
  type_table_free(&types);
  return found;
}

static bool holds_real(const type *t) {
  t = type_leaf(t);
  for (uint64_t i = 0; t->kind == TYPE_STRUCT && i < t->count; i++)
    if (holds_real(t->members[i].type))
      return true;
  return t->kind == TYPE_REAL;
}

/* Its `variable` is NULL after a refusal. */
static collection find_source(lowering *l, builtin_loop *op, const ast *a, const char *what) {
  collection x = collection_find(l, container_output_source(a), op);
  const type *t = x.variable ? x.variable->type : NULL;
  const char *fault = !t               ? NULL
                      : t->is_wildcard ? "an associative array with wildcard keys"
                      : !t->element || (t->kind == TYPE_ASSOCIATIVE && !t->key)
                          ? "a container, whose types a .tree.json leaves out: import the sources"
                      : holds_real(t->element) ? "a container of reals"
                                               : NULL;
  if (fault)
    lowering_refuse(l, a, "%s of %s", what, fault);
  return fault ? (collection){0} : x;
}

static ordered_element next_element(lowering *l, builtin_loop *op, const collection *x) {
  const type *t = x->variable->type;
  if (t->kind == TYPE_ASSOCIATIVE)
    return keyed_next_in_order(l, op, x, t->key);
  if (op->begins)
    return (ordered_element){0};
  node_id inside = apply(l, OP_LTU, op->round, queue_size(l, x));
  return (ordered_element){inside, NO_NODE, queue_read(l, x, op->round), invert(l, inside)};
}

static node_id literal(lowering *l, const char *text) {
  return text_constant(l, text, strlen(text));
}

static node_id value_text(lowering *l, const type *t, node_id value, const ast *at) {
  return text_of_effect(l, effect_from_value(l, t, value, at), at);
}

/* The text is a string, and not a series of prints, since other processes run between rounds. */
node_id loop_container_text(lowering *l, builtin_loop *op, ast *a) {
  collection x = find_source(l, op, a, "%p");
  if (!x.variable)
    return l->one;
  ordered_element e = next_element(l, op, &x);
  variable *has_any = builtin_variable(l, op, 1, l->zero);
  if (op->begins) {
    write_variable(l, op->result, literal(l, "'{"));
    return NO_NODE;
  }
  const type *t = x.variable->type;
  branch b = branch_begin(l, e.has_element);
  node_id piece = choose(l, read_variable(l, has_any), literal(l, ", "), number(l, 16, 0));
  if (e.key)
    piece = join(l, text_concat(l, piece, value_text(l, t->key, e.key, a), a), literal(l, ":"));
  piece = text_concat(l, piece, value_text(l, t->element, e.value, a), a);
  write_variable(l, has_any, l->one);
  branch_end(l, &b);
  piece = choose(l, e.has_element, piece, number(l, bits(l, piece), 0));
  piece = choose(l, e.is_over, number(l, bits(l, piece), '}'), piece);
  node_id text = text_concat(l, read_variable(l, op->result), piece, a);
  node_id overflows = any(l, apply_number(l, OP_SHR, text, l->types.string_width));
  write_variable(l, op->result, text_fit(l, text, a));
  return either(l, e.is_over, overflows);
}

static node_id address_or(lowering *l, builtin_loop *op, ast *given, uint64_t fallback) {
  return given ? builtin_operand(l, op, given, 64) : number(l, 64, fallback);
}

/* A key is an unsigned address, which the file states unless it follows the last. */
node_id loop_write_keyed(lowering *l, builtin_loop *op, ast *s) {
  static const type address_order = {.kind = TYPE_BITS};
  collection x = find_source(l, op, s, "$writemem");
  if (!x.variable)
    return l->one;
  const type *t = x.variable->type;
  if (!t->key || t->key->kind != TYPE_BITS || t->key->width > 64 || t->element->kind != TYPE_BITS) {
    lowering_refuse(l, s, "$writemem of anything but vectors, at addresses of up to 64 bits");
    return l->one;
  }
  node_id first = address_or(l, op, ast_child(s, LIST_lsbp), 0);
  node_id last = address_or(l, op, ast_child(s, LIST_msbp), UINT64_MAX);
  node_id opened = NO_NODE;
  if (op->begins) {
    fail_if(l, apply(l, OP_LTU, last, first), s, "the range of this $writemem must rise");
    opened = open_file(l, s, evaluate_child(l, s, LIST_filenamep), 'w', false);
  }
  node_id descriptor = read_variable(l, builtin_variable(l, op, 32, opened));
  variable *implied = builtin_variable(l, op, 64, l->zero);
  ordered_element e = keyed_next_in_order(l, op, &x, &address_order);
  if (op->begins)
    return NO_NODE;
  node_id address = resize(l, e.key, 64);
  node_id outside = either(l, apply(l, OP_LTU, address, first), apply(l, OP_LTU, last, address));
  branch writes = branch_begin(l, both(l, e.has_element, invert(l, outside)));
  branch jumps = branch_begin(l, differs(l, address, read_variable(l, implied)));
  write_memory_address(l, s, descriptor, address);
  branch_end(l, &jumps);
  write_memory_word(l, s, descriptor, e.value);
  write_variable(l, implied, apply_number(l, OP_ADD, address, 1));
  branch_end(l, &writes);
  branch ends = branch_begin(l, e.is_over);
  close_file(l, s, descriptor);
  branch_end(l, &ends);
  return e.is_over;
}
