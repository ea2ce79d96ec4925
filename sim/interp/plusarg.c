#include "sim/interp/plusarg.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sim/netlist/evaluate.h"

static bool at_conversion(const char *pattern) {
  return !*pattern || (pattern[0] == '%' && pattern[1] != '%');
}

const char *plusarg_match(const char *plusarg, const char *pattern) {
  plusarg += *plusarg == '+';
  for (; !at_conversion(pattern); pattern += *pattern == '%' ? 2 : 1)
    if (*plusarg++ != *pattern)
      return NULL;
  return plusarg;
}

static int conversion_letter(const char *pattern) {
  while (!at_conversion(pattern))
    pattern += *pattern == '%' ? 2 : 1;
  return tolower((unsigned char)pattern[strspn(pattern, "%0123456789")]);
}

bool plusarg_reads_text(const char *pattern) {
  return conversion_letter(pattern) == 's';
}

/* Unknown digits are zero, so "0x1f" reads as hex too. */
static void parse_integer(mpz_ptr value, const char *text, unsigned base) {
  bool negative = *text == '-';
  for (text += *text == '-' || *text == '+'; *text; text++) {
    int c = tolower((unsigned char)*text);
    unsigned digit = isdigit(c) ? (unsigned)c - '0' : isxdigit(c) ? (unsigned)c - 'a' + 10 : base;
    if (base != 10 && strchr("xz?", c))
      digit = 0;
    if (c == '_')
      continue;
    if (digit >= base)
      break;
    mpz_mul_ui(value, value, base);
    mpz_add_ui(value, value, digit);
  }
  if (negative)
    mpz_neg(value, value);
}

bool plusarg_convert(uint32_t *limbs, uint32_t width, const char *pattern, const char *text,
                     taro_error *error) {
  int letter = conversion_letter(pattern);
  if (!letter || !strchr("bodhxefgs", letter))
    return error_set(error, TARO_BAD_INPUT, "$value$plusargs cannot read \"%s\"", pattern);
  mpz_t value;
  mpz_init(value);
  if (letter == 's') {
    mpz_import(value, strlen(text), 1, 1, 0, 0, text);
  } else if (strchr("efg", letter)) {
    double real = strtod(text, NULL);
    mpz_import(value, 1, 1, sizeof real, 0, 0, &real);
  } else {
    parse_integer(value, text, letter == 'b' ? 2 : letter == 'o' ? 8 : letter == 'd' ? 10 : 16);
  }
  mpz_fdiv_r_2exp(value, value, width);
  evaluate_to_limbs(limbs, width, value);
  mpz_clear(value);
  return true;
}
