/* The simulator as a library. It never prints or exits, except that it says so and aborts if one
 * of its small allocations fails.
 *
 *     taro_design *design = taro_design_open(&(taro_sources){.arguments = &path, .count = 1}, &e);
 *     taro_options *options = taro_options_create(design, &e);
 *     taro_options_set(options, "cycles", "20000", &e);
 *     taro_sim *sim = taro_sim_create(design, options, &e);
 *     taro_results *results = taro_sim_run(sim, &(taro_run){.lanes = 4096}, &e);
 *
 * Each object must outlive those made from it, and owns the strings that it returns. Every
 * destroy function takes NULL. A simulation, with its batches, serves one thread at a time.
 * Different simulations are independent, and may share a design and options. */
#ifndef TARO_SIM_H
#define TARO_SIM_H

#include <stdio.h>

#include "taro/error.h"
#include "taro/testbench.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct taro_design taro_design;
typedef struct taro_options taro_options;
typedef struct taro_sim taro_sim;
typedef struct taro_results taro_results;

const char *taro_version(void);

/* For a process that is about to end while other threads are in the library, as after a signal.
 * Sends SIGTERM to all of its descendants, and removes the library's temporary folders. Any call
 * into the library may then wait for ever. It is not safe in a signal handler. */
void taro_abandon(void);

/* Reads a whole number as the options do: 1000000, 1_000_000, 1e6 or 0xf4240. */
bool taro_parse_count(const char *text, uint64_t *count);

/* Finds what a misspelt word means: start with only the word, and offer each name in turn. */
typedef struct {
  const char *word;
  const char *best; /* NULL while no name is near it, or ends in a part after a dot that is */
  size_t edits;
} taro_guess;

void taro_guess_offer(taro_guess *guess, const char *name);

/* Print what a design or a user chose. The first writes control characters as \xNN, so that the
 * text says nothing to a terminal. The second writes one word as a shell must be given it. */
void taro_print_text(FILE *stream, const char *text, size_t size);
void taro_print_word(FILE *stream, const char *word);

/* ---- Designs ---- */

typedef struct {
  /* One design.json, design.json.gz or .tree.json; or Verilog sources and Verilator's options. */
  const char *const *arguments;
  size_t count;
  const char *top;   /* may be NULL */
  const char *cover; /* the kinds of coverage points to put in, such as "line,toggle"; or NULL */
  bool any_version;  /* try a Verilator of another release */
  FILE *notes;       /* gets Verilator's warnings; may be NULL */
  /* The values of --room, such as "queue=100000", up to a NULL. It may be NULL. */
  const char *const *rooms;
} taro_sources;

/* How many command-line words, from `word` on, make up one of Verilator's source options: 2 for
 * "-f", 1 for "-DX=1" or "+incdir+a", and 0 for any other word. */
int taro_source_option_words(const char *word);

/* Whether the word ends as a file for Verilator does: .v, .sv, .vlt, .cpp and so on. */
bool taro_is_source_name(const char *word);

/* Sources are imported, and the outcome is cached. */
taro_design *taro_design_open(const taro_sources *sources, taro_error *error);
void taro_design_destroy(taro_design *handle);

/* Writes a design.json that keeps `defaults`, having checked that they fit the design. */
bool taro_design_write(taro_design *handle, const taro_options *defaults, const char *path,
                       taro_error *error);

typedef struct {
  const char *top;
  const taro_port *inputs, *outputs;
  double seconds;        /* that opening it took */
  const char *host_code; /* the library that taro_design_write has put beside it, or NULL */
  bool has_harness;      /* a C++ main() drives it */
} taro_design_facts;

const taro_design_facts *taro_design_describe(const taro_design *handle);

/* ---- Options: those of the command line, by their names without the dashes ---- */

