/* Copies the body of a function to its call, with variables of its own. */
#include "sim/base/text.h"
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/builtin/real.h"
#include "sim/frontend/host/file_call.h"
#include "sim/frontend/objects/homes.h"
#include "sim/frontend/process/thread.h"

enum {
  USUAL_DEPTH = 64,
  USUAL_FORKED_DEPTH = 4, /* of a recursion through a fork, each level of which is a copy */
  MOST_INLINED_NODES = 20000000,
};

/* What takes the place of a variable of the function. */
typedef struct {
  const ast *key; /* its VAR */
  ast *value;
} substitute;

typedef struct inlined {
  struct inlined *caller;
  const ast *function;
  uint32_t forks; /* around the call */
  const ast *self;
  rehoming homes;
  substitute *substitutes; /* an stb_ds map */
  variable **locals;       /* stb_ds */
  variable **lent;         /* stb_ds: see lend_to_caller */
  ast *entry, *body;
  variable *back, *depth; /* NULL unless it is recursive: see recursion.h */
  uint32_t recursions;
} inlined;

variable ***inlined_locals(expansion *x) {
  return x->position.call ? &x->position.call->locals : NULL;
}

const ast *inlined_origin(expansion *x) {
  return x->position.call ? x->position.call->homes.origin : NULL;
}

const ast *inlined_function(expansion *x) {
  return x->position.call ? x->position.call->function : NULL;
}

const ast *inlined_self(expansion *x) {
  return x->position.call ? x->position.call->self : NULL;
}

bool inlined_recurses(const inlined *call) {
  return call && (call->back || inlined_recurses(call->caller));
}

void inlined_free(expansion *x) {
  array_each (call, x->calls) {
    hmfree((*call)->substitutes);
    arrfree((*call)->locals);
    arrfree((*call)->lent);
  }
  arrfree(x->calls);
}

static bool is_plain(expansion *x, ast *a) {
  ast *function = a->kind == AST_CCALL ? tree_follow(x->l->tree, a, FIELD_funcp) : NULL;
  const type *t = make_type(&x->maker, a);
  return !t->has_handles && !(a->kind == AST_VAR && type_is_container(t)) &&
         a->kind != AST_CMETHODHARD && a->kind != AST_CEXPRUSER &&
         !static_origin(x->l, variable_named(x->l, a)) &&
         (!function || function_is_plain(x, function)) &&
         !ast_any_child(child, a, !is_plain(x, (ast *)child));
}

bool function_is_plain(expansion *x, ast *function) {
  const ast *home = tree_follow(x->l->tree, function, FIELD_scopep);
  const ast *module = home ? tree_follow(x->l->tree, home, FIELD_modp) : NULL;
  if (function->call_depth)
    return true;
  function->call_depth = 1;
  bool found = module && module->kind != AST_CLASS && module->kind != AST_CLASSPACKAGE &&
               module->kind != AST_IFACE && !thread_needed(function) && is_plain(x, function);
  function->call_depth = 0;
  return found;
}

bool variable_is_automatic(const variable *v) {
  return ast_has(v->declaration, FLAG_isFuncLocal) ||
         (ast_text_is(v->declaration, FIELD_varType, "BLOCKTEMP STMTTEMP XTEMP") &&
          !strstr(v->name, "__VprocessQueue_"));
}

static ast *local_for(expansion *x, inlined *call, const ast *declaration) {
  if (hmgeti(call->substitutes, declaration) < 0) {
    maker *m = &x->maker;
    variable ***outer = m->locals;
    m->locals = &call->locals;
    m->at = declaration;
    const char *name =
        strrchr(declaration->name, '.') ? strrchr(declaration->name, '.') + 1 : declaration->name;
    ast *local = make_ref(m, make_temporary(m, name, make_type(m, declaration)));
    local->list = LIST_exprp;
    hmput(call->substitutes, declaration, local);
    m->locals = outer;
  }
  return hmget(call->substitutes, declaration);
}

