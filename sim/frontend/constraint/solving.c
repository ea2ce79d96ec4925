/* Lowers a SOLVE. Its statements are executed like any others, but an unknown reads as a leaf that
 * nothing drives, so each clause is a node that depends on those leaves. */
#include "sim/frontend/constraint/problem.h"
#include "sim/frontend/execute/place.h"
#include "sim/frontend/host/request.h"
#include "sim/netlist/build_mix.h"
#include "sim/netlist/mix.h"
#include "sim/solve/draw.h"
#include "sim/solve/message.h"

enum { DEEPEST_CONDITIONS = 6 };

typedef struct {
  uint32_t unknown;
  node_id guard;
  place place;
} target;

/* Arrays are stb_ds arrays. */
typedef struct gathering {
  draw_source source; /* first, so that its callbacks find the rest */
  lowering *l;
  const ast *at;
  bool is_for_host;
  bool loops; /* the problem comes in several messages */
  clause_list list;
  node_id *declared; /* by unknown: whether it is solved for, on the device */
  target *targets;
  struct {
    uint32_t key;
    node_id value;
  } * defined;     /* on the device: what an unknown of this number stands for */
  node_id entered; /* the flow's condition outside */
  node_id key;
  uint32_t words; /* drawn so far */
} gathering;

static randomizer *state_of(lowering *l) {
  return randomizer_of(l->objects);
}

static unknown read_key(lowering *l, const ast *a) {
  unknown u = {.number = a->variable_id};
  uint32_t count = 0;
  ast_each (index, a, LIST_argsp) {
    node_id value = evaluate(l, index);
    u.indices[count++] = resize(l, value, max_u32(bits(l, value), 64));
  }
  return u;
}

static node_id is_same_unknown(lowering *l, const unknown *a, const unknown *b) {
  node_id same = number(l, 1, a->number == b->number);
  for (uint32_t i = 0; same != l->zero && i < UNKNOWN_MOST_INDICES && a->indices[i]; i++) {
    uint32_t width = max_u32(bits(l, a->indices[i]), bits(l, b->indices[i]));
    same = both(l, same,
                apply(l, OP_EQ, resize(l, a->indices[i], width), resize(l, b->indices[i], width)));
  }
  return same;
}

/* Returns its index, and adds it if it is new. */
static uint32_t find_unknown(gathering *g, const ast *a) {
  lowering *l = g->l;
  unknown u = read_key(l, a);
  array_each (known, g->list.unknowns)
    if (known->number == u.number && !memcmp(known->indices, u.indices, sizeof u.indices))
      return (uint32_t)(known - g->list.unknowns);
  uint64_t key = (uint64_t)array_count(g->list.unknowns) << 24 | width_of(l, a);
  u.leaf = variable_once(l, MEMO_UNKNOWN, key, "$unknown", width_of(l, a), NULL)->placeholder;
  arrput(g->list.unknowns, u);
  arrput(g->declared, l->zero);
  return array_count(g->list.unknowns) - 1;
}

/* Whether a term of the conjunction is one of the disjunction. */
static bool plainly_implies(const netlist *n, node_id all, node_id some, uint32_t depth) {
  const node *a = &n->nodes[all], *b = &n->nodes[some];
  bool holds = all == some;
  for (int i = 0; i < 2 && depth && !holds; i++)
    holds = (a->op == OP_AND && plainly_implies(n, a->args[i], some, depth - 1)) ||
            (b->op == OP_OR && plainly_implies(n, all, b->args[i], depth - 1));
  return holds;
}

node_id evaluate_unknown(lowering *l, ast *a) {
  gathering *g = state_of(l)->gathering;
  ast *state_value = ast_child(a, LIST_exprp);
  if (!g) {
    lowering_refuse(l, a, "a random variable in this part of a constraint");
    return l->zero;
  }
  if (hmgeti(g->defined, a->variable_id) >= 0)
    return hmget(g->defined, a->variable_id);
  if (!state_value) {
    uint32_t i = find_unknown(g, a);
    return g->list.unknowns[i].leaf;
  }
  node_id value = resize(l, evaluate(l, state_value), width_of(l, a));
  if (g->is_for_host) {
    uint32_t i = find_unknown(g, a);
    node_id exists =
        ast_child(a, LIST_condp) ? evaluate_condition(l, ast_child(a, LIST_condp)) : l->one;
    arrput(g->list.clauses, ((clause){CLAUSE_VARIABLE, .unknown = i}));
    return choose(l, exists, g->list.unknowns[i].leaf, value);
  }
  unknown u = read_key(l, a);
  /* One that is certainly the same comes last: a draw fails if another is that too. */
  for (int is_certain = 0; is_certain < 2; is_certain++)
    array_each (known, g->list.unknowns) {
      node_id is_it = is_same_unknown(l, &u, known);
      if (is_it == l->zero || (is_it == l->one) != is_certain)
        continue;
      node_id declared = g->declared[known - g->list.unknowns];
      if (!plainly_implies(l->draft, l->run->flow.condition, declared, DEEPEST_CONDITIONS))
        is_it = both(l, is_it, declared);
      value = choose(l, is_it, known->leaf, value);
    }
  return value;
}

