/* A job runs some lanes on one back end, as a graph of tasks.
 *
 * It has a few batches, each of which takes the next lanes when its own have ended. A batch is
 * three coroutines that pass frames around a ring, each waiting on a semaphore for the one before:
 *
 *     feed.c --filled--> evaluate.c --evaluated--> check.c --empty--> feed.c
 *
 * A frame belongs to whoever took it last. Between one set of lanes and the next the feeder holds
 * every frame, and with them the whole batch.
 *
 * Where lanes may end at different times and nothing on the host needs them abreast, a batch is
 * one coroutine instead, refill.c, which gives each lane's place to another as soon as it ends. */
#ifndef TARO_ENGINE_LANE_RUN_H
#define TARO_ENGINE_LANE_RUN_H

#include <stdatomic.h>

#include "sim/engine/timeline.h"
#include "sim/regress/ledger.h"

typedef struct {
  uint32_t lanes;   /* in a batch */
  uint32_t batches; /* in flight */
  uint32_t ring;
  uint32_t record_rows;
  bool refills;
  bool steered; /* it holds all of its lanes at once, and has no tasks of its own: see sim/batch */
  uint32_t window; /* the most cycles that a frame holds */
  /* A batch starts with windows of `first_window` cycles, and lets them grow until one takes
   * `window_seconds`. If that is 0, they stay as they are. */
  uint32_t first_window;
  double window_seconds;
} job_shape;

typedef struct {
  window window; /* without cycles, it tells each task to return */
  uint64_t first_cycle;
  bool skipped; /* every lane had ended before it */
  bool paused;  /* it only carries records, and the evaluator waits to have it back */
} frame;

/* The testbench's verdict on a lane, until the records before it have been read. */
typedef struct {
  uint32_t cycle; /* in the window; NO_INDEX if there is none */
  taro_verdict verdict;
  char *message;
} lane_stop;

/* What only a testbench or an observer needs. */
typedef struct {
  void *states;
  taro_values *inputs, *outputs, *all_outputs;
  uint32_t *ran;
  uint32_t *signatures; /* the two rows of the report before this one */
  lane_stop *stops;
  uint32_t stop_count;
  _Atomic bool has_stray_stop; /* `fail` or `pass` named no lane and cycle of a checked window */
  uint32_t *held; /* an stb_ds array of a lane, a count and that many rows, for each pause */
  taro_semaphore *turn;
} bench_state;

/* See overflow.h. Lanes are indexes among the results. */
typedef struct {
  uint64_t *crowded; /* an stb_ds array */
  uint64_t lost, first_lost;
  page_shortage shortage; /* of that first */
} overflow_account;

typedef struct job job;

typedef struct {
  job *job;
  uint32_t index;
  arena arena;
  backend_batch *engine;
  frame *frames;
  taro_semaphore *empty, *filled, *evaluated, *drained;

  /* The feeder writes these between one set of lanes and the next. */
  uint32_t count;    /* of places in use */
  uint64_t *indexes; /* of the lane in each place, among the results */
  uint64_t limit;    /* the largest of the lanes' */
  uint64_t *seeds;
  uint32_t *vacant; /* the places for the next lanes */
  uint32_t vacant_count;
  lane_start *starts; /* of the lanes that were taken last */
  uint32_t start_count;
  struct playing *playing; /* their recordings: an stb_ds array */
  image **images; /* of lanes with a set-up of their own, where a final block will need it */

  /* The checker's, while the lanes run. */
  transcript *transcripts; /* empty again once a lane is closed */
  uint8_t *marks;          /* LANE_ flags */
  char *scratch_text;
  uint32_t *scratch_rows;
  const uint32_t *report; /* the latest */
  taro_task *checker;
  uint64_t cycles_run; /* by all of its lanes so far */
  bench_state bench;

  /* Of whoever finishes lanes: see hangs.h. */
  uint32_t *places; /* each lane's limbs of sim->hangs.states */
  bool has_places;  /* they are those of the latest report */
  const char *last_hang;
  digest last_hang_key;

  /* Hints, in relaxed order: a stale one only costs a window of another size, or a skipped one. */
  _Atomic uint32_t pace; /* cycles for the next window; the evaluator writes it */
  _Atomic bool over;     /* every lane has ended; the evaluator or the checker sets it */

  ledger_slip slip;          /* whoever closes lanes writes it */
  overflow_account overflow; /* likewise */
  taro_summary tally;        /* each of its times is written by one task */
  double finished;
  double device_seconds; /* from each launch until the evaluator ran again */
} batch;

