/* A report: what results.json and JUnit XML say of a run, or of several that are merged. */
#ifndef TARO_REGRESS_REPORT_H
#define TARO_REGRESS_REPORT_H

#include "sim/base/arena.h"
#include "sim/base/error.h"
#include "taro/sim.h"

typedef struct report {
  const char *top, *design_hash;
  const char *run_hash; /* of all that decides the lanes and their results, whatever the shard */
  const char *backend;
  const char *form; /* NULL on the interpreter, and in a merged report */
  uint64_t shard, shards;
  const char **tests;   /* of all shards, in order: an stb_ds array, or NULL for one shard */
  const char *cut;      /* why some lanes have no result, or NULL */
  const char *coverage; /* the path of its coverage file, or NULL */
  double compile_seconds, simulate_seconds, rate;
  const char *more_seconds, *more_members; /* JSON, with its leading comma; either may be NULL */
  const taro_port *outputs;
  const taro_cause *causes; /* an stb_ds array */
  bool has_tails;           /* its failed lanes keep the end of their text */
  uint64_t planned;
  uint64_t count; /* of lanes to ask for; those that have not ended are left out */
  taro_lane (*lane)(const void *source, uint64_t index);
  const void *source;
} report;

/* Each replaces an older file only once it is whole. A NULL path writes nothing. */
bool report_write_json(const report *r, const char *path, taro_error *error);
bool report_write_junit(const report *r, const char *path, taro_error *error);

/* All of it but `causes` lies in the arena, where `tests` ends with NULL instead. A file that
 * only lists lanes, by "test" and "seed", will do unless it must be `whole`. */
bool report_read(arena *a, const char *path, bool whole, report *r, taro_error *error);

/* Serves an array of lanes as a source. */
taro_lane report_listed_lane(const void *lanes, uint64_t index);

#endif
