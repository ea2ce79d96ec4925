/* Takes a window's records into each lane's transcript, and hands them to the sinks. */
#ifndef TARO_ENGINE_RECORDS_H
#define TARO_ENGINE_RECORDS_H

#include "sim/engine/batch.h"

/* `is_paused` says that the window will be launched again, so the clients have not yet seen it. */
bool records_read(frame *f, bool is_paused);

#endif
