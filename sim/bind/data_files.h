/* Finds the files that a design reads, and reads each once. */
#ifndef TARO_BIND_DATA_FILES_H
#define TARO_BIND_DATA_FILES_H

#include "sim/base/fingerprint.h"
#include "sim/base/guard.h"
#include "sim/base/notes.h"
#include "sim/bind/test.h"
#include "sim/netlist/file/design.h"

#define DATA_FILE_ROLE "the data file"

typedef struct {
  const design *design;
  guard *guard;
  note_list *notes;
  uint32_t test_count;

  pthread_mutex_t lock; /* tasks hold it for all that follows */
  arena arena;
  struct loaded_file *by_path; /* an stb_ds string map */
  design_file *used;           /* each name as the design gave it, with the text that it got */
  const char **new_notes;      /* that data_files_note has not yet passed on */
  const char **warnings;       /* all that were ever among them */
  uint64_t noted_tests;
  report_file *reads;             /* stb_ds: what lanes have read for themselves */
  struct logged_read *logged;     /* an stb_ds set of the same */
  struct resolved_name *resolved; /* an stb_ds string map */
} data_files;

void data_files_begin(data_files *files, const design *d, guard *g, note_list *notes);
void data_files_end(data_files *files);

/* It lives as long as the simulation. */
typedef struct {
  const char *text; /* NULL if it cannot be read */
  size_t size;
  const char *hash;        /* "" if it cannot be read */
  const taro_error *error; /* why not */
  bool is_missing;         /* there is no such file */
  const char *path;
  const char *raw; /* the text, or if that was packed what lies on the disk; NULL if unreadable */
  size_t raw_size;
} data_file;

/* The path that the test gives for a name, or the name itself. */
const char *data_files_locate(arena *a, const test *t, const char *name);

/* Looks in the test's files and folder, then the working folder, then takes the design's copy.
 * The file is declared to the guard. `is_list` says that it is read ahead, for a $readmem that
 * may never run. Any thread may call it. */
const data_file *data_files_read(data_files *files, const test *t, const char *name, bool is_list);

/* The same, and adds it to `reads`, since the hash of the run does not cover it. */
const data_file *data_files_read_for_lane(data_files *files, const test *t, const char *name,
                                          bool is_list);

/* Adds to `reads` an input that has no hash, such as "standard input". Any thread may call it. */
void data_files_add_unchecked(data_files *files, const char *name);

/* Whether two names that the design gives lead to one file. Any thread may call it. */
bool data_files_are_same(data_files *files, const char *first, const char *second);

/* Empties `reads`. Not during a run. */
void data_files_forget_reads(data_files *files);

/* Adds a note for data_files_note, unless it is there or there are many. Any thread may call it. */
void data_files_warn(data_files *files, const char *note);

/* A program, by its own path. Only before a run. */
const data_file *data_files_read_program(data_files *files, const char *path);

/* An stb_ds array of the constant names that the $readmem of final blocks read, or else of all
 * others that the design opens. `open` is set if it may read more. */
const char **data_files_named(arena *a, const netlist *n, bool in_final, bool *open);

/* Tells the simulation's notes which files were read since the last call. Not during a run. */
void data_files_note(data_files *files);

#endif
