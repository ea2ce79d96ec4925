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
  struct written_name {
    char *key;
  } * written;     /* an stb_ds string set: the names that have been flushed, if they may be read */
  char *scratch;   /* from malloc: a temporary folder, which goes with the lane; or NULL */
  uint32_t writes; /* how often a file has been written to, modulo 2^32 */
  bool has_folder;
  bool shares_a_file; /* it has had one file open twice at once */
} lane_files;

/* Where the files of a run's lanes go. A zeroed one keeps none. */
typedef struct {
  bool keeps;
  /* A template. Every file goes inside it, whatever its name. With NULL, names are taken as they
   * are. */
  const char *folder;
  const char *resolved; /* the same, with no link on the way to it; may be NULL */
  guard *guard;         /* checks each file before it is first written; may be NULL */
  bool takes_traces;    /* it is a replay that writes a harness's trace files */
} file_home;

/* Where one lane's files go. Those that are not kept go to its scratch folder. */
typedef struct {
  const file_home *home;
  uint64_t seed;
  const char *test;
  bool declares;   /* the guard also remembers the files */
  bool reads_back; /* the lane may read them, so it remembers their names */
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

/* The lane's folder, which this makes if need be; NULL if names are taken as they are. */
bool lane_files_folder(arena *a, lane_files *f, const file_place *to, const char **folder,
                       taro_error *error);

/* As an EFFECT_OPEN does. With the mode 'u' it writes over the file from its start. */
void lane_files_open(lane_files *f, uint32_t descriptor, const char *name, char mode);

void lane_files_close(lane_files *f, uint32_t descriptor);
void lane_files_write(lane_files *f, uint32_t descriptor, const char *bytes, size_t size);

/* The name of the one file that the descriptor writes, or NULL. */
const char *lane_files_name(const lane_files *f, uint32_t descriptor);

/* Where its next byte goes. Call these two right after a flush. */
#define FILE_END UINT64_MAX
uint64_t lane_files_tell(const lane_files *f, uint32_t descriptor);
void lane_files_seek(lane_files *f, uint32_t descriptor, uint64_t position);

/* The first name that the lane has opened for writing and that passes the test, or NULL. */
const char *lane_files_find(const lane_files *f, bool (*matches)(const char *name, void *context),
                            void *context);

/* Where a file of that name goes. The folder may be NULL, as above. */
const char *lane_files_path(arena *a, const char *folder, const char *name);

/* Cuts each file that the lane has opened for appending back to its earlier size, so that the lane
 * can run again without repeating itself. */
bool lane_files_take_back(lane_files *f, taro_error *error);

/* Only what has not been flushed is copied. */
lane_files lane_files_copy(const lane_files *f);
void lane_files_free(lane_files *f);

#endif
