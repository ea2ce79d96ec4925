/* The GPU's types and macros: a thread is a lane. A lane that stops leaves its loop, so nothing is
 * masked. */
#define INLINE static __device__ __forceinline__
#define OUTLINE static __device__ __noinline__
#define LINKED __device__ __noinline__ /* called from another piece */

typedef unsigned word;

/* All ones or zero, in an ordinary register. A thread has only seven predicates, and a design has
 * hundreds of live bits: as `bool`, two instructions in three move them in and out. Bits are made
 * in assembly, so that the compiler does not turn them back into predicates. */
typedef unsigned bit;

typedef struct {
  unsigned *rows;
  const kernel_window *window;
  unsigned lane;
#if HAS_DEADLINE
  unsigned long long deadline;
#endif
#if IS_SLICED /* see gpu_task_memory.inc */
  bool enabled;
  bool *missed; /* null to read the slow way, in enabled lanes alone */
#endif
} place;

INLINE bool has_time(place p); /* of gpu_deadline.inc */

#define K(value) ((word)(value))
#define B(value) ((value) ? ~0U : 0U)
#define NOT(a) (~(a))
#define ANY(a) ((a) != 0)
#define IS_TILE_LEADER ((__activemask() & ((1U << threadIdx.x % 32) - 1)) == 0)
#define TALLY(window, counter, amount) atomicAdd(&(window)->tally->counter, amount)
#define RARELY(a) (a)
#define ALL_ACTIVE(p, a) (ANY(a) && has_time(p))
#define WORD(a) (-(a))
#define FILL(a) (a)
#define PICK MUX

#define COMPARISON(name, instruction)                                                              \
  INLINE bit name(word a, word b) {                                                                \
    bit result;                                                                                    \
    asm(instruction " %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));                               \
    return result;                                                                                 \
  }
COMPARISON(EQ, "set.eq.u32.u32")
COMPARISON(LTU, "set.lt.u32.u32")
COMPARISON(LTS, "set.lt.u32.s32")

INLINE bit BIT(word a, unsigned index) {
  bit result;
  asm("shr.s32 %0, %1, 31;" : "=r"(result) : "r"(a << (31 - index)));
  return result;
}

INLINE word MUX(bit select, word a, word b) {
  word result;
  asm("lop3.b32 %0, %1, %2, %3, 0xca;" : "=r"(result) : "r"(select), "r"(a), "r"(b));
  return result;
}
#define SHL(a, amount) __funnelshift_lc(0, a, amount)
#define SHR(a, amount) __funnelshift_rc(a, 0, amount)
#define SAR(a, amount) ((word)((int)(a) >> min(amount, 31U)))
#define SAR_BY(a, amount) ((word)((int)(a) >> (amount)))
#define MULHI(a, b) __umulhi(a, b)
#define POPCOUNT(a) ((word)__popc(a))
#define DIVU(a, b) ((b) ? (a) / (b) : 0U)
#define MODU(a, b) ((b) ? (a) % (b) : 0U)

#define LOAD(p, row) (p).rows[(size_t)(row)*GPU_TILE_LANES]
#define STORE(p, row, value) (LOAD(p, row) = (value))
#define KEEP STORE
#define ROW(p, first, address)                                                                     \
  ((p).rows + (size_t)(first)*GPU_TILE_LANES)[(size_t)(address)*GPU_TILE_LANES]
#define BUFFER(p, name, row) (p).window->name[(size_t)(row) * (p).window->lanes + (p).lane]
#if !IS_SLICED /* or see gpu_task_memory.inc */
#define READ ROW
#define READ_SHARED(p, first, address) __ldg((p).window->shared + (first) + (address))
#define READ_BUFFER(p, name, row) __ldg(&BUFFER(p, name, row))
#define READ_PAGED(p, ...) read_paged((p).window, (p).lane, __VA_ARGS__)
#endif

/* A state that the word form's loop holds in shared memory. The accesses are in assembly, so that
 * the compiler does not move it back into a register. A block of such a kernel is one warp. */
extern __shared__ word parked_words[];
template <unsigned INDEX> struct parked {
  static constexpr unsigned OFFSET = 4 * GPU_TILE_LANES * INDEX;
  unsigned base;
  __device__ parked(word value) : base(__cvta_generic_to_shared(parked_words + threadIdx.x)) {
    *this = value;
  }
  __device__ void operator=(word value) {
    asm volatile("st.shared.u32 [%0+%1], %2;" : : "r"(base), "n"(OFFSET), "r"(value));
  }
  __device__ operator word() const {
    word value;
    asm volatile("ld.shared.u32 %0, [%1+%2];" : "=r"(value) : "r"(base), "n"(OFFSET));
    return value;
  }
};
#define PARK(name, index, value) parked<index> name(value)

/* Within a basic block, ptxas moves the updates of parked states to the end, and spills what they
 * need. A branch that no lane takes ends the block. */
#define FENCE(p, index)                                                                            \
  asm volatile("{ .reg .pred never; setp.eq.u32 never, %0, %1; @never trap; }"                     \
               :                                                                                   \
               : "r"((p).lane), "n"(~0U - (index)))

/* These stand inside `if (ANY(enable))`. */
#define WRITE(p, enable, first, address, data) (ROW(p, first, address) = (data))
#define WRITE_BUFFER(p, enable, name, row, data) (BUFFER(p, name, row) = (data))
#if !IS_SLICED
#define WRITE_PAGED(p, enable, ...) write_paged((p).window, (p).lane, __VA_ARGS__)
#endif

OUTLINE word read_paged(const kernel_window *window, unsigned lane, unsigned memory, unsigned size,
                        word low, word high) {
  return kernel_read_paged(window, lane, memory, size, low, high);
}

OUTLINE void write_paged(const kernel_window *window, unsigned lane, unsigned memory, unsigned size,
                         word low, word high, word data, word mask) {
  kernel_write_paged(window, lane, memory, size, low, high, data, mask);
}

/* A word task of the sliced form. */
#define WORD_TASK(number)                                                                          \
  INLINE int word_task_##number(place p, const unsigned *arguments, const word *in, word *out)
#define IN(port) in[port]
#define OUT(port) out[port]