static void substitute_all(expansion *x, inlined *call, ast *a, const ast *self);

/* A branch may outlast the call, so it gets a `this` of its own. */
static void substitute_branch(expansion *x, inlined *call, ast *a, const ast *self) {
  maker *m = &x->maker;
  m->at = a;
  m->locals = NULL;
  ast *own = make_ref(m, make_temporary(m, "this", make_type(m, self)));
  ast_set(own, FLAG_THIS, true);
  ast_each_child (child, a)
    substitute_all(x, call, child, own);
  ast *rest = a->child;
  a->child = NULL;
  m->at = a;
  emit_into (m, a, LIST_stmtsp)
    emit_assign(m, make_copy(m, own), make_copy(m, self))->next = rest;
}

static void substitute_all(expansion *x, inlined *call, ast *a, const ast *self) {
  maker *m = &x->maker;
  variable *v = variable_named(x->l, a);
  x->inlined_nodes++;
  if (v && variable_is_automatic(v)) {
    v->is_template = true;
    ast *local = make_copy(m, local_for(x, call, v->declaration));
    make_replace(m, a, ast_has(a, FLAG_WRITTEN) ? make_written(local) : make_read(local));
    return;
  }
  if (call->homes.origin)
    home_move(x, &call->homes, a);
  if (a->kind == AST_THISREF && self) {
    make_replace(m, a, make_copy(m, self));
    return;
  }
  if (a->list == LIST_forksp && self) {
    substitute_branch(x, call, a, self);
    return;
  }
  ast_each_child (child, a)
    substitute_all(x, call, child, self);
  const ast *called =
      a->kind == AST_CCALL || a->kind == AST_CNEW ? tree_follow(x->l->tree, a, FIELD_funcp) : NULL;
  if (self && class_of(&x->classes, called) && !make_type(m, a)->handle)
    make_add(m, a, LIST_fromp, make_copy(m, self));
}

static inlined *add_call(expansion *x, const ast *function, const ast *self) {
  inlined *call = arena_new(&x->l->arena, inlined, 1);
  const ast *origin = origin_of(x->l, function);
  *call =
      (inlined){x->position.call, function, x->position.forks, .self = self,
                .homes = {origin, home_for(x->l, origin, x->position.home), .what = "a method"}};
  arrput(x->calls, call);
  return call;
}

static ast *copy_body(expansion *x, inlined *call) {
  maker outer = x->maker;
  ast *body = make_copy(&x->maker, call->function);
  body->kind = AST_BEGIN;
  body->flags = body->point = body->type_id = 0;
  for (ast **link = &body->child; *link;)
    if ((*link)->list != LIST_stmtsp || (*link)->kind == AST_VAR)
      *link = (*link)->next;
    else
      link = &(*link)->next;
  substitute_all(x, call, body, call->self);
  x->maker = outer;
  return body;
}

ast *make_body(expansion *x, ast *function, const ast *self) {
  return copy_body(x, add_call(x, function, self));
}

static bool is_passed(const ast *formal, const char *directions) {
  return ast_text_is(formal, FIELD_direction, directions);
}

/* `formal` and `actual` go through the arguments. */
#define each_argument(function, call)                                                              \
  for (ast *formal = ast_child(function, LIST_argsp), *actual = ast_child(call, LIST_argsp);       \
       formal && actual; formal = ast_next(formal), actual = ast_next(actual))

/* In `f(a, g(b))`, `g` may call the present function again. What holds `a` until then must be among
 * the locals that such a call saves. */
static void lend_to_caller(expansion *x, const ast *given, variable *v) {
  if (x->position.call && ast_contains(given, AST_EXPRSTMT))
    arrput(x->position.call->lent, v);
}

