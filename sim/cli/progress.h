/* A run's progress, on standard error: a bar on a terminal, and plain lines elsewhere. */
#ifndef TARO_CLI_PROGRESS_H
#define TARO_CLI_PROGRESS_H

#include "taro/sim.h"

/* The lock of standard error guards it. */
typedef struct {
  bool on_terminal;
  bool drawn;      /* the bar is the last thing there */
  bool has_text;   /* standard output goes to the same terminal or file */
  bool mid_line;   /* the design's text has left a line of that unfinished */
  double next_due; /* in the run's seconds */
} progress_meter;

progress_meter progress_start(void);
void progress_erase(progress_meter *meter);

/* What follows starts on a line of its own. */
void progress_end(progress_meter *meter);

/* For taro_run, with the meter as the context. */
void progress_show(void *context, const taro_progress *progress);
void progress_print_text(void *context, const char *text, size_t size);

/* For taro_options_watch_compiling, with a meter of its own. */
void progress_show_compiling(void *context, unsigned done, unsigned count, double seconds);

#endif
