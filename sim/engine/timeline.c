#include "sim/engine/timeline.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "sim/base/file.h"

enum { CAPACITY = 1 << 20 };
enum { CRITICAL_PATH = 1, WORKERS, STREAMS }; /* the trace's processes */

struct timeline {
  _Atomic uint64_t count; /* relaxed: a task claims an entry, and the graph's end publishes it */
  timeline_event events[CAPACITY];
};

const char *taro_phase_name(taro_phase phase) {
  static const char *const names[TARO_PHASE_COUNT] = {"set-up", "stimulus", "transfer",
                                                      "kernel", "checking", "output"};
  return names[phase];
}

timeline *timeline_create(void) {
  return calloc(1, sizeof(timeline));
}

void timeline_destroy(timeline *t) {
  free(t);
}

void timeline_add(timeline *t, timeline_event event) {
  uint64_t index = t ? atomic_fetch_add_explicit(&t->count, 1, memory_order_relaxed) : CAPACITY;
  if (index < CAPACITY)
    t->events[index] = event;
}

/* The device's clock gives lengths only, so they are laid out from the launch. */
void timeline_add_device(timeline *t, timeline_event wait, const window_times *times) {
  const double lengths[] = {times->upload, times->kernel, times->download};
  timeline_event event = wait;
  event.on_device = true;
  for (int i = 0; t && i < 3; i++, event.start = event.end) {
    event.phase = i == 1 ? TARO_PHASE_KERNEL : TARO_PHASE_TRANSFER;
    event.end = event.start + lengths[i] < wait.end ? event.start + lengths[i] : wait.end;
    if (lengths[i] > 0)
      timeline_add(t, event);
  }
}

static int by_end(const void *left, const void *right) {
  const timeline_event *a = left;
  const timeline_event *b = right;
  return (a->end > b->end) - (a->end < b->end);
}

static void put_name(FILE *stream, int process, const char *name) {
  fprintf(stream,
          "%s\n{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %d, "
          "\"args\": {\"name\": \"%s\"}}",
          process == CRITICAL_PATH ? "" : ",", process, name);
}

static void put_tracks(FILE *stream, int process, const char *name, unsigned count) {
  for (unsigned track = 0; track < count; track++)
    fprintf(stream,
            ",\n{\"ph\": \"M\", \"name\": \"thread_name\", \"pid\": %d, \"tid\": %u, "
            "\"args\": {\"name\": \"%s %u\"}}",
            process, track + 1, name, track);
}

static void put_event(FILE *stream, int process, unsigned track, const timeline_event *e,
                      double origin) {
  fprintf(stream,
          ",\n{\"ph\": \"X\", \"name\": \"%s%s\", \"pid\": %d, \"tid\": %u, \"ts\": %.3f, "
          "\"dur\": %.3f, \"args\": {\"batch\": %u}}",
          e->replay ? "waves: " : "", taro_phase_name(e->phase), process, track + 1,
          (e->start - origin) * 1e6, (e->end - e->start) * 1e6, e->batch);
}

/* A task waits only for its own batch or for a worker. */
static bool could_delay(const timeline_event *before, const timeline_event *e) {
  return before->end <= e->start && ((before->batch == e->batch && before->replay == e->replay) ||
                                     (!before->on_device && before->worker == e->worker));
}

/* From the last event backwards, each time to the latest that can have held it up. */
static void put_critical_path(FILE *stream, const timeline_event *events, size_t count,
                              double origin) {
  const timeline_event *last = NULL;
  for (size_t i = count; i-- > 0;)
    if (!last || could_delay(&events[i], last)) {
      last = &events[i];
      put_event(stream, CRITICAL_PATH, 0, last, origin);
    }
}

static void put_events(FILE *stream, const timeline_event *events, size_t count) {
  double origin = count ? events[0].start : 0;
  unsigned tracks[2] = {0};
  for (const timeline_event *e = events; e < events + count; e++) {
    unsigned track = e->on_device ? e->batch : e->worker;
    tracks[e->on_device] = track < tracks[e->on_device] ? tracks[e->on_device] : track + 1;
    origin = e->start < origin ? e->start : origin;
  }
  put_name(stream, CRITICAL_PATH, "critical path");
  put_name(stream, WORKERS, "workers");
  put_name(stream, STREAMS, "streams");
  put_tracks(stream, WORKERS, "worker", tracks[0]);
  put_tracks(stream, STREAMS, "stream of batch", tracks[1]);
  for (const timeline_event *e = events; e < events + count; e++)
    put_event(stream, e->on_device ? STREAMS : WORKERS, e->on_device ? e->batch : e->worker, e,
              origin);
  put_critical_path(stream, events, count, origin);
}

bool timeline_write(timeline *t, const char *path, taro_error *error) {
  file_draft draft;
  if (!file_begin(&draft, path, error))
    return false;
  size_t count = t->count < CAPACITY ? t->count : CAPACITY;
  qsort(t->events, count, sizeof *t->events, by_end);
  fprintf(draft.stream, "{\"complete\": %s, \"traceEvents\": [",
          t->count > CAPACITY ? "false" : "true");
  put_events(draft.stream, t->events, count);
  fputs("\n]}\n", draft.stream);
  return file_commit(&draft, error);
}
