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

/* Yosys writes BITS:JUSTIFY PAD WIDTH LETTER, and after a number's letter its sign and whether it
 * is signed. Returns false for what $write cannot say. */
static bool add_conversion(translation *t, const char *spec) {
  circuit *c = t->circuit;
  char *rest = NULL;
  unsigned long bits = strtoul(spec, &rest, 10);
  if (bits > PORT_MAX_WIDTH || rest[0] != ':' || !rest[1] || !strchr("<>=", rest[1]) || !rest[2])
    return false;
  bool left = rest[1] == '<';
  bool zeros = rest[2] == '0';
  unsigned long width = strtoul(rest + 3, &rest, 10);
  char letter = *rest;
  if (!letter || !strchr("bodhctr", letter))
    return false;
  const char *flags = rest + 1 + (rest[1] == '-');
  bool is_number = strchr("bodh", letter);
  effect_argument argument = {.is_signed = *flags == 's', .is_string = letter == 'c'};
  if (is_number ? strcmp(flags, "u") != 0 && (strcmp(flags, "s") != 0 || letter != 'd') : *flags)
    return false;
  if (width > 1 && (left ? zeros : letter != 'd' && zeros != is_number))
    return false;
  if (letter == 't' || letter == 'r')
    argument.value = netlist_add_leaf(c->n, OP_TIME, 0);
  else
    argument.value = bits ? cell_bits(c, t->cell, "ARGS", t->used, (uint32_t)bits)
                          : netlist_add_const(c->n, 1, 0);
  t->used += bits;
  arrput(t->arguments, argument);
  const char *conversion = arena_printf(&c->arena, "%%%s%lu%c",
                                        left             ? "-"
                                        : zeros && width ? "0"
                                                         : "",
                                        width,
                                        is_number       ? letter
                                        : letter == 'c' ? 's'
                                                        : 't');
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
