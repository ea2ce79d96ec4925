/* Finds the files that a design reads, and reads each once. */
#ifndef TARO_BIND_DATA_FILES_H
#define TARO_BIND_DATA_FILES_H

#include "sim/run/simulation.h"

#define DATA_FILE_ROLE "the data file"

void data_files_begin(data_files *files);
void data_files_end(data_files *files);

/* It lives as long as the simulation. */
typedef struct {
  const char *text; /* NULL if it cannot be read */
  size_t size;
  const char *hash;        /* "" if it cannot be read */
  const taro_error *error; /* why not */
  bool is_missing;         /* there is no such file */
  const char *path;
} data_file;

/* The path that the test gives for a name, or the name itself. */
const char *data_files_locate(arena *a, const test *t, const char *name);

/* Looks in the test's files and folder, then the working folder, then takes the design's copy.
 * The file is declared to sim->guard. `is_list` says that it is read ahead, for a $readmem that
 * may never run. Any thread may call it. */
const data_file *data_files_read(taro_sim *sim, const test *t, const char *name, bool is_list);

/* The same, and adds it to sim->files.reads, since the hash of the run does not cover it. */
const data_file *data_files_read_for_lane(taro_sim *sim, const test *t, const char *name,
                                          bool is_list);

/* Empties sim->files.reads. Not during a run. */
void data_files_forget_reads(data_files *files);

/* Adds a note for data_files_note, unless it is there or there are many. Any thread may call it. */
void data_files_warn(taro_sim *sim, const char *note);

/* A program, by its own path. Only before a run. */
const data_file *data_files_read_program(taro_sim *sim, const char *path);

/* An stb_ds array of the constant names that the statements read. `open` says if there are others.
 */
const char **data_files_named(arena *a, const netlist *n, const statement *statements, bool *open);

/* Tells the simulation's notes which files were read since the last call. Not during a run. */
void data_files_note(taro_sim *sim);

#endif
