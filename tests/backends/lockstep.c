#include "tests/backends/lockstep.h"

#include <string.h>

#include "sim/backend/final_blocks.h"
#include "sim/backend/steer.h"
#include "sim/interp/script.h"
#include "sim/netlist/cover.h"
#include "sim/netlist/verify.h"
#include "tests/netlist/dice.h"

typedef struct {
  backend *backend;
  backend_batch *batch;
  window window;
  uint32_t **records; /* for each lane, an stb_ds array of all that this window wrote */
} side;

typedef struct {
  const trial *trial;
  dice dice;
  arena arena;
  side sides[2]; /* the interpreter, then the subject */
  machine *machine;
  script script;
  image *overlay;
  image **starts;
  image_changes *changes; /* of each lane */
  bool *running;          /* at the start of the window */
  uint64_t *ticks;        /* of each lane's next recorded point */
  taro_error *error;
} lockstep;

#define differ(s, ...) error_set((s)->error, TARO_FAILED, __VA_ARGS__)

static uint32_t *cell(const lockstep *s, uint32_t *buffer, size_t row, uint32_t lane) {
  return &buffer[row * s->trial->lanes + lane];
}

static uint32_t reported(const lockstep *s, const side *x, uint32_t row, uint32_t lane) {
  return *cell(s, x->window.report, row, lane);
}

static uint32_t *make_buffer(lockstep *s, side *x, size_t rows) {
  size_t bytes = (rows + 1) * s->trial->lanes * sizeof(uint32_t);
  uint32_t *buffer = x->backend->ops->buffer_create(x->backend, bytes, s->error);
  return buffer ? memset(buffer, 0xa5, bytes) : NULL;
}

backend_request lockstep_request(const subject *which, const trial *t) {
  return (backend_request){t->netlist,
                           t->binding,
                           t->partition_size,
                           t->dense_words,
                           .blocking = true,
                           .scalar = which->scalar,
                           .form = which->form,
                           .lanes = t->lanes,
                           .tile_lanes = 32U << t->seed % 3,
                           .tile_spread = t->seed % 5 < 3 ? 1 : 2 + t->seed % 31,
                           .small_size = t->small_size,
                           .slot_bytes = t->slot_bytes,
                           .tier = which->tier};
}

static bool open_side(lockstep *s, side *x, const subject *which) {
  const trial *t = s->trial;
  backend_request request = lockstep_request(which, t);
  x->records = arena_new(&s->arena, uint32_t *, t->lanes);
  x->backend = which->open(&request, s->error);
  if (!x->backend)
    return false;
  uint32_t spare[] = {0, 0, 7, 400};
  uint32_t record_rows = x->backend->record_rows + dice_pick(&s->dice, spare);
  x->batch = x->backend->ops->batch_create(
      x->backend, (batch_shape){t->lanes, t->cycles, record_rows}, s->error);
  window *w = &x->window;
  w->stimulus = make_buffer(s, x, t->cycles * window_stimulus_rows(t->netlist, t->binding));
  w->trace = make_buffer(s, x, t->cycles * window_output_rows(t->netlist));
  w->report = make_buffer(s, x, window_report_rows(t->netlist, t->binding));
  w->records = make_buffer(s, x, record_rows);
  return x->batch && w->stimulus && w->trace && w->report && w->records;
}

static void close_side(lockstep *s, side *x) {
  if (!x->backend)
    return;
  uint32_t *buffers[] = {x->window.stimulus, x->window.trace, x->window.report, x->window.records};
  for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
    if (buffers[i])
      x->backend->ops->buffer_destroy(x->backend, buffers[i]);
  if (x->batch)
    x->backend->ops->batch_destroy(x->batch);
  x->backend->ops->close(x->backend);
  for (uint32_t lane = 0; lane < s->trial->lanes; lane++)
    arrfree(x->records[lane]);
}

typedef struct {
  const trial *trial;
  uint32_t *words;
} collector;

static void collect_effect(void *context, uint32_t index, const uint32_t *limbs) {
  collector *c = context;
  arrput(c->words, index);
  for (uint32_t i = 1; i < window_record_rows(c->trial->netlist, c->trial->binding, index); i++)
    arrput(c->words, limbs[i - 1]);
}

static bool set_up_lane(lockstep *s, lane_start *start) {
  const netlist *n = s->trial->netlist;
  start->seed = dice_word(&s->dice);
  start->seed <<= dice_below(&s->dice, 22);
  start->limit = UINT64_MAX;
  if (s->trial->unruly && dice_one_in(&s->dice, 3))
    start->limit = dice_between(&s->dice, 1, 2 * s->trial->cycles);
  image_destroy(s->starts[start->lane]);
  start->base.values = s->starts[start->lane] = image_create(n);
  s->running[start->lane] = true;
  s->ticks[start->lane] = 0;
  procedure p = {n->setup, s->starts[start->lane], .host = &(procedure_host){.seed = start->seed}};
  return procedure_run(s->machine, &p, 0, UINT32_MAX, s->error);
}

