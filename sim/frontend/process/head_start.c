/* Delays that end together do so in the order in which they began. So in `#100 @(posedge clk)`, the
 * thread is already waiting when `always #5 clk = ~clk` moves the clock. A generated clock has
 * moved before any delay ends, so a flag shows its edge to such a thread one delta cycle later. */
#include <sys/param.h>

#include "sim/frontend/clock/generator.h"
#include "sim/frontend/process/edge.h"
#include "sim/frontend/process/machine.h"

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
static node_id create_flag(lowering *l, const thread *t, const waveform *wave, node_id level) {
  if (!may_outlast(l, t->process, MIN(wave->high, wave->low)))
    return l->zero;
  node_id phase = choose(l, level, number(l, 64, wave->low), number(l, 64, wave->high));
  node_id moves = both(l, edge_changed(l, level, REGION_ACTIVE, t->first),
                       differs(l, now(l), number(l, 64, wave->first)));
  node_id leads = both(l, both(l, machine_is_due(l, t), moves),
                       apply(l, OP_LTU, phase, t->length->placeholder));
  variable *flag = variable_create(l, "$ahead", 1, t->first);
  variable_drive(l, flag, DRIVER_ACTIVE, either(l, leads, flag->placeholder),
                 either(l, leads, invert(l, notes_edges(l))));
  return flag->placeholder;
}

node_id machine_head_start(lowering *l, const ast *item) {
  thread *t = l->run->thread;
  ast *signal = ast_child(item, LIST_sensp);
  if (!t->length || !signal || !l->run->resuming || ast_contains(signal, AST_EXPRSTMT))
    return l->zero;
  node_id level = edge_watched(l, item, edge_follow_wires(l, settled_value(l, signal)));
  const generated_clock *clock = generator_clock(l, level);
  if (!clock || clock->kind != DRIVER_LOGIC || clock->played.by_nba)
    return l->zero;
  t->ahead = t->ahead ?: arena_new(&l->arena, node_id, array_count(l->clocks));
  node_id *flag = &t->ahead[clock - l->clocks];
  *flag = *flag ?: create_flag(l, t, &clock->played.wave, level);
  return both(l, *flag, edge_between(l, item, invert(l, level), level));
}
