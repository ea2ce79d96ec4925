/* Control flow becomes jumps, since the host can follow those. What lies between them is a *step*:
 * execute() or evaluate() runs it symbolically, as for any process, and `flush` emits what it has
 * changed as statements. */
#include "sim/frontend/execute/procedure.h"
#include "sim/frontend/constraint/randomize.h"
#include "sim/frontend/execute/recursion.h"

#include <assert.h>
#include <string.h>

#include "sim/frontend/builtin/builtin_loop.h"
#include "sim/frontend/builtin/cover.h"
#include "sim/frontend/builtin/real.h"
#include "sim/frontend/builtin/text.h"
#include "sim/frontend/host/memory_file.h"

typedef struct {
  exit_target target; /* first, so that target_find finds the label */
  uint32_t *jumps;    /* stb_ds: statements that jump past the block */
} label;

typedef struct {
  lowering *l;
  exit_target *labels;
  const ast *at;
  execution step;
  uint32_t temporaries; /* in use by the present step */
  bool several;         /* the step makes more than one change, so it saves its values first */
} walker;

static statement **list_of(lowering *l) {
  return l->in_final ? &l->draft->final : &l->draft->setup;
}

static uint32_t next_index(lowering *l) {
  return array_count(*list_of(l));
}

static statement assignment(lowering *l, variable *v, uint32_t lsb, node_id value) {
  arrput(v->drivers, ((driver){DRIVER_PROCEDURE, l->zero, {.lsb = lsb, .width = bits(l, value)}}));
  v->in_setup = true;
  return (statement){STATEMENT_ASSIGN, l->draft->nodes[v->placeholder].index, {value}, .lsb = lsb};
}

/* The target of a statement that sets all of `v`. */
static uint32_t target_of(lowering *l, variable *v) {
  return assignment(l, v, 0, v->placeholder).target;
}

static void emit(walker *w, statement s) {
  s.at = lowering_locate(w->l, w->at);
  arrput(*list_of(w->l), s);
}

static uint32_t emit_jump(walker *w, node_id condition) {
  emit(w, (statement){.kind = STATEMENT_JUMP, .args = {condition}});
  return next_index(w->l) - 1;
}

static void land(walker *w, uint32_t jump) {
  uint32_t next = next_index(w->l);
  assert(jump < next);
  (*list_of(w->l))[jump].target = next;
}

/* The statements of a step run in turn, but all its values are those from before it. So each is
 * first saved in a temporary, as a swap needs. */
static node_id save(walker *w, node_id value) {
  lowering *l = w->l;
  if (is_constant(l, value) || !w->several)
    return value;
  uint64_t key = (uint64_t)w->temporaries++ << 24 | bits(l, value);
  variable *v = variable_once(l, MEMO_TEMPORARY, key, "$saved", bits(l, value), NULL);
  emit(w, assignment(l, v, 0, value));
  return v->placeholder;
}

static uint32_t add_effect(lowering *l, effect e) {
  e.region = REGION_PROCEDURE;
  arrput(l->draft->effects, e);
  return array_count(l->draft->effects) - 1;
}

static void begin_step(walker *w) {
  execution_begin(w->l, &w->step, MODE_PROCEDURE);
}

/* Ends the step, and emits its effects and assignments. Returns a node for the value that `result`
 * had before them. */
