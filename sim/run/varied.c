#include "sim/run/varied.h"

#include "sim/frontend/frontend.h"
#include "sim/frontend/yosys/yosys.h"

static design *tap_yosys(const design *plain, taro_error *error) {
  cJSON *root = json_read(plain->opened, error);
  design *d = root ? yosys_import(root, plain->top, true, error) : NULL;
  cJSON_Delete(root);
  if (d)
    d->opened = plain->opened;
  return d;
}

bool varied_keep_inputs(const netlist *plain, netlist *varied, taro_error *error) {
  for (uint32_t i = 0; i < array_count(plain->inputs); i++) {
    const input_port *own = &plain->inputs[i];
    input_port *other = i < array_count(varied->inputs) ? &varied->inputs[i] : NULL;
    if (!other || own->generated != other->generated || own->wave.first != other->wave.first ||
        own->wave.high != other->wave.high || own->wave.low != other->wave.low)
      return error_set(error, TARO_BAD_INPUT,
                       "%s:%u: the clock %s would no longer have a fixed waveform: leave out what "
                       "makes it",
                       own->at.file ?: "design", own->at.line, own->name);
    other->name = own->name;
  }
  return array_count(plain->inputs) == array_count(varied->inputs) ||
         error_set(error, TARO_BAD_INPUT, "the design would get another clock, %s",
                   arrlast(varied->inputs).name);
}

bool varied_import(varied_design *v, const design_variation *how, taro_error *error) {
  v->varied = v->plain->is_from_yosys && how->tapped ? tap_yosys(v->plain, error)
                                                     : frontend_vary(v->plain, how, error);
  if (!v->varied)
    return error_prefix(error, "%s: ",
                        how->tapped ? "cannot import the sources again, which a stuck wire needs, "
                                      "or a stuck variable that is assigned with `=`"
                                    : "cannot mutate the sources");
  if (!v->plain->is_from_yosys && !sites_keep_names(v->plain, v->varied, error))
    return false;
  return varied_keep_inputs(v->plain->netlist, v->varied->netlist, error);
}

static void drop_strikes(varied_design *v) {
  array_each (own, v->variation.strikes)
    arrfree(own->choice.pieces);
  arrfree(v->variation.strikes);
  arrfree(v->faults);
  sites_free(&v->sites);
}

static bool add_fault(varied_design *v, const setting *given, taro_error *error) {
  strike made = {.is_fixed = true};
  fault f;
  bool ok = choice_of_fault(&v->sites, given, &made.choice, &f, error);
  if (ok)
    strike_encode(&made.choice, made.choice.pieces, &f, made.limbs);
  arrput(v->variation.strikes, made);
  arrput(v->faults, f);
  return ok;
}

static bool add_strikes(varied_design *v, const run_settings *s, bool flips, taro_error *error) {
  v->sites = sites_find(varied_chosen(v));
  array_each (given, s->faults)
    if (!add_fault(v, given, error))
      return false;
  if (s->faults)
    return true;
  arrput(v->variation.strikes, (strike){0});
  return choice_by_globs(&v->sites, flips, s->sites, &v->variation.strikes->choice, error);
}

/* The sites of the plain design tell whether taps are needed. But only with taps does a netlist of
 * Yosys's have signals for its unnamed nets. */
bool varied_add_faults(varied_design *v, const run_settings *s, bool flips, taro_error *error) {
  bool ok = add_strikes(v, s, flips, error);
  design_variation how = {0};
  array_each (own, ok ? v->variation.strikes : NULL)
    choice_list_taps(&own->choice, &how.tapped);
  if (v->plain->is_from_yosys && !flips && (!ok || s->sites))
    arrput(how.tapped, "");
  if (!how.tapped)
    return ok;
  ok = v->varied ? error_set(error, TARO_BAD_INPUT, "--mutant cannot go with a stuck wire")
                 : varied_import(v, &how, error);
  arrfree(how.tapped);
  drop_strikes(v);
  return ok && add_strikes(v, s, flips, error);
}

bool varied_add_replay(varied_design *v, const run_settings *s, taro_error *error) {
  if (s->mutant &&
      !varied_import(v, &(design_variation){.mutant = (uint32_t)s->mutant->count}, error))
    return setting_blame(s->mutant, error);
  return !s->faults || varied_add_faults(v, s, false, error);
}

void varied_end(varied_design *v) {
  drop_strikes(v);
  for (monitor_kind kind = 0; kind < MONITOR_COUNT; kind++) {
    arrfree(v->variation.monitors[kind].names);
    arrfree(v->variation.monitors[kind].trace);
  }
  arrfree(v->variation.alarms);
  arrfree(v->variation.alarm_values);
  design_destroy(v->varied);
}
