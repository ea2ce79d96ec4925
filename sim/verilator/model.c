/* Finding, checking, caching and saving models.
 *
 * A model's file is the program and then a label, a last line of JSON that says what it was made
 * from. The label is read without running the program. */
#include "sim/verilator/model.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/base/clock.h"
#include "sim/base/digest.h"
#include "sim/base/file.h"
#include "sim/base/json.h"
#include "sim/base/text.h"
#include "sim/run/simulation.h"
#include "sim/verilator/build.h"
#include "sim/verilator/orders.h"
#include "sim/verilator/rules/rules.h"
#include "sim/verilator/runner.h"
#include "sim/verilator/trails.h"

static const char *const kind_names[] = {[MODEL_COMPARE] = "compare", [MODEL_BENCH] = "bench"};

/* The signal's scope starts at the top module, whether or not the user's name for it did. */
static void split_counted(arena *a, const char *name, model_recipe *recipe) {
  const char *top = recipe->design->top;
  bool from_top = starts_with(name, top) && name[strlen(top)] == '.';
  char *path = from_top ? arena_strdup(a, name) : arena_printf(a, "%s.%s", top, name);
  char *dot = strrchr(path, '.');
  *dot = '\0';
  recipe->counted_scope = path;
  recipe->counted_name = dot + 1;
}

/* A benchmark's model counts the rises of a port, to stop where our lane did. */
static bool harness_recipe_of(const taro_sim *sim, model_recipe *recipe, taro_error *error) {
  const design *d = recipe->design;
  const input_port *input = d->netlist->inputs;
  recipe->tested = false;
  array_each (m, d->members) {
    if (m->kind != MEMBER_INPUT || input == d->netlist->inputs + arrlenu(d->netlist->inputs))
      continue;
    if (recipe->kind == MODEL_BENCH && strcmp(input->name, sim->bound.clock_name ?: "") == 0)
      recipe->counted_name = m->path;
    input++;
  }
  bool has_loads = false;
  array_each (t, sim->bound.tests)
    has_loads |= t->loads != NULL;
  const setting *init = settings_find(sim->settings.all, OPTION_INIT);
  if (has_loads || (init && !init->is_default && sim->bound.init != INIT_ZERO))
    return error_set(error, TARO_BAD_INPUT, "under a harness, Verilator's model takes no %s",
                     has_loads ? "program that neither the harness nor the design reads"
                               : "--init but zero");
  return simulation_check_code(sim, error) && runner_check(sim, error);
}

bool model_recipe_of(arena *a, const taro_sim *sim, model_kind kind, model_recipe *recipe,
                     taro_error *error) {
  *recipe = (model_recipe){sim->bound.design, kind, .code = sim->bound.host.code,
                           .tested = kind != MODEL_BENCH && orders_needed(sim)};
  if (recipe->design->applied_mutant && kind == MODEL_BENCH)
    return error_set(error, TARO_BAD_INPUT,
                     "Verilator's fastest model is built from the sources as they are, so it takes "
                     "no mutant: apply the mutant's patch instead");
  if (design_has_harness(recipe->design))
    return harness_recipe_of(sim, recipe, error);
  bool sets_values = sim->bound.init != INIT_ZERO;
  array_each (t, sim->bound.tests)
    sets_values |= t->loads != NULL;
  if (sets_values && kind == MODEL_BENCH)
    return error_set(error, TARO_BAD_INPUT,
                     "Verilator's fastest model takes no --init, and no program that the design "
                     "does not read itself");
  if (array_count(sim->bound.tests) > 1 && kind != MODEL_BENCH)
    return error_set(error, TARO_BAD_INPUT,
                     "Verilator's model takes one test at a time: choose it with --test");
  if (sim->bound.binding.cycle == CYCLE_SIGNAL)
    split_counted(a, sim->bound.clock_name, recipe);
  recipe->forced = orders_list_forced(a, sim);
  return runner_check(sim, error);
}

/* The netlist itself is left out: a model must not depend on what it is to check. */
static const char *design_identity(arena *a, const model_recipe *recipe) {
  const design *d = recipe->design;
  digest sum = {0};
  digest_add(&sum, recipe->code ? recipe->code->hash : "");
  if (recipe->forced)
    digest_add(&sum, recipe->forced);
  array_each (argument, d->verilator_arguments)
    digest_add(&sum, *argument);
  array_each (source, d->sources)
    digest_add(&sum, source->hash);
  if (d->applied_mutant) /* by its edit, since another version may number the mutants otherwise */
    digest_add(&sum, arena_printf(a, "%s:%u:%u:%s:%s", basename(d->mutants->file),
                                  d->mutants->start.line, d->mutants->start.column,
                                  d->mutants->original, d->mutants->replacement));
  digest_add(&sum, build_glue(a, &(model_recipe){.design = d}, "", false));
  return digest_text(a, &sum);
}