static void record_script(lockstep *s) {
  const netlist *n = s->trial->netlist;
  script_variation variation = {arena_new(&s->arena, bool, array_count(n->inputs)),
                                .states = arena_new(&s->arena, bool, array_count(n->states))};
  procedure p = {n->setup, image_create(n), .host = &(procedure_host){0}};
  s->script = script_record(s->machine, &p, &variation);
  image_destroy(p.image);
}

/* The same lane, as changes to a base that others share. */
static bool share_start(lockstep *s, lane_start *start) {
  procedure p = {s->trial->netlist->setup, s->overlay,
                 .host = &(procedure_host){.seed = start->seed}};
  script_start(&s->script, s->overlay, start->seed);
  if (!script_play(&s->script, s->machine, &p, s->error))
    return false;
  changes_find(&s->changes[start->lane], s->overlay);
  start->base = script_base(&s->script);
  start->base_lasts = true;
  start->changes = &s->changes[start->lane];
  return true;
}

static bool load_lanes(lockstep *s) {
  lane_start *starts = arena_new(&s->arena, lane_start, s->trial->lanes);
  uint32_t count = 0;
  for (uint32_t lane = 0; lane < s->trial->lanes; lane++) {
    bool wanted = !s->running[lane];
    bool must_load = s->trial->binding->exposed_states && !s->starts[lane]; /* see steer.h */
    if (s->trial->unruly && !must_load && dice_one_in(&s->dice, s->running[lane] ? 16 : 4))
      wanted = !wanted;
    if (!wanted)
      continue;
    starts[count].lane = lane;
    if (!set_up_lane(s, &starts[count++]))
      return false;
  }
  for (side *x = s->sides; count && x < s->sides + 2; x++) {
    for (uint32_t i = 0; x != s->sides && i < count; i++)
      if (starts[i].seed % 5 && !share_start(s, &starts[i]))
        return false;
    if (!x->backend->ops->load(x->batch, starts, count, NULL, s->error))
      return false;
  }
  return true;
}

static bool write_exposed_state(lockstep *s, uint32_t index) {
  uint32_t width = s->trial->netlist->states[index].width, limbs = limb_count(width);
  lane_access a = {ACCESS_WRITE, .index = index,           .limbs = limbs,
                   .words = 1,   .lanes = s->trial->lanes, .stride = limbs};
  a.values = arena_new(&s->arena, uint32_t, (size_t)a.lanes * limbs);
  for (uint32_t lane = 0; lane < a.lanes; lane++)
    dice_value(&s->dice, steer_word(&a, lane, 0), width);
  return s->sides[0].backend->steer->access(s->sides[0].batch, &a, s->error) &&
         s->sides[1].backend->steer->access(s->sides[1].batch, &a, s->error);
}

/* The next point may have the same tick. Few bits of the outputs are known, since each is wrong
 * half of the time, which ends the lane. */
static void draw_recorded_point(lockstep *s, uint32_t lane, uint32_t *rows) {
  const binding *b = s->trial->binding;
  uint64_t unit = b->clock_count ? b->clocks[0].high / 2 : 1;
  s->ticks[lane] += unit * dice_below(&s->dice, 6);
  uint64_t next = dice_one_in(&s->dice, 40) ? UINT64_MAX : s->ticks[lane];
  *rows++ = (uint32_t)next;
  *rows++ = (uint32_t)(next >> 32);
  uint32_t outputs = b->checked ? window_output_rows(s->trial->netlist) : 0;
  for (uint32_t i = 0; i < outputs; i++) {
    rows[i] = dice_word(&s->dice);
    rows[outputs + i] = dice_one_in(&s->dice, 12 * outputs) ? 1U << dice_below(&s->dice, 32) : 0;
  }
}

/* Bits above an input's width are set at random, since they must be ignored. */
static void draw_cycle(lockstep *s, uint32_t lane, uint32_t *rows) {
  const netlist *n = s->trial->netlist;
  for (uint32_t i = 0; i < array_count(n->inputs); i++) {
    uint32_t width = n->inputs[i].width;
    if (s->trial->binding->drives[i].kind != DRIVE_STREAM)
      continue;
    dice_value(&s->dice, rows, width);
    if (width % 32)
      rows[width / 32] |= dice_word(&s->dice) << width % 32;
    rows += limb_count(width);
  }
  if (s->trial->binding->recorded)
    draw_recorded_point(s, lane, rows);
}

