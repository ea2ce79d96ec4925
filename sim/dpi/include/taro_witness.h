/* For `compare`: what a harness's ports have been after each eval. taro-sim's model and Verilator's
 * each keep one in a file that they map, so it is whole however the lane ends. */
#ifndef TARO_DPI_INCLUDE_TARO_WITNESS_H
#define TARO_DPI_INCLUDE_TARO_WITNESS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { TARO_WITNESS_MARKS = 960 };

/* Where it is not said, Verilator's process tells by its status, and our lane by its verdict. */
typedef enum {
  TARO_WITNESS_UNSAID,
  TARO_WITNESS_EXITED,  /* ours only */
  TARO_WITNESS_STOPPED, /* Verilator's only: where it was asked to */
  TARO_WITNESS_FAILED,  /* Verilator's only: in the design */
  TARO_WITNESS_TIMED_OUT,
} taro_witness_ending;

typedef struct {
  /* What the host asks for. The evals from `first_shown` on, counted from 0, are written after this
   * structure while they fit: the time, and then the bytes of each port. */
  uint64_t first_shown, shown_room;
  /* Of Verilator only: it stops before the eval after `last_eval`, or before it returns from that
   * one, or at that rise of the clock. */
  uint64_t last_eval, stops_inside, last_cycle;

  uint64_t begun, evals; /* the second has returned */
  uint64_t hash, shown_bytes;
  uint64_t ending, status; /* a taro_witness_ending; and of an exit */
  uint64_t peak_bytes;
  uint64_t next_mark, mark_count;
  uint32_t marks[TARO_WITNESS_MARKS]; /* the hash, after ever more evals */
} taro_witness;

typedef struct {
  const void *bytes;
  size_t size;
} taro_witnessed_port;

/* After how many evals the mark that follows is made. The first follows 0. */
static inline uint64_t taro_witness_next_mark(uint64_t evals) {
  return evals + evals / 32 + 1;
}

static inline void taro_witness_begin(taro_witness *w) {
  memset(&w->begun, 0, sizeof *w - offsetof(taro_witness, begun));
  w->next_mark = taro_witness_next_mark(0);
}

static inline void taro_witness_add(taro_witness *w, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    w->hash = (w->hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x9e3779b97f4a7c15);
    w->hash ^= w->hash >> 32;
  }
  if (w->evals >= w->first_shown && w->shown_bytes < w->shown_room) {
    size_t room = w->shown_room - w->shown_bytes, part = size < room ? size : room;
    memcpy((char *)(w + 1) + w->shown_bytes, bytes, part);
    w->shown_bytes += part;
  }
}

/* The ports end with one of size 0. */
static inline void taro_witness_eval(taro_witness *w, uint64_t time,
                                     const taro_witnessed_port *ports) {
  taro_witness_add(w, &time, sizeof time);
  for (; ports->size; ports++)
    taro_witness_add(w, ports->bytes, ports->size);
  if (++w->evals == w->next_mark && w->mark_count < TARO_WITNESS_MARKS) {
    w->marks[w->mark_count++] = (uint32_t)w->hash;
    w->next_mark = taro_witness_next_mark(w->evals);
  }
}

#endif
