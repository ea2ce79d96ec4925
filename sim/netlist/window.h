/* A window: the buffers through which a batch of lanes runs some cycles.
 *
 * Every buffer is an array of rows, and a row holds one 32-bit word for each lane of the batch:
 * buffer[row * lanes + lane]. */
#ifndef TARO_NETLIST_WINDOW_H
#define TARO_NETLIST_WINDOW_H

#include "sim/netlist/binding.h"

/* The rows of a report. */
enum {
  REPORT_ENDED,   /* 1 once the lane has ended or reached its limit, or if it was never loaded */
  REPORT_DONE,    /* how many of this window's cycles the lane has run */
  REPORT_RECORDS, /* how many rows of records this evaluation wrote for it */
  REPORT_CYCLES,  /* two rows, low then high: its cycles since time zero */
  REPORT_SIGNATURE = REPORT_CYCLES + 2, /* two rows: see mix_signature */
  REPORT_OUTPUTS = REPORT_SIGNATURE + 2 /* the limbs of each output's last value, in order */
  /* Then come the limbs of the last value of binding.stop, the rows of binding.cover, and the
   * limbs of binding.watched. */
};

/* A record is a tag and its data, in consecutive rows of one lane. A tag below these is an index
 * into netlist.effects, and its data are the limbs of each argument. */
#define RECORD_PROBES 0xfffffff0U /* the tick in two rows, then the limbs of each probe */
enum { RECORD_PROBES_HEAD = 3 };  /* the rows before the probes */
/* The lane ends, since one time step has applied settle_limit regions and another is due. The
 * data have a bit for each state, set if that region would change it other than at an edge: see
 * edges.h. */
#define RECORD_UNSETTLED 0xfffffff1U
/* The lane ends, since it has no further time step. There are no data. */
#define RECORD_IDLE 0xfffffff2U

/* A cycle has ended, and the lane goes on. The host may end it here instead, with the data as its
 * report: the tick in two rows, then the rows from REPORT_CYCLES to the last output. */
#define RECORD_MARK 0xfffffff3U

/* The lane ends, since its outputs were not those of its recording. The data are the tick in two
 * rows, the limbs of each output, and then as many with a bit set where they were wrong. */
#define RECORD_MISMATCH 0xfffffff4U

/* Under binding.recorded, a window counts recorded points as its cycles. The stimulus of each goes
 * on with two rows for the tick of the next, or all ones. Under binding.checked the limbs of each
 * output follow, and then as many with a bit set where those are known. */
typedef struct {
  uint32_t cycles; /* how many to run */
  /* A lane pauses when its records might not fit. To go on, read them, and evaluate the same
   * window again with `resume` set, until each lane has ended or run all the cycles. */
  bool resume;
  uint32_t *stimulus; /* in: for each cycle, the limbs of each DRIVE_STREAM input, in order; bits
                         above an input's width are ignored */
  uint32_t *trace;    /* out: for each cycle that the lane ran, the limbs of each output */
  uint32_t *report;   /* out */
  uint32_t *records;  /* out */
  /* How many rows of those a compiled back end may fill, if fewer than its batch allows; else 0. */
  uint32_t record_rows;
  /* A lane also pauses after an EFFECT_REQUEST. When it is next evaluated, the first words of its
   * memory of replies take so many rows from here, which must be at least one. */
  uint32_t reply_rows;
  uint32_t *replies;
  uint32_t *cursors; /* in and out: see cursors.h. May be NULL */
} window;

/* A tick or a count, from its two rows of a record. */
static inline uint64_t window_number(const uint32_t *rows) {
  return (uint64_t)rows[1] << 32 | rows[0];
}

/* Rows for one cycle. */
uint32_t window_stimulus_rows(const netlist *n, const binding *b);
uint32_t window_input_rows(const netlist *n,
                           const binding *b); /* of the stimulus, those for inputs */
uint32_t window_output_rows(const netlist *n);

/* The most rows of a reply; 0 if no lane ever waits for one. */
uint32_t window_reply_rows(const netlist *n);

/* Where a report has the stop, the coverage and the watched values, and where it ends. */
uint32_t window_stop_row(const netlist *n);
uint32_t window_cover_row(const netlist *n, const binding *b);
uint32_t window_watched_row(const netlist *n, const binding *b);
uint32_t window_report_rows(const netlist *n, const binding *b);

/* The rows of a record with this tag, the tag's own included. */
uint32_t window_record_rows(const netlist *n, const binding *b, uint32_t tag);

#endif
