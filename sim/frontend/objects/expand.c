/* Runs the steps of the objects' pass. */
#include "sim/base/text.h"
#include "sim/frontend/builtin/collection.h"
#include "sim/frontend/constraint/randomize.h"
#include "sim/frontend/covergroup/covergroup.h"
#include "sim/frontend/objects/homes.h"
#include "sim/frontend/objects/pool.h"

typedef struct {
  type_table types;
  bool is_used, assigns_events;
  bool copies_objects, has_event_members;
} finder;

static bool is_container(finder *f, const ast *a) {
  return a && type_is_container(type_of(&f->types, a));
}

static bool is_event(finder *f, const ast *a) {
  return a && type_leaf(type_of(&f->types, a))->kind == TYPE_EVENT;
}

/* Whether it nests containers, or does with one what only this pass can. */
static bool needs_expanding(finder *f, const ast *a) {
  const ast *from = ast_child(a, LIST_fromp), *source = ast_child(a, LIST_rhsp);
  const type *t = type_of(&f->types, from ?: ast_child(a, LIST_lhsp));
  if (a->kind == AST_CMETHODHARD && !container_is_element(a) && !is_method(a, "size clear"))
    return method_is_expanded(a) || (t->kind != TYPE_QUEUE && ast_child(a, LIST_withp)) ||
           (t->kind != TYPE_QUEUE && is_container(f, a)) || t->has_boxes ||
           (t->kind == TYPE_ARRAY && is_method(a, "sort rsort reverse")) ||
           (t->kind == TYPE_ASSOCIATIVE && method_begins(a, "r_")) ||
           (!is_method(a, "renew_copy") &&
            ast_any_child(pin, a, pin->list == LIST_pinsp && is_container(f, pin)));
  if (from)
    return (is_container(f, a) && a->kind != AST_ARRAYSEL && !is_method(a, "clear")) ||
           (is_container(f, from) && !ast_is_selection(from));
  if (!source || !type_is_container(t))
    return a->kind == AST_CVTUNPACKEDTOQUEUE || (a->kind == AST_COND && is_container(f, a));
  return source->kind != AST_CRESET && (t->copies || source->kind == AST_EXPRSTMT ||
                                        (t->kind == TYPE_ASSOCIATIVE && ast_is_selection(source)));
}

static void find_uses_of_objects(finder *f, const ast *a) {
  if ((a->kind == AST_CLASS || a->kind == AST_CLASSPACKAGE) && starts_with(a->name, "std::"))
    return;
  const ast *source =
      a->kind == AST_ASSIGN || a->kind == AST_ASSIGNDLY ? ast_child(a, LIST_rhsp) : NULL;
  f->assigns_events |= (source && is_event(f, source) && source->kind != AST_CRESET) ||
                       ((a->list == LIST_argsp || a->list == LIST_pinsp) && is_event(f, a));
  const type *t = a->kind == AST_VAR ? type_of(&f->types, a) : NULL;
  f->copies_objects |= a->kind == AST_NEWCOPY;
  f->has_event_members |= t && is_event(f, a) && ast_text_is(a, FIELD_varType, "MEMBER");
  if (t && t->has_handles && !ast_text_is(a, FIELD_varType, "IFACEREF"))
    f->is_used |= !strstr(a->name, "__V");
  f->is_used |= a->kind == AST_CLASS || a->kind == AST_MEMBERSEL || a->kind == AST_CASTDYNAMIC ||
                *mark_text(a) || (!f->is_used && a->child && needs_expanding(f, a));
  ast_each_child (child, a)
    find_uses_of_objects(f, child);
}

static finder survey_tree(const tree *t) {
  finder f = {.types = {.tree = t, .has_objects = true}};
  ast_each (module, t->root, LIST_modulesp)
    find_uses_of_objects(&f, module);
  type_table_free(&f.types);
  f.assigns_events |= f.copies_objects && f.has_event_members;
  f.is_used |= f.assigns_events;
  return f;
}

bool objects_are_used(const tree *t) {
  return survey_tree(t).is_used;
}

