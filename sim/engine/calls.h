/* The door through which a lane calls the host: from its set-up, from a record of a back end, or
 * from its final blocks. The engine keeps calls in order with the lane's text, and carries the
 * replies. What a call does is for a call_server to say. */
#ifndef TARO_ENGINE_CALLS_H
#define TARO_ENGINE_CALLS_H

#include "sim/engine/clients.h"
#include "sim/engine/procedures.h"

/* The start of what a server keeps for a lane, in transcript.host, .code and .problem. */
typedef struct host_state {
  struct host_state *(*copy)(const struct host_state *kept);
  void (*close_file)(struct host_state *kept, uint32_t descriptor); /* for an EFFECT_CLOSE */
  void (*release)(struct host_state *kept);
} host_state;

typedef struct {
  prepared_design *prepared;
  const lane_context *lane;
  transcript *transcript;
  char **text; /* an stb_ds array, which transcript_print adds to */
  uint32_t effect;
  const uint32_t *arguments; /* their limbs, as in a record */
  struct loading *loading;   /* of the procedure that calls; else NULL */
  backend *back_end;         /* that has recorded it; else NULL */
  /* Unless this is NULL, the call is made once for many lanes and tests. It says whether a name
   * stands for different files among them. */
  bool (*differs)(void *context, const char *name);
  void *context;

  /* The server sets these. The reply has the rows of the call's signature, and starts as REPLY_DONE
   * and zeros. */
  uint32_t *reply;
  bool is_declined; /* only a lane that really runs can make it, and nothing has been done */
  bool has_failed;  /* the lane */
  bool has_error;   /* which ends the run */
  taro_error *error;
} host_call;

/* Some of a lane's records, side by side. */
typedef struct {
  const uint32_t *next, *end;
} record_span;

/* For the imports among a batch's records. */
typedef struct {
  host_call call;           /* lacks what is a lane's own. Its `reply` has room for any */
  lane_context lane;        /* the call's, likewise */
  const lane_order *orders; /* these four are the batch's */
  transcript *transcripts;
  void *const *importers;
  uint32_t *replies;
  size_t stride;
  const uint32_t *effect_rows;
  uint32_t mark_rows;
  uint64_t *counts;    /* of each effect's records */
  uint32_t reply_rows; /* the most that a lane has been given */
} import_run;

/* Any thread may call it, for different lanes at once. */
typedef struct call_server {
  void (*serve)(host_call *call);
  /* These two are for a lane that has C code, and their calls have no effect and no reply. The
   * first is told that the lane is about to get its verdict. The second must make a set-up that was
   * only tried one that lanes can copy, or else set transcript.is_lanes_own. */
  void (*end_lane)(host_call *call);
  void (*share)(host_call *call);
  uint64_t most_lanes; /* that can have C code of their own at once; 0 for any number */
  bool lacks_files;    /* the limit on open files has set that */
  /* May be NULL. Takes the whole records of neighbouring lanes, far faster than `serve` would, for
   * as long as they are marks, or imports whose code only computes. It stops at a lane that has any
   * other, has no importer, or whose code has done more, such as to print. Returns how many lanes
   * came before that. */
  uint32_t (*take_imports)(import_run *run, uint32_t lane, record_span *spans, uint32_t count);
  void *(*importer)(host_state *code); /* what that needs of a lane; may give NULL */
  /* The options, each after a space, that would drive the inputs as every harness has; or NULL. */
  const char *(*harness_options)(const struct call_server *server);
} call_server;

/* Serves the call, unless the lane has its verdict. A back end may serve a read without knowing of
 * that, so the host serves its reads too; the lane's next mark ends it. `*reply` is an stb_ds
 * array, which gets the reply. */
bool calls_serve(host_call *call, uint32_t **reply);

/* Declines the call, unless a lane that really runs has made it. Returns whether one has. */
bool calls_need_lane(host_call *call);

/* Fails the lane, with the call's file and line. */
void calls_fail(host_call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same, for a text that is too long for a string: see room.h. */
void calls_outgrow_strings(host_call *call);

static inline const effect *calls_effect(const host_call *call) {
  return &call->prepared->bound->printers[call->effect].effect;
}

static inline const call_signature *calls_signature(const host_call *call) {
  return &call->prepared->bound->host.calls[call->effect];
}

#endif