static node_id flush(walker *w, node_id result) {
  lowering *l = w->l;
  execution *run = l->run;
  const stored *patches = store_list(l, run->flow.store);
  uint32_t count = array_count(run->writes);
  for (const stored *x = patches; x; x = x->next)
    count++;
  w->several = count + (result != NO_NODE) + (run->finished != NO_NODE) > 1;
  w->temporaries = 0;
  array_each (e, run->effects)
    emit(w, (statement){.kind = STATEMENT_EFFECT, .target = add_effect(l, *e)});
  cover_commit(l, REGION_PROCEDURE, l->one);
  result = result ? save(w, result) : NO_NODE;
  node_id finished = run->finished ? save(w, run->finished) : NO_NODE;
  statement *changes = NULL;
  array_each (pending, run->writes) {
    const memory_write *x = &pending->write;
    node_id mask = choose(l, x->enable, x->mask, number(l, bits(l, x->mask), 0));
    statement s = {.kind = STATEMENT_WRITE, .target = x->memory};
    s.args[0] = save(w, x->address);
    s.args[1] = save(w, x->data);
    s.args[2] = save(w, mask);
    arrput(changes, s);
  }
  for (const stored *x = patches; x; x = x->next)
    arrput(changes, assignment(l, x->variable, x->patch.lsb, save(w, x->patch.held)));
  array_each (s, changes)
    emit(w, *s);
  arrfree(changes);
  if (finished) {
    l->stopped = l->stopped ?: variable_create(l, "$stopped", 1, w->at);
    emit(w, assignment(l, l->stopped, 0, finished));
    uint32_t jump = emit_jump(w, l->stopped->placeholder);
    arrput(l->stops, jump);
  }
  if (run->retry)
    refuse_unbounded_loop(l, w->at);
  execution_end(l);
  return result;
}

static void walk_all(walker *w, const ast *parent, ast_list list);

static bool needs_statements(const ast *a) {
  return is_builtin_loop(a) || a->kind == AST_LOOP || a->kind == AST_RECURSIVE ||
         a->kind == AST_SFORMATF || real_library_function(a) != MATH_COUNT;
}

/* Whether the node keeps an assignment from being folded into a starting value. */
static bool cannot_fold(const ast *a) {
  return needs_statements(a) || a->kind == AST_LOOPTEST || a->kind == AST_JUMPGO ||
         a->kind == AST_READMEM || a->kind == AST_WRITEMEM || a->kind == AST_TESTPLUSARGS ||
         a->kind == AST_VALUEPLUSARGS || a->kind == AST_SFORMAT || a->kind == AST_CMETHODHARD ||
         a->kind == AST_SOLVE;
}

static void emit_plusarg(walker *w, ast *call, node_id search) {
  lowering *l = w->l;
  plusarg_result *r = arena_new(&l->arena, plusarg_result, 1);
  ast *out = ast_child(call, LIST_outp);
  r->present = variable_create(l, "$plusarg", 1, call);
  /* One more character shows whether a string fits. */
  uint32_t spare = out && lowering_type(l, out)->kind == TYPE_STRING ? 8 : 0;
  r->value = out ? variable_create(l, "$plusarg.value", width_of(l, out) + spare, call) : NULL;
  const char *text = text_as_constant(l, search);
  const char *conversion = text ? strrchr(text, '%') : NULL;
  bool reads_real = conversion && strpbrk(conversion, "efgEFG");
  if (out && reads_real != (lowering_type(l, out)->kind == TYPE_REAL))
    lowering_refuse(l, call, "$value$plusargs that converts between an integer and a real");
  emit(w, (statement){STATEMENT_FIND_PLUSARG, target_of(l, r->present), .args = {search}});
  if (out)
    emit(w, (statement){STATEMENT_READ_PLUSARG, target_of(l, r->value), .args = {search}});
  *lowering_memo(l, MEMO_PLUSARG, call->id) = r;
}

const plusarg_result *procedure_look_up_plusarg(lowering *l, ast *call) {
  if (!*lowering_memo(l, MEMO_PLUSARG, call->id)) {
    node_id search = evaluate_child(l, call, LIST_searchp);
    if (!is_constant(l, search)) {
      lowering_refuse(l, call, "a plusarg whose name is not a constant, outside time zero");
      return NULL;
    }
    bool in_final = l->in_final;
    l->in_final = in_final && l->run->mode == MODE_PROCEDURE;
    emit_plusarg(&(walker){.l = l, .at = call}, call, search);
    l->in_final = in_final;
  }
  return *lowering_memo(l, MEMO_PLUSARG, call->id);
}

static node_id step_value(walker *w, ast *a) {
  begin_step(w);
  return flush(w, evaluate(w->l, a));
}

