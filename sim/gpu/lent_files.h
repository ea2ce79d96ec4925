/* The copies on the device of the files that lanes have cursors in. They stay until the back end
 * closes. */
#ifndef TARO_GPU_LENT_FILES_H
#define TARO_GPU_LENT_FILES_H

#include <pthread.h>

#include "sim/gpu/driver.h"

typedef struct {
  pthread_mutex_t lock; /* guards the rest */
  size_t budget;        /* that is left */
  cu_pointer *blocks;   /* stb_ds */
  cu_pointer next, end; /* of the last block */
  struct {
    const void *key;
    cu_pointer value;
  } * copies; /* an stb_ds map */
} lent_files;

/* The context is current for both. The first gives 0 if there is no room. */
cu_pointer lent_files_find(lent_files *files, const cu_driver *cu, const void *bytes, size_t size);
void lent_files_free(lent_files *files, const cu_driver *cu);

#endif
