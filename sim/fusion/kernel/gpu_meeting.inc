/* How the blocks of a spread tile keep in step. The launch makes sure that all can run at once.
 *
 * Each block has a word in each line of the tile's meeting place, which no other writes. The
 * meetings are numbered, from one launch to the next, and use the first two lines in turn. */

enum { LINE_HAS_READ = 2, LINE_MEETINGS };

#define BLOCK (blockIdx.x % BLOCKS)

INLINE unsigned tile_of(const kernel_window *window) {
  return BLOCKS > 1 ? window->first_tile + blockIdx.x / BLOCKS : blockIdx.x;
}

INLINE slot *cells_of(const kernel_window *window) {
  return (slot *)window->cells + (size_t)tile_of(window) * TILE_SCRATCH;
}

INLINE volatile unsigned *meeting_line(const kernel_window *window, unsigned line) {
  return (unsigned *)(cells_of(window) + CELLS - MEETING_CELLS) + 32 * line;
}

INLINE unsigned &meetings() {
  return slots[SLOT_MEETINGS].part[0];
}

/* A warp waits until the blocks' words have `wanted` in the bits of `mask`. Each thread gets one.
 */
INLINE unsigned await_line(volatile unsigned *line, unsigned wanted, unsigned mask) {
  unsigned seen;
  do
    asm volatile("ld.acquire.gpu.u32 %0, [%1];"
                 : "=r"(seen)
                 : "l"(line + threadIdx.x % 32 % BLOCKS)
                 : "memory");
  while (__any_sync(EVERY_THREAD, (seen ^ wanted) & mask));
  return seen;
}

/* A barrier for the whole tile. Returns the OR of the 16 bits that each block's first warp has. */
INLINE unsigned meet(const kernel_window *window, unsigned warp, unsigned bits) {
  barrier();
  if (BLOCKS == 1)
    return bits;
  if (warp == 0) {
    unsigned number = meetings() + 1;
    volatile unsigned *line = meeting_line(window, number % 2);
    asm volatile("st.release.gpu.u32 [%0], %1;" ::"l"(line + BLOCK), "r"(number << 16 | bits)
                 : "memory");
    bits = await_line(line, number << 16, ~0xffffU);
#pragma unroll
    for (unsigned step = 1; step < BLOCKS; step *= 2)
      bits |= __shfl_xor_sync(EVERY_THREAD, bits, step);
    meetings() = number;
    slots[SLOT_MET].part[0] = bits & 0xffff;
  }
  barrier();
  return __shfl_sync(EVERY_THREAD, slots[SLOT_MET].part[0], 0);
}

/* See FLAG_HAS_READ. The line holds the number of the meeting before the step. */
INLINE void settle_reads(const kernel_window *window, bool awaits) {
  volatile unsigned *line = meeting_line(window, LINE_HAS_READ);
  if (awaits)
    await_line(line, meetings(), ~0U);
  else
    line[BLOCK] = meetings();
}
