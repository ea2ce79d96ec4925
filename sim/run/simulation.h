/* A simulation: a design, bound to options and then compiled. */
#ifndef TARO_RUN_SIMULATION_H
#define TARO_RUN_SIMULATION_H

#include <pthread.h>

#include "sim/backend/backend.h"
#include "sim/bind/adapt.h"
#include "sim/bind/hang.h"
#include "sim/bind/memory_uses.h"
#include "sim/netlist/cover.h"
#include "sim/netlist/file/design.h"
#include "sim/options/options.h"
#include "sim/regress/test_list.h"
#include "sim/stimulus/testbench.h"
#include "taro/taskgraph.h"

struct taro_design {
  design *design;
  taro_design_facts facts;
};

/* A binding, and the back end that was opened for it. */
typedef struct {
  binding binding;
  backend *backend;
  bool on_device; /* it computes beside the workers, and not on them */
} target;

/* The data files that have been read. Tasks share it, and hold the lock for each field. */
typedef struct {
  pthread_mutex_t lock;
  arena arena;
  struct loaded_file *by_path; /* an stb_ds string map */
  design_file *used;
  const char **notes;    /* those that the simulation has not yet taken */
  const char **warnings; /* all that were ever among the notes */
  uint64_t noted_tests;
  report_file *reads;         /* stb_ds: what lanes have read for themselves */
  struct logged_read *logged; /* an stb_ds set of the same */
} data_files;

/* See hangs.h. */
typedef struct {
  bool can_finish; /* the design calls $finish, outside its final blocks */
  limit_rule rule;
  uint32_t *states;     /* stb_ds: those that say where processes wait */
  uint32_t limbs;       /* of them all */
  pthread_mutex_t lock; /* guards the rest */
  struct hang_message *messages;
  arena arena;
} hang_watch;

typedef enum { INIT_ZERO, INIT_ONES, INIT_RANDOM } init_kind;

struct taro_sim {
  arena arena;
  const design *design;
  const taro_options *options;
  adapted_netlist adapted;
  const netlist *netlist; /* the adapted one, which back ends get */
  testbench testbench;
  bool can_stop_lanes; /* the testbench has a `check` */
  void (*observe)(const taro_window *window);
  void *observer;
  test *tests;              /* at least one */
  test *left_out;           /* by --test */
  struct pattern *patterns; /* of their conditions: an stb_ds string map */
  init_kind init;
  update *trackers; /* see power_up.c */
  cover_plan cover; /* if the binding has one */
  const taro_port *outputs;
  uint64_t lanes_to_run; /* by the run that compiles it; 0 for all */
  target main;
  const char *clock_name;
  const char **option_words;
  guard guard; /* of every file that it or its caller reads or writes */
  data_files files;
  hang_watch hangs;
  bool *process_writes;             /* for each memory: see time_zero.h */
  memory_use *memory_uses;          /* once it is prepared */
  struct recording_log *recordings; /* NULL if the tests have none */
  struct exposure *exposures;       /* a list, in the arena: see sim/batch */
  bool prepared;
  taro_scheduler *scheduler; /* once it is compiled */
  const char **notes;        /* ends with NULL */
  taro_sim_facts facts;
};

void simulation_note(taro_sim *sim, const char *format, ...) __attribute__((format(printf, 2, 3)));

bool simulation_has_effect(const taro_sim *sim, effect_kind kind);

/* Whether a lane may end before its limit, with no testbench or condition to stop it. */
bool simulation_can_end(const taro_sim *sim);

/* Runs the set-up that lanes share, which settles the netlist and the bindings. */
bool simulation_prepare(taro_sim *sim, taro_error *error);

#endif
