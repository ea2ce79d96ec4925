#include "sim/solve/device/odds.h"

#include <math.h>
#include <stdlib.h>

#include "sim/netlist/known.h"

/* Repeating outcomes saves a read, and may make a table so much longer than aliases would. */
enum { SMALL_TABLE = 256, REPEAT_FACTOR = 2 };

static const odds *row_end(const odds *list, const odds *first) {
  const odds *end = first;
  while (end < list + arrlenu(list) && end->row == first->row)
    end++;
  return end;
}

/* ---- Repeating each outcome as often as it is likely ---- */

static bool is_whole(double x) {
  return x > 0.5 && fabs(x - round(x)) < 1e-9;
}

/* The least number that makes each probability whole, or 0 if that is above `most`. */
static uint32_t common_denominator(const odds *list, uint32_t most) {
  uint32_t common = 1;
  array_each (o, list) {
    uint32_t multiple = common;
    while (multiple <= most && !is_whole(o->probability * multiple))
      multiple += common;
    if (multiple > most)
      return 0;
    common = multiple;
  }
  return common;
}

static node_id pick_repeated(sketch *s, const odds *list, node_id row, uint32_t length,
                             uint32_t **outcomes) {
  netlist *n = s->logic;
  array_each (o, list)
    for (long i = lround(o->probability * length); i > 0; i--)
      arrput(*outcomes, (uint32_t)(o - list));
  node_id count = netlist_add_const(n, 32, length);
  return netlist_add_binary(n, OP_ADD, netlist_add_binary(n, OP_MUL, row, count),
                            sketch_toss_below(s, count, 31));
}

/* ---- Walker's alias method: a slot at random, and then one of the slot's two outcomes ---- */

/* Outcome i starts in slot i. A slot that has too little is filled up from one that has too much.
 */
static void fill_slots(const odds *list, const odds *first, uint32_t slots, uint32_t bits,
                       uint32_t **thresholds, uint32_t **outcomes) {
  uint32_t count = (uint32_t)(row_end(list, first) - first), base = (uint32_t)(first - list);
  uint32_t *own = arraddnptr(*thresholds, slots), *pairs = arraddnptr(*outcomes, slots + slots);
  double *masses = memory_checked(calloc(slots, sizeof *masses));
  uint32_t *lacking = NULL, *ample = NULL;
  for (uint32_t i = 0; i < slots; i++) {
    masses[i] = i < count ? first[i].probability * slots : 0;
    own[i] = 0;
    pairs[2 * i] = pairs[2 * i + 1] = base + (i < count ? i : 0);
    if (masses[i] < 1)
      arrput(lacking, i);
    else
      arrput(ample, i);
  }
  while (arrlenu(lacking) && arrlenu(ample)) {
    uint32_t slot = arrpop(lacking), giver = arrlast(ample);
    double threshold = fmax(round(ldexp(masses[slot], (int)bits)), slot < count);
    own[slot] = (uint32_t)fmin(threshold, (double)low_mask(bits));
    pairs[2 * slot] = base + giver;
    masses[giver] -= 1 - masses[slot];
    if (masses[giver] < 1)
      arrput(lacking, arrpop(ample));
  }
  arrfree(lacking);
  arrfree(ample);
  free(masses);
}

static node_id pick_aliased(sketch *s, const odds *list, node_id row, uint32_t slot_bits,
                            uint32_t **outcomes) {
  netlist *n = s->logic;
  double least = 1;
  array_each (o, list)
    least = fmin(least, fmax(ldexp(o->probability, (int)slot_bits), 0x1p-32));
  uint32_t bits = min_u32(SPARE_BITS + (uint32_t)-ilogb(least), 32), *thresholds = NULL;
  for (const odds *first = list; first < list + arrlenu(list); first = row_end(list, first))
    fill_slots(list, first, 1U << slot_bits, bits, &thresholds, outcomes);
  node_id slot = netlist_add_concat(n, netlist_add_slice(n, row, 0, 31 - slot_bits),
                                    sketch_toss(s, slot_bits));
  node_id is_own = netlist_add_binary(n, OP_LTU, sketch_toss(s, bits),
                                      sketch_look_up(s, thresholds, bits, slot));
  return netlist_add_concat(n, slot, is_own);
}

node_id odds_pick(sketch *s, const odds *list, node_id row, uint32_t **outcomes) {
  uint32_t longest = 1, rows = arrlast(list).row + 1;
  for (const odds *first = list; first < list + arrlenu(list); first = row_end(list, first))
    longest = max_u32(longest, (uint32_t)(row_end(list, first) - first));
  uint32_t slot_bits = bit_length(longest - 1);
  uint32_t length =
      common_denominator(list, max_u32(SMALL_TABLE / rows, REPEAT_FACTOR * 2U << slot_bits));
  row = netlist_add_resize(s->logic, row, 32, false);
  return length ? pick_repeated(s, list, row, length, outcomes)
                : pick_aliased(s, list, row, slot_bits, outcomes);
}
