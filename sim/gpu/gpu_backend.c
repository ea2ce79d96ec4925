/* Opens the GPU back end: finds the device, compiles the kernel and loads it. */
#include "sim/gpu/gpu_backend.h"

#include <math.h>
#include <stdlib.h>

#include "sim/backend/lane_store.h"
#include "sim/base/clock.h"
#include "sim/gpu/nvrtc.h"
#include "sim/netlist/host/sites.h"

/* Warps on a multiprocessor that keep its integer pipes busy. */
enum { BUSY_WARPS = 8 };

/* Seconds for one node of the step, in enough lanes to fill the GPU. It is what a partitioned word
 * form takes, which is several times what a fused or a sliced step takes. */
#define NODE_SECONDS 2e-8

bool gpu_backend_present(void) {
  return cu_driver_has_device();
}

bool gpu_backend_usable(int device, taro_error *error) {
  gpu_probe gpu;
  gpu_target target;
  return gpu_probe_open(&gpu, device, error) && nvrtc_find(gpu.architecture, &target, error);
}

bool gpu_backend_name(int device, char *name, int size, taro_error *error) {
  gpu_probe gpu;
  if (!gpu_probe_open(&gpu, device, error))
    return false;
  snprintf(name, (size_t)size, "%s", gpu.name);
  return true;
}

static void close_backend(backend *base) {
  gpu_backend *g = (gpu_backend *)base;
  if (g->module && taro_cuda_enter(g->cuda) == CU_SUCCESS) {
    g->driver.cuModuleUnload(g->module);
    if (g->bytecode)
      g->driver.cuMemFree(g->bytecode);
  }
  lent_files_free(&g->files, &g->driver);
  arrfree(g->site_words);
  taro_cuda_destroy(g->cuda);
  recipe_free(&g->recipe);
  free(g);
}

static void *buffer_create(backend *base, size_t bytes, taro_error *error) {
  const gpu_backend *g = (gpu_backend *)base;
  void *buffer = NULL;
  cu_result result = taro_cuda_enter(g->cuda);
  if (result == CU_SUCCESS)
    result = g->driver.cuMemHostAlloc(&buffer, bytes ? bytes : 1, 0);
  return gpu_check(&g->driver, result, "pin a buffer", error) ? buffer : NULL;
}

static void buffer_destroy(backend *base, void *buffer) {
  const gpu_backend *g = (gpu_backend *)base;
  if (buffer && taro_cuda_enter(g->cuda) == CU_SUCCESS)
    g->driver.cuMemFreeHost(buffer);
}

static uint64_t lend(backend *base, const char *bytes, size_t size) {
  gpu_backend *g = (gpu_backend *)base;
  return taro_cuda_enter(g->cuda) ? 0 : lent_files_find(&g->files, &g->driver, bytes, size);
}

static const backend_ops gpu_ops = {close_backend,
                                    buffer_create,
                                    buffer_destroy,
                                    gpu_batch_create,
                                    gpu_batch_destroy,
                                    lane_store_load,
                                    gpu_batch_evaluate,
                                    lane_store_read,
                                    lane_store_shortage,
                                    .digest = lane_store_digest,
                                    lend};

/* Opens the device, and puts its multiprocessors and shared memory into the request. */
static bool start_device(gpu_backend *g, backend_request *request, gpu_probe *gpu,
                         taro_error *error) {
  const cu_driver *cu = &g->driver;
  char reason[512];
  if (!gpu_probe_open(gpu, request->device, error))
    return false;
  g->driver = gpu->driver;
  g->launch_nanoseconds = gpu->launch_nanoseconds;
  snprintf(g->base.description, sizeof g->base.description, "%s", gpu->name);
  g->cuda = taro_cuda_create(request->device, 1, reason, sizeof reason);
  if (!g->cuda)
    return error_set(error, TARO_MACHINE, "%s", reason);
  int processors = 0;
  int slot_bytes = 0;
  int cooperates = 0;
  size_t total = 0;
  cu_result result = cu->cuDeviceGetAttribute(&processors, CU_DEVICE_MULTIPROCESSOR_COUNT, gpu->device)
      ?: cu->cuDeviceGetAttribute(&slot_bytes, CU_DEVICE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, gpu->device)
      ?: cu->cuDeviceGetAttribute(&cooperates, CU_DEVICE_COOPERATIVE_LAUNCH, gpu->device)
      ?: cu->cuMemGetInfo(&g->base.free_bytes, &total);
  request->processors = (uint32_t)processors;
  request->slot_bytes = request->slot_bytes ?: (uint32_t)slot_bytes;
  request->tile_spread = cooperates ? request->tile_spread : 1;
  /* The driver takes the rest for the kernel's stack. */
  g->base.free_bytes = g->base.free_bytes / 8 * 7;
  return gpu_check(&g->driver, result, "describe itself", error);
}

static bool load_kernel(gpu_backend *g, const gpu_probe *gpu, const nvrtc_request *compiler,
                        taro_error *error) {
  const cu_driver *cu = &g->driver;
  arena scratch = {0};
  const char *code = nvrtc_compile(&scratch, &g->recipe.source, compiler, &g->base.cached, error);
  bool ok = code && (gpu_check(&g->driver, cu->cuModuleLoadData(&g->module, code)
                                  ?: cu->cuModuleGetFunction(&g->evaluate, g->module, "taro_evaluate")
                                  ?: cu->cuModuleGetFunction(&g->load, g->module, "taro_load")
                                  ?: cu->cuModuleGetFunction(&g->move, g->module, "taro_move")
                                  ?: cu->cuModuleGetFunction(&g->grow, g->module, "taro_grow")
                                  ?: cu->cuModuleGetFunction(&g->digest, g->module, "taro_digest"),
                               "load a kernel", error) ||
                     gpu_target_explain(&compiler->target, gpu->version, error));
  arena_free(&scratch);
  return ok;
}

