/* Finds what each sample changes, has the format encode that, and cuts the result into chunks. */
#include "waves/writer.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/array.h"
#include "waves/encoder.h"

enum { CHUNK_BYTES = 1 << 17, BLOCK_ROWS = 8 };
#define NO_VALUE UINT32_MAX

struct wave_writer {
  arena arena;
  const wave_layout *layout;
  spool *spool;
  wave_encoder *encoder;
  uint32_t rows;      /* of a sample, up to the last that the layout reads */
  uint32_t *previous; /* the last sample */
  uint32_t *owners;   /* the value of each row */
  uint32_t *changed;  /* rows, and then values */
  uint32_t *lasting;  /* the values that are no events */
  uint32_t lasting_count;
  char *chunk, *end;
  uint64_t spooled; /* bytes */
  bool started, paused, has_spooled;
  uint64_t tick; /* of the last section */
};

static bool ends_with(const char *text, const char *ending) {
  size_t size = strlen(text), length = strlen(ending);
  return size >= length && strcasecmp(text + size - length, ending) == 0;
}

wave_format writer_format_of(const char *path) {
  return ends_with(path, ".fst") ? FORMAT_FST : ends_with(path, ".gz") ? FORMAT_VCD_GZ : FORMAT_VCD;
}

static void map_rows(wave_writer *w) {
  const wave_value *values = w->layout->values;
  array_each (v, values) {
    if (!v->constant && v->row + wave_limbs(v->width) > w->rows)
      w->rows = v->row + wave_limbs(v->width);
  }
  w->previous = arena_new(&w->arena, uint32_t, w->rows);
  w->changed = arena_new(&w->arena, uint32_t, w->rows + 1);
  w->owners = arena_new(&w->arena, uint32_t, w->rows);
  w->lasting = arena_new(&w->arena, uint32_t, array_count(values));
  memset(w->owners, 0xff, w->rows * sizeof *w->owners);
  for (uint32_t i = 0; i < array_count(values); i++) {
    for (uint32_t limb = 0; !values[i].constant && limb < wave_limbs(values[i].width); limb++)
      w->owners[values[i].row + limb] = i;
    if (values[i].type != WAVE_EVENT)
      w->lasting[w->lasting_count++] = i;
  }
}

static void start_chunk(wave_writer *w) {
  w->chunk = w->end = spool_buffer(w->spool, CHUNK_BYTES + w->encoder->most_bytes);
}

wave_writer *writer_open(spool *s, const char *path, wave_format format, const wave_layout *layout,
                         taro_error *error) {
  arena a = {0};
  wave_encoder *e = format == FORMAT_FST
                        ? fst_begin(&a, path, layout, error)
                        : vcd_begin(&a, path, format == FORMAT_VCD_GZ, layout, error);
  if (!e) {
    arena_free(&a);
    return NULL;
  }
  wave_writer *w = arena_new(&a, wave_writer, 1);
  *w = (wave_writer){a, layout, s, e, .spooled = e->header_size, .has_spooled = true};
  map_rows(w);
  if (e->header) {
    spool_put(s, e->file, memcpy(spool_buffer(s, e->header_size), e->header, e->header_size),
              e->header_size, false);
    free(e->header);
  }
  start_chunk(w);
  return w;
}

void writer_flush(wave_writer *w) {
  w->spooled = writer_bytes(w);
  w->has_spooled = true;
  spool_put(w->spool, w->encoder->file, w->chunk, (size_t)(w->end - w->chunk), false);
  start_chunk(w);
}

bool writer_has_spooled(wave_writer *w) {
  bool has = w->has_spooled;
  w->has_spooled = false;
  return has;
}

uint64_t writer_bytes(const wave_writer *w) {
  return w->spooled + (uint64_t)(w->end - w->chunk);
}

static void put_section(wave_writer *w, wave_section section) {
  section.is_later = !w->started || section.tick > w->tick;
  w->started = true;
  w->tick = section.tick;
  w->end = w->encoder->encode(w->encoder, w->end, &section);
  if (w->end - w->chunk >= CHUNK_BYTES)
    writer_flush(w);
}

/* Most blocks are unchanged. Within the others, which rows differ cannot be predicted, so that
 * takes no branch. */
static uint32_t find_changed_rows(wave_writer *w, const uint32_t *restrict sample) {
  uint32_t *restrict previous = w->previous, *restrict changed = w->changed;
  uint32_t count = 0, row = 0;
  for (uint32_t rows = w->rows; row + BLOCK_ROWS <= rows; row += BLOCK_ROWS) {
    uint64_t now[BLOCK_ROWS / 2], before[BLOCK_ROWS / 2];
    memcpy(now, sample + row, sizeof now);
    memcpy(before, previous + row, sizeof before);
    if (!((now[0] ^ before[0]) | (now[1] ^ before[1]) | (now[2] ^ before[2]) |
          (now[3] ^ before[3])))
      continue;
#pragma GCC unroll 8
    for (uint32_t i = row; i != row + BLOCK_ROWS; i++) {
      changed[count] = i;
      count += sample[i] != previous[i];
    }
    memcpy(previous + row, now, sizeof now);
  }
  for (; row < w->rows; row++) {
    changed[count] = row;
    count += sample[row] != previous[row];
    previous[row] = sample[row];
  }
  return count;
}

static uint32_t find_changed_values(wave_writer *w, const uint32_t *sample) {
  uint32_t count = 0, last = NO_VALUE;
  for (uint32_t i = 0, rows = find_changed_rows(w, sample); i < rows; i++) {
    uint32_t owner = w->owners[w->changed[i]];
    w->changed[count] = owner;
    count += owner != last && owner != NO_VALUE;
    last = owner;
  }
  return count;
}

void writer_sample(wave_writer *w, uint64_t tick, const uint32_t *sample, bool all) {
  uint32_t count = find_changed_values(w, sample);
  section_kind whole = !w->started ? SECTION_FIRST : w->paused ? SECTION_ON : SECTION_ALL;
  if (whole == SECTION_ALL && count)
    put_section(w, (wave_section){SECTION_CHANGES, tick, .values = w->changed, count, sample});
  if (whole != SECTION_ALL || all)
    put_section(w, (wave_section){whole, tick, .values = w->lasting, w->lasting_count, sample});
  w->paused = false;
}

void writer_pause(wave_writer *w, uint64_t tick) {
  if (!w->paused)
    put_section(w, (wave_section){SECTION_OFF, tick, .values = w->lasting, w->lasting_count});
  w->paused = true;
}

void writer_close(wave_writer *w, uint64_t tick) {
  if (!w->started)
    writer_pause(w, tick); /* readers want a time, and a value for each signal */
  if (tick > w->tick)
    put_section(w, (wave_section){SECTION_CHANGES, .tick = tick});
  spool_put(w->spool, w->encoder->file, w->chunk, (size_t)(w->end - w->chunk), true);
  arena_free(&w->arena);
}
