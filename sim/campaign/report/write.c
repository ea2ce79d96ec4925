/* Writes findings as a results file, and as a page, whose data is much the same. */
#include <inttypes.h>

#include "sim/campaign/report/results_file.h"
#include "sim/page/page.h"

void results_put_share(FILE *stream, const taro_findings *f, const char *key, share s) {
  if (!s.whole) {
    fprintf(stream, ", \"%s\": null", key);
    return;
  }
  fprintf(stream, ", \"%s\": %.9g", key, (double)s.part / (double)s.whole);
  if (!findings_have_intervals(f))
    return;
  double bounds[2];
  share_interval(s, bounds);
  fprintf(stream, ", \"%s_interval\": [%.9g, %.9g]", key, bounds[0], bounds[1]);
}

/* Opens the object, with the members that both kinds of campaign have. */
static void put_head(FILE *stream, const taro_findings *f) {
  fputs("{\"format\": 1", stream);
  json_put_member(stream, "campaign", findings_noun(f));
  json_put_member(stream, "top", f->top);
  json_put_member(stream, "run_hash", f->run_hash ?: "");
  json_put_member(stream, "backend", f->backend ?: "none");
  fprintf(stream,
          ",\n \"shard\": [%" PRIu64 ", %" PRIu64 "], \"population\": %" PRIu64
          ", \"sampled\": %" PRIu64 ", \"planned\": %" PRIu64 ", \"complete\": %s",
          f->shard, f->shards, f->population, f->sampled, f->planned, f->cut ? "false" : "true");
  json_put_member(stream, "cut", f->cut);
  fprintf(stream, ",\n \"seconds\": %.6f, \"lane_cycles\": %" PRIu64 ",\n \"replay\": {\"words\": ",
          f->seconds, f->lane_cycles);
  json_put_strings(stream, f->replay_words, arrlenu(f->replay_words));
  fprintf(stream,
          ", \"design_words\": %u, \"lists_tests\": %s, \"compares\": %s},\n \"references\": [",
          f->design_words, f->lists_tests ? "true" : "false", f->compares ? "true" : "false");
  array_each (r, f->references) {
    fputs(r == f->references ? "\n  {\"test\": " : ",\n  {\"test\": ", stream);
    json_put_string(stream, r->test);
    fprintf(stream, ", \"seed\": %" PRIu64 ", \"cycles\": %" PRIu64 ", \"limit\": %" PRIu64 "}",
            r->seed, r->cycles, r->limit);
  }
  fputc(']', stream);
}

static void put_all(FILE *stream, const taro_findings *f, bool with_faults) {
  put_head(stream, f);
  (f->of_mutants ? mutants_put : faults_put_sums)(stream, f);
  if (!f->of_mutants && with_faults)
    faults_put_rows(stream, f);
  fputs("}\n", stream);
}

bool findings_write_json(const taro_findings *f, const char *path, taro_error *error) {
  file_draft draft;
  if (!path || !file_begin(&draft, path, error))
    return !path;
  put_all(draft.stream, f, true);
  return file_commit(&draft, error);
}

/* The two cycles are one more than they were, so that NEVER is 0 and takes no room. */
static void add_faults(page *p, const taro_findings *f) {
  static const char *const columns[] = {"site",   "bit",      "kind",     "cycle", "reference",
                                        "status", "observed", "detected", NULL};
  page_begin_table(p, columns, arrlenu(f->faults));
  array_each (x, f->faults)
    page_add_row(p, (uint64_t[]){x->fault.site, x->fault.bit, x->fault.kind, x->fault.cycle,
                                 x->reference, x->class, x->observed_at + 1, x->detected_at + 1});
}

bool findings_write_html(const taro_findings *f, const char *path, taro_error *error) {
  page p;
  if (!path || !page_begin(&p, f->of_mutants ? PAGE_MUTANTS : PAGE_FAULTS, path, error))
    return !path;
  put_all(p.json, f, false);
  if (!f->of_mutants)
    add_faults(&p, f);
  return page_commit(&p, error);
}
