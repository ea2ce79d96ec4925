#include "sim/frontend/clock/drives.h"

#include "sim/frontend/draft/variable.h"
#include "sim/frontend/objects/make.h"

typedef struct {
  const variable *key; /* the clockvar */
  variable *driven;    /* the value that was driven last */
  variable *count;     /* of the drives */
} clocking_output;

/* The IF that compares the two, in the block that Verilator has made for an output; else NULL. */
static ast *find_test(lowering *l, ast *process) {
  bool is_late = process->kind == AST_ALWAYSOBSERVED || process->kind == AST_ALWAYSREACTIVE;
  ast *test = is_late ? (ast *)ast_find(process, AST_IF) : NULL;
  const ast *drive = ast_child(test, LIST_thensp), *note = drive ? ast_next(drive) : NULL;
  const variable *driven = variable_named(l, ast_child(note, LIST_lhsp));
  return note && driven && strstr(driven->name, "__Vclocking_prev__") &&
                 drive->kind == AST_ASSIGN && variable_named(l, ast_child(note, LIST_rhsp)) &&
                 !ast_next(note)
             ? test
             : NULL;
}

static variable *find_event(lowering *l, const variable *clockvar) {
  size_t length = (size_t)((strrchr(clockvar->name, '.') ?: clockvar->name) - clockvar->name);
  array_each (v, l->variables)
    if ((*v)->type->kind == TYPE_EVENT && !strncmp((*v)->name, clockvar->name, length) &&
        !(*v)->name[length])
      return *v;
  return NULL;
}

static void add_change(maker *m, ast *sensitivity, variable *v) {
  ast *item = make_add(m, sensitivity, LIST_sensesp, make_node(m, AST_SENITEM, NULL));
  ast_add_attribute(m->tree, item, FIELD_edgeType, "CHANGED", strlen("CHANGED"));
  make_add(m, item, LIST_sensp, make_ref(m, v));
}

/* Makes it `always @(cb or count) if (cb.triggered && ...) signal <= #skew clockvar`. */
static void mend_skewed(maker *m, ast *process, ast *test, variable *event, variable *count) {
  ast *copy = make_copy(m, test);
  ast_child(copy, LIST_thensp)->kind = AST_ASSIGNDLY;
  process->kind = AST_ALWAYS;
  process->child = NULL;
  ast_add_attribute(m->tree, process, FIELD_keyword, "always", strlen("always"));
  ast *sensitivity = make_add(m, process, LIST_sentreep, make_node(m, AST_SENTREE, NULL));
  add_change(m, sensitivity, event);
  add_change(m, sensitivity, count);
  emit_into (m, process, LIST_stmtsp)
    emit_if (m, make_method(m, "isTriggered", m->bit, make_ref(m, event), NULL))
      emit(m, copy);
}

static void mend_block(maker *m, ast *process, ast *test, clocking_output **outputs) {
  const ast *note = ast_next(ast_child(test, LIST_thensp));
  variable *clockvar = variable_named(m->l, ast_child(note, LIST_rhsp));
  variable *event = find_event(m->l, clockvar);
  if (!event || clockvar->type->kind != TYPE_BITS)
    return;
  m->at = test;
  clocking_output output = {clockvar, variable_named(m->l, ast_child(note, LIST_lhsp)),
                            make_variable(m, "$drives", make_vector_type(m, 16))};
  hmputs(*outputs, output);
  if (process->kind == AST_ALWAYSOBSERVED) {
    mend_skewed(m, process, test, event, output.count);
    return;
  }
  ast_each (item, ast_child(process, LIST_sentreep), LIST_sensesp)
    if (variable_named(m->l, ast_child(item, LIST_sensp)) == clockvar)
      make_replace(m, ast_child(item, LIST_sensp), make_ref(m, output.count));
}

static void mark_drives(maker *m, ast *a, clocking_output *outputs) {
  ast_each_child (child, a)
    mark_drives(m, child, outputs);
  variable *v = a->kind == AST_ASSIGN ? variable_under(m->l, ast_child(a, LIST_lhsp)) : NULL;
  const clocking_output *output = v ? hmgetp_null(outputs, v) : NULL;
  if (!output)
    return;
  emit(m, make_open(m, a));
  emit_set(m, output->driven, make_operator(m, AST_NOT, v->type, make_ref(m, v), NULL));
  emit_set(m, output->count,
           make_operator(m, AST_ADD, output->count->type, make_ref(m, output->count),
                         make_constant(m, output->count->type, 1)));
}

void drives_mend(lowering *l, tree *t, ast **processes) {
  maker m = {0};
  clocking_output *outputs = NULL;
  array_each (p, processes) {
    ast *test = find_test(l, *p);
    if (test && !m.l)
      m = maker_create(l, t);
    if (test)
      mend_block(&m, *p, test, &outputs);
  }
  array_each (p, processes)
    if (outputs && (*p)->kind != AST_INITIALSTATIC)
      mark_drives(&m, *p, outputs);
  hmfree(outputs);
}
