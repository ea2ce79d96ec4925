/* The tree gives a point neither its name nor its instance. Both are in the name of the variable
 * that --trace-coverage declares after it, whose assignments are dropped here. */
#include "sim/frontend/builtin/cover.h"
#include "sim/base/text.h"
#include "sim/frontend/execute/procedure.h"

#include <string.h>

#define LINE_TRACE "vlCoverageLineTrace_"
#define USER_TRACE "_vlCoverageUserTrace"
#define TOGGLE_COPY "__Vtogcov__"

static char *keep(lowering *l, const char *text, size_t length) {
  return arena_copy(&l->result->arena, text, length);
}

/* From "top.cpu.vlCoverageLineTrace_file__12_cond_else_1". */
static void name_line(lowering *l, cover_point *point, const char *traced, const char *suffix) {
  static const char *const names[] = {"_cond_then", "_cond_else", "_elsif",
                                      "_else",      "_if",        "_case"};
  size_t length = strlen(suffix);
  while (strchr("_0123456789", suffix[length - 1]))
    length--;
  for (size_t i = sizeof names / sizeof *names; i-- > 0;)
    if (ends_with(suffix, length, names[i]))
      point->name = names[i] + 1;
  point->column += ends_with(suffix, length, "_else");
  point->scope = keep(l, traced, (size_t)(suffix - traced) - (suffix > traced));
}

/* From "top.cpu.label_vlCoverageUserTrace". */
static void name_user(lowering *l, cover_point *point, const char *traced, const char *suffix) {
  bool labelled = suffix > traced && suffix[-1] != '.';
  point->scope = keep(l, traced, (size_t)(suffix - traced) - (!labelled && suffix > traced));
  const char *dot = strrchr(point->scope, '.');
  point->name = !labelled ? "cover" : dot ? dot + 1 : point->scope;
}

static void name_arm(lowering *l, cover_point *point) {
  const cover_point *last = l->draft->cover_points ? &arrlast(l->draft->cover_points) : NULL;
  bool is_second = last && last->kind == COVER_BRANCH && last->at.line == point->at.line &&
                   last->column == point->column;
  point->name = is_second ? "else" : "if";
  point->column += is_second;
}

static cover_point start_point(lowering *l, const ast *declaration) {
  const char *page = ast_text(declaration, FIELD_page);
  const char *module = page + strcspn(page, "/");
  const char *lines = ast_text(declaration, FIELD_linescov);
  cover_point point = {.name = "block",
                       .scope = "",
                       .module = keep(l, module + !!*module, strlen(module + !!*module)),
                       .lines = keep(l, lines, strlen(lines)),
                       .at = lowering_locate(l, declaration),
                       .column = declaration->column};
  static const char *const pages[] = {"v_line/", "v_branch/", "v_user/", "v_toggle/"};
  while (point.kind < COVER_TOGGLE && !starts_with(page, pages[point.kind]))
    point.kind++;
  if (!starts_with(page, pages[point.kind]))
    lowering_refuse(l, declaration, "coverage of the kind %.*s", (int)(module - page), page);
  return point;
}

/* A module that is not flattened, such as an interface, names no instance in its variables. */
static void add_point(lowering *l, cover_point point, const ast *scope_node) {
  if (scope_node && strcmp(scope_node->name, "TOP") != 0)
    point.scope = arena_printf(&l->result->arena, "%s%s%s", scope_node->name,
                               *point.scope ? "." : "", point.scope);
  arrput(l->draft->cover_points, point);
}

static void declare_point(lowering *l, ast *declaration, const ast *scope_node) {
  cover_point point = start_point(l, declaration);
  const ast *next = declaration->next;
  const char *traced = next && next->kind == AST_VAR ? next->name : "";
  if (strstr(traced, LINE_TRACE))
    name_line(l, &point, traced, strstr(traced, LINE_TRACE));
  else if (strstr(traced, USER_TRACE))
    name_user(l, &point, traced, strstr(traced, USER_TRACE));
  else if (point.kind == COVER_BRANCH) /* dead code where tracing is off; the arms come in pairs */
    name_arm(l, &point);
  add_point(l, point, scope_node);
  declaration->cover_point = array_count(l->draft->cover_points);
}

