/* Level-sensitive blocks: `always @(a or b)`, `always @*` and their kin. One is lowered as logic
 * where nothing could tell the difference, and otherwise as a process that waits for a change. */
#include "sim/frontend/process/classify.h"

#include <string.h>

#include "sim/frontend/draft/prove.h"
#include "sim/frontend/draft/uses.h"
#include "sim/frontend/process/sensitivity.h"
#include "sim/frontend/process/thread.h"

/* Bits that a process may assign. */
typedef struct {
  const ast *process;
  uint64_t lsb, width;
} written_range;

typedef struct {
  written_range *ranges; /* stb_ds: at run time */
  bool has_start;        /* an initialiser or an initial block assigns it */
  bool is_shared;        /* some process reads a value that it may not have assigned itself */
} variable_facts;

typedef struct {
  lowering *l;
  variable_facts *facts; /* by variable */
} survey;

bool level_is_sensitive(const ast *process) {
  ast_each (item, ast_child(process, LIST_sentreep), LIST_sensesp)
    if (!ast_text_is(item, FIELD_edgeType, "CHANGED") || ast_child(item, LIST_condp))
      return false;
  return true;
}

static void add_ranges(survey *s, const ast *process, const ast *a, bool is_inner) {
  const variable *v = !is_inner && ast_is_selection(a) && ast_has(ast_root(a), FLAG_WRITTEN)
                          ? variable_under(s->l, a)
                          : NULL;
  if (v) {
    bit_range range;
    uses_find_bits(s->l, a, &range);
    arrput(s->facts[v->index].ranges, ((written_range){process, range.lsb, range.width}));
  }
  ast_each_child (child, a)
    if (a->kind < AST_ASSIGNFORCE || a->kind > AST_DEASSIGN)
      add_ranges(s, process, child, ast_is_selection(a) && child->list == LIST_fromp);
}

static void survey_process(survey *s, const ast *process, process_kind kind) {
  use *uses = find_uses(s->l, process);
  for (ptrdiff_t i = 0; i < hmlen(uses); i++) {
    s->facts[uses[i].key].is_shared |= (uses[i].value & USE_EXPOSED) != 0;
    s->facts[uses[i].key].has_start |= kind <= PROCESS_INITIAL && uses[i].value & USE_WRITTEN;
  }
  hmfree(uses);
  if (kind > PROCESS_INITIAL ? kind != PROCESS_FINAL : thread_needed(process))
    add_ranges(s, process, process, false);
}

/* With `overlapping`, only an assignment to the bits that the block itself assigns counts. */
static bool has_other_writer(const variable_facts *facts, const ast *process, bool overlapping) {
  array_each (own, facts->ranges)
    array_each (other, own->process == process ? facts->ranges : NULL)
      if (other->process != process && (!overlapping || (own->lsb < other->lsb + other->width &&
                                                         other->lsb < own->lsb + own->width)))
        return true;
  return false;
}

/* Whether another process assigns the same bits. A loop counter that several blocks share does not
 * count, since nothing else reads it. */
static bool shares_a_result(const survey *s, const ast *process, use *uses) {
  if (!ast_text_is(process, FIELD_keyword, "always"))
    return false;
  for (ptrdiff_t i = 0; i < hmlen(uses); i++) {
    const variable_facts *facts = &s->facts[uses[i].key];
    bool is_seen =
        facts->is_shared || ast_has(s->l->variables[uses[i].key]->declaration, FLAG_isPrimaryIO);
    if (uses[i].value & USE_WRITTEN && is_seen && has_other_writer(facts, process, true))
      return true;
  }
  return false;
}

static bool is_same(const ast *a, const ast *b) {
  if (a->kind != b->kind || a->variable_id != b->variable_id || strcmp(a->name, b->name) != 0 ||
      strcmp(ast_text(a, FIELD_widthConst), ast_text(b, FIELD_widthConst)) != 0)
    return false;
  for (a = a->child, b = b->child; a && b && is_same(a, b); a = a->next)
    b = b->next;
  return !a && !b;
}

/* Whether the list names every bit that the selection can reach, perhaps in several items. */
static bool lists_all_bits(lowering *l, const ast *sensitivity, const ast *a) {
  bit_range read, listed;
  uses_find_bits(l, a, &read);
  uint64_t end = read.lsb + read.width;
  for (bool grown = true; grown && read.lsb < end;) {
    grown = false;
    ast_each (item, sensitivity, LIST_sensesp) {
      const ast *signal = ast_child(item, LIST_sensp);
      if (variable_under(l, signal) == variable_under(l, a) && uses_find_bits(l, signal, &listed) &&
          listed.lsb <= read.lsb && read.lsb < listed.lsb + listed.width) {
        read.lsb = listed.lsb + listed.width;
        grown = true;
      }
    }
  }
  return read.lsb >= end;
}

