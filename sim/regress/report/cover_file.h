/* Verilator's coverage.dat. */
#ifndef TARO_REGRESS_REPORT_COVER_FILE_H
#define TARO_REGRESS_REPORT_COVER_FILE_H

#include "sim/netlist/file/design.h"
#include "sim/regress/report/cover_sum.h"
#include "taro/sim.h"

/* Each also counts the points of each kind, and those that were hit. Sources are named as seen
 * from the working folder, where verilator_coverage will look for them. */
bool cover_file_write(const design *d, const cover_sum *sum, const char *path,
                      taro_coverage totals[TARO_COVER_KINDS], taro_error *error);

/* Adds up the files, up to a NULL. */
bool cover_file_merge(const char **paths, const char *path, taro_coverage totals[TARO_COVER_KINDS],
                      taro_error *error);

#endif
