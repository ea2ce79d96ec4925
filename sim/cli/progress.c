#include "sim/cli/progress.h"

#include <inttypes.h>
#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_CELLS = 20 };

progress_meter progress_start(void) {
  bool on_terminal = isatty(STDERR_FILENO);
  return (progress_meter){.on_terminal = on_terminal, .next_due = on_terminal ? 0.3 : 1};
}

void progress_erase(progress_meter *meter) {
  if (meter->drawn)
    fputs("\r\033[K", stderr);
  meter->drawn = false;
}

static void describe(char *line, size_t size, const taro_progress *p) {
  int used = snprintf(line, size, "%" PRIu64 "/%" PRIu64 " lanes, %" PRIu64 " failed, %.0f s",
                      p->ended, p->lanes, p->failed, p->seconds);
  uint64_t left = (uint64_t)fmin(ceil(p->seconds_left < 0 ? 0 : p->seconds_left), 1e15);
  if (p->seconds_left >= 0)
    snprintf(line + used, size - (size_t)used, ", %" PRIu64 ":%02" PRIu64 ":%02" PRIu64 " left",
             left / 3600, left / 60 % 60, left % 60);
}

/* A line that wrapped could not be erased. */
static void draw(const taro_progress *p, const char *line) {
  static const char cells[] = "####################--------------------";
  struct winsize window = {0};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  int room = (window.ws_col ? window.ws_col : 80) - BAR_CELLS - 4;
  double share = p->seconds_left < 0 ? 0 : p->seconds / (p->seconds + p->seconds_left);
  fprintf(stderr, "\r[%.*s] %.*s\033[K", BAR_CELLS, cells + BAR_CELLS - (int)(share * BAR_CELLS),
          room > 0 ? room : 0, line);
}

void progress_show(void *context, const taro_progress *progress) {
  progress_meter *meter = context;
  char line[128];
  if (progress->lanes < 2 || progress->seconds < meter->next_due)
    return;
  describe(line, sizeof line, progress);
  flockfile(stderr);
  if (!meter->on_terminal) {
    fprintf(stderr, "progress: %s\n", line);
    meter->next_due += fmin(fmax(2, progress->seconds / 4), 60);
  } else if (!meter->mid_line) {
    draw(progress, line);
    meter->drawn = true;
  }
  funlockfile(stderr);
}

void progress_print_text(void *context, const char *text, size_t size) {
  progress_meter *meter = context;
  flockfile(stderr);
  progress_erase(meter);
  meter->mid_line = meter->on_terminal && text[size - 1] != '\n' && isatty(STDOUT_FILENO);
  fwrite(text, 1, size, stdout);
  fflush(stdout);
  funlockfile(stderr);
}
