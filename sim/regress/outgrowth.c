#include "sim/regress/outgrowth.h"

#include <sys/param.h>

#include "sim/engine/batch.h"

typedef struct {
  lane_sink sink;
  outgrowth *account;
  bool may_halt;
} outgrowth_sink;

void outgrowth_add_room(outgrowth *account, uint32_t outgrown) {
  array_each (known, account->rooms)
    if (*known == outgrown)
      return;
  arrput(account->rooms, outgrown);
}

/* Batches claim lanes by adding to next_position, so all before its old value will still run. */
static void halt_if_common(outgrowth *account, lane_run *run) {
  uint64_t count = run->source->count;
  uint64_t next = atomic_load_explicit(&run->next_position, memory_order_relaxed);
  if (account->has_halted || arrlenu(account->lanes) * OUTGROWTH_COMMON < MIN(next, count))
    return;
  next = atomic_exchange_explicit(&run->next_position, count, memory_order_relaxed);
  account->started = MIN(next, count);
  account->has_halted = true;
}

static bool abandon(lane_sink *sink, frame *f, uint32_t lane, const page_shortage *shortage) {
  const outgrowth_sink *s = (outgrowth_sink *)sink;
  if (shortage)
    return true;
  pthread_mutex_lock(&s->account->lock);
  outgrowth_add_room(s->account, f->batch->transcripts[lane].outgrown);
  arrput(s->account->lanes, f->batch->orders[lane].index);
  if (s->may_halt)
    halt_if_common(s->account, f->batch->run);
  pthread_mutex_unlock(&s->account->lock);
  return true;
}

void outgrowth_attach(outgrowth *account, bool may_halt, lane_run *run) {
  outgrowth_sink s = {{sizeof s, .abandon = abandon}, account, may_halt};
  run->abandons_outgrown = account != NULL;
  if (account)
    lane_run_add_sink(run, &s.sink);
}

bool outgrowth_check(const outgrowth *account, taro_error *error) {
  return !account || !account->rooms || error_set(error, TARO_MACHINE, "a lane needs more room");
}

void outgrowth_free(outgrowth *account) {
  arrfree(account->rooms);
  arrfree(account->lanes);
  account->has_halted = false;
}
