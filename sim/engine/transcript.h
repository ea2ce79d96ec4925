/* What a lane has printed, and how it has ended. */
#ifndef TARO_ENGINE_TRANSCRIPT_H
#define TARO_ENGINE_TRANSCRIPT_H

#include "sim/bind/bound.h"
#include "sim/engine/signature.h"
#include "sim/text/lane_files.h"

/* A file that the test has given, and that set-up has not read. The lane passes only if it does. */
typedef struct {
  enum { UNREAD_NAME, UNREAD_PART_OF_NAME, UNREAD_FOLDER, UNREAD_MISSING } kind;
  char *text;        /* these two are from malloc */
  char *description; /* completes "the design never read" */
} unread_file;

typedef struct {
  const text_rules *rules;
  uint64_t text_hash;
  char *text;        /* an stb_ds array: what its set-up or final blocks have printed */
  char *message;     /* from malloc, once it has failed */
  char *dumps;       /* its commands that have not been taken: see wave_dump.h */
  char *line;        /* stb_ds: the line under way, where the rules have conditions */
  char *tail;        /* stb_ds: the latest text */
  uint32_t *covered; /* from malloc: the rows of coverage that its procedures have hit, or NULL */
  uint32_t *counts;  /* from malloc: see ending_fetch_counts; NULL until then */
  uint32_t awaited, loaded; /* tags of the test's files that only a later $readmem loads */
  unread_file *unread;      /* stb_ds */
  lane_files files;
  struct host_state *host, *code; /* its open files, and its C code: see calls.h. May be NULL */
  struct host_state *problem;     /* likewise, its constraints */
  const char
      *commands;     /* the folder in which $system has run; "" for ours, and NULL if it has not */
  bool is_lanes_own; /* it has used the disk or the terminal, so other lanes cannot go on from it */
  taro_verdict verdict;
  uint32_t outgrown; /* if that is why it has failed, the room, as effect.room has it; else 0 */
  bool has_exited;   /* its C code has, with status 0, so that no final block runs */
  bool has_passed;   /* a pass condition has been met */
  bool stopped; /* by an exit or a $stop that passes; as after any $stop, later effects are dropped
                 */
} transcript;

#define TRANSCRIPT_EMPTY ((transcript){.text_hash = SIGNATURE_NO_TEXT})

static inline bool transcript_goes_on(const transcript *t) {
  return t->verdict != TARO_FAIL && !t->stopped;
}

/* Adds text of the host's to the lane's, and to the stb_ds array. */
void transcript_print(transcript *t, char **text, const char *more, size_t size);

/* Likewise for the line "%Warning: MESSAGE". It is the simulator's own, so it stays out of the
 * signature. Only the solver warns, and its message has these words. */
void transcript_warn(transcript *t, char **text, const char *message);
#define TRANSCRIPT_NO_SOLUTION "randomize has no solution"

/* Takes such lines out of a lane's text, and returns its new size. */
size_t transcript_strip_warnings(char *text, size_t size);

/* Takes copies of its texts. */
void transcript_add_unread(unread_file **unread, unread_file file);

/* The first that keeps the lane from passing, or NULL. A missing file may be one for it to write.
 */
const unread_file *transcript_find_unread(const transcript *t);

/* Takes what the file may stand for off `unread`. */
void transcript_note_read(transcript *t, const char *name, bool is_in_folder);

/* Takes an effect that does not call the host, and appends what it prints to `*text`. A lane that
 * has failed takes no more. */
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
         !t->message && !t->covered && !t->counts && !t->awaited && !t->loaded && !t->files.files &&
         !t->unread && !t->host && !t->code && !t->problem && !t->is_lanes_own;
}

/* Does nothing if the lane has already failed. */
void transcript_fail(transcript *t, const char *message, size_t size);

/* The data of a RECORD_UNSETTLED. */
void transcript_fail_unsettled(transcript *t, const netlist *n, const uint32_t *changing);

/* Leaves it empty. */
void transcript_free(transcript *t);

#endif
