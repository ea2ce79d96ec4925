#include "sim/interp/interpreter.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/digest.h"
#include "sim/interp/demand.h"
#include "sim/netlist/cover.h"
#include "sim/netlist/edges.h"
#include "sim/netlist/host/calls.h"
#include "sim/netlist/mix.h"

#define NEVER UINT64_MAX

typedef struct {
  bool level;
  uint64_t flips_at;
} clock_phase;

typedef struct {
  image *image;
  uint64_t seed, limit, tick, cycles;
  uint64_t next_tick;
  uint64_t recorded_tick; /* of the recorded point that is present or next */
  uint32_t signature[2];
  uint32_t done;    /* cycles of this window */
  uint32_t applied; /* regions, in this time step */
  bool running;
  bool in_point;   /* the point has begun, and has not settled */
  bool new_inputs; /* apply at the next point */
  bool main_level; /* as it stood after the last point */
  bool ending, failed;
  bool printed; /* in this cycle */
  bool asks;    /* it has made a request, and has not been given the reply */
  clock_phase *clocks;
  uint32_t *inputs, *outputs; /* the limbs of each, in order */
  uint32_t *covered;          /* after the outputs and the stop, as in a report */
} lane;

struct interpreter {
  const netlist *netlist;
  const binding *binding;
  uint32_t lane_count, record_rows;
  uint32_t step_rows; /* the most rows of records that one region, or the end of a point, writes */
  uint32_t input_rows, stimulus_rows, output_rows;
  uint32_t kept_rows;   /* of a lane, from its outputs to the end of its report */
  uint32_t watched_row; /* among those */
  uint32_t reply_memory;
  lane *lanes;
  clock_phase *clocks; /* of all lanes */
  uint32_t *limbs;     /* of all lanes' inputs and outputs */
  const uint32_t **input_limbs;
  demand values;

  /* What the current region would do. */
  const update **changes;
  const memory_write **writes;
  const effect **effects;

  /* The current lane. */
  const window *window;
  lane *lane;
  uint32_t *record; /* what it has written in this evaluation */
};

/* The current lane's word in a row of a window's buffer. */
static uint32_t *cell(const interpreter *in, uint32_t *buffer, size_t row) {
  return &buffer[row * in->lane_count + (size_t)(in->lane - in->lanes)];
}

static void cover_take_marks(const cover_plan *cover, region r, demand *values, uint32_t *rows) {
  array_each (mark, cover->marks)
    if (mark->region == r && demand_bit(values, mark->enable))
      cover_set(cover, rows, mark->bit);
}

static void cover_take_words(const cover_plan *cover, demand *values, uint32_t *rows) {
  array_each (word, cover->words) {
    uint32_t sample = 0;
    uint32_t at = 0;
    array_each (field, word->fields) {
      uint32_t limb = demand_limbs(values, field->value)[field->lsb / 32];
      sample |= (limb >> field->lsb % 32 & UINT32_MAX >> (32 - field->width)) << at;
      at += field->width;
    }
    rows[word->row] |= rows[word->row + 1] & ~sample;
    rows[word->row + 1] = sample;
  }
}

static void put_rows(const interpreter *in, uint32_t *buffer, size_t row, const uint32_t *words,
                     uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    *cell(in, buffer, row + i) = words[i];
}

static uint32_t input_limb(const interpreter *in, uint32_t input, uint32_t limb, size_t *row) {
  const drive *d = &in->binding->drives[input];
  const lane *l = in->lane;
  if (d->kind == DRIVE_CLOCK)
    return limb == 0 && l->clocks[d->clock].level;
  return d->kind == DRIVE_STREAM
             ? *cell(in, in->window->stimulus, (*row)++)
             : drive_limb(d, in->netlist->inputs[input].name, limb, l->seed, l->cycles);
}

