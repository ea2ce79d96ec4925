/* The two ways through a problem: by its variables, and by its constraints. */
#include "sim/frontend/constraint/problem.h"

/* How deep objects that refer to their own kind are followed. */
enum { USUAL_NESTING = 4 };

typedef struct {
  part_body *body; /* NULL if the walk is for the constraints */
} walker;

static void walk_part(problem *p, ast *part, walker *w);
static void walk_object(problem *p, walker *w);

static void walk_element(problem *p, ast *element, const array_loop *loop, void *context) {
  (void)loop;
  walk_part(p, element, context);
}

static void walk_handle(problem *p, ast *handle, const path *at, walker *w) {
  maker *m = p->m;
  shape *own = shape_find(&p->x->shapes, at->shape);
  if (!own->classes)
    return;
  room nesting = room_find(p->x->l, ROOM_CALLS, "randomize", USUAL_NESTING);
  uint32_t depth = 0;
  for (const object_scope *s = p->scope; s; s = s->outer)
    depth += s->handle && shape_find(&p->x->shapes, s->path.shape) == own;
  if (depth >= nesting.size) {
    emit_demand_room(m, make_not(m, handle), nesting);
    return;
  }
  object_scope inner = {p->scope, emit_kept(m, "$object", handle), .path = *at};
  inner.handle->list = LIST_exprp;
  ast_set(inner.handle, FLAG_THIS, true);
  ast *is_off = at->declaration && !p->only
                    ? make_member_is_off(p->x, at->owner, at->owner_shape, at->declaration)
                    : NULL;
  p->scope = &inner;
  /* One that is switched off is state. */
  emit_if (m,
           is_off ? make_compare(m, AST_LOGAND, inner.handle, make_not(m, is_off)) : inner.handle)
    walk_object(p, w);
  p->scope = inner.outer;
}

static void walk_part(problem *p, ast *part, walker *w) {
  const type *t = make_type(p->m, part);
  path at;
  part->list = LIST_exprp;
  if ((!w->body && !t->has_handles) || !path_find(p, part, &at) ||
      (w->body && !w->body(p, part, &at)))
    return;
  if (t->handle == HANDLE_OBJECT)
    walk_handle(p, part, &at, w);
  else if (is_array(t) && (p->purpose == WALK_OUTCOME || !path_is_free(p, part, &at)))
    emit_elements(p, part, walk_element, w);
  for (uint32_t i = 0; t->kind == TYPE_STRUCT && i < t->count; i++)
    walk_part(p, make_contents(p->x, make_field(p->m, part, &t->members[i])), w);
}

static variable *static_variable(lowering *l, const ast *declaration) {
  array_each (v, l->variables)
    if ((*v)->declaration == declaration)
      return *v;
  return NULL;
}

static void walk_members(problem *p, const class_info *c, walker *w) {
  if (c->parent)
    walk_members(p, c->parent, w);
  array_each (member, c->members)
    if (member_is_random(p, *member))
      walk_part(p, make_member(p->x, p->scope->handle, *member), w);
  array_each (member, c->statics)
    if (member_is_random(p, *member) && static_variable(p->x->l, *member))
      walk_part(p, make_ref(p->m, static_variable(p->x->l, *member)), w);
}

static void walk_block(problem *p, ast *function) {
  maker *m = p->m;
  ast *is_off = make_constraint_is_off(p->x, p->scope->handle, p->scope->path.shape, function);
  ast *body = make_body(p->x, function, p->scope->handle);
  p->block = method_name(function) + strlen(MARK_CONSTRAINT);
  emit_if (m, is_off ? make_not(m, is_off) : make_number(m, 1))
    ast_each_child (s, body)
      if (s->kind != AST_COMMENT && s->kind != AST_COVERINC)
        emit_constraint(p, s->kind == AST_STMTEXPR ? s->child : s, NULL);
  p->block = NULL;
}

/* A later soft constraint outranks an earlier one, so those of a parent come first. */
static void walk_blocks(problem *p, const class_info *exact, const class_info *c) {
  if (c->parent)
    walk_blocks(p, exact, c->parent);
  for (uint32_t i = 0; i < array_count(c->methods); i++) {
    class_method method = c->methods[i];
    if (starts_with(method.name, MARK_CONSTRAINT) &&
        class_find_method(exact, method.name) == method.function)
      walk_block(p, method.function);
  }
}

static void walk_object(problem *p, walker *w) {
  maker *m = p->m;
  const object_scope *s = p->scope;
  const class_info *declared = class_of(&p->x->classes, make_type(m, s->handle)->definition);
  uint32_t count = array_count(shape_find(&p->x->shapes, s->path.shape)->classes);
  for (uint32_t i = 0; i < count; i++) {
    const class_info *c = shape_find(&p->x->shapes, s->path.shape)->classes[i];
    if (declared && !class_derives(c, declared))
      continue;
    emit_if (m, count > 1 ? make_is_of(p->x, s->handle, c) : make_number(m, 1)) {
      walk_members(p, c, w);
      const ast *home = p->x->position.home;
      p->x->position.home = c->home ?: home;
      if (!w->body)
        walk_blocks(p, c, c);
      p->x->position.home = home;
    }
  }
}

static void walk_top(problem *p, walker *w) {
  p->scope = &p->top;
  if (p->top.handle)
    walk_object(p, w);
  else if (p->only)
    mark_each (listed, p->only)
      walk_part(p, make_copy(p->m, listed), w);
}

void walk_variables(problem *p, part_body *body) {
  p->size_count = 0;
  walk_top(p, &(walker){body});
}

void walk_constraints(problem *p) {
  p->prelude_count = 0;
  walk_top(p, &(walker){NULL});
  p->block = "with";
  if (p->inline_block)
    emit_constraint(p, p->inline_block, NULL);
  p->block = NULL;
}
