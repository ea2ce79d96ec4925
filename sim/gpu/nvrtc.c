#include "sim/gpu/nvrtc.h"

#include "sim/fusion/cache.h"
#include "sim/gpu/driver.h"

typedef struct nvrtc_program_data *nvrtc_program;

/* X(name, parameters). Each returns 0 for success. */
// clang-format off
#define NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion, (int *major, int *minor)) \
  X(nvrtcCreateProgram, (nvrtc_program *program, const char *source, const char *name, \
    int header_count, const char *const *headers, const char *const *header_names)) \
  X(nvrtcDestroyProgram, (nvrtc_program *program)) \
  X(nvrtcCompileProgram, (nvrtc_program program, int option_count, const char *const *options)) \
  X(nvrtcGetProgramLogSize, (nvrtc_program program, size_t *size)) \
  X(nvrtcGetProgramLog, (nvrtc_program program, char *log)) \
  X(nvrtcGetCUBINSize, (nvrtc_program program, size_t *size)) \
  X(nvrtcGetCUBIN, (nvrtc_program program, char *cubin))
// clang-format on

typedef struct {
  NVRTC_FUNCTIONS(TOOLKIT_FIELD)
  toolkit_release release;
} nvrtc;

/* A driver of CUDA 12 cannot load CUDA 13's code, and CUDA 13 has dropped what precedes Turing. */
static int best_major(int architecture) {
  cu_driver driver;
  char reason[1];
  int version = 0;
  bool old_driver = cu_driver_open(&driver, reason, sizeof reason) &&
                    driver.cuDriverGetVersion(&version) == CU_SUCCESS && version < 13000;
  return old_driver || (architecture && architecture < 75) ? 12 : 13;
}

static bool nvrtc_open(nvrtc *api, int architecture, taro_error *error) {
  static const toolkit_library wanted = {"NVRTC", "libnvrtc.so", "TARO_NVRTC"};
  const char *title = wanted.title;
  void *library = toolkit_open(&wanted, best_major(architecture), error);
  if (!(library NVRTC_FUNCTIONS(TOOLKIT_AND_FIND)))
    return false;
  api->release = (toolkit_release){.path = toolkit_path(api->nvrtcVersion)};
  api->nvrtcVersion(&api->release.major, &api->release.minor);
  return true;
}

bool nvrtc_usable(taro_error *error) {
  nvrtc api;
  return nvrtc_open(&api, 0, error);
}

/* A piece's task writes only its own object. */
typedef struct {
  const nvrtc *api;
  const char *target;
  uint32_t count;
  gpu_object *objects;
  arena *arenas; /* one for each object */
} compilation;

static bool compile_piece(void *context, arena *a, uint32_t index, const char *source,
                          taro_error *error) {
  const compilation *c = context;
  const nvrtc *api = c->api;
  const char *options[] = {c->target, "--std=c++17", "--disable-warnings",
                           c->count > 1 ? "--relocatable-device-code=true"
                                        : "--relocatable-device-code=false"};
  /* The linker tells the pieces' own functions apart by the name. */
  const char *name = c->count > 1 ? arena_printf(a, "piece%u.cu", index) : "kernel.cu";
  nvrtc_program program = NULL;
  if (api->nvrtcCreateProgram(&program, source, name, 0, NULL, NULL) != 0)
    return error_set(error, TARO_MACHINE, "NVRTC could not start");
  size_t size = 0;
  char *text = NULL;
  bool ok = api->nvrtcCompileProgram(program, sizeof options / sizeof *options, options) == 0 &&
            api->nvrtcGetCUBINSize(program, &size) == 0 &&
            api->nvrtcGetCUBIN(program, text = arena_alloc(&c->arenas[index], size)) == 0;
  if (!ok) {
    bool logged = api->nvrtcGetProgramLogSize(program, &size) == 0 &&
                  api->nvrtcGetProgramLog(program, text = arena_alloc(a, size + 1)) == 0;
    error_set(error, TARO_MACHINE, "NVRTC failed on a kernel:\n%.2000s", logged ? text : "");
  }
  api->nvrtcDestroyProgram(&program);
  c->objects[index] = (gpu_object){text, size};
  return ok;
}

static const char *target_option(arena *a, int architecture) {
  return arena_printf(a, "--gpu-architecture=sm_%d", architecture);
}

static gpu_object build(const nvrtc *api, arena *a, const kernel_source *pieces, int architecture,
                        pieces_options options, taro_error *error) {
  toolkit_release linker;
  taro_error no_linker;
  /* With nothing to link the pieces, they are compiled as one unit, on one core. */
  kernel_source source = *pieces;
  if (source.starts && !link_find(&api->release, &linker, &no_linker))
    source.starts = NULL;
  uint32_t count = pieces_count(&source);
  compilation c = {api, target_option(a, architecture), count, arena_new(a, gpu_object, count),
                   arena_new(a, arena, count)};
  gpu_object whole = {0};
  if (pieces_compile(&source, options, compile_piece, &c, error))
    whole = count > 1
                ? link_objects(a, &api->release, c.objects, count, architecture, error)
                : (gpu_object){arena_copy(a, c.objects->code, c.objects->size), c.objects->size};
  for (uint32_t i = 0; i < count; i++)
    arena_free(&c.arenas[i]);
  return whole;
}

const char *nvrtc_compile(arena *a, const kernel_source *source, int architecture,
                          pieces_options options, bool *cached, taro_error *error) {
  nvrtc api;
  cache_entry entry;
  if (!nvrtc_open(&api, architecture, error))
    return NULL;
  const char *compiler = arena_printf(a, "NVRTC %d.%d %s", api.release.major, api.release.minor,
                                      target_option(a, architecture));
  if (!cache_find(a, compiler, source->text, &entry, error))
    return NULL;
  *cached = entry.code != NULL;
  if (*cached)
    return entry.code;
  gpu_object whole = build(&api, a, source, architecture, options, error);
  return whole.code && cache_store(&entry, whole.code, whole.size, error) ? whole.code : NULL;
}

const char *nvrtc_try(arena *a, int architecture, toolkit_release *found, taro_error *error) {
  nvrtc api;
  if (!nvrtc_open(&api, architecture, error))
    return NULL;
  *found = api.release;
  kernel_source source = {.text = "extern \"C\" __global__ void nothing() {}"};
  return build(&api, a, &source, architecture, (pieces_options){0}, error).code;
}
