/* Delays that end together do so in the order in which they began. So in `#100 @(posedge clk)`, the
 * thread is already waiting when `always #5 clk = ~clk` moves the clock. A generated clock has
 * moved before any delay ends, so a flag shows its edge to such a thread one delta cycle later. */
#include <sys/param.h>

#include "sim/frontend/clock/generator.h"
#include "sim/frontend/process/edge.h"
#include "sim/frontend/process/machine.h"

/* Of one thread over one clock. */
typedef struct head_start {
  node_id leads; /* its delay ends now, ahead of the edge that the clock has just made */
  node_id flag;  /* that edge is still to be shown to it */
} head_start;

static bool may_outlast(lowering *l, const ast *a, uint64_t phase) {
  uint64_t ticks;
  if (a->kind == AST_ASSIGNDLY)
    return false;
  if (a->kind == AST_DELAY && !delay_only_yields(l, a) &&
      (!delay_literal_ticks(l, (ast *)a, &ticks) || ticks > phase))
    return true;
  return ast_any_child(child, a, may_outlast(l, child, phase));
}

/* The flag stays up until edges are tracked again, since no thread resumes on one before then. */
static head_start create(lowering *l, const thread *t, const waveform *wave, node_id level) {
  execution run;
  execution_begin(l, &run, MODE_THREAD);
  bool is_possible = may_outlast(l, t->process, MIN(wave->high, wave->low));
  execution_end(l);
  if (!is_possible)
    return (head_start){l->zero, l->zero};
  node_id phase = choose(l, level, number(l, 64, wave->low), number(l, 64, wave->high));
  node_id moves = both(l, edge_changed(l, level, REGION_ACTIVE, t->first),
                       differs(l, now(l), number(l, 64, wave->first)));
  node_id leads = both(l, both(l, machine_is_due(l, t), moves),
                       apply(l, OP_LTU, phase, t->length->placeholder));
  variable *flag = variable_create(l, "$ahead", 1, t->first);
  variable_drive(l, flag, DRIVER_ACTIVE, either(l, leads, flag->placeholder),
                 either(l, leads, invert(l, notes_edges(l))));
  return (head_start){leads, flag->placeholder};
}

/* Both members are 0 unless `level` is a clock that moves first. */
static head_start find(lowering *l, thread *t, node_id level) {
  const generated_clock *clock = generator_clock(l, level);
  if (!clock || clock->kind != DRIVER_LOGIC || clock->played.by_nba)
    return (head_start){l->zero, l->zero};
  t->head_starts = t->head_starts ?: arena_new(&l->arena, head_start, array_count(l->clocks));
  head_start *known = &t->head_starts[clock - l->clocks];
  if (!known->flag)
    *known = create(l, t, &clock->played.wave, level);
  return *known;
}

node_id head_start_edge(lowering *l, thread *t, const ast *sensitivity) {
  node_id occurs = l->zero;
  ast_each (item, t->wake ? sensitivity : NULL, LIST_sensesp) {
    ast *signal = ast_child(item, LIST_sensp);
    if (!signal || ast_contains(signal, AST_EXPRSTMT))
      continue;
    node_id level = edge_watched(l, item, edge_follow_wires(l, settled_value(l, signal)));
    node_id flag = find(l, t, level).flag;
    if (flag != l->zero)
      occurs = either(l, occurs, both(l, flag, edge_between(l, item, invert(l, level), level)));
  }
  return occurs;
}

node_id head_start_inverts(lowering *l, thread *t, node_id condition) {
  if (!t->wake)
    return l->zero;
  return either(l, find(l, t, edge_follow_wires(l, condition)).leads,
                find(l, t, edge_follow_wires(l, invert(l, condition))).leads);
}
