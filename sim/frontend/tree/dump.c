/* Reads the lines of Verilator's text dumps that matter. */
#include "sim/frontend/tree/dump.h"

#include "sim/base/text.h"

#include "sim/frontend/tree/source.h"
#include "sim/frontend/tree/tree.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static uint64_t place_key(uint32_t file, uint32_t line, uint32_t column) {
  return (uint64_t)file << 48 | (uint64_t)line << 16 | column % (26 * 26);
}

/* One line of a text dump: "1:2:1: KIND (ID) {PLACE} ...  NAME [FLAGS]". */
typedef struct {
  const char *kind, *id, *place;
  char *rest;
  int unit; /* of time, in the module that the line lies in */
} dump_line;

typedef void line_reader(tree *t, dump_line *line);

static bool read_dump(tree *t, const char *path, line_reader *take, taro_error *error) {
  FILE *stream = fopen(path, "re");
  if (!stream)
    return error_from_errno(error, errno, "read", path);
  char *text = NULL;
  size_t room = 0;
  dump_line line = {.unit = -12};
  while (getline(&text, &room, stream) > 0) {
    line.kind = text + strspn(text, " 0123456789:");
    line.id = strchr(line.kind, '(');
    line.place = line.id ? strchr(line.id, '{') : NULL;
    line.rest = line.place ? strchr(line.place, '}') : NULL;
    if (line.rest)
      take(t, &line);
  }
  free(text);
  fclose(stream);
  return true;
}

bool dump_is_altered_at(const char *text) {
  if (*text != '_')
    return starts_with(text, "->");
  return is_one_of(text, strnlen(text, 7), "__BRA__ __KET__ __DOT__ __LIB__ __PVT__") ||
         starts_with(text, "__Viftop") ||
         (starts_with(text, "__0") && strspn(text + 3, "0123456789abcdefABCDEF") >= 2);
}

static bool is_altered(const char *text) {
  const char *at = text;
  while (*at && !dump_is_altered_at(at))
    at++;
  return *at || !strncmp(text, "TOP.", 4);
}

static void take_string(tree *t, dump_line *line) {
  bool is_format = !strncmp(line->kind, "SFORMATF ", 9);
  char *name = is_format || !strncmp(line->kind, "CONST ", 6) ? strstr(line->rest, ")  ") : NULL;
  /* A number may be followed by the name of its parameter, which may look altered too. */
  ast *a = name && (is_format || name[3] == '"') && is_altered(name + 3)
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

static void take_final(tree *t, dump_line *line) {
  const char *inner = strstr(line->rest, " refdt=(");
  ast *d = inner ? tree_node(t, tree_parse_id(line->id, strcspn(line->id, " "))) : NULL;
  if (d && d->kind >= AST_CONSTDTYPE && d->kind <= AST_WILDCARDARRAYDTYPE)
    ast_add_attribute(t, d, FIELD_refDTypep, inner + 7, strcspn(inner + 7, ")") + 1);
  const char *key = d && d->kind == AST_ASSOCARRAYDTYPE ? strstr(line->rest, "[assoc-(") : NULL;
  if (key)
    ast_add_attribute(t, d, FIELD_keyDTypep, key + 7, strcspn(key + 7, ")") + 1);
  take_string(t, line);
}

bool dump_read_final(tree *t, const char *path, taro_error *error) {
  t->has_all_types = true;
  return read_dump(t, path, take_final, error);
}

static void take_unit(tree *t, dump_line *line) {
  size_t length = strcspn(line->kind, " ");
  const char *bracket = strstr(line->rest, " [1");
  if (is_one_of(line->kind, length, "MODULE IFACE PACKAGE PRIMITIVE"))
    line->unit = parse_time_unit(bracket ? bracket + 2 : ast_text(t->root, FIELD_timeunit));
  if (!is_one_of(line->kind, length, "DELAY SFORMATF"))
    return;
  char *column;
  const char *digits = line->place + 1 + strspn(line->place + 1, "abcdefghijklmnopqrstuvwxyz");
  uint32_t number = (uint32_t)strtoul(digits, &column, 10);
  uint64_t key =
      place_key(tree_parse_file(line->place + 1, SIZE_MAX), number, tree_parse_file(column, 2));
  const delay_unit *old = hmgetp_null(t->delay_units, key);
  int value = old && old->value != line->unit ? MIXED_UNITS : line->unit;
  hmput(t->delay_units, key, value);
}

bool dump_read_early(tree *t, const char *path, taro_error *error) {
  return read_dump(t, path, take_unit, error);
}

bool dump_time_unit(const tree *t, const ast *a, int *unit) {
  delay_unit *units = t->delay_units;
  uint64_t key = place_key(a->file, a->last_line, a->column);
  const delay_unit *found = units ? hmgetp_null(units, key) : NULL;
  *unit = found ? found->value : MIXED_UNITS;
  return found != NULL;
}
