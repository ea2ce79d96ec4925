/* What the GPU back end's batches share. Once it is open, only its pages and files change. */
#ifndef TARO_GPU_GPU_BACKEND_H
#define TARO_GPU_GPU_BACKEND_H

#include "sim/backend/paging.h"
#include "sim/fusion/recipe.h"
#include "sim/gpu/lent_files.h"
#include "sim/gpu/probe.h"
#include "taro/taskgraph_cuda.h"

typedef struct {
  backend base;
  const netlist *design;
  recipe recipe;
  uint32_t stimulus_rows, trace_rows; /* for one cycle */
  uint32_t reply_rows;
  size_t row_bytes; /* of one lane's private rows */
  page_budget pages;
  cu_driver driver;
  taro_cuda *cuda;
  taro_cuda_mode mode;
  uint64_t launch_nanoseconds; /* see gpu_probe */
  cu_module module;
  cu_function evaluate, load, move, grow, digest;
  cu_pointer bytecode;  /* of a sliced kernel */
  cu_pointer sites;     /* see cursors.h */
  lent_files files;     /* which has the sites too */
  uint32_t *site_words; /* stb_ds */
  /* Of one block of `evaluate`. */
  uint32_t block_lanes, block_threads, slot_bytes;
  size_t cell_bytes;
  uint32_t launch_tiles;  /* if they are spread: the most that can run at once; otherwise 0 */
  _Atomic uint32_t tiles; /* of all batches */
} gpu_backend;

/* Of backend_ops. */
backend_batch *gpu_batch_create(backend *base, batch_shape shape, taro_error *error);
void gpu_batch_destroy(backend_batch *batch);
bool gpu_batch_evaluate(backend_batch *batch, const window *w, window_times *times, taro_task *task,
                        taro_error *error);

#endif
