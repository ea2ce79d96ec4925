#include "sim/frontend/process/resolution.h"

#include "sim/base/text.h"
#include "sim/frontend/draft/uses.h"

static bool reads_part(lowering *l, const ast *a, const char *net, const char *suffix) {
  const variable *v = a->kind == AST_VARREF ? variable_under(l, a) : NULL;
  return (v && text_after(text_after(v->name, net), suffix)) ||
         ast_any_child(child, a, reads_part(l, child, net, suffix));
}

/* The net that the process makes of its drivers' values and enables, or NULL. */
static const variable *resolved_by(lowering *l, const ast *process) {
  const ast *s = ast_child(process, LIST_stmtsp), *value = ast_child(s, LIST_rhsp);
  const variable *v = s->kind == AST_ASSIGNW ? variable_under(l, ast_child(s, LIST_lhsp)) : NULL;
  return v && reads_part(l, value, v->name, "__out") && reads_part(l, value, v->name, "__en")
             ? v
             : NULL;
}

/* Whether any logic asks if the net floats. The answer would not count a driver that is left out.
 */
static bool is_enable_read(lowering *l, ast **by_kind[PROCESS_KINDS], const variable *net) {
  const char *name = arena_printf(&l->scratch, "%s__en", net->name);
  bool *is_enable = arena_new(&l->scratch, bool, array_count(l->variables) + 1);
  array_each (v, l->variables)
    is_enable[(*v)->index] = strcmp((*v)->name, name) == 0;
  for (process_kind kind = 0; kind < PROCESS_KINDS; kind++)
    array_each (p, by_kind[kind])
      if (uses_any(l, *p, is_enable, USE_READ))
        return true;
  return false;
}

void resolution_drop_idle(lowering *l, ast **by_kind[PROCESS_KINDS]) {
  static const process_kind drivers[] = {PROCESS_CONSTANT, PROCESS_LOGIC, PROCESS_DELAYED_WIRE};
  bool has_any = false;
  array_each (p, by_kind[PROCESS_LOGIC])
    has_any = has_any || resolved_by(l, *p);
  if (!has_any)
    return;
  bool *is_driven = arena_new(&l->arena, bool, array_count(l->variables) + 1);
  for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++)
    array_each (p, by_kind[drivers[i]])
      if (!resolved_by(l, *p))
        uses_collect(l, *p, is_driven, USE_WRITTEN);
  ast **kept = NULL;
  array_each (p, by_kind[PROCESS_LOGIC]) {
    const variable *v = resolved_by(l, *p);
    if (!v || !is_driven[v->index])
      arrput(kept, *p);
    else if (uses_any(l, *p, is_driven, USE_READ) || is_enable_read(l, by_kind, v))
      lowering_refuse(l, *p, "a driver of %s that Verilator leaves out as it resolves that net",
                      v->name);
  }
  arrfree(by_kind[PROCESS_LOGIC]);
  by_kind[PROCESS_LOGIC] = kept;
}
