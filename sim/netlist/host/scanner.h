/* $fscanf and $sscanf, as IEEE 1800 21.3.4.3 has them, in two states. This text is also part of
 * kernels, which read no reals.
 *
 * The file that includes it first defines SCAN_FUNCTION, the type scan_source, and these:
 *
 *     int scan_peek(scan_source *);        the next byte, or SCAN_END
 *     void scan_take(scan_source *);       goes past that
 *     void scan_begin(scan_source *);      begins a field
 *     unsigned scan_count(scan_source *);  how many bytes it has taken since
 *     unsigned scan_taken(scan_source *, unsigned index);
 *     int scan_has_ended(scan_source *);   whether a peek has found the end */
#ifndef TARO_NETLIST_HOST_SCANNER_H
#define TARO_NETLIST_HOST_SCANNER_H

enum { SCAN_END = -1 };

/* As call_target. A width of 0 stands for none. */
typedef struct {
  unsigned kind, width, row;
} scan_target;

typedef enum { SCAN_SOUND, SCAN_TOO_LONG, SCAN_BAD_FORMAT } scan_fault;

typedef struct {
  scan_source from;
  unsigned *reply;
  unsigned step;   /* from one row of that to the next */
  int skips_zeros; /* they count as white space, as for $sscanf */
  scan_fault fault;
  /* Of the field under way. */
  scan_target target;
  unsigned room; /* the characters that it may still take */
} scanner;

#ifdef SCAN_REALS
static int scan_real(scanner *s, char letter);
static void scan_store_whole_real(scanner *s, unsigned base, int is_negative);
#endif

SCAN_FUNCTION unsigned *scan_limb(const scanner *s, unsigned bit) {
  return s->reply + (unsigned long long)(s->target.row + bit / 32) * s->step;
}

SCAN_FUNCTION void scan_put(const scanner *s, unsigned bit, unsigned limb) {
  unsigned left = s->target.width - bit;
  *scan_limb(s, bit) = left < 32 ? limb & ((1U << left) - 1) : limb;
}

/* A vector keeps the field's last characters that fit. A string must hold all, but for zeros. */
SCAN_FUNCTION void scan_store_text(scanner *s) {
  unsigned count = scan_count(&s->from), is_string = s->target.kind == 's';
  for (unsigned bit = 0; bit < s->target.width; bit += 32) {
    unsigned limb = 0, characters[4];
    for (unsigned at = 0; count && at < 32;) {
      for (unsigned i = 0; i < 4; i++) /* a GPU waits for these together */
        characters[i] = i < count ? scan_taken(&s->from, count - 1 - i) : 0;
      for (unsigned i = 0; i < 4; i++) {
        unsigned fits = count && at < 32;
        limb |= fits ? characters[i] << at : 0;
        at += fits && (characters[i] || !is_string) ? 8 : 0;
        count -= fits;
      }
    }
    scan_put(s, bit, limb);
  }
  s->fault = count && is_string ? SCAN_TOO_LONG : s->fault;
}

/* $fgets. Returns how many characters it has read. */
SCAN_FUNCTION unsigned scan_line(scanner *s) {
  unsigned room = s->target.width / 8 + (s->target.kind == 's');
  scan_begin(&s->from);
  for (int next = 0; next != '\n' && room-- && (next = scan_peek(&s->from)) != SCAN_END;)
    scan_take(&s->from);
  scan_store_text(s);
  return scan_count(&s->from);
}

/* $fread of a vector, whose first byte is the most significant. Returns how many there were. */
SCAN_FUNCTION unsigned scan_bytes(scanner *s) {
  unsigned limb = 0;
  scan_begin(&s->from);
  for (unsigned byte = (s->target.width + 7) / 8; byte-- > 0;) {
    int next = scan_peek(&s->from);
    if (next != SCAN_END)
      scan_take(&s->from);
    limb = limb << 8 | (next == SCAN_END ? 0 : next);
    if (byte % 4 == 0)
      scan_put(s, 8 * byte, limb);
  }
  return scan_count(&s->from);
}

