#include "sim/campaign/report/findings.h"

taro_findings *findings_create(void) {
  arena a = {0};
  taro_findings *f = arena_new(&a, taro_findings, 1);
  f->arena = a;
  return f;
}

const char *taro_findings_gaps(const taro_findings *f) {
  return f->cut;
}

void taro_findings_destroy(taro_findings *f) {
  if (!f)
    return;
  array_each (m, f->mutants)
    arrfree(m->reached_by);
  arrfree(f->replay_words);
  arrfree(f->references);
  arrfree(f->sites);
  arrfree(f->faults);
  arrfree(f->sources);
  arrfree(f->mutants);
  arena a = f->arena;
  arena_free(&a);
}
