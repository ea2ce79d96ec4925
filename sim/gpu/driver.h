/* The CUDA driver API, loaded at run time, so that the project builds and starts without CUDA.
 * The declarations are the few that we use, and are binary compatible with cuda.h. */
#ifndef TARO_GPU_DRIVER_H
#define TARO_GPU_DRIVER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int cu_result;
typedef int cu_device;
typedef unsigned long long cu_pointer; /* an address on the device */
typedef struct CUctx_st *cu_context;
typedef struct CUmod_st *cu_module;
typedef struct CUfunc_st *cu_function;
typedef struct CUstream_st *cu_stream;
typedef struct CUevent_st *cu_event;
typedef void cu_stream_callback(cu_stream stream, cu_result status, void *argument);

enum {
  CU_SUCCESS = 0,
  CU_ERROR_INVALID_VALUE = 1,
  CU_ERROR_OUT_OF_MEMORY = 2,
  CU_ERROR_STUB_LIBRARY = 34,
  CU_ERROR_NO_DEVICE = 100,
  CU_ERROR_INVALID_DEVICE = 101,
  CU_ERROR_INVALID_CONTEXT = 201,
  CU_ERROR_NOT_FOUND = 500,
  CU_ERROR_NOT_READY = 600,
  CU_ERROR_LAUNCH_FAILED = 719,
  CU_ERROR_NOT_PERMITTED = 800,
};

enum {
  CU_DEVICE_MULTIPROCESSOR_COUNT = 16,
  CU_DEVICE_KERNEL_EXEC_TIMEOUT = 17,
  CU_DEVICE_COMPUTE_CAPABILITY_MAJOR = 75,
  CU_DEVICE_COMPUTE_CAPABILITY_MINOR = 76,
  CU_DEVICE_COOPERATIVE_LAUNCH = 95,
  CU_DEVICE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
};

enum { CU_FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8 };
enum { CU_STREAM_FLAG_NON_BLOCKING = 1 };
enum { CU_EVENT_FLAG_DISABLE_TIMING = 2 };
enum { CU_HOST_FLAG_DEVICE_MAP = 2 };
enum { CU_MEMORY_HOST = 1, CU_MEMORY_DEVICE = 2 };

/* One end of a two-dimensional copy. `type` says whether `host` or `device` is used. */
typedef struct {
  size_t x_bytes, y;
  int type;
  void *host;
  cu_pointer device;
  void *array;
  size_t pitch;
} cu_copy_end;

typedef struct {
  cu_copy_end from, to;
  size_t width_bytes, height;
} cu_copy_2d;

/* X(name, the suffix of its symbol, parameters). Each returns a cu_result. */
// clang-format off
#define CU_DRIVER_FUNCTIONS(X) \
  X(cuInit, , (unsigned flags)) \
  X(cuDriverGetVersion, , (int *version)) \
  X(cuGetErrorName, , (cu_result result, const char **name)) \
  X(cuGetErrorString, , (cu_result result, const char **text)) \
  X(cuDeviceGetCount, , (int *count)) \
  X(cuDeviceGet, , (cu_device *device, int ordinal)) \
  X(cuDeviceGetName, , (char *name, int size, cu_device device)) \
  X(cuDeviceGetAttribute, , (int *value, int attribute, cu_device device)) \
  X(cuDevicePrimaryCtxRetain, , (cu_context *context, cu_device device)) \
  X(cuDevicePrimaryCtxRelease, _v2, (cu_device device)) \
  X(cuCtxGetCurrent, , (cu_context *context)) \
  X(cuCtxSetCurrent, , (cu_context context)) \
  X(cuModuleLoadData, , (cu_module *module, const void *image)) \
  X(cuModuleUnload, , (cu_module module)) \
  X(cuModuleGetFunction, , (cu_function *function, cu_module module, const char *name)) \
  X(cuFuncSetAttribute, , (cu_function function, int attribute, int value)) \
  X(cuLaunchKernel, , (cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z, \
    unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, \
    cu_stream stream, void **arguments, void **extra)) \
  X(cuLaunchCooperativeKernel, , (cu_function function, unsigned grid_x, unsigned grid_y, \
    unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, \
    cu_stream stream, void **arguments)) \
  X(cuMemGetInfo, _v2, (size_t *free_bytes, size_t *total_bytes)) \
  X(cuMemAlloc, _v2, (cu_pointer *pointer, size_t bytes)) \
  X(cuMemFree, _v2, (cu_pointer pointer)) \
  X(cuMemHostAlloc, , (void **pointer, size_t bytes, unsigned flags)) \
  X(cuMemFreeHost, , (void *pointer)) \
  X(cuMemcpyHtoDAsync, _v2, (cu_pointer to, const void *from, size_t bytes, cu_stream stream)) \
  X(cuMemcpyDtoHAsync, _v2, (void *to, cu_pointer from, size_t bytes, cu_stream stream)) \
  X(cuMemcpyDtoDAsync, _v2, (cu_pointer to, cu_pointer from, size_t bytes, cu_stream stream)) \
  X(cuMemcpy2DAsync, _v2, (const cu_copy_2d *copy, cu_stream stream)) \
  X(cuMemsetD32Async, , (cu_pointer to, unsigned value, size_t words, cu_stream stream)) \
  X(cuStreamCreate, , (cu_stream *stream, unsigned flags)) \
  X(cuStreamDestroy, _v2, (cu_stream stream)) \
  X(cuStreamQuery, , (cu_stream stream)) \
  X(cuStreamSynchronize, , (cu_stream stream)) \
  X(cuStreamAddCallback, , \
    (cu_stream stream, cu_stream_callback *callback, void *argument, unsigned flags)) \
  X(cuEventCreate, , (cu_event *event, unsigned flags)) \
  X(cuEventDestroy, _v2, (cu_event event)) \
  X(cuEventRecord, , (cu_event event, cu_stream stream)) \
  X(cuEventQuery, , (cu_event event)) \
  X(cuEventElapsedTime, , (float *milliseconds, cu_event start, cu_event end))
// clang-format on

typedef struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define CU_DRIVER_FIELD(name, suffix, parameters) cu_result(*name) parameters;
  CU_DRIVER_FUNCTIONS(CU_DRIVER_FIELD)
#undef CU_DRIVER_FIELD
} cu_driver;

/* Loads and initialises the driver, or says in `message` why not. It may be opened any number of
 * times. The library stays loaded for good, since it runs threads of its own. */
bool cu_driver_open(cu_driver *driver, char *message, size_t size);

/* Whether there is a GPU, working or not. There is none without a driver, or if the driver says so.
 * Any other failure is of a GPU that is there. */
bool cu_driver_has_device(void);

/* Such as "CUDA_ERROR_OUT_OF_MEMORY", and "out of memory". Never NULL. */
const char *cu_error_name(const cu_driver *driver, cu_result result);
const char *cu_error_text(const cu_driver *driver, cu_result result);

#ifdef __cplusplus
}
#endif

#endif