typedef enum {
  TARO_OPTIONS_STIMULUS = 1,    /* lanes, cycles, and how inputs are driven */
  TARO_OPTIONS_ENGINE = 2,      /* where and how it runs; these never change a result */
  TARO_OPTIONS_TESTBENCH = 4,   /* a testbench in C */
  TARO_OPTIONS_OUTPUT = 8,      /* files that a run writes */
  TARO_OPTIONS_TESTS = 16,      /* lists of tests, and programs */
  TARO_OPTIONS_REGRESSION = 32, /* which lanes of a run to take, and when to give up */
  TARO_OPTIONS_VARIATION = 64,  /* a fault or a mutant for every lane */
  TARO_OPTIONS_FAULTS = 128,    /* these three are for campaigns alone: see taro/campaign.h */
  TARO_OPTIONS_MUTANTS = 256,
  TARO_OPTIONS_CAMPAIGN = 512, /* of either kind */
} taro_option_group;

typedef struct {
  const char *name;
  const char *argument; /* such as "N"; NULL if it takes none */
  const char *help;
  taro_option_group group;
} taro_option;

/* The options in turn, and NULL past the last. */
const taro_option *taro_option_at(size_t index);

/* Starts from the defaults that the design keeps, if it is not NULL. */
taro_options *taro_options_create(const taro_design *from, taro_error *error);
void taro_options_destroy(taro_options *options);

/* A later value takes the place of an earlier one, or of an earlier one for the same input. The
 * first "clock" takes the place of all the design's default clocks. */
bool taro_options_set(taro_options *options, const char *name, const char *value,
                      taro_error *error);

/* The last value given for an option, or NULL. */
const char *taro_options_get(const taro_options *options, const char *name);

typedef enum { TARO_FILE_READ, TARO_FILE_WRITTEN } taro_file_use;

/* No output of a simulation may be one of its inputs, or another output, by any path. This adds a
 * file that the caller itself reads or writes to that check. `role` stands before the path in the
 * error, as in "--dot". A NULL path is ignored. */
void taro_options_declare_file(taro_options *options, taro_file_use use, const char *role,
                               const char *path);

/* A large kernel is compiled in pieces. `progress` is told as each is done, on any thread but on
 * one at a time. */
void taro_options_watch_compiling(taro_options *options,
                                  void (*progress)(void *context, unsigned done, unsigned count,
                                                   double seconds),
                                  void *context);

/* The warning that a GPU does not work goes to this stream, before the slower run on the CPU
 * starts. With NULL, the default, it is among the simulation's notes instead. */
void taro_options_watch_warnings(taro_options *options, FILE *stream);

/* ---- Simulations ---- */

/* Binds the options, as they stand now, to the design. Nothing is compiled yet. */
taro_sim *taro_sim_create(const taro_design *from, const taro_options *options, taro_error *error);
void taro_sim_destroy(taro_sim *sim);

/* Shows every output in every cycle to `observe`, in the way of a testbench's `check`, with no
 * inputs and with all of the design's outputs in order. It may change the values, but
 * has no `fail` or `pass`. Call this before compiling. */
void taro_sim_observe(taro_sim *sim, void (*observe)(const taro_window *window), void *context);

/* Runs the set-up that lanes share, chooses a back end, and compiles. The first run does this if
 * the caller has not, and no later run compiles again. Left to itself, a short run of few lanes is
 * interpreted instead. */
bool taro_sim_compile(taro_sim *sim, taro_error *error);

typedef struct {
  uint64_t lanes, seed;
  uint64_t cycles; /* 0 for no limit */
  unsigned threads;
  const char *const *notes; /* on clocks, random inputs and data files; ends with NULL */
  bool streams;             /* a testbench in C or a recording takes part */
  /* The rest is known once it is compiled. */
  const char *backend;     /* "gpu", "cpu" or "interp" */
  const char *description; /* the GPU's name, or the CPU's vector instructions */
  const char *reason;      /* why that back end */
  const char *form;        /* of the kernel: "word" or "sliced"; NULL on "interp" */
  const char *form_reason;
  unsigned tile_lanes; /* that are computed together */
  bool cached;
  double compile_seconds; /* without start_seconds */
  double start_seconds;   /* that the GPU's driver took to start */
  size_t lane_bytes;
  bool quiet; /* a plusarg is +verilator+quiet; known from the start */
} taro_sim_facts;

