/* rand_mode, constraint_mode, an object's own generator, and pre_randomize and post_randomize. Each
 * mode is a hidden member, which exists only if some call may set it. */
#include "sim/frontend/constraint/problem.h"

static bool has_rand_mode(const ast *a) {
  return mark_is(a, MARK_RAND_MODE);
}

randomizer *randomizer_of(expansion *x) {
  if (!x->randomizer) {
    x->randomizer = arena_new(&x->l->arena, randomizer, 1);
    x->randomizer->has_rand_modes = ast_any(x->l->tree->root, has_rand_mode);
    sh_new_arena(x->randomizer->numbers);
  }
  return x->randomizer;
}

static const ast *companion_of(expansion *x, const ast *declaration, const char *role,
                               const type *t) {
  return expansion_hidden_member(
      x, arena_printf(&x->l->arena, "%s%s#%u", declaration->name, role, declaration->id), t);
}

static ast *make_hidden(expansion *x, ast *owner, const ast *member) {
  randomizer *r = randomizer_of(x);
  if (owner)
    return make_member(x, make_copy(&x->maker, owner), member);
  if (!hmget(r->statics, member))
    hmput(r->statics, member, make_variable(&x->maker, member->name, make_type(&x->maker, member)));
  return make_ref(&x->maker, hmget(r->statics, member));
}

ast *make_companion(expansion *x, ast *owner, const ast *declaration, const char *role,
                    const type *t) {
  return make_hidden(x, owner, companion_of(x, declaration, role, t));
}

static bool is_switched(expansion *x, shape_id of, const ast *member) {
  array_each (s, randomizer_of(x)->switches)
    if (s->member == member &&
        (!of || !s->shape || shape_find(&x->shapes, s->shape) == shape_find(&x->shapes, of)))
      return true;
  return false;
}

static void emit_switched(expansion *x, ast *owner, shape_id of, const ast *member, ast *value) {
  if (!is_switched(x, of, member))
    arrput(randomizer_of(x)->switches, ((switched){owner ? of : NO_SHAPE, member}));
  emit_assign(&x->maker, make_hidden(x, owner, member), value);
}

static const ast *mode_of_member(expansion *x, const ast *declaration) {
  return companion_of(x, declaration, "$off", x->maker.bit);
}

static bool is_static_mark(const ast *a) {
  return mark_is(a, MARK_STATIC);
}

/* A constraint that overrides another has the same mode. */
static const ast *mode_of_constraint(expansion *x, const ast *function) {
  return ast_any(function, is_static_mark)
             ? mode_of_member(x, function)
             : expansion_hidden_member(x, method_name(function), x->maker.bit);
}

ast *make_member_is_off(expansion *x, ast *owner, shape_id of, const ast *declaration) {
  const ast *mode = mode_of_member(x, declaration);
  return is_switched(x, of, mode) ? make_hidden(x, owner, mode) : NULL;
}

ast *make_constraint_is_off(expansion *x, ast *owner, shape_id of, const ast *function) {
  const ast *mode = mode_of_constraint(x, function);
  return is_switched(x, of, mode)
             ? make_hidden(x, ast_any(function, is_static_mark) ? NULL : owner, mode)
             : NULL;
}

static const ast *generator_member(expansion *x, bool is_state) {
  return expansion_hidden_member(x, is_state ? "$randstate" : "$seeded",
                                 is_state ? x->maker.word : x->maker.bit);
}

static ast *make_draw(maker *m, uint32_t width) {
  ast *drawn = make_node(m, AST_RAND, make_vector_type(m, width));
  ast_set(drawn, FLAG_urandom, true);
  return drawn;
}

/* The generator is linear. Those who use a key hash it. */
ast *make_key(expansion *x, ast *owner, shape_id of) {
  maker *m = &x->maker;
  if (!owner || !is_switched(x, of, generator_member(x, false)))
    return make_draw(m, 64);
  ast *key = make_node(m, AST_EXPRSTMT, make_vector_type(m, 64)),
      *kept = make_hidden(x, owner, generator_member(x, true));
  kept->list = LIST_exprp;
  emit_into (m, key, LIST_stmtsp)
    emit_assign(m, kept,
                make_arithmetic(m, AST_ADD,
                                make_arithmetic(m, AST_MUL, kept, make_number(m, 747796405U)),
                                make_number(m, 2891336453U)));
  make_add(m, key, LIST_resultp,
           make_choice(m, make_hidden(x, owner, generator_member(x, false)),
                       make_operator(m, AST_EXTEND, make_type(m, key), kept, NULL),
                       make_draw(m, 64)));
  return key;
}

