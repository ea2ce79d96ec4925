#include "waves/chart.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sim/base/arena.h"
#include "sim/base/array.h"

enum { LINE_WIDTH = 100, MOST_PAIRS = 4, INDENT = 2, SHOWN_LIMBS = 2, CELL_SIZE = 32 };

typedef struct {
  const char *name;
  wave_type type;
  uint32_t width;
  uint32_t first; /* its first limb in a column */
  bool is_twin, is_hidden;
  uint32_t low; /* the first of its limbs that are drawn */
} row;

struct chart {
  arena arena;
  const char *heading;
  row *rows;
  uint32_t limbs;    /* of a column */
  uint32_t capacity; /* of the ring, which has one column more than is drawn */
  uint64_t count;    /* of columns ever added */
  uint64_t *numbers;
  uint32_t *values;
  char *text;
};

chart *chart_create(const char *heading, uint32_t columns) {
  arena a = {0};
  chart *c = arena_new(&a, chart, 1);
  *c = (chart){a, .capacity = columns + 1};
  c->heading = arena_strdup(&c->arena, heading);
  return c;
}

void chart_destroy(chart *c) {
  if (!c)
    return;
  arrfree(c->rows);
  arrfree(c->text);
  arena_free(&c->arena);
}

void chart_add_row(chart *c, const char *name, wave_type type, uint32_t width) {
  char *shown = arena_strdup(&c->arena, name);
  for (char *at = shown; *at; at++) /* a name must not steer the terminal */
    if (*at < ' ' || *at > '~')
      *at = '_';
  arrput(c->rows, ((row){shown, type, width, .first = c->limbs}));
  c->limbs += wave_limbs(width);
}

void chart_add_twin(chart *c, const char *name) {
  chart_add_row(c, arena_printf(&c->arena, "  %s", name), arrlast(c->rows).type,
                arrlast(c->rows).width);
  arrlast(c->rows).is_twin = true;
}

static uint32_t *value_at(const chart *c, const row *r, uint64_t column) {
  return c->values + column % c->capacity * c->limbs + r->first;
}

void chart_add_column(chart *c, uint64_t number) {
  if (!c->values) {
    c->numbers = arena_new(&c->arena, uint64_t, c->capacity);
    c->values = arena_new(&c->arena, uint32_t, (size_t)c->capacity * c->limbs);
  }
  c->numbers[c->count++ % c->capacity] = number;
}

void chart_set(chart *c, uint32_t index, const uint32_t *limbs) {
  const row *r = &c->rows[index];
  memcpy(value_at(c, r, c->count - 1), limbs, wave_limbs(r->width) * sizeof *limbs);
}

static bool differ(const row *r, const uint32_t *a, const uint32_t *b) {
  return memcmp(a, b, wave_limbs(r->width) * sizeof *a) != 0;
}

static bool changes(const chart *c, const row *r, uint64_t column) {
  return column > 0 && differ(r, value_at(c, r, column), value_at(c, r, column - 1));
}

static uint32_t shown_bits(const row *r) {
  uint32_t left = r->width - 32 * r->low;
  return left < 32 * SHOWN_LIMBS ? left : 32 * SHOWN_LIMBS;
}

/* Of a wide value only some limbs are drawn: the lowest, or those where its twin differs. */
static void choose_limbs(chart *c, uint64_t first) {
  array_each (r, c->rows) {
    for (uint64_t column = first; r->is_twin && column < c->count; column++)
      for (uint32_t limb = wave_limbs(r->width); limb-- > 0;)
        if (value_at(c, r, column)[limb] != value_at(c, r - 1, column)[limb])
          r->low = r[-1].low = limb / SHOWN_LIMBS * SHOWN_LIMBS;
  }
}

/* Leaves the first few pairs that differ in the last column, if any does. */
static void hide_pairs(chart *c) {
  uint32_t differing = 0;
  array_each (r, c->rows) {
    if (r->is_twin)
      r->is_hidden = r[-1].is_hidden =
          !differ(r, value_at(c, r, c->count - 1), value_at(c, r - 1, c->count - 1)) ||
          differing++ >= MOST_PAIRS;
  }
  uint32_t pairs = 0;
  array_each (r, c->rows) {
    if (r->is_twin && differing == 0)
      r->is_hidden = r[-1].is_hidden = pairs++ >= MOST_PAIRS;
  }
}

static const char *label_of(chart *c, const row *r) {
  if (r->is_twin || shown_bits(r) == r->width)
    return r->name;
  return arena_printf(&c->arena, "%s (bits %u:%u)", r->name, 32 * r->low + shown_bits(r) - 1,
                      32 * r->low);
}

static bool is_level(const row *r) {
  return r->type == WAVE_BITS && r->width == 1;
}

