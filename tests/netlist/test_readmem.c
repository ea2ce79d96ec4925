/* Images, and the data files that fill them. */
#include <string.h>

#include "sim/interp/readmem.h"
#include "sim/netlist/print.h"
#include "tests/netlist/support.h"

/* The words of memory 0 in hex, or the error. */
static const char *loaded(netlist *n, readmem_source source) {
  source.name = "data.hex";
  source.size = strlen(source.text);
  image *im = image_create(n);
  taro_error error;
  char *text = arena_alloc(&n->arena, sizeof error.message);
  FILE *stream = fmemopen(text, sizeof error.message, "w");
  bool ok = readmem_load(im, n, 0, &source, &error);
  fputs(ok ? "" : error.message, stream);
  for (uint64_t address = 0; ok && address < n->memories[0].depth; address++) {
    fputs(address ? " " : "", stream);
    netlist_print_limbs(image_word(im, 0, address), n->memories[0].width, stream);
  }
  fclose(stream);
  image_destroy(im);
  return text;
}

#define check(words, ...)                                                                          \
  assert_string_equal(loaded(n, (readmem_source){.text = __VA_ARGS__}), words)
#define RANGE(from, to) .has_first = true, .first = (from), .has_last = true, .last = (to)

static void spellings(void **fixture) {
  netlist *n = *fixture;
  add_memory(n, "mem", 12, 4);
  check("0 0 0 0", "");
  check("1 abc 0 0", "1 AbC");
  check("1 2 3 4", "\xef\xbb\xbf"
                   "1\r\n2\t\f3\r4\r\n\r\n");
  check("1 2 3 0", "// 9\n1 /* 9\n9 */2# 9\r3// 9");
  check("123 100 fff 5", "1_2_3 1xZ ffff 0000_0000_0005");
  check("7 0 8 9", "@2 8 9 @0_0 7");
  check("5 2 0 0", "1_01 1x", .binary = true);
}

static void wide_words(void **fixture) {
  netlist *n = *fixture;
  add_memory(n, "mem", 70, 2);
  check("3f0123456789abcdef 1", "ff01234567_89abcdef 1");
}

static void ranges(void **fixture) {
  netlist *n = *fixture;
  add_memory(n, "mem", 8, 4);
  n->memories[0].base = 16;
  check("1 0 2 0", "1 @12 2");
  check("0 0 1 2", "1 2", .has_first = true, .first = 18);
  check("0 1 2 0", "1 2 3", RANGE(17, 18));
  check("3 2 1 0", "1 2 3", RANGE(18, 16));
  check("1 2 0 0", "1 2", RANGE(16, 20));
  check("data.hex:1: more words than mem[16:19] holds", "1 2 3 4 5", RANGE(16, 20));
  check("data.hex:1: address @10 is outside mem[17:18]", "@10 1", RANGE(17, 18));
  check("data.hex: the first index, 3, is outside mem[16:19]", "1", RANGE(3, 18));
}

static void faults_name_their_line(void **fixture) {
  netlist *n = *fixture;
  add_memory(n, "mem", 8, 2);
  check("data.hex:3: more words than mem[0:1] holds", "1\r\n2\r\n3");
  check("data.hex:3: ',' is not a digit, an @address or a comment", "/*\n*/\n1,2");
  check("data.hex:2: address @2 is outside mem[0:1]", "\n@2");
  check("data.hex:1: no hex address follows '@'", "@ 1");
  check("data.hex:1: an address cannot hold 'x': write plain hex digits after '@'", "@0x1");
  check("data.hex:1: the address has more than 64 bits", "@10000000000000000");
  check("data.hex:2: this comment never ends", "1\n/*/");
  check("data.hex:1: '2' is not a binary digit, and $readmemb reads this file", "12",
        .binary = true);
}

static void list_stretch(uint64_t address, uint64_t words, const uint32_t *limbs, void *context) {
  for (uint64_t i = 0; i < words; i++)
    if (limbs[i])
      arrput(*(uint64_t **)context, address + i);
}

static void a_vast_memory_is_sparse_and_copies_are_apart(void **fixture) {
  netlist *n = *fixture;
  add_memory(n, "mem", 32, UINT64_MAX);
  const uint64_t addresses[] = {5, UINT64_C(1) << 40, UINT64_MAX - 1};
  image *im = image_create(n);
  for (uint32_t i = COUNT(addresses); i-- > 0;)
    *image_word(im, 0, addresses[i]) = i + 1;
  image *copy = image_copy(im);
  *image_word(copy, 0, 5) = 9;
  assert_int_equal(*image_peek(im, 0, 5), 1);
  assert_null(image_peek(im, 0, 1 << 20));
  image_destroy(im);
  assert_int_equal(*image_peek(copy, 0, 5), 9);
  uint64_t *found = NULL;
  image_visit(copy, 0, list_stretch, &found);
  assert_int_equal(arrlenu(found), COUNT(addresses));
  assert_memory_equal(found, addresses, sizeof addresses);
  arrfree(found);
  image_destroy(copy);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      NETLIST_TEST(spellings),
      NETLIST_TEST(wide_words),
      NETLIST_TEST(ranges),
      NETLIST_TEST(faults_name_their_line),
      NETLIST_TEST(a_vast_memory_is_sparse_and_copies_are_apart),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
