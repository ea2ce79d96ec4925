/* A line of the file is C 'FIELDS' COUNT, and a field is \1, a key, \2 and a value. Instances of a
 * module share a line. */
#include "sim/regress/report/cover_file.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/text.h"
#include "sim/netlist/words.h"

#define HEADER "# SystemC::Coverage-3\n"
#define BIN_TYPE "\1bin_type\2" /* only a bin that is no goal has this key */

typedef struct {
  const char *key; /* the fields, but for the scope if that is given */
  const char *scope;
  uint64_t count;
} entry;

typedef struct {
  arena arena;
  entry *entries; /* an stb_ds string map */
} table;

const char *taro_cover_kind_name(int kind) {
  return cover_words[kind];
}

static const char *escaped(arena *a, const char *text) {
  char *start = arena_alloc(a, 3 * strlen(text) + 1);
  for (char *out = start; *text; text++)
    if (isprint((unsigned char)*text) && *text != '%' && *text != '"')
      *out++ = *text;
    else
      out += snprintf(out, 4, "%%%02X", (unsigned char)*text);
  return start;
}

/* The scopes top.a.fifo and top.b.fifo give top.*.fifo. */
static const char *common_scope(arena *a, const char *left, const char *right) {
  if (!left || !right || strcmp(left, right) == 0)
    return left ? left : right;
  size_t head = 0;
  while (left[head] == right[head])
    head++;
  size_t left_end = strlen(left);
  size_t right_end = strlen(right);
  while (left_end > head + 1 && right_end > head + 1 && left[left_end - 1] == right[right_end - 1])
    left_end--, right_end--;
  return arena_printf(a, "%.*s*%s", (int)head, left, right + right_end);
}

static void add(table *t, const char *key, const char *scope_path, uint64_t count) {
  if (shgeti(t->entries, key) < 0)
    shputs(t->entries, ((entry){.key = key}));
  entry *e = shgetp(t->entries, key);
  e->scope = common_scope(&t->arena, e->scope, scope_path);
  e->count += count;
}

static void count_kinds(const entry *e, taro_coverage totals[TARO_COVER_KINDS]) {
  const char *kind = strstr(e->key, BIN_TYPE) ? NULL : strstr(e->key, "\1t\2");
  for (int i = 0; kind && i < TARO_COVER_KINDS; i++)
    if (starts_with(kind + 3, cover_words[i])) {
      totals[i].points++;
      totals[i].hit += e->count > 0;
    }
}

static bool write_table(table *t, const char *path, taro_coverage totals[TARO_COVER_KINDS],
                        taro_error *error) {
  file_draft draft;
  if (!file_begin(&draft, path, error))
    return false;
  fputs(HEADER, draft.stream);
  for (const entry *e = t->entries; e < t->entries + shlen(t->entries); e++) {
    fprintf(draft.stream, "C '%s%s%s' %" PRIu64 "\n", e->key, e->scope ? "\1h\2" : "",
            e->scope ? escaped(&t->arena, e->scope) : "", e->count);
    count_kinds(e, totals);
  }
  return file_commit(&draft, error);
}

static void free_table(table *t) {
  shfree(t->entries);
  arena_free(&t->arena);
}

static const char *source_path(arena *a, const design *d, const char *here, const char *file) {
  if (!file || !here || strcmp(here, d->folder) == 0)
    return file ? file : "";
  const char *joined = path_join(a, d->folder, file);
  const char *real = realpath(joined, arena_alloc(a, PATH_MAX));
  return real ? path_relative(a, here, real) : file;
}

static void add_bin(table *t, const cover_point *p, const char *file, const char *name,
                    uint64_t count) {
  arena *a = &t->arena;
  const char *kind = cover_words[p->kind];
  const char *key = arena_printf(a, "\1f\2%s\1l\2%u\1n\2%u\1t\2%s\1page\2v_%s/%s\1o\2%s%s%s", file,
                                 p->at.line, p->column, kind, kind, escaped(a, p->module),
                                 escaped(a, name), *p->lines ? "\1S\2" : "", escaped(a, p->lines));
  add(t, key, *p->scope ? p->scope : NULL, count);
}

