/* Runs the harness's main(), and turns its evals into replies to the design: see
 * netlist/host/harness.h. An eval costs a round trip only if its outcome can be seen. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../include/vpi_user.h"
#include "harness.h"

/* Under a limit on cycles, so many evals without one are a hang. */
enum { MOST_IDLE_EVALS = 10000000 };

#if IN_PROCESS
int user_main(int count, char **words, char **environment) __asm__("__real_main");
#else
int user_main(int count, char **words, char **environment) __asm__("main");
#endif

static struct {
  void *model;              /* NULL before it is made, and after its end */
  uint64_t time, sent_time; /* of the latest eval, and as the design has it */
  uint64_t wake;
  uint32_t flags, clock;
  uint32_t idle_evals;
  bool has_begun, had_model, has_evaluated;
  bool is_disturbed; /* by an export, since the latest eval */
  bool is_held;      /* the latest eval has not been sent */
  bool parity;
  bool has_other_plusargs;
} harness = {.wake = UINT64_MAX};

PUBLIC int *taro_errno(void);

enum { LATEST_INPUTS, QUIET_MASK, QUIET_LOW_MASK };

static uint32_t *rows_of(int set) {
  return taro_rows + (size_t)set * taro_facts.input_rows;
}

static void add_bit(uint32_t *limbs, uint32_t bit, bool value) {
  limbs[bit / 32] |= (uint32_t)value << bit % 32;
}

/* ---- The model's life ---- */

void harness_main(const uint32_t *settings, uint32_t *unused) {
  (void)unused;
  harness.flags = settings[SETTING_FLAGS];
  harness.clock = settings[SETTING_CLOCK];
  harness.has_begun = true;
  memcpy(rows_of(QUIET_MASK), settings + SETTING_MASKS,
         2 * sizeof *settings * taro_facts.input_rows);
  runtime.call = NULL;
  runtime.scope = CODE_NO_SCOPE;
  witness_open();
  s_vpi_vlog_info command;
  vpi_get_vlog_info(&command);
  char **words = heap_allocate((command.argc + 1) * sizeof *words);
  if (!words)
    runtime_fail("there is no memory for the arguments");
  memcpy(words, command.argv, (command.argc + 1) * sizeof *words);
  atexit(mirror_end);
  exit(user_main(command.argc, words, environ));
}

static struct {
  const char *name; /* if it is not that of taro_facts */
  int rand_reset;
} wishes;

void taro_model_begin(void *model, const void *context, const char *name, int rand_reset) {
  if (harness.had_model)
    runtime_fail("not supported: a second model in one lane. Run each of the harness's tests as a "
                 "lane of its own");
  harness.model = model;
  harness.had_model = true;
  runtime.services->expect(runtime.host, model, taro_facts.model_bytes, context);
  wishes.name = strcmp(name, taro_facts.name) != 0 ? strdup(name) : NULL;
  wishes.rand_reset = rand_reset;
}

const char *harness_scope_name(const char *name) {
  static char *renamed;
  size_t length = wishes.name ? strlen(wishes.name) : 0;
  if (!wishes.name || (length && (strncmp(name, wishes.name, length) != 0 || name[length] != '.')))
    return name;
  free(renamed);
  const char *dot = *taro_facts.name ? "." : "";
  if (asprintf(&renamed, "%s%s%s", taro_facts.name, dot, name + length + (length > 0)) < 0)
    runtime_fail("there is no memory for the name of a scope");
  return renamed;
}

void taro_model_end(void) {
  if (!runtime.call && harness.is_held)
    harness_catch_up();
  mirror_end();
  harness.model = NULL;
}

static const char *const *next_plusarg(const char *const *words, const char *const *end) {
  while (words < end && **words != '+')
    words++;
  return words;
}

void taro_model_check_plusargs(const char *const *words, size_t count) {
  s_vpi_vlog_info command;
  vpi_get_vlog_info(&command);
  const char *const *own = (const char *const *)command.argv, *const *own_end = own + command.argc;
  const char *const *end = words + count;
  while ((words = next_plusarg(words, end)) < end && (own = next_plusarg(own, own_end)) < own_end &&
         strcmp(*words, *own) == 0)
    words++, own++;
  harness.has_other_plusargs = words < end || next_plusarg(own, own_end) < own_end;
}

