/* Lends the files that a lane only reads to its back end, as cursors: see cursors.h. */
#ifndef TARO_HOST_LENDING_H
#define TARO_HOST_LENDING_H

#include "sim/host/serving.h"

/* Before a call that may use a file. */
void lending_recall(host_call *call);

/* After it. */
void lending_lend(host_call *call);

#endif
