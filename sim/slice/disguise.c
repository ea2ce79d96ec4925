/* Finds how a pattern of up to three leaves can pass for another, by trying all the leaves that it
 * may get. */
#include "sim/slice/pattern.h"

enum { CHOICES = DISGUISE_LEAF + 3 };

/* Of the pattern's result, given those of its leaves. */
static uint8_t truth_table(const pattern *p, const uint8_t *leaves) {
  static const uint8_t tables[CHOICES] = {0, 0xff, LUT_A, LUT_B, LUT_C};
  uint8_t registers[MOST_LEAVES] = {0};
  for (uint32_t i = 0; i < p->leaves; i++)
    registers[i] = tables[leaves[i]];
  return pattern_apply(p, registers);
}

/* For each truth table, keeps the choice with the most constants, which conflict with no bank. */
static void try_leaves(const pattern *host, disguise *by_table) {
  uint8_t fewest[256];
  memset(fewest, UINT8_MAX, sizeof fewest);
  for (disguise d = {.exists = true};;) {
    uint8_t table = truth_table(host, d.leaves), loads = 0;
    for (uint32_t i = 0; i < host->leaves; i++)
      loads += d.leaves[i] >= DISGUISE_LEAF;
    by_table[table] = loads < fewest[table] ? d : by_table[table];
    fewest[table] = loads < fewest[table] ? loads : fewest[table];
    uint32_t next = 0;
    for (; next < host->leaves && ++d.leaves[next] == CHOICES; next++)
      d.leaves[next] = 0;
    if (next == host->leaves)
      return;
  }
}

disguise *pattern_find_disguises(const pattern *patterns) {
  static const uint8_t own[MOST_LEAVES] = {DISGUISE_LEAF, DISGUISE_LEAF + 1, DISGUISE_LEAF + 2};
  uint32_t count = array_count(patterns);
  disguise *all = NULL;
  for (uint32_t host = 0; host < count; host++) {
    disguise by_table[256] = {0};
    try_leaves(&patterns[host], by_table);
    for (uint32_t guest = 0; guest < count; guest++) {
      const pattern *p = &patterns[guest];
      disguise d = guest != host && p->leaves <= 3 ? by_table[truth_table(p, own)] : (disguise){0};
      for (uint32_t i = 0; i < MOST_LEAVES; i++) /* one that it lacks makes no difference */
        d.leaves[i] = d.leaves[i] < DISGUISE_LEAF + p->leaves ? d.leaves[i] : LITERAL_ZERO;
      arrput(all, d);
    }
  }
  return all;
}
