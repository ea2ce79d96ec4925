/* Opens a lane's files, and finds the one that a call names. */
#ifndef TARO_HOST_DESCRIPTOR_H
#define TARO_HOST_DESCRIPTOR_H

#include "sim/host/serving.h"

/* For a mode as fopen takes it. Returns 0, or the errno for which $fopen gives 0. */
int descriptor_open(host_call *call, uint32_t descriptor, const char *name, const char *mode);

void descriptor_close(host_call *call, uint32_t descriptor);

/* A reader that is ready for one call, or NULL if the descriptor is not open. Call
 * descriptor_leave afterwards. */
reader *descriptor_enter(host_call *call, uint32_t descriptor);
void descriptor_leave(host_call *call, reader *r);

/* -1 if it has none. */
int64_t descriptor_size(const reader *r);

#endif
