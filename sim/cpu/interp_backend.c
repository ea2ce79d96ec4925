/* The reference interpreter as a back end. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/backend/steer.h"
#include "sim/base/clock.h"
#include "sim/interp/interpreter.h"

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
  for (const lane_start *s = starts; s < starts + count; s++) {
    image *own = s->changes || s->base.drawn ? changes_apply(s->changes, s->base, s->seed) : NULL;
    if (s->copy)
      interpreter_assign((interpreter *)batch, s->lane, (const interpreter *)s->copy, 0, &s->seed);
    else
      interpreter_load((interpreter *)batch, s->lane, s->seed, s->limit, own ?: s->base.values);
    parameter_store(s->parameter, interpreter_read((interpreter *)batch, s->lane, &(uint64_t){0}));
    image_destroy(own);
  }
  return true;
}

static bool digest_lanes(backend_batch *batch, const uint32_t *lanes, uint32_t count,
                         uint64_t *digests, struct taro_task *task, taro_error *error) {
  (void)task, (void)error;
  for (uint32_t i = 0; i < count; i++)
    digests[i] = interpreter_digest((interpreter *)batch, lanes[i]);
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

static void read_words(const image *im, image_extent words, uint32_t *limbs) {
  size_t count = limb_count(image_netlist(im)->memories[words.memory].width);
  for (uint64_t i = 0; i < words.words; i++) {
    const uint32_t *word = image_peek(im, words.memory, words.address + i);
    for (size_t limb = 0; limb < count; limb++)
      *limbs++ = word ? word[limb] : 0;
  }
}

static bool read_lanes(backend_batch *batch, lane_reading *readings, uint32_t count,
                       struct taro_task *task, taro_error *error) {
  (void)task, (void)error;
  for (lane_reading *r = readings; r < readings + count; r++) {
    uint64_t tick = 0;
    const image *im = interpreter_read((interpreter *)batch, r->lane, &tick);
    memcpy(r->tick, &tick, sizeof tick);
    if (r->states)
      image_assign_states(r->states, im);
    else
      read_words(im, r->words, r->limbs);
  }
  return true;
}

static void access_word(image *im, const lane_access *a, uint64_t address, uint32_t *limbs) {
  size_t bytes = a->limbs * sizeof *limbs;
  if (a->kind == ACCESS_WRITE) {
    memcpy(a->is_memory ? image_word(im, a->index, address) : image_state(im, a->index), limbs,
           bytes);
    return;
  }
  const uint32_t *word =
      a->is_memory ? image_peek(im, a->index, address) : image_state(im, a->index);
  if (word)
    memcpy(limbs, word, bytes);
  else
    memset(limbs, 0, bytes);
}

static bool access_lanes(backend_batch *batch, const lane_access *a, taro_error *error) {
  (void)error;
  for (uint32_t lane = 0; a->kind != ACCESS_TRY && lane < a->lanes; lane++) {
    image *im = interpreter_read((interpreter *)batch, lane, &(uint64_t){0});
    for (uint64_t i = 0; i < a->words; i++)
      access_word(im, a, a->address + i, steer_word(a, lane, i));
  }
  return true;
}

/* A copy and a snapshot are both interpreters that never run. */
static void *duplicate(backend_batch *batch, uint32_t first, uint32_t lanes, taro_error *error) {
  interpreter *made = checked(interpreter_create_like((interpreter *)batch, lanes), error);
  for (uint32_t lane = 0; made && lane < lanes; lane++)
    interpreter_assign(made, lane, (interpreter *)batch, first + lane, NULL);
  return made;
}

static lane_copy *copy_lane(backend_batch *batch, uint32_t lane, taro_error *error) {
  return duplicate(batch, lane, 1, error);
}

static void destroy_copy(lane_copy *copy) {
  interpreter_destroy((interpreter *)copy);
}

static saved_lanes *save_lanes(backend_batch *batch, uint32_t lanes, taro_error *error) {
  return duplicate(batch, 0, lanes, error);
}

static bool restore_lanes(backend_batch *batch, uint32_t lanes, const saved_lanes *saved,
                          taro_error *error) {
  (void)error;
  for (uint32_t lane = 0; lane < lanes; lane++)
    interpreter_assign((interpreter *)batch, lane, (const interpreter *)saved, lane, NULL);
  return true;
}

static void destroy_saved(saved_lanes *saved) {
  interpreter_destroy((interpreter *)saved);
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
                                  .read = read_lanes,
                                  .digest = digest_lanes};
  static const steer_ops steer = {access_lanes, copy_lane,     destroy_copy,
                                  save_lanes,   restore_lanes, destroy_saved};
  interp_backend *b = checked(malloc(sizeof *b), error);
  if (!b)
    return NULL;
  b->request = *request;
  b->base = (backend){
      .ops = &ops,
      .steer = &steer,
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
