/* Serves requests from cursors, between the launches of either tier: see reads.h. */
#ifndef TARO_CPU_CPU_READS_H
#define TARO_CPU_CPU_READS_H

#include "sim/backend/abi.h"
#include "sim/backend/lane_layout.h"

typedef struct {
  const kernel_window *window;
  const lane_layout *layout;
  uint32_t tile_lanes; /* of the private rows */
} cpu_reader;

/* Before a window's first launch, and after its last. */
void cpu_reads_begin(const cpu_reader *r);
void cpu_reads_end(const cpu_reader *r);

/* Returns whether any lane can now go on. */
bool cpu_reads_serve(const cpu_reader *r);

#endif
