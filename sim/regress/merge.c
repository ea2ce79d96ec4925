/* Merges the reports of a run's shards. */
#include "taro/merge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/array.h"
#include "sim/regress/causes.h"
#include "sim/regress/cover_file.h"
#include "sim/regress/report.h"

enum { SHARDS_NAMED = 40 };

typedef struct {
  report report;
  const char *path;
  uint64_t taken; /* of its lanes */
} part;

struct taro_merged {
  taro_merge_summary summary;
  arena arena;
  part *parts; /* stb_ds, by shard */
  taro_lane *lanes;
  cause_set causes;
  taro_cause *listed;
};

static int compare_parts(const void *left, const void *right) {
  const report *a = &((const part *)left)->report;
  const report *b = &((const part *)right)->report;
  return (a->shard > b->shard) - (a->shard < b->shard);
}

static bool check_pair(const part *first, const part *second, taro_error *error) {
  const report *a = &first->report;
  const report *b = &second->report;
  if (strcmp(a->design_hash, b->design_hash) != 0)
    return error_set(error, TARO_BAD_INPUT, "%s is from another design than %s", second->path,
                     first->path);
  if (strcmp(a->run_hash, b->run_hash) != 0)
    return error_set(error, TARO_BAD_INPUT,
                     "%s is from another run than %s: their tests, programs or options differ",
                     second->path, first->path);
  if (a->shards != b->shards || a->shard == b->shard)
    return error_set(error, TARO_BAD_INPUT,
                     "%s (shard %" PRIu64 "/%" PRIu64 ") overlaps %s (shard %" PRIu64 "/%" PRIu64
                     ")",
                     second->path, b->shard, b->shards, first->path, a->shard, a->shards);
  return true;
}

static bool read_parts(taro_merged *m, const taro_merge_request *request, taro_error *error) {
  for (size_t i = 0; i < request->count; i++) {
    part p = {.path = request->paths[i]};
    if (!report_read(&m->arena, p.path, true, &p.report, error))
      return false;
    if (request->coverage && !p.report.coverage)
      return error_set(error, TARO_BAD_INPUT, "%s is from a run without --coverage", p.path);
    arrput(m->parts, p);
  }
  if (!m->parts)
    return error_set(error, TARO_BAD_INPUT, "nothing to merge: name the shards' results files");
  qsort(m->parts, arrlenu(m->parts), sizeof *m->parts, compare_parts);
  for (size_t i = 1; i < arrlenu(m->parts); i++)
    if (!check_pair(&m->parts[i - 1], &m->parts[i], error))
      return false;
  return true;
}

/* With a NULL test, takes all that are left. */
static void take_lanes(taro_merged *m, const char *test) {
  array_each (p, m->parts)
    for (; p->taken < p->report.count; p->taken++) {
      taro_lane lane = p->report.lane(p->report.source, p->taken);
      if (test && strcmp(lane.test, test) != 0)
        break;
      m->summary.verdicts[lane.verdict]++;
      m->summary.failed += lane.message != NULL;
      if (lane.message)
        causes_add(&m->causes, arrlenu(m->lanes), &lane);
      arrput(m->lanes, lane);
    }
}

static const char *name_shard(arena *a, const char *list, uint64_t shard, uint64_t count) {
  if (count > SHARDS_NAMED)
    return count > SHARDS_NAMED + 1 ? list : arena_printf(a, "%s, ...", list);
  return arena_printf(a, "%s%s%" PRIu64, list, count > 1 ? ", " : "", shard);
}

static const char *describe_gaps(taro_merged *m) {
  arena *a = &m->arena;
  uint64_t shards = m->parts->report.shards;
  const char *missing = "";
  const char *cut = "";
  uint64_t missing_count = 0;
  uint64_t cut_count = 0;
  uint64_t next = 0;
  for (size_t i = 0; i <= arrlenu(m->parts); i++) {
    const report *r = i < arrlenu(m->parts) ? &m->parts[i].report : NULL;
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

/* Shards run side by side, so the times are the longest, and the rate is over that. */
static report combine(taro_merged *m) {
  report all = m->parts->report;
  double lane_cycles = 0;
  for (const char **test = all.tests; *test; test++)
    take_lanes(m, *test);
  take_lanes(m, NULL);
  all.planned = 0;
  array_each (p, m->parts) {
    const report *r = &p->report;
    all.planned += r->planned;
    all.outputs = r->count ? r->outputs : all.outputs;
    all.backend = !r->count || strcmp(all.backend, r->backend) == 0 ? all.backend : "mixed";
    all.compile_seconds =
        r->compile_seconds > all.compile_seconds ? r->compile_seconds : all.compile_seconds;
    all.simulate_seconds =
        r->simulate_seconds > all.simulate_seconds ? r->simulate_seconds : all.simulate_seconds;
    lane_cycles += r->rate * r->simulate_seconds;
  }
  all.rate = all.simulate_seconds > 0 ? lane_cycles / all.simulate_seconds : 0;
  all.cut = m->summary.gaps = describe_gaps(m);
  all.shard = 0;
  all.shards = 1;
  all.tests = NULL;
  all.causes = m->summary.causes = m->listed = causes_list(&m->causes);
  all.source = m->lanes;
  all.count = m->summary.lanes = arrlenu(m->lanes);
  m->summary.cause_count = arrlenu(m->listed);
  return all;
}

static bool merge_coverage(taro_merged *m, const char *path, taro_error *error) {
  const char **paths = NULL;
  array_each (p, m->parts)
    arrput(paths, p->report.coverage);
  bool ok = !path || cover_file_merge(paths, path, m->summary.coverage, error);
  arrfree(paths);
  return ok;
}

taro_merged *taro_merge(const taro_merge_request *request, taro_error *error) {
  arena a = {0};
  taro_merged *m = arena_new(&a, taro_merged, 1);
  m->arena = a;
  if (read_parts(m, request, error) && merge_coverage(m, request->coverage, error)) {
    report all = combine(m);
    all.coverage = request->coverage;
    if (report_write_junit(&all, request->junit, error) &&
        report_write_json(&all, request->results, error))
      return m;
  }
  taro_merged_destroy(m);
  return NULL;
}

const taro_merge_summary *taro_merged_summary(const taro_merged *m) {
  return &m->summary;
}

void taro_merged_destroy(taro_merged *m) {
  if (!m)
    return;
  arrfree(m->parts);
  arrfree(m->lanes);
  arrfree(m->listed);
  causes_free(&m->causes);
  arena a = m->arena;
  arena_free(&a);
}
