#include "sim/run/inputs.h"

#include <ctype.h>
#include <dirent.h>
#include <string.h>
#include <zlib.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/template.h"
#include "sim/frontend/frontend.h"
#include "sim/frontend/import.h"
#include "sim/regress/test_list.h"

void inputs_declare_design(guard *g, const design *d) {
  arena scratch = {0};
  guard_declare(g, GUARD_INPUT, "the design", d->opened);
  if (d->opened && frontend_is_tree(d->opened))
    guard_declare(g, GUARD_INPUT, "the design's list of files",
                  arena_printf(&scratch, "%.*s.meta.json",
                               (int)(strlen(d->opened) - strlen(".json")), d->opened));
  array_each (list, d->lists)
    guard_declare(g, GUARD_INPUT, "the file list", path_join(&scratch, d->folder, list->path));
  array_each (source, d->sources)
    guard_declare(g, GUARD_INPUT, "the source", path_join(&scratch, d->folder, source->path));
  array_each (file, d->code.files)
    guard_declare(g, GUARD_INPUT, "the source", path_join(&scratch, d->folder, *file));
  array_each (copy, d->files)
    guard_declare(g, GUARD_DATA, DATA_FILE_ROLE, data_copies_original(&scratch, d, copy->name));
  arena_free(&scratch);
}

/* Whether it starts as the text of a $readmem can, which no report and no waves do. */
static bool could_be_data(const char *path) {
  gzFile file = file_is_plain(path) ? gzopen(path, "rbe") : NULL;
  if (!file)
    return false;
  int first = gzgetc(file);
  gzclose(file);
  return first > 0 && (isxdigit(first) || isspace(first) || strchr("@/_?xXzZ", first));
}

/* Whether they read a file whose name is not a constant. */
static bool builds_names(const netlist *n, bool in_final) {
  arena scratch = {0};
  bool builds = false;
  const char **names = data_files_named(&scratch, n, in_final, &builds);
  arrfree(names);
  arena_free(&scratch);
  return builds;
}

/* A plusarg may as well name a file to write, so it counts only if that file could be data. */
static void declare_plusargs(taro_sim *sim, const test *t, uint64_t seed) {
  arena scratch = {0};
  array_each (plusarg, t->plusargs) {
    const char *value = strchr(template_fill(&scratch, *plusarg, seed, NULL), '=');
    if (value && ((t->has_program_plusarg && plusarg == t->plusargs) || could_be_data(value + 1)))
      guard_declare(&sim->guard, GUARD_DATA, DATA_FILE_ROLE, value + 1);
  }
  arena_free(&scratch);
}

static void declare_constant_names(taro_sim *sim, const test *tests, bool in_final) {
  arena scratch = {0};
  const char **names = data_files_named(&scratch, sim->bound.netlist, in_final, &(bool){false});
  array_each (name, names)
    array_each (t, tests)
      guard_declare(&sim->guard, GUARD_DATA, DATA_FILE_ROLE, data_files_locate(&scratch, t, *name));
  arrfree(names);
  arena_free(&scratch);
}

static void declare_folder(taro_sim *sim, const char *path) {
  arena scratch = {0};
  DIR *folder = opendir(path);
  for (const struct dirent *entry; folder && (entry = readdir(folder));)
    if (program_has_suffix(entry->d_name))
      guard_declare(&sim->guard, GUARD_DATA, DATA_FILE_ROLE,
                    arena_printf(&scratch, "%s/%s", path, entry->d_name));
  if (folder)
    closedir(folder);
  arena_free(&scratch);
}

/* A test's --load takes the place of the command line's, whose file is still the user's. */
static void declare_loads(taro_sim *sim) {
  arena scratch = {0};
  array_each (s, sim->settings.loads) {
    char *path = arena_strdup(&scratch, strchr(s->value, '=') + 1);
    test_list_take_base(path);
    guard_declare(&sim->guard, GUARD_INPUT, "the program", path);
  }
  arena_free(&scratch);
}

static void declare_tests(taro_sim *sim, const test *tests) {
  const netlist *n = sim->bound.netlist;
  bool takes_names = builds_names(n, false) || builds_names(n, true);
  array_each (t, tests) {
    guard_declare(&sim->guard, GUARD_INPUT, "the recording", t->recording);
    array_each (load, t->loads)
      guard_declare(&sim->guard, GUARD_INPUT, "the program", load->path);
    array_each (file, t->files)
      guard_declare(&sim->guard, GUARD_DATA, DATA_FILE_ROLE, file->path);
    guard_declare(&sim->guard, GUARD_INPUT, "the program", t->program_argument);
    if (takes_names || t->has_program_plusarg)
      declare_plusargs(sim, t, test_seed(t, 0));
    if (takes_names && t->folder)
      declare_folder(sim, t->folder);
  }
  declare_constant_names(sim, tests, false);
  declare_constant_names(sim, tests, true);
}

void inputs_declare(taro_sim *sim) {
  const run_settings *s = &sim->settings;
  guard *g = &sim->guard;
  inputs_declare_design(g, sim->bound.design);
  guard_declare(g, GUARD_INPUT, "the list of tests", s->test_file);
  guard_declare(g, GUARD_INPUT, "the recording", s->recording);
  guard_declare(g, GUARD_INPUT, "the testbench", s->testbench);
  guard_declare(g, GUARD_INPUT, "the host code", s->host_code);
  guard_declare(g, GUARD_INPUT, "the input of --only", s->only ? s->only->value : NULL);
  guard_declare(g, GUARD_INPUT, "the input of --rerun-failed",
                s->rerun_failed ? s->rerun_failed->value : NULL);
  array_each (path, sim->stimulus.testbench.files)
    guard_declare(g, GUARD_INPUT, "the testbench's file", *path);
  declare_tests(sim, sim->bound.tests);
  declare_tests(sim, sim->left_out);
  declare_loads(sim);
}

/* If set-up fails for another reason than a clash, the run itself says so. */
static void scout_setup(workbench *w, const test *t, uint64_t seed) {
  lane_context lane = {.test = t, .seed = seed, .stimulus = t->first_inputs, .stride = 1};
  transcript unused = TRANSCRIPT_EMPTY;
  procedures_start(w, &lane, &unused, &(lane_start){0}, &(taro_error){0});
  procedures_release_starts(w);
  transcript_free(&unused);
}

bool inputs_scout_lanes(taro_sim *sim, const taro_results *results, taro_error *error) {
  const netlist *n = sim->bound.netlist;
  taro_sim *first = sim->first;
  bool in_setup = builds_names(n, false), in_final = builds_names(n, true);
  if ((!in_setup && !in_final) || !guard_any_output(&first->guard, could_be_data))
    return true;
  bool ok = true;
  workbench *w = procedures_create_workbench(&sim->compiled.prepared);
  array_each (span, results->spans)
    for (uint64_t index = span->first; ok && index < span->first + span->count; index++) {
      if (in_setup && procedures_shared(&sim->compiled.prepared, span->test)->reads_files)
        scout_setup(w, span->test, span_seed(span, index));
      if (in_final)
        declare_plusargs(first, span->test, span_seed(span, index));
      ok = guard_check(&first->guard, error);
    }
  procedures_destroy_workbench(w);
  data_files_forget_reads(&first->files);
  return ok;
}
