/* The GPU's inner loop, which runs a warp's entries. It is in assembly, to tell the compiler that
 * the warp takes every branch as one, and to keep the time between two barriers short.
 *
 * A warp works out an entry's addresses and jumps to its code. Only there does it wait at its
 * barrier. So warps meet from different instructions, which PTX allows of `barrier.sync`, but not
 * of `bar.sync`.
 *
 * Operands come from the second-level cache, which takes longer than an entry does. A warp can only
 * wait for all of its requests at once, so it asks for two entries in every other one.
 *
 * That form costs nothing only while the compiler can prove that a warp never diverges around it.
 * One branch on a value that might differ between threads gives every barrier a test for
 * divergence, BRA.DIV. So such values pass through a vote or a shuffle, though they are equal. */

#define EVERY_THREAD 0xffffffffU

struct __align__(4 * PARTS) slot {
  unsigned part[PARTS];
};
extern __shared__ slot slots[];

/* A warp's stream: its headers, a thread's operands, and the number of the next entry. */
struct cursor {
  const unsigned *headers;
  const unsigned short *operands;
  unsigned entry;
};

// clang-format off
#if PARTS == 1
#define SLOT(i) ".b32", "r" #i "_0"
#define EACH_PART(X, ...) X(0, __VA_ARGS__)
#elif PARTS == 2
#define SLOT(i) ".v2.b32", "{r" #i "_0, r" #i "_1}"
#define EACH_PART(X, ...) X(0, __VA_ARGS__) X(1, __VA_ARGS__)
#else
#define SLOT(i) ".v4.b32", "{r" #i "_0, r" #i "_1, r" #i "_2, r" #i "_3}"
#define EACH_PART(X, ...) X(0, __VA_ARGS__) X(1, __VA_ARGS__) X(2, __VA_ARGS__) X(3, __VA_ARGS__)
#endif

/* The cells of a large design stream through the second-level cache, and push the bytecode out. */
#if STREAMS_CELLS
#define PREFETCH \
  "prefetch.global.L2 [row + 4096]; prefetch.global.L2 [row + 4608]; prefetch.global.L2 [head + 256];"
#else
#define PREFETCH
#endif

#define APPLY(X, ...) X(__VA_ARGS__)
#define MOVE_IN(verb, address, type, words) verb type " " words ", [" address "];"
#define MOVE_OUT(verb, address, type, words) verb type " [" address "], " words ";"
#define LOAD_SLOT(i, address) APPLY(MOVE_IN, "ld.shared", address, SLOT(i))
#define STORE_SLOT(i, address) APPLY(MOVE_OUT, "st.shared", address, SLOT(i))

/* X(leaf, the same leaf of a thread's second gate) */
#define LEAVES_0(X)
#define LEAVES_1(X) X(0, 4)
#define LEAVES_2(X) LEAVES_1(X) X(1, 5)
#define LEAVES_3(X) LEAVES_2(X) X(2, 6)
#define LEAVES_4(X) LEAVES_3(X) X(3, )
#define LEAVES_5(X) LEAVES_4(X) X(4, )
#define LEAVES_6(X) LEAVES_5(X) X(5, )
#define LEAVES_7(X) LEAVES_6(X) X(6, )
#define FIRST(i, second) LOAD_SLOT(i, "a" #i)
#define SECOND(i, second) LOAD_SLOT(second, "a" #second)
#define PART_MOVE(part, to, from) "mov.b32 r" #to "_" #part ", r" #from "_" #part ";"
#define MOVE_DOWN(i, second) EACH_PART(PART_MOVE, i, second)

/* dp2a takes either half of a word, scales it and adds the base, in one instruction. */
#define ADDRESSES(word, low, high) \
  "dp2a.lo.u32.u32 " low ", " word ", low, %5; dp2a.lo.u32.u32 " high ", " word ", high, %5;"
