#include "sim/regress/overflow.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "sim/engine/batch.h"

/* Each rerun has this many times fewer lanes in flight. */
enum { THINNING = 4 };

/* In a design that fills its memory without end, each lane would go up to the limit in turn. So
 * there is no further rerun once this many are lost and a whole rerun has ended none. */
enum { HOPELESS_LANES = 16 };

typedef struct {
  lane_sink sink;
  overflow_account *account;
  bool may_rerun;
} overflow_sink;

static uint64_t in_flight(const run_shape *shape) {
  return (uint64_t)shape->lanes * shape->batches;
}

static bool abandon(lane_sink *sink, frame *f, uint32_t lane, const page_shortage *shortage) {
  const overflow_sink *s = (overflow_sink *)sink;
  overflow_account *account = s->account;
  const lane_order *order = &f->batch->orders[lane];
  if (!shortage)
    return true;
  pthread_mutex_lock(&account->lock);
  if (shortage->is_crowded && s->may_rerun && in_flight(&f->batch->run->shape) > 1) {
    arrput(account->crowded, order->index);
  } else if (account->lost++ == 0 || order->index < account->first_lost.index) {
    account->first_lost = *order;
    account->shortage = *shortage;
  }
  pthread_mutex_unlock(&account->lock);
  return true;
}

void overflow_attach(overflow_account *account, bool may_rerun, lane_run *run) {
  array_each (client, run->clients)
    may_rerun &= !(*client)->runs_user_code;
  overflow_sink s = {{sizeof s, .abandon = abandon}, account, may_rerun};
  lane_run_add_sink(run, &s.sink);
}

static void thin_out(run_shape *shape, uint64_t lanes) {
  uint64_t most = in_flight(shape) / THINNING ?: 1;
  most = lanes < most ? lanes : most;
  shape->batches = most < shape->batches ? (uint32_t)most : shape->batches;
  assert(shape->batches > 0);
  shape->lanes = (uint32_t)(most / shape->batches);
}

bool overflow_plan_rerun(overflow_account *account, bool sound, run_shape *shape) {
  uint64_t crowded = arrlenu(account->crowded);
  bool is_hopeless = account->lost >= HOPELESS_LANES &&
                     crowded + account->lost - account->lost_before == arrlenu(account->rerun);
  arrfree(account->rerun);
  if (!sound || !crowded || is_hopeless) {
    account->lost += is_hopeless ? crowded : 0;
    arrfree(account->crowded);
    return false;
  }
  account->rerun = account->crowded;
  account->crowded = NULL;
  qsort(account->rerun, crowded, sizeof *account->rerun, array_compare_64);
  account->lost_before = account->lost;
  thin_out(shape, crowded);
  return true;
}

bool overflow_check(const overflow_account *account, taro_error *error) {
  if (!account->lost)
    return true;
  const memory *m = account->shortage.memory;
  char others[64] = "";
  if (account->lost > 1)
    snprintf(others, sizeof others, "; %" PRIu64 " lanes in all were left unended", account->lost);
  error_set(error, TARO_MACHINE,
            "%s:%u: seed %" PRIu64 " outgrew %zu KiB of pages in a write to %s, and %s%s",
            m->at.file ?: "design", m->at.line, account->first_lost.seed,
            account->shortage.bytes >> 10, m->name,
            account->shortage.is_crowded
                ? "there is no room for more: raise --page-limit, or run fewer lanes at once"
                : "may have no more: raise --page-limit",
            others);
  return test_blame(account->first_lost.test, error);
}
