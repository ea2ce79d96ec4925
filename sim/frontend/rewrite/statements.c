/* The rules for case statements, named forks, `@*`, printing and concurrent assertions. */
#include <ctype.h>
#include <string.h>

#include "sim/frontend/draft/restore.h"
#include "sim/frontend/rewrite/interval.h"

/* If one item of a case is unsigned, all are extended with zeros, but Verilator extends each by its
 * own sign. `item | 1'b0` is unsigned itself. That would spoil wildcards, so a literal loses its
 * `s` instead. */
static void unsign(rewriter *r, const ast *a, const bool *stays_signed) {
  listing *s = r->text;
  if (!a || a->kind != AST_EXTENDS || rewriter_type(r, a)->is_signed)
    return;
  token_id last = rewriter_span(r, a).last;
  if (!rewriter_claim(r, last))
    return;
  if (stays_signed[last])
    rewriter_refuse(r, last,
                    "a case that is signed in one instance, and has mixed signs in another");
  char *literal = arena_strdup(r->arena, listing_copy(s, last, last));
  bool is_literal = rewriter_span(r, a).first == last && s->tokens[last].kind == TOKEN_NUMBER;
  char *sign = is_literal ? strpbrk(literal, "sS") : NULL;
  if (sign) {
    memmove(sign, sign + 1, strlen(sign));
    listing_replace(s, last, last, literal);
    return;
  }
  /* Brackets that opened after the start of the item are part of it, and so is a call's `()`. */
  while (listing_is(s, last + 1, "] }") ||
         (listing_is(s, last + 1, ")") &&
          !listing_is(s, s->tokens[last + 1].partner - 1, "case casez casex")) ||
         listing_is(s, last + 1, "( ["))
    last = listing_is(s, last + 1, "( [") ? s->tokens[last + 1].partner : last + 1;
  listing_insert_after(s, last, "| 1'b0");
}

static bool is_compared_in_case(const site *x) {
  return (x->node->list == LIST_condsp && x->parent->kind == AST_CASEITEM) ||
         (x->node->list == LIST_exprp && x->parent->kind == AST_CASE);
}

void rewrite_case_signs(rewriter *r) {
  bool *stays_signed = arena_new(r->arena, bool, array_count(r->text->tokens));
  array_each (x, r->sites)
    if (is_compared_in_case(x) && x->node->kind == AST_EXTENDS &&
        rewriter_type(r, x->node)->is_signed)
      stays_signed[rewriter_span(r, x->node).last] = true;
  array_each (x, r->sites)
    if (is_compared_in_case(x))
      unsign(r, x->node, stays_signed);
}

/* Verilator keeps a fork's name in %m up to the end of the block around it. */
void rewrite_named_forks(rewriter *r) {
  listing *s = r->text;
  array_each (x, r->sites) {
    token_id t = x->token;
    if (x->node->kind != AST_FORK || !listing_is(s, t, "fork") || !*x->node->name ||
        !rewriter_claim(r, t))
      continue;
    listing_insert_before(s, rewriter_fork_start(r, x), "begin");
    listing_insert_after(s, rewriter_fork_end(r, x), "end");
  }
}

static bool has_wait(const ast *a) {
  return ast_contains(a, AST_DELAY) || ast_contains(a, AST_EVENTCONTROL) ||
         ast_contains(a, AST_WAIT);
}

/* Appends the variables that the statements read, and that are declared outside them. */
static void list_inputs(rewriter *r, const ast *a, token_id start, const char **list) {
  const ast *v = rewriter_variable(r, a);
  token_id t = rewriter_token(r, a), declared = rewriter_token(r, v);
  if (v && t && ast_has(a, FLAG_READ) && !ast_has(v, FLAG_isParam) &&
      (declared < start || declared > t)) {
    const char *name =
        arena_printf(r->arena, ", %s", listing_quote(r->text, rewriter_name_start(r, t), t));
    *list = strstr(*list, name) ? *list : arena_printf(r->arena, "%s%s", *list, name);
  }
  ast_each_child (child, a)
    if (child->kind != AST_SENTREE)
      list_inputs(r, child, start, list);
}

/* Verilator drops the `@*` of `always @* #1 y = a;`, which then never waits for a change. */
void rewrite_implicit_events(rewriter *r) {
  listing *s = r->text;
  array_each (x, r->sites) {
    token_id t = x->token;
    bool bare = listing_is(s, t + 2, "*");
    if (x->node->kind != AST_ALWAYS || !listing_is(s, t, "always") || !listing_is(s, t + 1, "@") ||
        !(bare || (listing_is(s, t + 2, "(") && listing_is(s, t + 3, "*"))) || !has_wait(x->node))
      continue;
    const char *list = "";
    list_inputs(r, x->node, t, &list);
    if (*list && rewriter_claim(r, t))
      listing_replace(s, t + 2, bare ? t + 2 : t + 4, arena_printf(r->arena, "(%s)", list + 1));
  }
}

/* Verilator prints a constant into the format itself, and makes `000-4` of -4 under %05d. */
static bool is_padded_negative(rewriter *r, const site *x) {
  const char *padded = strstr(x->parent->name, "%0");
  while (padded && !isdigit((unsigned char)padded[2]))
    padded = strstr(padded + 1, "%0");
  if (!padded || !ast_text_is(x->node, FIELD_formatAttr, "~"))
    return false;
  interval values = interval_of(r, x->node->child);
  return values.is_constant && values.least < 0;
}

