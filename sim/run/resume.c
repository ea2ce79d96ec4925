/* What a run's journal holds, and how a later run takes it up.
 *
 * The first entry is text that identifies the run. Each later one has a count and that many lanes;
 * then, with coverage, the sums over every lane so far, and the lanes newly offered to a choice. */
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/base/file.h"
#include "sim/regress/report.h"
#include "sim/run/ledger.h"

/* Its outputs, its message and its tail follow. A size includes the zero, and is 0 for no text. */
typedef struct {
  uint64_t index, cycles, signature;
  uint32_t verdict, message_size, tail_size, unused;
} saved_lane;

typedef struct {
  ledger *ledger;
  const char *identity;
  bool identified;
  const char *at, *end; /* in the entry at hand */
} reader;

static void put(char **entry, const void *bytes, size_t size) {
  if (size)
    memcpy(arraddnptr(*entry, size), bytes, size);
}

static void put_lane(char **entry, const taro_results *results, uint64_t index) {
  const lane_result *lane = &results->lanes[index];
  saved_lane saved = {index,
                      lane->cycles,
                      lane->signature,
                      lane->verdict,
                      lane->message ? (uint32_t)strlen(lane->message) + 1 : 0,
                      lane->tail ? (uint32_t)strlen(lane->tail) + 1 : 0,
                      0};
  put(entry, &saved, sizeof saved);
  put(entry, results->outputs + index * results->output_rows,
      results->output_rows * sizeof(uint32_t));
  put(entry, lane->message, saved.message_size);
  put(entry, lane->tail, saved.tail_size);
}

static void put_coverage(char **entry, ledger *l) {
  const cover_sum *sum = &l->cover;
  put(entry, sum->planes, arrlenu(sum->planes) * sizeof *sum->planes);
  for (; l->written_offers < array_count(sum->lanes); l->written_offers++) {
    put(entry, &sum->lanes[l->written_offers].index, sizeof(uint64_t));
    put(entry, sum->lane_rows + (size_t)l->written_offers * sum->plan->rows,
        sum->plan->rows * sizeof(uint32_t));
  }
}

bool resume_save(ledger *l, taro_error *error) {
  char *coverage = NULL;
  char *entry = NULL;
  pthread_mutex_lock(&l->lock);
  uint64_t *indexes = l->unwritten;
  l->unwritten = NULL;
  if (indexes)
    put_coverage(&coverage, l);
  pthread_mutex_unlock(&l->lock);
  if (!indexes)
    return true;
  put(&entry, &(uint64_t){arrlenu(indexes)}, sizeof(uint64_t));
  array_each (index, indexes)
    put_lane(&entry, l->results, *index);
  put(&entry, coverage, arrlenu(coverage));
  bool ok = journal_append(&l->journal, entry, arrlenu(entry), error);
  l->has_verdicts |= ok;
  arrfree(indexes);
  arrfree(coverage);
  arrfree(entry);
  return ok;
}

static void restore(ledger *l, uint64_t index, const taro_lane *lane) {
  taro_results *results = l->results;
  results->lanes[index] = (lane_result){.cycles = lane->cycles,
                                        .signature = lane->signature,
                                        .message = lane->message ? strdup(lane->message) : NULL,
                                        .tail = lane->tail ? strdup(lane->tail) : NULL,
                                        .verdict = lane->verdict,
                                        .ended = true};
  memcpy(results->outputs + index * results->output_rows, lane->outputs,
         results->output_rows * sizeof(uint32_t));
  results->summary.verdicts[lane->verdict]++;
  results->summary.resumed++;
  if (!lane->message)
    return;
  taro_lane whole = taro_results_lane(results, index);
  causes_add(&results->causes, index, &whole);
  results->summary.failed++;
}

static bool take(reader *r, void *into, size_t size) {
  if (size > (size_t)(r->end - r->at))
    return false;
  memcpy(into, r->at, size);
  r->at += size;
  return true;
}

static bool take_text(reader *r, uint32_t size, const char **text) {
  if (size > (size_t)(r->end - r->at) || (size && r->at[size - 1]))
    return false;
  *text = size ? r->at : NULL;
  r->at += size;
  return true;
}

static bool take_lane(reader *r) {
  const taro_results *results = r->ledger->results;
  uint32_t outputs[results->output_rows + 1];
  saved_lane saved;
  taro_lane lane = {.outputs = outputs};
  if (!take(r, &saved, sizeof saved) || !take(r, outputs, results->output_rows * sizeof *outputs) ||
      !take_text(r, saved.message_size, &lane.message) ||
      !take_text(r, saved.tail_size, &lane.tail) || saved.index >= results->summary.lanes ||
      results->lanes[saved.index].ended || saved.verdict > TARO_FAIL)
    return false;
  lane.verdict = saved.verdict;
  lane.cycles = saved.cycles;
  lane.signature = saved.signature;
  restore(r->ledger, saved.index, &lane);
  return true;
}

static bool take_coverage(reader *r) {
  cover_sum *sum = &r->ledger->cover;
  if (!sum->plan)
    return true;
  size_t bytes = sum->plan->rows * sizeof(uint32_t);
  uint32_t *rows = arena_alloc(&r->ledger->arena, bytes);
  bool ok = take(r, sum->planes, arrlenu(sum->planes) * sizeof *sum->planes);
  for (uint64_t index; ok && sum->best && take(r, &index, sizeof index);) {
    ok = index < r->ledger->results->summary.lanes && take(r, rows, bytes);
    if (ok)
      cover_sum_offer(sum, index, rows);
  }
  r->ledger->written_offers = array_count(sum->lanes);
  return ok;
}

