#include "sim/netlist/format.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/netlist/evaluate.h"

enum { MAX_FIELD = 1 << 20, MAX_TIME_DIGITS = 64 };

typedef struct {
  effect_argument type;
  uint32_t width;
  const uint32_t *limbs;
} operand;

typedef struct {
  const netlist *netlist;
  const effect *effect;
  const effect_argument *next; /* argument, whose limbs are at `limbs` */
  const uint32_t *limbs;
  char *field; /* the current conversion, before it is padded */
  mpz_t number;
  struct {
    int unit, digits, width;
    char *suffix;
  } time;
} formatter;

static int parse_digits(const char **format) {
  int value = 0;
  for (; isdigit((unsigned char)**format); ++*format)
    if (value <= MAX_FIELD)
      value = value * 10 + (**format - '0');
  return value;
}

static bool skip(const char **format, char wanted) {
  bool there = **format == wanted;
  *format += there;
  return there;
}

static void parse_exact_flags(const char **format, format_conversion *c) {
  c->fill = (char)(skip(format, '\'') && **format ? *(*format)++ : ' ');
  c->left = skip(format, '-');
  c->fills_after_sign = !c->left && skip(format, '=');
  c->plus = (char)(skip(format, '+') ? '+' : skip(format, '!') ? ' ' : 0);
  c->shows_base = skip(format, '#');
  c->groups = skip(format, '_');
}

format_conversion format_parse_conversion(const char **format) {
  format_conversion c = {.precision = -1};
  if ((c.is_exact = skip(format, ' ')))
    parse_exact_flags(format, &c);
  for (; **format && strchr("-0", **format); ++*format) {
    c.left |= **format == '-';
    c.zeros |= **format == '0';
  }
  c.has_width = c.is_exact || c.zeros || isdigit((unsigned char)**format);
  c.width = parse_digits(format);
  if (**format == '.') {
    ++*format;
    c.precision = parse_digits(format);
  }
  char letter = (char)tolower((unsigned char)**format);
  if (letter && strchr("%@bcdefghopstuvxz", letter) && c.width <= MAX_FIELD &&
      c.precision <= MAX_FIELD) {
    c.letter = letter;
    c.upper = letter != *(*format)++;
  }
  return c;
}

uint32_t format_argument_count(const char *format) {
  uint32_t count = 0;
  while ((format = strchr(format, '%'))) {
    format++;
    char letter = format_parse_conversion(&format).letter;
    if (!letter)
      return NO_INDEX;
    count += format_conversion_arguments(letter);
  }
  return count;
}

bool format_has_conversion(const char *format, char letter) {
  while ((format = strchr(format, '%'))) {
    format++;
    if (format_parse_conversion(&format).letter == letter)
      return true;
  }
  return false;
}

static void append_repeated(char **text, char byte, ptrdiff_t count) {
  if (count > 0)
    memset(arraddnptr(*text, count), byte, (size_t)count);
}

/* Takes the formats of gmp_printf. */
static void append_printed(char **text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *printed = NULL;
  int length = gmp_vasprintf(&printed, format, arguments);
  va_end(arguments);
  array_append(text, printed, (size_t)length);
  free(printed);
}

static uint8_t byte_at(const uint32_t *limbs, uint32_t index) {
  return (uint8_t)(limbs[index / 4] >> (index % 4 * 8));
}

void format_characters(char **text, const uint32_t *limbs, uint32_t width) {
  for (uint32_t i = (width + 7) / 8; i-- > 0;)
    if (byte_at(limbs, i))
      arrput(*text, (char)byte_at(limbs, i));
}

const char *format_constant_text(arena *a, const netlist *n, node_id id) {
  const uint32_t *limbs = netlist_constant(n, id);
  char *text = NULL;
  if (limbs)
    format_characters(&text, limbs, netlist_width(n, id));
  const char *copy = limbs ? arena_copy(a, text ?: "", arrlenu(text)) : NULL;
  arrfree(text);
  return copy;
}

static operand take_operand(formatter *f) {
  operand o = {*f->next, netlist_width(f->netlist, f->next->value), f->limbs};
  f->next++;
  f->limbs += limb_count(o.width);
  return o;
}

static double stored_real(const operand *o) {
  double real;
  memcpy(&real, o->limbs, sizeof real);
  return real;
}

/* Sets f->number to the operand's bits. A real is first rounded to an integer. */
static void load_bits(formatter *f, const operand *o) {
  if (!o->type.is_real) {
    evaluate_from_limbs(f->number, o->limbs, o->width);
    return;
  }
  mpz_set_d(f->number, isfinite(stored_real(o)) ? round(stored_real(o)) : 0);
  mpz_fdiv_r_2exp(f->number, f->number, o->width);
}

static void load_number(formatter *f, const operand *o) {
  load_bits(f, o);
  if ((o->type.is_signed || o->type.is_real) && mpz_tstbit(f->number, o->width - 1))
    mpz_cdiv_r_2exp(f->number, f->number, o->width);
}

