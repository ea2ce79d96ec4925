#include "sim/frontend/draft/restore.h"

#include <string.h>

#include "sim/base/text.h"
#include "sim/frontend/mutate/mutate.h"
#include "sim/frontend/process/thread.h"

typedef struct {
  lowering *l;
  tree *tree;
  ast **actions; /* stb_ds: processes for the current scope */
  struct {
    uint32_t key; /* a temporary's VARSCOPE */
    ast *value;   /* the INDEX that was assigned to it */
  } * moved;
  bool repeats; /* inside a loop or a fork */
  bool in_action;
} restorer;

static ast *new_node(restorer *r, const ast *model) {
  ast *a = arena_copy(&r->tree->arena, model, sizeof *a);
  a->next = NULL;
  return a;
}

/* The node keeps its place among its parent's children. */
static void become(ast *a, const ast *other) {
  ast copy = *other;
  copy.next = a->next;
  copy.list = a->list;
  *a = copy;
}

static ast **add_child(ast **link, ast *child, ast_list list) {
  if (!child)
    return link;
  child->list = list;
  child->next = NULL;
  *link = child;
  return &child->next;
}

static const char *variable_name(const restorer *r, const ast *reference) {
  const ast *target = reference && reference->kind == AST_VARREF
                          ? tree_node(r->tree, reference->variable_id)
                          : NULL;
  return target ? target->name : "";
}

static bool calls(const ast *a, const char *function) {
  const ast *comment = a && a->kind == AST_EXPRSTMT ? a->child : NULL;
  return comment && comment->kind == AST_COMMENT && starts_with(comment->name, "Function: ") &&
         !strcmp(comment->name + strlen("Function: "), function);
}

/* A copy of the argument that an inlined call assigns to the formal whose name ends in `formal`. */
static ast *argument(restorer *r, const ast *call, const char *formal) {
  ast_each (s, call, LIST_stmtsp) {
    const char *name = variable_name(r, ast_child(s, LIST_lhsp));
    if (strlen(name) > strlen(formal) && ends_with(name, strlen(name), formal))
      return ast_child(s, LIST_rhsp) ? new_node(r, ast_child(s, LIST_rhsp)) : NULL;
  }
  return NULL;
}

static void restore_index(restorer *r, ast *a) {
  ast *index = argument(r, a, "__index");
  ast *first = NULL;
  ast_set(a, FLAG_signed, !index || index->kind != AST_ITORD);
  if (index && (index->kind == AST_ITORD || index->kind == AST_ISTORD))
    index = index->child;
  ast **link = add_child(&first, index, LIST_exprp);
  link = add_child(link, argument(r, a, "__left"), LIST_lsbp);
  link = add_child(link, argument(r, a, "__right"), LIST_msbp);
  link = add_child(link, argument(r, a, "__count"), LIST_countp);
  add_child(link, argument(r, a, "__bits"), LIST_widthp);
  a->kind = AST_INDEX;
  a->child = first;
}

/* For `m[f()]++`, Verilator first assigns the index to a temporary. The mark goes to its uses. */
static void move_index(restorer *r, ast *a) {
  ast *value = a->kind == AST_ASSIGN ? ast_child(a, LIST_rhsp) : NULL;
  ast *mark = value && value->kind == AST_SEL ? ast_child(value, LIST_fromp) : value;
  const ast *target = ast_child(a, LIST_lhsp);
  if (mark && mark->kind == AST_INDEX && mark->child &&
      strstr(variable_name(r, target), "__VtempIndex")) {
    hmput(r->moved, target->variable_id, new_node(r, mark));
    mark->kind = ast_has(mark, FLAG_signed) ? AST_EXTENDS : AST_EXTEND;
    add_child(&mark->child, new_node(r, mark->child), LIST_lhsp);
    return;
  }
  mark = a->kind == AST_VARREF && !ast_has(a, FLAG_WRITTEN) && r->moved
             ? hmget(r->moved, a->variable_id)
             : NULL;
  if (!mark)
    return;
  ast *reference = new_node(r, a);
  *add_child(&a->child, reference, LIST_exprp) = mark->child->next;
  a->kind = AST_INDEX;
  a->flags = mark->flags;
}

/* The INDEX under the arithmetic that rebases and cuts it. */
static ast *find_index(ast *offset) {
  if (!offset || offset->kind == AST_INDEX)
    return offset;
  if (offset->kind == AST_SEL)
    return *ast_text(offset, FIELD_declRange) ? NULL : find_index(ast_child(offset, LIST_fromp));
  if (offset->kind != AST_ADD && offset->kind != AST_SUB && offset->kind != AST_EXTEND)
    return NULL;
  return find_index(offset->child) ?: find_index(offset->child ? offset->child->next : NULL);
}

static void restore_select(restorer *r, ast *a) {
  ast *offset = ast_child(a, a->kind == AST_SEL ? LIST_lsbp : LIST_bitp);
  ast *index = a->kind == AST_ARRAYSEL ? find_index(offset) : NULL;
  if (index) {
    become(offset, index);
    offset->type_id = 0; /* it is as wide as the lowering makes it */
  }
  const ast *whole = ast_child(offset, LIST_fromp);
  if (!r->tree->is_marked && whole && offset->kind == AST_SEL &&
      ast_has(ast_root(a), FLAG_WRITTEN) && !*ast_text(offset, FIELD_declRange) &&
      whole->line == offset->line && whole->column == offset->column)
    offset->kind = AST_CUTINDEX;
}

