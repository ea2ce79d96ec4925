/* What a lane has printed, and how it has ended. */
#ifndef TARO_RUN_TRANSCRIPT_H
#define TARO_RUN_TRANSCRIPT_H

#include "sim/netlist/lane_files.h"
#include "sim/run/signature.h"
#include "taro/sim.h"

typedef struct {
  uint64_t text_hash;
  char *text;    /* an stb_ds array: what has been printed and not yet dropped */
  char *message; /* from malloc, once it has failed */
  char *dumps;   /* its commands that have not been taken: see wave_dump.h */
  lane_files files;
  taro_verdict verdict;
} transcript;

#define TRANSCRIPT_EMPTY ((transcript){.text_hash = SIGNATURE_NO_TEXT})

/* Takes an effect, and appends what it prints to `*text`. A lane that has failed takes no more. */
void transcript_take(transcript *t, char **text, const netlist *n, const effect *e,
                     const uint32_t *limbs);

/* Does nothing if the lane has already failed. */
void transcript_fail(transcript *t, const char *message, size_t size);

/* The data of a RECORD_UNSETTLED. */
void transcript_fail_unsettled(transcript *t, const netlist *n, const uint32_t *changing);

/* Leaves it empty. */
void transcript_free(transcript *t);

#endif
