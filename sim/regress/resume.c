/* What a run's journal holds, and how a later run takes it up.
 *
 * The first entry is text that identifies the run. Each later one has a count and that many files
 * that lanes have newly read; a count and that many lanes; and then, with coverage, the sums over
 * every lane so far, and the lanes newly offered to a choice. An entry that starts with
 * FILES_WRITTEN in place of a count lists the lanes whose files `--keep failed` has written. */
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/base/file.h"
#include "sim/engine/hangs.h"
#include "sim/regress/ledger.h"
#include "sim/regress/report/report.h"

#define FILES_WRITTEN UINT64_MAX

/* Its outputs, its message and its tail follow. */
typedef struct {
  uint64_t index, cycles, signature;
  uint32_t verdict, is_unfinished;
} saved_lane;

typedef struct {
  ledger *ledger;
  const char *identity;
  bool identified;
  const char *at, *end; /* in the entry at hand */
  struct {
    const char *key;
    const test *value;
  } * tests;             /* by name */
  const char *changed;   /* a file that is not what it was */
  const char *unchecked; /* an input that may have changed */
  uint64_t failed;       /* lanes that had a message */
  bool misfit;           /* the results list other lanes than this run's */
} reader;

/* After its size, which includes the zero, and is 0 for no text. */
static void put_text(char **entry, const char *text) {
  uint32_t size = text ? (uint32_t)strlen(text) + 1 : 0;
  array_append(entry, &size, sizeof size);
  array_append(entry, text, size);
}

static void put_file(char **entry, const report_file *file) {
  put_text(entry, file->test);
  put_text(entry, file->name);
  put_text(entry, file->hash);
}

static void put_files(char **entry, ledger *l) {
  data_files *files = l->of->prepared->files;
  const report_file *libraries = l->has_verdicts ? NULL : l->libraries;
  pthread_mutex_lock(&files->lock);
  uint64_t count = arrlenu(libraries) + array_count(files->reads) - l->written_reads;
  array_append(entry, &count, sizeof count);
  array_each (file, libraries)
    put_file(entry, file);
  for (; l->written_reads < array_count(files->reads); l->written_reads++)
    put_file(entry, &files->reads[l->written_reads]);
  pthread_mutex_unlock(&files->lock);
}

static void put_lane(char **entry, const taro_results *results, uint64_t index) {
  const lane_result *lane = &results->lanes[index];
  saved_lane saved = {index, lane->cycles, lane->signature, lane->verdict, !!lane->unfinished};
  array_append(entry, &saved, sizeof saved);
  array_append(entry, results->outputs + index * results->output_rows,
               results->output_rows * sizeof(uint32_t));
  put_text(entry, lane->message ?: lane->unfinished);
  put_text(entry, lane->tail);
}