/* `p.rand_mode(0)` or `p.constraint_mode(0)`, for the classes that `p` has reached so far. */
typedef struct {
  ast *owner, *is_off;
  bool of_constraints;
} switching;

static void switch_class(expansion *x, const task *t, const class_info *c) {
  const switching *s = t->data;
  ast *is_off = s->is_off;
  array_each (member, s->of_constraints ? NULL : c->members)
    if (is_declared_random(*member))
      emit_switched(x, s->owner, t->shape, mode_of_member(x, *member), is_off);
  array_each (member, s->of_constraints ? NULL : c->statics)
    if (is_declared_random(*member))
      emit_switched(x, NULL, NO_SHAPE, mode_of_member(x, *member), is_off);
  array_each (method, s->of_constraints ? c->methods : NULL)
    if (starts_with(method->name, MARK_CONSTRAINT))
      emit_switched(x, ast_any(method->function, is_static_mark) ? NULL : s->owner, t->shape,
                    mode_of_constraint(x, method->function), is_off);
  if (c->parent)
    switch_class(x, t, c->parent);
}

static void switch_all(expansion *x, task *t) {
  switching *s = t->data;
  for (uint32_t i = 0; i < array_count(shape_find(&x->shapes, t->shape)->classes); i++) {
    const class_info *c = shape_find(&x->shapes, t->shape)->classes[i];
    bool is_known = false;
    ast_each_child (arm, t->node)
      is_known |= arm->variable_id == c->tag;
    if (is_known)
      continue;
    x->maker.into = (insertion){t->node, LIST_stmtsp};
    emit_if (&x->maker, make_is_of(x, s->owner, c)) {
      x->maker.into.parent->variable_id = c->tag;
      switch_class(x, t, c);
    }
    visit_children(x, t->node);
  }
}

static ast *emit_object(expansion *x, ast *handle, shape_id *of) {
  ast *kept = emit_kept(&x->maker, "$object", handle);
  kept->list = LIST_exprp;
  *of = shape_of_variable(x, variable_named(x->l, kept));
  return kept;
}

/* Returns the value of the call. `value` is NULL if it only asks. */
static ast *emit_mode(expansion *x, const ast *mark, ast *subject, ast *value) {
  maker *m = &x->maker;
  const char *name = strchr(mark_text(mark), ' ');
  const variable *v = variable_named(x->l, subject);
  const ast *member = v                                ? v->declaration
                      : subject->kind == AST_MEMBERSEL ? tree_follow(m->tree, subject, FIELD_varp)
                                                       : NULL,
            *mode = NULL;
  ast *owner = subject, *is_off = value ? emit_kept(m, "$off", make_not(m, value)) : NULL;
  if (mark_is(mark, MARK_RAND_MODE) && member && is_declared_random(member)) {
    mode = mode_of_member(x, member);
    owner = v ? NULL : subject->child;
  } else if (name && name[1] && mark_is(mark, MARK_CONSTRAINT_MODE)) {
    name += strspn(name, " ");
    const ast *function = class_find_method(
        class_of(&x->classes, make_type(m, subject)->definition),
        arena_printf(&x->l->arena, MARK_CONSTRAINT "%.*s", (int)strcspn(name, " "), name));
    mode = function ? mode_of_constraint(x, function) : NULL;
    owner = function && ast_any(function, is_static_mark) ? NULL : subject;
  }
  shape_id of = NO_SHAPE;
  if (owner && make_type(m, owner)->handle != HANDLE_OBJECT) {
    lowering_refuse(x->l, mark, "rand_mode of a part of a variable");
    return make_number(m, 0);
  }
  owner = owner ? emit_object(x, owner, &of) : NULL;
  if (!value)
    return mode ? make_not(m, make_hidden(x, owner, mode)) : make_number(m, 1);
  is_off->list = LIST_exprp;
  switching all = {owner, is_off, .of_constraints = mark_is(mark, MARK_CONSTRAINT_MODE)};
  if (mode)
    emit_switched(x, owner, of, mode, is_off);
  else
    expansion_add_task(x, PHASE_GROW, switch_all, emit(m, make_node(m, AST_BEGIN, NULL)), of,
                       arena_copy(&x->l->arena, &all, sizeof all));
  return make_number(m, 0);
}

