#include "sim/campaign/joins.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

enum { FOOTPRINTS_PER_TRIAL = 4, MOST_FOOTPRINTS = 1 << 24 };

static void begin(joins *j, size_t trials) {
  j->size = MIN(FOOTPRINTS_PER_TRIAL * trials, MOST_FOOTPRINTS);
  assert(j->size > 0);
  j->footprints = memory_checked(calloc(j->size, sizeof *j->footprints));
  j->first_waiting = memory_checked(calloc(trials, sizeof *j->first_waiting));
  j->next_waiting = memory_checked(calloc(trials, sizeof *j->next_waiting));
}

static ended_trial inherit(const campaign *c, uint32_t index, outcome own, uint64_t leader) {
  outcome o = c->outcomes[leader];
  if (own.differs[MONITOR_OUTER] != NEVER)
    o.differs[MONITOR_OUTER] = own.differs[MONITOR_OUTER];
  if (own.alarm != NEVER)
    o.alarm = own.alarm;
  return (ended_trial){index, o};
}

/* No trial waits for itself, since the one that it joins can only join at a later checkpoint. */
bool joins_try(joins *j, campaign *c, footprint at, outcome so_far, ended_trial **ended) {
  if (!j->size)
    begin(j, arrlenu(c->trials));
  footprint *found = &j->footprints[at.state % j->size];
  if (found->state != at.state || found->checkpoint != at.checkpoint ||
      c->trials[found->trial].reference != c->trials[at.trial].reference) {
    *found = at;
    return false;
  }
  if (c->outcomes[found->trial].kind != OUTCOME_OPEN) {
    arrput(*ended, inherit(c, at.trial, so_far, found->trial));
    return true;
  }
  so_far.kind = OUTCOME_OPEN;
  c->outcomes[at.trial] = so_far;
  j->next_waiting[at.trial] = j->first_waiting[found->trial];
  j->first_waiting[found->trial] = at.trial;
  return true;
}

void joins_release(joins *j, const campaign *c, uint64_t index, ended_trial **ended) {
  for (uint32_t at = j->size ? j->first_waiting[index] : 0; at; at = j->next_waiting[at])
    arrput(*ended, inherit(c, at, c->outcomes[at], index));
}

void joins_free(joins *j) {
  free(j->footprints);
  free(j->first_waiting);
  free(j->next_waiting);
}
