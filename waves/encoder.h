/* What writer.c needs of a format. */
#ifndef TARO_WAVES_ENCODER_H
#define TARO_WAVES_ENCODER_H

#include "sim/base/arena.h"
#include "waves/layout.h"
#include "waves/spool.h"

typedef enum {
  SECTION_CHANGES,
  SECTION_FIRST, /* these are VCD's $dumpvars, $dumpall, $dumpoff and $dumpon */
  SECTION_ALL,
  SECTION_OFF,
  SECTION_ON,
} section_kind;

/* Some values at one time. Those of SECTION_OFF are unknown, and it has no sample. */
typedef struct {
  section_kind kind;
  uint64_t tick;
  bool is_later; /* than the section before */
  const uint32_t *values;
  uint32_t count;
  const uint32_t *sample;
} wave_section;

/* A format may put this at the start of a structure of its own. */
typedef struct wave_encoder {
  spool_file *file;
  const wave_value *values;
  char *header; /* the first chunk, from malloc; may be NULL */
  size_t header_size;
  size_t most_bytes; /* that `encode` touches */
  /* Returns the end of what it wrote. */
  char *(*encode)(const struct wave_encoder *encoder, char *out, const wave_section *section);
} wave_encoder;

/* Each makes the file. The encoder lies in the arena, and the file belongs to the spool. */
wave_encoder *vcd_begin(arena *a, const char *path, bool gzip, const wave_layout *layout,
                        taro_error *error);
wave_encoder *fst_begin(arena *a, const char *path, const wave_layout *layout, taro_error *error);

#endif
