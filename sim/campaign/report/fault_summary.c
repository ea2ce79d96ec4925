/* Prints the summary of a fault campaign. */
#include <inttypes.h>
#include <stdlib.h>

#include "sim/campaign/report/summary.h"

enum { RANKS_SHOWN = 10 };

typedef struct {
  const char *path;
  share vulnerability;
  double least; /* of a sample, the low end of its interval, so that 1 of 1 does not lead */
} ranked;

static int compare_ranks(const void *left, const void *right) {
  const ranked *a = left;
  const ranked *b = right;
  if (a->least != b->least)
    return a->least > b->least ? -1 : 1;
  __uint128_t of_a = (__uint128_t)a->vulnerability.part * b->vulnerability.whole;
  __uint128_t of_b = (__uint128_t)b->vulnerability.part * a->vulnerability.whole;
  if (of_a != of_b)
    return of_a > of_b ? -1 : 1;
  return array_compare_64(&b->vulnerability.whole, &a->vulnerability.whole)
             ?: strcmp(a->path, b->path);
}

static void offer(const summary *s, ranked **list, const char *path, const fault_counts *counts) {
  double bounds[2] = {0};
  if (counts->faults && findings_are_sampled(s->findings))
    share_interval(faults_vulnerability(counts), bounds);
  ranked offered = {path, faults_vulnerability(counts), bounds[0]};
  if (s->verbose ? counts->faults : offered.vulnerability.part)
    arrput(*list, offered);
}

/* Frees the list. */
static void print_ranks(summary *s, const char *heading, ranked *list) {
  if (!list)
    return;
  qsort(list, arrlenu(list), sizeof *list, compare_ranks);
  size_t shown = s->verbose || arrlenu(list) < RANKS_SHOWN ? arrlenu(list) : RANKS_SHOWN;
  int digits = 0;
  for (size_t i = 0; i < shown; i++) {
    int needed = snprintf(NULL, 0, "%" PRIu64, list[i].vulnerability.whole);
    digits = needed > digits ? needed : digits;
  }
  fprintf(s->stream, "most vulnerable %s:\n", heading);
  for (const ranked *r = list; r < list + shown; r++) {
    fprintf(s->stream, "  %7s  %*" PRIu64 " of %*" PRIu64 "  ",
            summary_percent(s, r->vulnerability), digits, r->vulnerability.part, digits,
            r->vulnerability.whole);
    summary_put_text(s, r->path);
    fputc('\n', s->stream);
  }
  if (shown < arrlenu(list))
    fprintf(s->stream, "  and %zu more, which --verbose lists\n", arrlenu(list) - shown);
  arrfree(list);
}

static void print_figures(summary *s, const fault_sums *sums) {
  const fault_counts *all = &sums->all;
  share coverage = faults_diagnostic_coverage(all);
  for (int observed = 1; observed >= 0; observed--)
    fprintf(s->stream, "%sobserved: %" PRIu64 " diagnosed, %" PRIu64 " undiagnosed%s",
            observed ? "" : "not ", all->iso[observed][true], all->iso[observed][false],
            observed ? "; " : "\n");
  fprintf(s->stream, "diagnostic coverage: %s\n",
          coverage.whole ? summary_estimate(s, coverage) : "none observed");
  fprintf(s->stream, "vulnerability: %s silent or hung\n",
          summary_estimate(s, faults_vulnerability(all)));
  if (sums->delay.count)
    fprintf(s->stream,
            "time to detect, in cycles: median %" PRIu64 ", 95th percentile %" PRIu64
            ", most %" PRIu64 "\n",
            sums->delay.median, sums->delay.p95, sums->delay.most);
}

static void print_first(summary *s, fault_class class, const char *heading) {
  const taro_findings *f = s->findings;
  array_each (x, f->faults) {
    if (x->class != class)
      continue;
    const char *name = arena_printf(
        &s->arena, "%s:%s", fault_name_bit(&s->arena, &f->sites[x->fault.site], x->fault.bit),
        fault_kind_names[x->fault.kind]);
    if (x->fault.kind == FAULT_FLIP)
      name = arena_printf(&s->arena, "%s@%" PRIu64, name, x->fault.cycle);
    fprintf(s->stream, "%s ", heading);
    summary_put_text(s, name);
    if (x->observed_at != NEVER)
      fprintf(s->stream, ", observed in cycle %" PRIu64, x->observed_at);
    fputc('\n', s->stream);
    summary_put_replays(s, x->reference, "--fault", name);
    return;
  }
}

void faults_print(summary *s) {
  fault_sums sums = fault_sums_make(s->findings);
  summary_put_counts(s, fault_class_names, sums.all.classes, FAULT_CLASSES);
  if (sums.all.faults)
    print_figures(s, &sums);
  ranked *instances = NULL, *sites = NULL;
  for (ptrdiff_t i = 0; i < shlen(sums.instances); i++)
    offer(s, &instances, sums.instances[i].key, &sums.instances[i].own);
  for (size_t i = 0; i < arrlenu(s->findings->sites); i++)
    offer(s, &sites, sums.sites[i].path, &sums.sites[i].counts);
  print_ranks(s, "instances, without their children", instances);
  print_ranks(s, "sites", sites);
  print_first(s, FAULT_SILENT, "first SILENT:");
  print_first(s, FAULT_HUNG, "first HUNG:");
  fault_sums_free(&sums);
}