/* What a label must hold, with the reason for refusing a model that differs in each. */
typedef struct {
  const char *key, *value, *otherwise;
} label_field;

enum { LABEL_FIELDS = 4 };

static void expect_label(arena *a, const model_recipe *recipe, label_field fields[LABEL_FIELDS]) {
  const char *counted = recipe->counted_name ? arena_printf(a, "%s.%s", recipe->counted_scope ?: "",
                                                            recipe->counted_name)
                                             : "";
  /* No rule rewrites the sources of a benchmark's model. */
  const char *version = arena_printf(a, "%s %s", build_harness_identity(a, recipe),
                                     recipe->kind == MODEL_BENCH ? "" : rules_identity(a));
  fields[0] =
      (label_field){"command", kind_names[recipe->kind],
                    recipe->kind == MODEL_BENCH ? "for compare, not for bench"
                                                : "for bench, not for compare, or with --signals"};
  if (recipe->traced)
    fields[0] =
        (label_field){"command", "signals", "without --signals, or by another version of taro-sim"};
  fields[1] = (label_field){"harness", version, "by another version of taro-sim"};
  fields[2] = (label_field){
      "design", design_identity(a, recipe),
      "for another design, or from other sources, source options, --mutant or stuck bits"};
  fields[3] =
      (label_field){"counted", arena_printf(a, "%s%s", counted, recipe->tested ? " tested" : ""),
                    "for another --clock, or differs in taking --init, programs and conditions"};
}

static const char *label_text(const cJSON *label, const char *key) {
  return json_text(label, key) ?: "";
}

static void put_departures(cJSON *label, const departure *departures) {
  cJSON *list = cJSON_AddArrayToObject(label, "departures");
  array_each (d, departures) {
    cJSON *item = cJSON_CreateObject();
    cJSON_AddStringToObject(item, "what", d->what);
    cJSON_AddStringToObject(item, "file", d->at.file);
    cJSON_AddNumberToObject(item, "line", d->at.line);
    cJSON_AddBoolToObject(item, "watched", d->is_watched);
    cJSON_AddItemToArray(list, item);
  }
}

static void take_departures(arena *a, const cJSON *label, model *m) {
  const cJSON *list = json_get(label, "departures"), *item;
  departure *all = arena_new(a, departure, (size_t)cJSON_GetArraySize(list));
  m->departures = all;
  cJSON_ArrayForEach(item, list) {
    const cJSON *line = json_get(item, "line");
    all[m->departure_count++] = (departure){
        arena_strdup(a, label_text(item, "what")),
        {arena_strdup(a, label_text(item, "file")), line ? (uint32_t)line->valueint : 0},
        cJSON_IsTrue(json_get(item, "watched"))};
  }
}

static bool check_label(arena *a, const cJSON *label, const label_field *fields,
                        const char *checksum, const char *path, model *m, taro_error *error) {
  if (strcmp(label_text(label, "checksum"), checksum) != 0)
    return error_set(error, TARO_BAD_INPUT, "%s is not a saved model, or is damaged", path);
  for (int i = 0; i < LABEL_FIELDS; i++)
    if (strcmp(label_text(label, fields[i].key), fields[i].value) != 0)
      return error_set(error, TARO_BAD_INPUT, "the model %s was made %s", path,
                       fields[i].otherwise);
  if (access(path, X_OK) != 0)
    return error_from_errno(error, errno, "run", path);
  /* With a slash, the path is not looked for on PATH. */
  m->path = arena_printf(a, "%s%s", strchr(path, '/') ? "" : "./", path);
  m->flags = arena_strdup(a, label_text(label, "flags"));
  m->build_seconds = cJSON_GetNumberValue(json_get(label, "seconds"));
  m->follows_trail = cJSON_IsTrue(json_get(label, "follows_trail"));
  const char *trailing = json_text(label, "trailing_design");
  m->trailing_design = trailing ? arena_strdup(a, trailing) : NULL;
  take_departures(a, label, m);
  return true;
}

static bool read_model(arena *a, const char *path, const label_field *fields, model *m,
                       taro_error *error) {
  size_t size = 0;
  const char *bytes = file_read(a, path, &size, error);
  if (!bytes)
    return false;
  const char *newline = memrchr(bytes, '\n', size);
  cJSON *label = newline ? cJSON_Parse(newline) : NULL;
  const char *checksum = digest_of(a, bytes, newline ? (size_t)(newline - bytes) : 0);
  bool ok = check_label(a, label, fields, checksum, path, m, error);
  cJSON_Delete(label);
  return ok;
}

