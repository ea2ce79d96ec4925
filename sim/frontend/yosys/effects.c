/* Printing and assertions: $print, $check, $assert and $assume. */
#include "sim/frontend/yosys/circuit.h"
#include "sim/netlist/format.h"

typedef struct {
  circuit *circuit;
  const cell *cell;
  char *format; /* stb_ds arrays */
  effect_argument *arguments;
  uint64_t used; /* bits of ARGS */
} translation;

static void add_literal(translation *t, const char *text, size_t length) {
  for (size_t i = 0; i < length; i++) {
    if (text[i] == '%')
      arrput(t->format, '%');
    arrput(t->format, text[i]);
  }
}

/* A substitution is {BITS:U}, or {BITS:SIDE FILL WIDTH LETTER}. After a number's letter come a
 * sign, '#' to show the base and '_' to group the digits, each if wanted, and then 'u' or 's'. */
typedef struct {
  uint32_t bits;
  unsigned long width;
  char side, fill, letter, sign;
  bool shows_base, groups, is_signed;
} substitution;

/* Returns the character and moves past it if it is among those wanted, and otherwise 0. */
static char take(const char **text, const char *wanted) {
  return (char)(**text && strchr(wanted, **text) ? *(*text)++ : 0);
}

static unsigned long take_number(const char **text) {
  unsigned long value = 0;
  for (char digit; (digit = take(text, "0123456789"));)
    value = value > UINT32_MAX / 16 ? value : value * 10 + (unsigned long)(digit - '0');
  return value;
}

/* Reads from after the opening brace to after the closing one. */
static bool parse_substitution(const char **text, substitution *s) {
  *s = (substitution){.bits = (uint32_t)take_number(text), .side = '>', .fill = ' '};
  if (s->bits > PORT_MAX_WIDTH || !take(text, ":"))
    return false;
  if ((s->letter = take(text, "U")))
    return take(text, "}");
  if (!(s->side = take(text, "<>=")) || !**text)
    return false;
  s->fill = *(*text)++;
  s->width = take_number(text);
  if ((s->letter = take(text, "ctr")))
    return take(text, "}");
  s->letter = take(text, "bodhH");
  s->sign = take(text, "-+ ");
  s->shows_base = take(text, "#");
  s->groups = take(text, "_");
  s->is_signed = take(text, "s");
  return s->letter && (s->is_signed || take(text, "u")) && take(text, "}");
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

/* As an exact conversion of sim/netlist/format.h. */
static bool add_conversion(translation *t, const substitution *s) {
  effect_argument argument = {take_argument(t, s), s->is_signed,
                              .is_string = strchr("cU", s->letter)};
  arrput(t->arguments, argument);
  const char *conversion = arena_printf(&t->circuit->arena, "%% '%c%s%s%s%s%.0lu%c", s->fill,
                                        s->side == '<'   ? "-"
                                        : s->side == '=' ? "="
                                                         : "",
                                        s->sign == '+'   ? "+"
                                        : s->sign == ' ' ? "!"
                                                         : "",
                                        s->shows_base ? "#" : "", s->groups ? "_" : "", s->width,
                                        argument.is_string ? 's'
                                        : s->letter == 'r' ? 't'
                                                           : s->letter);
  array_append(&t->format, conversion, strlen(conversion));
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
    const char *start = text++;
    substitution s;
    if (!parse_substitution(&text, &s) || !add_conversion(t, &s))
      circuit_refuse(t->circuit, t->cell, "the format %.*s} is not supported",
                     (int)strcspn(start, "}"), start);
  }
}

static void set_text(circuit *c, const cell *x, effect *e) {
  translation t = {.circuit = c, .cell = x};
  const char *text = cell_format(c, x);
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
