/* The six graphs. Every edge leads to a later task. */
#ifndef TARO_BENCH_TASKGRAPH_SHAPES_H
#define TARO_BENCH_TASKGRAPH_SHAPES_H

#include <stdint.h>

typedef enum {
  SHAPE_CHAIN,
  SHAPE_INDEPENDENT,
  SHAPE_TREE,
  SHAPE_DIAMONDS,
  SHAPE_WAVEFRONT,
  SHAPE_RANDOM,
  SHAPE_COUNT
} shape_kind;

/* Task i precedes successors[first[i]] up to successors[first[i + 1]]. */
typedef struct {
  uint32_t tasks;
  uint32_t *first;
  uint32_t *successors;
  uint32_t *predecessor_counts;
} shape;

shape shape_create(shape_kind kind, uint32_t tasks);
void shape_destroy(shape *s);

#endif
