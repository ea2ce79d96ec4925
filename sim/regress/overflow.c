#include "sim/regress/overflow.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

/* Each rerun has this many times fewer lanes in flight. */
enum { THINNING = 4 };

/* In a design that fills its memory without end, each lane would go up to the limit in turn. So
 * there is no further rerun once this many are lost and a whole rerun has ended none. */
enum { HOPELESS_LANES = 16 };

static uint64_t in_flight(const job *j) {
  return (uint64_t)j->shape.lanes * j->shape.batches;
}

/* A testbench or an observer has seen the lane's cycles, and must not see them twice. */
static bool can_rerun(const job *j) {
  return !j->replay && !j->sim->testbench.library && !j->sim->observe && in_flight(j) > 1;
}

static void lose(overflow_account *account, uint64_t count, uint64_t index,
                 page_shortage shortage) {
  if (count && (!account->lost || index < account->first_lost)) {
    account->first_lost = index;
    account->shortage = shortage;
  }
  account->lost += count;
}

bool overflow_take(batch *b, uint32_t lane, const page_shortage *shortage, taro_error *error) {
  if (shortage->is_crowded && can_rerun(b->job))
    arrput(b->overflow.crowded, b->indexes[lane]);
  else
    lose(&b->overflow, 1, b->indexes[lane], *shortage);
  return lane_files_take_back(&b->transcripts[lane].files, error);
}

void overflow_collect(batch *b) {
  overflow_account *all = &b->job->overflow, *own = &b->overflow;
  array_each (index, own->crowded)
    arrput(all->crowded, *index);
  lose(all, own->lost, own->first_lost, own->shortage);
  arrfree(own->crowded);
  *own = (overflow_account){0};
}

static int compare_indexes(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

static void thin_out(job *j) {
  uint64_t most = in_flight(j) / THINNING ?: 1;
  most = arrlenu(j->rerun) < most ? arrlenu(j->rerun) : most;
  job_shape *shape = &j->shape;
  shape->batches = most < shape->batches ? (uint32_t)most : shape->batches;
  assert(shape->batches > 0);
  shape->lanes = (uint32_t)(most / shape->batches);
}

bool overflow_plan_rerun(job *j, bool sound) {
  overflow_account *account = &j->overflow;
  uint64_t crowded = arrlenu(account->crowded);
  bool is_hopeless = account->lost >= HOPELESS_LANES &&
                     crowded + account->lost - j->lost_before == arrlenu(j->rerun);
  arrfree(j->rerun);
  if (!sound || !crowded || is_hopeless || ledger_is_cut(j->ledger)) {
    account->lost += is_hopeless ? crowded : 0;
    arrfree(account->crowded);
    return false;
  }
  j->rerun = account->crowded;
  account->crowded = NULL;
  qsort(j->rerun, crowded, sizeof *j->rerun, compare_indexes);
  j->lost_before = account->lost;
  j->first_lane_printed = 0;
  atomic_store_explicit(&j->next_lane, 0, memory_order_relaxed);
  thin_out(j);
  return true;
}

bool overflow_check(const job *j, taro_error *error) {
  const overflow_account *account = &j->overflow;
  if (!account->lost)
    return true;
  const lane_span *span = results_span(j->results, account->first_lost);
  const memory *m = account->shortage.memory;
  char others[64] = "";
  if (account->lost > 1)
    snprintf(others, sizeof others, "; %" PRIu64 " lanes in all were left unended", account->lost);
  error_set(error, TARO_MACHINE,
            "%s:%u: seed %" PRIu64 " outgrew %zu KiB of pages in a write to %s, and %s%s",
            m->at.file ?: "design", m->at.line, span_seed(span, account->first_lost),
            account->shortage.bytes >> 10, m->name,
            account->shortage.is_crowded
                ? "there is no room for more: raise --page-limit, or run fewer lanes at once"
                : "may have no more: raise --page-limit",
            others);
  return test_blame(span->test, j->sim->options, error);
}
