#include "sim/regress/seed_agreement.h"

#include <inttypes.h>

#include "sim/base/template.h"

static bool draws(const netlist *n) {
  array_each (x, n->nodes)
    if (x->op == OP_SEED)
      return true;
  return false;
}

static bool stimulus_follows_seed(const regression *r, const test *t) {
  const drive *drives = bound_drives(r->bound, t);
  bool follows = r->settings->testbench != NULL;
  for (uint32_t i = 0; i < array_count(r->bound->netlist->inputs); i++)
    follows |= drives[i].kind == DRIVE_RANDOM || drives[i].kind == DRIVE_SEED;
  array_each (plusarg, t->plusargs)
    follows |= template_uses(*plusarg, 's');
  array_each (argument, t->arguments)
    follows |= template_uses(*argument, 's');
  return follows;
}

/* Returns how many lanes differ from the first, and gives the seed of one. */
static uint64_t count_dissent(const taro_results *results, const lane_span *span, uint64_t *seed) {
  const lane_result *lanes = results->lanes + span->first;
  uint64_t count = 0;
  for (uint64_t i = 1; lanes->ended && i < span->count; i++)
    if (lanes[i].ended && lanes[i].signature != lanes->signature && count++ == 0)
      *seed = span_seed(span, span->first + i);
  return count;
}

void seed_agreement_note(const regression *r) {
  const taro_results *results = r->results;
  enum { TESTS_NAMED = 5 };
  uint64_t compared = 0;
  uint64_t disagreeing = 0;
  if (r->bound->init != INIT_RANDOM || results->summary.lanes < 2)
    return;
  bool all_differ = draws(r->bound->design->netlist);
  array_each (span, results->spans) {
    uint64_t seed = 0;
    if (all_differ || span->count < 2 || stimulus_follows_seed(r, span->test))
      continue;
    compared++;
    uint64_t count = count_dissent(results, span, &seed);
    if (count && disagreeing++ < TESTS_NAMED)
      notes_add(r->notes,
                "--init random: seeds DISAGREE in test %s, so something is used before it is "
                "reset: %" PRIu64 " of %" PRIu64 " differ from seed %" PRIu64
                ", first seed %" PRIu64,
                span->test->name, count, span->count, span_seed(span, span->first), seed);
  }
  if (!compared)
    notes_add(r->notes, "--init random: seeds are not compared, since %s",
              all_differ ? "the design has a $random or $urandom"
                         : "no two have the same stimulus");
  else if (!disagreeing)
    notes_add(r->notes, "--init random: all seeds with the same stimulus agree");
}
