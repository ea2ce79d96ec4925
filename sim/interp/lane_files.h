/* The files that one lane writes with $fopen, $fwrite and $writememh.
 *
 * A descriptor with its top bit set names one file, and 0x80000001 and 0x80000002 print. Any other
 * is a set of channels, one for each bit, and bit 0 prints. Bytes stay in memory until they are
 * flushed, so no lane holds a file open. */
#ifndef TARO_INTERP_LANE_FILES_H
#define TARO_INTERP_LANE_FILES_H

#include "sim/base/error.h"
#include "sim/netlist/netlist.h"

/* A zeroed one is empty. */
typedef struct {
  struct lane_file *files;        /* NULL until the lane opens one */
  size_t pending;                 /* bytes that wait for a flush */
  struct appended_file *appended; /* an stb_ds string map: each one's size before this lane */
} lane_files;

/* Takes an effect that has a descriptor, and appends what it prints to the stb_ds array. */
void lane_files_take(lane_files *f, char **printed, const netlist *n, const effect *e,
                     const uint32_t *limbs);

/* Writes what is pending. With a folder, which is made if need be, every file goes inside it,
 * whatever its name; with NULL, names are taken as they are. */
bool lane_files_flush(lane_files *f, const char *folder, taro_error *error);

/* Where a file of that name goes. The folder may be NULL, as above. */
const char *lane_files_path(arena *a, const char *folder, const char *name);

/* The name of each file that the next flush writes, in turn, and NULL past the last. */
const char *lane_files_name(const lane_files *f, size_t index);

/* Cuts each file that the lane has opened for appending back to its earlier size, so that the lane
 * can run again without repeating itself. */
bool lane_files_take_back(lane_files *f, taro_error *error);

lane_files lane_files_copy(const lane_files *f);
void lane_files_free(lane_files *f);

#endif
