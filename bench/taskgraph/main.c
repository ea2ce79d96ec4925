/* taskgraph-bench: six graph shapes under several loads, on our scheduler and on its peers. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/taskgraph/contender.h"

static const contender contenders[] = {
    {"taro", &taro_ops, AWAIT_POLL, false},
    {"taro-callback", &taro_ops, AWAIT_CALLBACK, true},
    {"taro-blocking", &taro_ops, AWAIT_BLOCK, true},
    {"taro-oblivious", &taro_ops, AWAIT_OBLIVIOUS, false},
#ifdef WITH_TASKFLOW
    {"taskflow", &taskflow_ops, AWAIT_BLOCK, false},
    {"taskflow-corun", &taskflow_ops, AWAIT_POLL, true},
#endif
#ifdef WITH_FIBER
    {"fiber", &fiber_ops, AWAIT_POLL, false},
    {"fiber-callback", &fiber_ops, AWAIT_CALLBACK, true},
#endif
};

enum { CONTENDERS = sizeof contenders / sizeof *contenders, MOST_REPEATS = 99 };

static const char *const load_names[LOAD_COUNT] = {"empty", "cpu", "fixed", "data"};
static const char *const shape_names[SHAPE_COUNT] = {"chain",    "independent", "tree",
                                                     "diamonds", "wavefront",   "random"};

static const char usage[] =
    "Usage: taskgraph-bench [OPTION...]\n"
    "  --loads LIST       of empty, cpu, fixed, data; the last two need a GPU\n"
    "  --shapes LIST      of chain, independent, tree, diamonds, wavefront, random\n"
    "  --schedulers LIST  by the names in the table; each list is all by default\n"
    "  --workers N        (4)\n"
    "  --streams N        (4)\n"
    "  --tasks N          in a graph (100)\n"
    "  --empty-tasks N    in a graph of empty tasks (250000)\n"
    "  --cpu-us N         a task's spin under the cpu and fixed loads (1000)\n"
    "  --gpu-us N         its kernel under the fixed load (1000)\n"
    "  --steps N          its round trips under the data load (100)\n"
    "  --step-cpu-us N    its spin before each of them (20)\n"
    "  --step-gpu-us N    its kernel in each of them (20)\n"
    "  --repeats N        runs of each, of which the median is printed (3)\n";

typedef struct {
  unsigned loads, shapes, schedulers; /* a bit for each */
  unsigned workers, streams, tasks, empty_tasks, cpu_us, gpu_us, steps, step_cpu_us, step_gpu_us,
      repeats;
} settings;

static bool parse_number(const char *text, unsigned least, unsigned most, unsigned *number) {
  char *end;
  unsigned long value = strtoul(text, &end, 10);
  *number = (unsigned)value;
  return *text && !*end && value >= least && value <= most;
}

static bool parse_list(const char *text, const char *const *names, unsigned count, unsigned *bits) {
  for (*bits = 0; *text; text += *text == ',') {
    size_t length = strcspn(text, ",");
    unsigned i = 0;
    while (i < count && (strlen(names[i]) != length || strncmp(names[i], text, length) != 0))
      i++;
    if (i == count)
      return false;
    *bits |= 1U << i;
    text += length;
  }
  return *bits != 0;
}

static bool parse(int argc, char **argv, settings *s) {
  const char *schedulers[CONTENDERS];
  for (unsigned i = 0; i < CONTENDERS; i++)
    schedulers[i] = contenders[i].name;
  const struct {
    const char *name;
    unsigned *value, least, most;
    const char *const *names;
  } table[] = {{"loads", &s->loads, 0, LOAD_COUNT, load_names},
               {"shapes", &s->shapes, 0, SHAPE_COUNT, shape_names},
               {"schedulers", &s->schedulers, 0, CONTENDERS, schedulers},
               {"workers", &s->workers, 1, 256, NULL},
               {"streams", &s->streams, 1, 256, NULL},
               {"tasks", &s->tasks, 1, 10000, NULL},
               {"empty-tasks", &s->empty_tasks, 1, 10000000, NULL},
               {"cpu-us", &s->cpu_us, 0, 1000000, NULL},
               {"gpu-us", &s->gpu_us, 0, 1000000, NULL},
               {"steps", &s->steps, 1, 1000000, NULL},
               {"step-cpu-us", &s->step_cpu_us, 0, 1000000, NULL},
               {"step-gpu-us", &s->step_gpu_us, 0, 1000000, NULL},
               {"repeats", &s->repeats, 1, MOST_REPEATS, NULL}};
  enum { OPTIONS = sizeof table / sizeof *table };
  struct option options[OPTIONS + 1] = {0};
  for (int i = 0; i < OPTIONS; i++)
    options[i] = (struct option){table[i].name, required_argument, NULL, i};
  for (int i; (i = getopt_long(argc, argv, "", options, NULL)) != -1;) {
    if (i >= OPTIONS)
      return false;
    if (table[i].names ? parse_list(optarg, table[i].names, table[i].most, table[i].value)
                       : parse_number(optarg, table[i].least, table[i].most, table[i].value))
      continue;
    fprintf(stderr, "taskgraph-bench: bad value for --%s: %s\n", table[i].name, optarg);
    return false;
  }
  return optind == argc;
}

