/* Writes a mutation campaign's results, by the mutation-testing-report-schema of Stryker. */
#include <inttypes.h>

#include "sim/campaign/report/columns.h"
#include "sim/campaign/report/results_file.h"

static void put_counts(FILE *stream, const taro_findings *f, const mutant_counts *c) {
  fprintf(stream, "\"summary\": {\"mutants\": %" PRIu64, c->mutants);
  for (int i = 0; i < MUTANT_STATUSES; i++)
    fprintf(stream, ", \"%s\": %" PRIu64, mutant_status_names[i], c->statuses[i]);
  results_put_share(stream, f, "score", mutants_score(c));
  fputc('}', stream);
}

/* The schema's tests are the references, and a test's id is its index among them. */
static void put_tests(FILE *stream, arena *a, const taro_findings *f) {
  fputs(",\n \"testFiles\": {", stream);
  json_put_string(stream, f->top);
  fputs(": {\"tests\": [", stream);
  for (uint32_t i = 0; i < array_count(f->references); i++) {
    const reference_summary *r = &f->references[i];
    fprintf(stream, "%s\n  {\"id\": \"%u\"", i ? "," : "", i);
    json_put_member(stream, "name", arena_printf(a, "%s seed %" PRIu64, r->test, r->seed));
    fputc('}', stream);
  }
  fputs("]}}", stream);
}

static const char *give_reason(arena *a, const mutant_finding *m) {
  if (m->status == MUTANT_SURVIVED)
    return findings_describe_spread(a, m);
  if (m->status == MUTANT_NO_COVERAGE)
    return "no test reaches it";
  return m->message ?: m->status == MUTANT_KILLED ? "a test failed" : "a test hung";
}

static void put_place(FILE *stream, const char *before, const char **lines, source_place place) {
  fprintf(stream, "%s{\"line\": %u, \"column\": %u}", before, place.line,
          columns_convert(lines, place, TO_CHARACTERS));
}

static void put_mutant(FILE *stream, arena *a, const char **lines, const mutant_finding *m) {
  fprintf(stream, "{\"id\": \"%u\"", m->mutant.id);
  json_put_member(stream, "mutatorName", m->mutant.mutator);
  put_place(stream, ", \"location\": {\"start\": ", lines, m->mutant.start);
  put_place(stream, ", \"end\": ", lines, m->mutant.end);
  fputc('}', stream);
  json_put_member(stream, "original", m->mutant.original);
  json_put_member(stream, "replacement", m->mutant.replacement);
  json_put_member(stream, "status", mutant_status_names[m->status]);
  json_put_member(stream, "statusReason", give_reason(a, m));
  json_put_member(stream, "spread", m->status == MUTANT_SURVIVED ? spread_names[m->spread] : NULL);
  json_put_member(stream, "message", m->message);
  if (m->reference != NO_INDEX)
    fprintf(stream, ", \"reference\": %u", m->reference);
  if (m->cycle != NEVER)
    fprintf(stream, ", \"cycle\": %" PRIu64, m->cycle);
  if (m->status == MUTANT_KILLED && m->reference != NO_INDEX)
    fprintf(stream, ", \"killedBy\": [\"%u\"]", m->reference);
  fputs(", \"coveredBy\": [", stream);
  array_each (r, m->reached_by)
    fprintf(stream, r == m->reached_by ? "\"%u\"" : ", \"%u\"", *r);
  fputs("]}", stream);
}

static void put_file(FILE *stream, arena *a, const taro_findings *f, const file_sum *file) {
  const char **lines = columns_find_lines(file->source->text);
  json_put_string(stream, file->source->path);
  /* Viewers colour by Prism's names, where this one covers SystemVerilog too. */
  fputs(": {\"language\": \"verilog\", ", stream);
  put_counts(stream, f, &file->counts);
  json_put_member(stream, "source", file->source->text);
  fputs(", \"mutants\": [", stream);
  array_each (m, file->mutants) {
    fputs(m == file->mutants ? "\n   " : ",\n   ", stream);
    put_mutant(stream, a, lines, *m);
  }
  fputs("]}", stream);
  arrfree(lines);
}

void mutants_put(FILE *stream, const taro_findings *f) {
  arena a = {0};
  mutant_sums sums = mutant_sums_make(f);
  fputs(",\n \"schemaVersion\": \"1\", \"thresholds\": {\"high\": 80, \"low\": 60}, "
        "\"framework\": {\"name\": \"taro-sim\", \"version\": \"" TARO_VERSION "\"},\n ",
        stream);
  put_counts(stream, f, &sums.all);
  put_tests(stream, &a, f);
  fputs(",\n \"files\": {", stream);
  array_each (file, sums.files) {
    fputs(file == sums.files ? "\n  " : ",\n  ", stream);
    put_file(stream, &a, f, file);
  }
  fputs("\n }", stream);
  mutant_sums_free(&sums);
  arena_free(&a);
}
