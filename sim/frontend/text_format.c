/* $sformatf as logic, for where the host cannot do the formatting. */
#include <string.h>

#include "sim/frontend/text.h"
#include "sim/netlist/format.h"

/* The text of one conversion of a constant. */
static const char *format_constant(lowering *l, const effect *whole, const char *conversion,
                                   effect_argument argument) {
  effect e = {.format = conversion,
              .arguments = &argument,
              .argument_count = 1,
              .time_unit = whole->time_unit};
  char *characters = NULL;
  format_effect(&characters, l->draft, &e, netlist_constant(l->draft, argument.value));
  char *text = arena_alloc(&l->scratch, arrlenu(characters) + 1);
  size_t length = 0;
  array_each (c, characters)
    if (*c)
      text[length++] = *c;
  arrfree(characters);
  return text;
}

static node_id digits_of(lowering *l, node_id value, uint32_t base) {
  value = resize(l, value, bits(l, value) + 4);
  uint32_t count = (bits(l, value) - 4 + width_for(base) - 2) / (width_for(base) - 1);
  node_id *digits = arena_new(&l->scratch, node_id, count);
  for (uint32_t i = 0; i < count; i++) {
    node_id rest = apply_number(l, OP_DIVU, value, base);
    node_id digit = resize(l, apply(l, OP_SUB, value, apply_number(l, OP_MUL, rest, base)), 8);
    node_id zero = choose(l, netlist_add_below(l->draft, digit, 10), number(l, 8, '0'),
                          number(l, 8, 'a' - 10));
    digits[i] =
        choose(l, i ? any(l, value) : l->one, apply(l, OP_ADD, digit, zero), number(l, 8, 0));
    value = rest;
  }
  return join_all(l, digits, count);
}

/* The characters of the argument, without padding. NO_NODE if logic cannot make them. */
static node_id bare_text(lowering *l, const ast *at, char letter, effect_argument argument) {
  node_id value = argument.value;
  if (argument.is_real || !strchr("bcdhopsx", letter) ||
      (argument.is_string && letter != 's' && letter != 'p'))
    return NO_NODE;
  if (argument.is_string)
    return value;
  if (letter == 's' || letter == 'c')
    return text_from_bits(l, letter == 'c' ? resize(l, value, 8) : value);
  if (letter != 'd')
    return letter == 'p' ? NO_NODE
                         : digits_of(l, value,
                                     letter == 'b'   ? 2
                                     : letter == 'o' ? 8
                                                     : 16);
  node_id negative = argument.is_signed ? top_bit(l, value) : l->zero;
  node_id sign = choose(l, negative, number(l, 8, '-'), number(l, 8, 0));
  return text_concat(l, sign, digits_of(l, choose(l, negative, negate(l, value), value), 10), at);
}

/* The host's formatter shows the field's width, filling and side, on a sample of one character. */
static node_id format_value(lowering *l, const ast *at, const effect *whole, const char *conversion,
                            effect_argument argument) {
  char letter = (char)(conversion[strlen(conversion) - 1] | ' ');
  if (is_constant(l, argument.value)) {
    const char *text = format_constant(l, whole, conversion, argument);
    return text_constant(l, text, strlen(text));
  }
  node_id text = bare_text(l, at, letter, argument);
  if (!text ||
      (argument.is_signed && letter == 'd' && conversion[1] == '0' && conversion[2] != letter)) {
    lowering_refuse(l, at, "%s in $sformatf after time zero", conversion);
    return number(l, 8, 0);
  }
  effect_argument sample = argument;
  sample.value =
      number(l, bits(l, argument.value), letter == 's' || letter == 'c' || letter == 'p' ? '1' : 1);
  const char *field = format_constant(l, whole, conversion, sample);
  size_t width = strlen(field);
  if (width <= 1)
    return text;
  bool left = field[width - 1] == ' ';
  char *filling = memset(arena_alloc(&l->scratch, width), left ? ' ' : field[0], width);
  node_id padding = apply(l, OP_SHR, text_constant(l, filling, width),
                          join(l, text_length(l, text), number(l, 3, 0)));
  return left ? text_concat(l, text, padding, at) : text_concat(l, padding, text, at);
}

node_id text_format(lowering *l, ast *format) {
  variable *hoisted = *lowering_memo(l, MEMO_HOISTED, format->id);
  if (hoisted)
    return read_variable(l, hoisted);
  effect e = effect_from_format(l, format);
  node_id text = number(l, 8, 0);
  if (strstr(e.format, "%@") || format_argument_count(e.format) != e.argument_count) {
    lowering_refuse(l, format, "%%t under $timeformat in $sformatf after time zero");
    return text;
  }
  const effect_argument *argument = e.arguments;
  for (const char *at = e.format; *at;) {
    size_t length = *at == '%' ? 2 + strspn(at + 1, "-0123456789.") : strcspn(at, "%");
    node_id part = *at != '%'     ? text_constant(l, at, length)
                   : at[1] == '%' ? number(l, 8, '%')
                                  : format_value(l, format, &e, arena_copy(&l->scratch, at, length),
                                                 *argument++);
    text = text_concat(l, text, part, format);
    at += length;
  }
  return text;
}
