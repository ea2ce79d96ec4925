/* Which file a name means for a lane. One that it has written itself comes first, wherever that
 * lies: in the lane's folder, or in a scratch folder if its files are not kept. Any other is a data
 * file, which all lanes share.
 *
 * Of the call, these need only what says who makes it. They may set its error. */
#ifndef TARO_ENGINE_LANE_DISK_H
#define TARO_ENGINE_LANE_DISK_H

#include "sim/engine/calls.h"

file_place lane_disk_place(const bound_design *bound, const lane_context *lane);

/* Puts what the lane has written on the disk. */
bool lane_disk_flush(host_call *call);

/* The folder for what the lane writes, which this makes; NULL for the working folder. */
bool lane_disk_folder(host_call *call, arena *a, const char **folder);

/* The name by which the lane has opened that file for writing, or NULL. */
const char *lane_disk_find_written(const host_call *call, const char *name);

/* The path of a file that the lane or its commands may have made, after a flush; else NULL. */
const char *lane_disk_find_own(host_call *call, arena *a, const char *name);

/* Any other file. NULL if the call is declined, or has an error. */
const data_file *lane_disk_read(host_call *call, const char *name);

/* Notes that the lane has read a file of this name, or has run a command that holds it. */
void lane_disk_note_read(host_call *call, const char *name);

#endif
