#include "sim/gpu/nvrtc.h"

#include <string.h>

#include "sim/fusion/cache.h"
#include "sim/gpu/driver.h"

typedef struct nvrtc_program_data *nvrtc_program;

/* X(name, parameters). Each returns 0 for success. */
// clang-format off
#define NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion, (int *major, int *minor)) \
  X(nvrtcGetNumSupportedArchs, (int *count)) \
  X(nvrtcGetSupportedArchs, (int *architectures)) \
  X(nvrtcCreateProgram, (nvrtc_program *program, const char *source, const char *name, \
    int header_count, const char *const *headers, const char *const *header_names)) \
  X(nvrtcDestroyProgram, (nvrtc_program *program)) \
  X(nvrtcCompileProgram, (nvrtc_program program, int option_count, const char *const *options)) \
  X(nvrtcGetProgramLogSize, (nvrtc_program program, size_t *size)) \
  X(nvrtcGetProgramLog, (nvrtc_program program, char *log)) \
  X(nvrtcGetPTXSize, (nvrtc_program program, size_t *size)) \
  X(nvrtcGetPTX, (nvrtc_program program, char *ptx)) \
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
  return old_driver || architecture < 75 ? 12 : 13;
}

static bool nvrtc_open(nvrtc *api, int architecture, taro_error *error) {
  static const toolkit_library wanted = {"NVRTC", "libnvrtc.so", "TARO_NVRTC", "cuda_nvrtc"};
  const char *title = wanted.title;
  void *library = toolkit_open(&wanted, best_major(architecture), NULL, error);
  if (!(library NVRTC_FUNCTIONS(TOOLKIT_AND_FIND)))
    return false;
  api->release = (toolkit_release){.path = toolkit_path(api->nvrtcVersion)};
  api->nvrtcVersion(&api->release.major, &api->release.minor);
  bool is_alternative = strstr(api->release.path, "libnvrtc.alt.") != NULL;
  toolkit_preload(&api->release, is_alternative ? "libnvrtc-builtins.alt" : "libnvrtc-builtins");
  return true;
}

bool nvrtc_find(int architecture, gpu_target *target, taro_error *error) {
  nvrtc api;
  *target = (gpu_target){.gpu = architecture};
  if (!nvrtc_open(&api, architecture, error))
    return false;
  target->compiler = api.release;
  arena scratch = {0};
  int count = 0;
  int *known = NULL;
  bool ok = (api.nvrtcGetNumSupportedArchs(&count) == 0 &&
             api.nvrtcGetSupportedArchs(known = arena_new(&scratch, int, count)) == 0) ||
            error_set(error, TARO_MACHINE, "NVRTC could not list its architectures");
  ok = ok && gpu_target_choose(target, known, count, error);
  arena_free(&scratch);
  return ok;
}

/* A piece's task writes only its own object. */
typedef struct {
  const nvrtc *api;
  const char *target, *deadline; /* options */
  bool is_ptx;
  uint32_t count;
  gpu_object *objects;
  arena *arenas; /* one for each object */
} compilation;

static bool compile_piece(void *context, arena *a, uint32_t index, const char *source,
                          taro_error *error) {
  const compilation *c = context;
  const nvrtc *api = c->api;
  const char *options[] = {c->target, c->deadline, "--std=c++17", "--disable-warnings",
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
            (c->is_ptx ? api->nvrtcGetPTXSize : api->nvrtcGetCUBINSize)(program, &size) == 0 &&
            (c->is_ptx ? api->nvrtcGetPTX : api->nvrtcGetCUBIN)(
                program, text = arena_alloc(&c->arenas[index], size)) == 0;
  if (!ok) {
    bool logged = api->nvrtcGetProgramLogSize(program, &size) == 0 &&
                  api->nvrtcGetProgramLog(program, text = arena_alloc(a, size + 1)) == 0;
    error_set(error, TARO_MACHINE, "NVRTC failed on a kernel:\n%.2000s", logged ? text : "");
  }
  api->nvrtcDestroyProgram(&program);
  c->objects[index] = (gpu_object){text, size};
  return ok;
}

static gpu_object build(compilation *c, arena *a, kernel_source source,
                        const nvrtc_request *request, taro_error *error) {
  toolkit_release linker;
  taro_error no_linker;
  /* With nothing to link the pieces, they are compiled as one unit, on one core. nvJitLink makes
   * only machine code of them. */
  if (source.starts && (c->is_ptx || !link_find(&c->api->release, &linker, &no_linker)))
    source.starts = NULL;
  c->count = pieces_count(&source);
  c->objects = arena_new(a, gpu_object, c->count);
  c->arenas = arena_new(a, arena, c->count);
  gpu_object whole = {0};
  if (pieces_compile(&source, request->compiling, compile_piece, c, error))
    whole = c->count > 1
                ? link_objects(a, &c->api->release, c->objects, c->count,
                               request->target.architecture, error)
                : (gpu_object){arena_copy(a, c->objects->code, c->objects->size), c->objects->size};
  for (uint32_t i = 0; i < c->count; i++)
    arena_free(&c->arenas[i]);
  return whole;
}

const char *nvrtc_compile(arena *a, const kernel_source *source, const nvrtc_request *request,
                          bool *cached, taro_error *error) {
  nvrtc api;
  cache_entry entry;
  if (!nvrtc_open(&api, request->target.gpu, error))
    return NULL;
  bool is_ptx = gpu_target_is_ptx(&request->target);
  compilation c = {&api,
                   arena_printf(a, "--gpu-architecture=%s_%d", is_ptx ? "compute" : "sm",
                                request->target.architecture),
                   arena_printf(a, "-DHAS_DEADLINE=%d", request->has_deadline), .is_ptx = is_ptx};
  if (!cached)
    return build(&c, a, *source, request, error).code;
  const char *compiler = arena_printf(a, "NVRTC %d.%d %s %s", api.release.major, api.release.minor,
                                      c.target, c.deadline);
  if (!cache_find(a, compiler, source->text, &entry, error))
    return NULL;
  *cached = entry.code != NULL;
  if (*cached)
    return entry.code;
  gpu_object whole = build(&c, a, *source, request, error);
  return whole.code && cache_store(&entry, whole.code, whole.size, error) ? whole.code : NULL;
}
