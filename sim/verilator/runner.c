/* Writing a model's commands and reading its answers. harness/harness.cpp is the other side. */
#include "sim/verilator/runner.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "sim/base/file.h"
#include "sim/base/template.h"
#include "sim/base/text.h"
#include "sim/engine/signature.h"
#include "sim/netlist/mix.h"
#include "sim/netlist/window.h"
#include "sim/run/simulation.h"
#include "sim/verilator/orders.h"

bool runner_check(const taro_sim *sim, taro_error *error) {
  const netlist *n = sim->bound.design->netlist;
  for (uint32_t i = 0; i < array_count(n->inputs); i++)
    if (sim->bound.binding.drives[i].kind == DRIVE_STREAM)
      return error_set(error, TARO_BAD_INPUT,
                       "Verilator's model cannot follow the testbench that drives %s",
                       n->inputs[i].name);
  return !sim->bound.host.runs_commands ||
         error_set(error, TARO_BAD_INPUT,
                   "Verilator's model would repeat the design's $system or system() commands, "
                   "outside the lanes' folders");
}

static void put_number(runner *r, uint64_t number) {
  fprintf(r->commands, " %" PRIx64, number);
}

static void put_text(runner *r, const char *text) {
  fprintf(r->commands, " %zx %s", strlen(text), text);
}

static void put_command(runner *r, const char *name) {
  fprintf(r->commands, "\n%s", name);
}

static void put_bytes(runner *r, const char *name, const char *bytes, size_t size) {
  put_command(r, "file");
  put_text(r, name);
  fprintf(r->commands, " %zx ", size);
  fwrite(bytes, 1, size, r->commands);
}

static void put_file(runner *r, const char *name, const char *text) {
  put_bytes(r, name, text, strlen(text));
}

static void put_input(runner *r, const input_port *input, const drive *d) {
  put_command(r, "input");
  put_number(r, d->kind);
  if (d->kind == DRIVE_RESET) {
    put_number(r, 2);
    put_number(r, d->level);
    put_number(r, d->cycles);
  } else if (d->kind == DRIVE_CLOCK) {
    put_number(r, 1);
    put_number(r, d->clock);
  } else {
    uint32_t count = d->kind == DRIVE_SEED ? 0 : limb_count(input->width);
    put_number(r, count);
    for (uint32_t limb = 0; limb < count; limb++)
      put_number(r, d->kind == DRIVE_RANDOM ? mix_site(input->name, limb) : d->value[limb]);
  }
}

static void put_binding(runner *r, const binding *b, const drive *drives) {
  const model_recipe *recipe = &r->source->recipe;
  const netlist *n = recipe->design->netlist;
  for (const waveform *clock = b->clocks; clock < b->clocks + b->clock_count; clock++) {
    put_command(r, "clock");
    put_number(r, clock->level);
    put_number(r, clock->first);
    put_number(r, clock->high);
    put_number(r, clock->low);
  }
  for (uint32_t i = 0; i < array_count(n->inputs); i++)
    if (!n->inputs[i].generated)
      put_input(r, &n->inputs[i], &drives[i]);
  if (b->cycle == CYCLE_POINT)
    put_command(r, "count-points");
  if (b->cycle == CYCLE_SIGNAL) {
    put_command(r, "count-signal");
    put_text(r, recipe->counted_scope);
    put_text(r, recipe->counted_name);
  }
}

static bool open_commands(runner *r, const runner_source *source, const test *t,
                          taro_error *error) {
  *r = (runner){.source = source, .test = t};
  const char *cache = file_cache_folder(&r->arena, "verilator", error);
  r->folder = cache ? file_make_scratch(&r->arena, cache, error) : NULL;
  if (!r->folder)
    return false;
  r->path = arena_printf(&r->arena, "%s/commands", r->folder);
  r->commands = fopen(r->path, "we");
  if (!r->commands)
    return error_from_errno(error, errno, "write", r->path);
  r->limbs = arena_new(&r->arena, uint32_t, window_output_rows(source->recipe.design->netlist));
  return true;
}

