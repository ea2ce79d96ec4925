/* Waves. Chosen lanes run again, on the CPU and on workers of their own, in a kernel with probes.
 * Each must end as it did in the main run. */
#ifndef TARO_REPLAY_WAVES_H
#define TARO_REPLAY_WAVES_H

#include "sim/engine/lane_run.h"

/* The settled values of one point of time. Several points may have one tick. */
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

/* Replays lanes of a job that has ended. It needs only the job's `sim` and `results`. */
bool waves_replay(const job *primary, const wave_request *requests, uint32_t count,
                  taro_error *error);

/* ---- Beside a run ---- */

typedef struct wave_set wave_set;

/* Sets primary->beside, chooses its lanes, and declares their files to the guard. The simulation
 * must be prepared. */
bool waves_plan(job *primary, taro_error *error);

/* Starts to compile, if the options or the design may ask for waves. */
bool waves_begin(wave_set *set, taro_error *error);

/* The rest take a NULL set. */

/* Lets the replay run, and cancel `main` if it fails. Call it with NULL before that graph goes. */
void waves_follow(wave_set *set, taro_graph *main);

/* Takes the $dump commands that a lane of the main run has given. From any task. */
void waves_heed(wave_set *set, uint64_t index, const char *commands);

/* Once the main run is over, and `sound` if it had no error. If the lanes have ended there, waits
 * for their waves and checks them. If not, or at a signal, cuts them short, and fails only if they
 * had failed before. Either way, every file can be read. */
bool waves_finish(wave_set *set, bool sound, taro_error *error);

/* In place of waves_begin and the rest, where every lane had ended in an earlier run. The set is
 * not NULL. */
bool waves_make_alone(wave_set *set, taro_error *error);

/* When the last file was closed; 0 if nothing was replayed. */
double waves_finished(const wave_set *set);

/* Cuts them short, if they are not finished, and frees the set. */
void waves_end(wave_set *set);

/* ---- For the tasks of the replay, in which a lane is an index into its own results ---- */

uint32_t waves_record_rows(const wave_set *set);

/* `commands` are the lane's $dump commands since its last point, and are left empty. The task is
 * suspended while the files lag behind. */
bool waves_take(wave_set *set, uint64_t lane, uint64_t tick, const uint32_t *sample,
                char **commands, taro_task *task, taro_error *error);
bool waves_close_lane(wave_set *set, uint64_t lane, taro_error *error);

#endif
