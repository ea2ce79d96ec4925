/* A batch: lanes that are loaded and evaluated together, and the frames that carry their windows.
 *
 * loop.c has each frame take three turns: to feed, to evaluate and to check. A field here belongs
 * to whichever frame holds the turn that its comment names. */
#ifndef TARO_ENGINE_BATCH_H
#define TARO_ENGINE_BATCH_H

#include "sim/engine/calls.h"
#include "sim/engine/crew.h"

struct frame {
  batch *batch;
  taro_task *task;
  taro_error error;
  window window;
  uint64_t first_cycle; /* of the window, if lanes are abreast */
  bool is_short;        /* it has fewer cycles than the pace allowed */

  taro_semaphore *turns; /* counts those that the frame before it has finished */
  uint32_t turns_taken;  /* for this window */

  /* Room in which to read records. */
  struct {
    char *text;              /* stb_ds */
    uint32_t *rows, *reply;  /* stb_ds */
    uint64_t *record_counts; /* from malloc: as in lane_run */
    import_run imports;      /* its `counts` are NULL unless the server may take them */
  } desk;
};

/* A verdict that a client has given a lane, until the records before it have been read. */
typedef struct {
  uint32_t cycles; /* of the window, up to and with the lane's last; 0 if there is no verdict */
  taro_verdict verdict;
  char *message; /* from malloc; may be NULL */
} lane_stop;

/* What a window took, over all its launches. */
typedef struct {
  double seconds;
  uint64_t record_rows; /* of the busiest lanes */
  bool has_paused;      /* for want of room for records */
} window_cost;

/* The records that are being read: see records.c. */
typedef struct {
  crew_job job;
  const uint32_t *records;
  uint32_t *counts;     /* of each place: its rows */
  uint32_t *share_ends; /* an stb_ds array of places; empty once they have been read */
  uint32_t **marks;     /* of each place, from malloc: the record at which its text has ended it */
  _Atomic bool has_marks;      /* relaxed */
  uint32_t *replies;           /* the window's */
  _Atomic uint32_t reply_rows; /* the most that a lane has been given; relaxed */
  bool holds;                  /* their rows go to `held` */
  uint32_t **held;             /* an stb_ds array for each place, once any has been held */
} reading;

/* Some of batch.starts, whose set-up one worker runs. */
typedef struct {
  uint32_t loaded, next, end;
  workbench *bench; /* NULL until batch_bench makes it */
} setup_share;

enum { MOST_SETUP_SHARES = 16 };

/* What pace.c has learnt of a batch that refills. */
typedef struct {
  uint64_t cycles;      /* that all of its lanes have run */
  uint64_t halts;       /* how often a lane has ended or paused */
  double cycle_seconds; /* in its latest window */
  bool any_paused;
} refill_history;

struct batch {
  lane_run *run;
  uint32_t index;
  uint32_t stride; /* of a row: the run's shape.lanes */
  arena arena;
  backend_batch *storage; /* the back end's side of it */
  frame *frames;
  window_client **clients; /* its own copies, in lists that end with NULL */
  lane_sink **sinks;
  bool shows_records; /* to some sink */
  bool is_reviewed;   /* likewise */
  size_t file_room;   /* the bytes that a lane gathers before its files, or its log, are opened */

  /* Written only with all three turns. */
  uint32_t count; /* of places that have held a lane */
  lane_order *orders;
  lane_departure *departures; /* NULL unless the source gives them */
  lane_start *starts;         /* of the lanes that were taken last */
  uint32_t start_count;
  crew_job setup_job;
  setup_share setup_shares[MOST_SETUP_SHARES];
  uint32_t waiting_groups; /* of lane_run.stagger: those that have not started */
  uint64_t next_group;     /* the cycles_fed at which the first of those does */
  bool has_begun, is_done;

  /* The turn to feed. */
  uint64_t cycles_fed;
  uint64_t limit; /* on those: the largest of the lanes'. A client's `start` may change it */

  /* The turn to evaluate. */
  uint32_t record_rows;      /* that the next window's buffer should have */
  uint32_t cramped_windows;  /* since that was last raised */
  uint32_t **record_buffers; /* an stb_ds array of all: to free one would wait for the device */

