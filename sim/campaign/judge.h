/* The sink that compares each trial with its reference. */
#ifndef TARO_CAMPAIGN_JUDGE_H
#define TARO_CAMPAIGN_JUDGE_H

#include "sim/campaign/account.h"
#include "sim/engine/batch.h"

/* A trial's text, beside its reference's. */
typedef struct {
  uint64_t size;   /* so far */
  size_t early;    /* of that, the bytes that the engine has yet to pass on */
  uint64_t window; /* the batch's count of windows when it started; NEVER once it has a record */
  bool differs;
  uint64_t cycle; /* of the first byte that does; NEVER until that cycle has ended */
} text_watch;

typedef struct {
  lane_sink sink;
  account *account;
  /* The batch's own. */
  text_watch *texts;  /* of each place */
  ended_trial *ended; /* stb_ds: since the last flush */
  uint64_t windows;
} judge;

/* `review` may be NULL. */
void judge_attach(account *a, bool (*review)(lane_sink *sink, frame *f), lane_run *run);

/* What a lane that goes on has shown so far, as if it now ended as its reference does. */
outcome judge_so_far(const judge *j, const batch *b, uint32_t lane);

/* Ends it with that outcome. */
void judge_close(judge *j, batch *b, uint32_t lane, outcome o);

static inline const trial *judge_trial(const judge *j, const batch *b, uint32_t lane) {
  return &j->account->of->trials[b->orders[lane].index];
}

static inline reference *judge_reference(const judge *j, const batch *b, uint32_t lane) {
  return &j->account->of->references[judge_trial(j, b, lane)->reference];
}

#endif
