#include "sim/text/printer.h"

#include <stdlib.h>
#include <string.h>

#include "sim/netlist/format.h"

/* Text is stored a whole word at a time, so a store may reach this far past its end. */
enum { SLACK = 32 };
/* Each lane has its own buffer for a file, so that is seldom in the cache. */
enum { PREFETCHED_BYTES = 512 };
enum { MOST_DIGITS = 20, WIDEST_TIME = 64, DEFAULT_TIME_WIDTH = 20 };

typedef enum {
  PIECE_END,
  PIECE_HEX_WORD, /* every digit of up to 32 bits */
  PIECE_HEX,
  PIECE_BINARY,
  PIECE_DECIMAL,
  PIECE_CHARACTER,
  PIECE_STRING,
  PIECE_BYTES, /* %s of a vector */
  PIECE_TIME,
  PIECE_OTHER, /* left to format_effect */
} piece_kind;

/* Literal text, and the conversion that follows it. */
typedef struct text_piece {
  piece_kind kind;
  uint32_t literal_size;
  const char *literal;
  uint32_t argument;
  uint64_t divisor;    /* 0 for none */
  uint32_t limb, bits; /* where the argument lies, and its width */
  uint32_t width;      /* the fewest characters */
  bool is_signed;
  format_conversion conversion;
  /* Of a %t that follows a %@: where each argument of that lies, and where the last ends. */
  const uint32_t *time_format;
  const effect *alone; /* of the conversion by itself, after its %@ if it has one */
} text_piece;

static const uint64_t powers_of_ten[MOST_DIGITS] = {
#define FIVE(first) first, 10 * (first), 100 * (first), 1000 * (first), 10000 * (first)
    FIVE(1ULL), FIVE(100000ULL), FIVE(10000000000ULL), FIVE(1000000000000000ULL)
#undef FIVE
};

/* ---- Parsing ---- */

typedef struct {
  arena *arena;
  const netlist *netlist;
  const effect *effect;
  uint32_t argument, limb; /* the next */
  const effect_argument *time_arguments;
  const uint32_t *time_format;
} parser;

static uint32_t take_argument(parser *p) {
  uint32_t bits = netlist_width(p->netlist, p->effect->arguments[p->argument++].value);
  p->limb += limb_count(bits);
  return bits;
}

static void take_time_format(parser *p) {
  uint32_t *limbs = arena_new(p->arena, uint32_t, TIME_FORMAT_ARGUMENTS + 1);
  p->time_arguments = &p->effect->arguments[p->argument];
  p->time_format = limbs;
  for (int i = 0; i < TIME_FORMAT_ARGUMENTS; i++) {
    limbs[i] = p->limb;
    take_argument(p);
  }
  limbs[TIME_FORMAT_ARGUMENTS] = p->limb;
}

/* Whether its numbers are 32-bit integers, as $timeformat keeps them. */
static bool is_plain_time_format(const parser *p) {
  for (int i = 0; p->time_arguments && i < TIME_FORMAT_ARGUMENTS; i++) {
    const effect_argument *a = &p->time_arguments[i];
    if (i != 2 &&
        (a->is_real || netlist_width(p->netlist, a->value) != 32 || (!i && !a->is_signed)))
      return false;
  }
  return true;
}

static piece_kind choose_kind(const parser *p, const effect_argument *a, const text_piece *piece) {
  const format_conversion *c = &piece->conversion;
  if (c->is_exact || a->is_real)
    return PIECE_OTHER;
  if (a->is_string)
    return c->letter == 's' ? PIECE_STRING : PIECE_OTHER;
  switch (c->letter) {
  case 'h':
  case 'x':
    return c->left ? PIECE_OTHER : PIECE_HEX;
  case 'b':
    return c->left ? PIECE_OTHER : PIECE_BINARY;
  case 'd':
    return piece->bits > 64 ? PIECE_OTHER : PIECE_DECIMAL;
  case 'c':
    return PIECE_CHARACTER;
  case 's':
    return PIECE_BYTES;
  case 't':
    return piece->bits <= 64 && is_plain_time_format(p) ? PIECE_TIME : PIECE_OTHER;
  default:
    return PIECE_OTHER;
  }
}

static const effect *isolate(const parser *p, const text_piece *piece, const char *spelling,
                             size_t size) {
  uint32_t before = piece->time_format ? TIME_FORMAT_ARGUMENTS : 0;
  effect alone = {.format =
                      arena_printf(p->arena, "%s%.*s", before ? "%@" : "", (int)size, spelling),
                  .arguments = arena_new(p->arena, effect_argument, before + 1),
                  .argument_count = before + 1,
                  .time_unit = p->effect->time_unit};
  for (uint32_t i = 0; i < before; i++)
    alone.arguments[i] = p->time_arguments[i];
  alone.arguments[before] = p->effect->arguments[p->argument - 1];
  return arena_copy(p->arena, &alone, sizeof alone);
}

