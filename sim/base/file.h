/* Whole files and folders. */
#ifndef TARO_BASE_FILE_H
#define TARO_BASE_FILE_H

#include <stdint.h>
#include <stdio.h>

#include "sim/base/arena.h"
#include "sim/base/error.h"

/* The file's bytes, unpacked if it is gzip, and then a zero byte. `size` may be NULL. */
char *file_read(arena *a, const char *path, size_t *size, taro_error *error);
/* The same, as it lies on the disk. */
char *file_read_raw(arena *a, const char *path, size_t *size, taro_error *error);
/* Call it right after the last gzread: fails if that stopped for an error. */
struct gzFile_s;
bool file_check_read(struct gzFile_s *file, const char *path, taro_error *error);

/* Whether the path leads to a regular file, which unlike a pipe can be read twice. */
bool file_is_plain(const char *path);

/* XXH3-128 of what file_read gives, in hex. NULL if it is not plain, or cannot be read. */
const char *file_hash(arena *a, const char *path);

/* Text that changes when the file is written or replaced, made without reading it. It is empty
 * if there is no such file. */
const char *file_identity(arena *a, const char *path);

/* The absolute path at which a file lies or would be made, with no link, `.` or `..` in it. Unlike
 * realpath, it takes folders that do not exist yet, and links whose targets do not. */
const char *file_resolve(arena *a, const char *path);

/* A file that takes the place of `path` only once it is whole. A device or a pipe is written in
 * place. After file_begin succeeds, call file_commit or file_abandon once. */
typedef struct {
  FILE *stream;
  char *path, *temporary;
} file_draft;

bool file_begin(file_draft *draft, const char *path, taro_error *error);
bool file_commit(file_draft *draft, taro_error *error);
void file_abandon(file_draft *draft);

/* Finds out before long work whether its file can be made. A NULL path is fine. */
bool file_check_writable(const char *path, taro_error *error);

/* file_begin, one write and file_commit. */
bool file_write(const char *path, const void *data, size_t size, taro_error *error);

/* Appends to the file, or with `truncates` replaces what it holds. It is made if need be. */
bool file_add(const char *path, bool truncates, const char *bytes, size_t size, taro_error *error);

/* Writes over part of a file, or past its end. */
bool file_patch(const char *path, uint64_t offset, const char *bytes, size_t size,
                taro_error *error);

/* Makes the folder and its missing parents, with the given permissions. */
bool file_make_folder(const char *path, unsigned mode, taro_error *error);

/* A new private folder inside `parent`, or with NULL in the system's temporary folder. */
char *file_make_scratch(arena *a, const char *parent, taro_error *error);
void file_remove_tree(const char *path);

/* For a process that is about to end. After the first, whoever calls one of the two above waits for
 * ever. The second removes the scratch folders that are left. */
void file_hold_scratch(void);
void file_remove_held_scratch(void);

/* The folder `part` of the user's cache, made if need be: under TARO_CACHE, else
 * XDG_CACHE_HOME/taro-sim, else ~/.cache/taro-sim. It is an error if others could write there. */
char *file_cache_folder(arena *a, const char *part, taro_error *error);

/* Notes that a file of the cache is in use. */
void file_cache_touch(const char *path);

/* Call it after adding an entry: removes the least recently used, beyond TARO_CACHE_MIB. */
void file_cache_trim(void);

#endif