static const char *name_of(lowering *l, const ast *s) {
  location at = lowering_locate(l, s);
  return !*s->name ? NULL
         : strchr(s->name, ' ') || strchr(s->name, '(')
             ? s->name
             : arena_printf(&l->scratch, "%s (%s:%u)", s->name, basename(at.file ?: "?"), at.line);
}

static void declare(gathering *g, const ast *s, uint32_t index, node_id guard) {
  lowering *l = g->l;
  ast *out = ast_child(s, LIST_outp);
  if (g->declared[index] == l->zero)
    arrput(g->list.clauses, ((clause){CLAUSE_VARIABLE, .unknown = index}));
  g->declared[index] = either(l, g->declared[index], guard);
  if (out) {
    target t = {index, guard, place_find(l, out)};
    arrput(g->targets, t);
  }
}

static void define(gathering *g, const ast *s, node_id guard) {
  lowering *l = g->l;
  ast *defined = ast_child(s, LIST_lhsp);
  node_id term = resize(l, evaluate_child(l, s, LIST_exprp), width_of(l, defined));
  bool is_first = is_constant(l, term);
  if (!is_first && guard != l->one)
    term = choose(l, guard, term, evaluate(l, defined));
  if (g->is_for_host && g->loops) {
    arrput(g->list.clauses, ((clause){CLAUSE_DEFINE, find_unknown(g, defined), .term = term}));
    return;
  }
  hmput(g->defined, defined->variable_id, term);
}

void execute_clause(lowering *l, ast *s) {
  gathering *g = state_of(l)->gathering;
  node_id guard = l->run->flow.condition;
  ast *subject = ast_child(s, LIST_lhsp), *term = ast_child(s, LIST_exprp),
      *other = ast_child(s, LIST_rhsp);
  if (s->variable_id == CLAUSE_DEFINE) {
    define(g, s, guard);
    return;
  }
  clause c = {s->variable_id, subject ? find_unknown(g, subject) : 0, .name = name_of(l, s)};
  if (c.kind == CLAUSE_VARIABLE) {
    declare(g, s, c.unknown, guard);
    return;
  }
  if (ast_child(s, LIST_condp))
    guard = both(l, guard, evaluate_condition(l, ast_child(s, LIST_condp)));
  /* What a random condition guards may lie behind a null handle. */
  l->unchecked += ast_child(s, LIST_condp) != NULL;
  c.term = term ? evaluate(l, term) : NO_NODE;
  l->unchecked -= ast_child(s, LIST_condp) != NULL;
  c.other = other ? evaluate(l, other) : NO_NODE;
  if (c.kind == CLAUSE_HARD || c.kind == CLAUSE_SOFT || c.kind == CLAUSE_FRESH)
    c.term = any(l, c.term);
  if (c.kind == CLAUSE_FRESH)
    c.term = either(l, invert(l, guard), c.term);
  if (c.kind == CLAUSE_HARD || c.kind == CLAUSE_SOFT || c.kind == CLAUSE_DIST ||
      c.kind == CLAUSE_UNSOFT)
    c.guard = guard;
  if (c.kind == CLAUSE_ITEM) {
    c.weight = evaluate_child(l, s, LIST_valuep);
    c.weight = resize(l, c.weight, min_u32(bits(l, c.weight), 64));
  }
  c.is_shared = ast_has(s, FLAG_SHARED);
  c.is_signed = ast_has(s, FLAG_signed);
  c.is_soft = ast_has(s, FLAG_SOFT);
  arrput(g->list.clauses, c);
  ast_each (item, s, LIST_itemsp)
    execute_clause(l, item);
}

