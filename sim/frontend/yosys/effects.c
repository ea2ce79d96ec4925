/* Printing and assertions: $print, $check, $assert and $assume. */
#include <stdlib.h>

#include "sim/frontend/yosys/circuit.h"
#include "sim/netlist/format.h"

typedef struct {
  circuit *circuit;
  const cell *cell;
  char *format; /* stb_ds arrays */
  effect_argument *arguments;
  uint64_t used; /* bits of ARGS */
} translation;

bool effects_know(const char *type) {
  return strcmp(type, "$print") == 0 || strcmp(type, "$check") == 0 ||
         strcmp(type, "$assert") == 0 || strcmp(type, "$assume") == 0;
}

static void add_literal(translation *t, const char *text, size_t length) {
  for (size_t i = 0; i < length; i++) {
    if (text[i] == '%')
      arrput(t->format, '%');
    arrput(t->format, text[i]);
  }
}

/* A substitution is {BITS:U}, or {BITS:JUSTIFY PAD WIDTH LETTER}; after a number's letter come its
 * sign, '#' to show the base, and 'u' or 's'. */
typedef struct {
  uint32_t bits;
  unsigned long width;
  char letter;
  bool left, zeros, shows_base, is_signed;
} substitution;

static bool skip(char **text, char wanted) {
  bool there = **text == wanted;
  *text += there;
  return there;
}

/* Returns false for what an effect's format cannot say. */
static bool parse_substitution(const char *text, substitution *s) {
  char *rest = NULL;
  unsigned long bits = strtoul(text, &rest, 10);
  *s = (substitution){.bits = (uint32_t)bits, .letter = 'U'};
  if (bits > PORT_MAX_WIDTH || !skip(&rest, ':'))
    return false;
  if (skip(&rest, 'U'))
    return !*rest;
  if (!*rest || !strchr("<>=", *rest) || !rest[1])
    return false;
  s->left = rest[0] == '<';
  s->width = strtoul(rest + 2, &rest, 10);
  s->zeros = s->width && strchr(text, ':')[2] == '0';
  s->letter = *rest++;
  if (!s->letter || !strchr("bodhctr", s->letter) || (s->left && s->zeros))
    return false;
  if (strchr("ctr", s->letter))
    return !*rest && !s->zeros;
  skip(&rest, '-');
  s->shows_base = skip(&rest, '#');
  s->is_signed = strcmp(rest, "s") == 0;
  if (s->shows_base && (s->letter == 'd' || (s->width && !s->zeros && !s->left)))
    return false;
  return s->is_signed ? s->letter == 'd' : strcmp(rest, "u") == 0;
}

/* The UTF-8 of a code point, with zero bytes above it. */
static node_id encode_character(netlist *n, node_id value) {
  node_id point = netlist_add_resize(n, value, 24, false);
  node_id encoded = netlist_add_resize(n, point, 32, false);
  node_id tail = NO_NODE;
  for (uint32_t more = 1; more <= 3; more++) {
    node_id next = netlist_add_concat(n, netlist_add_const(n, 2, 2),
                                      netlist_add_slice(n, point, 6 * more - 6, 6));
    tail = tail ? netlist_add_concat(n, next, tail) : next;
    node_id marker = netlist_add_const(n, more + 2, (4U << more) - 2);
    node_id head = netlist_add_concat(n, marker, netlist_add_slice(n, point, 6 * more, 6 - more));
    node_id longer = netlist_add_resize(n, netlist_add_concat(n, head, tail), 32, false);
    node_id fits = netlist_add_below(n, point, more == 1 ? 0x80 : 2U << 5 * more);
    encoded = netlist_add_mux(n, fits, encoded, longer);
  }
  return encoded;
}

static node_id take_argument(translation *t, const substitution *s) {
  circuit *c = t->circuit;
  if (s->letter == 't' || s->letter == 'r')
    return netlist_add_leaf(c->n, OP_TIME, 0);
  node_id value =
      s->bits ? cell_bits(c, t->cell, "ARGS", t->used, s->bits) : netlist_add_const(c->n, 1, 0);
  t->used += s->bits;
  return s->letter == 'U' ? encode_character(c->n, value) : value;
}

