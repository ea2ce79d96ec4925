/* One lane's set-up. */
#ifndef TARO_ENGINE_PROCEDURES_SETUP_H
#define TARO_ENGINE_PROCEDURES_SETUP_H

#include "sim/engine/procedures/call.h"
#include "sim/interp/script.h"

/* A script, with what the host noted while its shared statements ran. */
typedef struct setup_script {
  script script;
  arena arena;
  loading loading;
  transcript transcript; /* has their coverage, and the files that they have left open */
  bool reads_plusargs;
  uint64_t work; /* see setup_result */
} setup_script;

typedef struct {
  /* The caller sets these two. `outcome` is zeroed, but for its read_inputs. */
  procedure_outcome outcome;
  bool is_thorough; /* see `loading`. It comes back set if the lane has lost a word of a program */

  image *whole;  /* a new image, if the script could not serve the lane; else see call_overlay(0) */
  uint64_t work; /* about how many statements would take as long as the lane took */
} setup_result;

/* Begins and ends the call. */
bool setup_play(call *c, const setup_script *from, setup_result *result, taro_error *error);

/* Whether the first value of an input may differ between the lanes of a test. */
static inline bool setup_input_differs(const bound_design *bound, const test *t, uint32_t input) {
  drive_kind kind = bound_drives(bound, t)[input].kind;
  return kind == DRIVE_RANDOM || kind == DRIVE_SEED || (kind == DRIVE_STREAM && !t->first_inputs);
}

static inline uint64_t setup_work(const procedure *p, const loading *l) {
  enum { BYTES_FOR_A_STATEMENT = 4 };
  return p->steps + l->bytes_read / BYTES_FOR_A_STATEMENT;
}

#endif
