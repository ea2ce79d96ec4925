/* The reference interpreter as a back end. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/clock.h"
#include "sim/fusion/backend.h"
#include "sim/netlist/interpreter.h"

typedef struct {
  backend base;
  backend_request request;
} interp_backend;

static void *checked(void *allocated, taro_error *error) {
  if (!allocated)
    error_set(error, TARO_MACHINE, "out of memory");
  return allocated;
}

static void close_backend(backend *b) {
  free(b);
}

static void *create_buffer(backend *b, size_t bytes, taro_error *error) {
  (void)b;
  return checked(calloc(1, bytes ? bytes : 1), error);
}

static void destroy_buffer(backend *b, void *buffer) {
  (void)b;
  free(buffer);
}

static backend_batch *create_batch(backend *b, batch_shape shape, taro_error *error) {
  const backend_request *r = &((interp_backend *)b)->request;
  return checked(interpreter_create(r->netlist, r->binding, shape.lanes, shape.record_rows), error);
}

static void destroy_batch(backend_batch *batch) {
  interpreter_destroy((interpreter *)batch);
}

static bool load_lanes(backend_batch *batch, const lane_start *starts, uint32_t count,
                       struct taro_task *task, taro_error *error) {
  (void)task, (void)error;
  for (const lane_start *s = starts; s < starts + count; s++)
    interpreter_load((interpreter *)batch, s->lane, s->seed, s->limit, s->image);
  return true;
}

static bool evaluate_window(backend_batch *batch, const window *w, window_times *times,
                            struct taro_task *task, taro_error *error) {
  (void)task, (void)error;
  double start = clock_seconds();
  interpreter_evaluate((interpreter *)batch, w);
  *times = (window_times){.kernel = clock_seconds() - start};
  return true;
}

static bool read_lane(backend_batch *batch, uint32_t lane, image *into, uint64_t *tick,
                      struct taro_task *task, taro_error *error) {
  (void)task, (void)error;
  image_assign(into, interpreter_read((interpreter *)batch, lane, tick));
  return true;
}

/* Memories are sparse, so a vast one counts only as much as a lane is likely to touch. */
static size_t lane_bytes(const netlist *n) {
  enum { LIKELY_WORDS = 1 << 18 };
  size_t limbs = 1;
  array_each (s, n->states)
    limbs += limb_count(s->width) + 2;
  array_each (m, n->memories) {
    limbs += (m->depth < LIKELY_WORDS ? m->depth : LIKELY_WORDS) * limb_count(m->width);
  }
  return limbs * sizeof(uint32_t);
}

backend *interp_backend_open(const backend_request *request, taro_error *error) {
  static const backend_ops ops = {.close = close_backend,
                                  .buffer_create = create_buffer,
                                  .buffer_destroy = destroy_buffer,
                                  .batch_create = create_batch,
                                  .batch_destroy = destroy_batch,
                                  .load = load_lanes,
                                  .evaluate = evaluate_window,
                                  .read = read_lane};
  interp_backend *b = checked(malloc(sizeof *b), error);
  if (!b)
    return NULL;
  b->request = *request;
  b->base = (backend){
      .ops = &ops,
      .name = "interp",
      .description = "the reference interpreter",
      .tile_lanes = 1,
      .full_lanes = 1,
      .record_rows = interpreter_record_rows(request->netlist, request->binding),
      .lane_bytes = lane_bytes(request->netlist),
      .free_bytes = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE),
  };
  return &b->base;
}
