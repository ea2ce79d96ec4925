/* Walks the inlined program: expands what the lowering lacks, and follows the handles. */
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/constraint/randomize.h"
#include "sim/frontend/covergroup/covergroup.h"
#include "sim/frontend/objects/homes.h"
#include "sim/frontend/process/thread.h"

static const type *type_at(expansion *x, const ast *a) {
  return make_type(&x->maker, a);
}

static shape_id merge(expansion *x, shape_id a, shape_id b) {
  return shape_merge(&x->shapes, a, b);
}

static shape_id part_of(expansion *x, shape_id whole, const char *name) {
  return shape_of_part(&x->shapes, whole, name);
}

shape_id shape_of_variable(expansion *x, variable *v) {
  if (v && v->type->has_handles && !v->shape)
    v->shape = shape_add(&x->shapes);
  return v ? v->shape : NO_SHAPE;
}

static bool is_size(const ast *a) {
  return is_method(a, "size");
}

static bool is_randomize(const ast *a) {
  return mark_is(a, MARK_RANDOMIZE " " MARK_STD_RANDOMIZE);
}

static bool is_long_loop(const ast *loop) {
  return loop->child && !ast_contains(loop, AST_ASSIGNDLY) &&
         ((loop->child->kind == AST_LOOPTEST && !ast_has(loop->child, FLAG_EXPANDED) &&
           ast_any(loop->child, is_size)) ||
          ast_any(loop, is_randomize));
}

void visit_children(expansion *x, ast *a) {
  const ast *before = NULL;
  ast_each_child (child, a) {
    position outer = x->position;
    if (child->kind == AST_LOOP) {
      if (!thread_suspends(child) && is_long_loop(child))
        ast_set(child, FLAG_LONG, true);
      uint64_t passes = (uint64_t)outer.passes * count_passes(x, child, before);
      x->position.passes = passes < MANY_PASSES ? (uint32_t)passes : MANY_PASSES;
    }
    x->position.forks += child->list == LIST_forksp;
    visit(x, child);
    x->position = outer;
    before = child->kind == AST_VAR || child->kind == AST_COMMENT ? before : child;
  }
}

/* What an instance of an interface declares is what the member holds. */
static void grow_interface_member(expansion *x, task *t) {
  shape_id result = *(shape_id *)t->data;
  for (uint32_t i = 0; i < array_count(shape_find(&x->shapes, t->shape)->instances); i++) {
    variable *v =
        instance_variable(x->l, &x->classes, shape_find(&x->shapes, t->shape)->instances[i],
                          tree_follow(x->l->tree, t->node, FIELD_varp));
    uint32_t inner = v ? instance_named(x->l, &x->classes, v) : 0;
    if (inner)
      shape_add_instance(&x->shapes, result, inner);
    else
      merge(x, result, shape_of_variable(x, v));
  }
}

static shape_id visit_member(expansion *x, ast *a) {
  ast *from = ast_child(a, LIST_fromp);
  const ast *declaration = tree_follow(x->l->tree, a, FIELD_varp);
  if (!from || !declaration)
    return NO_SHAPE; /* a damaged tree, which the lowering refuses */
  if (declaration == x->contents && ast_has(a, FLAG_WRITTEN))
    expand_box(x, from);
  a->shape = visit(x, from) ?: shape_add(&x->shapes);
  if (type_at(x, from)->handle != HANDLE_INTERFACE) {
    const type *t = type_at(x, declaration == x->contents ? a : declaration);
    shape_id result = shape_member(&x->shapes, a->shape, declaration, t)->shape;
    return t->has_handles ? result : NO_SHAPE;
  }
  shape_id result = type_at(x, a)->has_handles ? shape_add(&x->shapes) : NO_SHAPE;
  if (result)
    expansion_add_task(x, PHASE_GROW, grow_interface_member, a, a->shape,
                       arena_copy(&x->l->arena, &result, sizeof result));
  return result;
}

