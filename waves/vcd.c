#include "waves/vcd.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "sim/base/arena.h"
#include "sim/base/array.h"

enum { FLUSH_BYTES = 1 << 18, CODE_SIZE = 8, TIME_SIZE = 32 };

typedef struct {
  uint32_t width;
  uint32_t first, end;  /* its rows in a sample */
  char code[CODE_SIZE]; /* and a newline */
  uint32_t code_size;
} channel;

struct vcd_writer {
  arena arena;
  const wave_layout *layout;
  const char *path;
  gzFile file;
  channel *channels;     /* one for each value */
  uint32_t *row_channel; /* for each row of a sample */
  uint32_t rows;
  uint32_t *previous;
  char *buffer, *end; /* it has room for FLUSH_BYTES and one whole sample */
  bool started;
  uint64_t tick; /* of the last sample */
  bool tick_shown;
  char digits[256][8];
};

static uint32_t limbs_of(uint32_t width) {
  return (width + 31) / 32;
}

static void make_code(channel *c, uint32_t index) {
  /* '$' would let a code spell a keyword, and '#' a time. */
  enum { FIRST = '%', COUNT = '~' - FIRST + 1 };
  do
    c->code[c->code_size++] = (char)(FIRST + index % COUNT);
  while ((index /= COUNT) > 0);
  c->code[c->code_size++] = '\n';
}

static void make_channels(vcd_writer *w) {
  const wave_value *values = w->layout->values;
  size_t sample_bytes = 4 * (size_t)TIME_SIZE;
  w->channels = arena_new(&w->arena, channel, array_count(values));
  for (uint32_t i = 0; i < array_count(values); i++) {
    uint32_t rows = values[i].constant ? 0 : limbs_of(values[i].width);
    w->channels[i] = (channel){.width = values[i].width, .first = w->rows, .end = w->rows + rows};
    make_code(&w->channels[i], i);
    w->rows += rows;
    sample_bytes += values[i].width + 2 + CODE_SIZE;
  }
  w->row_channel = arena_new(&w->arena, uint32_t, w->rows);
  for (uint32_t i = 0; i < array_count(values); i++)
    for (uint32_t row = w->channels[i].first; row < w->channels[i].end; row++)
      w->row_channel[row] = i;
  w->previous = arena_new(&w->arena, uint32_t, w->rows);
  w->buffer = w->end = arena_alloc(&w->arena, FLUSH_BYTES + sample_bytes);
  for (int byte = 0; byte < 256; byte++)
    for (int bit = 0; bit < 8; bit++)
      w->digits[byte][7 - bit] = (char)('0' + (byte >> bit & 1));
}

/* A name is one token of printable characters, and is never taken for a keyword. */
static void put_name(gzFile file, const char *name) {
  if (!*name || *name == '$')
    gzputc(file, *name ? '\\' : '_');
  for (; *name; name++)
    gzputc(file, *name > ' ' && *name <= '~' ? *name : '_');
}

static void declare_signal(const vcd_writer *w, const wave_signal *s, int depth) {
  const channel *c = &w->channels[s->value];
  gzprintf(w->file, "%*s$var %s %u %.*s ", depth, "", s->is_parameter ? "parameter" : "wire",
           c->width, (int)c->code_size - 1, c->code);
  put_name(w->file, s->name);
  if (s->has_range)
    gzprintf(w->file, " [%d:%d]", s->left, s->right);
  gzputs(w->file, " $end\n");
}

/* Lists through `next`, each ended by WAVE_NO_SCOPE. The head for no scope is the first. */
typedef struct {
  uint32_t *head, *next;
} members;

static members group(arena *a, uint32_t scopes, uint32_t count) {
  members m = {arena_new(a, uint32_t, scopes + 1), arena_new(a, uint32_t, count)};
  memset(m.head, 0xff, (scopes + 1) * sizeof *m.head);
  return m;
}

