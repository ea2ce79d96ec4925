/* A spool takes chunks of encoded waves, and compresses and writes them in tasks of its own.
 *
 *     producers --> take --> compress, several chunks at once --> write, in order
 *
 * Any number of tasks may produce. Each file gets its chunks in the order in which they were put.
 */
#ifndef TARO_WAVES_SPOOL_H
#define TARO_WAVES_SPOOL_H

#include "sim/base/error.h"
#include "taro/taskgraph.h"

typedef struct spool spool;

/* Where chunks go. A format puts this at the start of a structure of its own. Neither call is made
 * from two tasks at once, or suspends. */
typedef struct spool_file {
  /* If set, each chunk becomes a gzip member, so that the file is whole after every write. */
  bool gzip;
  bool (*write)(struct spool_file *file, const char *bytes, size_t size, taro_error *error);
  bool (*close)(struct spool_file *file, taro_error *error); /* frees it, even if it fails */
} spool_file;

/* Starts its tasks. */
spool *spool_start(taro_scheduler *scheduler, taro_error *error);

/* Room for a chunk. Buffers are used again, so that the memory in use levels off. */
char *spool_buffer(spool *s, size_t size);

/* Takes `bytes`, which are from spool_buffer, and never waits. The last chunk closes the file. */
void spool_put(spool *s, spool_file *file, char *bytes, size_t size, bool is_last);

/* Suspends until few chunks wait. Producers call it now and then, to bound the memory in use. It
 * fails once a write has, or if the task's run has stopped. */
bool spool_pace(spool *s, taro_task *task, taro_error *error);

/* Waits for all that was put, gives the first failure, and frees the spool. */
bool spool_finish(spool *s, taro_error *error);

#endif
