/* Merges the reports of a run's shards. */
#include "taro/merge.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "sim/base/array.h"
#include "sim/base/guard.h"
#include "sim/regress/report/cover_file.h"
#include "sim/regress/report/lane_table.h"
#include "sim/regress/report/report.h"
#include "sim/regress/report/shards.h"
#include "sim/regress/report/tally.h"

typedef struct {
  report report;
  const char *path;
  lane_table lanes;
  uint64_t taken; /* of its lanes */
} part;

/* Consecutive lanes of one part. */
typedef struct {
  const part *part;
  uint64_t from;  /* in the part */
  uint64_t first; /* in the whole run */
} stretch;

/* Arrays are stb_ds arrays. */
struct taro_merged {
  taro_merge_summary summary;
  arena arena;
  part *parts; /* by shard, once all are read */
  shard_label *labels;
  stretch *order;
  tally tally;
  bool allow_limit, limit_fails;
  report_file *files;
  struct {
    char *key; /* the test and the name */
    uint32_t value;
  } * file_places;
  const char *changed_file; /* which was not the same for all lanes that read it */
};

static int compare_parts(const void *left, const void *right) {
  const report *a = &((const part *)left)->report;
  const report *b = &((const part *)right)->report;
  return (a->shard > b->shard) - (a->shard < b->shard);
}

static void take_lane(void *context, const report_lane *lane, uint32_t output_limbs) {
  taro_merged *m = context;
  lane_table_add(&arrlast(m->parts).lanes, lane, output_limbs);
}

/* A testbench's libraries may well differ between machines, so each version is listed. */
static void take_file(void *context, const report_file *file) {
  taro_merged *m = context;
  arena scratch = {0};
  const char *key = arena_printf(&scratch, "%s\n%s", file->test ?: file->hash, file->name);
  ptrdiff_t known = shgeti(m->file_places, key);
  if (known < 0) {
    shput(m->file_places, key, array_count(m->files));
    report_file copy = {file->test ? arena_strdup(&m->arena, file->test) : NULL,
                        arena_strdup(&m->arena, file->name), arena_strdup(&m->arena, file->hash)};
    arrput(m->files, copy);
  } else if (strcmp(m->files[m->file_places[known].value].hash, file->hash) != 0) {
    m->changed_file = m->files[m->file_places[known].value].name;
  }
  arena_free(&scratch);
}

static bool read_parts(taro_merged *m, const taro_merge_request *request, taro_error *error) {
  report_taker taker = {true, true, take_lane, take_file, m};
  sh_new_arena(m->file_places);
  for (size_t i = 0; i < request->count; i++) {
    arrput(m->parts, ((part){.path = request->paths[i]}));
    part *p = &arrlast(m->parts);
    if (!report_read(&m->arena, p->path, &taker, &p->report, error))
      return false;
    if (request->coverage && !p->report.coverage)
      return error_set(error, TARO_BAD_INPUT, "%s is from a run without --coverage", p->path);
  }
  if (!m->parts)
    return error_set(error, TARO_BAD_INPUT, "nothing to merge: name the shards' results files");
  qsort(m->parts, arrlenu(m->parts), sizeof *m->parts, compare_parts);
  array_each (p, m->parts) {
    const report *r = &p->report;
    if (p > m->parts && strcmp(p[-1].report.design_hash, r->design_hash) != 0)
      return error_set(error, TARO_BAD_INPUT, "%s is from another design than %s", p->path,
                       p[-1].path);
    arrput(m->labels, ((shard_label){p->path, r->run_hash, r->cut, r->shard, r->shards}));
  }
  if (!shards_check(m->labels, error))
    return false;
  return !m->changed_file ||
         error_set(error, TARO_BAD_INPUT,
                   "the shards are from different runs: they read different contents from %s",
                   m->changed_file);
}

static report_lane judge(const taro_merged *m, const part *p, uint64_t index) {
  report_lane found = lane_table_get(&p->lanes, index);
  if (m->allow_limit || p->report.limit_rule == LIMIT_SETTLED)
    found.unfinished = NULL;
  if (m->allow_limit && found.lane.verdict == TARO_LIMIT)
    found.lane.message = NULL;
  if (m->limit_fails && found.unfinished) {
    found.lane.message = found.unfinished;
    found.unfinished = NULL;
  }
  return found;
}

static report_lane lane_at(const void *merged, uint64_t index) {
  const taro_merged *m = merged;
  uint32_t low = 0;
  for (uint32_t high = array_count(m->order); high - low > 1;) {
    uint32_t middle = low + (high - low) / 2;
    *(m->order[middle].first <= index ? &low : &high) = middle;
  }
  return judge(m, m->order[low].part, m->order[low].from + index - m->order[low].first);
}

/* With a NULL test, takes all that are left. */
static void take_lanes(taro_merged *m, const char *test) {
  array_each (p, m->parts)
    for (uint64_t from = p->taken; p->taken < p->lanes.count; p->taken++) {
      report_lane found = judge(m, p, p->taken);
      if (test && strcmp(found.lane.test, test) != 0)
        break;
      if (p->taken == from)
        arrput(m->order, ((stretch){p, from, m->summary.lanes}));
      uint32_t tests = array_count(m->tally.tests);
      bool goes_on = tests && !strcmp(m->tally.tests[tests - 1].summary.name, found.lane.test);
      tally_add(&m->tally, tests - goes_on, m->summary.lanes++, &found);
    }
}

