/* A printer gives the text of format_effect, for random formats and values. */
#include <inttypes.h>
#include <string.h>

#include "sim/netlist/format.h"
#include "sim/text/printer.h"
#include "tests/netlist/dice.h"
#include "tests/netlist/support.h"

enum { MOST_CONVERSIONS = 5, MOST_LIMBS = 10 };

typedef struct {
  netlist *netlist;
  dice dice;
  effect effect;
  uint32_t *limbs; /* an stb_ds array */
} sample;

static void add_argument(sample *s, effect_argument a, uint32_t width, const uint32_t *limbs) {
  a.value = netlist_add_const(s->netlist, width, 0);
  s->effect.arguments[s->effect.argument_count++] = a;
  memcpy(arraddnptr(s->limbs, limb_count(width)), limbs, limb_count(width) * sizeof *limbs);
}

/* Values around a power of ten are where the count of digits changes. */
static void add_random_argument(sample *s) {
  static const uint32_t widths[] = {1, 3, 4, 8, 9, 16, 31, 32, 32, 33, 63, 64, 64, 65, 96, 300};
  dice *d = &s->dice;
  uint32_t width = dice_pick(d, widths), limbs[MOST_LIMBS] = {0};
  dice_value(d, limbs, width);
  if (width == 64 && dice_one_in(d, 2)) {
    uint64_t power = 1;
    for (uint32_t i = dice_below(d, 20); i > 0; i--)
      power *= 10;
    memcpy(limbs, &(uint64_t){power - dice_below(d, 2)}, sizeof power);
  }
  effect_argument a = {.is_signed = dice_one_in(d, 2), .is_string = dice_one_in(d, 6)};
  a.is_real = width == 64 && !a.is_string && dice_one_in(d, 8);
  add_argument(s, a, width, limbs);
}

static void add_time_format(sample *s) {
  dice *d = &s->dice;
  effect_argument integer = {.is_signed = !dice_one_in(d, 20)};
  add_argument(s, integer, 32, &(uint32_t){3 - dice_below(d, 20)});
  add_argument(s, integer, 32, &(uint32_t){dice_below(d, dice_one_in(d, 4) ? 24 : 5) - 1});
  add_argument(s, (effect_argument){.is_string = true}, 40,
               (uint32_t[]){0x206e73, dice_below(d, 99)});
  add_argument(s, integer, 32, &(uint32_t){dice_below(d, 80) - 1});
}

static void make_sample(sample *s) {
  static const char *const literals[] = {
      "", " ", "%%", "\n", "0123456789abcdef", "a text of more than thirty-two characters: "};
  static const char *const flags[] = {"", "", "", "0", "0", "-", "-0", " ", " '*-"};
  static const char *const widths[] = {"", "", "", "1", "2", "8", "9", "16", "40", "200", "7.2"};
  dice *d = &s->dice;
  arena *a = &s->netlist->arena;
  s->effect = (effect){
      .format = "",
      .arguments = arena_new(a, effect_argument, MOST_CONVERSIONS * (TIME_FORMAT_ARGUMENTS + 1)),
      .time_unit = -(int)dice_below(d, 16)};
  array_clear(s->limbs);
  for (uint32_t i = dice_below(d, MOST_CONVERSIONS + 1); i > 0; i--) {
    bool formats_time = dice_one_in(d, 4);
    if (formats_time)
      add_time_format(s);
    add_random_argument(s);
    s->effect.format = arena_printf(
        a, "%s%s%s%%%s%s%c", s->effect.format, dice_pick(d, literals), formats_time ? "%@" : "",
        dice_pick(d, flags), dice_pick(d, widths), "bbcddddDhhhHxosstttuvzpg"[dice_below(d, 24)]);
  }
  s->effect.format = arena_printf(a, "%s%s", s->effect.format, dice_pick(d, literals));
}

/* Returns the limbs that the printer is then to print. */
static uint32_t *divide_first(sample *s, printer *p, arena *a) {
  uint32_t *limbs = arena_copy(a, s->limbs, arrlenu(s->limbs) * sizeof *limbs);
  uint64_t divisor = dice_below(&s->dice, 2000), value = 0;
  if (!dice_one_in(&s->dice, 2) || !printer_divide(p, 0, divisor))
    return limbs;
  size_t size = limb_count(netlist_width(s->netlist, s->effect.arguments->value)) * sizeof *limbs;
  memcpy(&value, limbs, size);
  return memcpy(limbs, &(uint64_t){value / divisor}, size);
}

static void random_formats_agree(void **fixture) {
  seed_range seeds = dice_seeds(100000);
  sample s = {.netlist = *fixture};
  s.netlist->time_precision = -12;
  for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; seed++) {
    s.dice = (dice){.seed = seed};
    make_sample(&s);
    arena scratch = {0};
    printer p = printer_make(&scratch, s.netlist, &s.effect);
    uint32_t *divided = divide_first(&s, &p, &scratch);
    char *want = NULL, *got = NULL;
    for (int i = 0; i < 2; i++) {
      format_effect(&want, s.netlist, &s.effect, divided);
      printer_append(&p, &got, s.limbs);
    }
    if (arrlenu(want) != arrlenu(got) || (arrlenu(want) && memcmp(want, got, arrlenu(want)) != 0))
      fail_msg("seed %" PRIu64 ": \"%s\" gave \"%.*s\", not \"%.*s\"", seed, s.effect.format,
               (int)arrlenu(got), got, (int)arrlenu(want), want);
    arrfree(want);
    arrfree(got);
    arena_free(&scratch);
  }
  arrfree(s.limbs);
}

int main(void) {
  const struct CMUnitTest tests[] = {NETLIST_TEST(random_formats_agree)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