/* The statements run under a flow of their own, so that a guard holds only their conditions. */
static void gather(gathering *g, lowering *l, const ast *a) {
  execution *run = l->run;
  *g = (gathering){
      .l = l, .at = a, .is_for_host = a->variable_id != SOLVE_DRAW, .entered = run->flow.condition};
  g->loops = !ast_has(a, FLAG_BEGINS);
  uint32_t effects = array_count(run->effects), writes = array_count(run->writes),
           hits = array_count(run->hits);
  execution outer = *run;
  run->flow.condition = l->one;
  run->checked = NULL;
  run->failed = run->entered = NO_NODE;
  run->resuming = false;
  run->is_gathering = true;
  state_of(l)->gathering = g;
  execute_all(l, a, LIST_stmtsp);
  state_of(l)->gathering = NULL;
  for (uint32_t i = effects; i < array_count(run->effects); i++)
    run->effects[i].enable = both(l, g->entered, run->effects[i].enable);
  for (uint32_t i = writes; i < array_count(run->writes); i++)
    run->writes[i].write.enable = both(l, g->entered, run->writes[i].write.enable);
  for (uint32_t i = hits; i < array_count(run->hits); i++)
    run->hits[i].enable = both(l, g->entered, run->hits[i].enable);
  hmfree(run->checked);
  run->checked = outer.checked;
  run->failed = either(l, outer.failed ?: l->zero, both(l, g->entered, run->failed ?: l->zero));
  run->flow.condition = g->entered;
  run->entered = outer.entered;
  run->resuming = outer.resuming;
  run->is_gathering = false;
}

static void free_gathering(gathering *g) {
  arrfree(g->list.unknowns);
  arrfree(g->list.clauses);
  arrfree(g->declared);
  arrfree(g->targets);
  hmfree(g->defined);
}

static void assign_target(lowering *l, const target *t, node_id condition, node_id value) {
  branch b = branch_begin(l, both(l, condition, t->guard));
  if (is_reached(l))
    place_write(l, &t->place, value, LAYER_BLOCKING);
  branch_end(l, &b);
}

static node_id next_word(draw_source *source) {
  gathering *g = (gathering *)source;
  lowering *l = g->l;
  node_id first = netlist_add_mix(l->draft, apply_number(l, OP_ADD, slice(l, g->key, 0, 32),
                                                         (uint32_t)(++g->words * MIX_GOLDEN)));
  return netlist_add_mix(l->draft, apply(l, OP_ADD, first, slice(l, g->key, 32, 32)));
}

/* Set-up fills it before anything else. */
static uint32_t add_table(draw_source *source, const uint32_t *words, uint32_t count) {
  gathering *g = (gathering *)source;
  lowering *l = g->l;
  randomizer *r = state_of(l);
  array_each (known, r->tables)
    if (known->count == count && !memcmp(known->words, words, count * sizeof *words))
      return known->memory;
  random_table t = {
      arena_copy(&l->arena, words, count * sizeof *words), count,
      variable_add_memory(l, variable_create(l, "$solutions", 1, g->at), "", 32, count)};
  l->draft->memories[t.memory].origin = ORIGIN_TABLE;
  arrput(r->tables, t);
  return t.memory;
}

void solve_fill_tables(lowering *l) {
  statement *fills = NULL;
  const random_table *tables = l->objects && l->objects->randomizer ? state_of(l)->tables : NULL;
  array_each (t, tables)
    for (uint32_t i = 0; i < t->count; i++)
      if (t->words[i])
        arrput(fills,
               ((statement){STATEMENT_WRITE, t->memory,
                            .args = {number(l, 32, i), number(l, 32, t->words[i]), ones(l, 32)}}));
  if (!fills)
    return;
  uint32_t count = array_count(fills);
  array_each (s, l->draft->setup) {
    s->target += s->kind == STATEMENT_JUMP ? count : 0;
    arrput(fills, *s);
  }
  arrfree(l->draft->setup);
  l->draft->setup = fills;
}

/* Code that was left out as needless must be lowered after all. */
static void learn(lowering *l, bool *fact, bool holds) {
  l->run->retry |= holds && !*fact && l->run->mode != MODE_PROCEDURE;
  *fact |= holds;
}

static void note_outcome(lowering *l, const ast *a, draw_outcome outcome) {
  draw_facts *own = &state_of(l)->facts[ast_child(a, LIST_condp)->variable_id],
             *call = &state_of(l)->facts[own->call];
  bool fails = outcome.succeeds != l->one;
  learn(l, &own->retries, !outcome.is_exact && !is_constant(l, outcome.succeeds));
  learn(l, &call->fails, fails);
  learn(l, &call->needs_host, fails && !outcome.is_exact);
  learn(l, &call->fails_late, fails && (own->is_late || own->resizes));
  const exit_target *loop = l->run->targets;
  while (loop && loop->block->kind != AST_LOOP)
    loop = loop->outer;
  if (loop && own->retries && !ast_has(loop->block, FLAG_ITERATES) &&
      l->run->mode != MODE_PROCEDURE) {
    ast_set((ast *)loop->block, FLAG_ITERATES, true);
    l->run->retry = true;
  }
}

/* Two handles may refer to one object, whose members the host then takes as one. */
static node_id are_all_apart(gathering *g) {
  lowering *l = g->l;
  node_id apart = l->one;
  for (uint32_t i = 0; i < array_count(g->declared); i++)
    for (uint32_t k = 0; k < i; k++) {
      node_id same = is_same_unknown(l, &g->list.unknowns[i], &g->list.unknowns[k]);
      if (same != l->zero)
        apart = both(l, apart, invert(l, both(l, same, both(l, g->declared[i], g->declared[k]))));
    }
  return apart;
}

