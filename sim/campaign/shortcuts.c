#include "sim/campaign/shortcuts.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "sim/backend/profile.h"
#include "sim/backend/steer.h"
#include "sim/base/digest.h"
#include "sim/campaign/judge.h"
#include "sim/engine/ending.h"
#include "sim/netlist/known.h"

enum { LEAST_WINDOW = 16, MOST_WINDOW = 1024, COPY_BYTES = 1 << 30 };

bool shortcuts_suit(const campaign *c) {
  const taro_sim *sim = c->reference_sim;
  return c->settings.takes_shortcuts && !c->of_mutants && !sim->facts.streams &&
         !sim->bound.host.code && !sim->bound.host.waits_for_more;
}

/* A masked flip costs about a window and a half, and any other has a window's fixed cost for each
 * that it runs. */
void shortcuts_choose_window(campaign *c) {
  double cycles = 0;
  array_each (r, c->references)
    cycles += (double)r->cycles / (double)arrlenu(c->references);
  if (c->flips && shortcuts_suit(c))
    c->window = c->settings.window ?: (uint32_t)fmin(fmax(sqrt(cycles), LEAST_WINDOW), MOST_WINDOW);
}

void shortcuts_plan(campaign *c) {
  uint64_t windows = 0;
  array_each (r, c->references) {
    size_t count = r->cycles / c->window + 1;
    memset(arraddnptr(r->checkpoints, count), 0, count * sizeof *r->checkpoints);
    windows += count;
  }
  c->copy_spacing =
      (uint32_t)(windows * c->sim->compiled.target.backend->lane_bytes / COPY_BYTES + 1);
  array_each (t, c->trials)
    if (t->subject != NO_INDEX && c->outcomes[t - c->trials].kind == OUTCOME_OPEN)
      trial_checkpoint(c, t)->is_wanted = true;
}

/* The checkpoint at which a lane that goes on stands, or NULL. */
static checkpoint *checkpoint_of(const judge *j, const batch *b, uint32_t lane) {
  const reference *r = judge_reference(j, b, lane);
  uint64_t cycles = batch_reported_end(b, lane).cycles, length = j->account->of->window;
  bool is_open = b->transcripts[lane].verdict == TARO_LIMIT && !b->transcripts[lane].has_passed;
  return is_open && length && cycles % length == 0 && cycles <= r->cycles
             ? &r->checkpoints[cycles / length]
             : NULL;
}

static bool goes_on(const batch *b, uint32_t lane) {
  return !b->is_closed[lane] && !batch_row(b, b->report, REPORT_ENDED)[lane];
}

/* For an stb_ds array of lanes. The caller frees the outcome, which is NULL after an error. */
static uint64_t *take_digests(frame *f, const uint32_t *lanes) {
  const batch *b = f->batch;
  uint64_t *digests = memory_checked(calloc(arrlenu(lanes) + 1, sizeof *digests));
  if (b->run->target->backend->ops->digest(b->storage, lanes, array_count(lanes), digests, f->task,
                                           &f->error))
    return digests;
  free(digests);
  return NULL;
}

static bool take_checkpoint(const judge *j, frame *f, uint32_t lane, uint64_t sum) {
  const batch *b = f->batch;
  const transcript *t = &b->transcripts[lane];
  checkpoint *at = checkpoint_of(j, b, lane);
  *at = (checkpoint){sum, t->text_hash, j->texts[lane].size, true, .is_wanted = at->is_wanted};
  if (!at->is_wanted)
    return true;
  at->transcript = memory_checked(malloc(sizeof *t));
  *at->transcript = TRANSCRIPT_EMPTY;
  transcript_continue(at->transcript, t);
  return (at->copy = b->run->target->backend->steer->copy(b->storage, lane, &f->error));
}

