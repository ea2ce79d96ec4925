/* Finds the files that a design reads, and reads each once. */
#ifndef TARO_RUN_DATA_FILES_H
#define TARO_RUN_DATA_FILES_H

#include "sim/run/simulation.h"

void data_files_begin(data_files *files);
void data_files_end(data_files *files);

/* Looks in the test's files and folder, then the working folder, then takes the design's copy.
 * Any thread may call it. The text lives as long as the simulation. */
const char *data_files_read(taro_sim *sim, const test *t, const char *name, size_t *size,
                            taro_error *error);

/* A program, by its own path. Only before a run. */
const char *data_files_read_program(taro_sim *sim, const char *path, size_t *size,
                                    taro_error *error);

/* An stb_ds array of the constant names that the design reads. `open` says if there are others. */
const char **data_files_named(arena *a, const netlist *n, bool *open);

/* Adds the contents of every file that has been read. Not during a run. */
void data_files_digest(const data_files *files, digest *sum);

/* Tells the simulation's notes which files were read since the last call. Not during a run. */
void data_files_note(taro_sim *sim);

#endif