/* The host formats text better than logic does. */
static void hoist_format(walker *w, ast *format) {
  lowering *l = w->l;
  begin_step(w);
  effect e = effect_from_format(l, format);
  bool pure = !w->step.flow.store && !w->step.writes && !w->step.effects;
  execution_end(l);
  if (!pure)
    return;
  /* One more character shows whether the text fits. */
  variable *v = variable_create(l, "$sformatf", l->types.string_width + 8, format);
  emit(w, (statement){STATEMENT_FORMAT, target_of(l, v), .effect = add_effect(l, e)});
  *lowering_memo(l, MEMO_TEXT, format->id) = v;
}

static void hoist_builtin_loop(walker *w, ast *a) {
  lowering *l = w->l;
  begin_step(w);
  builtin_begin(l, a);
  flush(w, NO_NODE);
  uint32_t top = next_index(l);
  begin_step(w);
  node_id goes_on = flush(w, invert(l, builtin_round(l, a)));
  emit(w, (statement){.kind = STATEMENT_JUMP, .target = top, .args = {goes_on}});
}

static void hoist_math(walker *w, ast *a) {
  lowering *l = w->l;
  ast *second = ast_child(a, LIST_rhsp);
  begin_step(w);
  node_id operands = resize(l, evaluate_child(l, a, LIST_lhsp), 64);
  operands =
      flush(w, join(l, second ? resize(l, evaluate(l, second), 64) : number(l, 64, 0), operands));
  uint32_t target = target_of(l, variable_ahead(l, a));
  emit(w, (statement){STATEMENT_MATH, target,
                      .args = {slice(l, operands, 0, 64), slice(l, operands, 64, 64)},
                      .function = real_library_function(a)});
}

static void hoist(walker *w, ast *a, bool printed);

/* For ?:, &&, || and ->, jumps over the operand that is not evaluated. */
static void hoist_lazy(walker *w, ast *a) {
  lowering *l = w->l;
  ast *second = a->child->next;
  hoist(w, a->child, false);
  if (!ast_any(second, needs_statements) &&
      !(second->next && ast_any(second->next, needs_statements)))
    return;
  begin_step(w);
  node_id first = flush(w, any(l, evaluate_ahead(l, a->child)));
  uint32_t skip = emit_jump(w, a->kind == AST_LOGOR ? first : invert(l, first));
  hoist(w, second, false);
  uint32_t end = emit_jump(w, l->one);
  land(w, skip);
  hoist(w, second->next, false);
  land(w, end);
}

/* Emits the parts of an expression that must be statements, such as calls with loops and
 * $value$plusargs, ahead of it. thread_hoist does the same for a thread. */
static void hoist(walker *w, ast *a, bool printed) {
  if (!a)
    return;
  if (a->kind == AST_EXPRSTMT) {
    walk_all(w, a, LIST_stmtsp);
    ast_set(a, FLAG_HOISTED, true);
    hoist(w, ast_child(a, LIST_resultp), false);
    return;
  }
  if (ast_is_lazy(a) && a->child && a->child->next) {
    hoist_lazy(w, a);
    return;
  }
  ast_each_child (child, a)
    if (child->list != LIST_withp && (a->kind != AST_SOLVE || child->list == LIST_seedp))
      hoist(w, child, a->kind == AST_DISPLAY);
  if (is_builtin_loop(a))
    hoist_builtin_loop(w, a);
  if (real_library_function(a) != MATH_COUNT)
    hoist_math(w, a);
  if (a->kind == AST_TESTPLUSARGS || a->kind == AST_VALUEPLUSARGS)
    emit_plusarg(w, a, step_value(w, ast_child(a, LIST_searchp)));
  if (a->kind == AST_SFORMATF && !printed && !*lowering_memo(w->l, MEMO_TEXT, a->id))
    hoist_format(w, a);
}

static node_id step_condition(walker *w, const ast *s) {
  hoist(w, ast_child(s, LIST_condp), false);
  begin_step(w);
  return flush(w, evaluate_condition(w->l, ast_child(s, LIST_condp)));
}