static double load_real(formatter *f, const operand *o) {
  if (o->type.is_real)
    return stored_real(o);
  load_number(f, o);
  /* Through text, because mpz_get_d truncates. */
  char *digits = mpz_get_str(NULL, 10, f->number);
  double real = strtod(digits, NULL);
  free(digits);
  return real;
}

static int take_integer(formatter *f, int least, int most) {
  operand o = take_operand(f);
  load_number(f, &o);
  if (mpz_cmp_si(f->number, least) < 0)
    return least;
  return mpz_cmp_si(f->number, most) > 0 ? most : (int)mpz_get_si(f->number);
}

static void take_time_format(formatter *f) {
  f->time.unit = take_integer(f, NETLIST_MIN_TIME_UNIT, NETLIST_MAX_TIME_UNIT);
  f->time.digits = take_integer(f, 0, MAX_TIME_DIGITS);
  operand suffix = take_operand(f);
  array_clear(f->time.suffix);
  format_characters(&f->time.suffix, suffix.limbs, suffix.width);
  f->time.width = take_integer(f, 0, MAX_FIELD);
}

static void convert_time(formatter *f, const operand *o) {
  int shift = f->effect->time_unit - f->time.unit + f->time.digits;
  if (o->type.is_real) {
    double scaled = stored_real(o) * pow(10, shift) / pow(10, f->time.digits);
    append_printed(&f->field, "%.*f", f->time.digits, scaled);
  } else {
    mpz_t scale;
    mpz_init(scale);
    mpz_ui_pow_ui(scale, 10, (unsigned)abs(shift));
    load_bits(f, o);
    mpz_fdiv_r_2exp(f->number, f->number, 64);
    (shift < 0 ? mpz_fdiv_q : mpz_mul)(f->number, f->number, scale);
    mpz_ui_pow_ui(scale, 10, (unsigned)f->time.digits);
    mpz_fdiv_qr(f->number, scale, f->number, scale);
    append_printed(&f->field, f->time.digits ? "%Zd.%0*Zd" : "%Zd", f->number, f->time.digits,
                   scale);
    mpz_clear(scale);
  }
  array_append(&f->field, f->time.suffix, arrlenu(f->time.suffix));
}

static void convert_real(formatter *f, const format_conversion *c, const operand *o) {
  char format[16];
  snprintf(format, sizeof format, "%%%s%s*.*%c", c->left ? "-" : "", c->zeros ? "0" : "",
           c->upper ? toupper(c->letter) : c->letter);
  char *printed = NULL;
  int length = asprintf(&printed, format, c->width, c->precision, load_real(f, o));
  if (length < 0)
    memory_exhausted();
  array_append(&f->field, printed, (size_t)length);
  free(printed);
}

/* Appends f->number, with zeros before it up to `least` digits. */
static void convert_digits(formatter *f, int base, size_t least) {
  size_t most = mpz_sizeinbase(f->number, base);
  append_repeated(&f->field, '0', (ptrdiff_t)least - (ptrdiff_t)most);
  size_t start = arraddnindex(f->field, most + 2);
  mpz_get_str(f->field + start, base, f->number);
  arrsetlen(f->field, start + strlen(f->field + start));
}

static void convert_characters(formatter *f, const format_conversion *c, const operand *o) {
  load_bits(f, o);
  bool trimmed = c->has_width && c->width == 0;
  size_t bits = trimmed ? mpz_sizeinbase(f->number, 2) : o->width;
  for (uint32_t i = (uint32_t)(bits + 7) / 8; i-- > 0;)
    arrput(f->field, byte_at(o->limbs, i) ? (char)byte_at(o->limbs, i) : ' ');
}

/* %u and %z: the limbs' bytes, low first. %z adds a word of unknown bits to each. */
static void convert_raw(formatter *f, const format_conversion *c, const operand *o) {
  for (uint32_t i = 0; i < limb_count(o->width) * 4; i++) {
    arrput(f->field, (char)byte_at(o->limbs, i));
    append_repeated(&f->field, 0, c->letter == 'z' && i % 4 == 3 ? 4 : 0);
  }
}

static void convert_strengths(formatter *f, const operand *o) {
  for (uint32_t i = o->width; i-- > 0;)
    array_append(&f->field, o->limbs[i / 32] >> i % 32 & 1 ? "St1 " : "St0 ", 4);
}

static void convert_pattern(formatter *f, const format_conversion *c, const operand *o) {
  if (o->type.is_string) {
    arrput(f->field, '"');
    format_characters(&f->field, o->limbs, o->width);
    arrput(f->field, '"');
  } else if (o->type.is_real) {
    append_printed(&f->field, "%g", stored_real(o));
  } else if (c->has_width && c->width == 0) {
    load_bits(f, o);
    append_printed(&f->field, "'h%Zx", f->number);
  } else {
    load_number(f, o);
    convert_digits(f, 10, 0);
  }
}

uint32_t format_decimal_width(uint32_t bits, bool is_signed) {
  return (uint32_t)((bits - is_signed) / 3.321928094887362 + 1) + is_signed;
}