/* Asks for the operands and the headers of two entries, from the one that lies so far ahead. */
#define REQUEST(ahead) \
  "mad.wide.u32 row, %0, 512, %11; mad.wide.u32 head, %0, 8, %1;" \
  "ld.global.nc.v4.b32 {x0, x1, x2, x3}, [row + 512 * " #ahead "];" \
  "ld.global.nc.v4.b32 {y0, y1, y2, y3}, [row + 512 * " #ahead " + 512];" \
  "ld.global.nc.v2.b32 {x4, y4}, [head + 8 * " #ahead "];" PREFETCH
/* The compiler would put off a plain move, which would then wait for the next request. */
#define SET_ASIDE(i) "prmt.b32 z" #i ", y" #i ", y" #i ", unchanged;"
/* Passes the header's barriers, but leaves a last wait to the entry's own code. */
#define PASS_BARRIERS(header) \
  "prmt.b32 bar, " header ", 0, 0x4441; setp.ge.u32 waits, " header ", 0x10000;" \
  "{ setp.lt.u32 p, " header ", 0x20000; @p bra.uni ready;" \
  "bfe.u32 n, " header ", 16, 12; shr.u32 skips, " header ", 28; setp.eq.u32 waits, skips, 0;" \
  "selp.b32 last, 1, 0, waits; sub.u32 n, n, last; sub.u32 last, bar, last; sub.u32 id, last, n;" \
  "setp.eq.u32 p, n, 0; @p bra.uni skip;" \
  "idle: .pragma \"nounroll\"; add.u32 id, id, 1; setp.ne.u32 p, id, last; and.b32 n, id, 15;" \
  "barrier.sync n, %12; @p bra.uni idle; @waits bra.uni ready;" \
  "skip: .pragma \"nounroll\"; add.u32 id, id, 1; sub.u32 skips, skips, 1; setp.ne.u32 p, skips, 0;" \
  "and.b32 n, id, 15; barrier.arrive n, %12; @p bra.uni skip; ready: }"