static bool takes_part(const settings *s, const workload *work, unsigned index) {
  return (s->schedulers >> index & 1) && (work->steps || !contenders[index].gpu_only);
}

/* The contenders take turns within each repeat, so that drift in the machine touches all alike. */
static bool compare_contenders(const settings *s, const workload *work, const char *shape_name) {
  measurement all[CONTENDERS][MOST_REPEATS];
  for (unsigned repeat = 0; repeat < s->repeats; repeat++)
    for (unsigned i = 0; i < CONTENDERS; i++)
      if (takes_part(s, work, i) && !measure(&contenders[i], work, &all[i][repeat])) {
        fprintf(stderr, "taskgraph-bench: %s gave wrong results on the %s graph\n",
                contenders[i].name, shape_name);
        return false;
      }
  for (unsigned i = 0; i < CONTENDERS; i++) {
    if (!takes_part(s, work, i))
      continue;
    measurement m = measurement_median(all[i], s->repeats);
    printf("%-6s %-12s %-15s %9.2f %9.2f %9.1f %9.1f\n", load_names[work->load], shape_name,
           contenders[i].name, m.build * 1e3, m.run * 1e3, m.cpu * 1e3, m.peak_mib);
  }
  fflush(stdout);
  return true;
}

static bool run_case(const settings *s, bench_gpu *gpu, load_kind load, shape_kind kind) {
  uint32_t tasks = load == LOAD_EMPTY ? s->empty_tasks : s->tasks;
  workload work = {.graph = shape_create(kind, tasks),
                   .load = load,
                   .workers = s->workers,
                   .steps = load == LOAD_DATA ? s->steps : load == LOAD_FIXED,
                   .step_cpu_us = s->step_cpu_us,
                   .step_gpu_us = s->step_gpu_us,
                   .cpu_us = s->cpu_us,
                   .gpu_us = s->gpu_us,
                   .gpu = gpu,
                   .visits = calloc(tasks, sizeof *work.visits),
                   .times = calloc(tasks, sizeof *work.times)};
  bool right = compare_contenders(s, &work, shape_names[kind]);
  free(work.times);
  free(work.visits);
  shape_destroy(&work.graph);
  return right;
}

int main(int argc, char **argv) {
  settings s = {.loads = ~0U,
                .shapes = ~0U,
                .schedulers = ~0U,
                .workers = 4,
                .streams = 4,
                .tasks = 100,
                .empty_tasks = 250000,
                .cpu_us = 1000,
                .gpu_us = 1000,
                .steps = 100,
                .step_cpu_us = 20,
                .step_gpu_us = 20,
                .repeats = 3};
  if (!parse(argc, argv, &s)) {
    fputs(usage, stderr);
    return 2;
  }
  bench_gpu gpu = {0};
  char message[256];
  if (s.loads >> LOAD_FIXED && !bench_gpu_open(&gpu, s.streams, s.tasks, message, sizeof message)) {
    fprintf(stderr, "taskgraph-bench: %s\nWithout a GPU, use --loads empty,cpu\n", message);
    bench_gpu_close(&gpu);
    return 3;
  }
  printf("%-6s %-12s %-15s %9s %9s %9s %9s\n", "load", "shape", "scheduler", "build ms", "run ms",
         "CPU ms", "peak MiB");
  bool right = true;
  for (load_kind load = 0; load < LOAD_COUNT; load++)
    for (shape_kind kind = 0; kind < SHAPE_COUNT; kind++)
      if (right && (s.loads >> load & 1) && (s.shapes >> kind & 1))
        right = run_case(&s, &gpu, load, kind);
  bench_gpu_close(&gpu);
  return !right;
}
