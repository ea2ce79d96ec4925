#include "sim/frontend/clock/gate.h"

#include "sim/frontend/clock/generator.h"
#include "sim/frontend/draft/prove.h"
#include "sim/frontend/process/classify.h"
#include "sim/frontend/process/edge.h"
#include "sim/frontend/process/thread.h"
#include "sim/frontend/tree/source.h"

enum { MOST_GATES = 16 };

static const variable *whole_variable(const lowering *l, node_id id) {
  const node *x = &l->draft->nodes[id];
  return x->op == OP_STATE && x->width == 1 ? l->states[x->index].owner : NULL;
}

const ast *clock_writer(lowering *l, node_id signal) {
  const variable *v = whole_variable(l, signal);
  return v && v->usage.run_time_writers == 1 && !is_overlaid(v) ? v->usage.last_writer : NULL;
}

static const ast *only_statement(const ast *process) {
  const ast *found = NULL;
  ast_each (s, process, LIST_stmtsp) {
    if (s->kind == AST_COVERINC || s->kind == AST_COMMENT)
      continue;
    if (found)
      return NULL;
    found = s;
  }
  return found;
}

static bool is_assignment(const ast *a) {
  return a->kind == AST_ASSIGN || a->kind == AST_ASSIGNDLY;
}

/* Whether the process has a delay that may not end within the clock's phase. */
static bool is_slow(lowering *l, ast *a, uint64_t period) {
  if (a->kind != AST_DELAY)
    return a->list == LIST_timingControlp ||
           ast_any_child(child, a, is_slow(l, (ast *)child, period));
  uint64_t ticks;
  if (!delay_literal_ticks(l, a, &ticks))
    return true;
  return period ? ticks >= (period + 1) / 2 : ticks > ticks_per_unit(l, source_time_unit(l, a));
}

/* Whether it is a latch that is open, or a flop that is clocked, only as the clock has this level.
 */
static bool changes_only_at(lowering *l, node_id enable, node_id clock, bool level) {
  const ast *process = clock_writer(l, edge_follow_wires(l, enable));
  if (!process || process->kind != AST_ALWAYS ||
      is_slow(l, (ast *)process, generator_period(l, edge_follow_wires(l, clock))))
    return false;
  const ast *item = ast_child(ast_child(process, LIST_sentreep), LIST_sensesp);
  if (!level_is_sensitive(process))
    return !ast_next(item) && ast_text_is(item, FIELD_edgeType, level ? "POS" : "NEG") &&
           edge_signal(l, item) == edge_follow_wires(l, clock);
  const ast *s = only_statement(process);
  if (!s || s->kind != AST_IF || ast_contains(s, AST_EXPRSTMT) ||
      ast_any_child(arm, s, arm->list == LIST_elsesp && ast_any(arm, is_assignment)))
    return false;
  node_id is_open = any(l, settled_value(l, ast_child(s, LIST_condp)));
  return prove_always(l, either(l, invert(l, is_open), level ? clock : invert(l, clock)));
}

static node_id source_of_one(lowering *l, node_id signal) {
  const variable *v = whole_variable(l, signal);
  const driver *d = v && array_count(v->drivers) == 1 && v->usage.writers == 1 ? v->drivers : NULL;
  if (!d || d->kind != DRIVER_LOGIC || d->patch.enable != l->one || is_overlaid(v))
    return NO_NODE;
  node gate = l->draft->nodes[d->patch.value];
  for (int i = 0; i < 2 && (gate.op == OP_AND || gate.op == OP_OR); i++) {
    node_id source = edge_follow_wires(l, gate.args[i]);
    const variable *clock = whole_variable(l, source);
    if (clock && !clock->usage.pulses &&
        changes_only_at(l, gate.args[1 - i], gate.args[i], gate.op == OP_OR))
      return source;
  }
  return NO_NODE;
}

node_id clock_gate_source(lowering *l, node_id signal) {
  node_id source = signal;
  for (int gates = 0; source && gates < MOST_GATES; gates++) {
    signal = source;
    source = source_of_one(l, signal);
  }
  return signal;
}
