/* The three ways to take part in a run of lanes. The engine knows nothing else of what a run is
 * for.
 *
 *   a lane source     says which lanes to run          a regression's seeds, the lanes of a replay
 *   a window client   acts before and after a window   a C testbench, a recording, a steered batch
 *   a lane sink       takes what comes out of lanes    results, logs, coverage, waves
 *
 * Each is the first member of a structure of its user's. Every batch gets a copy of that structure
 * for a client or a sink, so it can hold the batch's own state, and must point to whatever batches
 * share. Different batches call at once, on different threads.
 *
 * A function that takes a frame runs in that frame's coroutine. If it returns false it has set
 * frame.error, unless the run was cancelled. Any function of a client or a sink may be NULL. `lane`
 * is always a lane's place in its batch. */
#ifndef TARO_ENGINE_CLIENTS_H
#define TARO_ENGINE_CLIENTS_H

#include "sim/backend/backend.h"
#include "sim/engine/transcript.h"

typedef struct batch batch;
typedef struct frame frame;

typedef struct {
  uint64_t index; /* what the source and the sinks know the lane by */
  const test *test;
  uint64_t seed;
  uint64_t limit; /* in cycles; UINT64_MAX for none */
} lane_order;

/* How a lane of a campaign differs from the others of its test and seed. */
typedef struct {
  lane_parameter parameter;
  /* Unless this is NULL, it goes on from where that lane was, without set-up. Both outlive the run.
   */
  const lane_copy *copy;
  const transcript *transcript;
} lane_departure;

typedef struct lane_source {
  uint64_t count;
  uint64_t shortest, longest;      /* of the lanes' limits */
  uint64_t groups, smallest_group; /* of consecutive lanes that have the same test and limit */
  /* Gives the lane at a position below `count`, or returns false to skip it. */
  bool (*order)(const struct lane_source *source, uint64_t position, lane_order *order);
  /* For each lane that it has given. May be NULL. */
  void (*depart)(const struct lane_source *source, const lane_order *order,
                 lane_departure *departure);
} lane_source;

typedef struct window_client {
  size_t size; /* of the user's structure */
  /* It needs a batch's lanes in the same cycle. If no client does, each lane that ends gives its
   * place to another after the window. */
  bool needs_abreast;
  bool is_reactive; /* it must see each cycle's outputs before it drives the next */
  /* It runs the user's code, whose cost a pilot run must measure, and which must not be shown a
   * lane twice without being told. */
  bool runs_user_code;
  uint64_t most_lanes; /* that it can serve at once; 0 for any number */

  /* The batch has taken new lanes, and will load them after `before`. */
  bool (*start)(struct window_client *client, frame *f);
  /* Fills the window's stimulus, and may shorten it. With no cycles, lanes that have not ended
   * stand still until the engine is started again. This may be several windows ahead of `after`,
   * and may run at the same time. */
  bool (*before)(struct window_client *client, frame *f);
  /* The window is whole, and its records have not been read. It may end lanes: see stops.h. */
  bool (*after)(struct window_client *client, frame *f);
  void (*close)(struct window_client *client);
} window_client;

typedef struct {
  uint32_t lane;
  uint64_t cycles;
  uint32_t output_hash[2];
  const uint32_t *outputs; /* limb i is outputs[i * stride] */
  size_t stride;
  /* The engine adds the rest. */
  const lane_order *order;
  const transcript *transcript; /* has its verdict and its message */
  taro_verdict ending;          /* the verdict that its signature takes: TARO_LIMIT for any hang */
  const char *unfinished;       /* as in report_lane; it lasts as long as the design */
} ended_lane;

static inline uint64_t ended_lane_signature(const ended_lane *end) {
  return signature_final(end->output_hash, end->transcript->text_hash, end->ending, end->cycles);
}

/* Sinks are called in the order in which they were added. The crew calls the first three
 * for several lanes at once, and at the same time as the other functions, so those may change
 * only what belongs to their lane. No other calls for one batch overlap. */
typedef struct lane_sink {
  size_t size; /* of the user's structure */
  /* A new lane is about to be set up. */
  void (*take_start)(struct lane_sink *sink, frame *f, uint32_t lane);
  /* Each record, after the engine has taken it into the lane's transcript: see window.h. */
  bool (*take_record)(struct lane_sink *sink, frame *f, uint32_t lane, const uint32_t *record);
  /* What the lane has printed, which may be nothing. Its transcript may also have new $dump
   * commands. */
  bool (*take_text)(struct lane_sink *sink, frame *f, uint32_t lane, const char *text, size_t size);
  bool (*take_lane)(struct lane_sink *sink, frame *f, const ended_lane *end);
  /* In place of take_lane, for a lane that the back end had no pages for. `shortage` is NULL if
   * it has outgrown a room instead: see lane_run.abandons_outgrown. */
  bool (*abandon)(struct lane_sink *sink, frame *f, uint32_t lane, const page_shortage *shortage);
  /* After each window, each pause within one, and each round of ended lanes: the time to pass on
   * what it has gathered, or to answer the lanes. `cycles` are those of the window, summed over its
   * lanes; else 0. */
  bool (*flush)(struct lane_sink *sink, frame *f, uint64_t cycles);
  /* Once a window's records have been read. It may close lanes that would go on: see ending.h. If
   * any sink has this, a lane that pauses still runs the whole of each window, and no client may
   * need lanes abreast. */
  bool (*review)(struct lane_sink *sink, frame *f);
  void (*open)(struct lane_sink *sink, uint32_t places);
  void (*close)(struct lane_sink *sink);
} lane_sink;

#endif
