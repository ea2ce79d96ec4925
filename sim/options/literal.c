#include "sim/options/literal.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/netlist/evaluate.h"
#include "taro/sim.h"

static const char *const time_units[] = {"s", "ms", "us", "ns", "ps", "fs"};
enum { TIME_UNIT_COUNT = sizeof time_units / sizeof *time_units };

/* Takes digits and underscores into `value`, and returns how many digits there were. */
static int take_digits(const char **text, unsigned base, mpz_ptr value) {
  static const char digits[] = "0123456789abcdef";
  int count = 0;
  for (;; ++*text) {
    const char *digit = memchr(digits, tolower((unsigned char)**text), base);
    if (digit) {
      mpz_mul_ui(value, value, base);
      mpz_add_ui(value, value, (unsigned long)(digit - digits));
      count++;
    } else if (**text != '_' || count == 0) {
      return count;
    }
  }
}

/* Takes a number such as 2.5e3, as `value` times ten to the `exponent`. */
static bool take_decimal(const char **text, mpz_ptr value, long *exponent) {
  *exponent = 0;
  if (!take_digits(text, 10, value))
    return false;
  if (**text == '.') {
    ++*text;
    *exponent = -take_digits(text, 10, value);
  }
  if (tolower((unsigned char)**text) == 'e' && isdigit((unsigned char)(*text)[1])) {
    char *end = NULL;
    long power = strtol(*text + 1, &end, 10);
    *exponent += power > 100 ? 100 : power;
    *text = end;
  }
  return true;
}

/* Whether `value` times ten to the `exponent` is a whole number of 64 bits. */
static bool scale(mpz_ptr value, long exponent, uint64_t *result) {
  for (; exponent > 0; exponent--)
    mpz_mul_ui(value, value, 10);
  for (; exponent < 0; exponent++)
    if (mpz_tdiv_q_ui(value, value, 10) != 0)
      return false;
  *result = mpz_get_ui(value);
  return mpz_fits_ulong_p(value);
}

bool taro_parse_count(const char *text, uint64_t *count) {
  mpz_t value;
  mpz_init(value);
  long exponent = 0;
  bool hex = strncasecmp(text, "0x", 2) == 0;
  text += hex ? 2 : 0;
  bool ok = hex ? take_digits(&text, 16, value) > 0 : take_decimal(&text, value, &exponent);
  ok = ok && !*text && scale(value, exponent, count);
  mpz_clear(value);
  return ok;
}

static unsigned base_of(char letter) {
  switch (tolower((unsigned char)letter)) {
  case 'b':
    return 2;
  case 'o':
    return 8;
  case 'd':
    return 10;
  case 'h':
  case 'x':
    return 16;
  default:
    return 0;
  }
}

/* What follows the apostrophe of a Verilog literal. `value` holds its size, or 0. */
static bool take_based(const char *text, uint32_t width, mpz_ptr value) {
  unsigned long size = mpz_fits_ulong_p(value) ? mpz_get_ui(value) : 0;
  mpz_set_ui(value, 0);
  if (!size && (strcmp(text, "0") == 0 || strcmp(text, "1") == 0)) {
    mpz_setbit(value, *text == '1' ? width : 0);
    mpz_sub_ui(value, value, 1);
    return true;
  }
  bool is_signed = tolower((unsigned char)*text) == 's';
  text += is_signed;
  unsigned base = tolower((unsigned char)*text) == 'x' ? 0 : base_of(*text);
  text += base != 0;
  if (!base || !take_digits(&text, base, value) || *text)
    return false;
  if (size && mpz_sizeinbase(value, 2) > size)
    return false;
  if (is_signed && size && mpz_tstbit(value, size - 1))
    for (unsigned long bit = size; bit < width; bit++)
      mpz_setbit(value, bit);
  return true;
}

static bool take_value(const char *text, uint32_t width, mpz_ptr value) {
  unsigned base = text[0] == '0' && text[1] && strchr("xXbBoO", text[1]) ? base_of(text[1]) : 0;
  text += base ? 2 : 0;
  int digits = take_digits(&text, base ? base : 10, value);
  if (!base && *text == '\'')
    return take_based(text + 1, width, value);
  return digits > 0 && !*text;
}

bool literal_value(const char *text, uint32_t width, uint32_t *limbs, taro_error *error) {
  mpz_t value;
  mpz_init(value);
  bool negative = *text == '-';
  bool ok = take_value(text + negative, width, value) ||
            error_set(error, TARO_BAD_INPUT, "'%s' is not a value such as 12, 0x1f or 8'hff", text);
  bool fits = mpz_sizeinbase(value, 2) <= width;
  if (negative && mpz_sgn(value)) {
    mpz_neg(value, value);
    mpz_fdiv_r_2exp(value, value, width);
    fits = fits && mpz_tstbit(value, width - 1);
  }
  ok = ok && (fits || error_set(error, TARO_BAD_INPUT, "%s does not fit in %u bit%s", text, width,
                                width == 1 ? "" : "s"));
  if (ok)
    evaluate_to_limbs(limbs, width, value);
  mpz_clear(value);
  return ok;
}

static bool take_unit(const char *text, int *unit) {
  for (int i = 0; i < TIME_UNIT_COUNT; i++)
    if (strcmp(text, time_units[i]) == 0) {
      *unit = -3 * i;
      return true;
    }
  return !*text;
}

bool literal_ticks(const char *text, const netlist *n, uint64_t *ticks, taro_error *error) {
  mpz_t value;
  mpz_init(value);
  long exponent = 0;
  int unit = n->time_unit;
  const char *rest = text;
  bool ok = (take_decimal(&rest, value, &exponent) && take_unit(rest, &unit)) ||
            error_set(error, TARO_BAD_INPUT, "'%s' is not a time such as 10 or 2.5ns", text);
  if (ok && (!scale(value, exponent + unit - n->time_precision, ticks) || *ticks >> 48)) {
    arena scratch = {0};
    ok = error_set(error, TARO_BAD_INPUT,
                   "%s is not a whole number, below 2^48, of the design's time precision of %s",
                   text, literal_time_text(&scratch, n, 1));
    arena_free(&scratch);
  }
  mpz_clear(value);
  return ok;
}

const char *literal_time_text(arena *a, const netlist *n, uint64_t ticks) {
  int power = n->time_precision;
  for (; power > 0 || power % 3; power--)
    ticks *= 10;
  for (; power < 0 && ticks % 1000 == 0; power += 3)
    ticks /= 1000;
  return arena_printf(a, "%" PRIu64 "%s", ticks,
                      -power / 3 < TIME_UNIT_COUNT ? time_units[-power / 3] : "");
}