/* The model finds any other file by itself. */
static void put_replaced_file(runner *r, const char *name) {
  const data_file *file =
      data_files_read(r->source->sim->compiled.prepared.files, r->test, name, false);
  if (file->text)
    put_bytes(r, name, file->text, file->size);
}

bool runner_begin_test(runner *r, const runner_source *source, const test *t, taro_error *error) {
  const bound_design *bound = &source->sim->bound;
  if (!open_commands(r, source, t, error))
    return false;
  put_binding(r, &bound->binding, bound_drives(bound, t));
  array_each (file, t->files)
    put_replaced_file(r, file->name);
  array_each (copy, bound->design->files)
    put_replaced_file(r, copy->name);
  if (t->folder) {
    put_command(r, "data-folder");
    put_text(r, t->folder);
  }
  if (bound->host.reads_back || bound->host.code)
    put_command(r, "reads-back");
  if (bound->host.code)
    put_command(r, "has-code");
  return true;
}

bool runner_begin(runner *r, const runner_source *source, taro_error *error) {
  if (!runner_begin_test(r, source, source->sim->bound.tests, error))
    return false;
  for (size_t i = 0; i < arrlenu(source->sim->files.used); i++)
    put_replaced_file(r, source->sim->files.used[i].name);
  return true;
}

const char *runner_trail_path(arena *a, const char *folder, uint64_t seed) {
  return arena_printf(a, "%s/%" PRIu64, folder, seed);
}

static void put_lane(runner *r, const char *command, uint64_t seed, uint64_t limit) {
  const char *const *plusargs = r->test->plusargs;
  put_command(r, "plusargs");
  put_number(r, array_count(plusargs));
  arena a = {0};
  array_each (text, plusargs)
    put_text(r, template_fill(&a, *text + (**text == '+'), seed, NULL));
  if (r->source->recipe.tested)
    put_file(r, "\1", orders_for_lane(&a, r->source->sim, seed));
  if (r->source->trails) {
    put_command(r, "trail");
    put_text(r, runner_trail_path(&a, r->source->trails, seed));
  }
  arena_free(&a);
  put_command(r, command);
  put_number(r, seed);
  put_number(r, limit);
}

void runner_add_lane(runner *r, uint64_t seed, uint64_t limit) {
  put_lane(r, "lane", seed, limit);
}

void runner_add_measure(runner *r, uint64_t seed, uint64_t limit, uint64_t skip, double seconds) {
  put_lane(r, "measure", seed, limit);
  put_number(r, skip);
  put_number(r, (uint64_t)(seconds * 1e9));
}

void runner_add_job(runner *r, uint64_t seed, uint64_t limit, const char *folder) {
  put_lane(r, "job", seed, limit);
  put_text(r, folder);
  fflush(r->commands);
}

bool runner_start(runner *r, taro_error *error) {
  bool written = !ferror(r->commands);
  written = fclose(r->commands) == 0 && written;
  r->commands = NULL;
  if (!written)
    return error_from_errno(error, errno, "write", r->path);
  const char *argv[] = {r->source->model.path, r->path, NULL};
  if (!process_start(&r->process, argv, NULL, error))
    return false;
  r->answers = fdopen(r->process.output, "r");
  return r->answers || error_from_errno(error, errno, "read from", argv[0]);
}

bool runner_ask(runner *r, const runner_source *source, runner_question question, uint64_t seed,
                uint64_t limit, taro_error *error) {
  if (!runner_begin(r, source, error))
    return false;
  if (question == ASK_TRACE)
    put_command(r, "trace");
  if (question == ASK_WAVES)
    put_file(r, "", "");
  put_lane(r, question == ASK_DEPARTURES ? "departures" : "lane", seed, limit);
  return runner_start(r, error);
}

/* Waits for the process, and returns its status as waitpid gives it. */
static int reap(runner *r) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(r->process.id, &status, 0));
  r->process.id = 0;
  return status;
}

void runner_await(runner *r) {
  reap(r);
}

