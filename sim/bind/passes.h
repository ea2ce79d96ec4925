/* The passes of bind.c, and what they share. */
#ifndef TARO_BIND_PASSES_H
#define TARO_BIND_PASSES_H

#include "sim/bind/campaign/variation.h"
#include "sim/bind/data_files.h"
#include "sim/bind/input_uses.h"
#include "sim/bind/settings.h"
#include "sim/netlist/build.h"

typedef struct {
  bound_design *bound; /* starts with only its design and its tests */
  netlist *netlist;    /* the same as bound->netlist */
  const run_settings *settings;
  data_files *files;
  note_list *notes;
  /* What a C testbench does: the inputs that it drives, and whether it gives verdicts. */
  const uint32_t *streamed;
  uint32_t streamed_count;
  bool ends_lanes;
  const code_image *code;          /* the user's, for DPI; may be NULL */
  const bind_variation *variation; /* NULL for a plain run */

  /* The passes' own. */
  drive *drives;
  waveform *clocks;
  const input_use *uses;
  node_id cycle; /* see variation_cycle */
} binder;

/* ---- The passes, in the order in which they run ---- */

bool drives_bind_given(binder *b, taro_error *error);   /* the testbench, --reset and --set */
bool clocks_bind_given(binder *b, taro_error *error);   /* --clock */
bool presets_bind_inputs(binder *b, taro_error *error); /* each test's "set" */
bool clocks_bind_found(binder *b, taro_error *error);   /* the clocks that no option names */
void drives_bind_rest(binder *b);                       /* from a recording, or at random */
bool presets_check_inputs(const binder *b, taro_error *error);
void resets_bind(binder *b);
bool presets_bind_files(binder *b, taro_error *error);
bool conditions_bind(binder *b, taro_error *error);
void power_up_bind(binder *b);
void effects_bind(binder *b);

/* The first of the inputs that are most likely to be clocks, or NO_INDEX. */
uint32_t clocks_guess_main(const binder *b);

/* For a harness, in place of resets_bind: an asynchronous reset behind a gate rises in the first
 * eval, if it is high then. `clock` is an input, or NO_INDEX. */
void resets_bind_gated(binder *b, uint32_t clock);

void conditions_free(bound_design *bound);

/* The VALUE of --set. */
bool drives_parse_set(arena *a, const char *text, const input_port *input, drive *d,
                      taro_error *error);

/* Adds a state that each lane is loaded with. It is named after `purpose`. */
static inline node_id bind_add_state(netlist *n, const char *purpose, uint32_t width) {
  arrput(n->states, ((state){arena_printf(&n->arena, "%s$preset", purpose), width, .loaded = true,
                             .origin = ORIGIN_RUN}));
  return netlist_add_leaf(n, OP_STATE, array_count(n->states) - 1);
}

#endif