static void walk_if(walker *w, const ast *s) {
  lowering *l = w->l;
  node_id condition = step_condition(w, s);
  if (is_constant(l, condition)) {
    walk_all(w, s, condition == l->one ? LIST_thensp : LIST_elsesp);
    return;
  }
  uint32_t skip = emit_jump(w, invert(l, condition));
  walk_all(w, s, LIST_thensp);
  uint32_t end = emit_jump(w, l->one);
  land(w, skip);
  walk_all(w, s, LIST_elsesp);
  land(w, end);
}

static void walk_case(walker *w, ast *s, label *end) {
  lowering *l = w->l;
  hoist(w, ast_child(s, LIST_exprp), false);
  node_id value = step_value(w, ast_child(s, LIST_exprp));
  variable *kept = variable_create(l, "$case", bits(l, value), s);
  emit(w, assignment(l, kept, 0, value));
  walk_all(w, s, LIST_notParallelp);
  const ast *fallback = NULL;
  ast_each (item, s, LIST_itemsp) {
    if (!ast_child(item, LIST_condsp)) {
      fallback = item;
      continue;
    }
    begin_step(w);
    uint32_t skip =
        emit_jump(w, invert(l, flush(w, case_item_matches(l, s, kept->placeholder, item))));
    walk_all(w, item, LIST_stmtsp);
    uint32_t jump = emit_jump(w, l->one);
    arrput(end->jumps, jump);
    land(w, skip);
  }
  walk_all(w, fallback, LIST_stmtsp);
}

static void walk_block(walker *w, ast *s) {
  label end = {.target = {.outer = w->labels, .block = s}};
  w->labels = &end.target;
  uint32_t top = next_index(w->l);
  if (s->kind == AST_CASE)
    walk_case(w, s, &end);
  else
    walk_all(w, s, LIST_stmtsp);
  if (s->kind == AST_LOOP)
    emit(w, (statement){.kind = STATEMENT_JUMP, .target = top, .args = {w->l->one}});
  array_each (jump, end.jumps)
    land(w, *jump);
  arrfree(end.jumps);
  w->labels = end.target.outer;
}

static void walk_exit(walker *w, const ast *s) {
  lowering *l = w->l;
  label *target = (label *)target_find(l, w->labels, s);
  if (!target)
    return;
  uint32_t jump = emit_jump(w, s->kind == AST_LOOPTEST ? invert(l, step_condition(w, s)) : l->one);
  arrput(target->jumps, jump);
}

/* A node's `point` is the statement at which the flow enters the block, or returns to the call. */
static void walk_recursion(walker *w, ast *s) {
  lowering *l = w->l;
  if (s->kind == AST_RECURSE)
    emit(w, (statement){STATEMENT_JUMP, tree_follow(l->tree, s, FIELD_blockp)->point,
                        .args = {l->one}});
  s->point = next_index(l);
  if (s->kind == AST_RECURSE)
    return;
  walk_all(w, s, LIST_stmtsp);
  ast **calls = recursion_list_calls(l, s);
  array_each (call, calls) {
    node_id back = step_value(w, ast_child(s, LIST_condp));
    node_id returns = apply_number(l, OP_EQ, back, (*call)->variable_id);
    if ((*call)->point) /* or else a constant condition has left it out */
      emit(w, (statement){STATEMENT_JUMP, (*call)->point, .args = {returns}});
  }
  arrfree(calls);
}

static void walk_readmem(walker *w, ast *s, uint32_t target) {
  ast_each_child (operand, s)
    hoist(w, operand, false);
  begin_step(w);
  statement read = memory_file_statement(w->l, s, target);
  flush(w, NO_NODE);
  emit(w, read);
}

void procedure_emit(lowering *l, const ast *at, statement s) {
  emit(&(walker){.l = l, .at = at}, s);
}

variable *procedure_keep(lowering *l, const ast *at, node_id value) {
  variable *v = variable_create(l, "$kept", bits(l, value), at);
  procedure_emit(l, at, assignment(l, v, 0, value));
  return v;
}

node_id procedure_can_open(lowering *l, const ast *at, node_id name) {
  variable *v = variable_create(l, "$can_open", 1, at);
  procedure_emit(l, at, (statement){STATEMENT_CAN_OPEN, target_of(l, v), .args = {name}});
  return v->placeholder;
}

