/* Two trials of one reference that are in the same state at the same checkpoint have the same
 * future. The second to get there **joins** the first: it stops, and takes the rest of its outcome
 * from that one. So all flips of a bit that nothing reads or writes soon run as one lane. */
#ifndef TARO_CAMPAIGN_JOINS_H
#define TARO_CAMPAIGN_JOINS_H

#include "sim/campaign/campaign.h"

/* A trial at a checkpoint. `state` covers its digest, and what it has shown so far. */
typedef struct {
  uint64_t state;
  uint32_t trial, checkpoint;
} footprint;

typedef struct {
  footprint *footprints; /* by hash; a new one may displace another */
  size_t size;
  /* Of each trial, as lists: those that wait for its outcome. 0 ends a list, since it is a control.
   */
  uint32_t *first_waiting, *next_waiting;
} joins;

typedef struct {
  uint64_t index; /* of the trial */
  outcome outcome;
} ended_trial;

/* Whether the trial has joined another. Then either it is added to `ended`, an stb_ds array, or
 * joins_release will add it. If not, others may join it here. */
bool joins_try(joins *j, campaign *c, footprint at, outcome so_far, ended_trial **ended);

/* Adds the trials that have waited for this one's outcome. */
void joins_release(joins *j, const campaign *c, uint64_t index, ended_trial **ended);

void joins_free(joins *j);

#endif
