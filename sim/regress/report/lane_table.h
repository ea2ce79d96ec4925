/* The lanes of results.json files, in less memory than the runs that wrote them needed. */
#ifndef TARO_REGRESS_REPORT_LANE_TABLE_H
#define TARO_REGRESS_REPORT_LANE_TABLE_H

#include "sim/base/arena.h"
#include "sim/bind/hang.h"

/* A zeroed one is empty. */
typedef struct {
  struct pooled_text *texts; /* an stb_ds string map, which gives equal texts one number */
  arena arena;
  char **blocks; /* stb_ds */
  uint64_t count;
  uint32_t output_limbs;
} lane_table;

/* `output_limbs` must be the same for all lanes of a table. */
void lane_table_add(lane_table *table, const report_lane *added, uint32_t output_limbs);

report_lane lane_table_get(const lane_table *table, uint64_t index);

void lane_table_free(lane_table *table);

#endif