static bool report_death(runner *r, taro_error *error) {
  int status = reap(r);
  if (!WIFSIGNALED(status))
    return error_set(error, TARO_MACHINE, "Verilator's model ended early, with status %d",
                     WEXITSTATUS(status));
  return error_set(error, TARO_MACHINE, "Verilator's model was ended by a signal: %s%s",
                   strsignal(WTERMSIG(status)),
                   WTERMSIG(status) == SIGILL ? "; it was built for a newer CPU" : "");
}

static uint64_t take_number(char **rest) {
  return strtoull(*rest, rest, 16);
}

static const uint32_t *take_outputs(runner *r, char **rest) {
  uint32_t count = window_output_rows(r->source->recipe.design->netlist);
  for (uint32_t i = 0; i < count; i++)
    r->limbs[i] = (uint32_t)take_number(rest);
  return r->limbs;
}

/* Decodes pairs of hex digits in place. */
static size_t take_text(char *hex) {
  size_t size = strcspn(hex, "\n") / 2;
  for (size_t i = 0; i < size; i++)
    hex[i] = (char)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
  return size;
}

static cut_step take_cut(char **rest) {
  cut_step cut;
  cut.outputs_hash[0] = (uint32_t)take_number(rest);
  cut.outputs_hash[1] = (uint32_t)take_number(rest);
  cut.text_hash = take_number(rest);
  cut.least_cycles = take_number(rest);
  cut.most_cycles = take_number(rest);
  return cut;
}

bool runner_read(runner *r, answer *out, taro_error *error) {
  if (getline(&r->line, &r->line_bytes, r->answers) <= 0)
    return report_death(r, error);
  char *rest = r->line + strcspn(r->line, " \n");
  if (starts_with(r->line, "cycle")) {
    *out = (answer){ANSWER_CYCLE, .outputs = take_outputs(r, &rest)};
  } else if (starts_with(r->line, "text ")) {
    *out = (answer){ANSWER_TEXT, .text = rest + 1, .text_size = take_text(rest + 1)};
  } else if (starts_with(r->line, "lane ")) {
    *out = (answer){ANSWER_LANE, .verdict = (taro_verdict)take_number(&rest)};
    out->cycles = take_number(&rest);
    out->signature = take_number(&rest);
    out->outputs = take_outputs(r, &rest);
  } else if (starts_with(r->line, "cut ")) {
    *out = (answer){ANSWER_LANE, .verdict = (taro_verdict)take_number(&rest), .is_cut = true};
    out->cycles = take_number(&rest);
    out->cut = take_cut(&rest);
  } else if (starts_with(r->line, "met")) {
    *out = (answer){ANSWER_MET, .text = rest};
  } else if (starts_with(r->line, "rate ")) {
    *out = (answer){ANSWER_RATE, .cycles = take_number(&rest)};
    out->seconds = (double)take_number(&rest) * 1e-9;
    out->peak_bytes = take_number(&rest);
    out->solver_seconds = (double)take_number(&rest) * 1e-9;
  } else {
    return error_set(error, TARO_MACHINE, "Verilator's model failed: %.*s",
                     (int)strcspn(r->line, "\n"), r->line);
  }
  return true;
}

void runner_complete(const runner_source *source, answer *theirs, const taro_lane *ours) {
  if (!theirs->is_cut)
    return;
  cut_step cut = theirs->cut;
  uint64_t more = ours->cycles > theirs->cycles ? cut.most_cycles : cut.least_cycles;
  for (uint32_t i = 0; more && i < window_output_rows(source->recipe.design->netlist); i++)
    mix_signature(cut.outputs_hash, ours->outputs[i]);
  theirs->cycles += more;
  theirs->outputs = ours->outputs;
  theirs->signature =
      signature_final(cut.outputs_hash, cut.text_hash, theirs->verdict, theirs->cycles);
}

void runner_end(runner *r) {
  if (r->process.id > 0) {
    kill(r->process.id, SIGKILL);
    reap(r);
  }
  if (r->commands)
    fclose(r->commands);
  if (r->answers)
    fclose(r->answers);
  if (r->folder)
    file_remove_tree(r->folder);
  free(r->line);
  arena_free(&r->arena);
  *r = (runner){0};
}
