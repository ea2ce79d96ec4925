/* The text of effects. */
#include <string.h>

#include "sim/netlist/format.h"
#include "tests/netlist/support.h"

static const char *text_of(netlist *n, uint32_t index) {
  const effect *e = &n->effects[index];
  assert_int_equal(format_argument_count(e->format), e->argument_count);
  uint32_t *limbs = NULL;
  for (uint32_t i = 0; i < e->argument_count; i++)
    for (uint32_t limb = 0; limb < limb_count(netlist_width(n, e->arguments[i].value)); limb++)
      arrput(limbs, netlist_constant(n, e->arguments[i].value)[limb]);
  char *text = NULL;
  format_effect(&text, n, e, limbs);
  const char *copy = arena_copy(&n->arena, text, arrlenu(text));
  arrfree(text);
  arrfree(limbs);
  return copy;
}

/* Every conversion of the format takes the same argument. */
static const char *formatted(netlist *n, const char *format, effect_argument argument) {
  effect e = {.format = format, .time_unit = -9, .argument_count = format_argument_count(format)};
  e.arguments = arena_new(&n->arena, effect_argument, e.argument_count);
  for (uint32_t i = 0; i < e.argument_count; i++)
    e.arguments[i] = argument;
  arrput(n->effects, e);
  return text_of(n, array_count(n->effects) - 1);
}

#define check(format, text, ...)                                                                   \
  assert_string_equal(formatted(n, format, (effect_argument){.value = __VA_ARGS__}), text)

static node_id real(netlist *n, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return netlist_add_const(n, 64, bits);
}

static void decimals(void **fixture) {
  netlist *n = *fixture;
  check("[%d|%0d|%6d|%06d|%2d|%D]", "[ 519|519|   519|000519|519| 519]",
        netlist_add_const(n, 10, 519));
  check("[%d|%0d|%7d]", "[-2048|-2048|  -2048]", netlist_add_const(n, 12, 2048), .is_signed = true);
  check("[%d]", "[-1]", netlist_add_ones(n, 1), .is_signed = true);
  check("[%d]", "[          5]", netlist_add_const(n, 32, 5), .is_signed = true);
  check("[%d]", "[1267650600228229401496703205375]", netlist_add_ones(n, 100));
  check("[%d]", "[                             -1]", netlist_add_ones(n, 100), .is_signed = true);
  check("[%4d|%-4d|%4d]", "[   7|7   |   7]", netlist_add_const(n, 8, 7));
}

static void negative_numbers(void **fixture) {
  netlist *n = *fixture;
  check("[%05d|%-05d|%5d|%02d|%03d|%0d]", "[-0004|-4   |   -4|-4|-04|-4]",
        netlist_add_const(n, 8, 252), .is_signed = true);
  check("[%0d|%05d]", "[-3|-0003]", real(n, -2.5), .is_real = true);
}

static void exact_conversions(void **fixture) {
  netlist *n = *fixture;
  check("% '0=#_8h|% 5H|% '*-#7o|% '05d|% =5d|% '%6b", "-0x0_001f|  -1F|-0o37**|00-31|-  31|-11111",
        netlist_add_const(n, 8, 225), .is_signed = true);
  check("% +_d|% !d|% '0=_8d|% '0_8d|% h", "+1_234| 1234|0_001_234|0001_234|4d2",
        netlist_add_const(n, 32, 1234));
  check("% '.-4s|% '.4s", "ab..|..ab", add_text(n, "ab"), .is_string = true);
}

static void radixes(void **fixture) {
  netlist *n = *fixture;
  check("%h %0x %7H %2h %o %0o", "00a07 a07 0000a07 a07 0005007 5007",
        netlist_add_const(n, 19, 0xa07));
  check("%b %0b %4b %-4b|", "0000101 101 0101 101 |", netlist_add_const(n, 7, 5));
  check("%h %0h %0b", "00 0 0", netlist_add_const(n, 5, 0));
  check("%h %o", "1ffffffffffffffff 3777777777777777777777", netlist_add_ones(n, 65),
        .is_signed = true);
  check("%p %0p %v100%%", "2 'h2 St1 St0 100%", netlist_add_const(n, 2, 2));
  check("%u", "cba", add_text(n, "abc"));
}

static void characters(void **fixture) {
  netlist *n = *fixture;
  node_id padded = netlist_add_resize(n, add_text(n, "ab"), 36, false);
  check("[%s|%0s|%7s|%c]", "[   ab|ab|     ab|b]", padded);
  check("[%s|%4s|%d|%p|%x|%-4s]", "[ab|  ab|ab|\"ab\"|6162|ab  ]", padded, .is_string = true);
  check("[%s|%0s]", "[|]", add_text(n, ""), .is_string = true);
}

static void reals(void **fixture) {
  netlist *n = *fixture;
  check("%f %e %g %.2f %8.3f %08.1f %0d %-6.1f|",
        "2.500000 2.500000e+00 2.5 2.50    2.500 000002.5 3 2.5   |", real(n, 2.5),
        .is_real = true);
  check("%f", "-3.000000", netlist_add_const(n, 8, 253), .is_signed = true);
  check("%g", "253", netlist_add_const(n, 8, 253));
}

static void times(void **fixture) {
  netlist *n = *fixture;
  check("[%t|%0t|%8t]", "[               15000|15000|   15000]", netlist_add_const(n, 64, 15));
  check("%0t", "1250", real(n, 1.25), .is_real = true);
  uint32_t index = add_effect(
      n, REGION_NBA, EFFECT_PRINT, NO_NODE, "%@[%t|%0t]", netlist_add_const(n, 32, (uint32_t)-9),
      netlist_add_const(n, 32, 2), add_text(n, " ns"), netlist_add_const(n, 32, 10),
      netlist_add_const(n, 64, 12059), netlist_add_const(n, 64, 0), NO_NODE);
  n->effects[index].arguments[0].is_signed = true;
  assert_string_equal(text_of(n, index), "[  12.05 ns|0.00 ns]");
}

static void unknown_conversions_are_found(void **fixture) {
  (void)fixture;
  static const char *const formats[] = {"%",    "50%\n",         "%m",     "%n",
                                        "%5-d", "%99999999999d", "%1.2.3f"};
  for (uint32_t i = 0; i < COUNT(formats); i++)
    assert_int_equal(format_argument_count(formats[i]), NO_INDEX);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      NETLIST_TEST(decimals),
      NETLIST_TEST(negative_numbers),
      NETLIST_TEST(exact_conversions),
      NETLIST_TEST(radixes),
      NETLIST_TEST(characters),
      NETLIST_TEST(reals),
      NETLIST_TEST(times),
      NETLIST_TEST(unknown_conversions_are_found),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
