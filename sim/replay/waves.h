/* Waves. Chosen lanes run again, on the CPU and on workers of their own, in a kernel with probes.
 * Each must end as it did in the main run. */
#ifndef TARO_REPLAY_WAVES_H
#define TARO_REPLAY_WAVES_H

#include "sim/regress/regression.h"

/* The settled values of one time step. A recording can have several at one tick. */
typedef struct {
  uint64_t tick;
  uint64_t cycle; /* from 0 */
  bool ends_cycle;
  const uint32_t *sample;
} wave_point;

/* Sees some nodes of one lane. A user puts this at the start of a structure of its own. It is
 * called in a coroutine, and the watchers of different lanes at the same time. */
typedef struct wave_watcher {
  const node_id *nodes;
  uint32_t count;
  const uint32_t *rows; /* where each node lies in a sample: the replay sets this */
  bool (*take)(struct wave_watcher *watcher, const wave_point *point, taro_error *error);
  bool (*end)(struct wave_watcher *watcher, taro_error *error); /* may be NULL */
} wave_watcher;

typedef struct {
  uint64_t index;        /* among the main run's results, which must keep that lane */
  uint64_t from, to;     /* the first and the last cycle */
  const char *vcd, *fst; /* files of the signals that --wave-scope chooses; may be NULL */
  wave_watcher *watcher; /* may be NULL */
} wave_request;

/* Replays lanes of a regression that has ended. */
bool waves_replay(const regression *primary, const wave_request *requests, uint32_t count,
                  taro_error *error);

/* ---- Beside a run ---- */

typedef struct wave_set wave_set;

wave_set *waves_create(const regression *primary);

/* Chooses its lanes, and declares their files to the guard. Set-up must have run. */
bool waves_plan(wave_set *set, taro_error *error);

/* Starts to compile, if the options or the design may ask for waves. */
bool waves_begin(wave_set *set, taro_error *error);

/* Lets the replay run, and cancel `main` if it fails. Call it with NULL before that graph goes. */
void waves_follow(wave_set *set, taro_graph *main);

/* Adds a sink to the main run that starts the replay once a chosen lane calls $dumpvars. */
void waves_attach(wave_set *set, lane_run *main);

/* Once the main run is over, and `sound` if it had no error. If the lanes have ended there, waits
 * for their waves and checks them. If not, or at a signal, cuts them short, and fails only if they
 * had failed before. Either way, every file can be read. */
bool waves_finish(wave_set *set, bool sound, taro_error *error);

/* In place of waves_begin and the rest, where every lane had ended in an earlier run. */
bool waves_make_alone(wave_set *set, taro_error *error);

/* Ends the replay, where lanes are to go on in another design. The set then only learns whether
 * waves are wanted, and waves_make_again takes the place of waves_finish. */
void waves_give_up(wave_set *set);
bool waves_are_wanted(const wave_set *set);

/* Plans and makes them, after the main run. */
bool waves_make_again(const regression *primary, taro_error *error);

/* When the last file was closed; 0 if nothing was replayed. */
double waves_finished(const wave_set *set);

/* Cuts them short, if they are not finished, and frees the set. */
void waves_end(wave_set *set);

#endif