const taro_sim_facts *taro_sim_describe(const taro_sim *sim);

/* Any of these may be NULL. */
typedef struct {
  FILE *summary;  /* size, depth, state, and memory for each lane */
  FILE *schedule; /* the loop nest */
  FILE *dot;      /* the partitions, for Graphviz */
  FILE *source;   /* the kernel: CUDA C++ for the GPU, or C for the CPU */
} taro_inspection;

/* Describes the kernel that it would compile. This needs no GPU and no compiler. */
bool taro_sim_inspect(taro_sim *sim, bool for_gpu, const taro_inspection *streams,
                      taro_error *error);

/* ---- Runs ---- */

typedef struct {
  uint64_t lanes, ended, failed;
  double seconds;
  double seconds_left; /* negative while it cannot be estimated */
} taro_progress;

/* What is zero here comes from the options. A list of tests has its own lanes and seeds. */
typedef struct {
  uint64_t lanes;
  const uint64_t *seeds; /* one for each of `lanes`; else they count up from the option "seed" */
  uint64_t cycles;
  bool keep_text; /* keep what every lane prints, for taro_lane.text */
  bool dumps;     /* write the waves that the design asks for with $dumpvars */
  /* Lets memory stay the same for any number of lanes: taro_results_lane then need only serve
   * lane 0. */
  bool summary_only;
  /* Takes the first lane's text as it is printed, on any thread. */
  void (*print)(void *context, const char *text, size_t size);
  /* Called ten times a second, on another thread. */
  void (*progress)(void *context, const taro_progress *progress);
  void *context;
  bool journal; /* record verdicts in a file as they come, so that "resume" can go on from them */
  /* Where a handler puts the number of a signal. The run then ends soon, and writes its reports. */
  const volatile int *signal;
  /* A lane that outgrows the option "page-limit" is left unended, and the others go on. That is an
   * error once the reports are written, unless this asks for taro_summary.overflow instead. */
  bool allows_overflow;
  /* The program's name, and the words that name the design to it, up to a NULL. With these, the
   * reports say how to replay a lane. */
  const char *program;
  const char *const *design_words;
} taro_run;

/* Runs every lane to its end, unless it is cut, and writes the files that the options name. Lanes
 * that fail are no error. `run` may be NULL. One simulation does one run at a time.
 *
 * A lane that outgrows the room of a string, a queue or a fork runs again from its start, in the
 * design imported again with more, and a testbench or an observer then sees it again. During that
 * import the process works in the folder of the first. taro_sources.rooms avoids all this. */
taro_results *taro_sim_run(taro_sim *sim, const taro_run *run, taro_error *error);
void taro_results_destroy(taro_results *results);

typedef enum { TARO_LIMIT, TARO_PASS, TARO_FAIL } taro_verdict;

/* "limit", "pass" or "fail". */
const char *taro_verdict_name(taro_verdict verdict);

typedef struct {
  const char *test;
  uint64_t seed;
  bool ended; /* if not, the run was cut, and the rest is not known */
  /* It counts as failed because it never ended: it reached its limit, or nothing was left to
   * happen. Either way, its signature takes the verdict as TARO_LIMIT. */
  bool hung;
  taro_verdict verdict;
  const char *message; /* NULL unless it counts as failed, as one with TARO_LIMIT may */
  const char *tail;    /* the end of what such a lane printed, or NULL */
  uint64_t cycles;
  uint64_t signature;
  const uint32_t *outputs; /* the 32-bit limbs of each output's last value, in order */
  const char *text;        /* "" without keep_text */
  size_t text_size;
} taro_lane;

/* `index` is below the summary's `lanes`. */
taro_lane taro_results_lane(const taro_results *results, uint64_t index);

typedef enum {
  TARO_PHASE_SETUP,
  TARO_PHASE_STIMULUS,
  TARO_PHASE_TRANSFER,
  TARO_PHASE_KERNEL,
  TARO_PHASE_CHECKING,
  TARO_PHASE_OUTPUT,
  TARO_PHASE_COUNT
} taro_phase;

