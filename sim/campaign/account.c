/* The journal's first entry names the campaign. Each later one lists ended trials, with any message
 * and its zero byte after each. */
#include "sim/campaign/account.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/clock.h"

#define INTERVAL 0.1

typedef struct {
  uint64_t index, kind, differs[MONITOR_COUNT], alarm, failure;
} stored_trial;

typedef struct {
  account *account;
  const char *heading;
  bool has_heading;
} resumption;

static double work_of(const campaign *c, const trial *t) {
  return (double)(c->references[t->reference].cycles - (c->window ? t->limbs[LIMB_WHEN] : 0)) + 1;
}

static void note(account *a, const ended_trial *end) {
  campaign *c = a->of;
  const trial *t = &c->trials[end->index];
  c->outcomes[end->index] = end->outcome;
  if (t->subject == NO_INDEX)
    return;
  a->ended++;
  a->failed += end->outcome.kind == OUTCOME_FAILED;
  a->work_done += work_of(c, t);
  if (c->killers && end->outcome.kind == OUTCOME_FAILED && t->reference < c->killers[t->subject])
    c->killers[t->subject] = t->reference;
}

static bool take_entry(void *context, const char *bytes, size_t size, taro_error *error) {
  resumption *r = context;
  campaign *c = r->account->of;
  if (!r->has_heading)
    return (r->has_heading = size == strlen(r->heading) && !memcmp(bytes, r->heading, size)) ||
           error_set(error, TARO_BAD_INPUT,
                     "--resume: %s is from another design, other options or other inputs; leave "
                     "out --resume to start again",
                     r->account->journal.path);
  for (const char *end = bytes + size; bytes < end;) {
    stored_trial s;
    const char *message = bytes + sizeof s;
    const char *last =
        (size_t)(end - bytes) > sizeof s ? memchr(message, 0, (size_t)(end - message)) : NULL;
    if (last)
      memcpy(&s, bytes, sizeof s);
    if (!last || s.index >= arrlenu(c->trials) || s.kind == OUTCOME_OPEN || s.kind > OUTCOME_HUNG ||
        c->outcomes[s.index].kind != OUTCOME_OPEN)
      return error_set(error, TARO_BAD_INPUT, "--resume: %s is damaged", r->account->journal.path);
    bool has_message = c->of_mutants && s.kind == OUTCOME_FAILED;
    note(r->account, &(ended_trial){s.index,
                                    {(outcome_kind)s.kind,
                                     {s.differs[0], s.differs[1]},
                                     s.alarm,
                                     s.failure,
                                     has_message ? memory_checked(strdup(message)) : NULL}});
    bytes = last + 1;
  }
  return r->account->has_outcomes = true;
}

const char *account_home(const campaign *c) {
  return journal_can_lie_beside(c->settings.results) ? c->settings.results
         : journal_can_lie_beside(c->settings.html)  ? c->settings.html
                                                     : NULL;
}

bool account_open(account *a, campaign *c, taro_error *error) {
  *a = (account){c, .lock = PTHREAD_MUTEX_INITIALIZER};
  taro_findings *f = c->findings;
  array_each (t, c->trials) {
    a->trials += t->subject != NO_INDEX;
    a->work += t->subject != NO_INDEX ? work_of(c, t) : 0;
  }
  if (!account_home(c))
    return true;
  const char *path = arena_printf(&f->arena, "%s.journal", account_home(c));
  /* The shortcuts decide which trials of mutants there are. */
  resumption r = {a, .heading = arena_printf(&f->arena,
                                             "taro-sim campaign 1, run %s, shard %" PRIu64
                                             "/%" PRIu64 ", %zu lanes",
                                             f->run_hash, f->shard, f->shards, arrlenu(c->trials))};
  bool ok = guard_try(&c->reference_sim->guard, GUARD_OUTPUT, "the journal", path, error) &&
            journal_open(&a->journal, path, error);
  a->has_outcomes = ok && c->settings.resumes; /* so that one which is refused stays */
  ok = ok && journal_read(&a->journal, c->settings.resumes ? take_entry : NULL, &r, error) &&
       (r.has_heading || journal_append(&a->journal, r.heading, strlen(r.heading), error));
  a->has_outcomes &= !ok || a->ended;
  a->work -= a->work_done;
  a->work_done = 0;
  return ok;
}

bool account_wants(account *a, uint64_t index) {
  const campaign *c = a->of;
  const trial *t = &c->trials[index];
  pthread_mutex_lock(&a->lock);
  bool is_open = c->outcomes[index].kind == OUTCOME_OPEN;
  bool is_moot = is_open && c->killers && c->settings.takes_shortcuts && t->subject != NO_INDEX &&
                 c->killers[t->subject] < t->reference;
  if (is_moot)
    note(a, &(ended_trial){index, {.kind = OUTCOME_ENDED}});
  pthread_mutex_unlock(&a->lock);
  return is_open && !is_moot;
}

bool account_save(account *a, taro_error *error) {
  bool ok = !arrlenu(a->unwritten) ||
            journal_append(&a->journal, a->unwritten, arrlenu(a->unwritten), error);
  a->has_outcomes |= arrlenu(a->unwritten) > 0;
  array_clear(a->unwritten);
  return ok;
}

static void show_progress(const account *a, double now) {
  const taro_campaign *request = a->of->request;
  double seconds = now - a->started;
  taro_progress progress = {a->trials, a->ended, a->failed, seconds,
                            a->work_done > 0 ? seconds * (a->work / a->work_done - 1) : -1};
  if (request->progress)
    request->progress(request->context, &progress);
}

bool account_take(account *a, ended_trial **ended, uint64_t lane_cycles, taro_error *error) {
  pthread_mutex_lock(&a->lock);
  a->lane_cycles += lane_cycles;
  while (arrlenu(*ended)) {
    ended_trial end = arrpop(*ended);
    const outcome *o = &end.outcome;
    note(a, &end);
    joins_release(&a->joins, a->of, end.index, ended);
    if (!a->journal.path || a->of->trials[end.index].subject == NO_INDEX)
      continue;
    stored_trial s = {end.index, o->kind, {o->differs[0], o->differs[1]}, o->alarm, o->failure};
    array_append(&a->unwritten, &s, sizeof s);
    array_append(&a->unwritten, o->message ?: "", strlen(o->message ?: "") + 1);
  }
  double now = clock_seconds();
  bool ok = true;
  if (now >= a->next_due) {
    a->next_due = now + INTERVAL;
    ok = account_save(a, error);
    show_progress(a, now);
  }
  pthread_mutex_unlock(&a->lock);
  return ok;
}

void account_close(account *a, bool keep) {
  journal_close(&a->journal, keep && a->has_outcomes);
  arrfree(a->unwritten);
  joins_free(&a->joins);
}
