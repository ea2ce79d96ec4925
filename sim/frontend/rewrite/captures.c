/* A branch of a `join_none` or a `join_any` shares the automatic variables around it:
 *
 *     for (int i = 0; i < 3; i++) fork $display(i); join_none       prints 3 three times
 *
 * Verilator gives the branch a copy of each that it only reads. In a task or a function, a branch
 * that writes the variable makes it shared, even if that branch never runs. */
#include "sim/frontend/constraint/marks.h"
#include "sim/frontend/rewrite/rules.h"

static bool writes(const rewriter *r, const ast *a, const ast *v) {
  if (a->kind == AST_MEMBERSEL) /* of the object, and not of its handle */
    return false;
  if (mark_is(a, MARK_ONLY)) /* the arguments of a std::randomize */
    return ast_any_child(child, a, rewriter_variable(r, ast_root(child)) == v);
  return (rewriter_variable(r, a) == v && ast_has(a, FLAG_WRITTEN)) ||
         ast_any_child(child, a,
                       !(rewriter_is(a, "METHODCALL") && child->list == LIST_fromp) &&
                           writes(r, child, v));
}

/* Whether the variable may be written after the fork, while its branches run. */
static bool changes_later(const rewriter *r, const site *fork, const ast *v) {
  token_id end = rewriter_fork_end(r, fork);
  if (listing_is(r->text, end + 1, "disable") && listing_is(r->text, end + 2, fork->node->name))
    return false;
  bool is_own = true; /* the statements are those of the process that has forked */
  for (const site *x = fork; x->parent; x = &r->sites[x->above]) {
    is_own &= x->node->list != LIST_forksp;
    for (const ast *s = ast_next(x->node); s && s->list != LIST_forksp; s = ast_next(s)) {
      if ((s->kind == AST_WAITFORK && is_own) || s->kind == AST_DISABLEFORK)
        return false;
      if (writes(r, s, v))
        return true;
    }
    if (ast_any_child(child, x->parent, child == v))
      return false;
    if ((x->parent->kind == AST_LOOP || x->parent->kind == AST_FORK) && writes(r, x->parent, v))
      return true;
  }
  return false;
}

/* The first token of the declaration of a block's variable; NO_TOKEN for that of a loop. */
static token_id find_declaration(const listing *s, token_id name) {
  token_id t = name;
  while (t > 3 && !listing_is(s, t - 1, "; begin ( [") &&
         !(listing_is(s, t - 3, "begin") && listing_is(s, t - 2, ":")))
    t = listing_is(s, t - 1, ") ] }") && s->tokens[t - 1].partner ? s->tokens[t - 1].partner
                                                                  : t - 1;
  return listing_is(s, t - 1, "( [") ? NO_TOKEN : t;
}

/* Whether each value that a declaration gives is a literal, and so is the same at time zero. */
static bool has_plain_values(const listing *s, token_id t) {
  for (; listing_is(s, t = listing_seek(s, t, "= ;"), "="); t++)
    if ((s->tokens[t + 1].kind != TOKEN_NUMBER && !listing_is(s, t + 1, "null")) ||
        !listing_is(s, t + 2, ", ;"))
      return false;
  return true;
}

static bool is_declared_once(const rewriter *r, const site *x, const ast *v) {
  while (x->parent && !ast_any_child(child, x->node, child == v))
    x = &r->sites[x->above];
  while (x->parent && x->node->kind != AST_INITIAL && x->node->kind != AST_LOOP)
    x = &r->sites[x->above];
  return x->node->kind == AST_INITIAL;
}

/* Outside a task, a variable whose block is entered once may as well be static. */
static void share_in_process(rewriter *r, const site *fork, token_id use, const ast *v) {
  listing *s = r->text;
  token_id t = find_declaration(s, rewriter_token(r, v));
  if (!t || !has_plain_values(s, t) || !is_declared_once(r, fork, v)) {
    rewriter_refuse(
        r, use,
        arena_printf(r->arena,
                     "a branch of a fork that reads the automatic variable %s, which "
                     "changes meanwhile: declare a copy in the fork, or make it `static`",
                     v->name));
    return;
  }
  t += listing_is(s, t, "var");
  if (!rewriter_claim(r, t))
    return;
  if (listing_is(s, t, "automatic"))
    listing_replace(s, t, t, "static");
  else
    listing_insert_before(s, t, "static");
}

static void share(rewriter *r, const site *fork, const ast *reference, const ast *v) {
  listing *s = r->text;
  token_id t = rewriter_token(r, reference), declared = rewriter_token(r, v);
  if (!t || !declared || declared > fork->token || !changes_later(r, fork, v))
    return;
  if (!fork->in_call)
    share_in_process(r, fork, t, v);
  else if (rewriter_claim(r, t))
    listing_insert_before(s, rewriter_fork_start(r, fork),
                          arena_printf(r->arena, "if (!taro$true()) fork %s = %s; join_none else",
                                       listing_quote(s, t, t), listing_quote(s, t, t)));
}

static void find_reads(rewriter *r, const site *fork, const ast *a) {
  const ast *v = a->kind == AST_VARREF ? rewriter_variable(r, a) : NULL;
  if (v && strstr(ast_text(v, FIELD_lifetime), "AUTO") &&
      !ast_text_is(v, FIELD_varType, "MEMBER") && !ast_text_is(v, FIELD_direction, "REF CONSTREF"))
    share(r, fork, a, v);
  ast_each_child (child, a)
    find_reads(r, fork, child);
}

void rewrite_captures(rewriter *r) {
  array_each (x, r->sites)
    if (x->node->kind == AST_FORK && listing_is(r->text, x->token, "fork") &&
        !ast_text_is(x->node, FIELD_joinType, "JOIN"))
      ast_each (branch, x->node, LIST_forksp)
        find_reads(r, x, branch);
}
