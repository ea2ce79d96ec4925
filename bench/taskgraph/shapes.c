#include "bench/taskgraph/shapes.h"

#include <math.h>
#include <stdlib.h>

enum { DIAMOND_WIDTH = 16, MOST_SUCCESSORS = DIAMOND_WIDTH };

/* A source, DIAMOND_WIDTH tasks that it maps to, and the next source, which reduces them. */
static unsigned diamond_successors(uint32_t task, uint32_t *out) {
  uint32_t place = task % (DIAMOND_WIDTH + 1);
  if (place) {
    out[0] = task - place + DIAMOND_WIDTH + 1;
    return 1;
  }
  for (unsigned i = 0; i < DIAMOND_WIDTH; i++)
    out[i] = task + 1 + i;
  return DIAMOND_WIDTH;
}

static unsigned wavefront_successors(uint32_t task, uint32_t tasks, uint32_t *out) {
  uint32_t side = (uint32_t)ceil(sqrt(tasks));
  unsigned count = 0;
  if ((task + 1) % side)
    out[count++] = task + 1;
  out[count++] = task + side;
  return count;
}

static unsigned random_successors(uint32_t task, uint32_t tasks, unsigned *seed, uint32_t *out) {
  uint32_t reach = 4 * (uint32_t)ceil(sqrt(tasks));
  unsigned count = 1 + rand_r(seed) % 4;
  for (unsigned i = 0; i < count; i++)
    out[i] = task + 1 + (rand_r(seed) % (reach / 4)) * 4 + i;
  return count;
}

/* Those beyond the last task are dropped by the caller. */
static unsigned successors_of(shape_kind kind, uint32_t task, uint32_t tasks, unsigned *seed,
                              uint32_t *out) {
  switch (kind) {
  case SHAPE_CHAIN:
    out[0] = task + 1;
    return 1;
  case SHAPE_TREE:
    out[0] = 2 * task + 1;
    out[1] = 2 * task + 2;
    return 2;
  case SHAPE_DIAMONDS:
    return diamond_successors(task, out);
  case SHAPE_WAVEFRONT:
    return wavefront_successors(task, tasks, out);
  case SHAPE_RANDOM:
    return random_successors(task, tasks, seed, out);
  default:
    return 0;
  }
}

shape shape_create(shape_kind kind, uint32_t tasks) {
  shape s = {.tasks = tasks,
             .first = calloc(tasks + 1, sizeof *s.first),
             .successors = calloc(tasks, MOST_SUCCESSORS * sizeof *s.successors),
             .predecessor_counts = calloc(tasks, sizeof *s.predecessor_counts)};
  unsigned seed = 1;
  uint32_t edges = 0;
  for (uint32_t task = 0; task < tasks; task++) {
    uint32_t successors[MOST_SUCCESSORS];
    unsigned count = successors_of(kind, task, tasks, &seed, successors);
    for (unsigned i = 0; i < count; i++)
      if (successors[i] < tasks) {
        s.successors[edges++] = successors[i];
        s.predecessor_counts[successors[i]]++;
      }
    s.first[task + 1] = edges;
  }
  return s;
}

void shape_destroy(shape *s) {
  free(s->first);
  free(s->successors);
  free(s->predecessor_counts);
}
