/* The constraints that people write, on the device: how much logic each takes, and whether its
 * solutions are spread as the host's are. */
#include <math.h>
#include <stdlib.h>

#include "sim/base/clock.h"
#include "sim/base/text.h"
#include "tests/solve/rig.h"

typedef enum { EXACT, RETRIES, NEVER } expectation;

/* A leaf is "name:width" or "name:width=state". Clauses have `;` between them. Those that are not
 * hard are "soft TERM", "fresh TERM", "before A,B", "dist GUARD,VALUE,ITEMS" and "unique". */
typedef struct {
  const char *leaves, *clauses;
  expectation expected;
  uint32_t most_nodes, most_words; /* random ones, and reads */
} shape;

static const shape shapes[] = {
    {"x:1024", "", EXACT, 31, 32},
    {"a:3 b:5 c:24", "", EXACT, 3, 1},
    {"x:32 min:32=3 max:32=20", "x min >=;x max <=", EXACT, 18, 2},
    {"x:-32 min:-32=-7 max:-32=20", "x min >=;x max <=", EXACT, 18, 2},
    {"x:-32 n:-32=12", "x 0 >=;x n <", EXACT, 30, 2},
    {"x:8 n:32=12", "x n <", EXACT, 20, 1},
    {"x:64 lo:64=5 hi:64=0x500000000", "x lo hi in", EXACT, 16, 3},
    {"len:8 max:8=9 wrap:1=1", "len max <=;wrap len 1 == len 3 == || len 7 == || len 15 == || ->",
     EXACT, 60, 3},
    {"addr:32 b:32=4096 e:32=8191 len:8=15 size:3=2",
     "addr b >=;addr e <=;addr len 1 + size << + e <=", EXACT, 64, 2},
    {"addr:32 len:8 size:3 b:32=4096 e:32=65535",
     "addr b >=;addr e <=;addr len 1 + size << + e <=", RETRIES, 40, 2},
    {"addr:32 b:32=4097 e:32=4200", "addr b e in;addr 4 % 0 ==", EXACT, 44, 2},
    {"size:3", "1 size << 8 <=", EXACT, 2, 1},
    {"size:3 len:32=20", "2 size ** 8 <=;2 size ** len <=", EXACT, 60, 1},
    {"x:32 p:32=7 q:32=9 lo:32=8 hi:32=12", "x p == x q == || x lo hi in ||", EXACT, 64, 2},
    {"x:32 last:32=5", "x 8 <;x last !=", EXACT, 40, 1},
    {"action:32", "dist ,action,0:=40 1:=40 3:=2", EXACT, 6, 1},
    {"x:1 p:32=30 q:32=70", "dist ,x,0:=p 1:=q", EXACT, 16, 2},
    {"x:32 n:32=50 w:8=3", "dist ,x,0:=w 1..n:/5", EXACT, 48, 3},
    {"addr:32", "addr 0 255 in addr 1024 2047 in ||;addr [1:0] 0 ==", EXACT, 12, 1},
    {"kind:1 data:32", "kind data 100 < ->;before kind,data", EXACT, 24, 4},
    {"kind:2 len:32 max:32=40", "dist ,kind,0:=1 1:=2 2:=5;kind 1 == len max <= ->", EXACT, 24, 3},
    {"kind:1 x:16", "dist kind,x,0..9:/1 1000..4000:/3", EXACT, 30, 3},
    {"a:8 b:8", "a b + 100 <", EXACT, 32, 4},
    {"a:8 b:8", "a b <", EXACT, 32, 4},
    {"a:32 b:32", "a b <", EXACT, 30, 4},
    {"a:32 b:32 lo:32=100 hi:32=110", "a lo >=;a b <=;b hi <=", EXACT, 48, 4},
    {"a:-32 b:-32 c:-32 n:-32=4", "c -3 >;c b <;b a <=;a n <", EXACT, 80, 6},
    {"a:-32 b:-32", "a 0 99 in;b 0 99 in;a b + 100 <;a b <", EXACT, 32, 4},
    {"a:32 b:32", "a b <;before a,b", RETRIES, 20, 3},
    {"size:8 len:8", "size 1 16 in;size len 1 + ==", EXACT, 6, 1},
    {"a:32 b:32 c:32", "c a b * ==", EXACT, 1, 2},
    {"m:8", "m ones 3 ==", EXACT, 8, 2},
    {"m:32", "m ones 3 ==", EXACT, 16, 3},
    {"a:3 b:3 c:3 d:3 e:3 f:3 g:3 h:3", "unique", EXACT, 140, 5},
    {"a:32 b:32 c:32 d:32 n:32=5", "unique;a n <;b n <;c n <;d n <", EXACT, 90, 8},
    {"a:32 b:32 c:32 d:32", "unique", EXACT, 60, 7},
    {"x:4 used:16=0x7fe3", "x 2 !=;fresh used x @ !", EXACT, 60, 1},
    {"x:10 used:1024=0xffff", "fresh used x @ !", EXACT, 240, 1},
    {"x:32 n:32=3", "x n >;soft x 10 <;soft x 2 ==", EXACT, 44, 2},
    {"x:32 off:1=1 old:32=77", "x 100 <;off x old == ->", EXACT, 28, 1},
    {"a:16 b:16 off:1=0 old:16=7", "a b + 100 <;off a old == ->", EXACT, 84, 4},
    {"a:32 b:32", "a b * 12345 ==", NEVER, 0, 0},
    {"k:1 a:32 b:32 n:32=9", "before k,a;k a b * n < ->", NEVER, 0, 0},
};