/* A `const ref` may be given a value. */
static void emit_arguments(expansion *x, inlined *call, const ast *given) {
  each_argument (call->function, given) {
    if (is_passed(formal, "REF CONSTREF")) {
      ast *pinned = emit_pinned(x, actual);
      hmput(call->substitutes, formal, pinned);
      continue;
    }
    ast *local = local_for(x, call, formal);
    x->maker.at = given;
    lend_to_caller(x, given, variable_named(x->l, local));
    if (is_passed(formal, "INPUT INOUT"))
      emit_assign(&x->maker, local, actual);
    else if (!ast_has(formal, FLAG_noCReset))
      emit_reset(&x->maker, local);
  }
}

/* The locals of the calls from `outer` to the present one, as a recursive call finds them. */
typedef struct {
  inlined *outer;
  ast *push, *pop;
} saving;

static void save_local(expansion *x, const saving *s, variable *v, uint32_t depth) {
  maker *m = &x->maker;
  m->locals = NULL;
  ast *stack =
      make_ref(m, make_temporary(m, "$stack", type_add_array(&x->l->types, v->type, depth)));
  ast *saved = make_element(m, stack, make_ref(m, s->outer->depth));
  emit_into (m, s->push, LIST_stmtsp)
    emit_assign(m, make_copy(m, saved), make_ref(m, v));
  emit_into (m, s->pop, LIST_stmtsp)
    emit_assign(m, make_ref(m, v), saved);
}

static room room_of_calls(expansion *x, const ast *function, uint32_t usual) {
  return room_find(x->l, ROOM_CALLS, method_name(function), usual);
}

static bool is_named(expansion *x, const ast *a, const variable *v, bool in_branches) {
  return variable_named(x->l, a) == v ||
         ast_any_child(child, a,
                       (in_branches || child->list != LIST_forksp) &&
                           is_named(x, child, v, in_branches));
}

/* Each copy of a fork's branch has such a variable of its own. */
static bool is_of_branch(expansion *x, const ast *body, const variable *v) {
  return is_named(x, body, v, true) && !is_named(x, body, v, false);
}

static void save_locals(expansion *x, task *t) {
  const saving *s = t->data;
  uint32_t depth = (uint32_t)room_of_calls(x, s->outer->function, USUAL_DEPTH).size;
  bool forks = ast_contains(s->outer->body, AST_FORK);
  variable **saved = NULL;
  for (const inlined *call = x->position.call; call != s->outer->caller; call = call->caller) {
    array_each (v, call->locals)
      arrput(saved, *v);
    array_each (v, call->lent)
      arrput(saved, *v);
  }
  array_each (v, saved)
    if (!forks || !is_of_branch(x, s->outer->body, *v))
      save_local(x, s, *v, depth);
  arrfree(saved);
  visit_children(x, s->push);
  visit_children(x, s->pop);
}

static bool recurses(const ast *a) {
  return a->kind == AST_RECURSE;
}

/* The lowering computes these ahead of their statement, into variables that no call saves. */
static bool runs_ahead(expansion *x, const ast *parent, const ast *a) {
  if (a->kind >= AST_EQ && a->kind <= AST_NEQCASE)
    return type_is_container(make_type(&x->maker, a->child));
  if (a->kind == AST_SFORMATF)
    return a->list != LIST_fmtp && parent->kind != AST_SFORMATF;
  return is_method(a, "inside " KEY_WALKS) || method_begins(a, "r_") || a->kind == AST_TOSTRINGN ||
         real_library_function(a) != MATH_COUNT || file_call_needs_host(x->l, a);
}

/* In `q.sum() + next.total()`, the sum must outlast the call. */
static void keep_operands(expansion *x, ast *a) {
  maker *m = &x->maker;
  ast_each_child (child, a) {
    if (make_is_statement(child) || child->list == LIST_withp)
      continue;
    keep_operands(x, child);
    if (a->kind == AST_STMTEXPR || !runs_ahead(x, a, child))
      continue;
    ast *value = make_open(m, child);
    make_close(m, child, emit_kept(m, "$operand", value));
  }
}