/* The import and the run have settled what the harness now asks for. */
static void check_wishes(void) {
  static const char *const inits[] = {"zero", "ones", "random"};
  int init = (int)(harness.flags >> HARNESS_INIT_SHIFT & 3);
  if (wishes.name && harness.flags & HARNESS_SHOWS_NAME)
    runtime_fail("the harness names its model '%s', and the design prints %%m: import the sources "
                 "with --main-top-name '%s'",
                 wishes.name, *wishes.name ? wishes.name : "-");
  if (!(harness.flags & HARNESS_INIT_IS_GIVEN) && wishes.rand_reset != init)
    runtime_fail("the harness makes its model under randReset(%d): give --init %s",
                 wishes.rand_reset, inits[(unsigned)wishes.rand_reset < 2 ? wishes.rand_reset : 2]);
  if (harness.has_other_plusargs && harness.flags & HARNESS_READS_PLUSARGS)
    runtime_fail("not supported: other plusargs for commandArgs than those of main(). Give them on "
                 "the command line");
}

/* ---- Evals ---- */

static void check_caller(const char *deed) {
  if (!harness.has_begun || runtime.call)
    runtime_fail("not supported: the harness %s %s", deed,
                 runtime.call ? "from inside a DPI import" : "before main() has started");
}

static uint32_t *put_step(uint32_t *to, const uint32_t *inputs, uint64_t time, bool has_next) {
  uint32_t rows = taro_facts.input_rows;
  for (uint32_t i = 0; i < rows; i++)
    to[i] = inputs[i];
  add_bit(to, taro_facts.port_bits + HARNESS_PARITY, harness.parity = !harness.parity);
  add_bit(to, taro_facts.port_bits + HARNESS_HAS_NEXT, has_next);
  to[rows] = (uint32_t)time;
  to[rows + 1] = (uint32_t)(time >> 32);
  return to + rows + 2;
}

static void note_latest(const uint32_t *inputs, uint64_t time) {
  for (uint32_t i = 0; i < taro_facts.input_rows; i++)
    rows_of(LATEST_INPUTS)[i] = inputs[i];
  harness.time = time;
}

/* An eval that was held goes first. */
static const uint32_t *send(const uint32_t *inputs, uint64_t time) {
  uint32_t rows = (taro_facts.input_rows + 2) << harness.is_held;
  uint32_t *to = runtime.services->message(runtime.host, rows);
  if (harness.is_held)
    to = put_step(to, rows_of(LATEST_INPUTS), harness.time, true);
  put_step(to, inputs, time, false);
  note_latest(inputs, harness.sent_time = time);
  harness.is_held = harness.is_disturbed = false;
  const uint32_t *seen = runtime.services->eval(runtime.host);
  if (taro_facts.wake_lsb) {
    harness.wake = 0;
    for (uint32_t bit = 0; bit < 64; bit++)
      harness.wake |= (uint64_t)harness_has_bit(seen, taro_facts.wake_lsb + bit) << bit;
  }
  return seen;
}

/* The memories are fetched once the initial blocks have filled them. */
static const uint32_t *send_first(const uint32_t *inputs, uint64_t time) {
  check_wishes();
  const uint32_t *seen = send(inputs, time);
  harness.has_evaluated = true;
  uint32_t *kept = heap_allocate(taro_facts.observed_rows * sizeof *kept);
  if (!kept)
    runtime_fail("there is no memory for the outputs");
  memcpy(kept, seen, taro_facts.observed_rows * sizeof *kept);
  mirror_fetch();
  return kept;
}

static void count_idle(bool makes_cycle) {
  harness.idle_evals = makes_cycle ? 0 : harness.idle_evals + 1;
  if (harness.idle_evals == MOST_IDLE_EVALS && harness.flags & HARNESS_HAS_LIMIT)
    runtime_fail("the harness has called eval() %d times without a cycle", MOST_IDLE_EVALS);
}

