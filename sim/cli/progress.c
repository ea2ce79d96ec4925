#include "sim/cli/progress.h"

#include <inttypes.h>
#include <math.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BAR_CELLS = 20 };

progress_meter progress_start(void) {
  bool on_terminal = isatty(STDERR_FILENO);
  struct stat out, own;
  bool has_text = fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &own) == 0 &&
                  out.st_dev == own.st_dev && out.st_ino == own.st_ino;
  return (progress_meter){
      .on_terminal = on_terminal, .has_text = has_text, .next_due = on_terminal ? 0.3 : 1};
}

void progress_erase(progress_meter *meter) {
  if (meter->drawn)
    fputs("\r\033[K", stderr);
  meter->drawn = false;
}

void progress_end(progress_meter *meter) {
  progress_erase(meter);
  if (meter->mid_line)
    fputc('\n', stderr);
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
static void draw(double share, const char *line) {
  static const char cells[] = "####################--------------------";
  struct winsize window = {0};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  int room = (window.ws_col ? window.ws_col : 80) - BAR_CELLS - 4;
  fprintf(stderr, "\r[%.*s] %.*s\033[K", BAR_CELLS, cells + BAR_CELLS - (int)(share * BAR_CELLS),
          room > 0 ? room : 0, line);
}

static void show(progress_meter *meter, double share, double seconds, const char *line) {
  flockfile(stderr);
  if (!meter->on_terminal) {
    fprintf(stderr, "progress: %s\n", line);
    meter->next_due += fmin(fmax(2, seconds / 4), 60);
  } else if (!meter->mid_line) {
    draw(share, line);
    meter->drawn = true;
  }
  funlockfile(stderr);
}

void progress_show(void *context, const taro_progress *p) {
  progress_meter *meter = context;
  char line[128];
  if (p->lanes < 2 || p->seconds < meter->next_due)
    return;
  describe(line, sizeof line, p);
  show(meter, p->seconds_left < 0 ? 0 : p->seconds / (p->seconds + p->seconds_left), p->seconds,
       line);
}

void progress_show_compiling(void *context, unsigned done, unsigned count, double seconds) {
  progress_meter *meter = context;
  char line[128];
  snprintf(line, sizeof line, "compiled %u/%u pieces, %.0f s", done, count, seconds);
  if (done == count) {
    progress_erase(meter);
    *meter = progress_start();
  } else if (seconds >= meter->next_due) {
    show(meter, (double)done / count, seconds, line);
  }
}

void progress_print_text(void *context, const char *text, size_t size) {
  progress_meter *meter = context;
  flockfile(stderr);
  progress_erase(meter);
  meter->mid_line = meter->has_text && text[size - 1] != '\n';
  fwrite(text, 1, size, stdout);
  fflush(stdout);
  funlockfile(stderr);
}
