/* Tries each tool in the way that a run would use it. */
#include "taro/doctor.h"

#include <dlfcn.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/process.h"
#include "sim/cpu/compile.h"
#include "sim/frontend/frontend.h"
#include "sim/gpu/nvrtc.h"
#include "sim/gpu/probe.h"

typedef struct {
  arena arena;
  taro_error error; /* why the last tool is of no use */
  taro_finding_fn *report;
  void *context;
} visit;

/* `found` is NULL if the tool is of no use. */
static bool tell(visit *v, const char *name, const char *found, const char *remedy) {
  taro_finding finding = {name, found != NULL, found ?: v->error.message, found ? NULL : remedy};
  v->report(v->context, &finding);
  return finding.usable;
}

/* If the program succeeds, the first line that it prints, or else its name. */
static const char *ask(visit *v, const char *const *argv) {
  process_result result;
  if (!process_run(&v->arena, argv, NULL, &result, &v->error))
    return NULL;
  if (result.status != 0) {
    error_set(&v->error, TARO_MACHINE, "%s failed: %s", argv[0], result.output);
    return NULL;
  }
  return *result.output ? arena_copy(&v->arena, result.output, strcspn(result.output, "\n"))
                        : argv[0];
}

static bool try_cache(visit *v) {
  const char *folder = file_cache_folder(&v->arena, "kernels", &v->error);
  const char *scratch = folder ? file_make_scratch(&v->arena, folder, &v->error) : NULL;
  if (scratch)
    file_remove_tree(scratch);
  return tell(v, "cache", scratch ? path_folder(&v->arena, folder) : NULL,
              "set TARO_CACHE to a folder of your own");
}

static bool try_verilator(visit *v) {
  const char *path = frontend_find_verilator(&v->arena, false, &v->error);
  return tell(v, "Verilator",
              path ? arena_printf(&v->arena, FRONTEND_VERILATOR_VERSION ", %s", path) : NULL,
              "micromamba create -p ~/verilator -c conda-forge "
              "verilator=" FRONTEND_VERILATOR_VERSION
              " && export TARO_VERILATOR=~/verilator/bin/verilator");
}

static bool try_cc(visit *v, bool has_cache) {
  const char *version = ask(v, (const char *[]){"cc", "--version", NULL});
  if (!version || !has_cache)
    return tell(v, "cc", version, "install gcc or clang: apt-get install gcc libc6-dev");
  bool cached = false;
  kernel_source source = {.text = "int nothing;\n"};
  void *library = cpu_compile(&source, (pieces_options){0}, &cached, &v->error);
  if (library)
    dlclose(library);
  return tell(v, "cc", library ? version : NULL,
              "install the C library's link files (apt-get install libc6-dev), and keep TARO_CACHE "
              "off file systems that are mounted noexec");
}

/* Verilator's timing needs coroutines, and a model is linked with a static libstdc++. */
static bool try_cxx(visit *v) {
  const char *version = ask(v, (const char *[]){"g++", "--version", NULL});
  bool works = version && ask(v, (const char *[]){"g++", "-std=gnu++20", "-fcoroutines", "-include",
                                                  "coroutine", "-shared", "-static-libstdc++", "-x",
                                                  "c++", "/dev/null", "-o", "/dev/null", NULL});
  return tell(v, "g++", works ? version : NULL,
              "install g++ 10 or later (apt-get install g++), or bring a model from --save-model");
}

static const char *describe(visit *v, const toolkit_release *release) {
  return arena_printf(&v->arena, "%d.%d, %s", release->major, release->minor, release->path);
}

/* `gpu` is NULL if there is none. */
static bool try_toolkit(visit *v, const gpu_probe *gpu) {
  enum { HOPPER = 90 };
  toolkit_release compiler = {0};
  toolkit_release linker;
  const char *code = nvrtc_try(&v->arena, gpu ? gpu->architecture : HOPPER, &compiler, &v->error);
  bool works = code && (!gpu || gpu_probe_load(gpu, code, &v->error));
  if (!works && compiler.path)
    error_prefix(&v->error, "%s: ", describe(v, &compiler));
  if (!tell(v, "NVRTC", works ? describe(v, &compiler) : NULL,
            "take the driver's release of it, from the CUDA toolkit or from PyPI (CUDA 13: "
            "nvidia-cuda-nvrtc; CUDA 12: nvidia-cuda-nvrtc-cu12), and name its libnvrtc.so.* in "
            "TARO_NVRTC"))
    return false;
  tell(v, "nvJitLink", link_find(&compiler, &linker, &v->error) ? describe(v, &linker) : NULL,
       "optional: without it a large kernel in word form compiles on one core. Take NVRTC's "
       "release of it (PyPI: nvidia-nvjitlink or nvidia-nvjitlink-cu12, from 12.3), and name its "
       "libnvJitLink.so.* in TARO_NVJITLINK");
  return true;
}

static bool try_gpu(visit *v, int device) {
  gpu_probe gpu;
  const char *found = NULL;
  if (gpu_probe_open(&gpu, device, &v->error))
    found = arena_printf(&v->arena, "%s, sm_%d, with a driver for CUDA %d.%d", gpu.name,
                         gpu.architecture, gpu.version / 1000, gpu.version % 1000 / 10);
  tell(v, "GPU", found,
       "see that nvidia-smi lists the GPU, that CUDA_VISIBLE_DEVICES does not hide it, and that a "
       "container or a batch job was given it");
  return try_toolkit(v, found ? &gpu : NULL) && found;
}

unsigned taro_doctor(int device, taro_finding_fn *report, void *context) {
  visit v = {.report = report, .context = context};
  bool cache = try_cache(&v);
  bool verilator = try_verilator(&v);
  bool cc = try_cc(&v, cache);
  bool cxx = try_cxx(&v);
  bool gpu = try_gpu(&v, device);
  arena_free(&v.arena);
  unsigned cached = TARO_CAN_CACHE | (cc ? TARO_CAN_CPU : 0) | (gpu ? TARO_CAN_GPU : 0) |
                    (verilator && cxx ? TARO_CAN_COMPARE : 0);
  return (cache ? cached : 0) | (verilator ? TARO_CAN_IMPORT : 0);
}