const uint32_t *taro_eval(const uint32_t *inputs, uint64_t time) {
  check_caller("calls eval()");
  if (!plain_is_over)
    plain_take_eval(rows_of(LATEST_INPUTS), inputs, time, harness.clock);
  if (!harness.has_evaluated)
    return send_first(inputs, time);
  if (time > harness.wake)
    runtime_fail("the harness has called eval() at time %" PRIu64 ", and so missed a delay that "
                 "ended at %" PRIu64 ": see nextTimeSlot()",
                 time, harness.wake);
  const uint32_t *latest = rows_of(LATEST_INPUTS);
  bool has_clock = harness.clock != UINT32_MAX;
  bool is_high = has_clock && harness_has_bit(inputs, harness.clock);
  const uint32_t *quiet = rows_of(has_clock && !is_high ? QUIET_LOW_MASK : QUIET_MASK);
  uint32_t changes = 0,
           loud = harness.is_disturbed || time == harness.wake ||
                  (time != harness.time && !harness_has_bit(quiet, taro_facts.port_bits));
  for (uint32_t i = 0; i < taro_facts.input_rows; i++) {
    changes |= inputs[i] ^ latest[i];
    loud |= (inputs[i] ^ latest[i]) & ~quiet[i];
  }
  count_idle(has_clock ? is_high && !harness_has_bit(latest, harness.clock) : loud || changes);
  if (loud || (changes && (harness.is_held || !has_clock)))
    return send(inputs, time);
  if (changes) {
    note_latest(inputs, time);
    harness.is_held = true;
  }
  return NULL;
}

bool taro_has_evaluated(void) {
  return harness.has_evaluated;
}

uint64_t taro_next_time_slot(void) {
  return harness.wake;
}

/* ---- Exports ---- */

void harness_catch_up(void) {
  if (!harness.is_held)
    return;
  harness.is_held = false;
  send(rows_of(LATEST_INPUTS), harness.time);
}

const uint32_t *taro_export(uint32_t index, const uint32_t *limbs, uint32_t rows,
                            uint32_t result_rows) {
  check_caller("uses the design's signals");
  harness_catch_up();
  if (!result_rows && index != taro_facts.set_time && index != taro_facts.final_blocks)
    plain_end();
  uint32_t *to = runtime.services->message(runtime.host, rows);
  for (uint32_t i = 0; i < rows; i++)
    to[i] = limbs[i];
  harness.is_disturbed |= !result_rows;
  return runtime.services->call_export(runtime.host, index, result_rows);
}

static void prepare_export(uint32_t index) {
  if (!harness.model)
    runtime_fail("the harness calls an export while it has no model");
  check_caller("calls an export");
  taro_model_give(harness.model, index);
  harness_catch_up();
  uint64_t time = taro_model_time(harness.model);
  if (time != harness.sent_time)
    taro_export(taro_facts.set_time, (uint32_t[]){(uint32_t)time, (uint32_t)(time >> 32)}, 2, 0);
  harness.sent_time = time;
  harness.is_disturbed = true;
}

void harness_before_export(uint32_t index) {
  plain_end();
  prepare_export(index);
}

void harness_after_export(void) {
  if (!harness.has_evaluated)
    mirror_doubt();
  if (taro_facts.look != UINT32_MAX)
    taro_model_look(harness.model, taro_export(taro_facts.look, NULL, 0, taro_facts.observed_rows));
}

void taro_final(void) {
  if (taro_facts.final_blocks == UINT32_MAX)
    return;
  if (!harness.has_evaluated)
    runtime_fail("not supported: final() before the first eval(), in a design with final blocks");
  prepare_export(taro_facts.final_blocks);
  taro_export(taro_facts.final_blocks, NULL, 0, 0);
  harness_after_export();
  mirror_doubt();
}

bool taro_gives_all(void) {
  return !harness.has_evaluated && harness.flags >> HARNESS_INIT_SHIFT & 3;
}

void taro_refuse_write(const char *path) {
  runtime_fail("not supported: the harness assigns %s, which the design's logic drives", path);
}

void taro_refuse_input(const char *path, uint32_t export_index) {
  runtime_fail("not supported: the harness calls %s(), which reads the input %s, without an eval() "
               "since it has changed that. Call eval() first",
               export_index == taro_facts.final_blocks
                   ? "final"
                   : runtime_design.functions[export_index].name,
               path);
}

void taro_refuse_import(const char *path) {
  runtime_fail("not supported: the harness assigns %s from inside a DPI import. Give it by an "
               "output of the import, or by an export",
               path);
}

uint64_t harness_time(void) {
  return harness.model ? taro_model_time(harness.model) : 0;
}

/* The compiler must not see that it gives the same each time: the lane may be on another thread. */
PUBLIC __attribute__((noinline)) int *taro_errno(void) {
  __asm__ volatile("");
  return &errno;
}
