/* What a lane has printed, and how it has ended. */
#ifndef TARO_ENGINE_TRANSCRIPT_H
#define TARO_ENGINE_TRANSCRIPT_H

#include "sim/bind/bound.h"
#include "sim/engine/signature.h"
#include "sim/text/lane_files.h"

typedef struct {
  const text_rules *rules;
  uint64_t text_hash;
  char *text;        /* an stb_ds array: what its set-up or final blocks have printed */
  char *message;     /* from malloc, once it has failed */
  char *dumps;       /* its commands that have not been taken: see wave_dump.h */
  char *line;        /* stb_ds: the line under way, where the rules have conditions */
  char *tail;        /* stb_ds: the latest text */
  uint32_t *covered; /* from malloc: the rows of coverage that its procedures have hit, or NULL */
  uint32_t awaited, loaded; /* tags of the test's files that only a later $readmem loads */
  lane_files files;
  taro_verdict verdict;
  bool has_passed; /* a pass condition has been met */
  bool stopped;    /* by a $stop that passes; as after any $stop, later effects are dropped */
} transcript;

#define TRANSCRIPT_EMPTY ((transcript){.text_hash = SIGNATURE_NO_TEXT})

/* Takes an effect, and appends what it prints to `*text`. A lane that has failed takes no more. */
void transcript_take(transcript *t, char **text, const printer *p, const uint32_t *limbs);

/* Keeps the end of what those have printed. */
void transcript_add_tail(transcript *t, const char *text, size_t size);

/* Matches the line under way with the rules. */
void transcript_end_line(transcript *t);

/* The end of the text, from malloc, or NULL if there is none. */
char *transcript_tail(const transcript *t);

/* Goes on from where a set-up that lanes share has left off, but for its text and coverage. */
void transcript_continue(transcript *t, const transcript *shared);

static inline bool transcript_is_blank(const transcript *t) {
  return t->text_hash == SIGNATURE_NO_TEXT && t->verdict == TARO_LIMIT && !t->text && !t->dumps &&
         !t->message && !t->covered && !t->awaited && !t->loaded && !t->files.files;
}

/* Does nothing if the lane has already failed. */
void transcript_fail(transcript *t, const char *message, size_t size);

/* The data of a RECORD_UNSETTLED. */
void transcript_fail_unsettled(transcript *t, const netlist *n, const uint32_t *changing);

/* Leaves it empty. */
void transcript_free(transcript *t);

#endif
