/* Turns a test's recording into the stimulus of its time steps: see binding.recorded. */
#ifndef TARO_STIMULUS_RECORDING_PLAYER_H
#define TARO_STIMULUS_RECORDING_PLAYER_H

#include <pthread.h>

#include "sim/bind/recording_ports.h"

/* Only the first of its kind is kept. */
typedef struct {
  bool is_made;
  char text[512]; /* until the simulation takes it */
} recording_note;

/* The recordings of a simulation's tests, and what they have shown so far. */
typedef struct {
  const bound_design *bound;
  bool data_follows_clock; /* where both change in one instant */
  pthread_mutex_t lock;    /* tasks hold it for the rest */
  recording_note unknown, gap;
} recording_set;

typedef struct player player;

typedef struct {
  uint64_t tick;
  uint64_t time, line; /* as the file has them */
  bool is_checked;
  uint32_t *rows; /* of the window's stimulus */
} recorded_point;

/* It reads no further than a lane with this limit of cycles needs. */
player *player_open(recording_set *set, const test *t, uint64_t limit, taro_error *error);
void player_close(player *p);

const vcd_header *player_header(const player *p);
const port_match *player_ports(const player *p);

/* Gives NULL after the last point; there is at least one. It lasts until the next call. */
bool player_next(player *p, const recorded_point **point, taro_error *error);

#endif
