/* The copies that a design keeps of the data files that it reads by a constant name. */
#ifndef TARO_FRONTEND_DATA_COPIES_H
#define TARO_FRONTEND_DATA_COPIES_H

#include "sim/netlist/file/design.h"

/* Fills design.files, which is empty, from the files as they are now. */
void data_copies_take(design *d);

/* The file from which the copy of `name` would be taken now, or NULL: it lies where the import
 * ran, or else beside a source that reads it. */
const char *data_copies_original(arena *a, const design *d, const char *name);

#endif
