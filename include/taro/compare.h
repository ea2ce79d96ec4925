/* Checking a simulation against Verilator's model of the same sources. See docs/compare.md. */
#ifndef TARO_COMPARE_H
#define TARO_COMPARE_H

#include "taro/sim.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  uint64_t sample;   /* how many lanes to compare, spread up to the last; 0 for all */
  bool perturb;      /* flip one output bit in one cycle of the last lane, on our side */
  const char *model; /* from taro_compare_save_model; NULL takes the cached one, or builds it */
  /* Each is NULL, or globs with commas between them. */
  const char *signals; /* compare these too, at every time step; "all" is every signal */
  const char *show;    /* draw these beside a difference */
  /* With a harness: NULL, or an extended regular expression for lines of text to leave out. */
  const char *ignore;
} taro_compare_request;

/* Where a lane first differs. Long values are cut to the part that differs. */
typedef struct {
  uint64_t seed;
  uint64_t cycle;   /* from 1 */
  char signal[256]; /* a signal's name, "printed text", "verdict" or "signature" */
  char ours[512], verilator[512];
  bool needs_batch; /* the lane differs only when the other lanes run beside it */
  char time[32];    /* such as "15ns", of a difference among the request's signals; else "" */
  char view[8192];  /* the moments up to it, as lines of text; may be "" */
  /* Lines of "FILE:LINE: construct", for each place in the design at which Verilator is known to
   * depart from taro-sim, and which may so be the cause; may be "". */
  char known[8192];
  /* With a harness, `cycle` is 0 and `time` is in ticks. */
  uint64_t eval;  /* from 1; 0 unless a port or the time differs */
  char test[256]; /* "" without a list of tests */
} taro_difference;

typedef struct {
  const char *backend;
  const char *model_origin; /* "built", "cached" or "saved" */
  uint64_t lanes;           /* that taro-sim ran */
  uint64_t compared;        /* of those, how many Verilator ran too */
  uint64_t lane_cycles;     /* of the compared lanes */
  uint64_t verdicts[3];     /* how many of the compared lanes have each taro_verdict here */
  uint32_t signals;         /* how many of the request's were compared */
  uint32_t absent_signals;  /* and how many Verilator's trace does not have */
  char absent_names[512];
  uint64_t differing;
  taro_difference first; /* of the lowest seed that differs, if any does */
  uint64_t evals;        /* of the compared lanes, with a harness */
} taro_comparison;

/* Runs the design under the options on both sides. A difference is no error. */
bool taro_compare(const taro_design *design, const taro_options *options,
                  const taro_compare_request *request, taro_comparison *comparison,
                  taro_error *error);

/* Writes a model that serves on a machine with neither Verilator nor the sources. One that is
 * `traced` serves requests with `signals`, and only those. */
bool taro_compare_save_model(const taro_design *design, const taro_options *options, bool traced,
                             const char *path, taro_error *error);

#ifdef __cplusplus
}
#endif

#endif
