#include "waves/layout.h"

#include <stdio.h>
#include <string.h>

#include "sim/base/arena.h"
#include "sim/base/array.h"

/* Lists through `next`, each ended by WAVE_NO_SCOPE. The head for no scope is the first. */
typedef struct {
  uint32_t *head, *next;
} members;

typedef struct {
  const wave_layout *layout;
  const layout_visitor *visitor;
  void *context;
  arena arena;
  members signals, scopes;
} walker;

static members group(arena *a, uint32_t scopes, uint32_t count) {
  members m = {arena_new(a, uint32_t, scopes + 1), arena_new(a, uint32_t, count)};
  memset(m.head, 0xff, (scopes + 1) * sizeof *m.head);
  return m;
}

static void prepend(const members *m, uint32_t scope, uint32_t member) {
  m->next[member] = m->head[scope + 1];
  m->head[scope + 1] = member;
}

static const char *token(arena *a, const char *name) {
  char *text = arena_printf(a, "%s%s", !*name ? "_" : strcmp(name, "$end") == 0 ? "\\" : "", name);
  for (char *at = text; *at; at++)
    if (*at <= ' ' || *at > '~')
      *at = '_';
  return text;
}

static void walk_scope(walker *w, uint32_t scope) { // NOLINT(misc-no-recursion)
  for (uint32_t i = w->signals.head[scope + 1]; i != WAVE_NO_SCOPE; i = w->signals.next[i]) {
    const wave_signal *s = &w->layout->signals[i];
    const char *name = token(&w->arena, s->name);
    w->visitor->signal(w->context, s,
                       s->has_range ? arena_printf(&w->arena, "%s [%d:%d]", name, s->left, s->right)
                                    : name);
  }
  for (uint32_t i = w->scopes.head[scope + 1]; i != WAVE_NO_SCOPE; i = w->scopes.next[i]) {
    w->visitor->enter(w->context, token(&w->arena, w->layout->scopes[i].name));
    walk_scope(w, i);
    w->visitor->leave(w->context);
  }
}

void layout_walk(const wave_layout *layout, const layout_visitor *visitor, void *context) {
  walker w = {layout, visitor, .context = context};
  uint32_t scope_count = array_count(layout->scopes);
  w.signals = group(&w.arena, scope_count, array_count(layout->signals));
  w.scopes = group(&w.arena, scope_count, scope_count);
  for (uint32_t i = array_count(layout->signals); i-- > 0;)
    prepend(&w.signals, layout->signals[i].scope, i);
  for (uint32_t i = scope_count; i-- > 0;)
    prepend(&w.scopes, layout->scopes[i].parent, i);
  walk_scope(&w, WAVE_NO_SCOPE);
  arena_free(&w.arena);
}

void layout_free(wave_layout *layout) {
  arrfree(layout->scopes);
  arrfree(layout->values);
  arrfree(layout->signals);
}

const char *layout_timescale(int power, char text[static 8]) {
  static const char *const units[] = {"fs", "ps", "ns", "us", "ms", "s"};
  static const char *const factors[] = {"1", "10", "100"};
  stpcpy(stpcpy(text, factors[(power + 15) % 3]), units[(power + 15) / 3]);
  return text;
}
