/* $sformatf as logic, for where the host cannot do the formatting. */
#include <stdlib.h>
#include <string.h>

#include "sim/frontend/builtin/real.h"
#include "sim/frontend/builtin/text.h"
#include "sim/netlist/format.h"

enum { MOST_DECIMALS = 18 };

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

/* The digits of a value, padded with zeros to at least `least`. */
static node_id digits_of(lowering *l, node_id value, uint32_t base, uint32_t least) {
  value = resize(l, value, bits(l, value) + 4);
  uint32_t count = (bits(l, value) - 4 + width_for(base) - 2) / (width_for(base) - 1);
  node_id *digits = arena_new(&l->scratch, node_id, count);
  for (uint32_t i = 0; i < count; i++) {
    node_id rest = apply_number(l, OP_DIVU, value, base);
    node_id digit = resize(l, apply(l, OP_SUB, value, apply_number(l, OP_MUL, rest, base)), 8);
    node_id zero = choose(l, netlist_add_below(l->draft, digit, 10), number(l, 8, '0'),
                          number(l, 8, 'a' - 10));
    digits[i] = choose(l, i < least ? l->one : any(l, value), apply(l, OP_ADD, digit, zero),
                       number(l, 8, 0));
    value = rest;
  }
  return join_all(l, digits, count);
}

static node_id is_negative(lowering *l, effect_argument argument) {
  return argument.is_signed ? top_bit(l, argument.value) : l->zero;
}

static node_id sign_text(lowering *l, effect_argument argument) {
  return choose(l, is_negative(l, argument), number(l, 8, '-'), number(l, 8, 0));
}

static node_id magnitude_text(lowering *l, effect_argument argument) {
  node_id value = argument.value;
  return digits_of(l, choose(l, is_negative(l, argument), negate(l, value), value), 10, 1);
}

/* The characters of the argument, without padding. NO_NODE if logic cannot make them. */
static node_id bare_text(lowering *l, const ast *at, char letter, effect_argument argument) {
  node_id value = argument.value;
  if (argument.is_real || !strchr("bcdhopsx", letter) ||
      (argument.is_string && letter != 's' && letter != 'p'))
    return NO_NODE;
  if (argument.is_string && letter == 'p')
    return join(l, text_concat(l, number(l, 8, '"'), value, at), number(l, 8, '"'));
  if (argument.is_string)
    return value;
  if (letter == 's' || letter == 'c')
    return text_from_bits(l, letter == 'c' ? resize(l, value, 8) : value);
  if (letter != 'd')
    return letter == 'p' ? NO_NODE
                         : digits_of(l, value,
                                     letter == 'b'   ? 2
                                     : letter == 'o' ? 8
                                                     : 16,
                                     1);
  return text_concat(l, sign_text(l, argument), magnitude_text(l, argument), at);
}

static node_id pad(lowering *l, const ast *at, node_id text, size_t width, char fill, bool left) {
  if (width <= 1)
    return text;
  char *filling = memset(arena_alloc(&l->scratch, width), left ? ' ' : fill, width);
  node_id padding = apply(l, OP_SHR, text_constant(l, filling, width),
                          join(l, text_length(l, text), number(l, 3, 0)));
  return left ? text_concat(l, text, padding, at) : text_concat(l, padding, text, at);
}

/* The zeros go after the sign: -0004. */
static node_id fill_with_zeros(lowering *l, const ast *at, effect_argument argument, size_t width) {
  node_id digits = pad(l, at, magnitude_text(l, argument), width - 1, '0', false);
  return pad(l, at, text_concat(l, sign_text(l, argument), digits, at), width, '0', false);
}

/* A number of 64 bits, with a point before its last `decimals` digits. */
static node_id fixed_point(lowering *l, node_id value, uint32_t decimals) {
  node_id text = digits_of(l, value, 10, decimals + 1);
  if (!decimals)
    return text;
  return join(l, slice(l, text, 8 * decimals, bits(l, text) - 8 * decimals),
              join(l, number(l, 8, '.'), slice(l, text, 0, 8 * decimals)));
}

static node_id real_text(lowering *l, const ast *at, node_id value, uint32_t decimals) {
  node_id fits;
  node_id text = fixed_point(l, real_to_decimal(l, value, decimals, &fits), decimals);
  fail_if(l, invert(l, fits), at, "this real has too many digits for $sformatf after time zero");
  return text_concat(l, choose(l, top_bit(l, value), number(l, 8, '-'), number(l, 8, 0)), text, at);
}

/* %f, unless it fills with zeros. */
static node_id format_real(lowering *l, const ast *at, const char *conversion, node_id value) {
  char *end;
  long width = strtol(conversion + 1, &end, 10);
  long decimals = *end == '.' ? strtol(end + 1, NULL, 10) : 6;
  if (decimals > MOST_DECIMALS || (conversion[1] == '0' && width))
    return NO_NODE;
  return pad(l, at, real_text(l, at, value, (uint32_t)decimals), (size_t)labs(width), ' ',
             width < 0);
}