static void drive_inputs(interpreter *in) {
  lane *l = in->lane;
  size_t row = (size_t)l->done * in->stimulus_rows;
  uint32_t *limbs = l->inputs;
  for (uint32_t i = 0; i < array_count(in->netlist->inputs); i++) {
    uint32_t width = in->netlist->inputs[i].width;
    drive_kind kind = in->binding->drives[i].kind;
    if (kind == DRIVE_STREAM && in->binding->recorded
            ? l->tick == l->recorded_tick
            : l->new_inputs || !drive_is_held(&in->binding->drives[i])) {
      for (uint32_t limb = 0; limb < limb_count(width); limb++)
        limbs[limb] = input_limb(in, i, limb, &row);
      const drive *d = &in->binding->drives[i];
      if (d->overridden && demand_bit(&in->values, d->overridden))
        evaluate_to_limbs(limbs, width, demand_value(&in->values, d->override));
      if (width % 32)
        limbs[width / 32] &= (1U << width % 32) - 1;
    }
    limbs += limb_count(width);
  }
}

static void begin_point(interpreter *in) {
  const binding *b = in->binding;
  lane *l = in->lane;
  in->values.tick = l->tick = l->next_tick;
  for (uint32_t i = 0; i < b->clock_count; i++) {
    clock_phase *c = &l->clocks[i];
    if (c->flips_at != l->tick)
      continue;
    c->level = !c->level;
    c->flips_at += c->level ? b->clocks[i].high : b->clocks[i].low;
  }
  if (b->cycle == CYCLE_POINT || (b->cycle == CYCLE_CLOCK && l->main_level && !l->clocks[0].level))
    l->new_inputs = true;
  drive_inputs(in);
  demand_forget(&in->values);
  l->new_inputs = false;
  l->in_point = true;
  l->applied = 0;
}

static bool would_change(interpreter *in, const update *u) {
  size_t bytes = limb_count(in->netlist->states[u->state].width) * sizeof(uint32_t);
  return demand_bit(&in->values, u->enable) &&
         memcmp(demand_limbs(&in->values, u->value), image_state(in->lane->image, u->state),
                bytes) != 0;
}

/* Also lists what the region would do, for apply_region. */
static bool is_due(interpreter *in, region r) {
  array_clear(in->changes);
  array_clear(in->writes);
  array_clear(in->effects);
  array_each (u, in->netlist->updates)
    if (u->region == r && would_change(in, u))
      arrput(in->changes, u);
  array_each (w, in->netlist->writes)
    if (w->region == r && demand_bit(&in->values, w->enable))
      arrput(in->writes, w);
  array_each (e, in->netlist->effects)
    if (e->region == r && demand_bit(&in->values, e->enable))
      arrput(in->effects, e);
  return arrlenu(in->changes) + arrlenu(in->writes) + arrlenu(in->effects) > 0;
}

/* Returns REGION_COUNT if no region is due. */
static region find_due_region(interpreter *in) {
  region r = 0;
  while (r < REGION_COUNT && !is_due(in, r))
    r++;
  return r;
}

static void record_effect(interpreter *in, const effect *e) {
  in->lane->asks |= e->kind == EFFECT_REQUEST;
  if (in->lane->failed)
    return;
  uint32_t chosen = e->choice ? (uint32_t)demand_number(&in->values, e->choice) : 0;
  arrput(in->record,
         (uint32_t)(e - in->netlist->effects) + (chosen < e->choice_count ? chosen : 0));
  demand_arguments(&in->values, e, &in->record);
  in->lane->printed |= call_may_print(e);
  in->lane->failed = e->kind == EFFECT_FAIL;
  in->lane->ending |= e->kind == EFFECT_FAIL || e->kind == EFFECT_FINISH;
}

/* All values are computed before the image changes, and stay cached until all is made. */
static void make_listed(interpreter *in) {
  demand *values = &in->values;
  array_each (w, in->writes) {
    demand_value(values, (*w)->address);
    demand_value(values, (*w)->data);
    demand_value(values, (*w)->mask);
  }
  array_each (u, in->changes) {
    evaluate_to_limbs(image_state(values->image, (*u)->state),
                      netlist_width(in->netlist, (*u)->value), demand_value(values, (*u)->value));
  }
  array_each (w, in->writes)
    demand_write(values, (*w)->memory, (*w)->address, (*w)->data, (*w)->mask);
  demand_forget(values);
}