static bool add_conversion(translation *t, const char *text) {
  substitution s;
  if (!parse_substitution(text, &s))
    return false;
  if (s.shows_base) {
    add_literal(t, (char[]){'0', s.letter == 'h' ? 'x' : s.letter}, 2);
    s.width = s.width > 2 ? s.width - 2 : 0;
  }
  effect_argument argument = {take_argument(t, &s), s.is_signed,
                              .is_string = strchr("cU", s.letter)};
  arrput(t->arguments, argument);
  const char *conversion = arena_printf(&t->circuit->arena, "%%%c%lu%c",
                                        s.left    ? '-'
                                        : s.zeros ? '0'
                                                  : ' ',
                                        s.width,
                                        argument.is_string ? 's'
                                        : s.letter == 'r'  ? 't'
                                                           : s.letter);
  memcpy(arraddnptr(t->format, strlen(conversion)), conversion, strlen(conversion));
  return format_argument_count(conversion) == 1;
}

static void translate(translation *t, const char *text) {
  while (*text) {
    bool doubled = (*text == '{' || *text == '}') && text[1] == *text;
    if (doubled || *text != '{') {
      add_literal(t, text, 1);
      text += 1 + doubled;
      continue;
    }
    size_t length = strcspn(text, "}");
    const char *spec = arena_copy(&t->circuit->arena, text + 1, length - 1);
    if (!add_conversion(t, spec))
      circuit_refuse(t->circuit, t->cell, "the format {%s} is not supported", spec);
    text += length + (text[length] == '}');
  }
}

static void set_text(circuit *c, const cell *x, effect *e) {
  translation t = {.circuit = c, .cell = x};
  const char *text = cell_text(c, x, "FORMAT");
  if (e->kind == EFFECT_FAIL) {
    const char *place =
        x->at.file ? arena_printf(&c->arena, "%s:%u", x->at.file, x->at.line) : x->name;
    const char *opening =
        arena_printf(&c->arena, "%s: assertion failed%s", place, *text ? ": " : "");
    add_literal(&t, opening, strlen(opening));
  }
  translate(&t, text);
  e->format = arena_copy(&c->n->arena, t.format, arrlenu(t.format));
  e->argument_count = array_count(t.arguments);
  e->arguments = arena_copy(&c->n->arena, t.arguments, e->argument_count * sizeof *t.arguments);
  arrfree(t.format);
  arrfree(t.arguments);
}

static node_id any_trigger(circuit *c, const cell *x) {
  node_id fires = netlist_add_const(c->n, 1, 0);
  for (uint32_t i = 0; i < cell_width(x, "TRG"); i++) {
    node_id signal = cell_bits(c, x, "TRG", i, 1);
    bool rising = parameter_bit(cell_parameter(x, "TRG_POLARITY"), i);
    fires = netlist_add_or(c->n, fires,
                           circuit_edge(c, rising ? signal : netlist_add_not(c->n, signal)));
  }
  return fires;
}

/* A cell without triggers acts when it becomes enabled, and when an argument then changes. */
static node_id any_change(circuit *c, const cell *x, node_id enable) {
  netlist *n = c->n;
  uint32_t bits = cell_width(x, "ARGS");
  node_id watched = bits ? netlist_add_concat(n, enable, cell_bits(c, x, "ARGS", 0, bits)) : enable;
  node_id before = circuit_add_follower(c, watched, netlist_add_const(n, bits + 1, 0));
  return netlist_add_not(n, netlist_add_eq(n, watched, before));
}

void effects_lower(circuit *c, const cell *x) {
  netlist *n = c->n;
  const char *flavor = cell_text(c, x, "FLAVOR");
  if (cell_is(x, "$check") && strcmp(flavor, "assert") != 0 && strcmp(flavor, "assume") != 0)
    return;
  effect e = {.region = REGION_NBA,
              .kind = cell_is(x, "$print") ? EFFECT_PRINT : EFFECT_FAIL,
              .enable = cell_input(c, x, "EN", 1, false),
              .time_unit = n->time_precision,
              .at = x->at};
  if (e.kind == EFFECT_FAIL)
    e.enable = netlist_add_and(n, e.enable, netlist_add_not(n, cell_input(c, x, "A", 1, false)));
  set_text(c, x, &e);
  if (!cell_flag(x, "TRG_ENABLE")) {
    e.enable = netlist_add_and(n, e.enable, any_change(c, x, e.enable));
  } else if (cell_width(x, "TRG")) {
    e.enable = netlist_add_and(n, e.enable, any_trigger(c, x));
  } else {
    e.region = REGION_PROCEDURE;
    arrput(n->setup,
           ((statement){.kind = STATEMENT_EFFECT, .target = array_count(n->effects), .at = x->at}));
  }
  arrput(n->effects, e);
}
