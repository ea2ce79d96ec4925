/* The rules that only Verilator's model needs, beside those of sim/frontend/rewrite. Where
 * Verilator would depart from taro-sim, a rule makes the source into an equivalent one that it gets
 * right. If none can, the place is listed as a departure, for the report of a difference. */
#ifndef TARO_VERILATOR_RULES_RULES_H
#define TARO_VERILATOR_RULES_RULES_H

#include "sim/frontend/rewrite/rules.h"
#include "sim/verilator/model.h"

typedef struct {
  departure **departures; /* an stb_ds array, which the rules add to */
  bool has_harness;
  bool has_stuck_bits;
  bool follows_trail; /* the rules set this: see sim/netlist/variation/trail.h */
} rules_options;

/* A rewrite_request's `more_rules`, whose context is those. */
const char *rules_apply(rewriter *r, void *context);

/* A hash of the source code of all the rules. */
const char *rules_identity(arena *a);

/* The rest is for the rules themselves. */
typedef struct {
  rewriter *r;
  listing *text;
  departure **departures;
  rules_options *options;
} model_rules;

void rules_name(const model_rules *m, token_id t, const char *what);

/* Returns the number by which the model tells that it has happened. */
uint32_t rules_watch(const model_rules *m, token_id t, const char *what);

/* Whether the variable `v` occurs in `a`. */
bool rules_mentions(const model_rules *m, const ast *a, const ast *v);

/* NULL for a module. */
static inline const ast *rules_parent(const model_rules *m, const ast *a) {
  return m->r->sites[a->site].parent;
}

static inline bool rules_waits(const ast *a) {
  if (a->kind == AST_DELAY || a->kind == AST_EVENTCONTROL || a->kind == AST_WAIT ||
      a->kind == AST_FORK)
    return true;
  ast_each_child (child, a)
    if (a->kind != AST_ASSIGNDLY && rules_waits(child))
      return true;
  return false;
}

/* The last token of the statement that starts at `t`. */
token_id rules_statement_end(const listing *s, token_id t);

/* Returns the declarations that it needs, or NULL if nothing calls randomize. */
const char *rules_share_solutions(const model_rules *m);
const char *rules_solution_declarations(void);

void rules_announce_threads(const model_rules *m);
void rules_stop_at_finish(const model_rules *m);
void rules_wake_resets(const model_rules *m);
void rules_wake_at_first_values(const model_rules *m);
void rules_share_draws(const model_rules *m);
void rules_postpone_printing(const model_rules *m);
void rules_drop_dumps(const model_rules *m);
void rules_guard_selects(const model_rules *m);
void rules_name_level_blocks(const model_rules *m);
void rules_name_constructs(const model_rules *m);

#endif