static void apply_region(interpreter *in, region r) {
  if (in->binding->cover && r != REGION_SETTLE)
    cover_take_marks(in->binding->cover, r, &in->values, in->lane->covered);
  array_each (e, in->effects)
    record_effect(in, *e);
  make_listed(in);
  in->lane->applied++;
}

/* Those of the binding. */
static void make_together(interpreter *in, const update *updates, const memory_write *writes) {
  array_clear(in->changes);
  array_clear(in->writes);
  array_each (u, updates)
    if (would_change(in, u))
      arrput(in->changes, u);
  array_each (w, writes)
    if (demand_bit(&in->values, w->enable))
      arrput(in->writes, w);
  make_listed(in);
}

static void record_unsettled(interpreter *in) {
  if (in->lane->failed)
    return;
  arrput(in->record, RECORD_UNSETTLED);
  size_t start = arrlenu(in->record);
  for (uint32_t i = 0; i < limb_count(array_count(in->netlist->states)); i++)
    arrput(in->record, 0);
  arena scratch = {0};
  const bool *triggered = edges_find_triggered(in->netlist, &scratch);
  array_each (u, in->changes)
    if (!triggered[*u - in->netlist->updates])
      in->record[start + (*u)->state / 32] |= 1U << (*u)->state % 32;
  arena_free(&scratch);
}

static void record_probes(interpreter *in) {
  arrput(in->record, RECORD_PROBES);
  arrput(in->record, (uint32_t)in->lane->tick);
  arrput(in->record, (uint32_t)(in->lane->tick >> 32));
  for (uint32_t i = 0; i < in->binding->probe_count; i++)
    demand_append(&in->values, in->binding->probes[i], &in->record);
}

/* Returns where the next value goes. */
static uint32_t *sample(interpreter *in, node_id id, uint32_t *limbs) {
  uint32_t width = netlist_width(in->netlist, id);
  evaluate_to_limbs(limbs, width, demand_value(&in->values, id));
  return limbs + limb_count(width);
}

static void sample_outputs(interpreter *in) {
  uint32_t *limbs = in->lane->outputs;
  array_each (output, in->netlist->outputs)
    limbs = sample(in, output->value, limbs);
  if (in->binding->stop)
    sample(in, in->binding->stop, limbs);
  limbs = in->lane->outputs + in->watched_row;
  array_each (id, in->binding->watched)
    limbs = sample(in, *id, limbs);
}

static void record_mark(interpreter *in) {
  const lane *l = in->lane;
  const uint32_t head[] = {
      RECORD_MARK,         (uint32_t)l->tick,           (uint32_t)(l->tick >> 32),
      (uint32_t)l->cycles, (uint32_t)(l->cycles >> 32), l->signature[0],
      l->signature[1]};
  memcpy(arraddnptr(in->record, sizeof head / sizeof *head), head, sizeof head);
  for (uint32_t i = 0; i < in->output_rows; i++)
    arrput(in->record, l->outputs[i]);
}

static void end_lane(interpreter *in) {
  sample_outputs(in);
  in->lane->running = false;
}

static void end_cycle(interpreter *in) {
  lane *l = in->lane;
  sample_outputs(in);
  for (uint32_t i = 0; i < in->output_rows; i++)
    mix_signature(l->signature, l->outputs[i]);
  if (in->binding->trace)
    put_rows(in, in->window->trace, (size_t)l->done * in->output_rows, l->outputs, in->output_rows);
  l->done += !in->binding->recorded;
  l->ending |= ++l->cycles == l->limit;
  l->ending |= in->binding->stop && demand_bit(&in->values, in->binding->stop);
  if (in->binding->marks && l->printed && !l->ending)
    record_mark(in);
  l->printed = false;
}