  /* The turn to check. */
  const uint32_t *report; /* the latest */
  transcript *transcripts;
  void **importers; /* of each place, if the server takes imports; NULL until one has been served */
  bool *is_closed;
  uint32_t *vacant; /* the places for the next lanes, where the batch refills */
  uint32_t vacant_count;
  reading reading;
  /* Of all frames' windows; NULL unless lanes are lent files. The back end writes it in the turn to
   * evaluate, and the crew while it serves the requests of that window. */
  uint32_t *cursors;
  window spare;     /* only its records, which are the crew's while a frame fills its own */
  lane_stop *stops; /* see stops.h */
  uint32_t stop_count;
  uint32_t *hashes_before; /* the two rows of REPORT_SIGNATURE before the window, under stamps */
  uint32_t *wait_values;   /* each lane's limbs of bound_design.wait_states: see hangs.h */
  bool has_wait_values;    /* they are those of the latest report */
  const char *last_hang;
  digest last_hang_key;
  refill_history history;

  /* Hints, in relaxed order: a stale one only costs a window of another size, or a skipped one. */
  _Atomic uint32_t pace; /* cycles for the next window; written in the turn to evaluate */
  _Atomic bool is_over;  /* every lane has ended; set in that turn or the next */

  taro_summary totals; /* each of its times is written in one turn */
  double finished, device_seconds, final_seconds;
};

/* `item` is each of the clients or sinks that has the function. */
#define each_with(item, list, function)                                                            \
  for (typeof(*(list)) *next_ = (list), (item); ((item) = *next_); next_++)                        \
    if ((item)->function)

/* `b` has its run and its index. Call batch_destroy even if this fails. */
bool batch_create(batch *b, taro_error *error);
void batch_destroy(batch *b);

/* Gives the frame a buffer of batch.record_rows, unless it has one. */
bool batch_fit_records(frame *f);

/* Exchanges the frame's records with the spare ones. */
void batch_swap_records(frame *f);

void frame_free_desk(const lane_run *run, frame *f);

/* Counts the time since `start` for a phase that ran on the frame's worker. Returns the time now.
 */
double batch_charge(const frame *f, taro_phase phase, double start);

/* For a share of the lanes' set-up. The first also runs their final blocks. */
workbench *batch_bench(batch *b, uint32_t share);

/* Whether a lane that is still open had not ended by the latest report. */
bool batch_any_running(const batch *b);

/* These two call the sinks. */
bool batch_pass_text(frame *f, uint32_t lane, const char *text, size_t size);
bool batch_flush(frame *f, uint64_t cycles);

static inline const uint32_t *batch_row(const batch *b, const uint32_t *buffer, size_t row) {
  return buffer + row * b->stride;
}

static inline lane_context batch_order_context(const batch *b, const lane_order *order) {
  return (lane_context){order->test, order->seed, .home = &b->run->home,
                        .is_first = order->index == 0};
}

enum { GROUP_LANES = 128 }; /* see lane_context.group */

static inline lane_context batch_lane_context(const batch *b, uint32_t lane) {
  lane_context context = batch_order_context(b, &b->orders[lane]);
  context.group = &b->orders[lane - lane % GROUP_LANES];
  context.cursors = b->cursors ? b->cursors + lane : NULL;
  context.stride = b->stride;
  context.parameter = b->departures ? &b->departures[lane].parameter : NULL;
  return context;
}

/* How the lane stands by the latest report. */
static inline ended_lane batch_reported_end(const batch *b, uint32_t lane) {
  const uint32_t *cycles = batch_row(b, b->report, REPORT_CYCLES) + lane;
  const uint32_t *hash = batch_row(b, b->report, REPORT_SIGNATURE) + lane;
  return (ended_lane){lane,
                      (uint64_t)cycles[b->stride] << 32 | cycles[0],
                      {hash[0], hash[b->stride]},
                      batch_row(b, b->report, REPORT_OUTPUTS) + lane,
                      .stride = b->stride,
                      .order = &b->orders[lane],
                      .transcript = &b->transcripts[lane]};
}

#endif
