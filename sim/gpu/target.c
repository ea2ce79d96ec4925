#include "sim/gpu/target.h"

static bool refuse_old(const gpu_target *t, taro_error *error) {
  return error_set(error, TARO_MACHINE,
                   "the GPU is too old: it is sm_%d, and NVRTC %d.%d compiles taro-sim's kernels "
                   "for sm_%d and later%s",
                   t->gpu, t->compiler.major, t->compiler.minor, t->oldest,
                   t->gpu >= GPU_OLDEST_ARCHITECTURE ? "; name the NVRTC of CUDA 12 in TARO_NVRTC"
                                                     : "; with any NVRTC they need Volta, sm_70");
}

bool gpu_target_choose(gpu_target *t, const int *known, int count, taro_error *error) {
  t->oldest = t->architecture = 0;
  for (const int *k = known; k < known + count; k++) {
    if (*k >= GPU_OLDEST_ARCHITECTURE && (!t->oldest || *k < t->oldest))
      t->oldest = *k;
    if (*k >= GPU_OLDEST_ARCHITECTURE && *k <= t->gpu && *k > t->architecture)
      t->architecture = *k;
  }
  if (!t->oldest)
    return error_set(error, TARO_MACHINE, "NVRTC %d.%d knows no architecture from sm_%d on",
                     t->compiler.major, t->compiler.minor, GPU_OLDEST_ARCHITECTURE);
  return t->architecture || refuse_old(t, error);
}

bool gpu_target_explain(const gpu_target *t, int driver, taro_error *error) {
  int major = driver / 1000;
  int minor = driver % 1000 / 10;
  const toolkit_release *c = &t->compiler;
  taro_error cause = *error;
  if (major < 12)
    return error_set(error, TARO_MACHINE,
                     "%s; the driver is for CUDA %d.%d, and one for CUDA 12 or later is needed",
                     cause.message, major, minor);
  if (c->major > major)
    return error_set(error, TARO_MACHINE,
                     "%s; a driver for CUDA %d.%d cannot load what NVRTC %d.%d compiles: name the "
                     "NVRTC of CUDA %d in TARO_NVRTC",
                     cause.message, major, minor, c->major, c->minor, major);
  if (!gpu_target_is_ptx(t))
    return false;
  /* The driver runs this GPU, so the NVRTC of the driver's own release knows it. */
  bool is_later = major > c->major || minor > c->minor;
  return error_set(error, TARO_MACHINE,
                   "%s; NVRTC %d.%d does not know sm_%d, and the driver did not take its PTX: name "
                   "the NVRTC of %s %d.%d in TARO_NVRTC",
                   cause.message, c->major, c->minor, t->gpu, is_later ? "CUDA" : "a CUDA after",
                   is_later ? major : c->major, is_later ? minor : c->minor);
}