static bool load_bytecode(gpu_backend *g, const backend_request *request, taro_error *error) {
  const cu_driver *cu = &g->driver;
  const recipe_tile *t = &g->recipe.tile;
  uint32_t slot_bytes = t->parts * sizeof(uint32_t);
  g->base.form = "sliced";
  g->base.tile_lanes = g->block_lanes = t->parts * GPU_TILE_LANES;
  g->block_threads = t->warps * GPU_TILE_LANES;
  g->slot_bytes = t->slots * slot_bytes;
  g->cell_bytes = t->scratch * slot_bytes;
  g->launch_tiles = t->blocks > 1 ? request->processors / t->blocks : 0;
  g->base.full_lanes = (g->launch_tiles ?: request->processors * t->tiles_at_once) * g->block_lanes;
  const uint32_t *words = g->recipe.bytecode;
  size_t bytes = arrlenu(words) * sizeof *words;
  cu_result result =
      cu->cuFuncSetAttribute(g->evaluate, CU_FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)g->slot_bytes)
      ?: cu->cuMemAlloc(&g->bytecode, bytes)
      ?: cu->cuMemcpyHtoDAsync(g->bytecode, words, bytes, NULL) ?: cu->cuStreamSynchronize(NULL);
  return gpu_check(&g->driver, result, "load a kernel's bytecode", error);
}

static bool load_sites(gpu_backend *g, const backend_request *request, taro_error *error) {
  g->site_words = sites_encode(request->netlist, request->binding);
  if (!g->site_words)
    return true;
  g->files.budget = g->base.free_bytes / 8;
  g->base.free_bytes -= g->files.budget;
  g->sites = lend(&g->base, (const char *)g->site_words, arrlenu(g->site_words) * sizeof(uint32_t));
  return g->sites || error_set(error, TARO_MACHINE, "the GPU has no room for the design's formats");
}

/* The shared memory limits how many warps run at once, and blocks of one warp waste least of it. */
static bool allow_parking(gpu_backend *g, taro_error *error) {
  g->block_lanes = g->block_threads = GPU_TILE_LANES;
  g->slot_bytes = g->recipe.parked_bytes;
  cu_result result = g->driver.cuFuncSetAttribute(
      g->evaluate, CU_FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)g->slot_bytes);
  return gpu_check(&g->driver, result, "give a kernel its shared memory", error);
}

backend *gpu_backend_open(const backend_request *request, taro_error *error) {
  gpu_backend *g = malloc(sizeof *g);
  if (!g) {
    error_set(error, TARO_MACHINE, "out of memory");
    return NULL;
  }
  *g = (gpu_backend){.base = {.ops = &gpu_ops,
                              .steer = &lane_store_ops,
                              .name = "gpu",
                              .form = "word",
                              .tile_lanes = GPU_TILE_LANES},
                     .block_lanes = GPU_BLOCK_LANES,
                     .block_threads = GPU_BLOCK_LANES,
                     .design = request->netlist,
                     .files.lock = PTHREAD_MUTEX_INITIALIZER,
                     .reply_rows = window_reply_rows(request->netlist),
                     .stimulus_rows = window_stimulus_rows(request->netlist, request->binding),
                     .trace_rows =
                         request->binding->trace ? window_output_rows(request->netlist) : 0,
                     .mode = request->blocking ? TARO_CUDA_WAIT : TARO_CUDA_POLL};
  double start = clock_seconds();
  gpu_probe gpu;
  backend_request fitted = *request;
  bool started = start_device(g, &fitted, &gpu, error);
  g->base.start_seconds = clock_seconds() - start;
  g->base.full_lanes = fitted.processors * BUSY_WARPS * GPU_TILE_LANES;
  nvrtc_request compiler = {.has_deadline = g->launch_nanoseconds > 0,
                            .compiling = request->compiling};
  if (!started || !nvrtc_find(gpu.architecture, &compiler.target, error) ||
      !recipe_find(&fitted, TARGET_GPU, &g->recipe, error) ||
      !load_kernel(g, &gpu, &compiler, error) || !load_sites(g, request, error) ||
      (g->recipe.parked_bytes && !allow_parking(g, error)) ||
      (g->recipe.bytecode && !load_bytecode(g, &fitted, error))) {
    close_backend(&g->base);
    return NULL;
  }
  g->base.profile = &g->recipe.profile;
  g->base.form_why = g->recipe.why;
  g->base.cycle_seconds = g->recipe.is_bounded ? NODE_SECONDS * g->recipe.nodes : INFINITY;
  g->base.record_rows = g->recipe.layout.record_rows;
  g->row_bytes = g->recipe.layout.rows * sizeof(uint32_t);
  /* The batches take up to three quarters. */
  g->pages =
      (page_budget){request->page_bytes, .limit = request->page_limit ?: g->base.free_bytes / 4};
  g->base.lane_bytes = g->row_bytes + g->cell_bytes / g->block_lanes +
                       paging_lane_bytes(&g->recipe.layout, request->page_bytes);
  return &g->base;
}
