#include "sim/engine/procedures/call.h"

#include <stdlib.h>

#include "sim/base/file.h"
#include "sim/base/template.h"
#include "sim/engine/lane_disk.h"

workbench *procedures_create_workbench(prepared_design *prepared) {
  workbench *w = memory_checked(calloc(1, sizeof *w));
  w->prepared = prepared;
  w->machine = procedure_create_machine(prepared->bound->netlist);
  return w;
}

void procedures_destroy_workbench(workbench *w) {
  if (!w)
    return;
  array_each (im, w->overlays)
    image_destroy(*im);
  array_each (im, w->images)
    image_destroy(*im);
  array_each (c, w->changes) {
    changes_free(*c);
    free(*c);
  }
  arrfree(w->overlays);
  arrfree(w->reply);
  arrfree(w->images);
  arrfree(w->changes);
  arena_free(&w->arena);
  demand_end(&w->values);
  procedure_destroy_machine(w->machine);
  free(w);
}

image *call_overlay(workbench *w, uint32_t index) {
  while (arrlenu(w->overlays) <= index)
    arrput(w->overlays, image_create_overlay(w->prepared->bound->netlist));
  return w->overlays[index];
}

host_call call_host(call *c, taro_error *error) {
  return (host_call){c->bench->prepared,     c->lane,       c->transcript, &c->transcript->text,
                     .loading = &c->loading, .error = error};
}

bool call_serve(call *c, host_call *made, image *im) {
  if (!calls_serve(made, &c->bench->reply))
    return false;
  uint32_t rows = calls_effect(made)->kind == EFFECT_REQUEST ? array_count(c->bench->reply) : 0;
  for (uint32_t row = 0; row < rows; row++)
    *image_word(im, c->bench->prepared->bound->host.replies, row) = c->bench->reply[row];
  return true;
}

static bool take_call(void *context, uint32_t index, const uint32_t *limbs, image *im,
                      taro_error *error) {
  host_call made = call_host(context, error);
  made.effect = index;
  made.arguments = limbs;
  return call_serve(context, &made, im);
}

static bool load_file(void *context, const statement *s, readmem_source *source, image *im,
                      taro_error *error) {
  call *c = context;
  const netlist *n = c->bench->prepared->bound->netlist;
  host_call asking = call_host(c, error);
  arena scratch = {0};
  const char *own =
      n->memories[s->target].is_list ? NULL : lane_disk_find_own(&asking, &scratch, source->name);
  source->unknown_is_ones = c->bench->prepared->bound->init == INIT_ONES;
  if (own)
    source->text = file_read(&scratch, own, &source->size, error);
  bool ok =
      !asking.has_error && (own ? source->text && readmem_load(im, n, s->target, source, error)
                                : loading_read_file(&c->loading, s, source, im, error));
  arena_free(&scratch);
  return ok;
}

static bool take_shared_file(void *context) {
  host_call asking = call_host(context, NULL);
  const char *name = loading_take_shared_file(asking.loading);
  return !name || !lane_disk_find_written(&asking, name);
}

static void take_shared_calls(void *context) {
  call *c = context;
  if (c->transcript->host) /* C code has read the standard input */
    c->transcript->host->release(c->transcript->host);
  c->transcript->host = c->shared_calls ? c->shared_calls->copy(c->shared_calls) : NULL;
}

static void take_plusarg(void *context, uint32_t index, const char *value, const char *kept) {
  loading_take_plusarg(&((call *)context)->loading, index, value, kept);
}

static void take_read(void *context, uint32_t memory_index, uint64_t address) {
  program_words_release(&((call *)context)->loading.words, memory_index, address);
}

static void take_unopened(void *context, const statement *s, const char *name) {
  call *c = context;
  data_files_warn(c->bench->prepared->files,
                  arena_printf(c->loading.arena,
                               "warning: %s:%u: $fopen gives 0, since %s cannot be a file",
                               s->at.file, s->at.line, name));
}

static void take_effect(void *context, uint32_t index, const uint32_t *limbs) {
  call *c = context;
  transcript_take(c->transcript, &c->transcript->text, &c->bench->prepared->bound->printers[index],
                  limbs);
}

