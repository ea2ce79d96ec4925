/* `--keep failed`: once a run has ended, its failed lanes run again to write their files and logs.
 * A lane's text and files depend on its test and seed alone, so they are those of `--keep all`. */
#ifndef TARO_REPLAY_FAILED_FILES_H
#define TARO_REPLAY_FAILED_FILES_H

#include "sim/regress/lane_output.h"
#include "sim/regress/ledger.h"

/* The indexes of the failed lanes that have no files yet, as an stb_ds array. */
uint64_t *failed_files_choose(const regression *r);

/* Runs them on `run`, which has its design, target and scheduler, and a kernel that writes files.
 * A signal may leave some without. The ledger learns which have theirs. */
bool failed_files_write(const regression *r, ledger *l, lane_output *output,
                        const uint64_t *indexes, lane_run run, taro_error *error);

#endif