static void keep_all_operands(expansion *x, ast *a) {
  ast_each_child (child, a)
    keep_all_operands(x, child);
  if (make_is_statement(a) &&
      ast_any_child(child, a, !make_is_statement(child) && ast_any(child, recurses)))
    keep_operands(x, a);
}

/* The lowering keeps the first operand of `a && f()` in a variable, which no call saves. */
static void spell_out_choices(expansion *x, ast *a) {
  maker *m = &x->maker;
  if (!ast_any(a, recurses))
    return;
  ast_each_child (child, a)
    spell_out_choices(x, child);
  if (!ast_is_lazy(a))
    return;
  ast *choice = make_open(m, a), *first = make_take(choice, choice->child->list);
  ast *second = make_take(choice, choice->child->list);
  variable *result = make_temporary(m, "$chosen", make_type(m, choice));
  emit_if (m, choice->kind == AST_LOGOR ? make_not(m, first) : first)
    emit_set(m, result,
             choice->kind == AST_COND ? second : make_operator(m, AST_REDOR, m->bit, second, NULL));
  emit_else (m)
    emit_set(m, result,
             choice->kind == AST_COND ? make_take(choice, LIST_elsep)
                                      : make_constant(m, m->bit, choice->kind != AST_LOGAND));
  make_close(m, a, make_ref(m, result));
  variable ***locals = m->locals;
  visit(x, a);
  m->locals = locals;
}

static void finish_recursive(expansion *x, task *t) {
  inlined *call = t->data;
  x->maker.locals = &call->locals;
  keep_all_operands(x, call->body);
  spell_out_choices(x, call->body);
}

static void make_recursive(expansion *x, inlined *call) {
  maker *m = &x->maker;
  call->depth = make_temporary(m, "$depth", m->word);
  call->back = make_temporary(m, "$back", m->word);
  arrput(call->locals, call->back);
  emit_into (m, call->entry, LIST_stmtsp) {
    emit_set(m, call->depth, make_number(m, 0));
    emit_set(m, call->back, make_number(m, 0));
  }
  call->body->kind = AST_RECURSIVE;
  ast_set(call->body, FLAG_ITERATES, true);
  make_add(m, call->body, LIST_condp, make_ref(m, call->back));
  expansion_add_task(x, PHASE_CHOOSE, finish_recursive, call->body, NO_SHAPE, call);
}

typedef struct {
  ast *local, *value;
} passing;

/* The arguments and the results go through temporaries. Those of the results are neither saved nor
 * restored. */
static void emit_recursion(expansion *x, inlined *outer, ast *self, const ast *given) {
  maker *m = &x->maker;
  m->locals = NULL;
  if (!outer->back)
    make_recursive(x, outer);
  passing *passed = NULL;
  each_argument (outer->function, given) {
    ast *local = local_for(x, outer, formal);
    m->at = given;
    if (is_passed(formal, "REF CONSTREF") && !is_same_place(x->l, actual, local))
      lowering_refuse(x->l, given, "a recursive call that gives a `ref` argument another variable");
    if (!is_passed(formal, "INPUT INOUT"))
      continue;
    variable *kept = make_temporary(m, "$passed", make_type(m, formal));
    lend_to_caller(x, given, kept);
    emit_set(m, kept, actual);
    arrput(passed, ((passing){local, make_ref(m, kept)}));
  }
  ast *object = self ? emit_kept(m, "$passed", self) : NULL;
  room calls = room_of_calls(x, outer->function, USUAL_DEPTH);
  emit_demand_room(
      m, make_compare(m, AST_LT, make_ref(m, outer->depth), make_number(m, (uint32_t)calls.size)),
      calls);
  saving s = {outer, .push = emit(m, make_node(m, AST_BEGIN, NULL))};
  emit_add(m, outer->depth, 1);
  emit_set(m, outer->back, make_number(m, ++outer->recursions));
  if (object)
    emit_assign(m, make_copy(m, outer->self), object);
  array_each (argument, passed)
    emit_assign(m, argument->local, argument->value);
  ast *jump = emit(m, make_node(m, AST_RECURSE, NULL));
  jump->variable_id = outer->recursions;
  ast_set(jump, FLAG_ITERATES, true);
  tree_link(m->tree, jump, FIELD_blockp, outer->body);
  ast *results = emit(m, make_node(m, AST_BEGIN, NULL));
  emit_add(m, outer->depth, -1);
  s.pop = emit(m, make_node(m, AST_BEGIN, NULL));
  each_argument (outer->function, given) {
    if (!is_passed(formal, "OUTPUT INOUT"))
      continue;
    variable *result = make_temporary(m, "$passed", make_type(m, formal));
    emit_into (m, results, LIST_stmtsp)
      emit_set(m, result, local_for(x, outer, formal));
    emit_assign(m, actual, make_ref(m, result));
  }
  arrfree(passed);
  expansion_add_task(x, PHASE_COPY, save_locals, jump, NO_SHAPE,
                     arena_copy(&x->l->arena, &s, sizeof s));
}