static void take_cover(void *context, uint32_t point) {
  call *c = context;
  const cover_plan *plan = c->bench->prepared->bound->binding.cover;
  transcript *t = c->transcript;
  if (!t->covered && !(t->covered = calloc(plan->rows, sizeof *t->covered)))
    memory_exhausted();
  cover_set(plan, t->covered, plan->bits[plan->first_bins[point]]);
}

static bool clock_level(const waveform *wave, uint64_t tick) {
  if (tick < wave->first)
    return wave->level;
  uint64_t into = (tick - wave->first) % (wave->high + wave->low);
  return into < (wave->level ? wave->low : wave->high) ? !wave->level : wave->level;
}

/* The cycle whose inputs apply: the one under way, or the last until the main clock falls. */
static uint64_t input_cycle(const binding *b, const lane_context *lane, uint64_t tick) {
  if (b->cycle != CYCLE_CLOCK)
    return lane->cycles - (lane->cycles > 0);
  return lane->cycles - (lane->cycles > 0 && clock_level(&b->clocks[0], tick));
}

/* `row` counts the rows of stimulus that earlier limbs took. */
static uint32_t input_limb(const bound_design *bound, const lane_context *lane, uint64_t tick,
                           uint32_t input, uint32_t limb, size_t *row) {
  const drive *d = &bound_drives(bound, lane->test)[input];
  if (d->kind == DRIVE_CLOCK)
    return clock_level(&bound->binding.clocks[d->clock], tick);
  if (d->kind == DRIVE_STREAM)
    return lane->stimulus ? lane->stimulus[(*row)++ * lane->stride] : 0;
  return drive_limb(d, bound->netlist->inputs[input].name, limb, lane->seed,
                    input_cycle(&bound->binding, lane, tick));
}

const uint32_t **call_inputs(arena *a, const bound_design *bound, const lane_context *lane,
                             uint64_t tick) {
  const input_port *inputs = bound->netlist->inputs;
  const uint32_t **values = arena_new(a, const uint32_t *, array_count(inputs));
  size_t row = 0;
  for (uint32_t i = 0; i < array_count(inputs); i++) {
    uint32_t count = limb_count(inputs[i].width);
    uint32_t *limbs = arena_new(a, uint32_t, count);
    for (uint32_t limb = 0; limb < count; limb++)
      limbs[limb] = input_limb(bound, lane, tick, i, limb, &row);
    limbs[count - 1] &= UINT32_MAX >> (32 * count - inputs[i].width);
    values[i] = limbs;
  }
  return values;
}

void call_begin(call *c, arena *a) {
  const prepared_design *prepared = c->bench->prepared;
  const test *t = c->lane->test;
  const char **plusargs = arena_new(a, const char *, array_count(t->plusargs));
  for (uint32_t i = 0; i < array_count(t->plusargs); i++)
    plusargs[i] = strchr(t->plusargs[i], '%')
                      ? template_fill(a, t->plusargs[i], c->lane->seed, NULL)
                      : t->plusargs[i];
  c->loading = (loading){prepared->bound,
                         prepared->files,
                         t,
                         plusargs,
                         c->files_read,
                         a,
                         .words.netlist = prepared->bound->netlist};
  c->host = (procedure_host){.seed = c->lane->seed,
                             .tick = c->tick,
                             .inputs = call_inputs(a, prepared->bound, c->lane, c->tick),
                             .plusargs = plusargs,
                             .plusarg_count = array_count(t->plusargs),
                             .load_file = load_file,
                             .take_plusarg = take_plusarg,
                             .take_read = loading_has_programs(&c->loading) ? take_read : NULL,
                             .take_unopened = take_unopened,
                             .take_effect = take_effect,
                             .take_call = take_call,
                             .take_shared_file = take_shared_file,
                             .take_shared_calls = take_shared_calls,
                             .take_cover = prepared->bound->binding.cover ? take_cover : NULL,
                             .context = c};
}

bool call_end(call *c, bool ok, taro_error *error) {
  loading_end(&c->loading);
  return ok || test_blame(c->lane->test, error);
}