const char *taro_phase_name(taro_phase phase);

/* Lanes that failed in the same way. */
typedef struct {
  uint64_t count;
  uint64_t index;     /* of the one that failed in the earliest cycle */
  taro_lane earliest; /* that lane, without its outputs and text */
  const char *waves;  /* see taro_sim_plan_replays; may be NULL */
} taro_cause;

enum { TARO_SEEDS_NAMED = 20 };

typedef struct {
  uint64_t count;
  uint64_t lowest[TARO_SEEDS_NAMED]; /* in rising order, as many as there are and as fit */
} taro_seeds;

/* The lanes of one test that have ended. */
typedef struct {
  const char *name;
  uint64_t verdicts[3], failed; /* as in taro_summary */
  taro_seeds hung;
  bool one_signature; /* there are several, and all have the same */
} taro_test_summary;

enum { TARO_COVER_KINDS = 5 };

/* "line", "branch", "user", "toggle" or "covergroup", whose points are the bins that
 * count towards coverage. */
const char *taro_cover_kind_name(int kind);

typedef struct {
  uint64_t points, hit;
} taro_coverage;

typedef struct {
  uint64_t lanes;
  uint64_t verdicts[3];     /* how many lanes have each taro_verdict */
  uint64_t failed;          /* those that count as failed, and so have a message */
  const taro_cause *causes; /* of those, the most frequent first */
  size_t cause_count;
  uint64_t resumed; /* lanes that an earlier run had ended */
  const char *cut;  /* why some lanes have not ended, or NULL */
  bool can_resume;
  taro_coverage coverage[TARO_COVER_KINDS];
  uint64_t cover_set;                     /* how many lanes the option "cover-set" has listed */
  uint64_t lane_cycles;                   /* without those of resumed lanes */
  double prepare_seconds;                 /* choosing the batches' shape, and allocating them */
  double simulate_seconds;                /* from loading the first lane to the last verdict */
  double wave_seconds;                    /* how much longer the waves took */
  double phase_seconds[TARO_PHASE_COUNT]; /* summed over batches, which overlap */
  taro_phase bound;                       /* the phase that limited the run */
  uint32_t batch;                         /* lanes in a batch */
  uint32_t batches;                       /* in flight at once */
  uint32_t window;                        /* the most cycles that a window had */
  uint32_t ring;                          /* windows in a batch's ring */
  const taro_test_summary *tests;
  size_t test_count;
  /* Set if "only" or "rerun-failed" names incomplete results, and says so. The reports are then
   * incomplete too. */
  const char *gaps;
  const char *overflow; /* see taro_run.allows_overflow: names the lane and the memory; or NULL */
  /* If one thing took more than half of the run, such as text or a testbench's delays: its file and
   * line, and the remedy. Otherwise NULL. */
  const char *advice;
  /* A table of each domain's share of the kernel's time. NULL if the design has only one. */
  const char *profile;
  double replay_seconds; /* that the option "keep" took to write the files of failed lanes */
} taro_summary;

const taro_summary *taro_results_summary(const taro_results *results);

/* Signals drawn as lines of text: those of the option "show", and those around each mismatch with a
 * recording. */
const char *taro_results_views(const taro_results *results);

/* The first names a file of waves for each of the most frequent causes. The second replays their
 * earliest lanes, and writes the last cycles there. */
void taro_sim_plan_replays(taro_sim *sim, taro_results *results);
bool taro_sim_replay_failures(taro_sim *sim, taro_results *results, taro_error *error);

/* After a run with the option "fault" or "mutant", and with waves: runs its lanes again without
 * those two, for waves named like w.reference.vcd. Otherwise it does nothing. `signal` is as in
 * taro_run, and may be NULL. */
bool taro_sim_write_reference_waves(taro_sim *sim, const volatile int *signal, taro_error *error);

/* The options that run this lane alone, as command-line words. The list ends with NULL. */
const char *const *taro_sim_replay_words(taro_sim *sim, const taro_lane *lane);

