#include "sim/regress/report/shards.h"

#include <inttypes.h>

#include "sim/base/array.h"

enum { SHARDS_NAMED = 40 };

bool shards_read(const cJSON *root, uint64_t *shard, uint64_t *shards) {
  const cJSON *pair = json_get(root, "shard");
  return json_as_count(cJSON_GetArrayItem(pair, 0), shard) &&
         json_as_count(cJSON_GetArrayItem(pair, 1), shards) && *shard < *shards;
}

bool shards_check(const shard_label *labels, taro_error *error) {
  for (size_t i = 1; i < arrlenu(labels); i++) {
    const shard_label *a = &labels[i - 1];
    const shard_label *b = &labels[i];
    if (strcmp(a->run_hash, b->run_hash) != 0)
      return error_set(
          error, TARO_BAD_INPUT,
          "%s is from another run than %s: their tests, programs, options or C code differ",
          b->path, a->path);
    if (a->shards != b->shards || a->shard == b->shard)
      return error_set(error, TARO_BAD_INPUT,
                       "%s (shard %" PRIu64 "/%" PRIu64 ") overlaps %s (shard %" PRIu64 "/%" PRIu64
                       ")",
                       b->path, b->shard, b->shards, a->path, a->shard, a->shards);
  }
  return true;
}

static const char *name_shard(arena *a, const char *list, uint64_t shard, uint64_t count) {
  if (count > SHARDS_NAMED)
    return count > SHARDS_NAMED + 1 ? list : arena_printf(a, "%s, ...", list);
  return arena_printf(a, "%s%s%" PRIu64, list, count > 1 ? ", " : "", shard);
}

const char *shards_describe_gaps(arena *a, const shard_label *labels) {
  uint64_t shards = labels->shards;
  const char *missing = "";
  const char *cut = "";
  uint64_t missing_count = 0;
  uint64_t cut_count = 0;
  uint64_t next = 0;
  for (size_t i = 0; i <= arrlenu(labels); i++) {
    const shard_label *r = i < arrlenu(labels) ? &labels[i] : NULL;
    for (; next < (r ? r->shard : shards) && missing_count <= SHARDS_NAMED; next++)
      missing = name_shard(a, missing, next, ++missing_count);
    next = r ? r->shard + 1 : shards;
    if (r && r->cut)
      cut = name_shard(a, cut, r->shard, ++cut_count);
  }
  if (!*missing && !*cut)
    return NULL;
  return arena_printf(a, "of %" PRIu64 " shards%s%s%s%s", shards, *missing ? ", missing: " : "",
                      missing,
                      !*cut      ? ""
                      : *missing ? "; cut short: "
                                 : ", cut short: ",
                      cut);
}
