/* Encodes a Value Change Dump (IEEE 1800, clause 21.7). */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/array.h"
#include "waves/encoder.h"

enum { CODE_SIZE = 8, REAL_SIZE = 32, SECTION_SIZE = 64 };

typedef struct {
  char text[CODE_SIZE - 1]; /* and a newline */
  uint8_t size;
} code;

typedef struct {
  wave_encoder base;
  code *codes; /* one for each value */
  char digits[256][8];
  FILE *header;
  int depth;
} vcd_encoder;

typedef struct {
  spool_file base;
  FILE *stream;
  char path[];
} vcd_file;

static code make_code(uint32_t index) {
  /* '$' would let a code spell a keyword, and '#' a time. */
  enum { FIRST = '%', COUNT = '~' - FIRST + 1 };
  code c = {0};
  do
    c.text[c.size++] = (char)(FIRST + index % COUNT);
  while ((index /= COUNT) > 0);
  c.text[c.size++] = '\n';
  return c;
}

static void enter_scope(void *context, const char *name) {
  vcd_encoder *e = context;
  fprintf(e->header, "%*s$scope module %s $end\n", e->depth++, "", name);
}

static void leave_scope(void *context) {
  vcd_encoder *e = context;
  fprintf(e->header, "%*s$upscope $end\n", --e->depth, "");
}

static void declare_signal(void *context, const wave_signal *s, const char *name) {
  static const char *const kinds[] = {"wire", "real", "event"};
  vcd_encoder *e = context;
  const wave_value *v = &e->base.values[s->value];
  const code *c = &e->codes[s->value];
  fprintf(e->header, "%*s$var %s %u %.*s %s $end\n", e->depth, "",
          s->is_parameter && v->type == WAVE_BITS ? "parameter" : kinds[v->type],
          v->type == WAVE_EVENT ? 1 : v->width, c->size - 1, c->text, name);
}

static void make_header(vcd_encoder *e, const wave_layout *layout) {
  e->header = memory_checked(open_memstream(&e->base.header, &e->base.header_size));
  fprintf(e->header, "$version taro-sim $end\n$timescale %s $end\n",
          layout_timescale(layout->time_precision, (char[8]){0}));
  layout_walk(layout, &(layout_visitor){enter_scope, declare_signal, leave_scope}, e);
  fputs("$enddefinitions $end\n", e->header);
  if (fclose(e->header) != 0)
    memory_exhausted();
}

static char *put_tick(char *out, uint64_t tick) {
  char digits[24], *first = digits + sizeof digits;
  *--first = '\n';
  do
    *--first = (char)('0' + tick % 10);
  while ((tick /= 10) > 0);
  *--first = '#';
  return mempcpy(out, first, (size_t)(digits + sizeof digits - first));
}

static char *put_vector(const vcd_encoder *e, char *out, uint32_t width, const uint32_t *limbs) {
  *out++ = 'b';
  uint32_t digits = (width - 1) % 8 + 1;
  for (uint32_t byte = (width + 7) / 8; byte-- > 0; out += digits, digits = 8)
    memcpy(out, e->digits[(uint8_t)(limbs[byte / 4] >> byte % 4 * 8 << (8 - digits))], 8);
  *out++ = ' ';
  return out;
}

static char *put_value(const vcd_encoder *e, char *out, const wave_value *v,
                       const uint32_t *limbs) {
  if (v->type == WAVE_REAL) {
    double real;
    memcpy(&real, limbs, sizeof real);
    return out + snprintf(out, REAL_SIZE, "r%.17g ", real);
  }
  if (v->type == WAVE_BITS && v->width > 1)
    return put_vector(e, out, v->width, limbs);
  *out = (char)('0' + (v->type == WAVE_EVENT || limbs[0]));
  return out + 1;
}

static char *encode(const wave_encoder *base, char *out, const wave_section *section) {
  static const char *const openings[] = {"", "$dumpvars\n", "$dumpall\n", "$dumpoff\n",
                                         "$dumpon\n"};
  const vcd_encoder *e = (const vcd_encoder *)base;
  const uint32_t *sample = section->sample;
  if (section->is_later)
    out = put_tick(out, section->tick);
  if (section->kind != SECTION_CHANGES)
    out = stpcpy(out, openings[section->kind]);
  for (uint32_t i = 0, count = section->count; i < count; i++) {
    const wave_value *v = &e->base.values[section->values[i]];
    const code *c = &e->codes[section->values[i]];
    if (sample)
      out = put_value(e, out, v, wave_value_limbs(v, sample));
    else
      out = stpcpy(out, v->type == WAVE_REAL ? "rNaN " : v->width > 1 ? "bx " : "x");
    memcpy(out, c, CODE_SIZE);
    out += c->size;
  }
  return section->kind == SECTION_CHANGES ? out : stpcpy(out, "$end\n");
}

static bool write_file(spool_file *base, const char *bytes, size_t size, taro_error *error) {
  vcd_file *f = (vcd_file *)base;
  return size == 0 || fwrite(bytes, size, 1, f->stream) == 1 ||
         error_from_errno(error, errno, "write", f->path);
}

static bool close_file(spool_file *base, taro_error *error) {
  vcd_file *f = (vcd_file *)base;
  bool ok = fclose(f->stream) == 0 || error_from_errno(error, errno, "write", f->path);
  free(f);
  return ok;
}

wave_encoder *vcd_begin(arena *a, const char *path, bool gzip, const wave_layout *layout,
                        taro_error *error) {
  vcd_file *f = malloc(sizeof *f + strlen(path) + 1);
  FILE *stream = f ? fopen(path, "we") : NULL;
  if (!stream) {
    error_from_errno(error, errno, "write", path);
    free(f);
    return NULL;
  }
  setvbuf(stream, NULL, _IONBF, 0); /* a chunk ends with a whole section, and so does the file */
  *f = (vcd_file){{gzip, write_file, close_file}, stream};
  memcpy(f->path, path, strlen(path) + 1);

  vcd_encoder *e = arena_new(a, vcd_encoder, 1);
  e->base = (wave_encoder){&f->base, layout->values, .most_bytes = SECTION_SIZE, .encode = encode};
  e->codes = arena_new(a, code, array_count(layout->values));
  for (uint32_t i = 0; i < array_count(layout->values); i++) {
    e->codes[i] = make_code(i);
    e->base.most_bytes += layout->values[i].width + 2 + CODE_SIZE;
  }
  for (int byte = 0; byte < 256; byte++)
    for (int bit = 0; bit < 8; bit++)
      e->digits[byte][7 - bit] = (char)('0' + (byte >> bit & 1));
  make_header(e, layout);
  return &e->base;
}
