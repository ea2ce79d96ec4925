/* Writing a model's commands and reading its answers. harness/harness.cpp is the other side. */
#include "sim/verilator/job.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "sim/base/file.h"
#include "sim/netlist/mix.h"
#include "sim/netlist/window.h"
#include "sim/run/resolved.h"
#include "sim/run/template.h"

uint32_t job_cores(void) {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? (uint32_t)CPU_COUNT(&set) : 1;
}

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

bool job_check(const taro_sim *sim, taro_error *error) {
  static const char *const followed[] = {
      "--cycles=", "--clock=", "--reset=", "--set=", "--plusarg="};
  array_each (word, resolved_option_words(sim)) {
    bool known = false;
    for (size_t i = 0; i < sizeof followed / sizeof *followed; i++)
      known |= starts_with(*word, followed[i]);
    if (!known)
      return error_set(error, TARO_BAD_INPUT, "Verilator's model cannot follow %s", *word);
  }
  const netlist *n = resolved_design(sim)->netlist;
  for (uint32_t i = 0; i < array_count(n->inputs); i++)
    if (resolved_binding(sim)->drives[i].kind == DRIVE_STREAM)
      return error_set(error, TARO_BAD_INPUT,
                       "Verilator's model cannot follow the testbench that drives %s",
                       n->inputs[i].name);
  return true;
}

static void put_number(job *j, uint64_t number) {
  fprintf(j->commands, " %" PRIx64, number);
}

static void put_text(job *j, const char *text) {
  fprintf(j->commands, " %zx %s", strlen(text), text);
}

static void put_command(job *j, const char *name) {
  fprintf(j->commands, "\n%s", name);
}

static void put_input(job *j, const input_port *input, const drive *d) {
  put_command(j, "input");
  put_number(j, d->kind);
  put_number(j, input->width);
  if (d->kind == DRIVE_RESET) {
    put_number(j, 2);
    put_number(j, d->level);
    put_number(j, d->cycles);
  } else if (d->kind == DRIVE_CLOCK) {
    put_number(j, 1);
    put_number(j, d->clock);
  } else {
    uint32_t count = d->kind == DRIVE_SEED ? 0 : limb_count(input->width);
    put_number(j, count);
    for (uint32_t limb = 0; limb < count; limb++)
      put_number(j, d->kind == DRIVE_RANDOM ? mix_site(input->name, limb) : d->value[limb]);
  }
}

static void put_binding(job *j, const binding *b) {
  const model_recipe *recipe = &j->source->recipe;
  const netlist *n = recipe->design->netlist;
  for (const waveform *clock = b->clocks; clock < b->clocks + b->clock_count; clock++) {
    put_command(j, "clock");
    put_number(j, clock->level);
    put_number(j, clock->first);
    put_number(j, clock->high);
    put_number(j, clock->low);
  }
  for (uint32_t i = 0; i < array_count(n->inputs); i++)
    if (!n->inputs[i].generated)
      put_input(j, &n->inputs[i], &b->drives[i]);
  if (b->cycle == CYCLE_POINT)
    put_command(j, "count-points");
  if (b->cycle == CYCLE_SIGNAL) {
    put_command(j, "count-signal");
    put_text(j, recipe->counted_scope);
    put_text(j, recipe->counted_name);
  }
}

bool model_job_begin(job *j, const job_source *source, taro_error *error) {
  *j = (job){.source = source};
  const char *cache = file_cache_folder(&j->arena, "verilator", error);
  j->folder = cache ? file_make_scratch(&j->arena, cache, error) : NULL;
  if (!j->folder)
    return false;
  j->path = arena_printf(&j->arena, "%s/job", j->folder);
  j->commands = fopen(j->path, "we");
  if (!j->commands)
    return error_from_errno(error, errno, "write", j->path);
  j->limbs = arena_new(&j->arena, uint32_t, window_output_rows(source->recipe.design->netlist));
  put_binding(j, resolved_binding(source->sim));
  array_each (file, resolved_files(source->sim)) {
    put_command(j, "file");
    put_text(j, file->name);
    put_text(j, file->text);
  }
  return true;
}