static bool main_level(interpreter *in) {
  const binding *b = in->binding;
  return b->cycle == CYCLE_CLOCK ? in->lane->clocks[0].level : demand_bit(&in->values, b->counted);
}

static bool would_end_cycle(interpreter *in) {
  return in->binding->cycle == CYCLE_POINT || (main_level(in) && !in->lane->main_level);
}

static void follow_main_clock(interpreter *in) {
  lane *l = in->lane;
  if (in->binding->cycle == CYCLE_POINT)
    return;
  bool before = l->main_level;
  l->main_level = main_level(in);
  l->new_inputs = in->binding->cycle == CYCLE_SIGNAL && before && !l->main_level;
}

static uint64_t find_next_tick(interpreter *in) {
  uint64_t next = NEVER;
  if (in->netlist->wake != NO_NODE)
    next = demand_number(&in->values, in->netlist->wake);
  for (uint32_t i = 0; i < in->binding->clock_count; i++)
    if (in->lane->clocks[i].flips_at < next)
      next = in->lane->clocks[i].flips_at;
  return in->binding->recorded && in->lane->recorded_tick < next ? in->lane->recorded_tick : next;
}

/* The lane still holds the outputs of the point before. */
static void check_outputs(interpreter *in, size_t row) {
  lane *l = in->lane;
  uint32_t rows = in->output_rows, any = 0;
  size_t start = arrlenu(in->record);
  uint32_t *record = arraddnptr(in->record, 3 + 2 * rows);
  record[0] = RECORD_MISMATCH;
  record[1] = (uint32_t)l->tick;
  record[2] = (uint32_t)(l->tick >> 32);
  for (uint32_t i = 0; i < rows; i++) {
    record[3 + i] = l->outputs[i];
    any |= record[3 + rows + i] = (l->outputs[i] ^ *cell(in, in->window->stimulus, row + i)) &
                                  *cell(in, in->window->stimulus, row + rows + i);
  }
  if (!any)
    arrsetlen(in->record, start);
  l->ending |= any != 0;
}

static void follow_recording(interpreter *in) {
  lane *l = in->lane;
  if (l->tick == l->recorded_tick) {
    size_t row =
        (size_t)l->done++ * in->stimulus_rows + window_input_rows(in->netlist, in->binding);
    l->recorded_tick = (uint64_t)*cell(in, in->window->stimulus, row + 1) << 32 |
                       *cell(in, in->window->stimulus, row);
    l->ending |= l->recorded_tick == NEVER;
    if (in->binding->checked)
      check_outputs(in, row + 2);
  }
  sample_outputs(in);
}

static void end_point(interpreter *in) {
  lane *l = in->lane;
  l->in_point = false;
  uint64_t probed = in->binding->probed_cycles ?: UINT64_MAX;
  if (in->binding->probe_count && l->limit - l->cycles <= probed)
    record_probes(in);
  if (in->binding->cover) {
    cover_take_marks(in->binding->cover, REGION_SETTLE, &in->values, l->covered);
    cover_take_words(in->binding->cover, &in->values, l->covered);
  }
  if (in->binding->recorded)
    follow_recording(in);
  bool ends_cycle = would_end_cycle(in);
  follow_main_clock(in);
  if (ends_cycle)
    end_cycle(in);
  l->next_tick = find_next_tick(in);
  if (!l->ending && l->next_tick == NEVER) {
    arrput(in->record, RECORD_IDLE);
    l->ending = true;
  }
  if (l->ending)
    end_lane(in);
  else if (ends_cycle && in->binding->tallies)
    make_together(in, in->binding->tallies, NULL);
}

/* Applies one region, or ends the time step. */
static void step(interpreter *in) {
  if (!in->lane->in_point)
    begin_point(in);
  region due = find_due_region(in);
  const binding *b = in->binding;
  if (due == REGION_COUNT && b->upset && demand_bit(&in->values, b->upset) && would_end_cycle(in)) {
    make_together(in, b->upsets, b->upset_writes);
  } else if (due == REGION_COUNT) {
    end_point(in);
  } else if (in->lane->applied < in->netlist->settle_limit) {
    apply_region(in, due);
  } else {
    record_unsettled(in);
    end_lane(in);
  }
}