static void prepend(const members *m, uint32_t scope, uint32_t member) {
  m->next[member] = m->head[scope + 1];
  m->head[scope + 1] = member;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void declare_scope(const vcd_writer *w, const members *signals, const members *scopes,
                          uint32_t scope, int depth) {
  for (uint32_t i = signals->head[scope + 1]; i != WAVE_NO_SCOPE; i = signals->next[i])
    declare_signal(w, &w->layout->signals[i], depth);
  for (uint32_t i = scopes->head[scope + 1]; i != WAVE_NO_SCOPE; i = scopes->next[i]) {
    gzprintf(w->file, "%*s$scope module ", depth, "");
    put_name(w->file, w->layout->scopes[i].name);
    gzputs(w->file, " $end\n");
    declare_scope(w, signals, scopes, i, depth + 1);
    gzprintf(w->file, "%*s$upscope $end\n", depth, "");
  }
}

static void put_header(vcd_writer *w) {
  static const char *const units[] = {"fs", "ps", "ns", "us", "ms", "s"};
  static const char *const factors[] = {"1", "10", "100"};
  const wave_layout *layout = w->layout;
  int power = layout->time_precision + 15;
  power = power < 0 ? 0 : power > 17 ? 17 : power;
  gzprintf(w->file, "$version taro-sim $end\n$timescale %s%s $end\n", factors[power % 3],
           units[power / 3]);
  uint32_t scope_count = array_count(layout->scopes);
  members signals = group(&w->arena, scope_count, array_count(layout->signals));
  members scopes = group(&w->arena, scope_count, scope_count);
  for (uint32_t i = array_count(layout->signals); i-- > 0;)
    prepend(&signals, layout->signals[i].scope, i);
  for (uint32_t i = scope_count; i-- > 0;)
    prepend(&scopes, layout->scopes[i].parent, i);
  declare_scope(w, &signals, &scopes, WAVE_NO_SCOPE, 0);
  gzputs(w->file, "$enddefinitions $end\n");
}

vcd_writer *vcd_open(const char *path, const wave_layout *layout, taro_error *error) {
  size_t length = strlen(path);
  gzFile file = gzopen(path, length > 3 && strcmp(path + length - 3, ".gz") == 0 ? "w1e" : "wTe");
  if (!file) {
    error_from_errno(error, errno, "write", path);
    return NULL;
  }
  arena a = {0};
  vcd_writer *w = arena_new(&a, vcd_writer, 1);
  w->path = arena_strdup(&a, path);
  w->arena = a;
  w->layout = layout;
  w->file = file;
  make_channels(w);
  put_header(w);
  return w;
}

static char *put_value(const vcd_writer *w, char *out, const channel *c, const uint32_t *limbs) {
  if (c->width == 1) {
    *out++ = (char)('0' + (limbs[0] & 1));
  } else {
    *out++ = 'b';
    uint32_t digits = (c->width - 1) % 8 + 1;
    for (uint32_t byte = (c->width + 7) / 8; byte-- > 0; out += digits, digits = 8) {
      uint8_t bits = (uint8_t)(limbs[byte / 4] >> byte % 4 * 8 << (8 - digits));
      memcpy(out, w->digits[bits], 8);
    }
    *out++ = ' ';
  }
  memcpy(out, c->code, CODE_SIZE);
  return out + c->code_size;
}

static char *put_tick(vcd_writer *w, char *out) {
  w->tick_shown = true;
  return out + snprintf(out, TIME_SIZE, "#%" PRIu64 "\n", w->tick);
}

static char *put_all(vcd_writer *w, char *out, const uint32_t *limbs) {
  out = stpcpy(put_tick(w, out), "$dumpvars\n");
  for (uint32_t i = 0; i < array_count(w->layout->values); i++) {
    const uint32_t *constant = w->layout->values[i].constant;
    out = put_value(w, out, &w->channels[i], constant ? constant : limbs + w->channels[i].first);
  }
  return stpcpy(out, "$end\n");
}

static char *put_changes(vcd_writer *w, char *out, const uint32_t *limbs) {
  const uint32_t *previous = w->previous;
  w->tick_shown = false;
  for (uint32_t row = 0, rows = w->rows; row < rows; row++) {
    if (limbs[row] == previous[row])
      continue;
    const channel *c = &w->channels[w->row_channel[row]];
    out = put_value(w, w->tick_shown ? out : put_tick(w, out), c, limbs + c->first);
    row = c->end - 1;
  }
  return out;
}

/* It is not inlined, since its callers may be coroutines that move between threads. */
__attribute__((noinline)) static bool flush(vcd_writer *w, taro_error *error) {
  size_t size = (size_t)(w->end - w->buffer);
  w->end = w->buffer;
  return gzfwrite(w->buffer, 1, size, w->file) == size ||
         error_from_errno(error, errno ? errno : EIO, "write", w->path);
}

bool vcd_sample(vcd_writer *w, uint64_t tick, const uint32_t *limbs, taro_error *error) {
  w->tick = tick;
  w->end = w->started ? put_changes(w, w->end, limbs) : put_all(w, w->end, limbs);
  w->started = true;
  memcpy(w->previous, limbs, w->rows * sizeof *limbs);
  return w->end - w->buffer < FLUSH_BYTES || flush(w, error);
}

bool vcd_close(vcd_writer *w, taro_error *error) {
  if (w->started && !w->tick_shown)
    w->end = put_tick(w, w->end);
  bool ok = flush(w, error);
  if (gzclose(w->file) != Z_OK && ok)
    ok = error_from_errno(error, errno ? errno : EIO, "write", w->path);
  arena a = w->arena;
  arena_free(&a);
  return ok;
}
