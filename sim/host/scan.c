#include "sim/host/scan.h"

#include <assert.h>
#include <gmp.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
  reader *reader;
  char *field; /* stb_ds */
  int time_shift;
} scan_source;

static int scan_peek(scan_source *from) {
  return reader_peek(from->reader);
}

static void scan_take(scan_source *from) {
  arrput(from->field, (char)reader_get(from->reader));
}

static void scan_begin(scan_source *from) {
  array_clear(from->field);
}

static unsigned scan_count(scan_source *from) {
  return array_count(from->field);
}

static unsigned scan_taken(scan_source *from, unsigned index) {
  return (unsigned char)from->field[index];
}

static int scan_has_ended(scan_source *from) {
  return from->reader->at_end;
}

#define SCAN_FUNCTION static inline
#define SCAN_REALS
#include "sim/netlist/host/scanner.h"

static_assert(sizeof(scan_target) == sizeof(call_target) && SCAN_END == EOF, "they are the same");

/* As an assignment would convert it. */
static void store_real(const scanner *s, double value) {
  if (s->target.kind == TARGET_REAL) {
    memcpy(scan_limb(s, 0), &value, sizeof value);
    return;
  }
  mpz_t rounded;
  mpz_init_set_d(rounded, isfinite(value) ? round(value) : 0);
  mpz_fdiv_r_2exp(rounded, rounded, s->target.width);
  memset(scan_limb(s, 0), 0, limb_count(s->target.width) * sizeof(uint32_t));
  mpz_export(scan_limb(s, 0), NULL, -1, sizeof(uint32_t), 0, 0, rounded);
  mpz_clear(rounded);
}

static void scan_store_whole_real(scanner *s, unsigned base, int is_negative) {
  char *digits = NULL;
  array_append(&digits, is_negative ? "-0" : "00", 2);
  array_each (c, s->from.field)
    if (scan_digit(*c, base) < 16)
      arrput(digits, "0123456789abcdef"[scan_digit(*c, base)]);
  arrput(digits, '\0');
  mpz_t value;
  mpz_init_set_str(value, digits, (int)base);
  store_real(s, mpz_get_d(value));
  mpz_clear(value);
  arrfree(digits);
}

/* Takes the next character, if it is one of these. */
static bool take_one(scanner *s, const char *wanted) {
  int next = scan_next(s);
  bool is_wanted = next > 0 && strchr(wanted, next);
  if (is_wanted)
    scan_accept(s);
  return is_wanted;
}

static bool take_digits(scanner *s) {
  bool any = false;
  while (take_one(s, "0123456789"))
    any = true;
  return any;
}

static int scan_real(scanner *s, char letter) {
  take_one(s, "+-");
  bool has_digits = take_digits(s);
  has_digits |= take_one(s, ".") && take_digits(s);
  if (!has_digits)
    return false;
  if (take_one(s, "eE")) {
    take_one(s, "+-");
    take_digits(s);
  }
  if (s->target.kind == TARGET_STRING) {
    scan_store_text(s);
    return true;
  }
  arrput(s->from.field, '\0');
  int shift = letter == 't' ? s->from.time_shift : 0;
  double value = strtod(s->from.field, NULL), scale = pow(10, abs(shift));
  if (s->target.width)
    store_real(s, shift < 0 ? value / scale : value * scale);
  return true;
}

static scanner begin(const scan *s, reader *from) {
  scanner made = {{from, NULL, s->time_shift}, s->reply, 1, .skips_zeros = s->skips_zeros};
  if (s->target_count)
    made.target = (scan_target){s->targets->kind, s->targets->width, s->targets->row};
  return made;
}

static int end(scan *s, scanner *done, int value) {
  s->is_too_long = done->fault == SCAN_TOO_LONG;
  s->has_bad_format = done->fault == SCAN_BAD_FORMAT;
  arrfree(done->from.field);
  return value;
}

int scan_read(scan *s, reader *from) {
  scanner own = begin(s, from);
  return end(s, &own,
             scan_format(&own, s->format, (const scan_target *)s->targets, s->target_count));
}

uint32_t scan_read_line(scan *s, reader *from) {
  scanner own = begin(s, from);
  return (uint32_t)end(s, &own, (int)scan_line(&own));
}

uint32_t scan_read_bytes(scan *s, reader *from) {
  scanner own = begin(s, from);
  return (uint32_t)end(s, &own, (int)scan_bytes(&own));
}

void scan_assign_text(scan *s, const char *text) {
  scanner own = begin(s, NULL);
  array_append(&own.from.field, text, strlen(text));
  scan_store_text(&own);
  end(s, &own, 0);
}
