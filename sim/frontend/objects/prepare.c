/* Brings the tree into the form that the other steps expect. Every use of a member is a MEMBERSEL
 * that says whether it reads or writes, and every box that is used as a container is opened. */
#include "sim/base/text.h"
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/constraint/marks.h"
#include "sim/frontend/objects/expansion.h"
#include "sim/frontend/objects/homes.h"

ast *make_member(expansion *x, ast *handle, const ast *declaration) {
  maker *m = &x->maker;
  ast *a = make_node(m, AST_MEMBERSEL, make_type(m, declaration));
  a->name = declaration->name;
  tree_link(m->tree, a, FIELD_varp, declaration);
  make_read(make_add(m, a, LIST_fromp, handle));
  return make_read(a);
}

ast *make_this(expansion *x) {
  static const type handle = {.kind = TYPE_BITS,
                              .width = HANDLE_WIDTH,
                              .two_state = true,
                              .handle = HANDLE_OBJECT,
                              .has_handles = true};
  return make_node(&x->maker, AST_THISREF, type_add(&x->l->types, handle));
}

static ast *open_box(expansion *x, ast *box) {
  bool written = ast_has(make_root(box), FLAG_WRITTEN) &&
                 (ast_is_selection(box) || container_is_element(box) || box->kind == AST_MEMBERSEL);
  ast *a = make_node(&x->maker, AST_MEMBERSEL, make_type(&x->maker, box)->inner);
  a->name = x->contents->name;
  tree_link(x->maker.tree, a, FIELD_varp, x->contents);
  box = make_add(&x->maker, a, LIST_fromp, box);
  if (!written)
    return make_read(a);
  make_read(box);
  return make_written(a);
}

ast *make_contents(expansion *x, ast *a) {
  const type *t = make_type(&x->maker, a);
  return t->handle == HANDLE_BOX && t->has_boxes ? open_box(x, a) : a;
}

ast *make_item(expansion *x, ast *from, ast *index) {
  return make_contents(x, make_element(&x->maker, from, index));
}

static void open_in_place(expansion *x, ast *a) {
  x->maker.at = a;
  make_replace(&x->maker, a, open_box(x, make_displace(&x->maker, a, AST_BEGIN)));
}

/* The tree gives a part that is a box the type of its contents. */
static const type *stored_type(expansion *x, const ast *a) {
  const type *from = make_type(&x->maker, ast_child(a, LIST_fromp));
  if (a->kind == AST_STRUCTSEL)
    return type_find_member(from, a->name) ? type_find_member(from, a->name)->type : NULL;
  return a->kind == AST_ARRAYSEL || container_is_element(a) || method_begins(a, "pop_")
             ? type_item(from)
             : NULL;
}

/* Verilator's own events, such as a clocking block's, are never assigned. */
static bool is_own_event(expansion *x, const ast *a, const ast *declaration) {
  const type *t = make_type(&x->maker, a);
  return t->handle == HANDLE_BOX && !t->has_boxes &&
         ast_text_is(declaration, FIELD_varType, "MODULETEMP");
}

static void prepare_reference(expansion *x, ast *a) {
  variable *v = variable_named(x->l, a);
  if (!v || strstr(v->name, "__VprocessQueue_"))
    return;
  uint32_t instance = instance_named(x->l, &x->classes, v);
  if (is_own_event(x, a, v->declaration)) {
    v->type = x->event;
    a->type_id = x->event->id;
  } else if (instance) {
    make_replace(&x->maker, a, make_constant(&x->maker, v->type, instance));
  } else if (class_of(&x->classes, v->declaration)) {
    ast *member = make_member(x, make_this(x), v->declaration);
    make_replace(&x->maker, a, ast_has(a, FLAG_WRITTEN) ? make_written(member) : member);
  }
}

/* For `a.b.c = 1`, the tree says that `a` is written. */
static void settle_access(ast *member, bool is_target) {
  if (ast_has(member, FLAG_READ) || ast_has(member, FLAG_WRITTEN))
    return;
  ast *from = ast_child(member, LIST_fromp), *root = make_root(member);
  bool is_direct = true; /* no method between them has asked for the access */
  for (const ast *a = from; a && a != root; a = ast_child(a, LIST_fromp))
    is_direct &= a->kind != AST_CMETHODHARD || container_is_element(a);
  if (is_target || (is_direct && ast_has(root, FLAG_WRITTEN)))
    make_written(member);
  else
    make_read(member);
  make_read(from);
}

static bool changes_receiver(const ast *a) {
  return is_method(a, "clear erase insert renew renew_copy reverse sort rsort shuffle") ||
         method_begins(a, "push_") || method_begins(a, "pop_");
}

static bool is_target_of(const ast *a, const ast *child, bool is_target) {
  if (child->list == LIST_fromp)
    return changes_receiver(a) || (is_target && (ast_is_selection(a) || container_is_element(a)));
  if (a->kind == AST_CONCAT)
    return is_target;
  return (child->list == LIST_lhsp && a->kind >= AST_ASSIGN && a->kind <= AST_ASSIGNCONT) ||
         child->list == LIST_top || a->kind == AST_FIREEVENT;
}

/* The arguments of `super.new` are C++ lambdas, which return their values. */
static bool is_lambda_return(const ast *parent, const ast *a) {
  return parent->kind == AST_EXPRSTMT && a->kind == AST_CRETURN;
}

