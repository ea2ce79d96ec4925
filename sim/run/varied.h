/* The design of a run with faults or a mutant, and what bind is to add to it. */
#ifndef TARO_RUN_VARIED_H
#define TARO_RUN_VARIED_H

#include "sim/bind/campaign/variation.h"
#include "sim/bind/settings.h"

/* It must stay where it is, once it has been begun. */
typedef struct {
  const design *plain;
  design *varied; /* NULL if the plain one serves */
  site_table sites;
  fault *faults; /* stb_ds: of each strike of a replay */
  bind_variation variation;
} varied_design;

static inline varied_design varied_begin(const design *plain, variation_purpose purpose) {
  return (varied_design){plain, .variation = {purpose, plain->netlist}};
}

static inline const design *varied_chosen(const varied_design *v) {
  return v->varied ?: v->plain;
}

/* Cycles are counted, and random inputs drawn, by the inputs. So this gives them their names in
 * `plain`, and fails if they are others. */
bool varied_keep_inputs(const netlist *plain, netlist *varied, taro_error *error);

bool varied_import(varied_design *v, const design_variation *how, taro_error *error);

/* A strike for each --fault, or without any, one at all the sites that the settings choose. */
bool varied_add_faults(varied_design *v, const run_settings *s, bool flips, taro_error *error);

/* Those of --fault, and the edit of --mutant. */
bool varied_add_replay(varied_design *v, const run_settings *s, taro_error *error);

void varied_end(varied_design *v);

#endif