bool shortcuts_take_checkpoints(lane_sink *sink, frame *f) {
  const judge *j = (judge *)sink;
  uint32_t *lanes = NULL;
  for (uint32_t lane = 0; lane < f->batch->count; lane++)
    if (goes_on(f->batch, lane) && checkpoint_of(j, f->batch, lane))
      arrput(lanes, lane);
  uint64_t *digests = take_digests(f, lanes);
  bool ok = digests;
  array_each (lane, lanes)
    ok = ok && take_checkpoint(j, f, *lane, digests[lane - lanes]);
  free(digests);
  arrfree(lanes);
  return ok;
}

/* Only a step of one whole cycle is sure to settle. */
static bool may_fail_or_hang(const lane_run *run) {
  const bound_design *bound = run->prepared->bound;
  const struct profile_key *profile = run->target->backend->profile;
  return bound_can_end(bound) || bound->binding.stop || bound->patterns || !profile ||
         profile->variant_count > 1;
}

/* Most flips that fade do so at once, so a lane is looked at twice for each doubling of its age.
 * Where one is looked at, so is each younger one. */
static bool is_due(const judge *j, const batch *b, uint32_t lane) {
  const checkpoint *at = checkpoint_of(j, b, lane);
  if (!at || !at->is_taken)
    return false;
  uint64_t index = (uint64_t)(at - judge_reference(j, b, lane)->checkpoints);
  uint64_t age = index - judge_trial(j, b, lane)->limbs[LIMB_WHEN] / j->account->of->window;
  return (int64_t)age > 0 && !(index & low_mask(MAX(bit_length(age), 2) - 2));
}

/* Ends the lane if it is as its control, or another trial, once was. */
static void compare_state(judge *j, batch *b, uint32_t lane, uint64_t sum) {
  account *a = j->account;
  const checkpoint *at = checkpoint_of(j, b, lane);
  outcome o = judge_so_far(j, b, lane);
  bool is_observed = o.differs[MONITOR_OUTER] != NEVER;
  bool text_matters =
      b->run->prepared->bound->patterns || (a->of->varied.variation.observes_text && !is_observed);
  uint64_t text = text_matters ? b->transcripts[lane].text_hash : at->text_hash;
  if (sum == at->digest && text == at->text_hash) {
    judge_close(j, b, lane, o);
    return;
  }
  uint64_t parts[] = {sum, text, is_observed, o.alarm != NEVER};
  footprint own = {XXH3_64bits(parts, sizeof parts), (uint32_t)b->orders[lane].index,
                   (uint32_t)(at - judge_reference(j, b, lane)->checkpoints)};
  pthread_mutex_lock(&a->lock);
  bool has_joined = joins_try(&a->joins, a->of, own, o, &j->ended);
  pthread_mutex_unlock(&a->lock);
  if (has_joined)
    ending_drop(b, lane);
}

bool shortcuts_end_early(lane_sink *sink, frame *f) {
  judge *j = (judge *)sink;
  batch *b = f->batch;
  bool is_final = !j->account->of->varied.variation.alarms && !may_fail_or_hang(b->run);
  uint32_t *lanes = NULL;
  for (uint32_t lane = 0; lane < b->count; lane++) {
    if (!goes_on(b, lane) || judge_trial(j, b, lane)->subject == NO_INDEX)
      continue;
    outcome o = judge_so_far(j, b, lane);
    if (o.differs[MONITOR_OUTER] != NEVER && (is_final || o.alarm != NEVER))
      judge_close(j, b, lane, o);
    else if (is_due(j, b, lane))
      arrput(lanes, lane);
  }
  uint64_t *digests = take_digests(f, lanes);
  array_each (lane, digests ? lanes : NULL)
    compare_state(j, b, *lane, digests[lane - lanes]);
  bool ok = digests;
  free(digests);
  arrfree(lanes);
  return ok;
}

void shortcuts_free(campaign *c) {
  array_each (r, c->references) {
    array_each (at, r->checkpoints) {
      if (at->transcript) {
        transcript_free(at->transcript);
        c->sim->compiled.target.backend->steer->copy_destroy(at->copy);
      }
      free(at->transcript);
    }
    arrfree(r->checkpoints);
  }
}