static void take_reply(interpreter *in) {
  for (uint32_t row = 0; row < in->window->reply_rows; row++)
    *image_word(in->lane->image, in->reply_memory, row) = *cell(in, in->window->replies, row);
  in->lane->asks = false;
}

static void take_lane(interpreter *in, lane *l) {
  in->lane = l;
  if (l->asks)
    take_reply(in);
  in->values.image = l->image;
  in->values.seed = l->seed;
  in->values.tick = l->tick;
  const uint32_t *limbs = l->inputs;
  array_clear(in->input_limbs);
  array_each (input, in->netlist->inputs) {
    arrput(in->input_limbs, limbs);
    limbs += limb_count(input->width);
  }
  in->values.inputs = in->input_limbs;
  demand_forget(&in->values);
  array_clear(in->record);
}

static void report_lane(const interpreter *in) {
  const lane *l = in->lane;
  const uint32_t report[REPORT_OUTPUTS] = {[REPORT_ENDED] = !l->running,
                                           [REPORT_DONE] = l->done,
                                           [REPORT_RECORDS] = array_count(in->record),
                                           [REPORT_CYCLES] = (uint32_t)l->cycles,
                                           [REPORT_CYCLES + 1] = (uint32_t)(l->cycles >> 32),
                                           [REPORT_SIGNATURE] = l->signature[0],
                                           [REPORT_SIGNATURE + 1] = l->signature[1]};
  assert(array_count(in->record) <= in->record_rows);
  put_rows(in, in->window->report, 0, report, REPORT_OUTPUTS);
  put_rows(in, in->window->report, REPORT_OUTPUTS, l->outputs, in->kept_rows);
  put_rows(in, in->window->records, 0, in->record, array_count(in->record));
}

void interpreter_evaluate(interpreter *in, const window *w) {
  in->window = w;
  for (lane *l = in->lanes; l < in->lanes + in->lane_count; l++) {
    take_lane(in, l);
    if (!w->resume)
      l->done = 0;
    while (l->running && !l->asks && l->done < w->cycles &&
           array_count(in->record) + in->step_rows <= in->record_rows)
      step(in);
    report_lane(in);
  }
}

uint32_t interpreter_record_rows(const netlist *n, const binding *b) {
  uint32_t most =
      window_record_rows(n, b, RECORD_UNSETTLED) + window_record_rows(n, b, RECORD_IDLE);
  if (b->checked)
    most += window_record_rows(n, b, RECORD_MISMATCH);
  if (b->probe_count)
    most += window_record_rows(n, b, RECORD_PROBES);
  if (b->marks)
    most += window_record_rows(n, b, RECORD_MARK);
  for (region r = 0; r < REGION_COUNT; r++) {
    uint32_t rows = 0;
    for (uint32_t i = 0; i < array_count(n->effects); i++)
      if (n->effects[i].region == r && (!n->effects[i].choice || n->effects[i].choice_count))
        rows += window_record_rows(n, b, i);
    most = rows > most ? rows : most;
  }
  return most;
}