void job_add_trace(job *j) {
  put_command(j, "trace");
}

static void put_plusargs(job *j, uint64_t seed) {
  const char *const *plusargs = resolved_plusargs(j->source->sim);
  put_command(j, "plusargs");
  put_number(j, array_count(plusargs));
  arena a = {0};
  array_each (text, plusargs)
    put_text(j, template_fill(&a, *text, seed, NULL));
  arena_free(&a);
}

void job_add_lane(job *j, uint64_t seed, uint64_t limit) {
  put_plusargs(j, seed);
  put_command(j, "lane");
  put_number(j, seed);
  put_number(j, limit);
}

void job_add_measure(job *j, uint64_t seed, uint64_t limit, double seconds) {
  put_plusargs(j, seed);
  put_command(j, "measure");
  put_number(j, seed);
  put_number(j, limit);
  put_number(j, (uint64_t)(seconds * 1e9));
}

bool job_start(job *j, taro_error *error) {
  bool written = !ferror(j->commands);
  written = fclose(j->commands) == 0 && written;
  j->commands = NULL;
  if (!written)
    return error_from_errno(error, errno, "write", j->path);
  const char *argv[] = {j->source->model.path, j->path, NULL};
  if (!process_start(&j->process, argv, NULL, error))
    return false;
  j->answers = fdopen(j->process.output, "r");
  return j->answers || error_from_errno(error, errno, "read from", argv[0]);
}

/* Waits for the process, and returns its status as waitpid gives it. */
static int reap(job *j) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(j->process.id, &status, 0));
  j->process.id = 0;
  return status;
}

static bool report_death(job *j, taro_error *error) {
  int status = reap(j);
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

static const uint32_t *take_outputs(job *j, char **rest) {
  uint32_t count = window_output_rows(j->source->recipe.design->netlist);
  for (uint32_t i = 0; i < count; i++)
    j->limbs[i] = (uint32_t)take_number(rest);
  return j->limbs;
}

/* Decodes pairs of hex digits in place. */
static size_t take_text(char *hex) {
  size_t size = strcspn(hex, "\n") / 2;
  for (size_t i = 0; i < size; i++)
    hex[i] = (char)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
  return size;
}

bool job_read(job *j, answer *out, taro_error *error) {
  if (getline(&j->line, &j->line_bytes, j->answers) <= 0)
    return report_death(j, error);
  char *rest = j->line + strcspn(j->line, " \n");
  if (starts_with(j->line, "cycle")) {
    *out = (answer){ANSWER_CYCLE, .outputs = take_outputs(j, &rest)};
  } else if (starts_with(j->line, "text ")) {
    *out = (answer){ANSWER_TEXT, .text = rest + 1, .text_size = take_text(rest + 1)};
  } else if (starts_with(j->line, "lane ")) {
    *out = (answer){ANSWER_LANE, .verdict = (taro_verdict)take_number(&rest)};
    out->cycles = take_number(&rest);
    out->signature = take_number(&rest);
    out->outputs = take_outputs(j, &rest);
  } else if (starts_with(j->line, "rate ")) {
    *out = (answer){ANSWER_RATE, .cycles = take_number(&rest)};
    out->seconds = (double)take_number(&rest) * 1e-9;
    out->peak_bytes = take_number(&rest);
  } else {
    return error_set(error, TARO_MACHINE, "Verilator's model failed: %.*s",
                     (int)strcspn(j->line, "\n"), j->line);
  }
  return true;
}

void model_job_end(job *j) {
  if (j->process.id > 0) {
    kill(j->process.id, SIGKILL);
    reap(j);
  }
  if (j->commands)
    fclose(j->commands);
  if (j->answers)
    fclose(j->answers);
  if (j->folder)
    file_remove_tree(j->folder);
  free(j->line);
  arena_free(&j->arena);
  *j = (job){0};
}
