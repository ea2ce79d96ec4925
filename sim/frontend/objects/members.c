/* Turns `new` into the choice of a slot, and each member into an element of its array. */
#include "sim/frontend/objects/pool.h"

static const shape_part *find_member(expansion *x, shape_id id, const ast *declaration) {
  array_each (part, shape_find(&x->shapes, id)->parts)
    if (part->declaration == declaration)
      return part;
  return NULL;
}

static void resolve_member(expansion *x, ast *a) {
  maker *m = &x->maker;
  const shape *s = shape_find(&x->shapes, a->shape);
  const shape_part *member = find_member(x, a->shape, tree_follow(m->tree, a, FIELD_varp));
  bool is_written = ast_has(a, FLAG_WRITTEN);
  m->at = a;
  if (!member)
    return;
  if (!member->storage) { /* the class of objects that all have one */
    make_replace(m, a, make_number(m, s->classes ? s->classes[0]->tag : 0));
    return;
  }
  ast *element = make_stored_member(x, s->pool, member, make_take(a, LIST_fromp));
  make_replace(m, a, is_written ? make_written(element) : element);
}

/* A slot that has been used before holds anything. */
static bool needs_reset(expansion *x, const pool *p, const allocation *made,
                        const shape_part *member) {
  const class_info *owner = class_of(&x->classes, member->declaration);
  if (owner &&
      (!made->of || !class_derives(made->of, owner) || ast_has(member->declaration, FLAG_noCReset)))
    return false;
  return p->kind == SLOT_FROM_ZERO || member->type->has_defaults;
}

static void resolve_new(expansion *x, ast *a) {
  maker *m = &x->maker;
  const shape *s = shape_find(&x->shapes, a->shape);
  allocation *made = &x->shapes.allocations[a->variable_id];
  make_open(m, a);
  ast *handle = emit_slot_taken(x, s->pool, made);
  handle->list = LIST_exprp;
  ast_set(handle, FLAG_THIS, true);
  array_each (member, s->parts) {
    ast *element = member->storage ? make_stored_member(x, s->pool, member, handle) : NULL;
    if (element && member->declaration == x->tag)
      emit_assign(m, element, make_number(m, made->of ? made->of->tag : 0));
    else if (element && needs_reset(x, s->pool, made, member))
      emit_cleared(x, element);
  }
  make_close(m, a, handle);
}

static bool is_tag_assignment(expansion *x, const ast *a) {
  const ast *target = a->kind == AST_ASSIGN ? ast_child(a, LIST_lhsp) : NULL;
  return target && target->kind == AST_MEMBERSEL &&
         tree_follow(x->l->tree, target, FIELD_varp) == x->tag &&
         !find_member(x, target->shape, x->tag)->storage;
}

void members_resolve(expansion *x, ast *a) {
  if (is_tag_assignment(x, a))
    make_displace(&x->maker, a, AST_COMMENT);
  ast_each_child (child, a)
    members_resolve(x, child);
  if (a->kind == AST_MEMBERSEL && a->shape)
    resolve_member(x, a);
  else if (a->kind == AST_CNEW && a->shape)
    resolve_new(x, a);
}
