/* One call of `randomize`. The device draws the variables outside long arrays, and then each
 * element of those, and tests whatever constraints tie them together. If a few tries fail, the host
 * solves. Either way, the elements that no constraint mentions are drawn last, on the device. */
#include "sim/frontend/constraint/problem.h"
#include "sim/solve/draw.h"

/* How often each is tried before the host is asked. */
enum { DRAW_TRIES = 48, CHECKED_TRIES = 12 };

/* Of a problem with sizes that the host cannot take back. */
enum { HOST_TRIES = 50 };

/* What the reply to a SOLVE_SOLVE says. */
enum { HAS_SOLUTION = 1, HAS_OTHER_SIZES = 2 };

typedef struct {
  problem problem;     /* first, so that a part_body finds the rest */
  variable *has_early; /* the device has drawn the sizes and the early variables; may be NULL */
} solver_call;

static uint32_t add_facts(problem *p, draw_facts facts) {
  randomizer *r = randomizer_of(p->x);
  arrput(r->facts, facts);
  return array_count(r->facts) - 1;
}

static ast *make_inexact(problem *p, uint32_t facts, const char *name, const type *t) {
  ast *a = make_node(p->m, AST_INEXACT, t);
  a->name = name;
  a->variable_id = facts;
  return a;
}

static ast *emit_inexact(solver_call *c, const char *name) {
  return emit(c->problem.m, make_inexact(&c->problem, c->problem.facts, name, NULL));
}

ast *make_solve(problem *p, solve_action action) {
  ast *a = make_node(p->m, AST_SOLVE, p->m->word);
  a->variable_id = action;
  return a;
}

static void add_key(problem *p, ast *solve) {
  make_add(p->m, solve, LIST_seedp, make_key(p->x, p->top.handle, p->top.path.shape));
}

ast *make_device_draw(problem *p, draw_facts facts) {
  ast *draw = make_solve(p, SOLVE_DRAW);
  make_add(p->m, draw, LIST_condp, make_inexact(p, add_facts(p, facts), FACT_RETRIES, p->m->bit));
  add_key(p, draw);
  return draw;
}

static void emit_clauses(problem *p, walk_purpose purpose) {
  p->purpose = purpose;
  walk_variables(p, declare_unknowns);
  walk_constraints(p);
}

static void emit_tries(problem *p, variable *tries, uint32_t most, ast *may_repeat) {
  maker *m = p->m;
  emit_test(m, make_compare(m, AST_LOGAND, may_repeat, make_not(m, make_ref(m, p->ok))));
  emit_add(m, tries, 1);
  emit_test(m, make_compare(m, AST_LT, make_ref(m, tries), make_number(m, most)));
}

static variable *emit_counter(maker *m) {
  variable *tries = make_temporary(m, "$tries", make_vector_type(m, 6));
  emit_reset(m, make_ref(m, tries));
  return tries;
}

static void emit_draw(solver_call *c, walk_purpose purpose, bool holds_early) {
  problem *p = &c->problem;
  maker *m = p->m;
  ast *draw = make_device_draw(
      p, (draw_facts){p->facts, .is_late = purpose == WALK_ELEMENT, .resizes = p->levels > 1});
  uint32_t facts = ast_child(draw, LIST_condp)->variable_id;
  const object_scope *outer = p->scope;
  const array_loop *loop = p->loop;
  p->loop = NULL;
  emit_into (m, draw, LIST_stmtsp) {
    emit_clauses(p, purpose);
    if (holds_early)
      walk_variables(p, hold_early);
  }
  p->scope = outer;
  p->loop = loop;
  variable *tries = emit_counter(m);
  emit_loop (m) {
    emit_set(m, p->ok, draw);
    emit_tries(p, tries, DRAW_TRIES, make_inexact(p, facts, FACT_RETRIES, m->bit));
  }
}

static bool draw_elements(problem *p, ast *part, const path *at) {
  maker *m = p->m;
  ast *counter = NULL;
  if (!array_is_long(make_type(m, part)))
    return true;
  if (path_is_free(p, part, at))
    return false;
  emit_each (m, counter, part) {
    ast_set(m->into.parent, FLAG_LONG, true);
    emit_test(m, make_ref(m, p->ok));
    p->element_array = at;
    p->element_counter = counter;
    emit_draw((solver_call *)p, WALK_ELEMENT, false);
    p->purpose = WALK_FLAT;
  }
  return false;
}

static void emit_longs(problem *p) {
  p->purpose = WALK_FLAT;
  walk_variables(p, draw_elements);
  if (!p->has_leftovers)
    return;
  p->purpose = WALK_CHECK;
  emit_if (p->m, make_ref(p->m, p->ok))
    walk_constraints(p);
}