static node_id draw(gathering *g, const ast *a) {
  lowering *l = g->l;
  randomizer *r = state_of(l);
  r->memo = r->memo ?: draw_memo_create();
  g->source = (draw_source){l->draft, next_word, add_table, r->memo};
  g->key = resize(l, evaluate_child(l, a, LIST_seedp), 64);
  node_id *values = arena_new(&l->scratch, node_id, array_count(g->declared) + 1),
          apart = are_all_apart(g);
  draw_outcome outcome = draw_solution(&g->source, &g->list, values);
  outcome.succeeds = both(l, outcome.succeeds, apart);
  outcome.is_exact &= apart == l->one;
  note_outcome(l, a, outcome);
  array_each (t, g->targets)
    assign_target(l, t, outcome.succeeds, values[t->unknown]);
  return outcome.succeeds;
}

static void write_message(gathering *g, request *r, const uint32_t *listed) {
  static const message_order orders[] = {[SOLVE_KEEP] = ORDER_KEEP,
                                         [SOLVE_EXPLAIN] = ORDER_EXPLAIN,
                                         [SOLVE_SOLVE] = ORDER_SOLVE,
                                         [SOLVE_FETCH] = ORDER_NONE};
  lowering *l = g->l;
  bool begins = ast_has(g->at, FLAG_BEGINS);
  node_id *arguments = NULL;
  message m = {&g->list, begins,
               begins ? resize(l, evaluate_child(l, g->at, LIST_seedp), 64) : NO_NODE,
               orders[g->at->variable_id], listed};
  r->text = message_write(&l->scratch, l->draft, &m, &arguments);
  array_each (argument, arguments)
    request_add_argument(r, *argument);
  arrfree(arguments);
}

node_id evaluate_solve(lowering *l, ast *a) {
  gathering g;
  node_id result = l->zero;
  gather(&g, l, a);
  if (a->variable_id == SOLVE_DRAW) {
    result = draw(&g, a);
  } else if (g.list.clauses || a->variable_id != SOLVE_SEND || ast_has(a, FLAG_BEGINS)) {
    request r = {a, .kind = CALL_CONSTRAIN};
    uint32_t *kept = NULL;
    for (uint32_t i = 0; a->variable_id == SOLVE_KEEP && i < array_count(g.declared); i++)
      arrput(kept, i);
    write_message(&g, &r, kept);
    request_notify(l, &r);
    request_free(&r);
    arrfree(kept);
  }
  free_gathering(&g);
  return result;
}

bool solve_waits(const ast *a) {
  return a->kind == AST_SOLVE && a->variable_id >= SOLVE_SOLVE;
}

typedef struct {
  request request; /* first, so that the callbacks find the rest */
  gathering gathering;
} solver_request;

static void ask(lowering *l, request *r, ast *a) {
  gathering *g = &((solver_request *)r)->gathering;
  uint32_t *listed = NULL;
  (void)l;
  (void)a;
  array_each (t, g->targets)
    arrput(listed, t->unknown);
  write_message(g, r, listed);
  arrfree(listed);
}

static void take(lowering *l, builtin_loop *op, const request *r, ast *a) {
  const gathering *g = &((const solver_request *)r)->gathering;
  node_id status = request_target(l, r, 0);
  node_id is_solved = a->variable_id == SOLVE_FETCH ? l->one : apply_number(l, OP_EQ, status, 1);
  write_variable(l, op->result, status);
  array_each (t, g->targets)
    assign_target(l, t, is_solved, request_target(l, r, (uint32_t)(t - g->targets) + 1));
}

node_id loop_solve(lowering *l, builtin_loop *op, ast *a) {
  solver_request r = {.request = {a, .kind = CALL_SOLVE}};
  gather(&r.gathering, l, a);
  request_add_target(&r.request, TARGET_BITS, 32);
  array_each (t, r.gathering.targets)
    request_add_target(&r.request, TARGET_BITS,
                       bits(l, r.gathering.list.unknowns[t->unknown].leaf));
  node_id is_over = request_loop(l, op, &r.request, ask, take, a);
  free_gathering(&r.gathering);
  return is_over;
}

bool inexact_is_early(const ast *a) {
  return !strcmp(a->name, FACT_LATE);
}

bool is_inexact(lowering *l, const ast *a) {
  const draw_facts *facts = &state_of(l)->facts[a->variable_id];
  if (!strcmp(a->name, FACT_LATE))
    return facts->fails_late;
  return !strcmp(a->name, FACT_RETRIES) ? facts->retries
         : !strcmp(a->name, FACT_HOST)  ? facts->needs_host
                                        : facts->fails;
}