/* ---- Batches: lanes that the caller steers ----
 *
 * A batch stands between two cycles, and there its lanes can be read and changed. Values are 32-bit
 * limbs, least significant first, in arrays of the shape [lane][limb], or [lane][word][limb] for a
 * memory. `count` is the array's length in limbs. Where values are given, it may also be that of
 * one lane's, which all lanes then take. A call that is refused changes nothing. A lane that
 * outgrows a room fails, and its message says what to give taro_sources.rooms. */

typedef struct taro_batch taro_batch;
typedef struct taro_snapshot taro_snapshot;

typedef enum { TARO_GET, TARO_GET_AND_SET } taro_access;

typedef struct {
  uint32_t width, limbs; /* of a signal, or of a memory's word */
  uint64_t depth;        /* of a memory; 0 for a signal */
} taro_extent;

/* Keeps an input, a signal or a memory within the reach of batches, under this name: its path, with
 * or without the top module. The compiler removes whatever the outputs do not need, so call this
 * before it compiles. Outputs can always be got. `extent` may be NULL. */
bool taro_sim_expose(taro_sim *sim, const char *name, taro_access access, taro_extent *extent,
                     taro_error *error);

/* What is zero here comes from the options. */
typedef struct {
  uint64_t lanes;
  const uint64_t *seeds; /* one for each of `lanes`; else they count up from the option "seed" */
  bool keep_text;        /* keep what every lane prints, for taro_lane.text */
} taro_batch_request;

/* Compiles if need be, and sets the lanes up at time zero. `request` may be NULL. */
taro_batch *taro_batch_create(taro_sim *sim, const taro_batch_request *request, taro_error *error);
void taro_batch_destroy(taro_batch *handle);

/* Runs each lane for that many cycles, or until it ends. If this fails, the lanes are left midway,
 * and the batch takes no other call until it is restored. */
bool taro_batch_run(taro_batch *handle, uint64_t cycles, taro_error *error);

uint64_t taro_batch_lanes(const taro_batch *handle);

/* How many lanes have not ended. */
uint64_t taro_batch_running(const taro_batch *handle);

/* `index` is below taro_batch_lanes. A lane that has not ended has its cycles, outputs and text so
 * far, and the signature that it would have if its limit were now. The pointers last until the
 * batch is next run, forked or restored. */
taro_lane taro_batch_lane(taro_batch *handle, uint64_t index);

/* A register that can be set gives its present value. Any other signal gives the value that it had
 * as the lane's last cycle ended, and so has none before the first. */
bool taro_batch_get(taro_batch *handle, const char *name, uint32_t *values, size_t count,
                    taro_error *error);

/* A register takes the value at once. An input has it from the next cycle on, until it is released
 * to be driven as the options say. */
bool taro_batch_set(taro_batch *handle, const char *name, const uint32_t *values, size_t count,
                    taro_error *error);
bool taro_batch_release(taro_batch *handle, const char *input, taro_error *error);

/* Consecutive words of a memory. Address 0 is its lowest index. */
bool taro_batch_read(taro_batch *handle, const char *name, uint64_t address, uint64_t words,
                     uint32_t *values, size_t count, taro_error *error);
bool taro_batch_write(taro_batch *handle, const char *name, uint64_t address, uint64_t words,
                      const uint32_t *values, size_t count, taro_error *error);

/* Makes the lanes that `to` lists, or all if it is NULL, copies of the lane `from` of `source`.
 * That is this batch or another of the same simulation. Each lane keeps its own seed, and so its
 * random inputs and draws. */
bool taro_batch_fork(taro_batch *handle, const taro_batch *source, uint64_t from,
                     const uint64_t *to, size_t count, taro_error *error);

/* All that the lanes are, in the host's memory. It restores the same batch any number of times. */
taro_snapshot *taro_batch_snapshot(taro_batch *handle, taro_error *error);
bool taro_batch_restore(taro_batch *handle, const taro_snapshot *snapshot, taro_error *error);
void taro_snapshot_destroy(taro_snapshot *snapshot);

#ifdef __cplusplus
}
#endif

#endif
