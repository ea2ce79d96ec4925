#include "sim/engine/procedures.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/template.h"
#include "sim/bind/power_up.h"
#include "sim/bind/resets.h"
#include "sim/engine/loading.h"
#include "sim/interp/procedure.h"

typedef struct {
  prepared_design *prepared;
  const lane_context *lane;
  transcript *transcript;
  digest *files_read; /* see `loading` */
  /* From begin_call. */
  arena arena;
  loading loading;
  const uint32_t **inputs;
} call;

static bool load_file(void *context, const statement *s, readmem_source *source, image *im,
                      taro_error *error) {
  return loading_read_file(&((call *)context)->loading, s, source, im, error);
}

static void take_plusarg(void *context, uint32_t index, const char *value, const char *kept) {
  loading_take_plusarg(&((call *)context)->loading, index, value, kept);
}

static void take_read(void *context, uint32_t memory_index, uint64_t address) {
  program_words_release(&((call *)context)->loading.words, memory_index, address);
}

static void take_unopened(void *context, const statement *s, const char *name) {
  call *c = context;
  data_files_warn(c->prepared->files,
                  arena_printf(&c->arena,
                               "warning: %s:%u: $fopen gives 0, since %s cannot be a file",
                               s->at.file, s->at.line, name));
}

static void take_effect(void *context, uint32_t index, const uint32_t *limbs) {
  call *c = context;
  transcript_take(c->transcript, &c->transcript->text, &c->prepared->bound->printers[index], limbs);
}

