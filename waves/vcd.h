/* Writes a Value Change Dump (IEEE 1800, clause 21.7). The same samples give the same bytes. */
#ifndef TARO_WAVES_VCD_H
#define TARO_WAVES_VCD_H

#include "sim/base/error.h"
#include "waves/layout.h"

typedef struct vcd_writer vcd_writer;

/* The layout must outlive the writer. A path that ends in .gz is compressed. The file is written in
 * place, so that what an interrupted run leaves of it can be read. */
vcd_writer *vcd_open(const char *path, const wave_layout *layout, taro_error *error);

/* `limbs` has those of each value that is no constant, in order. Ticks must rise. */
bool vcd_sample(vcd_writer *w, uint64_t tick, const uint32_t *limbs, taro_error *error);

/* Frees the writer, even if it fails. */
bool vcd_close(vcd_writer *w, taro_error *error);

#endif