static void restore_node(restorer *r, ast *a);

static void restore_children(restorer *r, ast *a) {
  bool repeats = r->repeats;
  r->repeats |= a->kind == AST_LOOP || a->kind == AST_FORK;
  ast_each_child (child, a)
    restore_node(r, child);
  r->repeats = repeats;
}

static void restore_action(restorer *r, ast *loop) {
  ast *process = new_node(r, loop);
  process->kind = AST_ALWAYSREACTIVE;
  process->child = loop->child->next;
  process->variable_id = loop->variable_id = loop->id;
  process->list = LIST_blocksp;
  loop->kind = AST_ACTION;
  loop->child = NULL;
  ast_set(loop, FLAG_REPEATS, r->repeats);
  ast_set(process, FLAG_REPEATS, r->repeats);
  r->in_action = true;
  restore_children(r, process);
  r->in_action = false;
  arrput(r->actions, process);
}

static void restore_scope(restorer *r, ast *loop) {
  ast *name = ast_child(argument(r, ast_child(loop->child, LIST_condp), "__name"), LIST_scopeNamep);
  loop->kind = AST_BEGIN;
  loop->child = loop->child->next;
  restore_children(r, loop);
  if (name && loop->child && loop->child->kind == AST_POSTPONE) {
    name->next = loop->child->child;
    loop->child->child = name;
  }
}

/* `$error` is a DISPLAY and a STOP. In `#5 $error(...)` only the first lies inside the DELAY. */
static void join_failure(ast *a) {
  ast *stop = ast_next(a);
  ast *last = a;
  while (last && last->kind >= AST_DELAY && last->kind <= AST_WAIT) {
    last = ast_child(last, LIST_stmtsp);
    while (last && ast_next(last))
      last = ast_next(last);
  }
  if (last && last != a && last->kind == AST_DISPLAY && stop && stop->kind == AST_STOP &&
      stop->line == last->line && stop->column == last->column) {
    a->next = stop->next;
    stop->list = LIST_stmtsp;
    stop->next = last->next;
    last->next = stop;
  }
}

/* Verilator wraps a branch that disables its own fork in one JUMPBLOCK. This lifts out the
 * statements that the parent runs to start the branch. */
static void free_branch_start(restorer *r, ast *branch_node) {
  ast *block = ast_child(branch_node, LIST_stmtsp);
  if (!block || block != branch_node->child || block->kind != AST_JUMPBLOCK)
    return;
  free_branch_start(r, block);
  ast_each (s, block, LIST_stmtsp)
    if (delay_only_yields(r->l, s)) {
      branch_node->child = block->child;
      block->child = s->next;
      s->next = block;
      return;
    }
}

/* A signed `output` of a task must be sign-extended to a wider actual, but Verilator extends it
 * with zeros. That copy is the only reference to the formal that has the place of its declaration.
 */
static void extend_output(restorer *r, ast *a) {
  const ast *formal = a->child;
  const ast *declared = formal && strstr(variable_name(r, formal), "__V")
                            ? tree_node(r->tree, formal->variable_id)
                            : NULL;
  if (declared && declared->line == formal->line && declared->column == formal->column &&
      (strstr(declared->name, "__Vtask_") || strstr(declared->name, "__Vfunc_")) &&
      !strstr(declared->name, "__Vfuncout") && lowering_type(r->l, formal)->is_signed)
    a->kind = AST_EXTENDS;
}

static void restore_reference(restorer *r, ast *a) {
  const char *name = variable_name(r, a);
  if (strstr(name, "__VmonitorNum") && ast_has(a, FLAG_WRITTEN))
    lowering_refuse(r->l, a,
                    "$monitor, which a .tree.json has altered: import the sources instead");
  /* By the time that the action runs, the register behind $past has moved on. */
  if (r->in_action && strstr(name, "_Vpast_")) {
    add_child(&a->child, new_node(r, a), LIST_exprp);
    a->kind = AST_SAMPLED;
  }
}

/* The marks select from an array. Its VARSCOPE loses its VAR, so that the design has no such
 * variable. */
static bool restore_mutant(restorer *r, ast *a) {
  if (a->kind == AST_VARSCOPE && ends_with(a->name, strlen(a->name), MARK_MUTANT)) {
    a->attributes = NULL;
    return true;
  }
  const char *name = a->kind == AST_ARRAYSEL ? variable_name(r, ast_child(a, LIST_fromp)) : "";
  if (!ends_with(name, strlen(name), MARK_MUTANT))
    return false;
  a->kind = AST_MUTANT;
  a->child = ast_child(a, LIST_bitp);
  return true;
}

