/* The CPU's types and macros: a vector's element is a lane. A lane that has stopped goes on
 * computing with its tile, but stores nothing. */
#define INLINE static inline __attribute__((always_inline))
#define OUTLINE static __attribute__((noinline))
#define LINKED __attribute__((noinline, visibility("hidden"))) /* called from another piece */

#if defined __AVX512F__
#define TILE_LANES 16
#define INSTRUCTIONS "AVX-512"
#elif defined __AVX2__
#define TILE_LANES 8
#define INSTRUCTIONS "AVX2"
#else
#define TILE_LANES 4
#define INSTRUCTIONS "128-bit vectors"
#endif

typedef __SIZE_TYPE__ size_t;
typedef unsigned word __attribute__((vector_size(4 * TILE_LANES), may_alias));
typedef int signed_word __attribute__((vector_size(4 * TILE_LANES)));
typedef float real_word __attribute__((vector_size(4 * TILE_LANES)));

#define K(value) ((word){0} + (unsigned)(value))
#define SAR_BY(a, amount) ((word)((signed_word)(a) >> (amount)))

#if defined __AVX512F__
/* One bit for each lane, as the mask registers hold it. */
typedef unsigned short bit;
#define B(value) ((bit)((value) ? 0xffff : 0))
#define NOT(a) ((bit) ~(a))
#define LANES_OF(a) ((unsigned)(a))
#define EQ(a, b) __builtin_ia32_ucmpd512_mask((signed_word)(a), (signed_word)(b), 0, 0xffff)
#define LTU(a, b) __builtin_ia32_ucmpd512_mask((signed_word)(a), (signed_word)(b), 1, 0xffff)
#define LTS(a, b) __builtin_ia32_cmpd512_mask((signed_word)(a), (signed_word)(b), 1, 0xffff)
INLINE bit BIT(word a, unsigned index) {
  bit set;
  __asm__("vptestmd %2, %1, %0" : "=k"(set) : "v"(a), "v"(K(1U << index)));
  return set;
}
INLINE word MUX(bit select, word a, word b) {
  word chosen;
  __asm__("vpblendmd %2, %3, %0%{%1%}" : "=v"(chosen) : "Yk"(select), "vm"(a), "v"(b));
  return chosen;
}
#define WORD(a) MUX(a, K(1), K(0))
#define FILL(a) MUX(a, K(~0U), K(0))
#else
/* All ones or zero in each element. */
typedef word bit;
#define B(value) ((bit)K((value) ? ~0U : 0))
#define NOT(a) (~(a))
#define EQ(a, b) ((bit)((a) == (b)))
#define LTU(a, b) ((bit)((a) < (b)))
#define LTS(a, b) ((bit)((signed_word)(a) < (signed_word)(b)))
#define BIT(a, index) SAR_BY((a) << (31 - (index)), 31)
#define MUX(select, a, b) (((a) & (select)) | ((b) & ~(select)))
#define WORD(a) ((a) >> 31)
#define FILL(a) (a)
#if defined __AVX2__
#define LANES_OF(a) ((unsigned)__builtin_ia32_movmskps256((real_word)(a)))
#else
#define LANES_OF(a) ((a)[0] & 1 | (a)[1] & 2 | (a)[2] & 4 | (a)[3] & 8)
#endif
#endif

typedef struct {
  word *rows;
  const kernel_window *window;
  unsigned lane; /* the tile's first */
  bit active;
} place;

#define ANY(a) (LANES_OF((a)&p.active) != 0)
#define IS_TILE_LEADER 1
#define TALLY(window, counter, amount) ((window)->tally->counter += (amount))
#define RARELY(a) __builtin_expect(a, 0)
#define ALL_ACTIVE(p, a) (LANES_OF(NOT(a) & (p).active) == 0)
#define PICK(select, a, b) (((a) & (select)) | ((b)&NOT(select)))
#define SHL(a, amount) MUX(LTU(amount, K(32)), (a) << ((amount)&31), K(0))
#define SHR(a, amount) MUX(LTU(amount, K(32)), (a) >> ((amount)&31), K(0))
#define SAR(a, amount) SAR_BY(a, (signed_word)MUX(LTU(amount, K(32)), amount, K(31)))

#define each_lane(i) for (unsigned i = 0; i < TILE_LANES; i++)
#define each_set(i, lanes)                                                                         \
  for (unsigned left = (lanes), i; left && (i = __builtin_ctz(left), 1); left &= left - 1)

INLINE word MULHI(word a, word b) {
  typedef unsigned long long pairs __attribute__((vector_size(4 * TILE_LANES)));
  pairs even = ((pairs)a & 0xffffffff) * ((pairs)b & 0xffffffff);
  pairs odd = ((pairs)a >> 32) * ((pairs)b >> 32);
  return (word)(even >> 32 | odd >> 32 << 32);
}

