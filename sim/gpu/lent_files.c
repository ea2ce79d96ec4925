#include "sim/gpu/lent_files.h"

#include <sys/param.h>

#include "sim/base/array.h"

enum { BLOCK_BYTES = 16 << 20, ALIGNMENT = 256 };

static cu_pointer allocate(lent_files *files, const cu_driver *cu, size_t size) {
  size = (size / ALIGNMENT + 1) * ALIGNMENT;
  if (size > files->end - files->next) {
    size_t bytes = MAX(size, BLOCK_BYTES);
    cu_pointer block;
    if (bytes > files->budget || cu->cuMemAlloc(&block, bytes) != CU_SUCCESS)
      return 0;
    arrput(files->blocks, block);
    files->budget -= bytes;
    files->next = block;
    files->end = block + bytes;
  }
  files->next += size;
  return files->next - size;
}

cu_pointer lent_files_find(lent_files *files, const cu_driver *cu, const void *bytes, size_t size) {
  pthread_mutex_lock(&files->lock);
  if (hmgeti(files->copies, bytes) < 0) {
    cu_pointer made = allocate(files, cu, size);
    bool ok = made && (cu->cuMemcpyHtoDAsync(made, bytes, size, NULL)
                           ?: cu->cuStreamSynchronize(NULL)) == CU_SUCCESS;
    hmput(files->copies, bytes, ok ? made : 0);
  }
  cu_pointer copy = hmget(files->copies, bytes);
  pthread_mutex_unlock(&files->lock);
  return copy;
}

void lent_files_free(lent_files *files, const cu_driver *cu) {
  array_each (block, files->blocks)
    cu->cuMemFree(*block);
  arrfree(files->blocks);
  hmfree(files->copies);
}