/* `x` names the entry's four words of operands, and its header. */
#define DECODE(x) \
  ADDRESSES(#x "0", "to", "a0") ADDRESSES(#x "1", "a1", "a2") \
  ADDRESSES(#x "2", "a3", "a4") ADDRESSES(#x "3", "a5", "a6") \
  "and.b32 %2, " #x "4, 0xff; add.u32 %0, %0, 1;" PASS_BARRIERS(#x "4")
#define JUMP(odd_is_next) "setp.ne.u32 odd, " #odd_is_next ", 0; brx.idx.uni %2, kinds;"
#define NEXT "@odd bra.uni next_odd; bra.uni next_even;"
#define ENTRY(label, code) label ": @waits barrier.sync bar, %12;" code NEXT

#define PART_LUT(part, result, lut, a, b, c) \
  "lop3.b32 r" #result "_" #part ", r" #a "_" #part ", r" #b "_" #part ", r" #c "_" #part ", " #lut ";"
#define LUT(...) EACH_PART(PART_LUT, __VA_ARGS__)
#define TWICE(...) __VA_ARGS__
#define NEVER(...)
#define NARROW_0 TWICE
#define NARROW_1 TWICE
#define NARROW_2 TWICE
#define NARROW_3 TWICE
#define NARROW_4 NEVER
#define NARROW_5 NEVER
#define NARROW_6 NEVER
#define NARROW_7 NEVER
#define PATTERN_LABEL(number, leaves, luts) ", single" #number ", double" #number
/* In a double row, the second gate's leaves are loaded with the first's, and moved into place later. */
#define PATTERN_CODE(number, leaves, luts) \
  "double" #number ":" \
  NARROW_##leaves("@waits barrier.sync bar, %12;" LEAVES_##leaves(FIRST) LEAVES_##leaves(SECOND) \
                  luts STORE_SLOT(0, "to") LEAVES_##leaves(MOVE_DOWN) luts STORE_SLOT(0, "a3") \
                  NEXT) \
  ENTRY("single" #number, LEAVES_##leaves(FIRST) luts STORE_SLOT(0, "to"))

#define PART_TEST(part, unused) \
  "lop3.b32 a0, r0_" #part ", a3, r1_" #part ", 0x28; or.b32 n, n, a0;"
/* The operands' registers may hold a later entry's by now, so two halves are recovered from their addresses, and joined. */
#define JOINED(low, high) \
  "sub.u32 " low ", " low ", %5; sub.u32 " high ", " high ", %5; shr.u32 " low ", " low ", %9 / 8 + 2;" \
  "mad.lo.u32 " low ", " high ", 0x10000 / %9, " low ";"
#define TEST \
  LOAD_SLOT(0, "to") LOAD_SLOT(1, "%5 + %10") JOINED("to", "a0") "bfe.s32 a3, to, 16, 1;" \
  "mov.b32 n, 0;" EACH_PART(PART_TEST, ) "setp.ne.b32 p, n, 0;" \
  "vote.sync.any.pred p, p, 0xffffffff; @p bra.uni out;"
#define CELL(low, high) \
  JOINED(low, high) "setp.lt.u32 p, " low ", %7; selp.b32 n, %8, 0, p; xor.b32 n, n, " low ";" \
  "mad.wide.u32 cell, n, %9, %6;"
#define SPILL(from) LOAD_SLOT(0, from) APPLY(MOVE_OUT, "st.global", "cell", SLOT(0))

#if __CUDA_ARCH__ >= 800
#define FETCH(to) "cp.async.ca.shared.global [" to "], [cell], %9;"
#define AWAIT "cp.async.wait_all;"
#else
#define FETCH(to) APPLY(MOVE_IN, "ld.global", "cell", SLOT(0)) STORE_SLOT(0, to)
#define AWAIT
#endif

/* Runs up to the end, or past an entry whose tested slot is set in an active lane. Returns its
 * kind, and its operands in two words. */
INLINE unsigned run_entries(cursor &at, slot *cells, unsigned flop_cells, unsigned turn,
                            unsigned &first, unsigned &second) {
  unsigned kind;
  asm volatile(
      "{ .reg .b32 low, high, unchanged, n, last, id, bar, skips, to, x<5>, y<5>, z<5>, a<7>;"
      ".reg .b32 r0_<4>, r1_<4>, r2_<4>, r3_<4>, r4_<4>, r5_<4>, r6_<4>;"
      ".reg .b64 cell, row, head; .reg .pred p, waits, odd;"
      "kinds: .branchtargets end, end, test, test, test, test, test, test, await, await,"
      "fetch, fetch_twice, spill, spill_twice"
      PATTERNS(PATTERN_LABEL, LUT) ";"
      "mov.b32 low, %9; shl.b32 high, low, 8;"
      "setp.eq.u32 p, %0, 0xffffffff; selp.b32 unchanged, 0, 0x3210, p;"
      REQUEST(0)

      "next_even:" DECODE(x) SET_ASIDE(0) SET_ASIDE(1) SET_ASIDE(2) SET_ASIDE(3) SET_ASIDE(4)
      REQUEST(1) JUMP(1)
      "next_odd:" DECODE(z) JUMP(0)

      PATTERNS(PATTERN_CODE, LUT)
      ENTRY("await", AWAIT)
      ENTRY("fetch", CELL("a1", "a2") FETCH("to"))
      ENTRY("fetch_twice", CELL("a1", "a2") FETCH("to") CELL("a5", "a6") FETCH("a3"))
      ENTRY("spill", CELL("a1", "a2") SPILL("to"))
      ENTRY("spill_twice", CELL("a1", "a2") SPILL("to") CELL("a5", "a6") SPILL("a3"))
      ENTRY("test", TEST)
      "end: barrier.sync bar, %12; out:" JOINED("a1", "a2") "mov.b32 %3, to; mov.b32 %4, a1; }"
      : "+r"(at.entry), "+l"(at.headers), "=r"(kind), "=r"(first), "=r"(second)
      : "r"((unsigned)__cvta_generic_to_shared(slots)), "l"(cells), "r"(flop_cells), "r"(turn),
        "n"(sizeof(slot)), "n"(SLOT_ACTIVE * sizeof(slot)), "l"(at.operands), "n"(32 * WARPS)
      : "memory");
  return kind / 2;
}
// clang-format on
