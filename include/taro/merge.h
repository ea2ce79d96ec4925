/* Merging the reports of a run's shards. */
#ifndef TARO_MERGE_H
#define TARO_MERGE_H

#include "taro/sim.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct taro_merged taro_merged;

typedef struct {
  const char *const *paths; /* of results.json files */
  size_t count;
  const char *results, *junit, *coverage; /* to write; any may be NULL */
  bool allow_limit;                       /* no lane fails by reaching its limit */
  const char *html;                       /* to write, or NULL */
} taro_merge_request;

typedef struct {
  uint64_t lanes, verdicts[3], failed; /* as in taro_summary */
  const char *gaps;                    /* names the shards that are missing or cut; or NULL */
  const taro_cause *causes;
  size_t cause_count;
  taro_coverage coverage[TARO_COVER_KINDS];
  const taro_test_summary *tests;
  size_t test_count;
} taro_merge_summary;

/* Shards that overlap, come from different designs or runs, or have lost their coverage, are an
 * error. Missing ones are not: the reports then say that they are incomplete. */
taro_merged *taro_merge(const taro_merge_request *request, taro_error *error);
const taro_merge_summary *taro_merged_summary(const taro_merged *merged);
void taro_merged_destroy(taro_merged *merged);

#ifdef __cplusplus
}
#endif

#endif
