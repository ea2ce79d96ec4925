/* Writes the sites, the sums and the rows of a fault campaign's results. */
#include <inttypes.h>
#include <stdlib.h>

#include "sim/campaign/report/results_file.h"

static void put_counts(FILE *stream, const fault_counts *c) {
  fprintf(stream, "\"faults\": %" PRIu64, c->faults);
  for (int i = 0; i < FAULT_CLASSES; i++)
    fprintf(stream, ", \"%s\": %" PRIu64, fault_class_names[i], c->classes[i]);
  fprintf(stream, ", \"observed_diagnosed\": %" PRIu64 ", \"observed_undiagnosed\": %" PRIu64,
          c->iso[true][true], c->iso[true][false]);
}

static void put_totals(FILE *stream, const taro_findings *f, const fault_sums *sums) {
  const fault_counts *all = &sums->all;
  put_counts(stream, all);
  fprintf(stream,
          ",\n  \"unobserved_diagnosed\": %" PRIu64 ", \"unobserved_undiagnosed\": %" PRIu64,
          all->iso[false][true], all->iso[false][false]);
  results_put_share(stream, f, "diagnostic_coverage", faults_diagnostic_coverage(all));
  results_put_share(stream, f, "vulnerability", faults_vulnerability(all));
  for (int i = 0; i < FAULT_CLASSES; i++) {
    char key[32];
    snprintf(key, sizeof key, "%s_share", fault_class_names[i]);
    results_put_share(stream, f, key, (share){all->classes[i], all->faults});
  }
  fputs(",\n  \"time_to_detect\": ", stream);
  if (sums->delay.count)
    fprintf(stream, "{\"median\": %" PRIu64 ", \"p95\": %" PRIu64 ", \"most\": %" PRIu64 "}",
            sums->delay.median, sums->delay.p95, sums->delay.most);
  else
    fputs("null", stream);
}

static void put_summary(FILE *stream, const taro_findings *f, const fault_sums *sums) {
  fputs(",\n \"summary\": {", stream);
  put_totals(stream, f, sums);
  fputs(",\n  \"instances\": [", stream);
  for (ptrdiff_t i = 0; i < shlen(sums->instances); i++) {
    const instance_sum *sum = &sums->instances[i];
    fputs(i ? ",\n   {\"instance\": " : "\n   {\"instance\": ", stream);
    json_put_string(stream, sum->key);
    if (sum->parent != NO_INDEX)
      json_put_member(stream, "parent", sums->instances[sum->parent].key);
    fputs(", ", stream);
    put_counts(stream, &sum->with_children);
    fputs(", \"own\": {", stream);
    put_counts(stream, &sum->own);
    fputs("}}", stream);
  }
  fputs("],\n  \"sites\": [", stream);
  for (size_t i = 0; i < arrlenu(f->sites); i++) {
    fputs(i ? ",\n   {\"site\": " : "\n   {\"site\": ", stream);
    json_put_string(stream, sums->sites[i].path);
    fputs(", ", stream);
    put_counts(stream, &sums->sites[i].counts);
    fputc('}', stream);
  }
  fputs("]}", stream);
}

static void put_site(FILE *stream, const fault_site *site) {
  fputs("{\"instance\": ", stream);
  json_put_string(stream, site->instance);
  json_put_member(stream, "name", site->name);
  fprintf(stream, ", \"kind\": \"%s\", \"width\": %u", site_kind_names[site->kind], site->width);
  if (site->has_range)
    fprintf(stream, ", \"left\": %d, \"right\": %d", site->left, site->right);
  if (site->kind == SITE_MEMORY)
    fprintf(stream, ", \"depth\": %" PRIu64 ", \"base\": %" PRId64, site->depth, site->base);
  json_put_member(stream, "file", site->at.file);
  if (site->at.file)
    fprintf(stream, ", \"line\": %u", site->at.line);
  fputc('}', stream);
}

void faults_put_sums(FILE *stream, const taro_findings *f) {
  fault_sums sums = fault_sums_make(f);
  put_summary(stream, f, &sums);
  fault_sums_free(&sums);
  fputs(",\n \"sites\": [", stream);
  array_each (site, f->sites) {
    fputs(site == f->sites ? "\n  " : ",\n  ", stream);
    put_site(stream, site);
  }
  fputc(']', stream);
}

/* The rows are many, so they avoid printf, and each name is escaped only once. */
static void put_number(FILE *stream, const char *before, uint64_t number) {
  char digits[24];
  char *start = digits + sizeof digits;
  do
    *--start = (char)('0' + number % 10);
  while (number /= 10);
  fputs_unlocked(before, stream);
  fwrite_unlocked(start, 1, (size_t)(digits + sizeof digits - start), stream);
}

static void put_cycle(FILE *stream, const char *before, uint64_t cycle) {
  fputs_unlocked(before, stream);
  if (cycle == NEVER)
    fputs_unlocked("null", stream);
  else
    put_number(stream, "", cycle);
}

/* A JSON string without its closing quote. */
static const char *open_string(arena *a, const char *text) {
  char *escaped = NULL;
  size_t size = 0;
  FILE *stream = memory_checked(open_memstream(&escaped, &size));
  json_put_string(stream, text);
  char *kept = arena_take_stream(a, stream, &escaped);
  kept[size - 1] = '\0';
  return kept;
}

static void put_row(FILE *stream, const taro_findings *f, const fault_finding *x, const char *site,
                    const char *test) {
  int64_t indices[2];
  int count = fault_index_bit(&f->sites[x->fault.site], x->fault.bit, indices);
  fputs_unlocked(site, stream);
  for (int i = 0; i < count; i++) {
    put_number(stream, indices[i] < 0 ? "[-" : "[", (uint64_t)llabs(indices[i]));
    putc_unlocked(']', stream);
  }
  fputs_unlocked("\", \"kind\": \"", stream);
  fputs_unlocked(fault_kind_names[x->fault.kind], stream);
  put_cycle(stream, "\", \"cycle\": ", x->fault.kind == FAULT_FLIP ? x->fault.cycle : NEVER);
  fputs_unlocked(", \"test\": ", stream);
  fputs_unlocked(test, stream);
  put_number(stream, "\", \"seed\": ", f->references[x->reference].seed);
  fputs_unlocked(", \"status\": \"", stream);
  fputs_unlocked(fault_class_names[x->class], stream);
  put_cycle(stream, "\", \"observed_at\": ", x->observed_at);
  put_cycle(stream, ", \"detected_at\": ", x->detected_at);
}

/* A row has its position only after a gap. */
void faults_put_rows(FILE *stream, const taro_findings *f) {
  arena a = {0};
  const char **sites = arena_new(&a, const char *, arrlenu(f->sites));
  const char **tests = arena_new(&a, const char *, arrlenu(f->references));
  array_each (site, f->sites)
    sites[site - f->sites] = open_string(&a, findings_site_path(&a, site));
  array_each (r, f->references)
    tests[r - f->references] = open_string(&a, r->test);
  fputs(",\n \"faults\": [", stream);
  uint64_t expected = f->shard;
  for (size_t i = 0; i < arrlenu(f->faults) && !ferror_unlocked(stream); i++) {
    const fault_finding *x = &f->faults[i];
    fputs_unlocked(i ? ",\n  {\"site\": " : "\n  {\"site\": ", stream);
    put_row(stream, f, x, sites[x->fault.site], tests[x->reference]);
    if (x->position != expected)
      put_number(stream, ", \"position\": ", x->position);
    putc_unlocked('}', stream);
    expected = x->position + f->shards;
  }
  fputs("\n ]", stream);
  arena_free(&a);
}