static void fill_stimulus(lockstep *s, uint32_t cycles) {
  size_t count = window_stimulus_rows(s->trial->netlist, s->trial->binding);
  uint32_t *rows = arena_new(&s->arena, uint32_t, cycles * count);
  for (uint32_t lane = 0; lane < s->trial->lanes; lane++) {
    for (uint32_t cycle = 0; cycle < cycles; cycle++)
      draw_cycle(s, lane, rows + cycle * count);
    for (size_t row = 0; row < cycles * count; row++)
      for (side *x = s->sides; x < s->sides + 2; x++)
        *cell(s, x->window.stimulus, row, lane) = rows[row];
  }
}

static bool run_window(lockstep *s, side *x, uint32_t cycles) {
  enum { MOST_PAUSES = 100000 };
  window *w = &x->window;
  w->cycles = cycles;
  w->resume = false;
  for (uint32_t lane = 0; lane < s->trial->lanes; lane++)
    array_clear(x->records[lane]);
  for (int pauses = 0; pauses < MOST_PAUSES; pauses++) {
    if (!x->backend->ops->evaluate(x->batch, w, &(window_times){0}, NULL, s->error))
      return false;
    w->resume = false;
    for (uint32_t lane = 0; lane < s->trial->lanes; lane++) {
      for (uint32_t row = 0; row < reported(s, x, REPORT_RECORDS, lane); row++)
        arrput(x->records[lane], *cell(s, w->records, row, lane));
      w->resume |=
          !reported(s, x, REPORT_ENDED, lane) && reported(s, x, REPORT_DONE, lane) < cycles;
    }
    if (!w->resume)
      return true;
  }
  return differ(s, "%s pauses for ever", x->backend->name);
}

static const char *output_of_row(const netlist *n, uint32_t row) {
  const output_port *port = n->outputs;
  for (; row >= limb_count(netlist_width(n, port->value)); port++)
    row -= limb_count(netlist_width(n, port->value));
  return port->name;
}

static bool same_trace(lockstep *s, uint32_t lane) {
  const netlist *n = s->trial->netlist;
  uint32_t rows = window_output_rows(n);
  uint32_t done = reported(s, &s->sides[0], REPORT_DONE, lane);
  for (uint32_t row = 0; s->trial->binding->trace && row < done * rows; row++) {
    uint32_t want = *cell(s, s->sides[0].window.trace, row, lane);
    uint32_t got = *cell(s, s->sides[1].window.trace, row, lane);
    if (got != want)
      return differ(s, "cycle %u, row %u, of output %s, is %x and not %x", row / rows, row % rows,
                    output_of_row(n, row % rows), got, want);
  }
  return true;
}

static bool same_words(lockstep *s, const char *what, const uint32_t *want, const uint32_t *got) {
  uint32_t record = 0;
  for (uint32_t i = 0, next = 0; i < array_count(want) && i < array_count(got); i++) {
    if (i == next) {
      record = i;
      next += window_record_rows(s->trial->netlist, s->trial->binding, want[i]);
    }
    if (got[i] != want[i])
      return differ(s, "%s: row %u of the record at %u, tagged %x, is %x and not %x", what,
                    i - record, record, want[record], got[i], want[i]);
  }
  if (array_count(got) == array_count(want))
    return true;
  return differ(s, "%s have %u rows and not %u; the odd one is tagged %x", what, array_count(got),
                array_count(want),
                arrlenu(got) < arrlenu(want) ? want[arrlenu(got)] : got[arrlenu(want)]);
}

/* The lane's last record of this window with that tag, or NULL. */
static const uint32_t *find_record(const lockstep *s, uint32_t lane, uint32_t tag) {
  const uint32_t *words = s->sides[0].records[lane], *found = NULL;
  for (uint32_t i = 0; i < array_count(words);
       i += window_record_rows(s->trial->netlist, s->trial->binding, words[i]))
    found = words[i] == tag ? &words[i] : found;
  return found;
}

static bool same_report(lockstep *s, uint32_t lane) {
  const netlist *n = s->trial->netlist;
  const binding *b = s->trial->binding;
  uint32_t rows = s->running[lane] ? window_report_rows(n, b) : REPORT_RECORDS;
  for (uint32_t row = 0; row < rows; row++) {
    uint32_t want = reported(s, &s->sides[0], row, lane);
    uint32_t got = reported(s, &s->sides[1], row, lane);
    if (row != REPORT_RECORDS && got != want)
      return differ(s, "row %u of the report is %x and not %x", row, got, want);
  }
  return true;
}

static bool run_final(lockstep *s, side *x, uint32_t lane, collector *c) {
  procedure_host host = {.take_effect = collect_effect, .context = c};
  final_run run = {lane, .procedure = {.image = s->overlay, &host}};
  if (!final_blocks_begin(x->backend, x->batch, &run, 1, NULL, s->error))
    return false;
  host.tick = run.tick;
  return final_blocks_run(x->backend, x->batch, s->machine, &run, 1, NULL, s->error) == 1;
}