static void rename_local(const restorer *r, ast *a, const ast *local, const ast *result) {
  const ast *scoped = a->kind == AST_VARREF ? tree_node(r->tree, a->variable_id) : NULL;
  if (scoped && tree_follow(r->tree, scoped, FIELD_varp) == local)
    a->variable_id = result->variable_id;
  ast_each_child (child, a)
    rename_local(r, child, local, result);
}

/* The call in `new(f(x))` is a C++ lambda. It computes its value in a local of its own, and the
 * variable that the tree names as the result is never assigned. */
static void restore_lambda(const restorer *r, ast *a) {
  ast *local = a->kind == AST_EXPRSTMT ? a->child : NULL, *result = ast_child(a, LIST_resultp);
  if (!local || local->kind != AST_VAR || !result || result->kind != AST_VARREF ||
      !ast_any_child(s, a, s->kind == AST_CRETURN))
    return;
  a->child = local->next;
  rename_local(r, a, local, result);
}

static void restore_reduction(ast *mark) {
  ast *call = mark->child->next;
  const ast *clause = ast_child(call, LIST_withp);
  call->type_id = clause ? clause->type_id : call->type_id;
  become(mark, call);
}

static ast *find_among(ast *a) {
  while (a && (a->kind == AST_EXTEND || a->kind == AST_EXTENDS || a->kind == AST_SEL))
    a = a->child;
  return a && a->kind == AST_CEXPRUSER && a->child && ast_text_is(a->child, FIELD_text, MARK_AMONG)
             ? a
             : NULL;
}

/* The MARK_AMONG that a comparison has as an operand, or NULL. */
static const ast *find_bound(const ast *a) {
  bool compares = a->kind >= AST_LT && a->kind <= AST_GTES && a->child && a->child->next;
  return compares ? find_among(a->child) ?: find_among(a->child->next) : NULL;
}

/* A comparison with one of the two bounds. A `!` has made it a strict one. */
static void restore_inside(restorer *r, ast *a, const ast *mark) {
  ast *left = a->child, *right = left->next;
  ast *array = mark->child->next;
  ast *sought = find_among(left) ? right : left;
  type compared = *lowering_type(r->l, sought);
  compared.is_signed = a->kind >= AST_LTS;
  sought->type_id = type_add(&r->l->types, compared)->id;
  if (a->kind == AST_LT || a->kind == AST_GT || a->kind == AST_LTS || a->kind == AST_GTS) {
    add_child(&a->child, new_node(r, a), LIST_lhsp);
    a->kind = AST_NOT;
    a = a->child;
  }
  a->child = NULL;
  a->kind = array ? AST_CMETHODHARD : AST_CONST;
  a->name = array ? "inside" : "1'h1";
  if (array)
    add_child(add_child(&a->child, array, LIST_fromp), sought, LIST_pinsp);
}

static void restore_node(restorer *r, ast *a) {
  restore_lambda(r, a);
  if (r->tree->mutants.are_marked && restore_mutant(r, a))
    return;
  if (a->kind == AST_LOOP && calls(ast_child(a->child, LIST_condp), "taro$action")) {
    restore_action(r, a);
    return;
  }
  if (a->kind == AST_LOOP && calls(ast_child(a->child, LIST_condp), "taro$scope")) {
    restore_scope(r, a);
    return;
  }
  if (a->list == LIST_forksp)
    free_branch_start(r, a);
  join_failure(a);
  restore_children(r, a);
  if (calls(a, "taro$index") || calls(a, "taro$written")) {
    restore_index(r, a);
  } else if (calls(a, "taro$disable")) {
    ast *condition = argument(r, a, "__condition");
    a->child = NULL;
    add_child(&a->child, condition, LIST_exprp);
    a->kind = AST_DISABLING;
  } else if (a->kind == AST_CEXPRUSER && a->child && a->child->next &&
             ast_text_is(a->child, FIELD_text, MARK_REDUCED)) {
    restore_reduction(a);
  } else if (find_bound(a)) {
    restore_inside(r, a, find_bound(a));
  } else if (calls(a, "taro$true")) {
    become(a, &(ast){.kind = AST_CONST, .name = "1'h1", .type_id = a->type_id});
  } else if (a->kind == AST_SEL || a->kind == AST_ARRAYSEL) {
    restore_select(r, a);
  } else if (a->kind == AST_EXTEND) {
    extend_output(r, a);
  } else if (a->kind == AST_ASSIGN &&
             strstr(variable_name(r, ast_child(a, LIST_lhsp)), "__Vstrobe")) {
    /* The process that prints clears the flag. */
    const ast *level = ast_child(a, LIST_rhsp);
    a->kind = level && !strcmp(level->name, "1'h0") ? AST_COMMENT : AST_POSTPONE;
  } else {
    move_index(r, a);
    restore_reference(r, a);
  }
  if (a->kind == AST_SCOPE && r->actions) {
    ast **link = &a->child;
    while (*link)
      link = &(*link)->next;
    array_each (process, r->actions)
      link = add_child(link, *process, LIST_blocksp);
    arrfree(r->actions);
  }
}

void restore_tree(lowering *l, tree *t) {
  restorer r = {.l = l, .tree = t};
  restore_node(&r, t->root);
  arrfree(r.actions);
  hmfree(r.moved);
}
