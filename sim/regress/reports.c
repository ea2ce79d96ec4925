#include "sim/regress/reports.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "sim/base/file.h"
#include "sim/base/json.h"
#include "sim/regress/report/cover_file.h"
#include "sim/regress/report/report.h"

void reports_declare(const regression *r) {
  const run_settings *s = r->settings;
  guard_declare(r->guard, GUARD_OUTPUT, "--results", s->results);
  guard_declare(r->guard, GUARD_OUTPUT, "--junit", s->junit);
  guard_declare(r->guard, GUARD_OUTPUT, "--html", s->html);
  guard_declare(r->guard, GUARD_OUTPUT, "--coverage", s->coverage);
  guard_declare(r->guard, GUARD_OUTPUT, "--cover-set", s->cover_set);
  guard_declare(r->guard, GUARD_OUTPUT, "--timeline", s->timeline);
}

bool reports_check_writable(const run_settings *s, taro_error *error) {
  return file_check_writable(s->results, error) && file_check_writable(s->junit, error) &&
         file_check_writable(s->html, error) && file_check_writable(s->coverage, error) &&
         file_check_writable(s->cover_set, error) && file_check_writable(s->timeline, error);
}

static bool write_cover_set(const ledger *l, const char *path, taro_error *error) {
  file_draft draft;
  if (!path || !file_begin(&draft, path, error))
    return !path;
  uint64_t *chosen = cover_sum_choose(&l->cover);
  l->results->summary.cover_set = arrlenu(chosen);
  fputs("{\"format\": 1, \"lanes\": [", draft.stream);
  array_each (index, chosen) {
    taro_lane lane = taro_results_lane(l->results, *index);
    fputs(index == chosen ? "\n  {\"test\": " : ",\n  {\"test\": ", draft.stream);
    json_put_string(draft.stream, lane.test);
    fprintf(draft.stream, ", \"seed\": %" PRIu64 "}", lane.seed);
  }
  fputs("\n ]}\n", draft.stream);
  arrfree(chosen);
  return file_commit(&draft, error);
}

static const char *describe_schedule(arena *a, unsigned threads, const taro_summary *summary) {
  const char *text = arena_printf(
      a,
      ",\n \"schedule\": {\"threads\": %u, \"batch\": %u, \"batches\": %u, \"window\": %u, "
      "\"ring\": %u, \"bound\": \"%s\",\n  \"seconds\": {",
      threads, summary->batch, summary->batches, summary->window, summary->ring,
      taro_phase_name(summary->bound));
  for (int phase = 0; phase < TARO_PHASE_COUNT; phase++)
    text = arena_printf(a, "%s\"%s\": %.6f%s", text, taro_phase_name((taro_phase)phase),
                        summary->phase_seconds[phase], phase + 1 < TARO_PHASE_COUNT ? ", " : "}}");
  return text;
}

static report_lane lane_at(const void *results, uint64_t index) {
  return results_lane(results, index);
}

/* The words are an stb_ds array. */
static report_replay describe_replay(const regression *of) {
  report_replay replay = {NULL, of->settings->lists_tests, !of->facts->streams};
  if (!of->run->program || !of->run->design_words)
    return replay;
  arrput(replay.words, of->run->program);
  array_append_words(&replay.words, of->run->design_words);
  array_append_words(&replay.words, of->option_words);
  arrput(replay.words, NULL);
  return replay;
}

static report describe(ledger *l) {
  const regression *of = l->of;
  const taro_summary *summary = &l->results->summary;
  report r = {.top = of->bound->design->top,
              .design_hash = l->design_hash,
              .run_hash = l->run_hash,
              .backend = of->facts->backend ?: "none",
              .form = of->facts->form,
              .cut = summary->cut ?: summary->gaps,
              .limit_rule = of->bound->limit_rule,
              .replay = describe_replay(of),
              .coverage = l->of->settings->coverage,
              .compile_seconds = of->facts->compile_seconds,
              .simulate_seconds = summary->simulate_seconds,
              .rate = summary->simulate_seconds > 0
                          ? (double)summary->lane_cycles / summary->simulate_seconds
                          : 0,
              .more_seconds = arena_printf(
                  &l->arena, ", \"start\": %.6f, \"prepare\": %.6f, \"waves\": %.6f",
                  of->facts->start_seconds, summary->prepare_seconds, summary->wave_seconds),
              .more_members = describe_schedule(&l->arena, of->facts->threads, summary),
              .outputs = of->outputs,
              .causes = summary->causes,
              .has_tails = of->bound->tests->rules.reports_tail,
              .planned = summary->lanes,
              .count = summary->lanes,
              .lane = lane_at,
              .source = l->results,
              .shard = of->settings->shard,
              .shards = of->settings->shards};
  array_each (t, r.shards > 1 ? of->bound->tests : NULL)
    arrput(r.tests, t->name);
  return r;
}

static bool write_coverage(ledger *l, const char *path, taro_error *error) {
  return l->has_coverage || ((!path || cover_file_write(l->of->bound->design, &l->cover, path,
                                                        l->results->summary.coverage, error)) &&
                             write_cover_set(l, l->of->settings->cover_set, error));
}

/* Results that still stand get a new time, by which make or a script can tell that they do. */
static bool write_results(ledger *l, report *r, taro_error *error) {
  const char *path = l->of->settings->results;
  if (!path)
    return true;
  if (l->has_results)
    return utimensat(AT_FDCWD, path, NULL, 0) == 0 || error_from_errno(error, errno, "write", path);
  report_file *files = NULL;
  array_each (file, l->libraries)
    arrput(files, *file);
  array_each (file, l->of->prepared->files->reads)
    arrput(files, *file);
  r->files = files;
  r->coverage_hash = fingerprint_of(&l->arena, r->coverage);
  r->cover_set_hash = fingerprint_of(&l->arena, l->of->settings->cover_set);
  bool ok = report_write_json(r, path, error);
  arrfree(files);
  return ok;
}

bool reports_write(ledger *l, taro_error *error) {
  if (!l->of->settings->names_reports)
    return true;
  report r = describe(l);
  bool ok = report_write_junit(&r, l->of->settings->junit, error) &&
            write_coverage(l, r.coverage, error) &&
            report_write_html(&r, l->of->settings->html, error) && write_results(l, &r, error);
  arrfree(r.replay.words);
  arrfree(r.tests);
  return ok;
}
