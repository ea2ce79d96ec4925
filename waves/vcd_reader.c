#include "waves/vcd_reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "sim/base/array.h"

typedef struct {
  vcd_value value;
  uint64_t instant; /* the last that listed it, from 1 */
} watched;

struct vcd_reader {
  vcd_tokens tokens;
  vcd_header header;
  watched **watched; /* for each code; NULL for most */
  uint32_t *codes;
  uint64_t instants;
  uint64_t time, line; /* of the next instant */
  double fraction;     /* of a unit, by which it lies after `time` */
  uint64_t off_line;
  uint64_t section_line; /* of the $dumpvars or its like that is open, or 0 */
  bool in_off;           /* the open section is a $dumpoff */
};

vcd_reader *vcd_reader_open(int descriptor, const char *path, taro_error *error) {
  arena a = {0};
  vcd_reader *r = arena_new(&a, vcd_reader, 1);
  r->header.arena = a;
  if (!vcd_tokens_open(&r->tokens, descriptor, path, error) ||
      !vcd_header_read(&r->header, &r->tokens, error)) {
    vcd_reader_close(r);
    return NULL;
  }
  r->tokens.in_body = true;
  r->watched = arena_new(&r->header.arena, watched *, array_count(r->header.codes));
  r->line = r->tokens.line;
  return r;
}

void vcd_reader_close(vcd_reader *r) {
  if (!r)
    return;
  vcd_tokens_close(&r->tokens);
  arrfree(r->codes);
  vcd_header header = r->header; /* whose arena holds the reader */
  vcd_header_free(&header);
}

const vcd_header *vcd_reader_header(const vcd_reader *r) {
  return &r->header;
}

const vcd_value *vcd_reader_watch(vcd_reader *r, uint32_t code) {
  arena *a = &r->header.arena;
  uint32_t limbs = wave_limbs(r->header.codes[code].width);
  if (!r->watched[code]) {
    r->watched[code] = arena_new(a, watched, 1);
    r->watched[code]->value =
        (vcd_value){arena_new(a, uint32_t, limbs), .known = arena_new(a, uint32_t, limbs)};
  }
  return &r->watched[code]->value;
}

uint64_t vcd_reader_next_time(const vcd_reader *r) {
  return r->time;
}

/* Verilog's four states and VHDL's nine. A weak level counts as a level. */
enum { IS_DIGIT = 4, IS_KNOWN = 2, IS_SET = 1, LOW = IS_DIGIT | IS_KNOWN, HIGH = LOW | IS_SET };
static const uint8_t digit_kinds[256] = {
    ['0'] = LOW,      ['l'] = LOW,      ['L'] = LOW,      ['1'] = HIGH,     ['h'] = HIGH,
    ['H'] = HIGH,     ['x'] = IS_DIGIT, ['X'] = IS_DIGIT, ['z'] = IS_DIGIT, ['Z'] = IS_DIGIT,
    ['u'] = IS_DIGIT, ['U'] = IS_DIGIT, ['w'] = IS_DIGIT, ['W'] = IS_DIGIT, ['-'] = IS_DIGIT};

/* A short vector is extended with zeros, or with its first digit if that is unknown. */
static bool parse_bits(vcd_token digits, uint32_t width, const vcd_value *value) {
  const uint8_t *first = (const uint8_t *)digits.text, *at = first + digits.size;
  uint32_t valid = IS_DIGIT, fill = digit_kinds[*first] & IS_KNOWN ? UINT32_MAX : 0;
  for (uint32_t limb = 0; limb < wave_limbs(width); limb++) {
    uint32_t bits = 0, known = 0, count = at - first < 32 ? (uint32_t)(at - first) : 32;
    at -= count;
    for (uint32_t i = 0; i < count; i++) {
      uint32_t kind = digit_kinds[at[i]];
      valid &= kind;
      bits = bits << 1 | (kind & IS_SET);
      known = known << 1 | (kind >> 1 & 1);
    }
    value->bits[limb] = bits;
    value->known[limb] = known | (count < 32 ? fill << count : 0);
  }
  if (width % 32)
    value->known[width / 32] &= (1U << width % 32) - 1;
  return valid;
}

static bool parse_real(vcd_token digits, const vcd_value *value) {
  char text[64] = "", *end = NULL;
  memcpy(text, digits.text, digits.size < sizeof text ? digits.size : sizeof text - 1);
  double real = strtod(text, &end);
  value->known[0] = value->known[1] = isnan(real) ? 0 : UINT32_MAX;
  real = isnan(real) ? 0 : real;
  memcpy(value->bits, &real, sizeof real);
  return (size_t)(end - text) == digits.size;
}

