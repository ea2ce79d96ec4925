#include "sim/gpu/link.h"

typedef struct link_data *link_handle;
enum { INPUT_CUBIN = 1 };

/* X(name, parameters). Each returns 0 for success. */
// clang-format off
#define LINK_FUNCTIONS(X) \
  X(nvJitLinkVersion, (unsigned *major, unsigned *minor)) \
  X(nvJitLinkCreate, (link_handle *handle, uint32_t option_count, const char **options)) \
  X(nvJitLinkDestroy, (link_handle *handle)) \
  X(nvJitLinkAddData, (link_handle handle, int kind, const void *data, size_t size, \
    const char *name)) \
  X(nvJitLinkComplete, (link_handle handle)) \
  X(nvJitLinkGetErrorLogSize, (link_handle handle, size_t *size)) \
  X(nvJitLinkGetErrorLog, (link_handle handle, char *log)) \
  X(nvJitLinkGetLinkedCubinSize, (link_handle handle, size_t *size)) \
  X(nvJitLinkGetLinkedCubin, (link_handle handle, void *cubin))
// clang-format on

typedef struct {
  LINK_FUNCTIONS(TOOLKIT_FIELD)
} linker;

static bool link_open(linker *api, const toolkit_release *compiler, taro_error *error) {
  static const toolkit_library wanted = {"nvJitLink", "libnvJitLink.so", "TARO_NVJITLINK",
                                         "nvjitlink"};
  const char *title = wanted.title;
  void *library = toolkit_open(&wanted, compiler->major, compiler->path, error);
  return library LINK_FUNCTIONS(TOOLKIT_AND_FIND);
}

bool link_find(const toolkit_release *compiler, toolkit_release *found, taro_error *error) {
  linker api;
  unsigned major = 0;
  unsigned minor = 0;
  if (!link_open(&api, compiler, error))
    return false;
  api.nvJitLinkVersion(&major, &minor);
  *found = (toolkit_release){(int)major, (int)minor, toolkit_path(api.nvJitLinkVersion)};
  return (found->major == compiler->major && found->minor >= compiler->minor) ||
         error_set(error, TARO_MACHINE, "nvJitLink %u.%u cannot link what NVRTC %d.%d compiles",
                   major, minor, compiler->major, compiler->minor);
}

gpu_object link_objects(arena *a, const toolkit_release *compiler, const gpu_object *objects,
                        uint32_t count, int architecture, taro_error *error) {
  linker api;
  link_handle handle = NULL;
  const char *target = arena_printf(a, "-arch=sm_%d", architecture);
  if (!link_open(&api, compiler, error))
    return (gpu_object){0};
  if (api.nvJitLinkCreate(&handle, 1, &target) != 0) {
    error_set(error, TARO_MACHINE, "nvJitLink could not start");
    return (gpu_object){0};
  }
  bool ok = true;
  for (uint32_t i = 0; ok && i < count; i++)
    ok = api.nvJitLinkAddData(handle, INPUT_CUBIN, objects[i].code, objects[i].size,
                              arena_printf(a, "piece%u", i)) == 0;
  size_t size = 0;
  char *text = NULL;
  ok = ok && api.nvJitLinkComplete(handle) == 0 &&
       api.nvJitLinkGetLinkedCubinSize(handle, &size) == 0 &&
       api.nvJitLinkGetLinkedCubin(handle, text = arena_alloc(a, size)) == 0;
  if (!ok) {
    bool logged = api.nvJitLinkGetErrorLogSize(handle, &size) == 0 &&
                  api.nvJitLinkGetErrorLog(handle, text = arena_alloc(a, size + 1)) == 0;
    error_set(error, TARO_MACHINE, "nvJitLink failed on a kernel:\n%.2000s", logged ? text : "");
  }
  api.nvJitLinkDestroy(&handle);
  return (gpu_object){ok ? text : NULL, size};
}
