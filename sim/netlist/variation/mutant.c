#include "sim/netlist/variation/mutant.h"

#include "sim/base/text.h"

enum { CONTEXT_LINES = 3 };

mutant mutant_copy(arena *a, const mutant *m) {
  mutant copy = *m;
  copy.mutator = arena_strdup(a, m->mutator);
  copy.file = arena_strdup(a, m->file);
  copy.original = arena_strdup(a, m->original);
  copy.replacement = arena_strdup(a, m->replacement);
  return copy;
}

/* The start of the line that lies `count` lines further on, or the end of the text. */
static const char *skip_lines(const char *at, uint32_t count) {
  for (; count && *at; count--) {
    at = strchrnul(at, '\n');
    at += *at == '\n';
  }
  return at;
}

static uint32_t count_lines(const char *from, const char *to) {
  uint32_t count = 0;
  for (; from < to; from = skip_lines(from, 1))
    count++;
  return count;
}

static void write_lines(FILE *out, char sign, const char *from, const char *to) {
  for (const char *next; from < to; from = next) {
    next = skip_lines(from, 1);
    fprintf(out, "%c%.*s%s", sign, (int)(next - from), from,
            next[-1] == '\n' ? "" : "\n\\ No newline at end of file\n");
  }
}

/* `git apply` takes no "./", and `patch` needs a tab after a name with a space. */
static void write_names(FILE *out, const char *path) {
  while (starts_with(path, "./"))
    path += strlen("./");
  const char *tab = strchr(path, ' ') ? "\t" : "";
  fprintf(out, "--- a/%s%s\n+++ b/%s%s\n", path, tab, path, tab);
}

const char *mutant_patch(arena *a, const mutant *m, const char *source_text) {
  uint32_t first = m->start.line > CONTEXT_LINES ? m->start.line - CONTEXT_LINES : 1;
  const char *top = skip_lines(source_text, first - 1);
  const char *old = skip_lines(top, m->start.line - first);
  if (m->start.column > strcspn(old, "\n") || !starts_with(old + m->start.column - 1, m->original))
    return NULL;
  const char *rest = old + m->start.column - 1 + strlen(m->original);
  const char *old_end = skip_lines(rest, 1), *bottom = skip_lines(old_end, CONTEXT_LINES);
  const char *changed = arena_printf(a, "%.*s%s%.*s", (int)m->start.column - 1, old, m->replacement,
                                     (int)(old_end - rest), rest);
  const char *changed_end = strchr(changed, 0);
  uint32_t context = count_lines(top, old) + count_lines(old_end, bottom);
  char *text = NULL;
  size_t size = 0;
  FILE *out = memory_checked(open_memstream(&text, &size));
  write_names(out, m->file);
  fprintf(out, "@@ -%u,%u +%u,%u @@\n", first, context + count_lines(old, old_end), first,
          context + count_lines(changed, changed_end));
  write_lines(out, ' ', top, old);
  write_lines(out, '-', old, old_end);
  write_lines(out, '+', changed, changed_end);
  write_lines(out, ' ', old_end, bottom);
  return arena_take_stream(a, out, &text);
}
