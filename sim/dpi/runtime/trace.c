/* A harness's trace file. Only in a replay for waves does a dump cost anything. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

static bool is_open, is_wanted;

/* Of ten, in seconds. */
static int power_of(const char *resolution) {
  static const char prefixes[] = "smunpf";
  size_t digits = strspn(resolution, "0123456789");
  char prefix = resolution[digits + strspn(resolution + digits, " ")];
  const char *found = prefix ? strchr(prefixes, prefix) : NULL;
  return found && digits <= 3 ? (int)(digits ?: 1) - 1 - 3 * (int)(found - prefixes)
                              : runtime_design.time_precision;
}

/* The builder looks for this name, to see whether the harness may ask for waves. */
void taro_trace_open(const char *name, bool is_fst, const char *resolution) {
  if (is_open)
    runtime_fail("not supported: two trace files that are open at once");
  name = *name ? name : is_fst ? "dump.fst" : "dump.vcd";
  if (!runtime.services->tell(runtime.host, TOPIC_TRACE_NAME, name))
    runtime_fail("not supported: a trace file in a harness that can start programs, which would "
                 "not find its waves. Turn its tracing off, and give --vcd or --fst");
  char *command = NULL;
  if (asprintf(&command, "%s %d %s", is_fst ? "fst" : "vcd", power_of(resolution), name) < 0)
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