interpreter *interpreter_create(const netlist *n, const binding *b, uint32_t lanes,
                                uint32_t record_rows) {
  interpreter *in = malloc(sizeof *in);
  if (!in)
    return NULL;
  *in = (interpreter){.netlist = n,
                      .binding = b,
                      .lane_count = lanes,
                      .record_rows = record_rows,
                      .step_rows = interpreter_record_rows(n, b),
                      .stimulus_rows = window_stimulus_rows(n, b),
                      .output_rows = window_output_rows(n),
                      .reply_memory = call_reply_memory(n)};
  assert(record_rows >= in->step_rows);
  array_each (input, n->inputs)
    in->input_rows += limb_count(input->width);
  in->kept_rows = window_report_rows(n, b) - REPORT_OUTPUTS;
  in->watched_row = window_watched_row(n, b) - REPORT_OUTPUTS;
  size_t rows = (size_t)in->input_rows + in->kept_rows;
  demand_start(&in->values, n);
  in->lanes = calloc(lanes, sizeof *in->lanes);
  in->clocks = calloc((size_t)lanes * b->clock_count + 1, sizeof *in->clocks);
  in->limbs = calloc(lanes * rows + 1, sizeof *in->limbs);
  if (!in->lanes || !in->clocks || !in->limbs) {
    interpreter_destroy(in);
    return NULL;
  }
  for (size_t i = 0; i < lanes; i++) {
    in->lanes[i].clocks = in->clocks + i * b->clock_count;
    in->lanes[i].inputs = in->limbs + i * rows;
    in->lanes[i].outputs = in->lanes[i].inputs + in->input_rows;
    in->lanes[i].covered = in->lanes[i].outputs + window_cover_row(n, b) - REPORT_OUTPUTS;
  }
  return in;
}

void interpreter_destroy(interpreter *in) {
  if (!in)
    return;
  for (uint32_t i = 0; in->lanes && i < in->lane_count; i++)
    image_destroy(in->lanes[i].image);
  demand_end(&in->values);
  arrfree(in->input_limbs);
  arrfree(in->changes);
  arrfree(in->writes);
  arrfree(in->effects);
  arrfree(in->record);
  free(in->lanes);
  free(in->clocks);
  free(in->limbs);
  free(in);
}

void interpreter_load(interpreter *in, uint32_t lane_index, uint64_t seed, uint64_t limit,
                      const image *start) {
  const binding *b = in->binding;
  lane *l = &in->lanes[lane_index];
  image_destroy(l->image);
  *l = (lane){.image = image_copy(start),
              .seed = seed,
              .limit = limit,
              .running = true,
              .new_inputs = true,
              .main_level = binding_starts_high(b),
              .clocks = l->clocks,
              .inputs = l->inputs,
              .outputs = l->outputs,
              .covered = l->covered};
  memset(l->outputs, 0, in->kept_rows * sizeof *l->outputs);
  for (uint32_t i = 0; i < b->clock_count; i++)
    l->clocks[i] = (clock_phase){b->clocks[i].level, b->clocks[i].first};
}

interpreter *interpreter_create_like(const interpreter *in, uint32_t lanes) {
  return interpreter_create(in->netlist, in->binding, lanes, in->record_rows);
}

void interpreter_assign(interpreter *in, uint32_t lane_index, const interpreter *source,
                        uint32_t source_index, const uint64_t *seed) {
  lane *l = &in->lanes[lane_index];
  const lane *from = &source->lanes[source_index];
  lane old = *l;
  *l = *from;
  l->image = image_copy(from->image);
  l->seed = seed ? *seed : from->seed;
  l->clocks = memcpy(old.clocks, from->clocks, in->binding->clock_count * sizeof *l->clocks);
  l->inputs = memcpy(old.inputs, from->inputs,
                     ((size_t)in->input_rows + in->kept_rows) * sizeof *l->inputs);
  l->outputs = old.outputs;
  l->covered = old.covered;
  image_destroy(old.image);
}

image *interpreter_read(const interpreter *in, uint32_t lane_index, uint64_t *tick) {
  *tick = in->lanes[lane_index].tick;
  return in->lanes[lane_index].image;
}

uint64_t interpreter_digest(const interpreter *in, uint32_t lane_index) {
  const lane *l = &in->lanes[lane_index];
  image *kept = image_copy(l->image);
  array_each (index, in->binding->incidental_states)
    memset(image_state(kept, *index), 0,
           limb_count(in->netlist->states[*index].width) * sizeof(uint32_t));
  digest sum = image_digest(kept);
  image_destroy(kept);
  uint64_t rest[] = {l->tick, l->next_tick, l->cycles, l->new_inputs, l->main_level};
  digest_add_bytes(&sum, rest, sizeof rest);
  digest_add_bytes(&sum, l->inputs, in->input_rows * sizeof *l->inputs);
  return sum.low64;
}
