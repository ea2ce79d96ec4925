/* Reads Verilator's text dumps, and looks at the sources. */
#include "sim/frontend/source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/frontend/tree_attribute.h"

/* The unit of a place that stands in modules with different ones. */
enum { MIXED_UNITS = 100 };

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

const char *source_string(lowering *l, const ast *a) {
  const char *at = l->tree->exact_strings ? NULL : line_at(l, a);
  bool quoted = false;
  for (; at && *at && (quoted || *at != ';'); at++) {
    quoted = *at != '\n' && quoted != (*at == '"');
    if (quoted && (!strncmp(at, "->", 2) || !strncmp(at, "__", 2) || !strncmp(at, "\"TOP.", 5)))
      lowering_refuse(
          l, a,
          "a string with -> or __ in it, which a .tree.json alters: import the sources instead");
    at += *at == '\\' && at[1];
  }
  return a->name;
}

int parse_time_unit(const char *text) {
  static const char prefixes[] = "smunpf";
  int zeros = (int)strspn(text + (*text == '1'), "0");
  const char *letter = text + strspn(text, "0123456789");
  const char *prefix = *letter ? strchr(prefixes, *letter) : NULL;
  return prefix ? zeros - 3 * (int)(prefix - prefixes) : -12;
}

static uint64_t place_key(uint32_t file, uint32_t line, uint32_t column) {
  return (uint64_t)file << 48 | (uint64_t)line << 16 | column % (26 * 26);
}

/* Without the dump, the top module's unit serves if no source names two. */
static bool has_one_unit(lowering *l) {
  for (uint32_t i = 0; i < array_count(l->tree->files); i++) {
    const struct source_file *f = load(l, i);
    for (const char *at = f->lines ? f->lines[0] : ""; (at = strstr(at, "time")); at += 4) {
      size_t word = !strncmp(at, "timescale", 9) ? 9 : !strncmp(at, "timeunit", 8) ? 8 : 0;
      const char *unit = at + word + strspn(at + word, " \t");
      if (word && *unit == '1' && parse_time_unit(unit) != l->draft->time_unit)
        return false;
    }
  }
  return true;
}

int source_time_unit(lowering *l, const ast *a) {
  struct delay_unit *units = l->tree->delay_units;
  uint64_t key = place_key(a->file, a->last_line, a->column);
  const struct delay_unit *found = units ? hmgetp_null(units, key) : NULL;
  if (found && found->value != MIXED_UNITS)
    return found->value;
  if (found || (ast_has(l->tree->root, FLAG_timescaleSpecified) && !has_one_unit(l)))
    lowering_refuse(l, a, "a delay or a %%t whose module's time unit cannot be told");
  return l->draft->time_unit;
}

/* One line of a text dump: "1:2:1: KIND (ID) {PLACE} ...  NAME [FLAGS]". */
typedef struct {
  const char *kind, *id, *place;
  char *rest;
} dump_line;

typedef void line_reader(tree *t, dump_line *line, int *unit);

static bool read_dump(tree *t, const char *path, line_reader *take, taro_error *error) {
  FILE *stream = fopen(path, "re");
  if (!stream)
    return error_from_errno(error, errno, "read", path);
  char *text = NULL;
  size_t room = 0;
  int unit = -12;
  while (getline(&text, &room, stream) > 0) {
    dump_line line = {.kind = text + strspn(text, " 0123456789:")};
    line.id = strchr(line.kind, '(');
    line.place = line.id ? strchr(line.id, '{') : NULL;
    line.rest = line.place ? strchr(line.place, '}') : NULL;
    if (line.rest)
      take(t, &line, &unit);
  }
  free(text);
  fclose(stream);
  return true;
}

/* Verilator's own AstNode::prettyName, as far as telling whether it changes the text. */
static bool is_altered(const char *text) {
  return strstr(text, "->") || strstr(text, "__") || !strncmp(text, "TOP.", 4);
}

static void take_string(tree *t, dump_line *line) {
  bool is_format = !strncmp(line->kind, "SFORMATF ", 9);
  char *name = is_format || !strncmp(line->kind, "CONST ", 6) ? strstr(line->rest, ")  ") : NULL;
  ast *a = name && is_altered(name + 3)
               ? tree_node(t, tree_parse_id(line->id, strcspn(line->id, " ")))
               : NULL;
  if (!a || a->kind != (is_format ? AST_SFORMATF : AST_CONST))
    return;
  name += 3;
  name[strlen(name) - 1] = 0;
  /* Flags follow a format. The prettifier leaves brackets alone, so the JSON's text tells how many
   * belong to the format itself. */
  if (is_format) {
    ptrdiff_t extra = 0;
    for (const char *at = name; (at = strstr(at, " [")); at++)
      extra++;
    for (const char *at = a->name; (at = strstr(at, " [")); at++)
      extra--;
    for (; extra > 0; extra--)
      strrchr(name, '[')[-1] = 0;
    tree_unescape(name);
  } else {
    /* A constant is dumped raw, so only its first line is here. */
    char *quote = strrchr(name, '"');
    const char *more = strchr(a->name, '\n');
    if (more)
      name = arena_printf(&t->arena, "%s%s", name, more);
    else if (quote)
      quote[1] = 0;
  }
  a->name = arena_strdup(&t->arena, name);
}

static void take_final(tree *t, dump_line *line, int *unit) {
  (void)unit;
  const char *inner = strstr(line->rest, " refdt=(");
  ast *d = inner ? tree_node(t, tree_parse_id(line->id, strcspn(line->id, " "))) : NULL;
  if (d && d->kind >= AST_CONSTDTYPE && d->kind <= AST_WILDCARDARRAYDTYPE)
    ast_add_attribute(t, d, FIELD_refDTypep, inner + 7, strcspn(inner + 7, ")") + 1);
  take_string(t, line);
}

bool source_read_final_dump(tree *t, const char *path, taro_error *error) {
  t->exact_strings = true;
  return read_dump(t, path, take_final, error);
}

static bool starts_with_any(const char *text, const char *const *words) {
  for (; *words; words++)
    if (!strncmp(text, *words, strlen(*words)))
      return true;
  return false;
}

static void take_unit(tree *t, dump_line *line, int *unit) {
  static const char *const modules[] = {"MODULE ", "IFACE ", "PACKAGE ", "PRIMITIVE ", NULL};
  static const char *const users[] = {"DELAY ", "SFORMATF ", NULL};
  const char *bracket = strstr(line->rest, " [1");
  if (starts_with_any(line->kind, modules))
    *unit = parse_time_unit(bracket ? bracket + 2 : ast_text(t->root, FIELD_timeunit));
  const char *name = line->rest + strspn(line->rest, "} ");
  if (!t->top && !strncmp(line->kind, "MODULE ", 7))
    t->top = arena_copy(&t->arena, name, strcspn(name, " \n"));
  if (!starts_with_any(line->kind, users))
    return;
  char *column;
  const char *digits = line->place + 1 + strspn(line->place + 1, "abcdefghijklmnopqrstuvwxyz");
  uint32_t number = (uint32_t)strtoul(digits, &column, 10);
  uint64_t key =
      place_key(tree_parse_file(line->place + 1, SIZE_MAX), number, tree_parse_file(column, 2));
  const struct delay_unit *old = hmgetp_null(t->delay_units, key);
  int value = old && old->value != *unit ? MIXED_UNITS : *unit;
  hmput(t->delay_units, key, value);
}

bool source_read_time_units(tree *t, const char *path, taro_error *error) {
  return read_dump(t, path, take_unit, error);
}