static void emit_flat(solver_call *c) {
  problem *p = &c->problem;
  emit_draw(c, WALK_FLAT, false);
  if (c->has_early)
    emit_set(p->m, c->has_early, make_ref(p->m, p->ok));
  p->level = 0;
  emit_if (p->m, make_ref(p->m, p->ok))
    walk_variables(p, resize_arrays);
}

static void emit_flat_again(solver_call *c, variable *tries) {
  maker *m = c->problem.m;
  if (!c->has_early) {
    emit_flat(c);
    return;
  }
  emit_if (m, make_compare(m, AST_LOGAND, make_ref(m, tries), make_ref(m, c->has_early)))
    emit_draw(c, WALK_FLAT, true);
  emit_else (m)
    emit_flat(c);
}

/* The sizes come first, so a failed check draws them again only if it must. */
static void emit_on_device(solver_call *c) {
  problem *p = &c->problem;
  maker *m = p->m;
  bool redraws_all = p->leftovers_touch_flat;
  if (!redraws_all)
    emit_flat(c);
  if (!p->has_leftovers) {
    emit_longs(p);
    return;
  }
  variable *tries = emit_counter(m);
  emit_if (m, redraws_all ? make_number(m, 1) : make_ref(m, p->ok))
    emit_loop (m) {
      ast_set(m->into.parent, FLAG_LONG, true);
      emit_set(m, p->ok, make_number(m, 1));
      if (redraws_all)
        emit_flat_again(c, tries);
      emit_longs(p);
      emit_tries(p, tries, CHECKED_TRIES, make_number(m, 1));
    }
}

static bool is_long_loop(const ast *a) {
  return a->kind == AST_LOOP && ast_has(a, FLAG_LONG);
}

/* Makes one message of each run of statements that has clauses and no run-time loop. */
static void wrap_in_messages(problem *p, ast *parent, ast_list list) {
  maker *m = p->m;
  ast *rest = make_node(m, AST_BEGIN, NULL), *message = NULL;
  for (ast *s; (s = make_take(parent, list));)
    make_add(m, rest, LIST_stmtsp, s);
  for (ast *s; (s = make_take(rest, LIST_stmtsp));) {
    bool has_clauses = ast_contains(s, AST_CLAUSE), loops = ast_any(s, is_long_loop);
    if (loops && !has_clauses)
      continue;
    if (loops)
      for (ast_list inner = LIST_stmtsp; inner; inner = inner == LIST_stmtsp   ? LIST_thensp
                                                        : inner == LIST_thensp ? LIST_elsesp
                                                                               : LIST_UNKNOWN)
        wrap_in_messages(p, s, inner);
    if (loops || s->kind == AST_LOOPTEST || (!message && !has_clauses)) {
      make_add(m, parent, list, s);
      message = NULL;
      continue;
    }
    if (!message)
      emit_into (m, parent, list)
        emit_call(m, message = make_solve(p, SOLVE_SEND));
    make_add(m, message, LIST_stmtsp, s);
  }
}

static void emit_messages(problem *p, part_body *body) {
  ast *block = emit(p->m, make_node(p->m, AST_BEGIN, NULL));
  emit_into (p->m, block, LIST_stmtsp)
    if (body)
      walk_variables(p, body);
    else
      emit_clauses(p, WALK_HOST);
  wrap_in_messages(p, block, LIST_stmtsp);
}

static ast *make_first_message(problem *p, solve_action action) {
  ast *message = make_solve(p, action);
  ast_set(message, FLAG_BEGINS, true);
  add_key(p, message);
  return message;
}

static ast *make_status_is(maker *m, variable *status, uint32_t value) {
  return make_compare(m, AST_EQ, make_ref(m, status), make_number(m, value));
}

/* The elements of the sizes in the last solution. */
static void emit_next_level(problem *p, variable *status) {
  maker *m = p->m;
  p->purpose = WALK_HOST;
  walk_variables(p, resize_arrays);
  if (p->has_inner_sizes) {
    emit_messages(p, keep_sizes);
  } else {
    ast *keep = make_solve(p, SOLVE_KEEP);
    p->purpose = WALK_FLAT;
    emit_into (m, keep, LIST_stmtsp)
      walk_variables(p, keep_sizes);
    emit_call(m, keep);
  }
  p->level++;
  emit_messages(p, NULL);
  emit_set(m, status, make_solve(p, SOLVE_SOLVE));
}

/* The sizes that the device has drawn stay if they can, or those that it fails with would be rare.
 */
static bool prefer_sizes(problem *p, ast *part, const path *at) {
  if (make_type(p->m, part)->kind == TYPE_QUEUE && path_is_sized(p, at))
    emit_clause(p, CLAUSE_SOFT,
                make_compare(p->m, AST_EQ, make_unknown(p, at, ".size", p->m->integer, NULL),
                             make_ref(p->m, p->sizes[p->size_count++])),
                NULL);
  return !array_is_long(make_type(p->m, part));
}

