#include "sim/host/scan.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "sim/host/target.h"

/* One conversion. */
typedef struct {
  scan *scan;
  reader *from;
  const call_target *target; /* NULL if nothing is assigned */
  size_t room;               /* the characters that it may still take */
  char *text;                /* stb_ds: those that it has */
} field;

static bool is_blank(const scan *s, int c) {
  return c != EOF && (isspace(c) || (!c && s->skips_zeros));
}

static void skip_blanks(const scan *s, reader *from) {
  while (is_blank(s, reader_peek(from)))
    reader_get(from);
}

/* Takes the next character, if it is one of these. */
static bool take_one(field *f, const char *wanted) {
  int next = f->room ? reader_peek(f->from) : EOF;
  if (next <= 0 || !strchr(wanted, next))
    return false;
  arrput(f->text, (char)reader_get(f->from));
  f->room--;
  return true;
}

static bool take_all(field *f, const char *wanted) {
  bool any = false;
  while (take_one(f, wanted))
    any = true;
  return any;
}

static bool store_text(field *f) {
  if (f->target && !target_store_text(f->target, f->scan->reply, f->text, arrlenu(f->text)))
    f->scan->fault = "a string is longer than 256 characters";
  return arrlenu(f->text) > 0;
}

static bool scan_word(field *f) {
  for (; f->room && reader_peek(f->from) != EOF && !is_blank(f->scan, reader_peek(f->from));
       f->room--)
    arrput(f->text, (char)reader_get(f->from));
  return store_text(f);
}

static bool scan_character(field *f) {
  if (reader_peek(f->from) != EOF)
    arrput(f->text, (char)reader_get(f->from));
  return store_text(f);
}

static bool scan_integer(field *f, unsigned base) {
  const char *digits = base == 2    ? "01_xXzZ?"
                       : base == 8  ? "01234567_xXzZ?"
                       : base == 16 ? "0123456789abcdefABCDEF_xXzZ?"
                                    : "0123456789_";
  size_t signs = base == 10 && take_one(f, "+-");
  if (!take_all(f, digits) && !(base == 10 && take_one(f, "xXzZ?")))
    return false;
  if (f->target && f->target->kind == TARGET_STRING)
    return store_text(f);
  if (f->target)
    target_store_digits(f->target, f->scan->reply, f->text + signs, arrlenu(f->text) - signs, base,
                        *f->text == '-');
  return true;
}

static bool scan_real(field *f, int shift) {
  static const char digits[] = "0123456789";
  take_one(f, "+-");
  bool has_digits = take_all(f, digits);
  has_digits |= take_one(f, ".") && take_all(f, digits);
  if (!has_digits)
    return false;
  if (take_one(f, "eE")) {
    take_one(f, "+-");
    take_all(f, digits);
  }
  if (f->target && f->target->kind == TARGET_STRING)
    return store_text(f);
  arrput(f->text, '\0');
  double value = strtod(f->text, NULL), scale = pow(10, abs(shift));
  if (f->target)
    target_store_real(f->target, f->scan->reply, shift < 0 ? value / scale : value * scale);
  return true;
}

/* %u has each limb in four bytes, lowest first. %z follows each with four that mark x and z. */
static bool scan_limbs(field *f, bool has_unknowns) {
  for (uint32_t i = 0; i < (f->target ? limb_count(f->target->width) : 1); i++) {
    uint64_t bits = 0;
    for (int byte = 0; byte < (has_unknowns ? 8 : 4); byte++) {
      if (reader_peek(f->from) == EOF)
        return false;
      bits |= (uint64_t)reader_get(f->from) << 8 * byte;
    }
    if (f->target)
      f->scan->reply[f->target->row + i] = (uint32_t)(bits & ~(bits >> 32));
  }
  if (f->target)
    target_trim(f->target, f->scan->reply);
  return true;
}

static bool convert(field *f, char letter) {
  if (!strchr("cuz", letter))
    skip_blanks(f->scan, f->from);
  switch (letter) {
  case 'b':
    return scan_integer(f, 2);
  case 'o':
    return scan_integer(f, 8);
  case 'd':
    return scan_integer(f, 10);
  case 'h':
  case 'x':
    return scan_integer(f, 16);
  case 'e' ... 'g':
    return scan_real(f, 0);
  case 't':
    return scan_real(f, f->scan->time_shift);
  case 's':
    return scan_word(f);
  case 'c':
    return scan_character(f);
  case 'u':
  case 'z':
    return scan_limbs(f, letter == 'z');
  default:
    f->scan->fault = "a format has a conversion that cannot be read";
    return false;
  }
}

/* `*at` is past the per cent sign. */
static bool scan_field(scan *s, reader *from, const char **at, uint32_t *assigned) {
  bool assigns = **at != '*';
  *at += !assigns;
  field f = {s, from, assigns && *assigned < s->target_count ? &s->targets[*assigned] : NULL,
             .room = 0};
  for (; isdigit((unsigned char)**at); ++*at)
    f.room = 10 * f.room + (size_t)(**at - '0');
  f.room = f.room ?: SIZE_MAX;
  char letter = (char)tolower((unsigned char)**at);
  *at += letter != '\0';
  bool matches = convert(&f, letter);
  arrfree(f.text);
  *assigned += matches && f.target;
  return matches;
}

static bool scan_literal(const scan *s, reader *from, const char **at) {
  if (**at == '%') {
    skip_blanks(s, from);
    ++*at;
  }
  bool matches = reader_peek(from) == (unsigned char)*(*at)++;
  if (matches)
    reader_get(from);
  return matches;
}

int scan_read(scan *s, reader *from) {
  uint32_t assigned = 0;
  bool has_converted = false;
  for (const char *at = s->format; *at && !s->fault;) {
    if (isspace((unsigned char)*at)) {
      skip_blanks(s, from);
      at++;
      continue;
    }
    bool is_field = *at == '%' && at[1] != '%';
    at += is_field;
    if (!(is_field ? scan_field(s, from, &at, &assigned) : scan_literal(s, from, &at)))
      return !has_converted && from->at_end ? EOF : (int)assigned;
    has_converted |= is_field;
  }
  return (int)assigned;
}
