/* Looks at the text of the sources. */
#include "sim/frontend/tree/source.h"

#include <string.h>

#include "sim/base/file.h"
#include "sim/frontend/tree/dump.h"

struct source_file {
  const char **lines; /* stb_ds: where each starts, in one text; empty if it cannot be read */
  bool loaded;
};

static const struct source_file *load(lowering *l, uint32_t index) {
  while (array_count(l->sources) <= index)
    arrput(l->sources, (struct source_file){0});
  struct source_file *f = &l->sources[index];
  const char *path = index < array_count(l->tree->files) ? l->tree->files[index].real_path : NULL;
  taro_error ignored;
  const char *text = path && !f->loaded ? file_read(&l->arena, path, NULL, &ignored) : NULL;
  f->loaded = true;
  while (text) {
    arrput(f->lines, text);
    text = strchr(text, '\n');
    text += text != NULL;
  }
  return f;
}

static const char *line_at(lowering *l, const ast *a) {
  const struct source_file *f = load(l, a->file);
  return a->line >= 1 && a->line <= array_count(f->lines) ? f->lines[a->line - 1] : NULL;
}

const char *source_from(lowering *l, const ast *a) {
  const char *line = line_at(l, a);
  return line && a->column >= 1 && a->column <= strcspn(line, "\n") ? line + a->column - 1 : "";
}

void source_free(lowering *l) {
  array_each (f, l->sources)
    arrfree(f->lines);
  arrfree(l->sources);
}

static const char *skip_blanks(const char *at) {
  for (;;) {
    at += strspn(at, " \t\r\n");
    const char *end = !strncmp(at, "//", 2)   ? strchr(at, '\n')
                      : !strncmp(at, "/*", 2) ? strstr(at, "*/")
                                              : NULL;
    if (!end)
      return at;
    at = end + (*end == '*' ? 2 : 1);
  }
}

source_answer source_case_is_inside(lowering *l, const ast *s) {
  const char *line = line_at(l, s);
  size_t length = line ? strcspn(line, "\n") : 0;
  /* A macro earlier on the line moves the column. */
  size_t column = s->column >= 1 && s->column <= length && !strncmp(line + s->column - 1, "case", 4)
                      ? s->column - 1U
                      : 0;
  const char *at = line ? memmem(line + column, length - column, "case", 4) : NULL;
  if (!at || *(at = skip_blanks(at + 4)) != '(')
    return SOURCE_UNKNOWN;
  for (int depth = 0; *at && (depth += (*at == '(') - (*at == ')')) > 0;)
    at = skip_blanks(at + 1);
  at = *at ? skip_blanks(at + 1) : at;
  return !strncmp(at, "inside", 6) && !strchr("_:", at[6]) ? SOURCE_YES : SOURCE_NO;
}

const char *source_arguments(lowering *l, const ast *s, uint32_t skipped) {
  const char *at = source_from(l, s);
  if (*at++ != '$')
    return "";
  at = skip_blanks(at + strspn(at, "abcdefghijklmnopqrstuvwxyz"));
  if (*at != '(')
    return "";
  char *words = arena_alloc(&l->scratch, strcspn(at, ";") + 1), *end = words;
  uint32_t started = 0;
  for (int depth = 0; *at && *at != ';' && (depth += (*at == '(') - (*at == ')')) > 0;
       at = skip_blanks(at + 1)) {
    bool starts = depth == 1 && (*at == ',' || *at == '(');
    if ((started += starts) > skipped && *at != '\\' && (*at != '_' || skipped))
      *end++ = starts ? ' ' : *at;
  }
  return words;
}

int parse_time_unit(const char *text) {
  static const char prefixes[] = "smunpf";
  int zeros = (int)strspn(text + (*text == '1'), "0");
  const char *letter = text + strspn(text, "0123456789");
  const char *prefix = *letter ? strchr(prefixes, *letter) : NULL;
  return prefix ? zeros - 3 * (int)(prefix - prefixes) : -12;
}

/* Returns what follows the literal, or NULL if the prettifier would change it. */
static const char *pass_literal(const char *at) {
  if (!strncmp(at, "\"TOP.", 5))
    return NULL;
  for (at++; *at && *at != '"' && *at != '\n'; at += 1 + (*at == '\\' && at[1]))
    if (dump_is_altered_at(at))
      return NULL;
  return at + (*at == '"');
}

static void scan_text(const char *text, int top_unit, source_facts *facts) {
  for (const char *at = skip_blanks(text); *at; at = skip_blanks(at)) {
    size_t word = strspn(at, "abcdefghijklmnopqrstuvwxyz_");
    if (word > 7 && (!strncmp(at, "timescale", word) || !strncmp(at, "timeunit", word))) {
      const char *unit = skip_blanks(at + word);
      facts->has_time_unit = true;
      facts->has_other_unit |= *unit != '1' || parse_time_unit(unit) != top_unit;
    }
    const char *next = *at == '"' ? pass_literal(at) : at + (word ? word : 1);
    if (!next && !facts->altered_line) {
      for (const char *c = text; c <= at; c++)
        facts->altered_line += c == text || c[-1] == '\n';
    }
    at = next ? next : at + strcspn(at, "\n");
  }
}

void source_scan(const char *file_path, int top_unit, source_facts *facts) {
  arena scratch = {0};
  taro_error ignored;
  const char *text = file_read(&scratch, file_path, NULL, &ignored);
  if (text)
    scan_text(text, top_unit, facts);
  if (facts->altered_line && !facts->altered_file)
    facts->altered_file = file_path;
  arena_free(&scratch);
}

source_facts source_scan_all(const tree *t) {
  source_facts facts = {0};
  array_each (file, t->files)
    if (file->path && file->real_path && *file->path != '<')
      source_scan(file->real_path, parse_time_unit(ast_text(t->root, FIELD_timeunit)), &facts);
  return facts;
}

int source_time_unit(lowering *l, const ast *a) {
  int unit;
  bool dumped = dump_time_unit(l->tree, a, &unit);
  if (unit == MIXED_UNITS && (dumped || l->tree->units_differ))
    lowering_refuse(l, a, "a delay or a %%t whose module's time unit the tree does not show");
  return unit == MIXED_UNITS ? l->draft->time_unit : unit;
}