static void emit_levels(problem *p, variable *status, variable *has_early) {
  maker *m = p->m;
  p->level = 0;
  emit_call(m, make_first_message(p, SOLVE_SEND));
  emit_messages(p, NULL);
  if (has_early)
    emit_if (m, make_ref(m, has_early)) {
      emit_messages(p, hold_early);
      emit_messages(p, prefer_sizes);
    }
  emit_set(m, status, make_solve(p, SOLVE_SOLVE));
  emit_set(m, p->ok, make_ref(m, status)); /* whether the sizes may be to blame */
  for (uint32_t level = 1; level < p->levels; level++)
    emit_if (m, make_status_is(m, status, HAS_SOLUTION))
      emit_loop (m) {
        ast_set(m->into.parent, FLAG_LONG, true);
        emit_next_level(p, status);
        emit_test(m, make_status_is(m, status, HAS_OTHER_SIZES));
      }
}

static void emit_on_host(problem *p, variable *has_early) {
  maker *m = p->m;
  p->level = 0;
  if (!p->has_long_loops) {
    ast *solve = make_first_message(p, SOLVE_SOLVE);
    emit_into (m, solve, LIST_stmtsp)
      emit_clauses(p, WALK_HOST);
    emit_set(m, p->ok, solve);
    return;
  }
  variable *status = make_temporary(m, "$status", m->word), *tries = emit_counter(m);
  if (p->has_inner_sizes)
    emit_loop (m) {
      ast_set(m->into.parent, FLAG_LONG, true);
      emit_levels(p, status, NULL);
      emit_test(m,
                make_compare(m, AST_LOGAND, make_ref(m, p->ok), make_not(m, make_ref(m, status))));
      emit_add(m, tries, 1);
      emit_demand(m, make_compare(m, AST_LT, make_ref(m, tries), make_number(m, HOST_TRIES)),
                  "randomize cannot tell whether any sizes of these nested arrays have a solution");
    }
  else
    emit_levels(p, status, has_early);
  emit_set(m, p->ok, make_status_is(m, status, HAS_SOLUTION));
  emit_if (m, make_ref(m, p->ok)) {
    ast *fetch = make_solve(p, SOLVE_FETCH);
    p->purpose = WALK_FLAT;
    emit_into (m, fetch, LIST_stmtsp)
      walk_variables(p, declare_targets);
    emit_call(m, fetch);
    p->purpose = WALK_CHECK;
    walk_variables(p, fetch_elements);
  }
}

static void survey(problem *p) {
  for (int pass = 0; pass < 2; pass++) {
    p->levels = 1;
    p->has_longs = p->has_leftovers = p->leftovers_touch_flat = p->needs_host = p->has_inner_sizes =
        p->has_long_loops = false;
    emit_into (p->m, make_node(p->m, AST_BEGIN, NULL), LIST_stmtsp) {
      p->purpose = WALK_SURVEY;
      walk_constraints(p);
      walk_variables(p, declare_unknowns);
    }
  }
  p->needs_host |= p->leftovers_touch_flat && p->levels > 1;
}

static void emit_walk(problem *p, part_body *body) {
  p->purpose = WALK_CHECK; /* which goes through long arrays too */
  walk_variables(p, body);
}

static void emit_solution(solver_call *c) {
  problem *p = &c->problem;
  maker *m = p->m;
  bool resizes = p->levels > 1;
  bool has_order = resizes || (p->has_long_loops && shlen(p->early));
  variable *has_early = c->has_early =
      has_order && !p->needs_host ? make_temporary(m, "$early", m->bit) : NULL;
  p->facts = add_facts(p, (draw_facts){0});
  randomizer_of(p->x)->facts[p->facts] =
      (draw_facts){p->facts, .fails = p->needs_host || p->has_leftovers,
                   .needs_host = p->needs_host || p->has_leftovers,
                   .fails_late = p->needs_host ? resizes : p->has_leftovers};
  for (ptrdiff_t i = 0; i < shlen(p->early); i++)
    emit_set(m, p->early[i].value, make_number(m, 0));
  p->purpose = WALK_PRELUDE;
  walk_constraints(p);
  if (p->has_longs || p->has_leftovers)
    emit_into (m, emit_inexact(c, FACT_LATE), LIST_stmtsp)
      emit_walk(p, save_members);
  emit_set(m, p->ok, make_number(m, 0));
  if (!p->needs_host)
    emit_on_device(c);
  emit_into (m, emit_inexact(c, FACT_FAILS), LIST_stmtsp)
    emit_if (m, make_not(m, make_ref(m, p->ok))) {
      if (p->has_leftovers && !p->needs_host)
        emit_walk(p, restore_containers);
      if (p->has_long_loops) {
        emit_on_host(p, has_early);
      } else {
        emit_into (m, emit_inexact(c, FACT_HOST), LIST_stmtsp)
          emit_on_host(p, NULL);
        ast *explain = make_first_message(p, SOLVE_EXPLAIN);
        emit_into (m, explain, LIST_stmtsp)
          emit_clauses(p, WALK_HOST);
        emit_if (m, make_not(m, make_inexact(p, p->facts, FACT_HOST, m->bit)))
          emit_call(m, explain);
      }
      if (p->has_longs || p->has_leftovers)
        emit_into (m, emit_inexact(c, FACT_LATE), LIST_stmtsp)
          emit_if (m, make_not(m, make_ref(m, p->ok)))
            emit_walk(p, restore_members);
    }
}

