/* The GPU's inner loop, which runs a warp's entries. It is in assembly, to tell the compiler that
 * the warp takes every branch as one, and to keep the time between two barriers short.
 *
 * After a barrier every warp queues for the shared memory. While it waits for its leaves, a warp
 * works out the next entry's addresses, asks for the entry after that, and jumps to its tables. */

struct __align__(4 * PARTS) slot {
  unsigned part[PARTS];
};
extern __shared__ slot slots[];

/* The header of a warp's next entry, and a thread's operands in it. */
struct cursor {
  const unsigned *header;
  const unsigned short *operands;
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

#define APPLY(X, ...) X(__VA_ARGS__)
#define MOVE_IN(verb, address, type, words) verb type " " words ", [" address "];"
#define MOVE_OUT(verb, address, type, words) verb type " [" address "], " words ";"
#define LOAD_SLOT(i, address) APPLY(MOVE_IN, "ld.shared", address, SLOT(i))
#define STORE_SLOT(i, address) APPLY(MOVE_OUT, "st.shared", address, SLOT(i))

#define FLAG(word, flag) "and.b32 n, " word ", " #flag "; setp.ne.b32 p, n, 0; @p "
#define LEAF(i) LOAD_SLOT(i, "a" #i)

/* dp2a takes either half of a word, scales it and adds the base, in one instruction. */
#define ADDRESSES(word, low, high) \
  "dp2a.lo.u32.u32 " low ", " word ", low, %5; dp2a.lo.u32.u32 " high ", " word ", high, %5;"
#define PREPARE \
  ADDRESSES("x0", "to", "a0") ADDRESSES("x1", "a1", "a2") \
  ADDRESSES("x2", "a3", "a4") ADDRESSES("x3", "a5", "a6") \
  "and.b32 header, ahead, 0xfffffdff; and.b32 n, ahead, 0x100; add.u32 n, n, 0x100;" \
  "mad.wide.u32 %1, n, 1, %1; ld.global.nc.v2.b32 {x0, x1}, [%1];" \
  FLAG("ahead", 0x200) "ld.global.nc.v2.b32 {x2, x3}, [%1 + 0x100];" \
  "ld.global.nc.b32 ahead, [%0 + 4]; add.u64 %0, %0, 4;"

#define PART_TABLE(part, result, table, a, b, c) \
  "lop3.b32 r" #result "_" #part ", r" #a "_" #part ", r" #b "_" #part ", r" #c "_" #part ", " #table ";"
#define TABLE(...) EACH_PART(PART_TABLE, __VA_ARGS__)
#define PATTERN_LABEL(number, leaves, tables) ", pattern" #number
#define PATTERN_CODE(number, leaves, tables) \
  "pattern" #number ":" tables STORE_SLOT(0, "result") "bra.uni next;"

#define PART_TEST(part, unused) \
  "lop3.b32 a0, r0_" #part ", a3, r1_" #part ", 0x28; or.b32 n, n, a0;"
/* The operands are gone by now, and are worked out again from their addresses. */
#define JOINED(low, high) \
  "sub.u32 " low ", " low ", %5; sub.u32 " high ", " high ", %5; shr.u32 " low ", " low ", %9 / 8 + 2;" \
  "mad.lo.u32 " low ", " high ", 0x10000 / %9, " low ";"
#define TEST \
  LOAD_SLOT(0, "to") LOAD_SLOT(1, "%5 + %10") JOINED("to", "a0") "bfe.s32 a3, to, 16, 1;" \
  "mov.b32 n, 0;" EACH_PART(PART_TEST, ) "setp.ne.b32 p, n, 0; @p bra.uni out;"
#define CELL \
  JOINED("a1", "a2") "setp.lt.u32 p, a1, %7; selp.b32 n, %8, 0, p; xor.b32 n, n, a1;" \
  "mad.wide.u32 cell, n, %9, %6;"

#if __CUDA_ARCH__ >= 800
#define FETCH "cp.async.ca.shared.global [to], [cell], %9;"
#define AWAIT "cp.async.wait_all;"
#else
#define FETCH APPLY(MOVE_IN, "ld.global", "cell", SLOT(0)) STORE_SLOT(0, "to")
#define AWAIT
#endif

/* Runs up to the end, or past an entry whose tested slot is set in an active lane. Returns its
 * kind, and its operands in two words. */
INLINE unsigned run_entries(cursor &at, slot *cells, unsigned flop_cells, unsigned turn,
                            unsigned &first, unsigned &second) {
  static_assert(HEADER_NEXT_WIDE == 0x200 && HEADER_NO_PATTERN == 0x8000 && ENTRY_PATTERN == 7, "");
  unsigned kind;
  asm volatile(
      "{ .reg .b32 header, ahead, low, high, n, to, result, x<4>, a<7>;"
      ".reg .b32 r0_<4>, r1_<4>, r2_<4>, r3_<4>, r4_<4>, r5_<4>, r6_<4>;"
      ".reg .b64 cell; .reg .pred p;"
      "kinds: .branchtargets next, next, next, next, next, next, next"
      PATTERNS(PATTERN_LABEL, TABLE) ";"
      "mov.b32 low, %9; shl.b32 high, low, 8; ld.global.nc.b32 ahead, [%0];"
      "ld.global.nc.v2.b32 {x0, x1}, [%1]; ld.global.nc.v2.b32 {x2, x3}, [%1 + 0x100];"
      /* The first branch is never taken. With two ways into the loop, the compiler adds no
       * instructions to bring a warp's threads together again. */
      "mov.b32 %2, 0; mov.b32 header, ahead; setp.eq.u32 p, ahead, 0xffffffff; @p bra.uni gates;"
      "bra.uni prepare;"

      "next: and.b32 %2, header, 0xff; setp.ge.u32 p, header, 0x8000; @p bra.uni unusual;"
      "gates:" FLAG("header", 0x400) "bar.sync 0;" FLAG("header", 0x800) LEAF(2)
      FLAG("header", 0x100) LEAF(3) FLAG("header", 0x1000) LEAF(4) FLAG("header", 0x2000) LEAF(5)
      FLAG("header", 0x4000) LEAF(6) LEAF(0) LEAF(1)
      "prepare: mov.b32 result, to;" PREPARE "brx.idx.uni %2, kinds;"
      PATTERNS(PATTERN_CODE, TABLE)

      "unusual: shr.u32 n, header, 16; setp.eq.u32 p, n, 0; @p bra.uni other;"
      "idle: .pragma \"nounroll\"; sub.u32 n, n, 1; setp.ne.u32 p, n, 0; bar.sync 0;"
      "@p bra.uni idle; setp.ge.u32 p, %2, 7; @p bra.uni gates;"
      "other:" FLAG("header", 0x400) "bar.sync 0;"
      "setp.eq.u32 p, %2, 5; @p bra.uni fetch; setp.eq.u32 p, %2, 6; @p bra.uni spill;"
      "setp.eq.u32 p, %2, 0; @p bra.uni out; setp.eq.u32 p, %2, 4; @p bra.uni await;"
      TEST "bra.uni prepare;"
      "await:" AWAIT "bra.uni prepare;"
      "fetch:" CELL FETCH "bra.uni prepare;"
      "spill:" CELL LOAD_SLOT(0, "to") APPLY(MOVE_OUT, "st.global", "cell", SLOT(0))
      "bra.uni prepare;"
      "out:" JOINED("a1", "a2") "mov.b32 %3, to; mov.b32 %4, a1; }"
      : "+l"(at.header), "+l"(at.operands), "=r"(kind), "=r"(first), "=r"(second)
      : "r"((unsigned)__cvta_generic_to_shared(slots)), "l"(cells), "r"(flop_cells), "r"(turn),
        "n"(sizeof(slot)), "n"(SLOT_ACTIVE * sizeof(slot))
      : "memory");
  return kind;
}
// clang-format on
