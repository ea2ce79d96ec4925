/* A sample is the first places of a random permutation, so a larger one contains a smaller. */
#include <inttypes.h>
#include <stdlib.h>

#include "sim/campaign/campaign.h"
#include "sim/engine/signature.h"
#include "sim/netlist/known.h"

/* A Feistel network permutes the numbers of twice `half` bits. Going round again until the outcome
 * is in range makes that a permutation of the population. */
static uint64_t permute(uint64_t number, uint64_t population, uint64_t seed) {
  enum { ROUNDS = 8 };
  uint32_t half = (bit_length(population) + 1) / 2;
  do {
    uint64_t high = number >> half, low = number & low_mask(half);
    for (uint64_t round = 0, key = signature_stir(seed); round < ROUNDS; round++) {
      uint64_t mixed = high ^ (signature_stir(low ^ (key + (round << 32))) & low_mask(half));
      high = low;
      low = mixed;
    }
    number = high << half | low;
  } while (number >= population);
  return number;
}

bool sample_draw(campaign *c, uint64_t **numbers, taro_error *error) {
  taro_findings *f = c->findings;
  bool is_whole = !c->settings.sample || c->settings.sample >= f->population;
  f->sampled = is_whole ? f->population : c->settings.sample;
  f->planned = (f->sampled + f->shards - 1 - f->shard) / f->shards;
  if (f->planned > MOST_TRIALS || (!is_whole && f->sampled > 4 * (uint64_t)MOST_TRIALS))
    return error_set(error, TARO_BAD_INPUT,
                     "there are %" PRIu64 " faults, and one run takes at most %d: give --sample N, "
                     "or narrow --sites or --at",
                     f->sampled, MOST_TRIALS);
  uint64_t *all = NULL;
  for (uint64_t i = 0; !is_whole && i < f->sampled; i++)
    arrput(all, permute(i, f->population, c->settings.seed));
  if (all)
    qsort(all, arrlenu(all), sizeof *all, array_compare_64);
  for (uint64_t position = f->shard; position < f->sampled; position += f->shards)
    arrput(*numbers, all ? all[position] : position);
  arrfree(all);
  return true;
}
