/* Verilator's $strobe prints once however often it was called, and its $monitor prints at every
 * change of a variable. So each call is announced to harness/postponed.h, which captures its line
 * from a $strobe. For `$monitor("%d", a);`, that is in a process beside the caller:
 *
 *     initial forever begin $strobe("%s", taro$capture(...), "%d", a); @(a); end
 *
 * Each statement has a static variable, whose number tells its instances apart. */
#include <string.h>

#include "sim/verilator/rules/rules.h"

typedef enum { STROBE, MONITOR, FILE_MONITOR, MONITOR_ON, MONITOR_OFF } task_kind;

#define STROBES "$strobe $strobeb $strobeh $strobeo $fstrobe $fstrobeb $fstrobeh $fstrobeo"
#define MONITORS "$monitor $monitorb $monitorh $monitoro $fmonitor $fmonitorb $fmonitorh $fmonitoro"

static bool is_task(const listing *s, token_id t, const char *names) {
  return s->text[s->tokens[t].start] == '$' && listing_is(s, t, names);
}

/* The variables among a call's arguments, as the items of an event list and as a string. */
typedef struct {
  const char *events, *values;
} watch_list;

static watch_list list_watched(const listing *s, token_id before) {
  watch_list w = {"taro$switches", "\"\""};
  while (listing_is(s, before, "( ,")) {
    token_id first = before + 1;
    before = listing_seek(s, first, ", )");
    bool has_name = false;
    for (token_id t = first; t < before; t++)
      has_name |= s->tokens[t].kind == TOKEN_WORD && s->text[s->tokens[t].start] != '$';
    if (!has_name)
      continue;
    const char *argument = listing_quote(s, first, before - 1);
    w.events = arena_printf(s->arena, "%s or (%s)", w.events, argument);
    w.values = arena_printf(s->arena, "%s, $sformatf(\"%%p \", %s)", w.values, argument);
  }
  return w;
}

/* The token after which the format starts: `(`, or what follows a descriptor. */
static token_id before_format(const listing *s, token_id t) {
  return listing_copy(s, t, t)[1] == 'f' ? listing_seek(s, t + 2, ", )") : t + 1;
}

static const char *capture(const listing *s, token_id t, const char *values) {
  return arena_printf(s->arena, "\"%%s\", taro$capture(%u, taro$copy%u, {%s})", t, t, values);
}

static const char *announce(const listing *s, task_kind kind, token_id t) {
  return arena_printf(s->arena, "taro$copy%u = taro$postpone(%d, %u, taro$copy%u);", t, kind, t, t);
}

static void postpone_strobe(listing *s, token_id t) {
  token_id before = before_format(s, t);
  const char *first = capture(s, t, "\"\"");
  listing_insert_before(s, t,
                        arena_printf(s->arena, "begin : taro$strobe%u static int taro$copy%u; %s",
                                     t, t, announce(s, STROBE, t)));
  if (before > t + 1)
    listing_insert_before(s, before, arena_printf(s->arena, ", %s", first));
  else
    listing_insert_after(
        s, before, arena_printf(s->arena, "%s%s", first, listing_is(s, t + 2, ")") ? "" : ","));
  listing_insert_after(s, listing_seek(s, t, ";"), "end");
}

static bool has_local(const model_rules *m, const ast *a) {
  const ast *v = rewriter_variable(m->r, a);
  bool has = v && m->r->sites[v->site].procedural;
  ast_each_child (child, a)
    has = has || has_local(m, child);
  return has;
}

/* The token before which a monitor's process can stand and see its arguments, or NO_TOKEN. */
static token_id find_room(const model_rules *m, const site *x) {
  const listing *s = m->text;
  const ast *item = x->node;
  while (m->r->sites[item->site].procedural)
    item = rules_parent(m, item);
  token_id t = rewriter_token(m->r, item);
  while (t && (rewriter_is(item, "TASK") || rewriter_is(item, "FUNC")) &&
         !listing_is(s, t, "task function"))
    t--;
  bool fits = t && x->procedural && x->module->kind != AST_PACKAGE && !has_local(m, x->node) &&
              !listing_is(s, t - 1, ") else :");
  return fits ? t : NO_TOKEN;
}

static void postpone_monitor(listing *s, token_id t, token_id room) {
  const char *name = listing_copy(s, t, t);
  bool to_file = name[1] == 'f';
  token_id before = before_format(s, t), end = listing_seek(s, t, ";");
  watch_list w = list_watched(s, before);
  const char *descriptor =
      to_file ? arena_printf(s->arena, "%s,", listing_quote(s, t + 2, before - 1)) : "";
  const char *rest =
      before + 2 < end ? arena_printf(s->arena, ", %s", listing_quote(s, before + 1, end - 2)) : "";
  listing_insert_before(
      s, room,
      arena_printf(s->arena,
                   "int taro$copy%u; initial forever begin $%sstrobe%s(%s %s%s); @(%s); end", t,
                   to_file ? "f" : "", name + to_file + strlen("$monitor"), descriptor,
                   capture(s, t, w.values), rest, w.events));
  listing_replace(s, t, end,
                  arena_printf(s->arena, "begin %s taro$switches++; end",
                               announce(s, to_file ? FILE_MONITOR : MONITOR, t)));
}

static void switch_monitor(listing *s, token_id t) {
  listing_replace(s, t, listing_seek(s, t, ";"),
                  arena_printf(s->arena,
                               "begin void'(taro$postpone(%d, 0, 1)); taro$switches++; end",
                               listing_is(s, t, "$monitoron") ? MONITOR_ON : MONITOR_OFF));
}

/* Verilator formats such a line in the scope of the module. */
static bool loses_scope(const model_rules *m, const site *x) {
  const ast *format = ast_child(x->node, LIST_fmtp);
  bool is_inside = false;
  for (const ast *a = x->parent; a != x->module; a = rules_parent(m, a))
    is_inside |= *a->name;
  return is_inside && format && strcasestr(format->name, "%m");
}

void rules_postpone_printing(const model_rules *m) {
  listing *s = m->text;
  bool has_room = true; /* a monitor replaces the last, so all are rewritten or none */
  array_each (x, m->r->sites)
    if (x->node->kind == AST_DISPLAY && is_task(s, x->token, MONITORS))
      has_room &= find_room(m, x) != NO_TOKEN;
  array_each (x, m->r->sites) {
    token_id t = x->token;
    bool switches = is_task(s, t, "$monitoron $monitoroff");
    bool prints = x->node->kind == AST_DISPLAY && is_task(s, t, STROBES " " MONITORS);
    if (!(switches || prints) || !rewriter_claim(m->r, t))
      continue;
    if (loses_scope(m, x))
      rules_name(m, t, "%m in a $strobe or a $monitor, for which Verilator prints the module");
    if (is_task(s, t, STROBES))
      postpone_strobe(s, t);
    else if (!has_room)
      rules_name(m, t, "a $monitor, which in Verilator prints at each change of a variable");
    else if (switches)
      switch_monitor(s, t);
    else
      postpone_monitor(s, t, find_room(m, x));
  }
}

/* Files are not compared. Verilator would print a line about them, or write a second trace. */
void rules_drop_dumps(const model_rules *m) {
  array_each (x, m->r->sites)
    if (x->node->kind == AST_DUMPCTL && rewriter_claim(m->r, x->token))
      listing_replace(m->text, x->token, listing_seek(m->text, x->token, ";"), "begin end");
}