/* `form` is 'b', 'r' or 's'. */
static bool take_value(vcd_reader *r, char form, vcd_token digits, vcd_token name,
                       taro_error *error) {
  vcd_tokens *t = &r->tokens;
  uint32_t code = vcd_header_find(&r->header, name);
  if (code == VCD_NO_CODE)
    return vcd_tokens_fail(t, error, "no $var has the code '%s'",
                           vcd_token_show(name, (char[48]){0}));
  watched *w = r->watched[code];
  if (!w || r->in_off)
    return true;
  vcd_code facts = r->header.codes[code];
  if (form == 'b' && digits.size > facts.width)
    return vcd_tokens_fail(t, error, "this value has %zu bits, but its $var has %u", digits.size,
                           facts.width);
  bool is_real = facts.type == WAVE_REAL;
  if (digits.size == 0 || form != (is_real ? 'r' : 'b') ||
      !(is_real ? parse_real(digits, &w->value) : parse_bits(digits, facts.width, &w->value)))
    return vcd_tokens_fail(t, error, "expected %s, and not '%s'",
                           is_real ? "a real number" : "binary digits",
                           vcd_token_show(digits, (char[48]){0}));
  w->value.line = t->line;
  if (w->instant != r->instants)
    arrput(r->codes, code);
  w->instant = r->instants;
  return true;
}

static vcd_token rest_of(vcd_token token) {
  return (vcd_token){token.text + 1, token.size - 1};
}

static bool read_change(vcd_reader *r, taro_error *error) {
  vcd_tokens *t = &r->tokens;
  char form = (char)(*t->token.text | ' ');
  bool is_scalar = digit_kinds[(uint8_t)*t->token.text];
  if (is_scalar && t->token.size > 1)
    return take_value(r, 'b', (vcd_token){t->token.text, 1}, rest_of(t->token), error);
  if (!is_scalar && form != 'b' && form != 'r' && form != 's')
    return vcd_tokens_fail(t, error, "expected a time or a value, and not '%s'",
                           vcd_token_show(t->token, (char[48]){0}));
  return vcd_tokens_need(t, "a value", error) &&
         take_value(r, (char)(is_scalar ? 'b' : form),
                    is_scalar ? t->previous : rest_of(t->previous), t->token, error);
}

static bool read_command(vcd_reader *r, taro_error *error) {
  vcd_token word = r->tokens.token;
  bool is_on = vcd_token_is(word, "$dumpon"), is_end = vcd_token_is(word, "$end");
  bool is_off = vcd_token_is(word, "$dumpoff");
  if (vcd_token_is(word, "$var") || vcd_token_is(word, "$enddefinitions"))
    return vcd_tokens_fail(&r->tokens, error, "a second header starts here");
  if (!is_on && !is_off && !is_end && !vcd_token_is(word, "$dumpvars") &&
      !vcd_token_is(word, "$dumpall"))
    return vcd_tokens_skip(&r->tokens, error);
  r->in_off = is_off;
  r->section_line = is_end ? 0 : r->tokens.line;
  r->off_line = is_off ? r->tokens.line : is_on ? 0 : r->off_line;
  return true;
}

/* Some writers, such as Migen, give a fraction, which only keeps instants apart and in order. */
static bool read_time(vcd_reader *r, uint64_t *time, double *fraction, taro_error *error) {
  vcd_token word = r->tokens.token;
  const char *at = word.text + 1, *end = word.text + word.size;
  bool fits = true;
  for (*time = 0; at < end && *at >= '0' && *at <= '9'; at++)
    fits &= !__builtin_mul_overflow(*time, 10, time) &&
            !__builtin_add_overflow(*time, (uint64_t)(*at - '0'), time);
  fits &= at > word.text + 1;
  *fraction = 0;
  if (at < end && *at == '.') {
    const char *point = at++;
    at += strspn(at, "0123456789");
    *fraction = strtod(point, NULL);
  }
  if (!fits || at < end)
    return vcd_tokens_fail(&r->tokens, error, "expected a time below 2^64, and not '%s'",
                           vcd_token_show(word, (char[48]){0}));
  return *time > r->time || (*time == r->time && *fraction >= r->fraction) ||
         vcd_tokens_fail(&r->tokens, error, "time goes back from %" PRIu64 " to %" PRIu64, r->time,
                         *time);
}

bool vcd_reader_advance(vcd_reader *r, vcd_instant *instant, taro_error *error) {
  vcd_tokens *t = &r->tokens;
  *instant = (vcd_instant){r->time, .line = r->line};
  array_clear(r->codes);
  r->instants++;
  double start = r->fraction;
  while (r->time == instant->time && r->fraction == start && !instant->is_last) {
    if (!vcd_tokens_next(t, error))
      return false;
    uint64_t time = r->time;
    double fraction = r->fraction;
    instant->is_last = t->token.size == 0;
    if (!instant->is_last && !(*t->token.text == '#'   ? read_time(r, &time, &fraction, error)
                               : *t->token.text == '$' ? read_command(r, error)
                                                       : read_change(r, error)))
      return false;
    r->time = time;
    r->fraction = fraction;
  }
  if (instant->is_last && r->section_line)
    return vcd_tokens_fail(t, error,
                           "the file is cut short: the section at line %" PRIu64 " has no $end",
                           r->section_line);
  /* Some writers, such as Treadle, give a $dumpvars no $end. It cannot outlast its instant. */
  r->section_line = 0;
  r->in_off = false;
  r->line = t->line;
  instant->codes = r->codes;
  instant->count = array_count(r->codes);
  instant->off_line = r->off_line;
  return true;
}