static void add_leaves(rig *r, const char *leaves) {
  char *rest = arena_strdup(&r->logic->arena, leaves);
  for (char *leaf; (leaf = strsep(&rest, " "));) {
    const char *name = strsep(&leaf, ":");
    int width = (int)strtol(leaf, &leaf, 10);
    if (*leaf)
      rig_state(r, name, width, strtoull(leaf + 1, NULL, 0));
    else
      rig_unknown(r, name, width);
  }
}

static void add_clause(rig *r, char *text) {
  char *rest = strchr(text, ' ') ? strchr(text, ' ') + 1 : text, *fields[3];
  for (int i = 0; i < 3; i++)
    fields[i] = strsep(&rest, ",");
  if (starts_with(text, "soft") || starts_with(text, "fresh")) {
    rig_add(r, (clause){*text == 's' ? CLAUSE_SOFT : CLAUSE_FRESH,
                        .term = rig_term(r, "%s", fields[0])});
  } else if (starts_with(text, "before")) {
    rig_add(r, (clause){CLAUSE_BEFORE, .term = rig_term(r, "%s", fields[0]),
                        rig_term(r, "%s", fields[1])});
  } else if (starts_with(text, "dist")) {
    rig_dist(r, *fields[0] ? fields[0] : NULL, fields[1], fields[2]);
  } else if (starts_with(text, "unique")) {
    array_each (a, r->logic->states)
      for (const state *b = r->logic->states; b < a; b++)
        rig_hard(r, "%s %s !=", a->name, b->name);
  } else if (*text) {
    rig_hard(r, "%s", text);
  }
}

static rig *rig_of(const shape *s) {
  rig *r = rig_create((uint64_t)(s - shapes));
  add_leaves(r, s->leaves);
  char *rest = arena_strdup(&r->logic->arena, s->clauses);
  for (char *text; (text = strsep(&rest, ";"));)
    add_clause(r, text);
  return r;
}

/* Kolmogorov and Smirnov's distance between two samples, which it sorts. */
static double distance(uint64_t *a, uint64_t *b, uint32_t count) {
  qsort(a, count, sizeof *a, array_compare_64);
  qsort(b, count, sizeof *b, array_compare_64);
  double most = 0;
  for (uint32_t i = 0, k = 0; i < count && k < count;) {
    uint64_t value = a[i] < b[k] ? a[i] : b[k];
    while (i < count && a[i] == value)
      i++;
    while (k < count && b[k] == value)
      k++;
    most = fmax(most, fabs((double)i - k) / count);
  }
  return most;
}

static void compare_with_host(rig *r, const shape *s) {
  enum { DRAWS = 1000, MOST_UNKNOWNS = 8 };
  uint64_t(*samples)[2][DRAWS] = arena_alloc(&r->logic->arena, MOST_UNKNOWNS * sizeof *samples);
  letter l = rig_write(r, true, ORDER_SOLVE, NULL);
  for (uint32_t i = 0; i < 2 * DRAWS; i++) {
    for (int tries = 1; !(i % 2 ? rig_try(r) : rig_send(r, &l) == STATUS_SOLVED); tries++)
      assert_true(s->expected == RETRIES && tries < 40);
    rig_assert_hard_clauses(r);
    array_each (u, r->list.unknowns)
      samples[u - r->list.unknowns][i % 2][i / 2] = rig_value(r, u->leaf);
  }
  for (uint32_t i = 0; i < array_count(r->list.unknowns); i++)
    if (distance(samples[i][0], samples[i][1], DRAWS) > 0.11)
      fail_msg("%s: unknown %u is spread otherwise than on the host", s->clauses, i);
}

static void test_shapes(void **fixture) {
  (void)fixture;
  static const char *const words[] = {"exact", "retries", "never"};
  int misfits = 0;
  for (const shape *s = shapes; s < shapes + COUNT(shapes); s++) {
    rig *r = rig_of(s);
    double start = clock_seconds();
    rig_build_draw(r);
    double seconds = clock_seconds() - start;
    draw_size size = rig_measure(r);
    expectation got = r->outcome.is_exact                              ? EXACT
                      : netlist_is_zero(r->logic, r->outcome.succeeds) ? NEVER
                                                                       : RETRIES;
    bool fits = got == s->expected && size.nodes <= s->most_nodes &&
                size.randoms + size.reads <= s->most_words;
    misfits += !fits;
    print_message("%c %-7s %3u nodes %2u random %2u reads %5u words %5.1f ms  %s: %s\n",
                  fits ? ' ' : '!', words[got], size.nodes, size.randoms, size.reads,
                  size.table_words, 1e3 * seconds, s->leaves, s->clauses);
    if (got != NEVER && got == s->expected)
      compare_with_host(r, s);
    rig_destroy(r);
  }
  assert_int_equal(misfits, 0);
}

/* The second has other state, and must take other random bits. */
static void test_memo(void **fixture) {
  (void)fixture;
  rig *r = rig_create(1);
  r->source.memo = draw_memo_create();
  node_id x = rig_unknown(r, "x", 32), firsts[2];
  for (uint32_t i = 0; i < 2; i++) {
    rig_state(r, "low", 32, 1000 * i);
    rig_state(r, "high", 32, 1000 * i + 999);
    array_clear(r->list.clauses);
    rig_hard(r, "x low high in");
    rig_build_draw(r);
    firsts[i] = r->drawn[0];
  }
  assert_int_equal(arrlenu(r->randoms), 4);
  assert_true(rig_try(r));
  assert_in_range(rig_value(r, x), 1000, 1999);
  assert_in_range(rig_value(r, firsts[0]), 0, 999);
  draw_memo_destroy(r->source.memo);
  rig_destroy(r);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_shapes), cmocka_unit_test(test_memo)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