static void drop_traces(lowering *l, ast *a) {
  for (ast **link = &a->child; *link;) {
    const variable *target =
        (*link)->kind == AST_ASSIGN ? variable_under(l, ast_child(*link, LIST_lhsp)) : NULL;
    if (target && (strstr(target->name, LINE_TRACE) || strstr(target->name, USER_TRACE))) {
      *link = (*link)->next;
    } else {
      drop_traces(l, *link);
      link = &(*link)->next;
    }
  }
}

/* The COVERINCs that directly follow a statement, and then those that follow the statement around
 * it. */
typedef struct counts_after {
  const ast *statement;
  const struct counts_after *outer; /* those after the statement around it, or NULL */
} counts_after;

static ast **insert_counts(lowering *l, ast **link, const counts_after *after) {
  for (; after; after = after->outer)
    for (const ast *s = after->statement->next; s && s->list == after->statement->list;
         s = s->next) {
      if (s->kind != AST_COVERINC)
        return link;
      ast *count = arena_copy(&l->arena, s, sizeof *s);
      count->list = (*link)->list;
      count->next = *link;
      *link = count;
      link = &count->next;
    }
  return link;
}

/* Verilator counts a block at its end, which a process that stops at its $finish would not reach.
 */
static void count_before_finish(lowering *l, ast *a, const counts_after *outer) {
  for (ast **link = &a->child; *link; link = &(*link)->next) {
    counts_after after = {*link, a->kind == AST_LOOP || a->kind == AST_FORK ? NULL : outer};
    if ((*link)->kind == AST_FINISH || (*link)->kind == AST_FINISHFORK)
      link = insert_counts(l, link, &after);
    else
      count_before_finish(l, *link, (*link)->list == LIST_blocksp ? NULL : &after);
  }
}

void cover_declare(lowering *l) {
  ast_each (module, l->tree->root, LIST_modulesp) {
    const ast *scope_node = module->child;
    while (scope_node && scope_node->kind != AST_SCOPE)
      scope_node = scope_node->next;
    ast_each_child (child, module)
      if (child->kind == AST_COVEROTHERDECL)
        declare_point(l, child, scope_node);
  }
  if (!l->draft->cover_points)
    return;
  drop_traces(l, l->tree->root);
  count_before_finish(l, l->tree->root, NULL);
}

/* Gives the next declarations the names of a variable's parts, in Verilator's order. */
static void name_parts(lowering *l, const ast *dtype, const char *name, ast **next) {
  const ast *inner = dtype ? tree_follow(l->tree, dtype, FIELD_refDTypep) : NULL;
  if (!dtype || !*next || (*next)->kind != AST_COVERTOGGLEDECL)
    return;
  if (dtype->kind == AST_BASICDTYPE) {
    (*next)->name = name;
    *next = (*next)->next;
  } else if (dtype->kind == AST_PACKARRAYDTYPE || dtype->kind == AST_UNPACKARRAYDTYPE) {
    index_bounds r = ast_bounds(dtype, FIELD_declRange);
    for (long i = r.left < r.right ? r.left : r.right; i <= (r.left < r.right ? r.right : r.left);
         i++)
      name_parts(l, inner, arena_printf(&l->arena, "%s[%ld]", name, i), next);
  } else if (dtype->kind == AST_STRUCTDTYPE || dtype->kind == AST_UNIONDTYPE) {
    ast_each (member, dtype, LIST_membersp)
      if (dtype->kind == AST_STRUCTDTYPE || member == ast_child(dtype, LIST_membersp))
        name_parts(l, member, arena_printf(&l->arena, "%s.%s", name, member->name), next);
  } else {
    inner = inner ? inner : tree_node(l->tree, dtype->type_id);
    name_parts(l, inner == dtype ? NULL : inner, name, next);
  }
}

