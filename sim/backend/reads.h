/* Serves a lane's request from its cursors, as the host would have: see cursors.h. This text is
 * also part of the GPU's kernels. */
#ifndef TARO_BACKEND_READS_H
#define TARO_BACKEND_READS_H

#ifndef TARO_BACKEND_READ_SOURCE_H
#include "sim/backend/read_source.h"
#include "sim/netlist/host/cursors.h"
#include "sim/netlist/host/scanner.h"
#endif

typedef struct {
  const kernel_window *window;
  unsigned lane;
  unsigned *reply, *cursors; /* among its private rows */
  unsigned step;             /* from one of those to the next */
} reading_lane;

PAGE_FUNCTION unsigned *reads_cell(reading_lane l, unsigned *buffer, unsigned row) {
  return buffer + (unsigned long long)row * l.window->lanes + l.lane;
}

PAGE_FUNCTION unsigned *reads_row(reading_lane l, unsigned row) {
  return l.cursors + (unsigned long long)row * l.step;
}

/* For a lane that is about to get a reply. */
PAGE_FUNCTION void reads_take_cursors(reading_lane l) {
  unsigned *copy = l.window->cursors;
  if (copy && *reads_cell(l, copy, CURSORS_ARE_FRESH))
    for (unsigned row = 0; row < CURSORS_ARE_FRESH; row++)
      *reads_row(l, row) = *reads_cell(l, copy, row);
}

/* For one that waits, or has ended. */
PAGE_FUNCTION void reads_give_positions(reading_lane l) {
  unsigned *copy = l.window->cursors;
  for (unsigned row = CURSOR_POSITION; copy && row < CURSORS_ARE_FRESH; row += CURSOR_ROWS)
    *reads_cell(l, copy, row) = *reads_row(l, row);
}

/* Each of these gives whether it has served the call. */

PAGE_FUNCTION int reads_seek(scan_source *from, int offset, unsigned origin) {
  long long position = offset + (long long)(origin == 2 ? from->size : origin ? from->position : 0);
  from->position = (unsigned)position;
  from->has_ended = 0;
  return origin <= 2 && position >= 0 && position <= CURSOR_MOST_BYTES;
}

PAGE_FUNCTION int reads_put_back(scan_source *from, unsigned character) {
  from->has_ended = 0;
  return --from->position < from->size && from->bytes[from->position] == character;
}

/* `at` is the row of the call's first argument. */
PAGE_FUNCTION int reads_call(reading_lane l, const read_site *site, unsigned at, scanner *s) {
  const scan_target *targets = (const scan_target *)(site + 1);
  unsigned *records = l.window->records, *value = l.reply + l.step;
  *value = 0;
  scan_start(&s->from);
  switch (site->kind) {
  case READ_CHARACTER:
    *value = (unsigned)scan_peek(&s->from);
    s->from.position += s->from.position < s->from.size;
    return 1;
  case READ_BACK:
    return reads_put_back(&s->from, *reads_cell(l, records, at + 1));
  case READ_SEEK:
    return reads_seek(&s->from, (int)*reads_cell(l, records, at + 1),
                      *reads_cell(l, records, at + 2));
  case READ_END:
  case READ_POSITION:
    *value = site->kind == READ_END ? (unsigned)s->from.has_ended : s->from.position;
    return 1;
  case READ_LINE:
  case READ_BYTES:
    s->target = *targets;
    *value = site->kind == READ_LINE ? scan_line(s) : scan_bytes(s);
    return !s->fault;
  default:
    *value =
        (unsigned)scan_format(s, (const char *)(targets + site->targets), targets, site->targets);
    return !s->fault;
  }
}

/* The bytes of a vector, from the first that is not zero. */
PAGE_FUNCTION scan_source reads_text(reading_lane l, const read_site *site, unsigned at) {
  enum { TOGETHER = 8 }; /* loads, once the loop is unrolled */
  unsigned limbs = (site->text_bytes + 3) / 4, size = 0;
  for (unsigned first = 0; first < limbs; first += TOGETHER)
    for (unsigned i = first; i != first + TOGETHER; i++) {
      unsigned limb = i < limbs ? *reads_cell(l, l.window->records, at + i) : 0;
      size = limb ? 4 * i + 1 + (limb > 0xff) + (limb > 0xffff) + (limb > 0xffffff) : size;
    }
  scan_source text = {(const unsigned char *)reads_cell(l, l.window->records, at),
                      4 * l.window->lanes,
                      size,
                      0,
                      0,
                      0,
                      {0, 0}};
  return text;
}

PAGE_FUNCTION scan_source reads_file(reading_lane l, unsigned cursor) {
  unsigned long long address = (unsigned long long)*reads_row(l, cursor + CURSOR_ADDRESS + 1)
                                   << 32 |
                               *reads_row(l, cursor + CURSOR_ADDRESS);
  unsigned position = *reads_row(l, cursor + CURSOR_POSITION);
  scan_source file = {(const unsigned char *)address, // NOLINT(performance-no-int-to-ptr)
                      0,
                      *reads_row(l, cursor + CURSOR_SIZE),
                      position / 2,
                      0,
                      (int)(position % 2),
                      {0, 0}};
  return file;
}

/* `read` is the lane's ROLE_READ, and `recorded` its rows of records. Returns how many it has taken
 * out of those, which is 0 if the lane must wait for the host. */
PAGE_FUNCTION unsigned reads_serve(reading_lane l, unsigned read, unsigned recorded) {
  unsigned at = recorded - (read - 1);
  const unsigned *sites = l.window->sites;
  unsigned *records = l.window->records;
  unsigned first = sites[*reads_cell(l, records, at)], descriptor = *reads_cell(l, records, at + 1);
  unsigned cursor = descriptor % CURSOR_COUNT * CURSOR_ROWS;
  int is_lent = (descriptor != 0) & (descriptor == *reads_row(l, cursor + CURSOR_DESCRIPTOR));
  scanner s = {reads_file(l, cursor), l.reply, l.step, 0, SCAN_SOUND, {0, 0, 0}, 0};
  if (!first)
    return 0;
  const read_site *site = (const read_site *)(sites + first);
  unsigned rows = site->record_rows;
  int is_text = s.skips_zeros = site->kind == READ_TEXT;
  if (is_text)
    s.from = reads_text(l, site, at + 1);
  if (!(is_text || is_lent) || !reads_call(l, site, at + 1, &s))
    return 0;
  if (!is_text)
    *reads_row(l, cursor + CURSOR_POSITION) = 2 * s.from.position + (unsigned)s.from.has_ended;
  *l.reply = 1; /* REPLY_DONE */
  for (; at + rows < recorded; at++)
    *reads_cell(l, records, at) = *reads_cell(l, records, at + rows);
  return rows;
}

#endif