static bool write_program(const char *path, const char *bytes, size_t size, const char *label,
                          taro_error *error) {
  file_draft draft;
  if (!file_begin(&draft, path, error))
    return false;
  fwrite(bytes, 1, size, draft.stream);
  if (label)
    fprintf(draft.stream, "\n%s", label);
  /* Whoever may read it may run it. */
  struct stat status;
  if (fstat(fileno(draft.stream), &status) == 0 && S_ISREG(status.st_mode))
    fchmod(fileno(draft.stream), status.st_mode | (status.st_mode & 0444) >> 2);
  return file_commit(&draft, error);
}

static bool build_and_label(arena *a, const model_recipe *recipe, const label_field *fields,
                            const char *scratch, const char *path, taro_error *error) {
  double start = clock_seconds();
  departure *departures = NULL;
  bool follows_trail = false;
  const char *executable = build_model(a, recipe, scratch, &departures, &follows_trail, error);
  size_t size = 0;
  const char *bytes = executable ? file_read(a, executable, &size, error) : NULL;
  if (!bytes) {
    arrfree(departures);
    return false;
  }
  cJSON *label = cJSON_CreateObject();
  put_departures(label, departures);
  arrfree(departures);
  for (int i = 0; i < LABEL_FIELDS; i++)
    cJSON_AddStringToObject(label, fields[i].key, fields[i].value);
  cJSON_AddStringToObject(label, "checksum", digest_of(a, bytes, size));
  cJSON_AddStringToObject(label, "flags", build_flags(a, recipe->kind));
  cJSON_AddBoolToObject(label, "follows_trail", follows_trail);
  cJSON_AddNumberToObject(label, "seconds", clock_seconds() - start);
  char *text = cJSON_PrintUnformatted(label);
  bool ok = write_program(path, bytes, size, text, error);
  cJSON_free(text);
  cJSON_Delete(label);
  return ok;
}

static bool open_cached(arena *a, const model_recipe *recipe, const label_field *fields, model *m,
                        taro_error *error) {
  const char *folder = file_cache_folder(a, "verilator", error);
  if (!folder)
    return false;
  digest key = {0};
  for (int i = 0; i < LABEL_FIELDS; i++)
    digest_add(&key, fields[i].value);
  digest_add(&key, build_flags(a, recipe->kind));
  const char *path = arena_printf(a, "%s/%s.model", folder, digest_text(a, &key));
  m->origin = "cached";
  file_cache_touch(path);
  if (read_model(a, path, fields, m, error))
    return true;

  m->origin = "built";
  const char *scratch = file_make_scratch(a, folder, error);
  if (!scratch)
    return false;
  bool ok = build_and_label(a, recipe, fields, scratch, path, error);
  file_remove_tree(scratch);
  file_cache_trim();
  return ok && read_model(a, path, fields, m, error);
}

bool model_open(arena *a, const model_recipe *recipe, const char *saved, model *m,
                taro_error *error) {
  label_field fields[LABEL_FIELDS];
  expect_label(a, recipe, fields);
  *m = (model){.origin = "saved"};
  return saved ? read_model(a, saved, fields, m, error) : open_cached(a, recipe, fields, m, error);
}

/* A machine without Verilator cannot import the design that leaves the trails, so the label has it.
 */
static bool write_with_design(arena *a, const design *plain, const char *bytes, size_t size,
                              const char *path, taro_error *error) {
  const char *trailing = trails_pack(a, plain, error), *newline = memrchr(bytes, '\n', size);
  if (!trailing)
    return false;
  cJSON *label = cJSON_Parse(newline);
  cJSON_AddStringToObject(label, "trailing_design", trailing);
  char *text = cJSON_PrintUnformatted(label);
  bool ok = write_program(path, bytes, (size_t)(newline - bytes), text, error);
  cJSON_free(text);
  cJSON_Delete(label);
  return ok;
}

bool model_save(const taro_design *opened, const taro_options *options, model_kind kind,
                bool traced, const char *path, taro_error *error) {
  taro_sim *sim = taro_sim_create(opened, options, error);
  arena a = {0};
  model_recipe recipe;
  model m;
  const char *bytes = NULL;
  size_t size = 0;
  bool has_recipe = sim && model_recipe_of(&a, sim, kind, &recipe, error);
  recipe.traced = traced;
  if (has_recipe && traced && design_has_harness(recipe.design))
    has_recipe = error_set(error, TARO_BAD_INPUT, "with a harness, compare takes no --signals");
  if (has_recipe && model_open(&a, &recipe, NULL, &m, error))
    bytes = file_read(&a, m.path, &size, error);
  bool ok =
      bytes && (m.follows_trail ? write_with_design(&a, recipe.design, bytes, size, path, error)
                                : write_program(path, bytes, size, NULL, error));
  arena_free(&a);
  taro_sim_destroy(sim);
  return ok;
}