static bool note_cyclic(problem *p, ast *part, const path *at) {
  (void)part;
  p->has_cycles |= ast_text_is(at->declaration, FIELD_rand, "RANDC");
  return true;
}

static void generate(expansion *x, task *t) {
  solver_call *c = t->data;
  problem *p = &c->problem;
  p->m = &x->maker;
  sh_new_arena(p->sized);
  sh_new_arena(p->constrained);
  sh_new_arena(p->early);
  survey(p);
  emit_into (p->m, make_node(p->m, AST_BEGIN, NULL), LIST_stmtsp)
    emit_walk(p, note_cyclic);
  emit_solution(c);
  emit_if (p->m, make_ref(p->m, p->ok))
    emit_walk(p, draw_free_elements);
  if (p->has_cycles)
    emit_if (p->m, make_ref(p->m, p->ok))
      emit_walk(p, advance_cycles);
  if (x->l->tree->leaves_trail)
    emit_outcome(p);
  shfree(p->sized);
  shfree(p->constrained);
  shfree(p->early);
  arrfree(p->signatures);
  arrfree(p->ordered);
  arrfree(p->preludes);
  arrfree(p->sizes);
  visit_children(x, t->node);
}

static void emit_all_hooks(problem *p, bool is_before) {
  if (p->top.handle)
    emit_hooks(p->x, p->top.handle, is_before);
  else if (p->only)
    mark_each (listed, p->only)
      if (make_type(p->m, listed)->handle == HANDLE_OBJECT)
        emit_if (p->m, listed)
          emit_hooks(p->x, listed, is_before);
}

void randomize_expand(expansion *x, ast *a) {
  maker *m = &x->maker;
  if (!mark_is(a, MARK_RANDOMIZE " " MARK_STD_RANDOMIZE)) {
    if (mark_is(a, MARK_RAND_MODE " " MARK_CONSTRAINT_MODE " " MARK_SRANDOM " " MARK_GET_RANDSTATE
                                  " " MARK_SET_RANDSTATE) &&
        a->child->next)
      expand_control(x, a);
    return;
  }
  solver_call *c = arena_new(&x->l->arena, solver_call, 1);
  problem *p = &c->problem;
  *p = (problem){x, m, .mark = make_open(m, a)};
  p->ok = make_temporary(m, "$solved", m->bit);
  mark_each (part, p->mark) {
    p->only = mark_is(part, MARK_ONLY) ? part : p->only;
    p->inline_block = mark_is(part, MARK_ALL) ? part : p->inline_block;
  }
  if (mark_is(p->mark, MARK_RANDOMIZE)) {
    p->top.alias = p->mark->child->next;
    p->top.handle = emit_kept(m, "$object", p->mark->child->next);
    p->top.handle->list = LIST_exprp;
    emit_null_check(x, p->top.handle);
    ast_set(p->top.handle, FLAG_THIS, true);
    p->top.path.shape = shape_of_variable(x, variable_named(x->l, p->top.handle));
  }
  if (p->top.handle && p->only)
    mark_each (listed, p->only)
      if (listed->kind != AST_VARREF &&
          !(listed->kind == AST_MEMBERSEL && is_same_place(x->l, listed->child, p->top.alias)))
        lowering_refuse(x->l, listed, "a part of a member in the list of a `randomize`");
  emit_all_hooks(p, true);
  expansion_add_task(x, PHASE_GENERATE, generate, emit(m, make_node(m, AST_BEGIN, NULL)), NO_SHAPE,
                     c);
  emit_if (m, make_ref(m, p->ok))
    emit_all_hooks(p, false);
  if (a->kind == AST_EXPRSTMT)
    make_close(m, a, make_ref(m, p->ok));
}

void randomize_free(expansion *x) {
  randomizer *r = x->randomizer;
  if (!r)
    return;
  arrfree(r->facts);
  shfree(r->numbers);
  arrfree(r->switches);
  hmfree(r->statics);
  arrfree(r->tables);
  if (r->memo)
    draw_memo_destroy(r->memo);
}