static bool same_final(lockstep *s, uint32_t lane) {
  collector want = {s->trial, NULL};
  collector got = want;
  bool ok = run_final(s, &s->sides[0], lane, &want) && run_final(s, &s->sides[1], lane, &got) &&
            same_words(s, "the effects of final code", want.words, got.words);
  arrfree(want.words);
  arrfree(got.words);
  return ok;
}

static bool any_reported(const lockstep *s, uint32_t lane, uint32_t from, uint32_t to) {
  while (from < to && !reported(s, &s->sides[0], from, lane))
    from++;
  return from < to;
}

static void tally_features(const lockstep *s, uint32_t lane, bool ends, feature_tally *tally) {
  const netlist *n = s->trial->netlist;
  const binding *b = s->trial->binding;
  uint32_t cover = window_cover_row(n, b), watched = window_watched_row(n, b);
  tally->stop += ends && any_reported(s, lane, window_stop_row(n), cover);
  tally->mark += find_record(s, lane, RECORD_MARK) != NULL;
  tally->mismatch += find_record(s, lane, RECORD_MISMATCH) != NULL;
  tally->recording += b->recorded && any_reported(s, lane, REPORT_CYCLES, REPORT_SIGNATURE);
  tally->watched += any_reported(s, lane, watched, window_report_rows(n, b));
  for (uint32_t row = 0; row < window_output_rows(n); row++) {
    bool is_set = reported(s, &s->sides[0], REPORT_OUTPUTS + row, lane);
    tally->overridden += is_set && strstr(output_of_row(n, row), "overridden");
    tally->settable += is_set && strstr(output_of_row(n, row), "settable");
  }
  if (!b->cover || !ends)
    return;
  uint32_t hits = cover + b->cover->counters;
  uint32_t toggles = b->cover->words ? cover + b->cover->words->row : watched;
  tally->cover_count += any_reported(s, lane, cover, hits);
  tally->cover_hit += any_reported(s, lane, hits, toggles);
  tally->toggle += any_reported(s, lane, toggles, watched);
}

static bool compare_lane(lockstep *s, uint32_t lane) {
  bool ends = s->running[lane] && reported(s, &s->sides[0], REPORT_ENDED, lane);
  bool ok = same_words(s, "the records", s->sides[0].records[lane], s->sides[1].records[lane]) &&
            same_trace(s, lane) && same_report(s, lane) &&
            (!ends || !s->trial->netlist->final || same_final(s, lane));
  if (s->running[lane] && s->trial->tally)
    tally_features(s, lane, ends, s->trial->tally);
  s->running[lane] &= !ends;
  return ok || error_prefix(s->error, "lane %u: ", lane);
}

static bool compare_window(lockstep *s) {
  const trial *t = s->trial;
  uint32_t cycles = t->unruly ? dice_between(&s->dice, 1, t->cycles) : t->cycles;
  bool ok = load_lanes(s);
  array_each (index, t->binding->exposed_states)
    ok = ok && (dice_one_in(&s->dice, 3) || write_exposed_state(s, *index));
  fill_stimulus(s, cycles);
  ok = ok && run_window(s, &s->sides[0], cycles) && run_window(s, &s->sides[1], cycles);
  for (uint32_t lane = 0; ok && lane < t->lanes; lane++)
    ok = compare_lane(s, lane);
  return ok;
}

bool lockstep_run(const subject *tested, const trial *t, taro_error *error) {
  static const subject reference = {"interp", interp_backend_open, .form = FORM_AUTO};
  lockstep s = {.trial = t, .dice = {~t->seed, 0}, .error = error};
  s.starts = arena_new(&s.arena, image *, t->lanes);
  s.changes = arena_new(&s.arena, image_changes, t->lanes);
  s.machine = procedure_create_machine(t->netlist);
  s.overlay = image_create_overlay(t->netlist);
  s.running = arena_new(&s.arena, bool, t->lanes);
  s.ticks = arena_new(&s.arena, uint64_t, t->lanes);
  bool ok = netlist_verify(t->netlist, error) && open_side(&s, &s.sides[0], &reference) &&
            open_side(&s, &s.sides[1], tested);
  if (ok)
    record_script(&s);
  for (uint32_t i = 0; ok && i < t->windows; i++)
    ok = compare_window(&s) || error_prefix(error, "window %u: ", i);
  close_side(&s, &s.sides[0]);
  close_side(&s, &s.sides[1]);
  for (uint32_t lane = 0; lane < t->lanes; lane++) {
    image_destroy(s.starts[lane]);
    changes_free(&s.changes[lane]);
  }
  image_destroy(s.overlay);
  script_free(&s.script);
  procedure_destroy_machine(s.machine);
  arena_free(&s.arena);
  return ok;
}
