/* Code that all targets share, written with the macros of their preludes. */

INLINE bit has_room(place p, word recorded) {
  return RECORD_ROWS ? LTU(recorded, K(p.window->record_rows - RECORD_ROWS + 1)) : B(1);
}

INLINE bit has_pages(place p) {
  return WRITES_PAGES ? EQ(*(const word *)(p.window->cramped + p.lane), K(0)) : B(1);
}

/* Whether a lane takes another step. */
INLINE bit may_step(place p, bit live, word done, word recorded) {
  return live & LTU(done, K(p.window->cycles)) & has_room(p, recorded) & has_pages(p);
}

INLINE bit is_ready(place p) {
  return may_step(p, BIT(LOAD(p, ROW_LIVE), 0), LOAD(p, ROW_DONE), LOAD(p, ROW_RECORDED));
}

#ifndef TAKE_REPLY /* for one lane */
#define TAKE_REPLY(p, asks)                                                                        \
  for (size_t row = 0; (asks) && row < (p).window->reply_rows; row++)                              \
  STORE(p, ROW_REPLY + row, (p).window->replies[row * (p).window->lanes + (p).lane])
#endif

enum { ASKS_HELD = 2 }; /* a second bit of ROW_ASKS: see gpu_flops.inc */

INLINE void take_reply(place p) {
  bit asks = BIT(LOAD(p, ROW_ASKS), 0);
  TAKE_REPLY(p, asks);
  STORE(p, ROW_LIVE, LOAD(p, ROW_LIVE) | WORD(asks));
  STORE(p, ROW_ASKS, LOAD(p, ROW_ASKS) & K(ASKS_HELD));
}

INLINE word reported(place p, unsigned row) {
  word value = LOAD(p, ROW_LIVE + row);
  if (row)
    return value;
  if (ROW_ASKS)
    value |= LOAD(p, ROW_ASKS) & K(1);
  return value ^ K(1);
}

INLINE void open_window(place p) {
  if (p.window->continues)
    return;
  if (ROW_ASKS)
    take_reply(p);
  STORE(p, ROW_WINDOW, K(p.window->cycles - 1));
  STORE(p, ROW_RECORDED, K(0));
  if (!p.window->resume)
    STORE(p, ROW_DONE, K(0));
}

#ifdef ROW_CAUSES
#define TALLY_CAUSES(window, row)                                                                  \
  for (unsigned kept = 0; kept < KEPT_CAUSES; kept++)                                              \
  TALLY(window, causes[(row) >> kept * CAUSE_BITS & ((1U << CAUSE_BITS) - 1)], 1ULL)
#else
#define TALLY_CAUSES(window, row)
#endif

INLINE word POW(word base, word exponent) {
  word result = K(1);
  for (int i = 0; i < 32; i++, base *= base, exponent >>= 1)
    result = MUX(BIT(exponent, 0), result * base, result);
  return result;
}

/* Wide operations: arithmetic on arrays of `count` limbs. `scratch` has room for twice as many, and
 * no two arrays overlap. */

OUTLINE void wide_mul(word *result, const word *a, const word *b, int count) {
  for (int i = 0; i < count; i++)
    result[i] = K(0);
  for (int i = 0; i < count; i++) {
    word carry = K(0);
    for (int k = i; k < count; k++) {
      word low = a[i] * b[k - i] + carry;
      carry = MULHI(a[i], b[k - i]) + WORD(LTU(low, carry));
      result[k] += low;
      carry += WORD(LTU(result[k], low));
    }
  }
}

/* Long division, a bit at a time. Both results are zero if `b` is. */
OUTLINE void wide_divide(word *quotient, word *rest, const word *a, const word *b, word *scratch,
                         int count) {
  word divisor_bits = K(0);
  for (int i = 0; i < count; i++) {
    quotient[i] = rest[i] = K(0);
    divisor_bits |= b[i];
  }
  for (int at = 32 * count - 1; at >= 0; at--) {
    word entering = a[at / 32] >> at % 32 & 1;
    bit borrow = B(0);
    for (int i = 0; i < count; i++) {
      word shifted = rest[i] << 1 | entering;
      entering = rest[i] >> 31;
      rest[i] = shifted;
      scratch[i] = shifted - b[i] - WORD(borrow);
      borrow = LTU(shifted, b[i]) | (EQ(shifted, b[i]) & borrow);
    }
    bit fits = BIT(entering, 0) | NOT(borrow);
    for (int i = 0; i < count; i++)
      rest[i] = MUX(fits, scratch[i], rest[i]);
    quotient[at / 32] |= WORD(fits) << at % 32;
  }
  for (int i = 0; i < count; i++) {
    quotient[i] = MUX(EQ(divisor_bits, K(0)), K(0), quotient[i]);
    rest[i] = MUX(EQ(divisor_bits, K(0)), K(0), rest[i]);
  }
}

OUTLINE void wide_pow(word *result, const word *base, const word *exponent, int exponent_count,
                      word *scratch, int count) {
  word *square = scratch, *product = scratch + count;
  for (int i = 0; i < count; i++)
    result[i] = K(i == 0);
  for (int at = 32 * exponent_count - 1; at >= 0; at--) {
    bit set = BIT(exponent[at / 32] >> at % 32, 0);
    wide_mul(square, result, result, count);
    wide_mul(product, square, base, count);
    for (int i = 0; i < count; i++)
      result[i] = MUX(set, product[i], square[i]);
  }
}