SCAN_FUNCTION int scan_is_space(int c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

SCAN_FUNCTION int scan_is_blank(const scanner *s, int c) {
  return scan_is_space(c) || (!c && s->skips_zeros);
}

SCAN_FUNCTION void scan_skip_blanks(scanner *s) {
  while (scan_is_blank(s, scan_peek(&s->from)))
    scan_take(&s->from);
}

/* The field's next character, or SCAN_END. */
SCAN_FUNCTION int scan_next(scanner *s) {
  return s->room ? scan_peek(&s->from) : SCAN_END;
}

SCAN_FUNCTION void scan_accept(scanner *s) {
  scan_take(&s->from);
  s->room--;
}

SCAN_FUNCTION int scan_is_unknown(int c) {
  return ((c | ' ') == 'x') | ((c | ' ') == 'z') | (c == '?');
}

/* An x, a z or a ? counts as 0, except in base 10. Anything else that is no digit gives 16. */
SCAN_FUNCTION unsigned scan_digit(int c, unsigned base) {
  unsigned figure = (unsigned)c - '0', letter = (unsigned)(c | ' ') - 'a';
  unsigned value = figure < 10 ? figure : letter < 6 ? letter + 10 : 16;
  return value < base ? value : (base != 10) & scan_is_unknown(c) ? 0 : 16;
}

SCAN_FUNCTION void scan_store_decimal(scanner *s, int is_negative) {
  for (unsigned bit = 0; bit < s->target.width; bit += 32)
    scan_put(s, bit, 0);
  for (unsigned i = 0, end = 0; i < scan_count(&s->from); i++) {
    unsigned long long carry = scan_digit((int)scan_taken(&s->from, i), 10);
    if (carry == 16)
      continue;
    for (unsigned bit = 0; bit < s->target.width && (bit < end || carry); bit += 32, carry >>= 32) {
      carry += 10ULL * *scan_limb(s, bit);
      scan_put(s, bit, (unsigned)carry);
      end = bit < end ? end : bit + 32;
    }
  }
  for (unsigned bit = 0, carry = 1; is_negative && bit < s->target.width; bit += 32) {
    unsigned limb = ~*scan_limb(s, bit) + carry;
    scan_put(s, bit, limb);
    carry &= !limb;
  }
}

/* For a base that is a power of two. */
SCAN_FUNCTION void scan_store_bits(scanner *s, unsigned base) {
  unsigned count = scan_count(&s->from), each = base == 16 ? 4 : base == 8 ? 3 : 1, held = 0;
  unsigned long long bits = 0;
  for (unsigned bit = 0; bit < s->target.width; bit += 32, bits >>= 32, held -= 32) {
    while (held < 32) {
      unsigned digit = count ? scan_digit((int)scan_taken(&s->from, --count), base) : 0;
      bits |= (unsigned long long)(digit % 16) << held;
      held += digit < 16 ? each : 0;
    }
    scan_put(s, bit, (unsigned)bits);
  }
}

SCAN_FUNCTION int scan_integer(scanner *s, unsigned base) {
  int next = scan_next(s), is_negative = base == 10 && next == '-', has_digits = 0;
  if (is_negative || (base == 10 && next == '+'))
    scan_accept(s);
  unsigned long long value = 0;
  for (unsigned digit; (digit = scan_digit(next = scan_next(s), base)) < 16 || next == '_';
       has_digits = 1) {
    value = digit < 16 ? value * base + digit : value;
    scan_accept(s);
  }
  if (!has_digits && !scan_is_unknown(next))
    return 0;
  if (!has_digits)
    scan_accept(s);
  value = is_negative ? -value : value;
  if (s->target.kind == 's')
    scan_store_text(s);
#ifdef SCAN_REALS
  else if (s->target.kind == 'r')
    scan_store_whole_real(s, base, is_negative);
#endif
  else if (s->target.width <= 64)
    for (unsigned bit = 0; bit < s->target.width; bit += 32)
      scan_put(s, bit, (unsigned)(value >> bit));
  else if (base == 10)
    scan_store_decimal(s, is_negative);
  else
    scan_store_bits(s, base);
  return 1;
}

/* %s, or %c. */
SCAN_FUNCTION int scan_word(scanner *s, int is_character) {
  s->room = is_character ? 1 : s->room;
  for (int next; (next = scan_next(s)) != SCAN_END && (is_character || !scan_is_blank(s, next));)
    scan_accept(s);
  scan_store_text(s);
  return scan_count(&s->from) > 0;
}

/* %u has each limb in four bytes, lowest first. %z follows each with four that mark x and z. */
SCAN_FUNCTION int scan_limbs(scanner *s, int has_unknowns) {
  for (unsigned bit = 0; !bit || bit < s->target.width; bit += 32) {
    unsigned long long bits = 0;
    for (int byte = 0; byte < (has_unknowns ? 8 : 4); byte++) {
      int next = scan_peek(&s->from);
      if (next == SCAN_END)
        return 0;
      bits |= (unsigned long long)next << 8 * byte;
      scan_take(&s->from);
    }
    if (s->target.width)
      scan_put(s, bit, (unsigned)(bits & ~(bits >> 32)));
  }
  return 1;
}

SCAN_FUNCTION int scan_convert(scanner *s, char letter) {
  unsigned base = letter == 'h' || letter == 'x' ? 16
                  : letter == 'd'                ? 10
                  : letter == 'o'                ? 8
                  : letter == 'b'                ? 2
                                                 : 0;
  if (letter != 'c' && letter != 'u' && letter != 'z')
    scan_skip_blanks(s);
  scan_begin(&s->from);
  if (base)
    return scan_integer(s, base);
  if (letter == 's' || letter == 'c')
    return scan_word(s, letter == 'c');
  if (letter == 'u' || letter == 'z')
    return scan_limbs(s, letter == 'z');
#ifdef SCAN_REALS
  if ((letter >= 'e' && letter <= 'g') || letter == 't')
    return scan_real(s, letter);
#endif
  s->fault = SCAN_BAD_FORMAT;
  return 0;
}

SCAN_FUNCTION int scan_literal(scanner *s, char wanted) {
  if (wanted == '%')
    scan_skip_blanks(s);
  int matches = scan_peek(&s->from) == (unsigned char)wanted;
  if (matches)
    scan_take(&s->from);
  return matches;
}

/* Returns how many targets, from the first, it has assigned, or SCAN_END if the input ended before
 * the first conversion. */
SCAN_FUNCTION int scan_format(scanner *s, const char *at, const scan_target *targets,
                              unsigned count) {
  const scan_target none = {0, 0, 0};
  unsigned assigned = 0;
  int has_converted = 0, matches = 1;
  while (matches && *at && !s->fault) {
    char first = *at++;
    if (scan_is_space(first)) {
      scan_skip_blanks(s);
    } else if (first != '%' || *at == '%') {
      at += first == '%';
      matches = scan_literal(s, first);
    } else {
      s->target = *at != '*' && assigned < count ? targets[assigned] : none;
      for (at += *at == '*', s->room = 0; *at >= '0' && *at <= '9'; at++)
        s->room = s->room < 1U << 28 ? 10 * s->room + (unsigned)(*at - '0') : s->room;
      s->room = s->room ? s->room : ~0U;
      matches = scan_convert(s, (char)(*at | ' '));
      at += *at != '\0';
      assigned += matches && s->target.width;
      has_converted |= matches;
    }
  }
  return !matches && !has_converted && scan_has_ended(&s->from) ? SCAN_END : (int)assigned;
}

#endif