static int decimal_width(const operand *o) {
  return (int)format_decimal_width(o->width, o->type.is_signed && !o->type.is_real);
}

typedef struct {
  int width;
  char fill;
  size_t prefix; /* how many of the field's characters come before the filling */
} padding;

/* A sign, a base and digits, as in -0x1_ffff. */
static padding convert_exact_number(formatter *f, const format_conversion *c, const operand *o) {
  int base = c->letter == 'b' ? 2 : c->letter == 'o' ? 8 : c->letter == 'd' ? 10 : 16;
  load_number(f, o);
  char sign = (char)(mpz_sgn(f->number) < 0 ? '-' : c->plus);
  array_append(&f->field, &sign, sign != 0);
  array_append(&f->field,
               (char[]){'0', (char)(base < 16  ? c->letter
                                    : c->upper ? 'X'
                                               : 'x')},
               c->shows_base ? 2 : 0);
  size_t prefix = arrlenu(f->field);
  mpz_abs(f->number, f->number);
  char *digits = mpz_get_str(NULL, c->upper ? -base : base, f->number);
  size_t length = strlen(digits), count = length, group = base == 10 ? 3 : 4;
  /* Leading zeros are grouped too: 0_001_234. */
  while (c->groups && c->fills_after_sign && c->fill == '0' &&
         prefix + count + (count - 1) / group < (size_t)c->width)
    count++;
  for (size_t left = count; left > 0; left--) {
    arrput(f->field, left > length ? '0' : digits[length - left]);
    array_append(&f->field, "_", c->groups && left > 1 && (left - 1) % group == 0);
  }
  free(digits);
  return (padding){c->width, c->fill, c->fills_after_sign ? prefix : 0};
}

static padding convert_radix(formatter *f, const format_conversion *c, const operand *o) {
  uint32_t bits = c->letter == 'b' ? 1 : c->letter == 'o' ? 3 : 4;
  load_bits(f, o);
  uint32_t width = o->type.is_string ? (uint32_t)mpz_sizeinbase(f->number, 256) * 8 : o->width;
  convert_digits(f, 1 << bits, c->has_width || c->left ? 0 : (width + bits - 1) / bits);
  return (padding){c->width, '0', 0};
}

static padding convert(formatter *f, const format_conversion *c) {
  operand o = take_operand(f);
  if (o.type.is_string && c->letter != 'p' && c->letter != 'x') {
    format_characters(&f->field, o.limbs, o.width);
    return (padding){c->width, ' ', 0};
  }
  if (c->is_exact && strchr("bodhx", c->letter))
    return convert_exact_number(f, c, &o);
  switch (c->letter) {
  case 'c':
    load_bits(f, &o);
    arrput(f->field, (char)mpz_get_ui(f->number));
    break;
  case 'd':
    load_number(f, &o);
    convert_digits(f, 10, 0);
    return (padding){c->has_width ? c->width : decimal_width(&o), c->zeros ? '0' : ' ',
                     c->zeros && mpz_sgn(f->number) < 0};
  case 'e':
  case 'f':
  case 'g':
    convert_real(f, c, &o);
    break;
  case 'p':
    convert_pattern(f, c, &o);
    break;
  case 's':
    convert_characters(f, c, &o);
    return (padding){c->width, ' ', 0};
  case 't':
    convert_time(f, &o);
    return (padding){c->has_width ? c->width : f->time.width, ' ', 0};
  case 'u':
  case 'z':
    convert_raw(f, c, &o);
    break;
  case 'v':
    convert_strengths(f, &o);
    break;
  default:
    return convert_radix(f, c, &o);
  }
  return (padding){0};
}

static void append_conversion(char **text, formatter *f, const format_conversion *c) {
  array_clear(f->field);
  padding p = convert(f, c);
  ptrdiff_t missing = p.width - arrlen(f->field);
  size_t before = c->left ? arrlenu(f->field) : p.prefix;
  array_append(text, f->field, before);
  append_repeated(text, (char)(c->is_exact ? c->fill : c->left ? ' ' : p.fill), missing);
  if (before < arrlenu(f->field))
    array_append(text, f->field + before, arrlenu(f->field) - before);
}

void format_effect(char **text, const netlist *n, const effect *e, const uint32_t *limbs) {
  formatter f = {.netlist = n, .effect = e, .next = e->arguments, .limbs = limbs};
  f.time.unit = n->time_precision;
  f.time.width = 20;
  mpz_init(f.number);
  for (const char *at = e->format; *at;) {
    if (*at++ != '%') {
      arrput(*text, at[-1]);
      continue;
    }
    format_conversion c = format_parse_conversion(&at);
    if (c.letter == '%')
      arrput(*text, '%');
    else if (c.letter == '@')
      take_time_format(&f);
    else
      append_conversion(text, &f, &c);
  }
  mpz_clear(f.number);
  arrfree(f.field);
  arrfree(f.time.suffix);
}
