/* The user's C code, of which each lane has an instance: in a library whose globals are swapped, or
 * in a process of its own. */
#ifndef TARO_HOST_CODE_CODE_H
#define TARO_HOST_CODE_CODE_H

#include <stdatomic.h>

#include "sim/dpi/runtime/abi.h"
#include "sim/host/serving.h"

typedef struct code_host code_host;

typedef struct {
  host_state base;
  code_host *owner;
  void *instance;    /* the way's own; NULL once it has been released */
  host_call *call;   /* under way */
  uint32_t function; /* the import that was called last; NO_INDEX outside any */
  struct called_export {
    uint32_t caller; /* the import */
    uint32_t rows;   /* of its outputs */
  } * exports;       /* stb_ds: those that are running */
  /* Where lanes share a set-up that has made all their calls, its destructors have already run, and
   * each lane prints this as it ends. */
  char *last_words;
  char *options; /* stb_ds: its latest TOPIC_OPTIONS */
  char **traces; /* stb_ds, each from malloc: the names of the trace files that it has opened */
  bool is_shared;
  bool is_in_eval; /* its harness waits for the design */
  char *text;      /* from malloc: the latest that a service has given */
} code_lane;

/* Each runs the code until it returns, calls an export, or ends. They set the call's error. */
typedef struct {
  void (*start)(code_lane *lane);
  void (*call)(code_lane *lane, const code_call *call);
  void (*answer)(code_lane *lane, const uint32_t *limbs,
                 uint32_t rows); /* to the innermost export */
  void (*finish)(code_lane *lane);
  void (*release)(code_lane *lane); /* runs none of the user's code */
  void (*close)(code_host *host);
  typeof(((call_server *)0)->take_imports) take_imports;
} code_way;

/* An effect that calls the code. */
typedef struct {
  code_call call;      /* without its limbs, and its `rows` are without the tick */
  bool never_waits;    /* it is an import that cannot call an export */
  bool is_bare;        /* one that need not know its scope, time or place either */
  bool is_eval;        /* it ends a harness's eval */
  uint32_t reply_rows; /* 0 unless the lane waits for them */
} code_site;

struct code_host {
  const code_way *way;
  const code_image *image;
  const design *design;
  code_site *sites;    /* from malloc: for each effect */
  uint64_t most_lanes; /* at once; 0 for any number */
  bool lacks_files;    /* as in call_server */
  uint32_t eval;       /* the import of a harness, or NO_INDEX */
  unsigned time_limit;
  /* From malloc: the options of the first harness that ended. Any lane may set these, seq_cst. */
  _Atomic(char *) options;
  atomic_bool options_differ;
};

/* NULL if the design's calls are malformed. */
code_host *code_open(const bound_design *bound, taro_error *error);
void code_close(code_host *host);

static inline code_call code_call_at(const code_host *host, uint32_t effect_index,
                                     const uint32_t *limbs) {
  code_call call = host->sites[effect_index].call;
  call.limbs = limbs;
  call.tick = host->image->uses_time ? window_number(limbs + call.rows) : 0;
  return call;
}

/* `code` is a transcript's, and may be NULL. */
static inline bool code_has_traced(const host_state *code) {
  return code && ((const code_lane *)code)->traces;
}

/* For call_server. */
void code_end_lane(host_call *call);
void code_share(host_call *call);
void *code_importer(host_state *code);
const char *code_harness_options(const call_server *server);

/* library.c and process.c. Each gives the start of a structure from malloc, or NULL. */
code_host *library_open(const code_image *code, unsigned time_limit, taro_error *error);
code_host *process_open(void);

/* ---- services.c: those of abi.h ---- */

void services_print(code_lane *lane, const char *text, size_t size);
int services_read_input(code_lane *lane);
const char *services_find_path(code_lane *lane, const char *name, path_use use, int *failure);
int services_run_command(code_lane *lane, const char *command);
const char *services_plusarg(code_lane *lane, uint32_t index);
uint32_t *services_message(code_lane *lane, uint32_t rows); /* NULL fails the lane */
void services_export(code_lane *lane, uint32_t function, uint32_t rows);
bool services_tell(code_lane *lane, harness_topic topic, const char *text);
void services_end(code_lane *lane, int status, const char *message);
void services_crash(code_lane *lane, int signal); /* SIGXCPU for the time limit */

/* Whether the code must stop where it is, after one of those. */
static inline bool services_stop(const code_lane *lane) {
  return lane->call->is_declined || lane->call->has_error;
}

#endif
