/* Whether the files that a merge is given add up to one whole run. */
#ifndef TARO_REGRESS_REPORT_SHARDS_H
#define TARO_REGRESS_REPORT_SHARDS_H

#include "sim/base/arena.h"
#include "sim/base/json.h"

typedef struct {
  const char *path, *run_hash;
  const char *cut; /* may be NULL */
  uint64_t shard, shards;
} shard_label;

/* From the member "shard": [I, N]. */
bool shards_read(const cJSON *root, uint64_t *shard, uint64_t *shards);

/* Both take an stb_ds array, by rising shard. The first refuses shards that overlap or are of
 * different runs. The second names those that are missing or cut, or gives NULL. */
bool shards_check(const shard_label *labels, taro_error *error);
const char *shards_describe_gaps(arena *a, const shard_label *labels);

#endif