/* A selection or a method. */
static shape_id visit_part(expansion *x, ast *a) {
  ast *from = ast_child(a, LIST_fromp);
  shape_id whole = visit(x, from), outer = x->item;
  bool takes_key = type_at(x, from)->kind == TYPE_ASSOCIATIVE;
  x->item = part_of(x, whole, PART_ELEMENT);
  for (ast *child = a->child; child; child = child->next) {
    shape_id operand = child == from ? NO_SHAPE : visit(x, child);
    if (operand && child->list != LIST_withp)
      merge(x, operand,
            is_method(a, "renew_copy") ? whole
            : takes_key                ? part_of(x, whole, PART_KEY)
                                       : x->item);
  }
  shape_id element = x->item;
  x->item = outer;
  if (!type_at(x, a)->has_handles)
    return NO_SHAPE;
  if (a->kind == AST_STRUCTSEL || is_method(a, METHOD_KEY_AT))
    return part_of(x, whole, a->kind == AST_STRUCTSEL ? a->name : PART_KEY);
  return a->kind == AST_ARRAYSEL || container_is_element(a) || method_begins(a, "pop_") ? element
                                                                                        : whole;
}

/* The part of a pattern's or a concatenation's value that this child gives; NULL for all of it. */
static const char *part_given(expansion *x, const ast *a, const ast *child) {
  switch (a->kind) {
  case AST_CONSQUEUE:
  case AST_CONSDYNARRAY:
    return ast_has(a, child->list == LIST_lhsp ? FLAG_lhsIsValue : FLAG_rhsIsValue) ? PART_ELEMENT
                                                                                    : NULL;
  case AST_INITARRAY: {
    const type *given = type_at(x, child->kind == AST_INITITEM ? child->child : child);
    const type *item = type_item(type_at(x, a));
    return item && type_leaf_count(given) > type_leaf_count(item) ? NULL : PART_ELEMENT;
  }
  case AST_CONSPACKUORSTRUCT: {
    const ast *member = tree_node(x->l->tree, child->type_id);
    return member ? member->name : NULL;
  }
  default:
    return child->list == LIST_keyp ? PART_KEY : child->list == LIST_lhsp ? NULL : PART_ELEMENT;
  }
}

static shape_id visit_pattern(expansion *x, ast *a) {
  shape_id whole = type_at(x, a)->has_handles ? shape_add(&x->shapes) : NO_SHAPE;
  ast_each_child (child, a) {
    const char *name = part_given(x, a, child);
    shape_id given = visit(x, child);
    if (given)
      merge(x, given, name ? part_of(x, whole, name) : whole);
  }
  return whole;
}

/* Makes one shape of the operands in these lists. */
static shape_id visit_operands(expansion *x, ast *a, ast_list first, ast_list second) {
  shape_id all = NO_SHAPE;
  ast_each_child (child, a) {
    shape_id operand = visit(x, child);
    if (child->list == first || child->list == second)
      all = merge(x, all, operand);
  }
  return all;
}

/* A collector cannot see the values that wait in the lowering's own variables. */
static void pin_shape(expansion *x, shape_id id, const type *t) {
  if (!id || !t->has_handles)
    return;
  shape_find(&x->shapes, id)->is_pinned |= t->handle != HANDLE_NONE;
  if (type_item(t))
    pin_shape(x, part_of(x, id, PART_ELEMENT), type_item(t));
  for (uint32_t i = 0; t->kind == TYPE_STRUCT && i < t->count; i++)
    pin_shape(x, part_of(x, id, t->members[i].name), t->members[i].type);
}

static void expand(expansion *x, ast *a) {
  switch (a->kind) {
  case AST_STMTEXPR:
    if (a->child && (a->child->kind == AST_CCALL || a->child->kind == AST_CMETHODCALL ||
                     a->child->kind == AST_CNEW))
      expand_call(x, a);
    break;
  case AST_VARREF:
    static_move(x, a, x->position.home);
    break;
  case AST_CNEW:
    if (!covergroup_expand_new(x, a))
      expand_new(x, a);
    break;
  case AST_NEWCOPY:
    expand_copy(x, a);
    break;
  case AST_CASTDYNAMIC:
    expand_cast(x, a);
    break;
  case AST_ASSIGN:
  case AST_ASSIGNDLY:
    expand_assignment(x, a);
    if (a->kind == AST_ASSIGNDLY && !ast_child(a, LIST_timingControlp) &&
        type_at(x, ast_child(a, LIST_lhsp))->has_handles)
      collectors_note_pending(x, a);
    break;
  case AST_EQ ... AST_NEQCASE:
    expand_comparison(x, a);
    break;
  case AST_LT ... AST_GTES:
    if (ast_any_child(side, a, type_at(x, side)->handle))
      lowering_refuse(x->l, a, "a comparison of a handle with a number");
    break;
  case AST_CMETHODHARD:
    expand_method(x, a);
    break;
  case AST_TOSTRINGN:
    expand_text(x, a);
    break;
  case AST_EVENTCONTROL:
    expand_event_control(x, a);
    break;
  case AST_WAIT:
    expand_wait(x, a);
    break;
  case AST_CEXPRUSER:
  case AST_CSTMTUSER:
    if (*mark_text(a))
      randomize_expand(x, a);
    break;
  default:
    break;
  }
  expand_operands(x, a);
}