/* Whether the sensitivity list covers every read of the variables in `unlisted`: the block's inputs
 * that it does not name whole. `is_inner` says that `a` is what a selection selects from. */
static bool reads_only_listed(lowering *l, const ast *sensitivity, const ast *a, use *unlisted,
                              bool is_inner) {
  bool selects = ast_is_selection(a);
  ast_each (item, selects ? sensitivity : NULL, LIST_sensesp)
    if (ast_child(item, LIST_sensp) && is_same(ast_child(item, LIST_sensp), a))
      return true;
  const variable *v = selects && !is_inner ? variable_under(l, a) : NULL;
  if (v && !ast_has(ast_root(a), FLAG_WRITTEN) && hmgeti(unlisted, v->index) >= 0 &&
      !lists_all_bits(l, sensitivity, a))
    return false;
  ast_each_child (child, a)
    if (child != sensitivity &&
        !reads_only_listed(l, sensitivity, child, unlisted, selects && child->list == LIST_fromp))
      return false;
  return true;
}

static bool lists_its_inputs(const survey *s, const ast *process, use *uses) {
  const ast *sensitivity = ast_child(process, LIST_sentreep);
  use *unlisted = NULL;
  for (ptrdiff_t i = 0; i < hmlen(uses); i++) {
    bool is_own =
        uses[i].value & USE_WRITTEN && !has_other_writer(&s->facts[uses[i].key], process, false);
    if (uses[i].value & USE_EXPOSED && !is_own &&
        !ast_child(s->l->variables[uses[i].key]->declaration, LIST_valuep))
      hmput(unlisted, uses[i].key, 0);
  }
  ast_each (item, sensitivity, LIST_sensesp) {
    const ast *signal = ast_child(item, LIST_sensp);
    const variable *v = variable_named(s->l, signal);
    if (v)
      (void)hmdel(unlisted, v->index);
  }
  bool complete =
      !hmlen(unlisted) || reads_only_listed(s->l, sensitivity, process, unlisted, false);
  hmfree(unlisted);
  return complete;
}

/* What a block may do besides assigning with `=`. */
enum {
  DOES_DEFER = 1,  /* `<=`, or a method of a container */
  DOES_REPORT = 2, /* prints, or ends the lane */
  DOES_ACT = 4,    /* something whose outcome depends on when it is done */
};

static uint32_t deeds_of(const ast *a, bool is_printed) {
  uint32_t deeds = 0;
  if (a->kind == AST_ASSIGNDLY || a->kind == AST_CMETHODHARD)
    deeds = ast_child(a, LIST_timingControlp) ? DOES_ACT : DOES_DEFER;
  else if (a->kind == AST_DISPLAY || a->kind == AST_IMPORT || a->kind == AST_STOP ||
           a->kind == AST_FINISH)
    deeds = DOES_REPORT;
  else if (ast_draws(a) || a->kind == AST_FIREEVENT || a->kind == AST_FOPEN ||
           a->kind == AST_POSTPONE || (a->kind >= AST_ASSIGNFORCE && a->kind <= AST_DEASSIGN) ||
           (!is_printed && (a->kind == AST_TIME || a->kind == AST_TIMED)))
    deeds = DOES_ACT;
  ast_each_child (child, a)
    deeds |= deeds_of(child, is_printed || a->kind == AST_DISPLAY || a->kind == AST_CMETHODHARD);
  return deeds;
}

/* Whether it matters if the block runs at time zero. It does not if its results are X until its
 * first run, but it does if they have initial values. */
static bool start_matters(const survey *s, const ast *process, use *uses) {
  use *listed = find_uses(s->l, ast_child(process, LIST_sentreep));
  bool has_start = false, may_change = false, is_input = false, is_read = false;
  for (ptrdiff_t i = 0; i < hmlen(uses); i++)
    has_start |= uses[i].value & USE_WRITTEN && s->facts[uses[i].key].is_shared &&
                 (s->facts[uses[i].key].has_start || s->l->variables[uses[i].key]->type->two_state);
  bool *is_listed_variable =
      arena_new(&s->l->scratch, bool, has_start ? array_count(s->l->variables) : 0);
  for (ptrdiff_t i = 0; has_start && i < hmlen(listed); i++) {
    is_listed_variable[listed[i].key] = true;
    may_change |= s->facts[listed[i].key].ranges != NULL;
    is_input |=
        ast_text_is(s->l->variables[listed[i].key]->declaration, FIELD_direction, "INPUT") &&
        ast_has(s->l->variables[listed[i].key]->declaration, FLAG_isPrimaryIO);
  }
  ast_each (statement_node, has_start ? process : NULL, LIST_stmtsp)
    is_read |= uses_any(s->l, statement_node, is_listed_variable, USE_READ);
  hmfree(listed);
  arena_free(&s->l->scratch);
  bool is_woken = is_input || (may_change && sensitivity_initialisers_wake(s->l, process));
  return has_start && !(is_read && is_woken);
}