static void count_lanes(taro_merged *m, limit_rule rule, bool has_junit) {
  for (const char **test = m->parts->report.tests; *test; test++)
    take_lanes(m, *test);
  take_lanes(m, NULL);
  m->limit_fails = hang_limit_fails(rule, m->tally.verdicts[TARO_PASS] > 0, has_junit);
  tally_close(&m->tally, m->limit_fails);
  memcpy(m->summary.verdicts, m->tally.verdicts, sizeof m->summary.verdicts);
  m->summary.failed = m->tally.failed;
  m->summary.causes = m->tally.listed;
  m->summary.cause_count = arrlenu(m->tally.listed);
  m->summary.tests = m->tally.summaries;
  m->summary.test_count = arrlenu(m->tally.summaries);
}

/* Shards run side by side, so the times are the longest, and the rate is over that. */
static report combine(taro_merged *m, const taro_merge_request *request) {
  report all = m->parts->report;
  double lane_cycles = 0;
  all.planned = 0;
  array_each (p, m->parts) {
    const report *r = &p->report;
    all.planned += r->planned;
    all.limit_rule = MAX(r->limit_rule, all.limit_rule);
    all.replay = all.replay.words ? all.replay : r->replay;
    all.outputs = r->count ? r->outputs : all.outputs;
    all.backend = !r->count || strcmp(all.backend, r->backend) == 0 ? all.backend : "mixed";
    all.compile_seconds = MAX(r->compile_seconds, all.compile_seconds);
    all.simulate_seconds = MAX(r->simulate_seconds, all.simulate_seconds);
    lane_cycles += r->rate * r->simulate_seconds;
  }
  all.rate = all.simulate_seconds > 0 ? lane_cycles / all.simulate_seconds : 0;
  all.cut = m->summary.gaps = shards_describe_gaps(&m->arena, m->labels);
  all.shard = 0;
  all.shards = 1;
  all.tests = NULL;
  all.limit_rule = m->allow_limit ? LIMIT_SETTLED : all.limit_rule;
  count_lanes(m, all.limit_rule, request->junit != NULL);
  all.causes = m->tally.listed;
  all.files = m->files;
  all.coverage = request->coverage;
  all.coverage_hash = fingerprint_of(&m->arena, request->coverage);
  all.cover_set_hash = NULL;
  all.lane = lane_at;
  all.source = m;
  all.count = m->summary.lanes;
  return all;
}

static bool check_own_coverage(const taro_merged *m, taro_error *error) {
  struct {
    struct {
      uint64_t device, inode;
    } key;
    const part *value;
  } *owners = NULL;
  bool ok = true;
  array_each (p, m->parts) {
    struct stat status;
    if (!ok || stat(p->report.coverage, &status) != 0)
      continue;
    typeof(owners->key) key = {status.st_dev, status.st_ino};
    const part *owner = hmget(owners, key);
    ok = !owner || error_set(error, TARO_BAD_INPUT,
                             "%s and %s both have their coverage in %s: give each shard a "
                             "--coverage file of its own",
                             owner->path, p->path, p->report.coverage);
    hmput(owners, key, p);
  }
  hmfree(owners);
  return ok;
}

static bool merge_coverage(taro_merged *m, const char *path, taro_error *error) {
  if (!check_own_coverage(m, error))
    return false;
  const char **paths = arena_new(&m->arena, const char *, arrlenu(m->parts) + 1);
  array_each (p, m->parts) {
    const report *r = &p->report;
    if (r->coverage_hash && !fingerprint_fits(r->coverage, r->coverage_hash))
      return error_set(error, TARO_BAD_INPUT,
                       "%s has changed or gone since the run of %s wrote it: run that shard again",
                       r->coverage, p->path);
    paths[p - m->parts] = r->coverage;
  }
  return cover_file_merge(paths, path, m->summary.coverage, error);
}

static bool check_outputs(const taro_merged *m, const taro_merge_request *request,
                          taro_error *error) {
  guard g;
  guard_begin(&g);
  array_each (p, m->parts) {
    guard_declare(&g, GUARD_INPUT, "the shard", p->path);
    guard_declare(&g, GUARD_INPUT, "a shard's coverage", p->report.coverage);
  }
  guard_declare(&g, GUARD_OUTPUT, "--results", request->results);
  guard_declare(&g, GUARD_OUTPUT, "--junit", request->junit);
  guard_declare(&g, GUARD_OUTPUT, "--html", request->html);
  guard_declare(&g, GUARD_OUTPUT, "--coverage", request->coverage);
  bool ok = guard_check(&g, error);
  guard_end(&g);
  return ok;
}

taro_merged *taro_merge(const taro_merge_request *request, taro_error *error) {
  arena a = {0};
  taro_merged *m = arena_new(&a, taro_merged, 1);
  m->arena = a;
  m->allow_limit = request->allow_limit;
  if (read_parts(m, request, error) && check_outputs(m, request, error) &&
      (!request->coverage || merge_coverage(m, request->coverage, error))) {
    report all = combine(m, request);
    if (report_write_junit(&all, request->junit, error) &&
        report_write_html(&all, request->html, error) &&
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
  array_each (p, m->parts)
    lane_table_free(&p->lanes);
  arrfree(m->parts);
  arrfree(m->labels);
  arrfree(m->order);
  tally_free(&m->tally);
  arrfree(m->files);
  shfree(m->file_places);
  arena_free(&m->arena);
}
