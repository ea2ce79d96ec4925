/* One run of set-up or of the final blocks, and what the host does for it. */
#ifndef TARO_ENGINE_PROCEDURES_CALL_H
#define TARO_ENGINE_PROCEDURES_CALL_H

#include "sim/engine/calls.h"
#include "sim/engine/procedures/loading.h"
#include "sim/interp/demand.h"
#include "sim/interp/procedure.h"

/* Arrays are stb_ds arrays. */
struct workbench {
  prepared_design *prepared;
  machine *machine;
  demand values;    /* for demand_reuse */
  uint32_t *reply;  /* to the latest call of the host */
  image **overlays; /* see call_overlay */
  arena arena;      /* for the calls under way; freed between them */

  /* What procedures_start has made, and has not released. */
  image_changes **changes; /* those past `starts` are spare */
  image **images;
  uint32_t starts;
  size_t start_limbs;

  size_t final_bytes; /* that a lane's final blocks last took; 0 before the first */
};

typedef struct {
  /* The caller sets these, and the rest to zero. */
  workbench *bench;
  const lane_context *lane;
  transcript *transcript;
  digest *files_read; /* see `loading` */
  uint64_t tick;
  const host_state *shared_calls; /* what a script's shared calls have left; may be NULL */

  loading loading;
  procedure_host host;
} call;

/* Takes memory from the arena, which must last until call_end. */
void call_begin(call *c, arena *a);

/* Returns `ok`. */
bool call_end(call *c, bool ok, taro_error *error);

/* A call of the host by this procedure. Its effect and its arguments are still to be set. */
host_call call_host(call *c, taro_error *error);

/* Makes that call, and writes any reply to the image. */
bool call_serve(call *c, host_call *made, image *im);

/* The limbs of each input, when the lane is at this tick. */
const uint32_t **call_inputs(arena *a, const bound_design *bound, const lane_context *lane,
                             uint64_t tick);

/* One of the workbench's overlays, which are made as they are needed. */
image *call_overlay(workbench *w, uint32_t index);

#endif