/* get_randstate first seeds the object, so that its state can be set again. */
static ast *emit_seeding(expansion *x, const ast *mark, ast *subject, ast *value) {
  maker *m = &x->maker;
  shape_id of = NO_SHAPE;
  ast *owner = emit_object(x, subject, &of),
      *kept = make_hidden(x, owner, generator_member(x, true));
  kept->list = LIST_exprp;
  if (mark_is(mark, MARK_SET_RANDSTATE) && value) {
    value = make_operator(m, AST_ATON, m->word, value, NULL);
    value->name = "atohex";
  }
  emit_if (m, value ? make_number(m, 1)
                    : make_not(m, make_hidden(x, owner, generator_member(x, false))))
    emit_assign(m, kept, value ?: make_draw(m, 32));
  emit_switched(x, owner, of, generator_member(x, false), make_number(m, 1));
  return kept;
}

void expand_control(expansion *x, ast *a) {
  maker *m = &x->maker;
  const ast *mark = make_open(m, a);
  ast *subject = mark->child->next;
  ast *result = (mark_is(mark, MARK_RAND_MODE " " MARK_CONSTRAINT_MODE) ? emit_mode : emit_seeding)(
      x, mark, subject, subject->next);
  if (a->kind == AST_EXPRSTMT)
    make_close(m, a, result);
}

static void call_hooks(expansion *x, ast *value, bool is_before) {
  maker *m = &x->maker;
  const type *t = make_type(m, value);
  ast *index = NULL;
  value->list = LIST_exprp;
  if (t->handle == HANDLE_OBJECT)
    emit_if (m, value)
      emit_hooks(x, value, is_before);
  else if (t->has_handles && is_array(t))
    emit_each (m, index, value)
      call_hooks(x, make_item(x, value, index), is_before);
  for (uint32_t i = 0; t->has_handles && t->kind == TYPE_STRUCT && i < t->count; i++)
    if (type_member_is_random(t, &t->members[i]))
      call_hooks(x, make_contents(x, make_field(m, value, &t->members[i])), is_before);
}

static void make_hooks(expansion *x, const class_info *c, bool is_before) {
  maker *m = &x->maker;
  const ast *own = class_find_method(c, is_before ? "pre_randomize" : "post_randomize");
  if (own)
    emit_direct_call(x, own, make_this(x));
  for (; c; c = c->parent)
    array_each (member, c->members)
      if (is_declared_random(*member) && make_type(m, *member)->has_handles)
        emit_if (m, randomizer_of(x)->has_rand_modes
                        ? make_not(m, make_hidden(x, make_this(x), mode_of_member(x, *member)))
                        : make_number(m, 1))
          call_hooks(x, make_member(x, make_this(x), *member), is_before);
}

static void make_pre_hooks(expansion *x, const class_info *c, ast *result) {
  (void)result;
  make_hooks(x, c, true);
}

static void make_post_hooks(expansion *x, const class_info *c, ast *result) {
  (void)result;
  make_hooks(x, c, false);
}

void emit_hooks(expansion *x, ast *handle, bool is_before) {
  static const added_method hooks[] = {{"$post_randomize", make_post_hooks, false},
                                       {"$pre_randomize", make_pre_hooks, false}};
  bool is_needed = false;
  array_each (c, x->classes.classes)
    is_needed |= class_own_method(*c, hooks[is_before].name + 1) != NULL;
  if (is_needed && make_type(&x->maker, handle)->handle == HANDLE_OBJECT)
    emit_added_call(x, &hooks[is_before], make_copy(&x->maker, handle), NULL);
}