void objects_find(lowering *l, tree *t) {
  finder f = t->has_all_types ? survey_tree(t) : (finder){0};
  if (!f.is_used)
    return;
  l->types.has_objects = true;
  l->types.boxes_events = f.assigns_events;
  expansion *x = l->objects = arena_new(&l->arena, expansion, 1);
  *x = (expansion){l, .maker = maker_create(l, t)};
  x->event = type_add(&l->types, type_event());
  sh_new_arena(x->hidden);
}

const ast *expansion_hidden_member(expansion *x, const char *name, const type *t) {
  if (!shget(x->hidden, name)) {
    ast *declaration = make_node(&x->maker, AST_VAR, t);
    declaration->name = arena_strdup(&x->l->arena, name);
    shput(x->hidden, name, declaration);
  }
  return shget(x->hidden, name);
}

void expansion_add_task(expansion *x, task_phase phase, void (*run)(expansion *, task *), ast *at,
                        shape_id of, void *data) {
  task t = {phase, run, at, of, data, .position = x->position};
  arrput(x->tasks, arena_copy(&x->l->arena, &t, sizeof t));
}

/* Returns whether there was any. */
static bool run_tasks(expansion *x, task_phase phase) {
  bool found = false;
  for (uint32_t i = 0; i < array_count(x->tasks); i++) {
    task *t = x->tasks[i];
    if (t->phase != phase || t->is_done)
      continue;
    found = true;
    t->is_done = phase != PHASE_GROW;
    x->position = t->position;
    x->maker.at = t->node;
    x->maker.into = (insertion){t->node, LIST_stmtsp};
    x->maker.locals = inlined_locals(x);
    t->run(x, t);
  }
  return found;
}

static void run_all_tasks(expansion *x) {
  do {
    for (uint64_t before = UINT64_MAX; before != x->shapes.changes;) {
      before = x->shapes.changes;
      run_tasks(x, PHASE_GROW);
    }
  } while (run_tasks(x, PHASE_GENERATE) || run_tasks(x, PHASE_CHOOSE) || run_tasks(x, PHASE_COPY));
}

void objects_expand(lowering *l, ast ***processes) {
  expansion *x = l->objects;
  if (!x)
    return;
  classes_collect(l, &x->classes);
  x->tag = expansion_hidden_member(x, "$class", x->maker.word);
  x->contents = expansion_hidden_member(x, "$contents", x->maker.word);
  covergroups_declare(x);
  prepare_code(x, l->tree->root);
  statics_add_initializers(x, processes);
  waits_add_checks(x, processes);
  starts_note_targets(x, *processes);
  array_each (p, *processes) {
    bool is_once = (*p)->kind >= AST_INITIAL && (*p)->kind <= AST_FINAL;
    x->position = (position){.passes = is_once ? 1 : MANY_PASSES,
                             .home = home_of_scope(l, tree_follow(l->tree, *p, FIELD_scopep))};
    if ((*p)->kind == AST_ALWAYSPOSTPONED && ast_contains(*p, AST_THISREF))
      lowering_refuse(l, ast_find(*p, AST_THISREF), "$strobe or $monitor of a member of `this`");
    visit(x, *p);
  }
  run_all_tasks(x);
  covergroups_add_processes(x, processes);
  x->maker.locals = NULL;
  array_each (p, *processes)
    interfaces_resolve(x, *p);
  pools_add(x);
  starts_arrange(x, *processes);
  array_each (p, *processes)
    members_resolve(x, *p);
  collectors_add(x);
}

void objects_free(lowering *l) {
  expansion *x = l->objects;
  if (!x)
    return;
  collectors_free(x);
  inlined_free(x);
  randomize_free(x);
  covergroups_free(x);
  classes_free(&x->classes);
  shapes_free(&x->shapes);
  arrfree(x->tasks);
  arrfree(x->rooms);
  arrfree(x->twins);
  arrfree(x->added);
  arrfree(x->pools);
  shfree(x->hidden);
  hmfree(x->initializers);
  hmfree(x->late);
}