static bool take_entry(void *context, const char *bytes, size_t size, taro_error *error) {
  reader *r = context;
  const char *path = r->ledger->journal.path;
  r->ledger->has_verdicts = true;
  if (!r->identified)
    return (r->identified = size == strlen(r->identity) && memcmp(bytes, r->identity, size) == 0) ||
           error_set(
               error, TARO_BAD_INPUT,
               "--resume: %s is from another run: the design, tests, programs, options or shard "
               "differ. Leave out --resume to start again",
               path);
  r->at = bytes;
  r->end = bytes + size;
  uint64_t count = 0;
  bool ok = take(r, &count, sizeof count);
  for (; ok && count > 0; count--)
    ok = take_lane(r);
  return (ok && take_coverage(r) && r->at == r->end) ||
         error_set(error, TARO_BAD_INPUT, "--resume: %s is damaged", path);
}

static bool is_same_run(const ledger *l, const report *r) {
  uint64_t shard;
  uint64_t shards = options_shard(l->sim->options, &shard);
  uint32_t rows = 0;
  for (const taro_port *port = r->outputs; port->name; port++)
    rows += limb_count(port->width);
  return strcmp(r->run_hash, l->run_hash) == 0 && r->shard == shard && r->shards == shards &&
         (!r->count || rows == l->results->output_rows);
}

/* A run that ended well has left its results instead of its journal. */
static void take_results(ledger *l) {
  const char *path = options_text(l->sim->options, OPTION_RESULTS);
  const char *cover_set = options_text(l->sim->options, OPTION_COVER_SET);
  const char *coverage = options_text(l->sim->options, OPTION_COVERAGE);
  arena scratch = {0};
  report r;
  struct stat status;
  l->was_complete = path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                    report_read(&scratch, path, true, &r, &(taro_error){0}) && is_same_run(l, &r) &&
                    !r.cut && r.count == l->results->summary.lanes &&
                    (!coverage || (r.coverage && access(coverage, F_OK) == 0)) &&
                    (!cover_set || access(cover_set, F_OK) == 0);
  for (uint64_t i = 0; l->was_complete && i < r.count; i++) {
    taro_lane lane = r.lane(r.source, i);
    restore(l, i, &lane);
  }
  arena_free(&scratch);
}

/* Beside the first report that is a file, or else in the folder of logs. */
static bool find_path(ledger *l, const char **path, taro_error *error) {
  static const option_id reports[] = {OPTION_RESULTS, OPTION_JUNIT, OPTION_COVERAGE,
                                      OPTION_COVER_SET};
  const taro_options *options = l->sim->options;
  struct stat status;
  for (size_t i = 0; i < sizeof reports / sizeof *reports && !*path; i++) {
    const char *name = options_text(options, reports[i]);
    if (name && strncmp(name, "/dev/", 5) != 0 &&
        (stat(name, &status) != 0 || S_ISREG(status.st_mode)))
      *path = arena_printf(&l->arena, "%s.journal", name);
  }
  const char *folder = options_text(options, OPTION_OUT);
  if (*path || (!folder && (!options_list_tests(options) || access(".", W_OK) != 0)))
    return true;
  uint64_t shard;
  uint64_t shards = options_shard(options, &shard);
  if (!folder && shards == 1 && access(DEFAULT_OUT, F_OK) != 0)
    l->made_folder = DEFAULT_OUT;
  folder = folder ? folder : DEFAULT_OUT;
  *path = arena_printf(&l->arena, "%s/%.12s-%" PRIu64 "-of-%" PRIu64 ".journal", folder,
                       l->run_hash, shard, shards);
  return file_make_folder(folder, 0777, error);
}

static const char *identify(ledger *l) {
  const cover_plan *plan = l->cover.plan;
  uint64_t shard;
  uint64_t shards = options_shard(l->sim->options, &shard);
  return arena_printf(
      &l->arena, "taro-sim journal 1, run %s, shard %" PRIu64 "/%" PRIu64 ", coverage %s%s",
      l->run_hash, shard, shards,
      plan ? digest_of(&l->arena, plan->bits, arrlenu(plan->bits) * sizeof *plan->bits) : "none",
      l->cover.best ? " with a set" : "");
}

bool resume_open(ledger *l, taro_error *error) {
  bool resumes = options_find(l->sim->options, OPTION_RESUME);
  const char *path = NULL;
  if (!l->run->journal && !resumes)
    return true;
  if (!find_path(l, &path, error))
    return false;
  if (!path)
    return !resumes || error_set(error, TARO_BAD_INPUT,
                                 "--resume needs a run that keeps its verdicts: one with a list of "
                                 "tests, --results, --junit, --coverage or --out");
  reader r = {.ledger = l, .identity = identify(l)};
  if (!journal_open(&l->journal, path, error) ||
      !journal_read(&l->journal, resumes ? take_entry : NULL, &r, error))
    return false;
  l->has_verdicts = l->results->summary.resumed > 0;
  if (resumes && !l->has_verdicts)
    take_results(l);
  if (resumes && !l->results->summary.resumed)
    simulation_note(l->sim,
                    "--resume: no verdicts were recorded, so the run started from the beginning");
  return r.identified || journal_append(&l->journal, r.identity, strlen(r.identity), error);
}
