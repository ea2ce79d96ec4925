/* The array methods that have no built-in loop: all those of fixed and associative arrays, and a
 * few of queues. Each becomes a loop in the tree. */
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/objects/expansion.h"

typedef struct {
  const ast *call;
  ast *array;
  variable *result;
  variable *keys; /* of `unique`, those so far. Of `min` and `max`, the best */
  variable *has_any;
} locating;

static const ast *with_clause(const ast *call) {
  const ast *body = ast_child(ast_child(call, LIST_withp), LIST_exprp);
  return body && body->kind == AST_CRETURN ? body->child : body;
}

bool method_is_expanded(const ast *a) {
  return is_method(a, "unique unique_index shuffle map") ||
         (is_method(a, "min max") && with_clause(a));
}

void emit_in_order(expansion *x, ast *array, void (*body)(expansion *x, ast *index, void *context),
                   void *context) {
  maker *m = &x->maker;
  const type *t = make_type(m, array);
  ast *index = NULL;
  if (t->kind != TYPE_ASSOCIATIVE || t->copies || !t->key) {
    emit_each (m, index, array) {
      index->list = LIST_exprp;
      body(x, index, context);
    }
    return;
  }
  variable *key = make_temporary(m, "$key", t->key), *goes_on = make_temporary(m, "$more", m->word);
  index = make_ref(m, key);
  index->list = LIST_exprp;
  emit_set(m, goes_on,
           make_method(m, "first", m->word, make_read(make_copy(m, array)),
                       make_written(make_ref(m, key))));
  emit_loop (m) {
    emit_test(m, make_ref(m, goes_on));
    body(x, index, context);
    emit_set(m, goes_on,
             make_method(m, "next", m->word, make_read(make_copy(m, array)),
                         make_written(make_ref(m, key))));
  }
}

/* As the sources count it. */
static ast *source_index(maker *m, const ast *array, ast *index) {
  const type *t = make_type(m, array);
  return type_is_fixed_array(t)
             ? make_arithmetic(m, AST_ADD, index, make_number(m, (uint32_t)type_low(t)))
             : make_copy(m, index);
}

/* The clause of a method inside this one has its own `item`. */
static void substitute_item(expansion *x, ast *a, const char *name, ast *array, ast *index) {
  size_t length = strlen(name);
  if (a->kind == AST_LAMBDAARGREF && !strncmp(a->name, name, length) &&
      strchr(".", a->name[length]))
    make_replace(&x->maker, a,
                 a->name[length] ? source_index(&x->maker, array, index)
                                 : make_item(x, array, index));
  else
    ast_each_child (child, a)
      if (child->list != LIST_withp || strcmp(child->child ? child->child->name : "", name) != 0)
        substitute_item(x, child, name, array, index);
}

ast *make_applied(expansion *x, const ast *call, ast *array, ast *index) {
  if (!with_clause(call))
    return make_item(x, array, index);
  const ast *item = ast_child(ast_child(call, LIST_withp), LIST_valueArgRefp);
  ast *applied = make_copy(&x->maker, with_clause(call));
  substitute_item(x, applied, item ? item->name : "item", array, index);
  return applied;
}

static void emit_push(maker *m, variable *queue, ast *value) {
  emit_call(m, make_method(m, "push_back", NULL, make_written(make_ref(m, queue)), value));
}

static void emit_found(expansion *x, const locating *w, ast *index) {
  maker *m = &x->maker;
  emit_push(m, w->result,
            strstr(w->call->name, "index") ? source_index(m, w->array, index)
                                           : make_item(x, w->array, index));
}

static ast *make_less(maker *m, ast *a, ast *b) {
  const type *t = make_type(m, a);
  return make_compare(m,
                      t->kind == TYPE_STRING ? AST_LTN
                      : t->kind == TYPE_REAL ? AST_LTD
                      : t->is_signed         ? AST_LTS
                                             : AST_LT,
                      a, b);
}

static void emit_extreme(expansion *x, const locating *w, ast *index, ast *key) {
  maker *m = &x->maker;
  ast *better = is_method(w->call, "min") ? make_less(m, key, make_ref(m, w->keys))
                                          : make_less(m, make_ref(m, w->keys), key);
  emit_if (m,
           make_compare(m, AST_LOGOR, make_not(m, make_size(m, make_ref(m, w->result))), better)) {
    emit_set(m, w->keys, key);
    emit_reset(m, make_ref(m, w->result));
    emit_found(x, w, index);
  }
}

static void emit_located(expansion *x, ast *index, void *context) {
  maker *m = &x->maker;
  const locating *w = context;
  ast *key = emit_kept(m, "$item", make_applied(x, w->call, w->array, index));
  key->list = LIST_exprp;
  if (is_method(w->call, "map")) {
    emit_push(m, w->result, key);
  } else if (is_method(w->call, "min max")) {
    emit_extreme(x, w, index, key);
  } else if (method_begins(w->call, "unique")) {
    emit_if (m, make_not(m, make_method(m, "inside", m->bit, make_ref(m, w->keys), key))) {
      emit_push(m, w->keys, key);
      emit_found(x, w, index);
    }
  } else {
    emit_if (m, key) {
      if (strstr(w->call->name, "last"))
        emit_reset(m, make_ref(m, w->result));
      emit_if (m, strstr(w->call->name, "first") ? make_not(m, make_size(m, make_ref(m, w->result)))
                                                 : make_number(m, 1))
        emit_found(x, w, index);
    }
  }
}