static void close_start(lowering *l, const ast *a) {
  variable *v = variable_named(l, a);
  if (v)
    v->in_setup = true;
  ast_each_child (child, a)
    close_start(l, child);
}

static void walk(walker *w, ast *s) {
  const ast *outer = w->at;
  w->at = s;
  switch (s->kind) {
  case AST_IF:
    walk_if(w, s);
    break;
  case AST_CASE:
  case AST_LOOP:
  case AST_JUMPBLOCK:
  case AST_BEGIN:
    walk_block(w, s);
    break;
  case AST_INEXACT: /* set-up cannot be lowered again once a later draw turns out to fail */
    walk_all(w, is_inexact(w->l, s) || inexact_is_early(s) ? s : NULL, LIST_stmtsp);
    break;
  case AST_RECURSIVE:
  case AST_RECURSE:
    walk_recursion(w, s);
    break;
  case AST_LOOPTEST:
  case AST_JUMPGO:
    walk_exit(w, s);
    break;
  default:
    if (s->kind == AST_READMEM && memory_file_target(w->l, s) != NO_INDEX) {
      walk_readmem(w, s, memory_file_target(w->l, s));
    } else {
      hoist(w, s, false);
      begin_step(w);
      execute(w->l, s);
      flush(w, NO_NODE);
    }
  }
  w->at = outer;
}

static void walk_all(walker *w, const ast *parent, ast_list list) {
  ast_each (s, parent, list)
    walk(w, s);
}

void procedure_add(lowering *l, ast *s) {
  /* Inside a loop, even a memory's first assignment may follow another. */
  if (s->kind != AST_ASSIGN)
    close_start(l, s);
  walk(&(walker){.l = l}, s);
  close_start(l, s);
}

node_id procedure_end(lowering *l) {
  node_id goes_on = l->stopped ? invert(l, l->stopped->placeholder) : NO_NODE;
  array_each (jump, l->stops)
    land(&(walker){.l = l}, *jump);
  arrfree(l->stops);
  l->stopped = NULL;
  return goes_on;
}

bool procedure_fold(lowering *l, ast *s, bool declared) {
  if (s->kind == AST_COMMENT)
    return true;
  const variable *v = variable_under(l, ast_child(s, LIST_lhsp));
  if ((s->kind != AST_ASSIGN && s->kind != AST_ASSIGNDLY && s->kind != AST_ASSIGNW &&
       s->kind != AST_POSTPONE) ||
      ast_any(s, cannot_fold) || (v && !v->placeholder))
    return false;
  execution run;
  execution_begin(l, &run, MODE_PROCEDURE);
  execute(l, s);
  bool constant = !run.effects && !run.writes && !run.retry;
  const stored *patches = store_list(l, run.flow.store);
  for (const stored *x = patches; x; x = x->next)
    constant &=
        !x->variable->in_setup && x->patch.enable == l->one && is_constant(l, x->patch.value);
  if (constant) {
    for (const stored *x = patches; x; x = x->next)
      variable_set_start(l, x->variable, x->patch.lsb, x->patch.value, declared);
    cover_commit(l, REGION_PROCEDURE, l->one);
  }
  execution_end(l);
  return constant;
}

void procedure_set_declared(lowering *l, variable *v, ast *value) {
  execution run;
  execution_begin(l, &run, MODE_PROCEDURE);
  if (v->placeholder) {
    variable_set_start(
        l, v, 0,
        resize(l, value ? evaluate_as(l, value, v->type) : aggregate_default(l, v->type), v->width),
        true);
  } else {
    node_id *elements = NULL;
    aggregate_elements(l, value, v->type, &elements);
    for (uint32_t i = 0; i < array_count(elements); i++)
      if (!netlist_is_zero(l->draft, elements[i]))
        put_word(l, v->memory, number(l, 32, i), elements[i]);
    arrfree(elements);
  }
  flush(&(walker){.l = l, .at = value}, NO_NODE);
}
