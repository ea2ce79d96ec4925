/* Reads a VCD an instant at a time. Its memory does not depend on the file's length.
 *
 * Open it, watch the codes of interest, and advance. Every error names the file and the line. */
#ifndef TARO_WAVES_VCD_READER_H
#define TARO_WAVES_VCD_READER_H

#include "waves/vcd_header.h"

typedef struct vcd_reader vcd_reader;

/* Limbs, least significant first. A bit that is not `known` is 0: it was x or z, or has had no
 * value yet. A real has the bits of a double. */
typedef struct {
  uint32_t *bits, *known;
  uint64_t line; /* of its last change */
} vcd_value;

/* All that the file says at one time. */
typedef struct {
  uint64_t time, line;
  const uint32_t *codes; /* the watched ones that were given a value, each once */
  uint32_t count;
  uint64_t off_line; /* of the $dumpoff that is in force, or 0. It leaves the values as they were */
  bool is_last;
} vcd_instant;

/* Takes the descriptor, and reads the header. `path` is for messages, and must last. */
vcd_reader *vcd_reader_open(int descriptor, const char *path, taro_error *error);
void vcd_reader_close(vcd_reader *r);

const vcd_header *vcd_reader_header(const vcd_reader *r);

/* The value stays in its place, and follows the file. */
const vcd_value *vcd_reader_watch(vcd_reader *r, uint32_t code);

/* Values before the first time count as time 0. Do not call it after the last instant. */
bool vcd_reader_advance(vcd_reader *r, vcd_instant *instant, taro_error *error);

/* The time of the instant that comes next. */
uint64_t vcd_reader_next_time(const vcd_reader *r);

#endif
