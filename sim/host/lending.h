/* Lends the files that a lane only reads to its back end, as cursors: see cursors.h. */
#ifndef TARO_HOST_LENDING_H
#define TARO_HOST_LENDING_H

#include "sim/host/serving.h"

/* Gives the readers their cursors' positions, before a call that may use a file. */
void lending_recall(host_call *call);

/* Makes the cursors afresh, after such a call. */
void lending_lend(host_call *call);

#endif