static text_piece parse_piece(parser *p, format_conversion c, const char *spelling, size_t size) {
  const effect_argument *a = &p->effect->arguments[p->argument];
  text_piece piece = {.argument = p->argument,
                      .limb = p->limb,
                      .width = (uint32_t)c.width,
                      .is_signed = a->is_signed,
                      .conversion = c,
                      .time_format = c.letter == 't' ? p->time_format : NULL};
  piece.bits = take_argument(p);
  piece.kind = choose_kind(p, a, &piece);
  if (piece.kind == PIECE_OTHER || piece.kind == PIECE_TIME)
    piece.alone = isolate(p, &piece, spelling, size);
  if (!c.has_width)
    piece.width = piece.kind == PIECE_HEX       ? (piece.bits + 3) / 4
                  : piece.kind == PIECE_BINARY  ? piece.bits
                  : piece.kind == PIECE_DECIMAL ? format_decimal_width(piece.bits, a->is_signed)
                                                : 0;
  if (piece.kind == PIECE_HEX && piece.bits <= 32 && piece.width == (piece.bits + 3) / 4)
    piece.kind = PIECE_HEX_WORD;
  return piece;
}

static size_t most_bytes(const text_piece *piece) {
  if (piece->kind == PIECE_END || piece->kind == PIECE_OTHER)
    return 0;
  const uint32_t *time = piece->time_format;
  size_t suffix = time ? sizeof(uint32_t) * (time[3] - time[2]) : 0;
  return (size_t)piece->width + piece->bits + WIDEST_TIME + suffix;
}

printer printer_make(arena *a, const netlist *n, const effect *e) {
  parser p = {a, n, .effect = e};
  const char *at = e->format;
  if (effect_takes_descriptor(e->kind)) {
    at += strlen("%u");
    take_argument(&p);
  }
  text_piece *piece = arena_new(a, text_piece, e->argument_count + 1);
  printer made = {*e, n, piece, strlen(at) + SLACK};
  char *literal = arena_alloc(a, made.most_bytes);
  for (char *end = literal;;) {
    const char *start = at;
    if (*at && *at++ != '%') {
      *end++ = *start;
      continue;
    }
    format_conversion c = *start ? format_parse_conversion(&at) : (format_conversion){0};
    if (c.letter == '%') {
      *end++ = '%';
    } else if (c.letter == '@') {
      take_time_format(&p);
    } else {
      *piece = c.letter ? parse_piece(&p, c, start, (size_t)(at - start)) : (text_piece){0};
      piece->literal = literal;
      piece->literal_size = (uint32_t)(end - literal);
      literal = end;
      made.most_bytes += most_bytes(piece);
      if (piece++->kind == PIECE_END)
        return made;
    }
  }
}

bool printer_divide(printer *p, uint32_t argument, uint64_t divisor) {
  text_piece *piece = p->pieces;
  while (piece->kind != PIECE_END && piece->argument != argument)
    piece++;
  if (!divisor || (piece->kind != PIECE_DECIMAL && piece->kind != PIECE_TIME))
    return false;
  piece->divisor = divisor;
  return true;
}

/* ---- Printing ---- */

#define BYTES(byte) (UINT64_C(0x0101010101010101) * (byte))

/* The last `count` of eight characters, the first of which is the low byte. */
static char *put_last(char *out, uint64_t characters, uint32_t count) {
  characters >>= 8 * (8 - count);
  memcpy(out, &characters, sizeof characters);
  return out + count;
}

static char *put_repeated(char *out, char byte, ptrdiff_t count) {
  if (count <= 0)
    return out;
  if (count <= SLACK)
    memset(out, byte, SLACK);
  else
    memset(out, byte, (size_t)count);
  return out + count;
}

/* Spreads the digits over a byte each, and makes all into characters at once. */
static uint64_t eight_hex_digits(uint32_t value) {
  uint64_t x = value;
  x = (x | x << 16) & UINT64_C(0x0000ffff0000ffff);
  x = (x | x << 8) & UINT64_C(0x00ff00ff00ff00ff);
  x = __builtin_bswap64((x | x << 4) & BYTES(0x0f));
  return x + BYTES('0') + ((x + BYTES(6)) >> 4 & BYTES(1)) * ('a' - '0' - 10);
}

/* Halves the digits three times. Each product and shift is a division, by 100 or by 10, of all
 * parts at once. */
