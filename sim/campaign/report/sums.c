#include "sim/campaign/report/sums.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

/* Deeper than this, the rest of a path is one level, so that the sums stay small for any name. */
enum { DEEPEST = 64 };

void share_interval(share s, double bounds[2]) {
  const double z = 1.959963984540054;
  double part = (double)s.part;
  double whole = (double)s.whole;
  double reach = z * sqrt(part * (whole - part) / whole + z * z / 4);
  bounds[0] = s.part == 0 ? 0 : (part + z * z / 2 - reach) / (whole + z * z);
  bounds[1] = s.part == s.whole ? 1 : (part + z * z / 2 + reach) / (whole + z * z);
}

/* Also adds each instance above it. */
static uint32_t find_instance(fault_sums *sums, const char *path) {
  ptrdiff_t known = shgeti(sums->instances, path);
  if (known >= 0)
    return (uint32_t)known;
  uint32_t parent = NO_INDEX;
  for (size_t end = 0, depth = 1;; end++, depth++) {
    end += depth < DEEPEST ? strcspn(path + end, ".") : strlen(path + end);
    instance_sum added = {arena_copy(&sums->arena, path, end), .parent = parent};
    if (shgeti(sums->instances, added.key) < 0)
      shputs(sums->instances, added);
    parent = (uint32_t)shgeti(sums->instances, added.key);
    if (!path[end])
      return parent;
  }
}

static void add_counts(fault_counts *sum, const fault_counts *more) {
  sum->faults += more->faults;
  for (int i = 0; i < FAULT_CLASSES; i++)
    sum->classes[i] += more->classes[i];
  for (int i = 0; i < 4; i++)
    sum->iso[i / 2][i % 2] += more->iso[i / 2][i % 2];
}

static void rank_delays(fault_sums *sums, const taro_findings *f) {
  uint64_t *delays = NULL;
  array_each (x, f->faults)
    if (x->class == FAULT_DETECTED && x->detected_at != NEVER)
      arrput(delays, x->detected_at > x->fault.cycle ? x->detected_at - x->fault.cycle : 0);
  if (!delays)
    return;
  size_t count = sums->delay.count = arrlenu(delays);
  qsort(delays, count, sizeof *delays, array_compare_64);
  sums->delay.median = delays[(count - 1) / 2];
  sums->delay.p95 = delays[(95 * count - 1) / 100];
  sums->delay.most = delays[count - 1];
  arrfree(delays);
}

fault_sums fault_sums_make(const taro_findings *f) {
  fault_sums sums = {0};
  sums.sites = arena_new(&sums.arena, site_sum, arrlenu(f->sites));
  array_each (x, f->faults) {
    fault_counts *counts = &sums.sites[x->fault.site].counts;
    counts->faults++;
    counts->classes[x->class]++;
    counts->iso[x->observed_at != NEVER || x->class == FAULT_HUNG][x->class == FAULT_DETECTED]++;
  }
  array_each (site, f->sites) {
    site_sum *sum = &sums.sites[site - f->sites];
    sum->path = findings_site_path(&sums.arena, site);
    sum->instance = find_instance(&sums, site->instance);
    add_counts(&sums.all, &sum->counts);
    add_counts(&sums.instances[sum->instance].own, &sum->counts);
    for (uint32_t i = sum->instance; i != NO_INDEX; i = sums.instances[i].parent)
      add_counts(&sums.instances[i].with_children, &sum->counts);
  }
  rank_delays(&sums, f);
  return sums;
}

void fault_sums_free(fault_sums *sums) {
  shfree(sums->instances);
  arena_free(&sums->arena);
}

static int compare_files(const void *left, const void *right) {
  return strcmp(((const file_sum *)left)->source->path, ((const file_sum *)right)->source->path);
}

static int compare_places(const void *left, const void *right) {
  const mutant *a = &(*(const mutant_finding *const *)left)->mutant;
  const mutant *b = &(*(const mutant_finding *const *)right)->mutant;
  return array_compare_32(&a->start.line, &b->start.line)
             ?: array_compare_32(&a->start.column, &b->start.column)
                    ?: array_compare_32(&a->id, &b->id);
}

mutant_sums mutant_sums_make(const taro_findings *f) {
  mutant_sums sums = {.all.mutants = arrlenu(f->mutants)};
  array_each (source, f->sources)
    arrput(sums.files, (file_sum){.source = source});
  if (sums.files)
    qsort(sums.files, arrlenu(sums.files), sizeof *sums.files, compare_files);
  array_each (m, f->mutants) {
    assert(sums.files);
    file_sum wanted = {.source = &(source_text){.path = m->mutant.file}};
    file_sum *file = bsearch(&wanted, sums.files, arrlenu(sums.files), sizeof *file, compare_files);
    assert(file);
    arrput(file->mutants, m);
    file->counts.mutants++;
    file->counts.statuses[m->status]++;
    sums.all.statuses[m->status]++;
  }
  array_each (file, sums.files)
    if (file->mutants)
      qsort(file->mutants, arrlenu(file->mutants), sizeof *file->mutants, compare_places);
  return sums;
}

void mutant_sums_free(mutant_sums *sums) {
  array_each (file, sums->files)
    arrfree(file->mutants);
  arrfree(sums->files);
}