static uint64_t power_of_ten(int exponent) {
  return exponent > 0 ? 10 * power_of_ten(exponent - 1) : 1;
}

/* %t, under the constants of the design's $timeformat. */
static node_id format_time(lowering *l, const ast *at, const effect *whole, const char *conversion,
                           effect_argument argument) {
  uint64_t known[TIME_FORMAT_ARGUMENTS] = {0};
  node_id suffix = time_format_argument(l, l->time_format, 2);
  for (uint32_t i = 0; i < TIME_FORMAT_ARGUMENTS; i++) {
    node_id value = time_format_argument(l, l->time_format, i);
    if (!is_constant(l, value))
      return NO_NODE;
    netlist_as_u64(l->draft, resize(l, value, 32), &known[i]);
    variable *set = l->time_format ? variable_global(l, GLOBAL_TIME_UNIT + i) : NULL;
    if (set)
      fail_if(l, differs(l, read_variable(l, set), resize(l, value, set->width)), at,
              "%t in $sformatf after time zero needs the design's last $timeformat to be in force");
  }
  int shift = whole->time_unit - (int32_t)known[0] + (int)known[1];
  if (known[1] > MOST_DECIMALS || abs(shift) > MOST_DECIMALS)
    return NO_NODE;
  uint32_t decimals = (uint32_t)known[1];
  uint64_t scale = power_of_ten(abs(shift));
  node_id text;
  if (argument.is_real) {
    node_id scaled = real_multiply(l, argument.value,
                                   real_constant(l, shift < 0 ? 1 / (double)scale : (double)scale));
    text = real_text(l, at,
                     real_divide(l, scaled, real_constant(l, (double)power_of_ten((int)decimals))),
                     decimals);
  } else {
    node_id time = resize(l, argument.value, 64);
    if (shift > 0)
      fail_if(l, invert(l, netlist_add_below(l->draft, time, UINT64_MAX / scale)), at,
              "this time has too many digits for $sformatf after time zero");
    text = fixed_point(l, apply_number(l, shift < 0 ? OP_DIVU : OP_MUL, time, scale), decimals);
  }
  char *end;
  long width = strtol(conversion + 1, &end, 10);
  return pad(l, at, text_concat(l, text, text_from_bits(l, suffix), at),
             end > conversion + 1 ? (size_t)labs(width) : known[3], ' ', conversion[1] == '-');
}

/* To learn a field's width, fill and alignment, this formats the shortest value that prints. */
static node_id format_value(lowering *l, const ast *at, const effect *whole, const char *conversion,
                            effect_argument argument) {
  char letter = (char)(conversion[strlen(conversion) - 1] | ' ');
  if (is_constant(l, argument.value) && letter != 't') {
    const char *text = format_constant(l, whole, conversion, argument);
    return text_constant(l, text, strlen(text));
  }
  if (letter == 't')
    return format_time(l, at, whole, conversion, argument);
  if (letter == 'f' && argument.is_real)
    return format_real(l, at, conversion, argument.value);
  node_id text = bare_text(l, at, letter, argument);
  if (!text)
    return NO_NODE;
  effect_argument sample = argument;
  sample.value = number(l, bits(l, argument.value), letter == 's' || letter == 'c' ? '1' : 0);
  const char *field = format_constant(l, whole, conversion, sample);
  size_t width = strlen(field);
  if (letter == 'd' && argument.is_signed && width > 1 && !strchr(field, ' '))
    return fill_with_zeros(l, at, argument, width);
  return pad(l, at, text, width, field[0], width && field[width - 1] == ' ');
}

node_id text_of_effect(lowering *l, effect e, const ast *format) {
  node_id text = number(l, 8, 0);
  if (format_argument_count(e.format) != e.argument_count)
    return text;
  const effect_argument *argument = e.arguments;
  for (const char *at = e.format; *at;) {
    size_t length = *at == '%' ? 2 + strspn(at + 1, "-0123456789.") : strcspn(at, "%");
    const char *conversion = arena_copy(&l->scratch, at, length);
    node_id part = number(l, 8, *at == '%' && at[1] == '%' ? '%' : 0);
    if (*at != '%')
      part = text_constant(l, at, length);
    else if (at[1] == '@')
      argument += TIME_FORMAT_ARGUMENTS;
    else if (at[1] != '%')
      part = format_value(l, format, &e, conversion, *argument++);
    if (part)
      text = text_concat(l, text, part, format);
    else
      lowering_refuse(l, format, "%s in $sformatf after time zero", conversion);
    at += length;
  }
  return text;
}

node_id text_format(lowering *l, ast *format) {
  variable *hoisted = *lowering_memo(l, MEMO_TEXT, format->id);
  return hoisted ? read_variable(l, hoisted)
                 : text_of_effect(l, effect_from_format(l, format), format);
}
