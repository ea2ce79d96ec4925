#include "sim/frontend/objects/pool.h"

enum { USUAL_SLOTS = 2048 };

static variable *add_variable(expansion *x, const pool *p, const char *role, const type *t) {
  return make_variable(&x->maker, arena_printf(&x->l->arena, "%s%s", p->name, role), t);
}

static variable *add_array(expansion *x, const pool *p, const char *role, const type *t,
                           uint32_t count) {
  type array = *type_add_array(&x->l->types, t, count);
  array.has_defaults = false; /* each `new` gives them */
  variable *v = add_variable(x, p, role, type_add(&x->l->types, array));
  v->usage.whole = p->kind == SLOT_FROM_ZERO;
  return v;
}

static void add_bookkeeping(expansion *x, pool *p) {
  const type *word = x->maker.word;
  p->room = room_find(x->l, ROOM_OBJECTS, p->name, USUAL_SLOTS);
  p->kind = SLOT_FROM_ZERO;
  p->slots = ((uint32_t)p->room.size + ROW_SLOTS - 1) / ROW_SLOTS * ROW_SLOTS;
  p->used = add_variable(x, p, "$used", word);
  p->row = add_variable(x, p, "$row", word);
  p->free = add_variable(x, p, "$free", word);
  p->listed = add_variable(x, p, "$listed", word);
  p->reached = add_variable(x, p, "$reached", word);
  p->height = add_variable(x, p, "$height", word);
  p->rows = add_array(x, p, "$rows", word, p->slots / ROW_SLOTS);
  p->frees = add_array(x, p, "$frees", word, p->slots / ROW_SLOTS);
  p->marks = add_array(x, p, "$marks", word, p->slots / ROW_SLOTS);
  p->stack = add_array(x, p, "$stack", word, p->slots);
  p->rows->is_template = p->frees->is_template = p->marks->is_template = p->stack->is_template =
      true;
}

static void add_pool(expansion *x, shape *s) {
  pool *p = s->pool = arena_new(&x->l->arena, pool, 1);
  p->shape = (shape_id)(s - x->shapes.shapes);
  p->name = s->classes ? s->classes[0]->name : "nested";
  x->maker.at = s->classes ? s->classes[0]->node : x->l->tree->root;
  uint64_t total = 0;
  array_each (index, s->allocations) {
    allocation *made = &x->shapes.allocations[*index];
    made->passes = inlined_recurses(made->call) ? MANY_PASSES : made->passes;
    made->first = (uint32_t)total + 1;
    total += made->passes;
  }
  bool is_box = s->parts && s->parts->declaration == x->contents;
  p->slots = (uint32_t)total ?: 1;
  p->kind = total > 1 ? SLOT_FROM_ONE : SLOT_ONLY;
  if (total >= USUAL_SLOTS || (is_box && total))
    add_bookkeeping(x, p);
  array_each (part, s->parts) {
    if (part->declaration == x->tag && arrlen(s->classes) < 2)
      continue;
    part->storage =
        add_array(x, p, arena_printf(&x->l->arena, ".%s", part->name), part->type, p->slots);
    part->storage->shape = part->type->has_handles ? part->shape : NO_SHAPE;
    part->storage->is_member = true;
  }
  arrput(x->pools, p);
}

void pools_add(expansion *x) {
  array_each (s, x->shapes.shapes)
    if (s->allocations || (s->parts && s->parts->declaration))
      add_pool(x, s);
}

ast *make_stored_member(expansion *x, const pool *p, const shape_part *member, ast *handle) {
  maker *m = &x->maker;
  ast *slot = make_node(m, AST_SLOT, make_vector_type(m, width_for(p->slots - 1)));
  slot->variable_id = p->kind;
  ast_set(slot, FLAG_THIS, ast_has(handle, FLAG_THIS) || member->declaration == x->contents);
  make_add(m, slot, LIST_exprp, handle);
  bool is_idle = p->kind == SLOT_ONLY && ast_has(handle, FLAG_THIS);
  return make_element(m, make_ref(m, member->storage), is_idle ? make_number(m, 0) : slot);
}

static void emit_next_row(expansion *x, const pool *p) {
  maker *m = &x->maker;
  emit_if (m, make_ref(m, p->listed)) {
    emit_add(m, p->listed, -1);
    emit_set(m, p->row, make_element(m, make_ref(m, p->rows), make_ref(m, p->listed)));
    emit_set(m, p->free, make_element(m, make_ref(m, p->frees), make_ref(m, p->listed)));
  }
  emit_else (m) {
    emit_demand_room(
        m, make_compare(m, AST_LT, make_ref(m, p->reached), make_number(m, p->slots / ROW_SLOTS)),
        p->room);
    emit_set(m, p->row, make_ref(m, p->reached));
    emit_set(m, p->free,
             make_choice(m, make_ref(m, p->reached), make_number(m, UINT32_MAX),
                         make_number(m, UINT32_MAX - 1)));
    emit_add(m, p->reached, 1);
  }
}

static ast *emit_from_pool(expansion *x, const pool *p) {
  maker *m = &x->maker;
  emit_if (m, make_not(m, make_ref(m, p->free)))
    emit_next_row(x, p);
  ast *below =
      emit_kept(m, "$below", make_arithmetic(m, AST_SUB, make_ref(m, p->free), make_number(m, 1)));
  ast *taken = make_arithmetic(m, AST_AND, make_copy(m, below),
                               make_arithmetic(m, AST_NOT, make_ref(m, p->free), NULL));
  ast *handle = emit_kept(
      m, "$slot",
      make_arithmetic(m, AST_OR,
                      make_arithmetic(m, AST_SHIFTL, make_ref(m, p->row), make_number(m, ROW_BITS)),
                      make_arithmetic(m, AST_COUNTONES, taken, NULL)));
  emit_set(m, p->free, make_arithmetic(m, AST_AND, make_ref(m, p->free), below));
  emit_add(m, p->used, 1);
  return handle;
}

ast *emit_slot_taken(expansion *x, const pool *p, allocation *made) {
  maker *m = &x->maker;
  if (p->kind == SLOT_FROM_ZERO)
    return emit_from_pool(x, p);
  if (made->passes == 1)
    return make_number(m, made->first);
  made->count = made->count ?: add_variable(x, p, "$made", m->word);
  emit_demand(m, make_compare(m, AST_LT, make_ref(m, made->count), make_number(m, made->passes)),
              "this loop runs more often than its bounds say");
  emit_add(m, made->count, 1);
  return make_arithmetic(m, AST_ADD, make_ref(m, made->count), make_number(m, made->first - 1));
}