static inline uint64_t eight_decimal_digits(uint32_t value) {
  uint64_t x = value / 10000 | (uint64_t)(value % 10000) << 32;
  uint64_t high = x * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
  x = (x - 100 * high) << 16 | high;
  high = x * 103 >> 10 & UINT64_C(0x000f000f000f000f);
  return ((x - 10 * high) << 8 | high) + BYTES('0');
}

static uint32_t count_digits(uint64_t value) {
  uint32_t guess = (uint32_t)(64 - __builtin_clzll(value | 1)) * 1233 >> 12; /* log10(2) */
  return guess + ((value | 1) >= powers_of_ten[guess]);
}

/* The value has at most `count` digits, and that is from 1 to 24. */
static inline char *put_digits(char *out, uint64_t value, uint32_t count) {
  const uint64_t eight = powers_of_ten[8];
  if (count <= 8)
    return put_last(out, eight_decimal_digits((uint32_t)value), count);
  if (count > 16)
    out = put_last(out, eight_decimal_digits((uint32_t)(value / eight / eight)), count - 16);
  out = put_last(out, eight_decimal_digits((uint32_t)(value / eight % eight)),
                 count > 16 ? 8 : count - 8);
  return put_last(out, eight_decimal_digits((uint32_t)(value % eight)), 8);
}

/* Without its leading zeros, but at least 1. */
static uint32_t significant_bits(const uint32_t *limbs, uint32_t bits) {
  uint32_t top = limb_count(bits) - 1;
  while (top && !limbs[top])
    top--;
  return 32 * top + 32 - (uint32_t)__builtin_clz(limbs[top] | 1);
}

static char *put_hex(char *out, const text_piece *piece, const uint32_t *limbs) {
  uint32_t digits = (significant_bits(limbs, piece->bits) + 3) / 4;
  uint32_t top = (digits - 1) / 8;
  out = put_repeated(out, '0', (ptrdiff_t)piece->width - digits);
  out = put_last(out, eight_hex_digits(limbs[top]), digits - 8 * top);
  while (top-- > 0)
    out = put_last(out, eight_hex_digits(limbs[top]), 8);
  return out;
}

static char *put_binary(char *out, const text_piece *piece, const uint32_t *limbs) {
  uint32_t digits = significant_bits(limbs, piece->bits);
  out = put_repeated(out, '0', (ptrdiff_t)piece->width - digits);
  for (uint32_t count = (digits - 1) % 8 + 1; digits; digits -= count, count = 8) {
    uint64_t byte = ((const uint8_t *)limbs)[(digits - 1) / 8];
    out = put_last(out, (byte * UINT64_C(0x8040201008040201) >> 7 & BYTES(1)) + BYTES('0'), count);
  }
  return out;
}

static uint64_t load_word(const text_piece *piece, const uint32_t *limbs) {
  uint64_t value = piece->bits > 32 ? (uint64_t)limbs[1] << 32 | limbs[0] : limbs[0];
  return piece->divisor ? value / piece->divisor : value;
}

static char *put_decimal(char *out, const text_piece *piece, const uint32_t *limbs) {
  const format_conversion *c = &piece->conversion;
  uint64_t value = load_word(piece, limbs);
  bool is_negative = piece->is_signed && value >> (piece->bits - 1);
  if (is_negative)
    value = -(value | UINT64_MAX << (piece->bits - 1));
  uint32_t digits = count_digits(value);
  ptrdiff_t missing = (ptrdiff_t)piece->width - digits - is_negative;
  if (!c->left && !c->zeros)
    out = put_repeated(out, ' ', missing);
  *out = '-';
  out += is_negative;
  if (!c->left && c->zeros)
    out = put_repeated(out, '0', missing);
  out = put_digits(out, value, digits);
  return c->left ? put_repeated(out, ' ', missing) : out;
}

/* Pads the field from `start` to `end` with spaces. */
static char *pad(char *start, char *end, const text_piece *piece, uint32_t width) {
  ptrdiff_t missing = width - (end - start);
  if (missing <= 0)
    return end;
  if (!piece->conversion.left)
    memmove(start + missing, start, (size_t)(end - start));
  memset(piece->conversion.left ? end : start, ' ', (size_t)missing);
  return end + missing;
}

static char *put_string(char *out, const uint32_t *limbs, uint32_t bits) {
  for (uint32_t i = (significant_bits(limbs, bits) + 7) / 8; i-- > 0;) {
    *out = ((const char *)limbs)[i];
    out += *out != '\0';
  }
  return out;
}

