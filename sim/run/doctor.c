/* Tries each tool in the way that a run would use it. */
#include "taro/doctor.h"

#include <dlfcn.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/process.h"
#include "sim/cpu/compile.h"
#include "sim/frontend/frontend.h"
#include "sim/fusion/sample.h"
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
  kernel_source source = sample_generate(TARGET_CPU, FORM_WORD, &v->error);
  void *library =
      source.text ? cpu_compile(&source, (pieces_options){0}, &cached, &v->error) : NULL;
  pieces_free(&source);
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

/* Compiles the sample, and has the GPU load it if `gpu` is not NULL. To have something to link, the
 * whole kernel becomes one piece and an empty text another. */
static bool try_kernel(visit *v, const gpu_probe *gpu, const gpu_target *target, kernel_form form,
                       bool links) {
  kernel_source source = sample_generate(TARGET_GPU, form, &v->error);
  if (!source.text)
    return false;
  if (links) {
    arrput(source.starts, 0);
    arrput(source.starts, strlen(source.text));
  }
  nvrtc_request request = {*target, .has_deadline = gpu && gpu->launch_nanoseconds};
  const char *code = nvrtc_compile(&v->arena, &source, &request, NULL, &v->error);
  pieces_free(&source);
  return code && (!gpu || gpu_probe_load(gpu, target, code, &v->error));
}

static bool try_nvrtc(visit *v, const gpu_probe *gpu, gpu_target *target) {
  enum { HOPPER = 90 };
  int architecture = gpu ? gpu->architecture : HOPPER;
  bool works = nvrtc_find(architecture, target, &v->error) &&
               try_kernel(v, gpu, target, FORM_WORD, false) &&
               try_kernel(v, gpu, target, FORM_SLICED, false);
  if (!works && target->compiler.path)
    error_prefix(&v->error, "%s: ", describe(v, &target->compiler));
  return tell(
      v, "NVRTC", works ? describe(v, &target->compiler) : NULL,
      architecture < GPU_OLDEST_ARCHITECTURE
          ? "use a newer GPU, or --backend cpu"
          : "take the driver's release of it, or CUDA 12's for Volta, from the CUDA toolkit "
            "or from PyPI (CUDA 13: nvidia-cuda-nvrtc; CUDA 12: nvidia-cuda-nvrtc-cu12), "
            "and name its libnvrtc.so.* in TARO_NVRTC");
}

static bool tell_target(visit *v, const gpu_target *t) {
  const char *code =
      gpu_target_is_ptx(t)
          ? arena_printf(&v->arena, "to PTX for sm_%d, since this NVRTC does not know sm_%d",
                         t->architecture, t->gpu)
          : arena_printf(&v->arena, "for sm_%d", t->gpu);
  return tell(v, "kernels",
              arena_printf(&v->arena, "both forms compile %s; the oldest GPU that works is sm_%d",
                           code, t->oldest),
              NULL);
}

/* A run does without a missing one, but fails with one that is there and does not work. */
static bool try_linker(visit *v, const gpu_probe *gpu, const gpu_target *target) {
  toolkit_release linker;
  if (gpu_target_is_ptx(target))
    return true;
  bool found = link_find(&target->compiler, &linker, &v->error);
  bool works = found && try_kernel(v, gpu, target, FORM_WORD, true);
  tell(v, "nvJitLink", works ? describe(v, &linker) : NULL,
       "optional: without it a large kernel in word form compiles on one core. Take NVRTC's "
       "release of it (PyPI: nvidia-nvjitlink or nvidia-nvjitlink-cu12, from 12.3), and put it "
       "beside NVRTC or name its libnvJitLink.so.* in TARO_NVJITLINK");
  return works || !found;
}

static bool try_gpu(visit *v, int device) {
  gpu_probe probe;
  const gpu_probe *gpu = gpu_probe_open(&probe, device, &v->error) ? &probe : NULL;
  const char *found = NULL;
  if (gpu)
    found = arena_printf(&v->arena, "%s, sm_%d, with a driver for CUDA %d.%d", gpu->name,
                         gpu->architecture, gpu->version / 1000, gpu->version % 1000 / 10);
  if (gpu && gpu->launch_nanoseconds)
    found = arena_printf(&v->arena, "%s\nlaunches stop after %g ms, for a display's watchdog",
                         found, (double)gpu->launch_nanoseconds / 1e6);
  tell(v, "GPU", found,
       "see that nvidia-smi lists the GPU, that CUDA_VISIBLE_DEVICES does not hide it, and that a "
       "container or a batch job was given it");
  gpu_target target;
  return try_nvrtc(v, gpu, &target) && tell_target(v, &target) && try_linker(v, gpu, &target) &&
         gpu;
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