/* A zero byte that Verilator folds into the format would end it. */
static bool is_inner_character(rewriter *r, const site *x) {
  const ast *argument = ast_child(x->parent, x->node->list);
  for (const char *at = x->parent->name; argument && (at = strchr(at, '%')); at += !!*at) {
    at += 1 + strspn(at + 1, "-.0123456789");
    if (strchr("%mMlL", *at))
      continue;
    if (argument == x->node)
      return tolower(*at) == 'c' && at[1] && rewriter_type(r, argument)->kind == TYPE_BITS;
    argument = ast_next(argument);
  }
  return false;
}

void mark_format_arguments(rewriter *r) {
  listing *s = r->text;
  array_each (x, r->sites) {
    token_id call =
        x->parent && x->parent->kind == AST_SFORMATF ? rewriter_token(r, x->parent) : NO_TOKEN;
    if (!call || !listing_is(s, call + 1, "(") ||
        !(is_padded_negative(r, x) || is_inner_character(r, x)))
      continue;
    token_span item = rewriter_item(r, call + 1, x->token);
    if (item.first <= x->token && x->token <= item.last && rewriter_claim(r, item.last + 1)) {
      listing_insert_after(s, item.first - 1, "(");
      listing_insert_before(s, item.last + 1, ") + (taro$true() ? 1'sb0 : 1'sb1)");
    }
  }
}

/* Verilator's $monitor prints whenever a variable in it changes. Its $strobe waits for the end of
 * the time step, so each monitor becomes a strobe whose format starts with a mark. */
static void mark_monitor(rewriter *r, token_id t) {
  listing *s = r->text;
  const char *task = listing_copy(s, t, t);
  bool to_file = task[1] == 'f';
  bool switches = listing_is(s, t, "$monitoron $monitoroff");
  const char *mark = listing_is(s, t, "$monitoron")    ? MARK_MONITOR_ON
                     : listing_is(s, t, "$monitoroff") ? MARK_MONITOR_OFF
                                                       : MARK_MONITOR;
  listing_replace(s, t, t,
                  arena_printf(r->arena, "$%sstrobe%s", to_file ? "f" : "",
                               switches ? "" : task + to_file + strlen("$monitor")));
  if (!listing_is(s, t + 1, "("))
    listing_insert_after(s, t, arena_printf(r->arena, "(\"%s\")", mark));
  else if (to_file)
    listing_insert_before(s, listing_seek(s, t + 2, ", )"),
                          arena_printf(r->arena, ", \"%s\"", mark));
  else
    listing_insert_after(
        s, t + 1, arena_printf(r->arena, "\"%s\"%s", mark, listing_is(s, t + 2, ")") ? "" : ","));
}

/* Verilator moves a $strobe out of its block, so %m there would name only the module. */
static void mark_scope(rewriter *r, token_id t) {
  listing *s = r->text;
  const char *arguments =
      listing_is(s, t + 1, "(") ? listing_copy(s, t + 1, s->tokens[t + 1].partner) : "";
  if (strstr(arguments, "%m"))
    listing_insert_before(s, t, "for (; taro$scope($sformatf(\"%m\"));)");
}

void mark_monitors(rewriter *r) {
  listing *s = r->text;
  for (token_id t = 1; t < array_count(s->tokens); t++) {
    if (s->text[s->tokens[t].start] != '$')
      continue;
    bool monitors = listing_is(s, t,
                               "$monitor $monitorb $monitorh $monitoro $monitoron $monitoroff "
                               "$fmonitor $fmonitorb $fmonitorh $fmonitoro");
    if (monitors)
      mark_monitor(r, t);
    if (monitors ||
        listing_is(s, t,
                   "$strobe $strobeb $strobeh $strobeo $fstrobe $fstrobeb $fstrobeh $fstrobeo"))
      mark_scope(r, t);
  }
}

/* Whether it matters that the action runs after the non-blocking updates. */
static bool touches_variables(const rewriter *r, const ast *a) {
  const ast *v = rewriter_variable(r, a);
  if (v || rewriter_is(a, "TASKREF FUNCREF"))
    return !v || !ast_has(v, FLAG_isParam);
  return a->kind != AST_SAMPLED && !rewriter_is(a, "PAST") &&
         ast_any_child(child, a, touches_variables(r, child));
}

/* The mark is a loop, since an `if` would take the assertion's own `else`. */
static void mark_action(rewriter *r, const site *assertion, ast_list list) {
  listing *s = r->text;
  bool wanted =
      ast_any_child(action, assertion->node, action->list == list && touches_variables(r, action));
  token_id open = listing_seek(s, assertion->token, "(");
  if (!wanted || !s->tokens[open].partner)
    return;
  token_id start = s->tokens[open].partner + 1;
  if (list == LIST_failsp) {
    start = rewriter_span(r, ast_child(assertion->node, list)).first;
    while (start > open && !listing_is(s, start - 1, "else"))
      start--;
  }
  if (start > open && rewriter_claim(r, start))
    listing_insert_before(s, start, "for (; taro$action();)");
}

void mark_assertions(rewriter *r) {
  listing *s = r->text;
  array_each (x, r->sites)
    if (listing_is(s, x->token, "assert assume cover") &&
        listing_is(s, x->token + 1, "property sequence")) {
      mark_action(r, x, LIST_passsp);
      mark_action(r, x, LIST_failsp);
    }
  for (token_id t = 1; t < array_count(s->tokens); t++) {
    if (!listing_is(s, t, "disable") || !listing_is(s, t + 1, "iff"))
      continue;
    /* `default disable iff` needs no brackets. */
    bool is_default = listing_is(s, t - 1, "default");
    listing_insert_after(s, t + 1, "(taro$disable((");
    listing_insert_after(s, is_default ? listing_seek(s, t, ";") - 1 : s->tokens[t + 2].partner,
                         ") != 0))");
  }
}
