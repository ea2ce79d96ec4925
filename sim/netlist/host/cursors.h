/* A file that lanes share, and only read, is *lent* to a lane as a cursor. A kernel then serves the
 * lane's calls on it, and $sscanf, without the host: see reads.h. This text is also part of
 * kernels.
 *
 * A lane has CURSOR_COUNT cursors in its private rows, and a descriptor's low bits choose one.
 * `window.cursors` is the host's copy of them. When a lane waits or has ended, the back end gives
 * that copy their positions. With a reply it takes them all from there, if they are fresh. */
#ifndef TARO_NETLIST_HOST_CURSORS_H
#define TARO_NETLIST_HOST_CURSORS_H

/* The rows of a cursor. */
enum {
  CURSOR_DESCRIPTOR, /* 0 if it has no file. An EFFECT_CLOSE clears it */
  CURSOR_POSITION,   /* twice that, plus 1 if a read has failed at the end */
  CURSOR_SIZE,
  CURSOR_ADDRESS, /* two rows */
  CURSOR_ROWS = CURSOR_ADDRESS + 2
};

enum { CURSOR_COUNT = 8, CURSOR_MOST_BYTES = 0x7fffffff };

/* A further row of the host's copy. */
enum { CURSORS_ARE_FRESH = CURSOR_COUNT * CURSOR_ROWS };

/* The *sites* are a table of words. It starts with one for each effect: where its read_site lies,
 * or 0 if only the host can serve it. A site is followed by its targets, and then by its format. */
typedef enum {
  READ_CHARACTER,
  READ_BACK,
  READ_LINE,
  READ_FORMAT,
  READ_TEXT,
  READ_BYTES,
  READ_END,
  READ_POSITION,
  READ_SEEK
} read_kind;

typedef struct {
  unsigned kind;
  unsigned record_rows;
  unsigned text_bytes; /* of the first argument */
  unsigned targets;    /* after the call's value, which is in row 1 of the reply */
} read_site;

#endif