static process_kind classify_level(const survey *s, ast *process, process_kind kind) {
  bool has_list = ast_child(process, LIST_sentreep);
  uint32_t deeds = deeds_of(process, false);
  use *uses = find_uses(s->l, process);
  bool counts = false;
  for (ptrdiff_t i = 0; i < hmlen(uses); i++)
    counts |= (uses[i].value & USE_COUNTED) != 0;
  bool shares = shares_a_result(s, process, uses);
  bool starts_idle = has_list && start_matters(s, process, uses);
  bool is_complete = !has_list || lists_its_inputs(s, process, uses);
  hmfree(uses);
  bool wakes = kind == PROCESS_THREAD || starts_idle || shares || counts || deeds & ~DOES_DEFER;
  ast_set(process, FLAG_WAKES, has_list && wakes);
  if (kind == PROCESS_LOGIC && has_list && (deeds || !is_complete))
    return PROCESS_TRIGGERED;
  return shares || starts_idle || deeds & DOES_ACT ? PROCESS_THREAD : kind;
}

void classify_level_blocks(lowering *l, ast **by_kind[PROCESS_KINDS]) {
  uint32_t count = array_count(l->variables);
  survey s = {l, arena_new(&l->arena, variable_facts, count + 1)};
  for (process_kind kind = 0; kind < PROCESS_KINDS; kind++)
    array_each (p, by_kind[kind])
      survey_process(&s, *p, kind);
  array_each (p, by_kind[PROCESS_THREAD])
    if (ast_child(*p, LIST_sentreep))
      classify_level(&s, *p, PROCESS_THREAD);
  array_each (p, by_kind[PROCESS_TRIGGERED])
    classify_level(&s, *p, PROCESS_TRIGGERED);
  ast **candidates = by_kind[PROCESS_LOGIC];
  by_kind[PROCESS_LOGIC] = NULL;
  array_each (p, candidates) {
    process_kind kind = classify_level(&s, *p, PROCESS_LOGIC);
    arrput(by_kind[kind], *p);
  }
  arrfree(candidates);
  for (uint32_t i = 0; i < count; i++)
    arrfree(s.facts[i].ranges);
}

/* Whether what `first` assigns depends on the old value of those same bits. */
static bool reads_own_bits(lowering *l, const store *first) {
  struct {
    node_id key;
    bool value;
  } *seen = NULL;
  node_id *stack = NULL;
  for (const stored *x = store_list(l, first); x; x = x->next) {
    arrput(stack, x->patch.value);
    arrput(stack, x->patch.enable);
  }
  bool reads = false;
  while (!reads && arrlen(stack)) {
    node_id id = arrpop(stack);
    if (hmgeti(seen, id) >= 0)
      continue;
    hmput(seen, id, true);
    const node *x = &l->draft->nodes[id];
    const node *whole = x->op == OP_SLICE ? &l->draft->nodes[x->args[0]] : x;
    uint32_t lsb = x->op == OP_SLICE ? x->index : 0;
    if (whole->op == OP_STATE)
      reads = patches_overlap(store_patches(first, l->states[whole->index].owner, LAYER_BLOCKING),
                              lsb, x->width);
    for (uint32_t i = 0; whole->op != OP_STATE && i < op_table[x->op].arity; i++)
      arrput(stack, x->args[i]);
  }
  arrfree(stack);
  hmfree(seen);
  return reads;
}

bool level_is_idempotent(lowering *l, ast *process) {
  const store *first = l->run->flow.store;
  if (ast_text_is(process, FIELD_keyword, "cont_assign") || !reads_own_bits(l, first))
    return true;
  execution again;
  execution_begin(l, &again, MODE_COMBINATIONAL);
  again.process = process;
  again.flow.store = first;
  execute_block(l, process);
  bool same = true;
  for (const stored *x = store_list(l, again.flow.store); x; x = x->next) {
    const patch *p = &x->patch;
    node_id before = store_read(l, first, x->variable, x->layer, p->lsb, p->width);
    same = same && (before == p->held || prove_always(l, apply(l, OP_EQ, before, p->held)));
  }
  execution_end(l);
  use *uses = same ? NULL : find_uses(l, process);
  for (ptrdiff_t i = 0; i < hmlen(uses); i++)
    if (uses[i].value & USE_COUNTED && ast_text_is(process, FIELD_keyword, "always"))
      ast_set(process, FLAG_WAKES, true);
  hmfree(uses);
  return same;
}