enum { LANE_CLOSED = 1, LANE_LOGGED = 2 };

struct job {
  taro_sim *sim;
  const target *target;
  taro_results *results;
  job_shape shape;
  bool replay;               /* its lanes also run in another job */
  const taro_run *run;       /* never NULL */
  const char *log_path;      /* a template, or NULL */
  const char *folder;        /* a template for where a lane's own files go; NULL for anywhere */
  struct wave_set *waves;    /* takes the probes, if there are any */
  struct wave_set *beside;   /* replays some of its lanes meanwhile; may be NULL */
  taro_scheduler *scheduler; /* NULL for the simulation's */
  ledger *ledger;            /* NULL for a replay */
  timeline *timeline;        /* may be NULL */
  uint32_t stimulus_rows;
  _Atomic uint64_t next_lane; /* relaxed: each feeder takes its lanes from here */
  batch *batches;
  taro_graph *graph;
  double started;
  double device_seconds; /* the batches' mean, once it has ended */

  overflow_account overflow; /* of the batches that have ended */
  uint64_t *rerun;           /* if not NULL, an stb_ds array of the only lanes to run, in order */
  uint64_t lost_before;      /* that rerun */
  /* The bytes that the first lane has printed since it was last started, and the most that
   * taro_run.print has had. Whoever takes that lane's text writes them. */
  uint64_t first_lane_printed, first_lane_shown;
};

/* How many lanes it is to take, counting those that an earlier run has ended. */
static inline uint64_t job_lanes(const job *j) {
  return j->rerun ? arrlenu(j->rerun) : j->results->summary.lanes;
}

/* Allocates the graph and the batches of a job whose other fields are set. Call job_end even if
 * this fails. */
bool job_allocate(job *j, taro_error *error);

/* Does that, and starts its tasks. */
bool job_start(job *j, taro_error *error);

/* Adds a coroutine with the stack that a batch's work needs. */
void job_add_task(job *j, const char *name, taro_task_fn *run, void *argument);

/* Waits for its lanes to end, and gives the first failure of a task as the error. */
bool job_wait(job *j, taro_error *error);

/* Stops it if it still runs, adds the batches' tallies to the results, and frees them. Returns when
 * the last lane ended. */
double job_end(job *j);

/* The tasks. */
void batch_feed(taro_task *task, void *argument);
void batch_evaluate(taro_task *task, void *argument);
void batch_check(taro_task *task, void *argument);
void batch_refill(taro_task *task, void *argument);

/* What they do with one frame. Each fails the task if it returns false. */
bool batch_evaluate_frame(batch *b, frame *f, taro_task *task);
bool batch_check_frame(batch *b, const frame *f, taro_task *task);

uint32_t batch_most_in_row(const batch *b, const window *w, uint32_t row);

/* Fails the task's graph with the error, and returns false. */
bool batch_fail(taro_task *task, const taro_error *error);

/* Counts the time since `start` for a phase that ran on the task's worker. Returns the time now. */
double batch_charge(batch *b, const taro_task *task, taro_phase phase, double start);

static inline const uint32_t *batch_row(const batch *b, const uint32_t *buffer, size_t row) {
  return buffer + row * b->job->shape.lanes;
}

#endif
