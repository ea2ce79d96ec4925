#include "sim/campaign/report/findings.h"

#include <inttypes.h>
#include <stdlib.h>

const char *const site_kind_names[] = {"register", "memory", "wire"};
const char *const fault_class_names[] = {"detected", "hung", "silent", "masked"};
const char *const mutant_status_names[] = {"Killed", "Timeout", "Survived", "NoCoverage"};
const char *const spread_names[] = {"none", "signal", "output"};

taro_findings *findings_create(void) {
  arena a = {0};
  taro_findings *f = arena_new(&a, taro_findings, 1);
  f->arena = a;
  return f;
}

static int compare_faults(const void *left, const void *right) {
  return array_compare_64(&((const fault_finding *)left)->position,
                          &((const fault_finding *)right)->position);
}

static int compare_mutants(const void *left, const void *right) {
  return array_compare_32(&((const mutant_finding *)left)->mutant.id,
                          &((const mutant_finding *)right)->mutant.id);
}

bool findings_sort(taro_findings *f, taro_error *error) {
  if (f->faults)
    qsort(f->faults, arrlenu(f->faults), sizeof *f->faults, compare_faults);
  if (f->mutants)
    qsort(f->mutants, arrlenu(f->mutants), sizeof *f->mutants, compare_mutants);
  array_each (x, f->faults)
    if (x > f->faults && x->position == x[-1].position)
      return error_set(error, TARO_BAD_INPUT, "two faults have the position %" PRIu64, x->position);
  array_each (m, f->mutants)
    if (m > f->mutants && m->mutant.id == m[-1].mutant.id)
      return error_set(error, TARO_BAD_INPUT, "two mutants have the id %u", m->mutant.id);
  return true;
}

const char *findings_site_path(arena *a, const fault_site *site) {
  return arena_printf(a, "%s.%s", site->instance, site->name);
}

const char *findings_reference_key(arena *a, const char *test, uint64_t seed) {
  return arena_printf(a, "%" PRIu64 " %s", seed, test);
}

const char *findings_describe_spread(arena *a, const mutant_finding *m) {
  if (m->spread == SPREAD_NONE)
    return "no cycle ended with a changed signal";
  const char *when = m->cycle == NEVER ? "" : arena_printf(a, " in cycle %" PRIu64, m->cycle);
  return arena_printf(a,
                      m->spread == SPREAD_SIGNAL
                          ? "it changed a signal%s, but no output or printed text"
                          : "it changed an output or the printed text%s",
                      when);
}

const char *taro_findings_gaps(const taro_findings *f) {
  return f->cut;
}

void taro_findings_destroy(taro_findings *f) {
  if (!f)
    return;
  array_each (m, f->mutants)
    arrfree(m->reached_by);
  array_each (part, f->parts)
    taro_findings_destroy(*part);
  arrfree(f->parts);
  arrfree(f->replay_words);
  arrfree(f->references);
  arrfree(f->sites);
  arrfree(f->faults);
  arrfree(f->sources);
  arrfree(f->mutants);
  arena a = f->arena;
  arena_free(&a);
}