ast_kind reduction_operator(const ast *call) {
  return is_method(call, "r_sum")       ? AST_ADD
         : is_method(call, "r_product") ? AST_MUL
         : is_method(call, "r_and")     ? AST_AND
         : is_method(call, "r_xor")     ? AST_XOR
                                        : AST_OR;
}

ast *make_term(expansion *x, const ast *call, ast *array, ast *index) {
  maker *m = &x->maker;
  ast *term = make_applied(x, call, array, index), *sought = ast_child(call, LIST_pinsp);
  if (!sought)
    return term;
  const type *t = make_type(m, term), *other = make_type(m, sought);
  if (type_is_fixed_array(t) || type_is_container(t))
    return make_method(m, "inside", m->bit, term, sought);
  if (t->kind == TYPE_BITS && t->is_signed && other->is_signed && t->width < other->width)
    term = make_operator(m, AST_EXTENDS, other, term, NULL);
  return make_compare(m,
                      t->kind == TYPE_STRING ? AST_EQN
                      : t->kind == TYPE_REAL ? AST_EQD
                                             : AST_EQ,
                      term, sought);
}

static void emit_reduced(expansion *x, ast *index, void *context) {
  maker *m = &x->maker;
  const locating *w = context;
  ast *term = emit_kept(m, "$item", make_term(x, w->call, w->array, index));
  term->list = LIST_exprp;
  emit_if (m, make_ref(m, w->has_any))
    emit_set(m, w->result,
             make_operator(m, reduction_operator(w->call), w->result->type, make_ref(m, w->result),
                           term));
  emit_else (m)
    emit_set(m, w->result, term);
  emit_set(m, w->has_any, make_number(m, 1));
}

static void emit_shuffled(expansion *x, ast *array) {
  maker *m = &x->maker;
  ast *index = NULL;
  emit_each (m, index, array) {
    index->list = LIST_exprp;
    ast *other = emit_kept(m, "$other",
                           make_operator(m, AST_URANDOMRANGE, m->word, index, make_number(m, 0)));
    ast *kept = emit_kept(m, "$item", make_element(m, array, index));
    emit_assign(m, make_element(m, array, index), make_element(m, array, make_copy(m, other)));
    emit_assign(m, make_element(m, array, other), kept);
  }
}

/* A fixed array is sorted as a queue. */
static void emit_reordered(expansion *x, ast *call, ast *array) {
  maker *m = &x->maker;
  ast *queue =
      make_ref(m, make_temporary(m, "$ordered",
                                 type_add_queue(&x->l->types, type_item(make_type(m, array)))));
  queue->list = LIST_exprp;
  emit_assign(m, queue, array);
  make_replace(m, ast_child(call, LIST_fromp), make_written(make_copy(m, queue)));
  emit_call(m, make_copy(m, call));
  emit_assign(m, array, queue);
}

static bool has_statements(const ast *a) {
  return a->kind == AST_EXPRSTMT ||
         (a->kind == AST_CMETHODHARD && !container_is_element(a) && !is_method(a, "size"));
}

static bool needs_loop(expansion *x, const ast *a) {
  const type *t = make_type(&x->maker, ast_child(a, LIST_fromp));
  bool reduces = method_reduction(a->name) != OP_COUNT;
  if (method_is_expanded(a) || (type_is_fixed_array(t) && is_method(a, "sort rsort reverse")))
    return true;
  if (!reduces && !method_begins(a, "find") && !is_method(a, "min max"))
    return false;
  if (t->kind == TYPE_ARRAY && reduces && !with_clause(a) && t->element->kind == TYPE_BITS)
    return false;
  return t->kind != TYPE_QUEUE || t->copies || t->has_boxes ||
         (with_clause(a) && ast_any(with_clause(a), has_statements));
}

void expand_method(expansion *x, ast *a) {
  maker *m = &x->maker;
  if (!ast_child(a, LIST_fromp) || !needs_loop(x, a))
    return;
  ast *call = make_open(m, a);
  locating w = {call, .array = emit_placed(x, ast_child(call, LIST_fromp))};
  const type *t = make_type(m, call);
  if (is_method(call, "shuffle sort rsort reverse")) {
    if (is_method(call, "shuffle"))
      emit_shuffled(x, w.array);
    else
      emit_reordered(x, call, w.array);
    make_close(m, a, make_number(m, 0));
    return;
  }
  const type *key =
      with_clause(call) ? make_type(m, with_clause(call)) : type_item(make_type(m, w.array));
  w.result = make_temporary(m, "$found", t);
  emit_reset(m, make_ref(m, w.result));
  if (method_reduction(call->name) != OP_COUNT) {
    w.has_any = make_temporary(m, "$any", m->bit);
    emit_reset(m, make_ref(m, w.has_any));
    emit_in_order(x, w.array, emit_reduced, &w);
  } else {
    w.keys = make_temporary(
        m, "$keys", method_begins(call, "unique") ? type_add_queue(&x->l->types, key) : key);
    emit_reset(m, make_ref(m, w.keys));
    emit_in_order(x, w.array, emit_located, &w);
  }
  make_close(m, a, make_ref(m, w.result));
}
