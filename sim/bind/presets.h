/* What a test puts into a lane besides the design's own set-up: held inputs and programs. Tests
 * differ only in their images, so all share one kernel. */
#ifndef TARO_BIND_PRESETS_H
#define TARO_BIND_PRESETS_H

#include "sim/bind/drives.h"

/* Binds the tests' own inputs, before the clocks are looked for and then after. */
bool presets_bind_inputs(binder *b, taro_error *error);
bool presets_check_inputs(const binder *b, taro_error *error);

/* Finds and reads the programs, and refuses a redirection of a file that the design never reads. */
bool presets_bind_files(taro_sim *sim, taro_error *error);

/* Refuses a program for a memory that nothing would read. The binding must be final. */
bool presets_check_programs(const taro_sim *sim, taro_error *error);

/* Sets the held inputs and the values of conditions, after the design's set-up. */
void presets_apply(const taro_sim *sim, const test *t, image *im);

#endif