static void put_coverage(char **entry, ledger *l) {
  const cover_sum *sum = &l->cover;
  array_append(entry, sum->planes, arrlenu(sum->planes) * sizeof *sum->planes);
  for (; l->written_offers < array_count(sum->lanes); l->written_offers++) {
    array_append(entry, &sum->lanes[l->written_offers].index, sizeof(uint64_t));
    array_append(entry, sum->lane_rows + (size_t)l->written_offers * sum->plan->rows,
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
  put_files(&entry, l);
  array_append(&entry, &(uint64_t){arrlenu(indexes)}, sizeof(uint64_t));
  array_each (index, indexes)
    put_lane(&entry, l->results, *index);
  array_append(&entry, coverage, arrlenu(coverage));
  bool ok = journal_append(&l->journal, entry, arrlenu(entry), error);
  l->has_verdicts |= ok;
  arrfree(indexes);
  arrfree(coverage);
  arrfree(entry);
  return ok;
}

bool resume_note_files(ledger *l, const uint64_t *indexes, taro_error *error) {
  array_each (index, indexes)
    l->results->lanes[*index].has_files = true;
  if (!l->journal.path || !indexes)
    return true;
  char *entry = NULL;
  array_append(&entry, &(uint64_t){FILES_WRITTEN}, sizeof(uint64_t));
  array_append(&entry, indexes, arrlenu(indexes) * sizeof *indexes);
  bool ok = journal_append(&l->journal, entry, arrlenu(entry), error);
  arrfree(entry);
  return ok;
}

static void restore(ledger *l, uint64_t index, const report_lane *saved) {
  taro_results *results = l->results;
  const taro_lane *lane = &saved->lane;
  const test *of = results_span(results, index)->test;
  bool is_unfinished = saved->unfinished && l->of->bound->limit_rule != LIMIT_SETTLED;
  results->lanes[index] = (lane_result){
      .cycles = lane->cycles,
      .signature = lane->signature,
      .message = lane->message ? strdup(lane->message) : NULL,
      .tail = lane->tail ? strdup(lane->tail) : NULL,
      .unfinished = is_unfinished ? hangs_keep_message(l->of->prepared, saved->unfinished) : NULL,
      .verdict = lane->verdict,
      .ended = true};
  memcpy(results->outputs + index * results->output_rows, lane->outputs,
         results->output_rows * sizeof(uint32_t));
  results->summary.resumed++;
  report_lane whole = results_lane(results, index);
  tally_add(&results->tally, (uint32_t)(of - l->of->bound->tests), index, &whole);
}

static bool is_unchanged(reader *r, const report_file *file) {
  ledger *l = r->ledger;
  if (file->test) {
    const test *t = shget(r->tests, file->test);
    return t && strcmp(data_files_read_for_lane(l->of->prepared->files, t, file->name, false)->hash,
                       file->hash) == 0;
  }
  array_each (library, l->libraries)
    if (strcmp(library->name, file->name) == 0 && strcmp(library->hash, file->hash) == 0)
      return true;
  return false;
}

static void check_file(void *context, const report_file *file) {
  reader *r = context;
  const regression *of = r->ledger->of;
  bool has_hash = file->test || *file->hash;
  if (!has_hash && of->settings->trusts_inputs)
    data_files_add_unchecked(of->prepared->files, file->name);
  else if (!has_hash)
    r->unchecked = arena_strdup(&r->ledger->arena, file->name);
  else if (!r->changed && !is_unchanged(r, file))
    r->changed = arena_strdup(&r->ledger->arena, file->name);
}

static bool take(reader *r, void *into, size_t size) {
  if (size > (size_t)(r->end - r->at))
    return false;
  memcpy(into, r->at, size);
  r->at += size;
  return true;
}

static bool take_text(reader *r, const char **text) {
  uint32_t size = 0;
  if (!take(r, &size, sizeof size) || size > (size_t)(r->end - r->at) || (size && r->at[size - 1]))
    return false;
  *text = size ? r->at : NULL;
  r->at += size;
  return true;
}

static bool take_file(reader *r) {
  report_file file;
  if (!take_text(r, &file.test) || !take_text(r, &file.name) || !take_text(r, &file.hash) ||
      !file.name || !file.hash)
    return false;
  check_file(r, &file);
  return true;
}

static bool take_lane(reader *r) {
  const taro_results *results = r->ledger->results;
  uint32_t outputs[results->output_rows + 1];
  saved_lane saved;
  report_lane lane = {.lane.outputs = outputs};
  if (!take(r, &saved, sizeof saved) || !take(r, outputs, results->output_rows * sizeof *outputs) ||
      !take_text(r, saved.is_unfinished ? &lane.unfinished : &lane.lane.message) ||
      !take_text(r, &lane.lane.tail) || saved.index >= results->summary.lanes ||
      results->lanes[saved.index].ended || saved.verdict > TARO_FAIL)
    return false;
  lane.lane.verdict = saved.verdict;
  lane.lane.cycles = saved.cycles;
  lane.lane.signature = saved.signature;
  restore(r->ledger, saved.index, &lane);
  return true;
}

static bool take_list(reader *r, bool (*take_item)(reader *r)) {
  uint64_t count = 0;
  bool ok = take(r, &count, sizeof count);
  for (; ok && count > 0; count--)
    ok = take_item(r);
  return ok;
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

static bool take_written(reader *r) {
  taro_results *results = r->ledger->results;
  uint64_t index = 0;
  while (take(r, &index, sizeof index) && index < results->summary.lanes)
    results->lanes[index].has_files = true;
  return index < results->summary.lanes;
}

static bool take_verdicts(reader *r) {
  const char *start = r->at;
  uint64_t first = 0;
  if (take(r, &first, sizeof first) && first == FILES_WRITTEN)
    return take_written(r);
  r->at = start;
  return take_list(r, take_file) && take_list(r, take_lane) && take_coverage(r);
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
  if (!take_verdicts(r) || r->at != r->end)
    return error_set(error, TARO_BAD_INPUT, "--resume: %s is damaged", path);
  if (r->changed)
    return error_set(
        error, TARO_BAD_INPUT,
        "--resume: %s is from another run: %s has changed. Leave out --resume to start again", path,
        r->changed);
  return !r->unchecked ||
         error_set(error, TARO_BAD_INPUT,
                   "--resume: the verdicts in %s depend on %s, which cannot be checked. Add "
                   "--trust-inputs if that is unchanged, or leave out --resume to start again",
                   path, r->unchecked);
}

static void take_result(void *context, const report_lane *lane, uint32_t output_limbs) {
  reader *r = context;
  const taro_results *results = r->ledger->results;
  uint64_t index = results->summary.resumed;
  r->misfit |= index == results->summary.lanes || output_limbs != results->output_rows;
  if (r->misfit)
    return;
  taro_lane planned = taro_results_lane(results, index);
  r->misfit = planned.seed != lane->lane.seed || strcmp(planned.test, lane->lane.test) != 0;
  r->failed += lane->lane.message != NULL;
  restore(r->ledger, index, lane);
  results->lanes[index].has_files = lane->lane.message || r->ledger->of->settings->shards > 1;
}

static void forget_results(taro_results *results) {
  for (; results->summary.resumed > 0; results->summary.resumed--) {
    lane_result *lane = &results->lanes[results->summary.resumed - 1];
    results_free_lane(lane);
    *lane = (lane_result){0};
  }
  tally_free(&results->tally);
}

static bool still_stands(reader *r, const report *old) {
  const ledger *l = r->ledger;
  const char *coverage = l->of->settings->coverage;
  const char *cover_set = l->of->settings->cover_set;
  if (strcmp(old->run_hash, l->run_hash) != 0 || old->shard != l->of->settings->shard ||
      old->shards != l->of->settings->shards || old->cut || r->misfit ||
      old->count != l->results->summary.lanes)
    r->changed = r->unchecked = NULL;
  else if (coverage && !fingerprint_fits(coverage, old->coverage_hash))
    r->changed = coverage;
  else if (cover_set && !fingerprint_fits(cover_set, old->cover_set_hash))
    r->changed = cover_set;
  else
    return !r->changed && !r->unchecked;
  return false;
}

/* A run that ended well has left its results instead of its journal. They are written again only
 * if more lanes now count as failed, as they may under --junit. */
static void take_results(reader *r) {
  ledger *l = r->ledger;
  const char *path = l->of->settings->results;
  report_taker taker = {true, true, take_result, check_file, r};
  arena scratch = {0};
  report old;
  struct stat status;
  l->has_coverage = path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                    report_read(&scratch, path, &taker, &old, &(taro_error){0}) &&
                    still_stands(r, &old);
  l->has_results =
      l->has_coverage && r->failed == ledger_count_failed(l) && !l->results->summary.gaps;
  if (!l->has_coverage) {
    forget_results(l->results);
    data_files_forget_reads(l->of->prepared->files);
  }
  arena_free(&scratch);
}

static bool take_up(reader *r, taro_error *error) {
  ledger *l = r->ledger;
  array_each (t, l->of->bound->tests)
    shput(r->tests, t->name, t);
  bool ok = journal_read(&l->journal, take_entry, r, error);
  if (ok) {
    l->has_verdicts = l->results->summary.resumed > 0;
    l->written_reads = l->has_verdicts ? array_count(l->of->prepared->files->reads) : 0;
  }
  if (ok && !l->has_verdicts)
    take_results(r);
  if (ok && r->unchecked && !r->changed)
    notes_add(l->of->notes,
              "--resume: %s cannot be checked, so without --trust-inputs the run started from the "
              "beginning",
              r->unchecked);
  else if (ok && !l->results->summary.resumed)
    notes_add(l->of->notes, "--resume: %s%s, so the run started from the beginning",
              r->changed ?: "no verdicts of this run were recorded",
              r->changed ? " has changed" : "");
  shfree(r->tests);
  return ok;
}

/* Beside the first report that is a file, or else in the folder of logs. */
static bool find_path(ledger *l, const char **path, taro_error *error) {
  const run_settings *s = l->of->settings;
  const char *reports[] = {s->results, s->junit, s->html, s->coverage, s->cover_set};
  for (size_t i = 0; i < sizeof reports / sizeof *reports && !*path; i++)
    if (journal_can_lie_beside(reports[i]))
      *path = arena_printf(&l->arena, "%s.journal", reports[i]);
  const char *folder = s->out;
  if (*path || (!folder && (!s->lists_tests || access(".", W_OK) != 0)))
    return true;
  if (!folder && s->shards == 1 && access(DEFAULT_OUT, F_OK) != 0)
    l->made_folder = DEFAULT_OUT;
  folder = folder ? folder : DEFAULT_OUT;
  *path = arena_printf(&l->arena, "%s/%.12s-%" PRIu64 "-of-%" PRIu64 ".journal", folder,
                       l->run_hash, s->shard, s->shards);
  return file_make_folder(folder, 0777, error);
}

static const char *identify(ledger *l) {
  const cover_plan *plan = l->cover.plan;
  return arena_printf(
      &l->arena, "taro-sim journal 2, run %s, shard %" PRIu64 "/%" PRIu64 ", coverage %s%s%s",
      l->run_hash, l->of->settings->shard, l->of->settings->shards,
      plan ? digest_of(&l->arena, plan->bits, arrlenu(plan->bits) * sizeof *plan->bits) : "none",
      l->cover.best ? " with a set" : "",
      l->of->settings->keeps_only_failed ? ", keeping the failed" : "");
}

bool resume_open(ledger *l, taro_error *error) {
  bool resumes = l->of->settings->resumes;
  const char *path = NULL;
  if (!l->of->run->journal && !resumes)
    return true;
  if (!find_path(l, &path, error))
    return false;
  if (!path)
    return !resumes || error_set(error, TARO_BAD_INPUT,
                                 "--resume needs a run that keeps its verdicts: one with a list of "
                                 "tests, --results, --junit, --html, --coverage or --out");
  reader r = {.ledger = l, .identity = identify(l)};
  guard_declare(l->of->guard, GUARD_OUTPUT, "the journal", path);
  if (!guard_check(l->of->guard, error) || !journal_open(&l->journal, path, error) ||
      !(resumes ? take_up(&r, error) : journal_read(&l->journal, NULL, NULL, error)))
    return false;
  return r.identified || journal_append(&l->journal, r.identity, strlen(r.identity), error);
}