static void take_cover(void *context, uint32_t point) {
  call *c = context;
  const cover_plan *plan = c->prepared->bound->binding.cover;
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
static uint64_t input_cycle(const binding *b, const lane_context *lane) {
  if (b->cycle != CYCLE_CLOCK)
    return lane->cycles - (lane->cycles > 0);
  return lane->cycles - (lane->cycles > 0 && clock_level(&b->clocks[0], lane->tick));
}

/* `row` counts the rows of stimulus that earlier limbs took. */
static uint32_t input_limb(const bound_design *bound, const lane_context *lane, uint32_t input,
                           uint32_t limb, size_t *row) {
  const drive *d = &bound_drives(bound, lane->test)[input];
  if (d->kind == DRIVE_CLOCK)
    return clock_level(&bound->binding.clocks[d->clock], lane->tick);
  if (d->kind == DRIVE_STREAM)
    return lane->stimulus ? lane->stimulus[(*row)++ * lane->stride] : 0;
  return drive_limb(d, bound->netlist->inputs[input].name, limb, lane->seed,
                    input_cycle(&bound->binding, lane));
}

static const uint32_t **input_values(arena *a, const bound_design *bound,
                                     const lane_context *lane) {
  const input_port *inputs = bound->netlist->inputs;
  const uint32_t **values = arena_new(a, const uint32_t *, array_count(inputs));
  size_t row = 0;
  for (uint32_t i = 0; i < array_count(inputs); i++) {
    uint32_t count = limb_count(inputs[i].width);
    uint32_t *limbs = arena_new(a, uint32_t, count);
    for (uint32_t limb = 0; limb < count; limb++)
      limbs[limb] = input_limb(bound, lane, i, limb, &row);
    limbs[count - 1] &= UINT32_MAX >> (32 * count - inputs[i].width);
    values[i] = limbs;
  }
  return values;
}

static void begin_call(call *c) {
  const test *t = c->lane->test;
  const char **plusargs = arena_new(&c->arena, const char *, array_count(t->plusargs));
  for (uint32_t i = 0; i < array_count(t->plusargs); i++)
    plusargs[i] = template_fill(&c->arena, t->plusargs[i], c->lane->seed, NULL);
  c->inputs = input_values(&c->arena, c->prepared->bound, c->lane);
  c->loading = (loading){c->prepared->bound,
                         c->prepared->files,
                         t,
                         plusargs,
                         c->files_read,
                         &c->arena,
                         .words.netlist = c->prepared->bound->netlist};
}

/* Returns `ok`. */
static bool end_call(call *c, bool ok, taro_error *error) {
  loading_end(&c->loading);
  arena_free(&c->arena);
  return ok || test_blame(c->lane->test, error);
}

static bool run(call *c, const statement *statements, image *im, procedure_outcome *outcome,
                taro_error *error) {
  procedure_host host = {.seed = c->lane->seed,
                         .tick = c->lane->tick,
                         .inputs = c->inputs,
                         .plusargs = c->loading.plusargs,
                         .plusarg_count = array_count(c->lane->test->plusargs),
                         .load_file = load_file,
                         .take_plusarg = take_plusarg,
                         .take_read = loading_has_programs(&c->loading) ? take_read : NULL,
                         .take_unopened = take_unopened,
                         .take_effect = take_effect,
                         .take_cover = c->prepared->bound->binding.cover ? take_cover : NULL,
                         .context = c};
  return procedure_run(c->prepared->bound->netlist, statements, im, &host, outcome, error);
}

static void settle_start(call *c, image *im, procedure_outcome *outcome) {
  transcript *t = c->transcript;
  bool has_ended = t->verdict != TARO_LIMIT || t->has_passed;
  array_each (p, c->lane->test->presets)
    memcpy(image_state(im, p->state), p->limbs,
           limb_count(c->prepared->bound->netlist->states[p->state].width) * sizeof *p->limbs);
  resets_apply(c->prepared->bound, bound_drives(c->prepared->bound, c->lane->test), c->inputs, im,
               outcome->read_inputs);
  const char *fault = loading_find_fault(&c->loading, im, has_ended, c->lane->seed, c->inputs);
  t->awaited = loading_awaited(&c->loading);
  if (fault)
    transcript_fail(t, fault, strlen(fault));
  *image_state(im, c->prepared->bound->halt_state) = has_ended || fault;
}

static image *set_up(call *c, procedure_outcome *outcome, taro_error *error) {
  image *im = image_create(c->prepared->bound->netlist);
  c->transcript->rules = &c->lane->test->rules;
  power_up_fill(c->prepared->bound, c->lane->seed, im);
  begin_call(c);
  bool ok = run(c, c->prepared->bound->netlist->setup, im, outcome, error) &&
            loading_add_programs(&c->loading, im, error) &&
            loading_check_missing(&c->loading, error);
  if (ok)
    settle_start(c, im, outcome);
  if (end_call(c, ok, error))
    return im;
  image_destroy(im);
  return NULL;
}

image *procedures_set_up(prepared_design *prepared, const lane_context *lane, transcript *t,
                         taro_error *error) {
  return set_up(&(call){prepared, lane, .transcript = t}, &(procedure_outcome){0}, error);
}

static bool knows_last_value(const binding *b, uint32_t input) {
  drive_kind kind = b->drives[input].kind;
  return kind != DRIVE_STREAM && !b->drives[input].settable &&
         (b->cycle != CYCLE_SIGNAL || (kind != DRIVE_RANDOM && kind != DRIVE_RESET));
}

bool procedures_finish(prepared_design *prepared, const lane_context *lane, image *im,
                       transcript *t, taro_error *error) {
  const bound_design *bound = prepared->bound;
  const netlist *n = bound->netlist;
  bool read_inputs[array_count(n->inputs) + 1];
  memset(read_inputs, 0, sizeof read_inputs);
  call c = {prepared, lane, .transcript = t};
  begin_call(&c);
  bool ok = run(&c, n->final, im, &(procedure_outcome){.read_inputs = read_inputs}, error) &&
            loading_check_missing(&c.loading, error);
  if (!end_call(&c, ok, error))
    return false;
  for (uint32_t i = 0; i < array_count(n->inputs); i++)
    if (read_inputs[i] && !knows_last_value(&bound->binding, i))
      return error_set(
          error, TARO_BAD_INPUT,
          "a final block reads the input %s, which is not supported where a "
          "testbench, a recording or a caller drives it, or an internal clock paces it",
          n->inputs[i].name);
  return true;
}

static bool depends_on_lane(const bound_design *bound, const test *t,
                            const procedure_outcome *outcome) {
  for (uint32_t i = 0; i < array_count(bound->netlist->inputs); i++) {
    drive_kind kind = bound_drives(bound, t)[i].kind;
    if (outcome->read_inputs[i] &&
        (kind == DRIVE_RANDOM || kind == DRIVE_SEED || (kind == DRIVE_STREAM && !t->first_inputs)))
      return true;
  }
  array_each (plusarg, t->plusargs) {
    if (outcome->read_plusargs && template_uses(*plusarg, 's'))
      return true;
  }
  return outcome->read_seed || bound->init == INIT_RANDOM;
}

static bool share_setup(prepared_design *prepared, const test *t, shared_setup *shared,
                        taro_error *error) {
  const bound_design *bound = prepared->bound;
  arena scratch = {0};
  procedure_outcome outcome = {.read_inputs =
                                   arena_new(&scratch, bool, array_count(bound->netlist->inputs))};
  lane_context lane = {.test = t,
                       .seed = t->seeds ? t->seeds[0] : t->first_seed,
                       .stimulus = t->first_inputs,
                       .stride = 1};
  transcript_free(&shared->transcript);
  shared->files_read = t->programs_read;
  shared->image =
      set_up(&(call){prepared, &lane, &shared->transcript, .files_read = &shared->files_read},
             &outcome, error);
  bool ok = shared->image != NULL;
  for (uint32_t i = 0; i < array_count(bound->netlist->inputs); i++) /* zeros stood in for these */
    ok |=
        outcome.read_inputs[i] && bound->binding.drives[i].kind == DRIVE_STREAM && !t->first_inputs;
  if (depends_on_lane(bound, t, &outcome)) {
    image_destroy(shared->image);
    shared->image = NULL;
  }
  arena_free(&scratch);
  return ok;
}

bool procedures_share_setup(prepared_design *prepared, taro_error *error) {
  struct {
    digest key;
    const shared_setup *value;
  } *seen = NULL;
  bool ok = true;
  for (uint32_t i = 0; ok && i < array_count(prepared->bound->tests); i++) {
    const test *t = &prepared->bound->tests[i];
    shared_setup *shared = &prepared->setups[i];
    digest key = {0};
    test_digest(t, true, &key);
    const shared_setup *like = hmget(seen, key);
    if (like) {
      *shared = *like;
      shared->is_borrowed = true;
    } else {
      hmput(seen, key, shared);
      ok = shared->image || share_setup(prepared, t, shared, error);
    }
  }
  hmfree(seen);
  return ok;
}

void procedures_begin(prepared_design *prepared, const bound_design *bound, data_files *files) {
  *prepared = (prepared_design){bound, files, .lock = PTHREAD_MUTEX_INITIALIZER};
  for (uint32_t i = 0; i < array_count(bound->tests); i++)
    arrput(prepared->setups, (shared_setup){0});
}

void procedures_end(prepared_design *prepared) {
  array_each (shared, prepared->setups) {
    if (shared->is_borrowed)
      continue;
    image_destroy(shared->image);
    transcript_free(&shared->transcript);
  }
  arrfree(prepared->setups);
  hmfree(prepared->hang_messages);
  arena_free(&prepared->arena);
}

bool procedures_may_halt(const prepared_design *prepared) {
  const bound_design *bound = prepared->bound;
  const netlist *n = bound->netlist;
  bool can = false;
  array_each (t, bound->tests) /* these fail if their programs are not read */
    can |= t->files || t->folder || t->own_plusargs || t->programs;
  array_each (s, n->setup) {
    effect_kind kind = s->kind == STATEMENT_EFFECT ? n->effects[s->target].kind : EFFECT_PRINT;
    can |= kind == EFFECT_FINISH || kind == EFFECT_FAIL;
  }
  array_each (t, bound->tests) {
    const image *im = procedures_shared(prepared, t)->image;
    if (im ? *image_state(im, bound->halt_state) : can || bound->binding.marks)
      return true;
  }
  return false;
}