static bool is_super_new(const ast *s) {
  return s->kind == AST_STMTEXPR && s->child && s->child->kind == AST_CNEW;
}

/* The tree has the members' initialisers before the call of the parent's constructor. */
static void prepare_constructor(ast *function) {
  ast **first = &function->child;
  while (*first && (*first)->list != LIST_stmtsp)
    first = &(*first)->next;
  for (ast **link = &function->child; *link; link = &(*link)->next) {
    ast *s = *link;
    if (s->kind == AST_JUMPBLOCK && ast_any_child(inner, s, is_super_new(inner))) {
      link = &s->child;
      while (!is_super_new(*link))
        link = &(*link)->next;
      s = *link;
    }
    if (!is_super_new(s))
      continue;
    *link = s->next;
    s->next = *first;
    *first = s;
    return;
  }
}

static bool is_at(const ast *a, const ast *b) {
  return a->file == b->file && a->line == b->line;
}

/* A constructor has the initialisers once for each instance of its module. */
static void drop_repeats(expansion *x, ast *function) {
  const class_info *c = origin_of(x->l, function) ? class_of(&x->classes, function) : NULL;
  array_each (member, c ? c->members : NULL)
    ast_each (first, function, LIST_stmtsp)
      for (ast *s = is_at(first, *member) ? ast_next(first) : NULL; s; s = ast_next(s))
        if (s->kind == first->kind && is_at(s, first) && s->column == first->column)
          make_displace(&x->maker, s, AST_COMMENT);
}

static void restore_cast(ast *mark) {
  ast *target = mark->child->next;
  mark->kind = AST_CASTDYNAMIC;
  mark->child = target;
  target->list = LIST_top;
  target->next->list = LIST_fromp;
  make_written(target);
}

static void prepare_node(expansion *x, ast *a, bool is_target) {
  x->maker.at = a;
  if (mark_is(a, MARK_CAST))
    restore_cast(a);
  if (a->kind == AST_VARREF)
    prepare_reference(x, a);
  if (a->kind == AST_MEMBERSEL) {
    settle_access(a, is_target);
    if (is_own_event(x, a, tree_follow(x->l->tree, a, FIELD_varp)))
      a->type_id = x->event->id;
  }
  if (ast_has(a, FLAG_isConstructor)) {
    prepare_constructor(a);
    drop_repeats(x, a);
  }
  if (a->kind == AST_CSTMT && ast_text_is(a, FIELD_stmtType, "ctor_var_reset_call"))
    make_displace(&x->maker, a, AST_COMMENT);
  ast_each_child (child, a) {
    if (is_lambda_return(a, child))
      make_displace(&x->maker, child, AST_COMMENT);
    if (a->kind == AST_SCOPE && child->list == LIST_blocksp && child->kind != AST_CFUNC)
      tree_link(x->maker.tree, child, FIELD_scopep, a);
    prepare_node(x, child, is_target_of(a, child, is_target));
    const type *t = make_type(&x->maker, child);
    bool uses_event =
        a->kind == AST_FIREEVENT || child->list == LIST_sensp || is_method(a, "isTriggered");
    if (uses_event && t->handle == HANDLE_BOX && !t->has_boxes) {
      open_in_place(x, child);
      ast_set(child, FLAG_WRITTEN, a->kind == AST_FIREEVENT);
    }
  }
  const type *from = is_method(a, "at") ? make_type(&x->maker, a->child) : NULL;
  if (from && from->kind == TYPE_ASSOCIATIVE && !from->copies && a->child->next) {
    a->kind = AST_ASSOCSEL; /* as `foreach` reaches an inner array */
    a->child->next->list = LIST_bitp;
  }
  const type *kept = stored_type(x, a);
  if (kept && kept->has_boxes) {
    a->type_id = kept->id;
    if (kept->handle == HANDLE_BOX)
      open_in_place(x, a);
  }
}

void prepare_code(expansion *x, ast *a) {
  ast_each (module, a, LIST_modulesp)
    prepare_node(x, module, false);
}

static void pin_value(expansion *x, ast *a) {
  if (a && a->kind == AST_INDEX)
    a = ast_child(a, LIST_exprp);
  if (!a || a->kind == AST_CONST || ast_has(a, FLAG_THIS))
    return;
  make_replace(&x->maker, a, emit_kept(&x->maker, "$pinned", a));
}

static void pin_chain(expansion *x, ast *a) {
  ast *from = ast_child(a, LIST_fromp);
  bool is_box = a->kind == AST_MEMBERSEL && make_type(&x->maker, from)->handle == HANDLE_BOX;
  if (a->kind == AST_MEMBERSEL && !is_box) {
    pin_value(x, from);
  } else if (from && (is_box || ast_is_selection(a) || container_is_element(a))) {
    pin_chain(x, from);
    pin_value(x, ast_child(a, a->kind == AST_CMETHODHARD ? LIST_pinsp
                              : a->kind == AST_SEL       ? LIST_lsbp
                                                         : LIST_bitp));
  } else if (a->kind != AST_VARREF && a->kind != AST_CONST && a->kind != AST_CRESET) {
    make_replace(&x->maker, a, emit_kept(&x->maker, "$pinned", a));
  }
}

ast *emit_pinned(expansion *x, const ast *a) {
  ast *copy = make_copy(&x->maker, a);
  copy->list = LIST_exprp; /* so that each use copies it */
  pin_chain(x, copy);
  return copy;
}
