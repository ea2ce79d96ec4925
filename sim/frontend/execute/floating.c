#include "sim/frontend/execute/floating.h"

#include <string.h>

#include "sim/frontend/draft/restore.h"

typedef struct {
  lowering *l;
  const ast **assignments; /* stb_ds */
  bool *feeds, *floats;    /* its bits reach a variable that drives a net; a z can reach it */
  bool changed;
} z_tracer;

/* Whether the child's bits pass unchanged into the value of its parent. */
static bool passes_bits(const ast *parent, const ast *child) {
  if (parent->kind == AST_EXPRSTMT)
    return child->list == LIST_resultp;
  if (parent->kind >= AST_SEL && parent->kind <= AST_STRUCTSEL)
    return child->list == LIST_fromp;
  return child->list != LIST_condp;
}

/* Whether the expression has bits of a variable in the set, or with `unknown`, an x or a z. */
static bool draws_on(z_tracer *f, const ast *a, const bool *set, bool unknown) {
  if (a && a->kind == AST_CONST)
    return unknown &&
           !netlist_is_zero(f->l->draft, constant_mask(f->l, a, width_of(f->l, a), "xz"));
  const variable *v = variable_named(f->l, a);
  if (!a || v)
    return v && set[v->index];
  return ast_any_child(child, a, passes_bits(a, child) && draws_on(f, child, set, unknown));
}

static void add_variables(z_tracer *f, const ast *a, bool *set) {
  const variable *v = variable_named(f->l, a);
  if (v && v->placeholder && !v->type->two_state) {
    f->changed |= !set[v->index];
    set[v->index] = true;
  }
  for (const ast *child = a ? a->child : NULL; child; child = child->next)
    if (passes_bits(a, child))
      add_variables(f, child, set);
}

static void list_assignments(z_tracer *f, const ast *a) {
  if (a->kind == AST_ASSIGN || a->kind == AST_ASSIGNDLY)
    arrput(f->assignments, a);
  ast_each_child (child, a)
    list_assignments(f, child);
}

/* Links each MARK_HELD variable to its MARK_FLOATS one. Returns whether there are any. */
static bool pair_held_variables(lowering *l) {
  bool found = false;
  array_each (floats, l->variables) {
    const char *mark = strstr((*floats)->name, MARK_FLOATS);
    const char *name =
        mark ? arena_printf(&l->arena, "%.*s" MARK_HELD "%s", (int)(mark - (*floats)->name),
                            (*floats)->name, mark + strlen(MARK_FLOATS))
             : NULL;
    array_each (held, name ? l->variables : NULL)
      if (!strcmp((*held)->name, name) && (*held)->placeholder &&
          (*floats)->width == (*held)->width) {
        (*held)->floats = *floats;
        (*floats)->usage = (*held)->usage;
        found = true;
      }
  }
  return found;
}

void floating_allocate(lowering *l, ast **processes) {
  if (!pair_held_variables(l))
    return;
  uint32_t count = array_count(l->variables);
  z_tracer f = {l, NULL, arena_new(&l->arena, bool, count), arena_new(&l->arena, bool, count),
                true};
  for (uint32_t i = 0; i < count; i++)
    f.feeds[i] = f.floats[i] = strstr(l->variables[i]->name, MARK_HELD);
  array_each (process, processes)
    list_assignments(&f, *process);
  while (f.changed) {
    f.changed = false;
    array_each (s, f.assignments) {
      const ast *target = ast_child(*s, LIST_lhsp), *source = ast_child(*s, LIST_rhsp);
      if (draws_on(&f, target, f.feeds, false))
        add_variables(&f, source, f.feeds);
      if (draws_on(&f, source, f.floats, true))
        add_variables(&f, target, f.floats);
    }
  }
  for (uint32_t i = 0; i < count; i++) {
    variable *v = l->variables[i];
    if (f.feeds[i] && f.floats[i] && v->placeholder && !v->floats) {
      v->floats = variable_create(l, "$floats", v->width, v->declaration);
      v->floats->usage = v->usage;
    }
  }
  arrfree(f.assignments);
}

static bool may_float(lowering *l, const ast *target) {
  if (target && target->kind == AST_CONCAT)
    return may_float(l, ast_child(target, LIST_lhsp)) || may_float(l, ast_child(target, LIST_rhsp));
  const variable *v = variable_under(l, target);
  return v && v->floats;
}

driven_value evaluate_driven(lowering *l, const ast *target, ast *source) {
  execution *run = l->run;
  const type *t = lowering_type(l, target);
  if (run->floats_high || !may_float(l, target))
    return (driven_value){evaluate_as(l, source, t), NO_NODE};
  /* Evaluate with x as 1, and drop the side effects. Then evaluate for real, with x as 0. */
  execution trial;
  execution_begin(l, &trial, run->mode);
  trial.flow = run->flow;
  trial.process = run->process;
  trial.floats_high = true;
  array_each (write, run->writes)
    arrput(trial.writes, *write);
  node_id high = evaluate_as(l, source, t);
  execution_end(l);
  node_id low = evaluate_as(l, source, t);
  return (driven_value){low, apply(l, OP_XOR, resize(l, high, bits(l, low)), low)};
}
