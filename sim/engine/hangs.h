/* Says where the processes of a hung lane wait.
 *
 * The states that say where each process is are read from the back end only after a window in which
 * such a lane has ended, so the kernel does no work for this. */
#ifndef TARO_ENGINE_HANGS_H
#define TARO_ENGINE_HANGS_H

#include "sim/engine/batch.h"

/* The message of a lane that has ended with TARO_LIMIT by the batch's latest report, or NULL and an
 * error. It lives as long as the design. */
const char *hangs_describe(frame *f, uint32_t lane, bool is_idle);

/* A copy that lives as long as the design. Not during a run. */
const char *hangs_keep_message(prepared_design *prepared, const char *message);

#endif
