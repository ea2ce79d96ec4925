/* A harness's trace file. Only in a replay for waves does a dump cost anything. */
#include <inttypes.h>
#include <stdlib.h>

#include "harness.h"

static bool is_open, is_wanted;

/* The builder looks for this name, to see whether the harness may ask for waves. */
void taro_trace_open(const char *name, bool is_fst) {
  if (is_open)
    runtime_fail("not supported: two trace files that are open at once");
  char *command = NULL;
  if (asprintf(&command, "%s %s", is_fst ? "fst" : "vcd", name) < 0)
    runtime_fail("there is no memory for the name of a trace file");
  is_open = true;
  is_wanted = runtime.services->tell(runtime.host, TOPIC_TRACE, command);
  free(command);
}

void taro_trace_dump(uint64_t time) {
  if (!is_wanted)
    return;
  if (!runtime.call)
    harness_catch_up();
  char command[32];
  snprintf(command, sizeof command, "at %" PRIu64, time);
  runtime.services->tell(runtime.host, TOPIC_TRACE, command);
}

void taro_trace_close(void) {
  if (is_wanted)
    runtime.services->tell(runtime.host, TOPIC_TRACE, "close");
  is_open = is_wanted = false;
}