static char *put_bytes(char *out, const text_piece *piece, const uint32_t *limbs) {
  bool trims = piece->conversion.has_width && !piece->width;
  for (uint32_t i = ((trims ? significant_bits(limbs, piece->bits) : piece->bits) + 7) / 8;
       i-- > 0;)
    *out++ = (char)(((const char *)limbs)[i] ?: ' ');
  return out;
}

/* Returns NULL if the time or its format is too large. `limbs` are those of all arguments. */
static char *put_time(char *out, const printer *p, const text_piece *piece, const uint32_t *limbs) {
  const uint32_t *format = piece->time_format;
  int64_t unit = format ? (int32_t)limbs[format[0]] : p->netlist->time_precision;
  uint32_t decimals = format ? limbs[format[1]] : 0;
  uint32_t width = format ? limbs[format[3]] : DEFAULT_TIME_WIDTH;
  int64_t shift = p->effect.time_unit - unit + decimals;
  uint64_t value = load_word(piece, limbs + piece->limb);
  if (unit < NETLIST_MIN_TIME_UNIT || unit > NETLIST_MAX_TIME_UNIT || decimals >= MOST_DIGITS ||
      width > WIDEST_TIME || shift <= -MOST_DIGITS || shift >= MOST_DIGITS ||
      (shift > 0 && __builtin_mul_overflow(value, powers_of_ten[shift], &value)))
    return NULL;
  if (shift < 0)
    value /= powers_of_ten[-shift];
  uint64_t whole = decimals ? value / powers_of_ten[decimals] : value;
  char *end = put_digits(out, whole, count_digits(whole));
  if (decimals) {
    *end++ = '.';
    end = put_digits(end, value % powers_of_ten[decimals], decimals);
  }
  if (format)
    end = put_string(end, limbs + format[2], 32 * (format[3] - format[2]));
  return pad(out, end, piece, piece->conversion.has_width ? piece->width : width);
}

static char *reserve(char **text, size_t bytes) {
  if (arrcap(*text) - arrlenu(*text) < bytes)
    arrsetcap(*text, arrlenu(*text) + bytes);
  return *text + arrlenu(*text);
}

static void commit(char *text, const char *end) {
  stbds_header(text)->length = (size_t)(end - text);
}

static char *put_other(char **text, char *out, const printer *p, const text_piece *piece,
                       const uint32_t *limbs) {
  const uint32_t *format = piece->time_format;
  uint64_t quotient = piece->divisor ? load_word(piece, limbs + piece->limb) : 0;
  const uint32_t halves[] = {(uint32_t)quotient, (uint32_t)(quotient >> 32)};
  const uint32_t *value = piece->divisor ? halves : limbs + piece->limb;
  uint32_t *joined = NULL;
  if (format) {
    uint32_t before = format[TIME_FORMAT_ARGUMENTS] - format[0];
    joined = memory_checked(malloc((before + limb_count(piece->bits)) * sizeof *limbs));
    memcpy(mempcpy(joined, limbs + format[0], before * sizeof *limbs), value,
           limb_count(piece->bits) * sizeof *limbs);
  }
  commit(*text, out);
  format_effect(text, p->netlist, piece->alone, joined ?: value);
  free(joined);
  return reserve(text, p->most_bytes);
}

void printer_append(const printer *p, char **text, const uint32_t *limbs) {
  char *out = reserve(text, p->most_bytes);
  __builtin_prefetch(out + PREFETCHED_BYTES, 1);
  for (const text_piece *piece = p->pieces;; piece++) {
    if (piece->literal_size <= SLACK / 2)
      memcpy(out, piece->literal, SLACK / 2);
    else
      memcpy(out, piece->literal, piece->literal_size);
    out += piece->literal_size;
    const uint32_t *value = limbs + piece->limb;
    switch (piece->kind) {
    case PIECE_END:
      commit(*text, out);
      return;
    case PIECE_HEX_WORD:
      out = put_last(out, eight_hex_digits(*value), piece->width);
      break;
    case PIECE_HEX:
      out = put_hex(out, piece, value);
      break;
    case PIECE_BINARY:
      out = put_binary(out, piece, value);
      break;
    case PIECE_DECIMAL:
      out = put_decimal(out, piece, value);
      break;
    case PIECE_CHARACTER:
      *out++ = (char)*value;
      break;
    case PIECE_STRING:
      out = pad(out, put_string(out, value, piece->bits), piece, piece->width);
      break;
    case PIECE_BYTES:
      out = pad(out, put_bytes(out, piece, value), piece, piece->width);
      break;
    case PIECE_TIME:
      out = put_time(out, p, piece, limbs) ?: put_other(text, out, p, piece, limbs);
      break;
    case PIECE_OTHER:
      out = put_other(text, out, p, piece, limbs);
      break;
    }
  }
}
