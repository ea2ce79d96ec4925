#include "sim/regress/reports.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "sim/base/file.h"
#include "sim/base/json.h"
#include "sim/regress/report/cover_file.h"
#include "sim/regress/report/report.h"

static const struct {
  option_id id;
  const char *role;
} outputs[] = {{OPTION_RESULTS, "--results"},
               {OPTION_JUNIT, "--junit"},
               {OPTION_COVERAGE, "--coverage"},
               {OPTION_COVER_SET, "--cover-set"},
               {OPTION_TIMELINE, "--timeline"}};

void reports_declare(taro_sim *sim) {
  for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++)
    guard_declare(&sim->guard, GUARD_OUTPUT, outputs[i].role,
                  options_text(sim->options, outputs[i].id));
}

bool reports_check_writable(const taro_sim *sim, taro_error *error) {
  for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++)
    if (!file_check_writable(options_text(sim->options, outputs[i].id), error))
      return false;
  return true;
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

static const char *describe_schedule(arena *a, const taro_sim *sim, const taro_summary *summary) {
  const char *text = arena_printf(
      a,
      ",\n \"schedule\": {\"threads\": %u, \"batch\": %u, \"batches\": %u, \"window\": %u, "
      "\"ring\": %u, \"bound\": \"%s\",\n  \"seconds\": {",
      sim->facts.threads, summary->batch, summary->batches, summary->window, summary->ring,
      taro_phase_name(summary->bound));
  for (int phase = 0; phase < TARO_PHASE_COUNT; phase++)
    text = arena_printf(a, "%s\"%s\": %.6f%s", text, taro_phase_name((taro_phase)phase),
                        summary->phase_seconds[phase], phase + 1 < TARO_PHASE_COUNT ? ", " : "}}");
  return text;
}

static report_lane lane_at(const void *results, uint64_t index) {
  return results_lane(results, index);
}

static report describe(ledger *l) {
  const taro_sim *sim = l->sim;
  const taro_summary *summary = &l->results->summary;
  report r = {.top = sim->design->top,
              .design_hash = l->design_hash,
              .run_hash = l->run_hash,
              .backend = sim->facts.backend ? sim->facts.backend : "none",
              .form = sim->facts.form,
              .cut = summary->cut ?: summary->gaps,
              .limit_rule = sim->hangs.rule,
              .coverage = options_text(sim->options, OPTION_COVERAGE),
              .compile_seconds = sim->facts.compile_seconds,
              .simulate_seconds = summary->simulate_seconds,
              .rate = summary->simulate_seconds > 0
                          ? (double)summary->lane_cycles / summary->simulate_seconds
                          : 0,
              .more_seconds = arena_printf(
                  &l->arena, ", \"start\": %.6f, \"prepare\": %.6f, \"waves\": %.6f",
                  sim->facts.start_seconds, summary->prepare_seconds, summary->wave_seconds),
              .more_members = describe_schedule(&l->arena, sim, summary),
              .outputs = sim->outputs,
              .causes = summary->causes,
              .has_tails = sim->tests->rules.reports_tail,
              .planned = summary->lanes,
              .count = summary->lanes,
              .lane = lane_at,
              .source = l->results};
  r.shards = options_shard(sim->options, &r.shard);
  array_each (t, r.shards > 1 ? sim->tests : NULL)
    arrput(r.tests, t->name);
  return r;
}

static bool write_coverage(ledger *l, const char *path, taro_error *error) {
  return l->has_coverage ||
         ((!path || cover_file_write(l->sim->design, &l->cover, path, l->results->summary.coverage,
                                     error)) &&
          write_cover_set(l, options_text(l->sim->options, OPTION_COVER_SET), error));
}

/* Results that still stand get a new time, by which make or a script can tell that they do. */
static bool write_results(ledger *l, report *r, taro_error *error) {
  const char *path = options_text(l->sim->options, OPTION_RESULTS);
  if (!path)
    return true;
  if (l->has_results)
    return utimensat(AT_FDCWD, path, NULL, 0) == 0 || error_from_errno(error, errno, "write", path);
  report_file *files = NULL;
  array_each (file, l->libraries)
    arrput(files, *file);
  array_each (file, l->sim->files.reads)
    arrput(files, *file);
  r->files = files;
  r->coverage_hash = fingerprint_of(&l->arena, r->coverage);
  r->cover_set_hash = fingerprint_of(&l->arena, options_text(l->sim->options, OPTION_COVER_SET));
  bool ok = report_write_json(r, path, error);
  arrfree(files);
  return ok;
}

bool reports_write(ledger *l, taro_error *error) {
  const taro_options *options = l->sim->options;
  if (!options_name_reports(options))
    return true;
  report r = describe(l);
  bool ok = report_write_junit(&r, options_text(options, OPTION_JUNIT), error) &&
            write_coverage(l, r.coverage, error) && write_results(l, &r, error);
  arrfree(r.tests);
  return ok;
}
