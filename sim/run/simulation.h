/* A simulation: its settings, the design that was bound to them, and what was compiled from that.
 */
#ifndef TARO_RUN_SIMULATION_H
#define TARO_RUN_SIMULATION_H

#include "sim/regress/regression.h"
#include "sim/run/varied.h"

struct taro_design {
  design *design;
  taro_design_facts facts;
};

typedef struct {
  prepared_design prepared;
  bool has_setup;    /* the set-up that lanes share has run, so the bound design is final */
  uint64_t lanes;    /* of the run that compiles it; 0 for those of the options */
  bool is_on_demand; /* a run compiles it, and not the caller, so a kernel may not be needed */
  run_target target; /* these two are there once it is compiled */
  taro_scheduler *scheduler;
} compiled_design;

struct taro_sim {
  run_settings settings;
  bound_design bound;
  compiled_design compiled;
  varied_design replayed; /* for --fault and --mutant */

  /* See growth.h. */
  taro_sim *first;     /* itself, unless it is a roomier one */
  taro_sim **roomier;  /* stb_ds: those of a first */
  taro_sim *preferred; /* of those, where its runs start; may be NULL */
  design *grown;       /* of a roomier one, which owns it */
  bool cannot_grow;

  const taro_options *watchers; /* only for who watches compiling and warnings, which may change */
  host_stimulus stimulus;
  test *left_out; /* by --test */
  guard guard;    /* of every file that it or its caller reads or writes */
  data_files files;
  struct call_server *host;
  arena arena;
  const taro_port *outputs;
  note_list notes;
  taro_sim_facts facts;
};

/* As taro_sim_create, for a campaign. The design must outlive it. */
taro_sim *simulation_create(const design *d, const bind_variation *variation,
                            const taro_options *options, taro_error *error);

/* Takes the design, even if it fails. */
taro_sim *simulation_create_roomier(taro_sim *first, design *grown, taro_error *error);

/* Its design without any --fault or --mutant. */
static inline const design *simulation_plain(const taro_sim *sim) {
  return sim->replayed.plain ?: sim->bound.design;
}

/* The simulation whose tests the results have: `first`, or one of its roomier ones. */
taro_sim *simulation_of(taro_sim *first, const taro_results *results);

/* Fails if the design calls C code, and has been given none. */
bool simulation_check_code(const taro_sim *sim, taro_error *error);

/* Runs the set-up that lanes share, and finishes the bound design. */
bool simulation_prepare(taro_sim *sim, taro_error *error);

/* `run` and `results` may be NULL. */
regression simulation_regression(taro_sim *sim, const taro_run *run, taro_results *results);

/* A run of lanes on the compiled simulation, without clients or sinks. */
static inline lane_run simulation_lane_run(taro_sim *sim, const lane_source *source) {
  return (lane_run){&sim->compiled.prepared, &sim->compiled.target, source,
                    .scheduler = sim->compiled.scheduler};
}

#endif