/* A mark where the value changes, and then the value, where it is new or starts a block. */
static int write_cell(const chart *c, const row *r, uint64_t column, bool starts, char *cell) {
  const uint32_t *limbs = value_at(c, r, column) + r->low;
  uint64_t value = limbs[0] | (shown_bits(r) > 32 ? (uint64_t)limbs[1] << 32 : 0);
  bool is_new = changes(c, r, column);
  if (is_level(r))
    return snprintf(cell, CELL_SIZE, "%c", "_-\\/"[2 * is_new + value]);
  if (r->type == WAVE_EVENT || !(is_new || starts))
    return snprintf(cell, CELL_SIZE, "%s", is_new ? "*" : "");
  double real;
  memcpy(&real, &value, sizeof real);
  char mark = is_new ? '|' : ' ';
  return r->type == WAVE_REAL ? snprintf(cell, CELL_SIZE, "%c%.9g ", mark, real)
                              : snprintf(cell, CELL_SIZE, "%c%0*" PRIx64 " ", mark,
                                         (int)(shown_bits(r) + 3) / 4, value);
}

static int write_number(const chart *c, uint64_t column, char *cell) {
  return snprintf(cell, CELL_SIZE, " %" PRIu64 " ", c->numbers[column % c->capacity]);
}

static int column_width(const chart *c, uint64_t column, bool starts) {
  char cell[CELL_SIZE];
  int most = write_number(c, column, cell);
  array_each (r, c->rows) {
    int size = r->is_hidden ? 0 : write_cell(c, r, column, starts, cell);
    most = size > most ? size : most;
  }
  return most;
}

static void put(chart *c, const char *text, int width, char fill) {
  size_t size = strlen(text), padded = size > (size_t)width ? size : (size_t)width;
  if (padded)
    memcpy(memset(arraddnptr(c->text, padded), fill, padded), text, size);
}

typedef struct {
  uint64_t first, end;
  int label_width;
  int widths[LINE_WIDTH];
} block;

typedef enum { LINE_NUMBERS, LINE_VALUES, LINE_MARKS } line_kind;

static void draw_line(chart *c, const block *b, line_kind kind, const row *r) {
  size_t start = arrlenu(c->text);
  put(c, "", INDENT, ' ');
  put(c,
      kind == LINE_NUMBERS  ? c->heading
      : kind == LINE_VALUES ? label_of(c, r)
                            : "",
      b->label_width, ' ');
  for (uint64_t column = b->first; column < b->end; column++) {
    char cell[CELL_SIZE] = "", fill = ' ';
    if (kind == LINE_NUMBERS)
      write_number(c, column, cell);
    else if (kind == LINE_VALUES)
      write_cell(c, r, column, column == b->first, cell);
    else if (differ(r, value_at(c, r, column), value_at(c, r - 1, column)))
      memcpy(cell, " ^", sizeof " ^");
    if (kind == LINE_VALUES && is_level(r))
      fill = "_-"[*value_at(c, r, column)];
    put(c, cell, b->widths[column - b->first], fill);
  }
  while (arrlenu(c->text) > start && arrlast(c->text) == ' ')
    (void)arrpop(c->text);
  if (arrlenu(c->text) > start)
    arrput(c->text, '\n');
}

/* As many columns from `first` as fit, and at least one. */
static block fit_block(const chart *c, uint64_t first, int label_width) {
  block b = {first, first, .label_width = label_width};
  for (int used = INDENT + label_width; b.end < c->count; b.end++) {
    used += b.widths[b.end - first] = column_width(c, b.end, b.end == first);
    if (used > LINE_WIDTH && b.end > first)
      break;
  }
  return b;
}

const char *chart_draw(chart *c, bool one_block) {
  uint64_t first = c->count >= c->capacity ? c->count - c->capacity + 1 : 0;
  choose_limbs(c, first);
  if (c->count > 0)
    hide_pairs(c);
  size_t label_width = strlen(c->heading);
  array_each (r, c->rows) {
    size_t size = r->is_hidden ? 0 : strlen(label_of(c, r));
    label_width = size > label_width ? size : label_width;
  }
  array_clear(c->text);
  while (first < c->count) {
    block b = fit_block(c, first, (int)label_width + 1);
    while (one_block && b.end < c->count)
      b = fit_block(c, b.first + 1, b.label_width);
    first = b.end;
    put(c, arrlenu(c->text) ? "\n" : "", 0, ' ');
    draw_line(c, &b, LINE_NUMBERS, NULL);
    array_each (r, c->rows) {
      if (!r->is_hidden)
        draw_line(c, &b, LINE_VALUES, r);
      if (!r->is_hidden && r->is_twin)
        draw_line(c, &b, LINE_MARKS, r);
    }
  }
  arrput(c->text, '\0');
  return c->text;
}