/* A handle that is left in a local would keep its object alive. */
static void emit_forgetting(expansion *x, const inlined *call) {
  if (ast_contains(call->function, AST_FORK))
    return;
  array_each (v, call->locals)
    if ((*v)->type->handle)
      emit_set(&x->maker, *v, make_number(&x->maker, 0));
}

static bool is_standard(expansion *x, const ast *function) {
  const ast *home = tree_follow(x->l->tree, function, FIELD_scopep);
  return home && starts_with(home->name, "std.");
}

/* A lane that hangs in a mailbox names the user's line. */
static void move_waits(ast *a, const ast *call) {
  if (a->kind == AST_WAIT) {
    a->file = call->file;
    a->line = a->last_line = call->line;
  }
  ast_each_child (child, a)
    move_waits(child, call);
}

static void emit_call_of(expansion *x, ast *function, ast *self, const ast *given) {
  maker *m = &x->maker;
  inlined *call = add_call(x, function, NULL);
  if (self) {
    variable ***outer = m->locals;
    m->locals = &call->locals;
    ast *own = emit_kept(m, "this", self);
    ast_set(own, FLAG_THIS, true);
    call->self = own;
    lend_to_caller(x, given, variable_named(x->l, own));
    m->locals = outer;
  }
  emit_arguments(x, call, given);
  call->entry = emit(m, make_node(m, AST_BEGIN, NULL));
  call->body = emit(m, copy_body(x, call));
  if (is_standard(x, function))
    move_waits(call->body, given);
  maker outer = *m;
  x->position.call = call;
  visit(x, call->body);
  x->position.call = call->caller;
  *m = outer;
  each_argument (function, given)
    if (is_passed(formal, "OUTPUT INOUT"))
      emit_assign(m, actual, local_for(x, call, formal));
  emit_forgetting(x, call);
}

void emit_inlined(expansion *x, ast *function, ast *self, const ast *given) {
  inlined *outer = NULL;
  uint32_t depth = 0;
  for (inlined *call = x->position.call; call; call = call->caller)
    if (call->function == function &&
        call->homes.home == home_for(x->l, call->homes.origin, x->position.home)) {
      outer = outer ?: call;
      depth++;
    }
  room forked = room_of_calls(x, function, USUAL_FORKED_DEPTH);
  if (ast_count(function, LIST_argsp) != ast_count(given, LIST_argsp))
    lowering_refuse(x->l, given, "a call of this form");
  else if (x->inlined_nodes > MOST_INLINED_NODES)
    lowering_refuse(x->l, NULL,
                    "methods that come to more than %d operations once each call is inlined",
                    MOST_INLINED_NODES);
  else if (outer && outer->forks == x->position.forks)
    emit_recursion(x, outer, self, given);
  else if (depth >= forked.size)
    emit_demand_room(&x->maker, make_number(&x->maker, 0), forked);
  else
    emit_call_of(x, function, self, given);
}
