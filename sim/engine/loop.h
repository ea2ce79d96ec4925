/* The window loop. */
#ifndef TARO_ENGINE_LOOP_H
#define TARO_ENGINE_LOOP_H

#include "sim/engine/batch.h"

/* Before the batch's coroutines start. */
void loop_prepare(batch *b);

/* The coroutine of one frame, which is the argument. */
void loop_run(taro_task *task, void *argument);

#endif
