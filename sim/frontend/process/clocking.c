/* The last few values of the signal take the place of that queue. */
#include "sim/frontend/process/clocking.h"

#include <string.h>

#include "sim/frontend/execute/assign.h"
#include "sim/frontend/process/thread.h"
#include "sim/frontend/tree/source.h"

enum { HISTORY = 8 };

void clocking_survey(lowering *l, const ast *a) {
  variable *queue = a->kind == AST_CMETHODHARD && !strcmp(a->name, "push")
                        ? variable_under(l, ast_child(a, LIST_fromp))
                        : NULL;
  if (queue && ast_count(a, LIST_pinsp) == 2)
    queue->sampled = ast_next(ast_child(a, LIST_pinsp));
}

bool clocking_is_sampling(lowering *l, const ast *call) {
  const variable *queue = variable_under(l, ast_child(call, LIST_fromp));
  return queue && queue->sampled;
}

/* Each entry has a value, and below it the time since which the signal has had it. */
static void keep_history(lowering *l, const ast *at, node_id value, variable *entries[HISTORY]) {
  for (uint32_t i = 0; i < HISTORY; i++)
    entries[i] = variable_for_site(l, at, i, "$history", bits(l, value) + 64);
  if (entries[0]->drivers)
    return;
  node_id newest = entries[0]->placeholder;
  node_id changes = differs(l, value, slice(l, newest, 64, bits(l, value)));
  node_id shifts = both(l, changes, differs(l, slice(l, newest, 0, 64), now(l)));
  variable_drive(l, entries[0], DRIVER_ACTIVE, changes, join(l, value, now(l)));
  for (uint32_t i = 1; i < HISTORY; i++)
    variable_drive(l, entries[i], DRIVER_ACTIVE, shifts, entries[i - 1]->placeholder);
}

node_id clocking_sample(lowering *l, ast *call) {
  if (ast_count(call, LIST_pinsp) != 3)
    return l->zero;
  const ast *time = ast_child(call, LIST_pinsp);
  node_id skew =
      length_in_ticks(l, parse_time_unit(ast_text(time, FIELD_timeunit)), ast_next(time));
  node_id value = settled_value(l, variable_under(l, ast_child(call, LIST_fromp))->sampled);
  variable *entries[HISTORY];
  keep_history(l, call, value, entries);
  branch b = branch_begin(l, invert(l, apply(l, OP_LTU, now(l), skew)));
  for (uint32_t i = HISTORY; i-- > 0;) {
    node_id entry = entries[i]->placeholder;
    node_id too_new = apply(l, OP_LTU, apply(l, OP_SUB, now(l), skew), slice(l, entry, 0, 64));
    if (i == HISTORY - 1)
      fail_if(l, too_new, call, "this input changes more than 7 times within its skew");
    value = choose(l, too_new, value, slice(l, entry, 64, bits(l, value)));
  }
  assign_value(l, ast_next(ast_next(time)), value);
  branch_end(l, &b);
  return l->zero;
}
