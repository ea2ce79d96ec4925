/* The listing's text with changes. Unlike the edits of rewrite/, these add no directive but `line,
 * so the rules can read the outcome as if the user had written it. */
#include <stdlib.h>

#include "sim/frontend/mutate/change.h"
#include "sim/frontend/mutate/mutate.h"

/* Text that takes the place of all between two borders. */
typedef struct {
  border from, to;
  int64_t rank; /* among those at one border */
  const char *text;
} splice;

static int compare_splices(const void *a, const void *b) {
  const splice *x = a, *y = b;
  return x->from != y->from ? (x->from > y->from) - (x->from < y->from)
                            : (x->rank > y->rank) - (x->rank < y->rank);
}

static uint32_t offset_of(const listing *s, border b) {
  return s->tokens[b / 2].start + b % 2 * s->tokens[b / 2].length;
}

static const char *render(const listing *s, const char *heading, splice *splices) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = memory_checked(open_memstream(&text, &size));
  fputs(heading, out);
  if (splices)
    qsort(splices, arrlenu(splices), sizeof *splices, compare_splices);
  uint32_t done = 0;
  array_each (x, splices) {
    fwrite(s->text + done, 1, offset_of(s, x->from) - done, out);
    fprintf(out, " %s", x->text);
    done = offset_of(s, x->to);
    bool is_last_here = x + 1 == splices + arrlen(splices) || x[1].from != x->to;
    listing_write_place(s, out, s->tokens[x->to / 2].line,
                        is_last_here ? done : s->lines[s->tokens[x->to / 2].line].start);
  }
  fputs(s->text + done, out);
  arrfree(splices);
  return arena_take_stream(s->arena, out, &text);
}

static const char *copy_passage(const listing *s, passage p) {
  token_id first = (p.from + 1) / 2, last = (p.to - 1) / 2;
  return first <= last ? listing_copy(s, first, last) : "";
}

static const char *replacement(const listing *s, const change *c) {
  const char *text = "", *rest = c->text;
  const passage *kept = c->kept;
  for (const char *at; (at = strchr(rest, '@')); rest = at + 1)
    text =
        arena_printf(s->arena, "%s%.*s %s", text, (int)(at - rest), rest, copy_passage(s, *kept++));
  return arena_printf(s->arena, "%s%s", text, rest);
}

/* Only one mutant acts at a time, so this copy needs none of the marks inside the host. */
static const char *changed_host(const listing *s, const change *c) {
  passage host = passage_of(c->host), replaced = passage_of(c->replaced);
  return arena_printf(s->arena, "%s%s %s", copy_passage(s, (passage){host.from, replaced.from}),
                      replacement(s, c), copy_passage(s, (passage){replaced.to, host.to}));
}

static void wrap(const listing *s, const mark *m, const char **opening, const char **closing) {
  const change *c = m->change;
  const char *test = arena_printf(s->arena, MARK_MUTANT "[%u]", m->index);
  *closing = c->form == FORM_STATEMENT ? "end" : c->form <= FORM_ZERO ? "))" : ")))";
  if (c->form == FORM_STATEMENT)
    *opening = arena_printf(s->arena, "begin if (%s) %s else", test, changed_host(s, c));
  else if (c->form <= FORM_ZERO)
    *opening = arena_printf(s->arena, "(%s ? (%s) : (", test,
                            c->form == FORM_ZERO ? "1'sb0" : changed_host(s, c));
  else
    *opening = arena_printf(s->arena, "(%s%s %c (|(", c->form == FORM_FALSE ? "~" : "", test,
                            "^|&"[c->form - FORM_INVERTED]);
}

const char *render_marks(const listing *s, const mark *marks, uint32_t mutant_count) {
  splice *splices = NULL;
  array_each (m, marks) {
    const char *opening, *closing;
    wrap(s, m, &opening, &closing);
    passage host = passage_of(m->change->host);
    /* The longer host lies outside. Of two marks on one host, the earlier change does. */
    int64_t depth = (m->change - marks->change) - ((int64_t)(host.to - host.from) << 32);
    arrput(splices, ((splice){host.from, host.from, depth, opening}));
    arrput(splices, ((splice){host.to, host.to, -depth, closing}));
  }
  return render(s, arena_printf(s->arena, "reg " MARK_MUTANT " [0:%u];\n", mutant_count), splices);
}

const char *render_edits(const listing *s, const mark *marks) {
  splice *splices = NULL;
  array_each (m, marks) {
    passage replaced = passage_of(m->change->replaced);
    arrput(splices, ((splice){replaced.from, replaced.to, .text = replacement(s, m->change)}));
  }
  return render(s, "", splices);
}