/* Verilator's own use of `process`, for `disable`, is lowered as it stands. */
static bool is_left_alone(expansion *x, const ast *a) {
  return a->kind == AST_STMTEXPR && a->child && is_disable(x->l, a->child);
}

static shape_id visit_kind(expansion *x, ast *a) {
  switch (a->kind) {
  case AST_VARREF:
    return shape_of_variable(x, variable_named(x->l, a));
  case AST_CONST: {
    uint64_t instance = 0;
    if (type_at(x, a)->handle != HANDLE_INTERFACE || !constant_as_u64(x->l, a, &instance) ||
        !instance)
      return NO_SHAPE;
    shape_id id = shape_add(&x->shapes);
    shape_add_instance(&x->shapes, id, (uint32_t)instance);
    return id;
  }
  case AST_CNEW:
    return a->shape;
  case AST_LAMBDAARGREF:
    return type_at(x, a)->has_handles ? x->item : NO_SHAPE;
  case AST_MEMBERSEL:
    return visit_member(x, a);
  case AST_ARRAYSEL ... AST_WILDCARDSEL:
  case AST_CMETHODHARD:
    return visit_part(x, a);
  case AST_INITARRAY:
  case AST_CONSPACKUORSTRUCT:
  case AST_CONSQUEUE ... AST_SETWILDCARD:
    return visit_pattern(x, a);
  case AST_INITITEM:
    return visit_operands(x, a, LIST_valuep, LIST_valuep);
  case AST_COND:
    return visit_operands(x, a, LIST_thenp, LIST_elsep);
  case AST_SAMPLED: {
    shape_id sampled = visit_operands(x, a, LIST_exprp, LIST_fromp);
    pin_shape(x, sampled, type_at(x, a));
    return sampled;
  }
  case AST_CVTUNPACKEDTOQUEUE:
    return visit_operands(x, a, LIST_exprp, LIST_fromp);
  case AST_CCAST:
  case AST_CONSPACKMEMBER:
    return visit_operands(x, a, LIST_lhsp, LIST_rhsp);
  case AST_ASSIGN ... AST_ASSIGNCONT:
  case AST_EQ ... AST_NEQWILD: {
    shape_id both_sides = visit_operands(x, a, LIST_lhsp, LIST_rhsp);
    if (ast_child(a, LIST_timingControlp))
      pin_shape(x, both_sides, type_at(x, ast_child(a, LIST_lhsp)));
    return NO_SHAPE;
  }
  default:
    break;
  }
  visit_children(x, a);
  if (a->kind == AST_EXPRSTMT)
    return visit(x, ast_child(a, LIST_resultp));
  shape_id compared =
      a->kind == AST_CASE && type_at(x, a->child)->has_handles ? visit(x, a->child) : NO_SHAPE;
  ast_each (item, compared ? a : NULL, LIST_itemsp)
    ast_each (value, item, LIST_condsp)
      merge(x, compared, visit(x, value));
  return NO_SHAPE;
}

shape_id visit(expansion *x, ast *a) {
  if (!a || a->kind == AST_VAR || is_left_alone(x, a) || a->kind == AST_RECURSIVE ||
      (a->kind == AST_BEGIN && ast_has(a, FLAG_EXPANDED)))
    return NO_SHAPE;
  x->maker.locals = inlined_locals(x);
  while (!ast_has(a, FLAG_EXPANDED)) {
    x->maker.at = a;
    ast_set(a, FLAG_EXPANDED, a->kind != AST_BEGIN);
    expand(x, a);
    if (a->kind == AST_BEGIN)
      break;
  }
  shape_id result = a->kind == AST_BEGIN && ast_has(a, FLAG_EXPANDED) ? NO_SHAPE : visit_kind(x, a);
  ast_set(a, FLAG_EXPANDED, true);
  return result;
}
