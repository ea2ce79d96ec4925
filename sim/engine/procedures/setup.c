#include "sim/engine/procedures/setup.h"

#include <stdlib.h>

#include "sim/bind/power_up.h"
#include "sim/bind/resets.h"

/* Lanes are loaded once they reach one of these, which bounds the memory. */
enum { MOST_STARTS = 4096, MOST_START_LIMBS = 1 << 20, MOST_WHOLE_IMAGES = 256 };

/* What follows the design's own statements. */
static bool settle_start(call *c, procedure *p, bool has_programs, taro_error *error) {
  const bound_design *bound = c->bench->prepared->bound;
  transcript *t = c->transcript;
  image *im = p->image;
  if ((!has_programs && !loading_add_programs(&c->loading, im, error)) ||
      !loading_check_missing(&c->loading, error))
    return false;
  bool has_ended = t->verdict != TARO_LIMIT || t->has_passed;
  array_each (set, c->lane->test->presets)
    memcpy(image_state(im, set->state), set->limbs,
           limb_count(bound->netlist->states[set->state].width) * sizeof *set->limbs);
  resets_apply(bound, bound_drives(bound, c->lane->test), c->host.inputs, im,
               p->outcome.read_inputs, &c->bench->values);
  const char *fault =
      loading_find_fault(&c->loading, im, has_ended, c->lane->seed, c->host.inputs, &t->unread);
  t->awaited = loading_awaited(&c->loading);
  if (fault)
    transcript_fail(t, fault, strlen(fault));
  *image_state(im, bound->halt_state) = has_ended || fault;
  return true;
}

static void begin(call *c, setup_result *result, procedure *p, image *im) {
  c->transcript->rules = &c->lane->test->rules;
  call_begin(c, &c->bench->arena);
  c->loading.is_thorough = result->is_thorough;
  *p = (procedure){image_netlist(im)->setup, im, &c->host, .outcome = result->outcome};
}

static bool end(call *c, setup_result *result, const procedure *p, bool ok, taro_error *error) {
  result->outcome = p->outcome;
  result->is_thorough = c->loading.has_lost;
  result->work += setup_work(p, &c->loading);
  return call_end(c, ok, error);
}

static bool run_whole(call *c, setup_result *result, taro_error *error) {
  const bound_design *bound = c->bench->prepared->bound;
  procedure p;
  begin(c, result, &p, image_create(bound->netlist));
  power_up_fill(bound, c->lane->seed, p.image);
  parameter_store(c->lane->parameter, p.image);
  bool ok = procedure_run(c->bench->machine, &p, 0, UINT32_MAX, error) &&
            settle_start(c, &p, false, error);
  result->whole = ok ? p.image : NULL;
  if (!ok)
    image_destroy(p.image);
  return end(c, result, &p, ok, error);
}

bool setup_play(call *c, const setup_script *from, setup_result *result, taro_error *error) {
  const bound_design *bound = c->bench->prepared->bound;
  digest files_read = c->files_read ? *c->files_read : (digest){0};
  procedure p;
  begin(c, result, &p, call_overlay(c->bench, 0));
  loading_continue(&c->loading, &from->loading);
  c->shared_calls = from->transcript.host;
  const uint32_t *covered = from->transcript.covered;
  if (covered) {
    size_t bytes = bound->cover.rows * sizeof *covered;
    c->transcript->covered = memcpy(memory_checked(malloc(bytes)), covered, bytes);
  }
  script_start(&from->script, p.image, c->lane->seed);
  if (bound->init == INIT_RANDOM)
    power_up_fill_states(bound, c->lane->seed, p.image, &c->bench->values);
  parameter_store(c->lane->parameter, p.image);
  bool ok = script_play(&from->script, c->bench->machine, &p, error);
  result->work = arrlenu(from->script.lines);
  /* Its calls must not be made twice, so a lane that has failed keeps the work of later statements.
   */
  bool cannot_repeat =
      (c->transcript->commands || c->transcript->code) && !transcript_goes_on(c->transcript);
  if (cannot_repeat)
    image_rebase(p.image, script_base(&from->script));
  if (!ok || !p.outcome.failed || cannot_repeat)
    return end(c, result, &p, ok && settle_start(c, &p, from->script.loads_programs, error), error);
  result->outcome = p.outcome; /* what made it fail counts as read */
  result->outcome.failed = false;
  call_end(c, true, error);
  if (!lane_files_take_back(&c->transcript->files, error))
    return false;
  transcript_free(c->transcript);
  if (c->files_read)
    *c->files_read = files_read;
  return run_whole(c, result, error);
}

image *procedures_set_up(workbench *w, const lane_context *lane, transcript *t, taro_error *error) {
  setup_result result = {.is_thorough = true};
  run_whole(&(call){w, lane, .transcript = t}, &result, error);
  arena_free(&w->arena);
  return result.whole;
}

bool procedures_start(workbench *w, const lane_context *lane, transcript *t, lane_start *start,
                      taro_error *error) {
  const shared_setup *shared = procedures_shared(w->prepared, lane->test);
  setup_result result = {.is_thorough = shared->is_thorough};
  if (!setup_play(&(call){w, lane, .transcript = t}, shared->script, &result, error))
    return false;
  start->base =
      result.whole ? (image_base){result.whole, NULL} : script_base(&shared->script->script);
  start->base_lasts = !result.whole;
  if (result.whole) {
    arrput(w->images, result.whole);
    return true;
  }
  if (w->starts == arrlenu(w->changes))
    arrput(w->changes, memory_checked(calloc(1, sizeof **w->changes)));
  image_changes *own = w->changes[w->starts++];
  changes_find(own, call_overlay(w, 0));
  w->start_limbs += arrlenu(own->limbs);
  start->changes = own;
  return true;
}

bool procedures_has_many_starts(const workbench *w) {
  return w->starts >= MOST_STARTS || w->start_limbs >= MOST_START_LIMBS ||
         arrlenu(w->images) >= MOST_WHOLE_IMAGES;
}

/* Small changes keep their room for the next lanes. */
void procedures_release_starts(workbench *w) {
  for (uint32_t i = 0; i < w->starts; i++)
    if (arrlenu(w->changes[i]->limbs) > MOST_START_LIMBS / MOST_STARTS)
      changes_free(w->changes[i]);
  array_each (im, w->images)
    image_destroy(*im);
  array_clear(w->images);
  arena_free(&w->arena);
  w->starts = 0;
  w->start_limbs = 0;
}
