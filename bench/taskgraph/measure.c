/* One timed and checked run of a workload. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/taskgraph/contender.h"
#include "sim/base/clock.h"

static double peak_mib(void) {
  FILE *status = fopen("/proc/self/status", "r");
  double kib = 0;
  for (char line[256]; status && fgets(line, sizeof line, status);)
    if (strncmp(line, "VmHWM:", 6) == 0)
      kib = strtod(line + 6, NULL);
  if (status)
    fclose(status);
  return kib / 1024;
}

/* Returns the heap's free pages, so that no contender inherits those of the one before. */
static void reset_peak(void) {
  malloc_trim(0);
  FILE *control = fopen("/proc/self/clear_refs", "w");
  if (!control)
    return;
  fputs("5", control);
  fclose(control);
}

bool measure(const contender *c, const workload *work, measurement *out) {
  workload_reset(work);
  reset_peak();
  double resident = peak_mib();
  void *self = c->ops->start(work, c->await);
  clock_t cpu_start = clock();
  double start = clock_seconds();
  c->ops->build(self);
  double built = clock_seconds();
  c->ops->run(self);
  *out = (measurement){.build = built - start, .run = clock_seconds() - built};
  out->cpu = (double)(clock() - cpu_start) / CLOCKS_PER_SEC;
  out->peak_mib = peak_mib() - resident;
  c->ops->stop(self);
  return workload_check(work);
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(const measurement *all, unsigned count, size_t field) {
  double values[count];
  for (unsigned i = 0; i < count; i++)
    memcpy(&values[i], (const char *)&all[i] + field, sizeof *values);
  qsort(values, count, sizeof *values, compare);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

measurement measurement_median(const measurement *all, unsigned count) {
  return (measurement){.build = median(all, count, offsetof(measurement, build)),
                       .run = median(all, count, offsetof(measurement, run)),
                       .cpu = median(all, count, offsetof(measurement, cpu)),
                       .peak_mib = median(all, count, offsetof(measurement, peak_mib))};
}
