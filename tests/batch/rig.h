/* A batch of steered.sv, with everything exposed, on one engine. */
#ifndef TARO_TESTS_BATCH_RIG_H
#define TARO_TESTS_BATCH_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "taro/sim.h"

/* More than one sliced tile, and no multiple of any. */
enum { LANES = 523 };

typedef enum { ONE_CLOCK, TWO_CLOCKS, WAITING } variant;

typedef struct {
  const char *backend, *form;
  variant variant;
  const char *partition_size; /* may be NULL */
} engine;

typedef struct {
  taro_design *design;
  taro_options *options;
  taro_sim *sim;
  taro_batch *batch;
  taro_error error;
} rig;

typedef struct {
  const char *name;
  taro_access access;
} exposed;

/* Ends with a NULL name. */
extern const exposed rig_exposed[];

/* The steps of rig_open, which leave the error in the rig. */
bool rig_configure(rig *r, const engine *e);
bool rig_bind(rig *r);
bool rig_start(rig *r);

/* Each skips the test if the engine needs a GPU and there is none. */
void rig_need(const engine *e);
void rig_open(rig *r, const engine *e);
void rig_close(rig *r);

#define assert_done(r, call)                                                                       \
  do {                                                                                             \
    if (!(call))                                                                                   \
      fail_msg("%s", (r)->error.message);                                                          \
  } while (0)

/* A cmocka test that takes an engine. */
#define ON(test, ...)                                                                              \
  {                                                                                                \
#test " " #__VA_ARGS__, test, .initial_state = &(engine) {                                     \
      .backend = __VA_ARGS__                                                                       \
    }                                                                                              \
  }

/* Of a signal of one limb, for all lanes. */
void rig_set_all(rig *r, const char *name, uint32_t value);
void rig_run(rig *r, uint64_t cycles);

#endif
