/* Finding a cycle in a graph, and naming its tasks. */
#include <stdio.h>
#include <stdlib.h>

#include "sim/taskgraph/graph.h"

enum { MOST_NAMES = 64 };
enum { UNSEEN, ON_PATH, CLEARED };

/* The search keeps its own path, since a chain may be millions of tasks deep. */
typedef struct {
  const taro_task *task;
  uint32_t next_successor;
} path_step;

static void print_task(FILE *out, const taro_task *task) {
  if (task->name)
    fputs(task->name, out);
  else
    fprintf(out, "task %u", task->index);
}

static char *describe(const path_step *path, size_t depth, const taro_task *again) {
  while (path->task != again) {
    path++;
    depth--;
  }
  char *message = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&message, &length);
  if (!out)
    return NULL;
  fputs("the task graph has a cycle: ", out);
  for (size_t i = 0; i < depth && i < MOST_NAMES; i++) {
    print_task(out, path[i].task);
    fputs(" -> ", out);
  }
  if (depth > MOST_NAMES)
    fprintf(out, "(%zu more) -> ", depth - MOST_NAMES);
  print_task(out, again);
  fclose(out);
  return message;
}

static bool cycle_from(const taro_task *root, uint8_t *marks, path_step *path, char **message) {
  size_t depth = 0;
  path[depth++] = (path_step){root, 0};
  marks[root->index] = ON_PATH;
  while (depth) {
    path_step *step = &path[depth - 1];
    if (step->next_successor == step->task->successor_count) {
      marks[step->task->index] = CLEARED;
      depth--;
      continue;
    }
    const taro_task *successor = tg_successors(step->task)[step->next_successor++];
    if (marks[successor->index] == ON_PATH) {
      *message = describe(path, depth, successor);
      return true;
    }
    if (marks[successor->index] == UNSEEN) {
      marks[successor->index] = ON_PATH;
      path[depth++] = (path_step){successor, 0};
    }
  }
  return false;
}

int tg_graph_find_cycle(const taro_graph *graph, char **message) {
  uint8_t *marks = calloc(graph->task_count, sizeof *marks);
  path_step *path = calloc(graph->task_count, sizeof *path);
  int code = marks && path ? TARO_GRAPH_OK : TARO_GRAPH_NO_MEMORY;
  for (uint32_t i = 0; code == TARO_GRAPH_OK && i < graph->task_count; i++)
    if (marks[i] == UNSEEN && cycle_from(tg_graph_task(graph, i), marks, path, message))
      code = TARO_GRAPH_CYCLE;
  free(path);
  free(marks);
  return code;
}
