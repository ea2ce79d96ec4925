/* The files that one lane writes with $fopen, $fwrite and $writememh.
 *
 * A descriptor with its top bit set names one file, and 0x80000001 and 0x80000002 print. Any other
 * is a set of channels, one for each bit, and bit 0 prints. Bytes stay in memory until they are
 * flushed, so no lane holds a file open. */
#ifndef TARO_TEXT_LANE_FILES_H
#define TARO_TEXT_LANE_FILES_H

#include "sim/base/guard.h"
#include "sim/text/printer.h"

#define SINGLE_FILE 0x80000000U

static inline bool descriptor_prints(uint32_t descriptor) {
  return descriptor & SINGLE_FILE ? descriptor - SINGLE_FILE - 1 < 2 : descriptor & 1;
}

/* A zeroed one is empty. */
typedef struct {
  struct lane_file *files;        /* NULL until the lane opens one */
  size_t pending;                 /* bytes that wait for a flush */
  struct appended_file *appended; /* an stb_ds string map: each one's size before this lane */
  bool has_folder;
  bool shares_a_file; /* it has had one file open twice at once */
} lane_files;

/* Where a lane's files go. */
typedef struct {
  /* Every file goes inside it, whatever its name. With NULL, names are taken as they are. */
  const char *folder;
  const char *resolved; /* the folder, with no link on the way to it; NULL if that is not known */
  guard *guard;         /* checks each file before it is first written; may be NULL */
  bool declares;        /* the guard also remembers the files */
} file_place;

/* Takes an effect that has a descriptor, and appends what it prints to the stb_ds array. */
void lane_files_take(lane_files *f, char **printed, const printer *p, const uint32_t *limbs);

/* Whether to flush, given room for so many bytes. Two descriptors of one file take turns in it from
 * flush to flush, so they get the same room in every run. */
static inline bool lane_files_are_full(const lane_files *f, size_t room) {
  enum { SHARED_ROOM = 4096 };
  return f->pending >= (f->shares_a_file ? SHARED_ROOM : room);
}

/* Writes what is pending, and makes the folder if need be. */
bool lane_files_flush(lane_files *f, const file_place *to, taro_error *error);

/* Where a file of that name goes. The folder may be NULL, as above. */
const char *lane_files_path(arena *a, const char *folder, const char *name);

/* Cuts each file that the lane has opened for appending back to its earlier size, so that the lane
 * can run again without repeating itself. */
bool lane_files_take_back(lane_files *f, taro_error *error);

lane_files lane_files_copy(const lane_files *f);
void lane_files_free(lane_files *f);

#endif