static void add_toggles(table *t, const netlist *n, const cover_point *p, const char *file,
                        const cover_sum *sum, const uint32_t *bits) {
  for (int64_t i = 0; i < netlist_width(n, p->value); i++) {
    int64_t index = p->left < p->right ? p->right - i : p->right + i;
    const char *name =
        p->has_range ? arena_printf(&t->arena, "%s[%" PRId64 "]", p->name, index) : p->name;
    add_bin(t, p, file, arena_printf(&t->arena, "%s:0->1", name), cover_sum_count(sum, *bits++));
    add_bin(t, p, file, arena_printf(&t->arena, "%s:1->0", name), cover_sum_count(sum, *bits++));
  }
}

/* The cross of "lo,hi" is named "lo_x_hi". */
static const char *name_cross(arena *a, const char *parts) {
  char *name = arena_alloc(a, 3 * strlen(parts) + 1);
  for (char *out = name; *parts; parts++)
    out = *parts == ',' ? stpcpy(out, "_x_") : mempcpy(out, parts, 1);
  return name;
}

static void add_group_bin(table *t, const cover_point *p, const char *file, uint64_t count) {
  arena *a = &t->arena;
  const char *name = p->bin == BIN_CROSS ? name_cross(a, p->name) : p->name;
  const char *more = p->bin == BIN_PLAIN ? ""
                     : p->bin == BIN_CROSS
                         ? arena_printf(a, "\1cross\0021\1Cb\2%s", escaped(a, p->name))
                         : arena_printf(a, BIN_TYPE "%s", bin_words[p->bin]);
  const char *key =
      arena_printf(a, "\1t\2covergroup\1page\2v_covergroup/%s\1f\2%s\1l\2%u\1n\2%u\1bin\2%s%s",
                   escaped(a, p->module), file, p->at.line, p->column, escaped(a, name), more);
  add(t, key, arena_printf(a, "%s.%s", p->scope, name), count);
}

bool cover_file_write(const design *d, const cover_sum *sum, const char *path,
                      taro_coverage totals[TARO_COVER_KINDS], taro_error *error) {
  table t = {0};
  const netlist *n = d->netlist;
  const char *here = getcwd(arena_alloc(&t.arena, PATH_MAX), PATH_MAX);
  const char *file = NULL;
  array_each (p, n->cover_points) {
    const uint32_t *bits = &sum->plan->bits[sum->plan->first_bins[p - n->cover_points]];
    if (!file || p->at.file != p[-1].at.file)
      file = escaped(&t.arena, source_path(&t.arena, d, here, p->at.file));
    if (p->kind == COVER_TOGGLE)
      add_toggles(&t, n, p, file, sum, bits);
    else if (p->kind == COVER_BIN)
      add_group_bin(&t, p, file, cover_sum_of_bin(sum, p));
    else
      add_bin(&t, p, file, p->name, cover_sum_count(sum, *bits));
  }
  bool ok = write_table(&t, path, totals, error);
  free_table(&t);
  return ok;
}

static bool read_file(table *t, const char *path, taro_error *error) {
  char *text = file_read(&t->arena, path, NULL, error);
  if (!text)
    return false;
  if (!starts_with(text, HEADER))
    return error_set(error, TARO_BAD_INPUT, "%s is not a coverage file", path);
  text += strlen(HEADER);
  for (unsigned number = 2; *text; number++) {
    char *line = strsep(&text, "\n");
    char *quote = strrchr(line, '\'');
    char *end = NULL;
    uint64_t count = quote ? strtoull(quote + 1, &end, 10) : 0;
    if (!text || !starts_with(line, "C '") || quote < line + 3 || end == quote + 1 || *end)
      return error_set(error, TARO_BAD_INPUT, "%s:%u: this line is damaged", path, number);
    *quote = '\0';
    add(t, line + 3, NULL, count);
  }
  return true;
}

bool cover_file_merge(const char **paths, const char *path, taro_coverage totals[TARO_COVER_KINDS],
                      taro_error *error) {
  table t = {0};
  bool ok = true;
  while (ok && *paths)
    ok = read_file(&t, *paths++, error);
  ok = ok && write_table(&t, path, totals, error);
  free_table(&t);
  return ok;
}
