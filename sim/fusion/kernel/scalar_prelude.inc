/* The types and macros of a CPU kernel whose tile is one lane. A lane that stops leaves its loop,
 * so nothing is masked. */
#define INLINE static inline __attribute__((always_inline))
#define OUTLINE static __attribute__((noinline))
#define LINKED __attribute__((noinline, visibility("hidden"))) /* called from another piece */

#define TILE_LANES 1
#define INSTRUCTIONS "one lane at a time"

typedef __SIZE_TYPE__ size_t;
typedef unsigned word;
typedef unsigned bit; /* 0 or 1 */

typedef struct {
  word *rows;
  const kernel_window *window;
  unsigned lane;
} place;

#define K(value) ((word)(value))
#define B(value) ((value) ? 1U : 0U)
#define NOT(a) ((a) ^ 1U)
#define ANY(a) ((a) != 0)
#define ALL_ACTIVE(p, a) ANY(a)
#define IS_TILE_LEADER 1
#define TALLY(window, counter, amount) ((window)->tally->counter += (amount))
#define RARELY(a) (a)
#define WORD(a) (a)
#define FILL(a) (-(a))
#define PICK MUX
#define EQ(a, b) ((bit)((a) == (b)))
#define LTU(a, b) ((bit)((a) < (b)))
#define LTS(a, b) ((bit)((int)(a) < (int)(b)))
#define BIT(a, index) ((a) >> (index)&1U)
#define MUX(select, a, b) ((select) ? (a) : (b))
#define SHL(a, amount) ((amount) < 32 ? (a) << (amount) : 0U)
#define SHR(a, amount) ((amount) < 32 ? (a) >> (amount) : 0U)
#define SAR_BY(a, amount) ((word)((int)(a) >> (amount)))
#define SAR(a, amount) SAR_BY(a, (amount) < 32 ? (amount) : 31U)
#define MULHI(a, b) ((word)((unsigned long long)(a) * (b) >> 32))
#define POPCOUNT(a) ((word)__builtin_popcount(a))
#define DIVU(a, b) ((b) ? (a) / (b) : 0U)
#define MODU(a, b) ((b) ? (a) % (b) : 0U)

#define LOAD(p, row) (p).rows[row]
#define STORE(p, row, value) (LOAD(p, row) = (value))
#define PARK(name, index, value) word name = value
#define FENCE(p, index)
#define KEEP STORE
#define READ(p, first, address) (p).rows[(size_t)(first) + (address)]
#define READ_SHARED(p, first, address) (p).window->shared[(size_t)(first) + (address)]
#define READ_BUFFER(p, name, row) (p).window->name[(size_t)(row) * (p).window->lanes + (p).lane]
#define READ_PAGED(p, ...) kernel_read_paged((p).window, (p).lane, __VA_ARGS__)

/* These stand inside `if (ANY(enable))`. */
#define WRITE(p, enable, first, address, data) (READ(p, first, address) = (data))
#define WRITE_BUFFER(p, enable, name, row, data) (READ_BUFFER(p, name, row) = (data))
#define WRITE_PAGED(p, enable, ...) kernel_write_paged((p).window, (p).lane, __VA_ARGS__)