INLINE word POPCOUNT(word a) {
  a -= a >> 1 & 0x55555555;
  a = (a & 0x33333333) + (a >> 2 & 0x33333333);
  return ((a + (a >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

OUTLINE word DIVU(word a, word b) {
  each_lane(i) a[i] = b[i] ? a[i] / b[i] : 0;
  return a;
}

OUTLINE word MODU(word a, word b) {
  each_lane(i) a[i] = b[i] ? a[i] % b[i] : 0;
  return a;
}

INLINE word lane_numbers(void) {
  static const unsigned numbers[16]
      __attribute__((aligned(64))) = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return *(const word *)numbers;
}

/* The other lanes' indices may be out of bounds. */
INLINE word gather(const unsigned *from, word index, bit lanes) {
#if defined __AVX512F__
  return (word)__builtin_ia32_gathersiv16si((signed_word){0}, from, (signed_word)index, lanes, 4);
#else
  word found;
  index &= lanes;
#pragma GCC unroll 8
  each_lane(i) found[i] = from[index[i]];
#if defined __SSE2__
  /* If GCC's combiner sees the elements, a sum of 300 such reads takes it minutes. */
  __asm__("" : "+x"(found));
#endif
  return found;
#endif
}

INLINE void scatter(word *rows, unsigned lanes, word address, word data) {
  each_set(i, lanes)((unsigned *)&rows[address[i]])[i] = data[i];
}

/* As a rule, a whole tile is at the same row of a window's buffer. */
INLINE int is_whole_row(unsigned lanes, word row) {
  return (lanes & LANES_OF(EQ(row, K(row[0])))) == (1U << TILE_LANES) - 1;
}

OUTLINE word read_buffer(const unsigned *buffer, size_t stride, unsigned lanes, word row) {
  word found = {0};
  if (is_whole_row(lanes, row))
    __builtin_memcpy(&found, buffer + row[0] * stride, sizeof found);
  else
    each_set(i, lanes) found[i] = buffer[row[i] * stride + i];
  return found;
}

OUTLINE void write_buffer(unsigned *buffer, size_t stride, unsigned lanes, word row, word data) {
  if (is_whole_row(lanes, row))
    __builtin_memcpy(buffer + row[0] * stride, &data, sizeof data);
  else
    each_set(i, lanes) buffer[row[i] * stride + i] = data[i];
}

OUTLINE word READ_PAGED(place p, unsigned memory, unsigned size, word low, word high) {
  word found = {0};
  each_set(i, LANES_OF(p.active)) found[i] =
      kernel_read_paged(p.window, p.lane + i, memory, size, low[i], high[i]);
  return found;
}

OUTLINE void WRITE_PAGED(place p, bit enable, unsigned memory, unsigned size, word low, word high,
                         word data, word mask) {
  each_set(i, LANES_OF(enable & p.active))
      kernel_write_paged(p.window, p.lane + i, memory, size, low[i], high[i], data[i], mask[i]);
}

#define LOAD(p, row) (p).rows[row]
#define STORE(p, row, value) ((p).rows[row] = (value))
#define PARK(name, index, value) word name = value
#define FENCE(p, index)
#define KEEP(p, row, value) STORE(p, row, MUX((p).active, value, LOAD(p, row)))
/* Word tasks run only for the lanes that need them, and mostly wait for memory. */
#define READ_LANES(p) (IS_SLICED ? (p).active : B(1))
#define READ(p, first, address)                                                                    \
  gather((unsigned *)&(p).rows[first], (address)*TILE_LANES + lane_numbers(), READ_LANES(p))
#define READ_SHARED(p, first, address) gather((p).window->shared + (first), address, READ_LANES(p))
#define READ_BUFFER(p, name, row)                                                                  \
  read_buffer((p).window->name + (p).lane, (p).window->lanes, LANES_OF((p).active), row)
#define TAKE_REPLY(p, asks)                                                                        \
  for (unsigned row = 0, lanes = LANES_OF(asks); lanes && row < (p).window->reply_rows; row++)     \
  STORE(p, ROW_REPLY + row,                                                                        \
        MUX(asks, read_buffer((p).window->replies + (p).lane, (p).window->lanes, lanes, K(row)),   \
            LOAD(p, ROW_REPLY + row)))
#define WRITE(p, enable, first, address, data)                                                     \
  scatter(&(p).rows[first], LANES_OF((enable) & (p).active), address, data)
#define WRITE_BUFFER(p, enable, name, row, data)                                                   \
  write_buffer((p).window->name + (p).lane, (p).window->lanes, LANES_OF((enable) & (p).active),    \
               row, data)

/* A word task of the sliced form. Each port has a word for every part. */
#define WORD_TASK(number)                                                                          \
  OUTLINE int word_task_##number(place p, const unsigned *arguments, const word *in, word *out)
#define FIND_PAGE(...)
#define IN(port) in[32 * (port)]
#define OUT(port) out[32 * (port)]
