#include "sim/gpu/nvrtc.h"

#include <dlfcn.h>

#include "sim/fusion/cache.h"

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
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define X(name, parameters) int(*name) parameters;
  NVRTC_FUNCTIONS(X)
#undef X
} nvrtc;

/* The library stays loaded, since loading it again is slow. */
static bool nvrtc_open(nvrtc *api, taro_error *error) {
  static const char *const names[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so",
                                      "/usr/local/cuda/lib64/libnvrtc.so"};
  void *library = NULL;
  for (size_t i = 0; !library && i < sizeof names / sizeof *names; i++)
    library = dlopen(names[i], RTLD_LAZY);
  if (!library)
    return error_set(error, TARO_MACHINE,
                     "NVRTC was not found: install CUDA 12 or 13, or put the folder of "
                     "libnvrtc.so on LD_LIBRARY_PATH");
#define X(name, parameters)                                                                        \
  if (!(api->name = dlsym(library, #name)))                                                        \
    return error_set(error, TARO_MACHINE, "this NVRTC is too old: it has no " #name);
  NVRTC_FUNCTIONS(X)
#undef X
  return true;
}

bool nvrtc_usable(taro_error *error) {
  nvrtc api;
  return nvrtc_open(&api, error);
}

static bool build(const nvrtc *api, arena *a, const char *source, const char *target,
                  cache_entry *entry, taro_error *error) {
  const char *options[] = {target, "--std=c++17", "--disable-warnings"};
  nvrtc_program program = NULL;
  if (api->nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL) != 0)
    return error_set(error, TARO_MACHINE, "NVRTC could not start");
  size_t size = 0;
  char *text = NULL;
  bool ok = api->nvrtcCompileProgram(program, sizeof options / sizeof *options, options) == 0 &&
            api->nvrtcGetCUBINSize(program, &size) == 0 &&
            api->nvrtcGetCUBIN(program, text = arena_alloc(a, size)) == 0;
  if (!ok) {
    bool logged = api->nvrtcGetProgramLogSize(program, &size) == 0 &&
                  api->nvrtcGetProgramLog(program, text = arena_alloc(a, size + 1)) == 0;
    error_set(error, TARO_MACHINE, "NVRTC failed on a kernel:\n%.2000s", logged ? text : "");
  }
  api->nvrtcDestroyProgram(&program);
  return ok && cache_store(entry, text, size, error);
}

const char *nvrtc_compile(arena *a, const char *source, int architecture, bool *cached,
                          taro_error *error) {
  nvrtc api;
  int major = 0;
  int minor = 0;
  cache_entry entry;
  if (!nvrtc_open(&api, error))
    return NULL;
  api.nvrtcVersion(&major, &minor);
  const char *target = arena_printf(a, "--gpu-architecture=sm_%d", architecture);
  if (!cache_find(a, arena_printf(a, "NVRTC %d.%d %s", major, minor, target), source, &entry,
                  error))
    return NULL;
  *cached = entry.code != NULL;
  return *cached || build(&api, a, source, target, &entry, error) ? entry.code : NULL;
}
