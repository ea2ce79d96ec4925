/* What both forms' graphs for Graphviz have in common. */
#ifndef TARO_PARTITION_DOT_H
#define TARO_PARTITION_DOT_H

#include <stdint.h>
#include <stdio.h>

/* A signal on the critical path, and its depth. */
typedef struct {
  const char *name;
  uint32_t depth;
} path_stop;

/* `stops` is an stb_ds array, from the path's end back to its start. */
void dot_print_critical_path(const path_stop *stops, const char *unit, FILE *stream);

#endif