/* A declaration's name is now "top.cpu.__Vtogcov__regs[3]". */
static void add_toggle(lowering *l, const ast *toggle, const ast *scope_node) {
  const ast *increment = ast_child(toggle, LIST_incp);
  const ast *declaration = increment ? tree_follow(l->tree, increment, FIELD_declp) : NULL;
  const char *copy = declaration ? strstr(declaration->name, TOGGLE_COPY) : NULL;
  if (!copy) {
    lowering_refuse(l, toggle, "toggle coverage of this signal");
    return;
  }
  cover_point point = start_point(l, declaration);
  index_bounds range = ast_bounds(declaration, FIELD_range);
  point.scope =
      keep(l, declaration->name, (size_t)(copy - declaration->name) - (copy > declaration->name));
  point.name = arena_strdup(&l->result->arena, copy + strlen(TOGGLE_COPY));
  point.value = settled_value(l, ast_child(toggle, LIST_origp));
  point.has_range = range.is_range;
  point.left = range.left;
  point.right = range.right;
  add_point(l, point, scope_node);
}

static uint64_t place_of(const ast *a) {
  return (uint64_t)a->file << 48 | (uint64_t)a->column << 32 | a->line;
}

/* Verilator's copy of `gen.sig` has lost the dot in its name. The signal that is declared at the
 * same place shows where that belongs. */
static void name_toggles(lowering *l, const ast *module) {
  struct {
    uint64_t key;
    const char *value;
  } *signals = NULL;
  ast_each_child (child, module)
    if (child->kind == AST_VAR && !strstr(child->name, "__V"))
      hmput(signals, place_of(child),
            strrchr(child->name, '.') ? strrchr(child->name, '.') + 1 : child->name);
  ast_each_child (child, module) {
    const char *copy = child->kind == AST_VAR ? strstr(child->name, TOGGLE_COPY) : NULL;
    const char *own = copy ? hmget(signals, place_of(child)) : NULL;
    const char *name = child->name;
    ast *next = child->next;
    if (own && strlen(copy) > strlen(TOGGLE_COPY) + strlen(own) &&
        ends_with(name, strlen(name), own))
      name = arena_printf(&l->arena, "%.*s.%s", (int)(strlen(name) - strlen(own)), name, own);
    if (copy)
      name_parts(l, tree_node(l->tree, child->type_id), name, &next);
  }
  hmfree(signals);
}

static void add_toggles(lowering *l, const ast *a) {
  name_toggles(l, a);
  ast_each_child (child, a)
    if (child->kind == AST_COVERTOGGLE)
      add_toggle(l, child, a);
    else if (a == l->tree->root || child->kind == AST_TOPSCOPE || child->kind == AST_SCOPE)
      add_toggles(l, child);
}

void cover_add_toggles(lowering *l) {
  add_toggles(l, l->tree->root);
}

static uint32_t point_of(lowering *l, const ast *s) {
  const ast *declaration = tree_follow(l->tree, s, FIELD_declp);
  if (declaration && declaration->kind == AST_COVEROTHERDECL && declaration->cover_point)
    return declaration->cover_point - 1;
  lowering_refuse(l, s, "this coverage point");
  return 0;
}

void cover_execute(lowering *l, const ast *s) {
  cover_hit hit = {.point = point_of(l, s), .enable = l->run->flow.condition};
  arrput(l->run->hits, hit);
}

void cover_while(lowering *l, const ast *s, node_id enable) {
  cover_hit hit = {REGION_SETTLE, point_of(l, s), enable};
  arrput(l->draft->cover_hits, hit);
}

void cover_commit(lowering *l, region r, node_id runs) {
  array_each (hit, l->run->hits) {
    node_id enable = both(l, runs, hit->enable);
    if (r == REGION_PROCEDURE)
      procedure_emit(l, NULL, (statement){STATEMENT_COVER, hit->point, .args = {enable}});
    else
      arrput(l->draft->cover_hits, ((cover_hit){r, hit->point, enable}));
  }
}
