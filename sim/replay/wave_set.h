/* The inside of a wave_set. waves.c runs its replay, wave_choice.c finds what the options ask for,
 * wave_lane.c takes each lane's time steps, and wave_files.c writes those. */
#ifndef TARO_REPLAY_WAVE_SET_H
#define TARO_REPLAY_WAVE_SET_H

#include "sim/regress/overflow.h"
#include "sim/replay/wave_dump.h"
#include "sim/replay/wave_plan.h"
#include "sim/replay/waves.h"
#include "waves/writer.h"

/* Only the task that reads the lane's records touches it, while the replay runs. */
typedef struct {
  wave_request request;
  const test *test;
  uint64_t seed;
  bool is_shortened; /* it is not replayed to its end */

  uint64_t cycles; /* that had ended before the next point */
  bool clock;      /* a counted signal's last level */
  uint64_t tick;   /* of the last point in the request's range */
  uint32_t *held;  /* that point's sample, where a later one may have the same tick */
  bool is_held;
  bool has_dumped; /* a harness has, into its present file */

  wave_writer *files[2];
  bool opened;
  bool was_shown; /* some point lay in the request's range */
  dump_state dump;
  wave_layout dump_layout;
  char *dump_path; /* from malloc */
} wave_lane;

struct wave_set {
  arena arena;
  const regression *primary;
  wave_lane *lanes;   /* an stb_ds array */
  bool follows_dumps; /* the design's $dump tasks say what is written */
  const bool *chosen; /* the signals that files may show; NULL if there are no files */
  uint32_t *rows;     /* of each of those in a sample */
  uint32_t clock_row;
  uint32_t time_row; /* of the time that a harness gives */
  wave_probes probes;
  wave_layout layout;
  struct wave_show *shows; /* an stb_ds array */

  /* The replay's thread has these until it is joined. */
  binding binding; /* the main run's, with probes */
  run_target target;
  taro_results *results; /* in which a lane's index is that in `lanes` */
  overflow_account overflow;
  spool *spool;
  bool ok;
  taro_error error;
  bool ran_whole;
  double finished;

  pthread_t thread;
  bool has_thread;
  pthread_mutex_t lock; /* for all below */
  pthread_cond_t changed;
  bool wanted;   /* something is to be written, so the replay may be compiled */
  bool released; /* it may run */
  bool over;     /* the main run has ended */
  bool stopped;
  taro_graph *main, *running;
};

/* Frees the views of --show, having added them to the main run's results if it `shows` them. */
void wave_choice_end(wave_set *set, bool shows);

/* Adds the sink that takes the replay's probes to each lane's files and watcher. */
void wave_lane_attach(wave_set *set, lane_run *replay);

void wave_lane_add(wave_set *set, const wave_request *request);

/* ---- wave_files.c ---- */

/* Tells the guard of the lane's $dumpfile. Returns its path, from malloc. */
char *wave_lane_declare_dump(const wave_set *set, const wave_lane *lane);

/* Does nothing if they have been opened before, or are not yet asked for. */
bool wave_lane_open_files(const wave_set *set, wave_lane *lane, taro_error *error);
void wave_lane_write(wave_lane *lane, const uint32_t *sample); /* at its `tick` */
bool wave_lane_has_spooled(wave_lane *lane);
void wave_lane_close_files(wave_lane *lane);
void wave_lane_free(wave_lane *lane);

#endif
