/* The cache of imports. An entry is named by the words, the working folder and this build of
 * taro-sim, and serves while Verilator and the state of its files are the same:
 *
 *     {"checksum":"of all further lines",
 *     "import":{"verilator":..., "read":[...], "state":..., "notes":..., "mutants":[...], ...},
 *     "design":{as design.json}} */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/build_id.h"
#include "sim/base/file.h"
#include "sim/base/json.h"
#include "sim/base/process.h"
#include "sim/frontend/import.h"
#include "sim/frontend/mutate/stored.h"

typedef struct {
  arena arena;
  import_words words;
  const char *working;   /* the folder */
  const char *path;      /* of the entry; NULL if this import cannot be cached */
  const char *verilator; /* its identity; NULL if there is none */
  digest key;
} lookup;

static const char *entry_path(lookup *l, const frontend_request *request) {
  taro_error ignored;
  const char *folder = file_cache_folder(&l->arena, "designs", &ignored);
  build_id_add(&l->key);
  digest_add(&l->key, l->working);
  digest_add(&l->key, l->words.top ?: "");
  digest_add(&l->key, request->any_version ? "any" : FRONTEND_VERILATOR_VERSION);
  array_each (word, l->words.words)
    digest_add(&l->key, *word);
  array_each (path, request->variation.tapped)
    digest_add(&l->key, *path);
  array_each (r, request->variation.rooms)
    digest_add(&l->key, room_print(&l->arena, r));
  if (l->words.survey)
    survey_digest(l->words.survey, &l->key);
  if (request->variation.leaves_trail)
    digest_add(&l->key, "trail");
  stored_mutants_key(&request->variation, &l->key);
  return folder ? arena_printf(&l->arena, "%s/%s.json", folder, digest_text(&l->arena, &l->key))
                : NULL;
}

/* `verilator` is a script. It runs the executable beside it, or one that the environment names; a
 * site's own script may run any, and then only its version tells. */
static const char *identify_verilator(arena *a, const frontend_request *request) {
  taro_error ignored;
  const char *path = frontend_find_verilator(a, request->any_version, &ignored);
  if (!path)
    return NULL;
  const char *executable = file_identity(a, arena_printf(a, "%s_bin", path));
  const char *root = getenv("VERILATOR_ROOT") ?: "", *named = getenv("VERILATOR_BIN") ?: "";
  process_result version = {.output = ""};
  if (!*executable || *root || *named)
    process_run(a, (const char *[]){path, "--version", NULL}, NULL, &version, &ignored);
  return arena_printf(a, "%s, %s, %s, %s, %s", file_identity(a, path), executable, root, named,
                      version.output);
}

/* Sources that came from a filter, a pipe or a device cannot be checked for changes, so are not
 * cached. */
static bool is_repeatable(const import_words *words, const char **files) {
  array_each (path, files)
    if (access(*path, F_OK) == 0 && !file_is_plain(*path))
      return false;
  return !words->filtered;
}

static const char *first_line(arena *a, const char *rest, size_t size) {
  return arena_printf(a, "{\"checksum\":\"%s\",\n", digest_of(a, rest, size));
}

/* What follows the first line. NULL if there is no entry, or it is damaged. */
static const char *read_whole(arena *a, const char *path) {
  size_t size = 0;
  taro_error ignored;
  const char *text = file_read(a, path, &size, &ignored);
  const char *newline = text ? memchr(text, '\n', size) : NULL;
  size_t first = newline ? (size_t)(newline + 1 - text) : 0;
  bool is_whole = first && !strncmp(text, first_line(a, text + first, size - first), first);
  return is_whole ? text + first : NULL;
}

static const char *text_in(const cJSON *object, const char *key) {
  return cJSON_GetStringValue(json_get(object, key)) ?: "";
}

/* A machine without Verilator, such as a cluster's node, may use what another has imported. */
static bool is_fresh(lookup *l, const cJSON *import) {
  const char *named = getenv("TARO_VERILATOR");
  if (l->verilator ? strcmp(l->verilator, text_in(import, "verilator")) != 0 : named && *named)
    return false;
  const char **read = NULL;
  const cJSON *path;
  cJSON_ArrayForEach(path, json_get(import, "read")) {
    arrput(read, cJSON_GetStringValue(path) ?: "");
  }
  bool fresh = !strcmp(import_state(&l->arena, &l->words, read), text_in(import, "state"));
  arrfree(read);
  return fresh;
}

static design *read_design(lookup *l, const char *text) {
  const char *packed = design_pack_path(&l->arena, text, strlen(text));
  design *d = packed ? design_unpack(packed, l->path) : NULL;
  cJSON *stored = d ? NULL : cJSON_Parse(text);
  if (stored && (d = design_from_json(stored, l->path, &(taro_error){0})) && packed)
    design_pack(d, packed);
  cJSON_Delete(stored);
  return d;
}

/* The entry's two members are parsed apart, since a large design seldom needs parsing. */
static design *read_entry(lookup *l, const char **notes) {
  static const char first[] = "\"import\":", second[] = "\n\"design\":";
  arena scratch = {0};
  const char *text = read_whole(&scratch, l->path);
  const char *stored = text && !strncmp(text, first, strlen(first)) ? strstr(text, second) : NULL;
  cJSON *import = stored ? cJSON_Parse(text + strlen(first)) : NULL;
  design *d = import && is_fresh(l, import) ? read_design(l, stored + strlen(second)) : NULL;
  if (d) {
    d->folder = arena_strdup(&d->netlist->arena, l->working);
    *notes = arena_strdup(&l->arena, text_in(import, "notes"));
    stored_mutants_read(d, import);
    file_cache_touch(l->path);
  }
  cJSON_Delete(import);
  arena_free(&scratch);
  return d;
}

static const char *describe_import(lookup *l, const design *d, const import_record *record) {
  cJSON *import = cJSON_CreateObject();
  cJSON_AddStringToObject(import, "verilator", l->verilator ?: "");
  cJSON_AddItemToObject(import, "read",
                        cJSON_CreateStringArray(record->read, (int)array_count(record->read)));
  cJSON_AddStringToObject(import, "state", record->state);
  cJSON_AddStringToObject(import, "notes", record->notes);
  stored_mutants_write(d, import);
  char *printed = memory_checked(cJSON_PrintUnformatted(import));
  const char *text = arena_strdup(&l->arena, printed);
  cJSON_free(printed);
  cJSON_Delete(import);
  return text;
}

static bool write_entry(lookup *l, const design *d, const import_record *record,
                        taro_error *error) {
  arena *a = &l->arena;
  file_draft draft;
  if (!file_begin(&draft, l->path, error))
    return false;
  char *stored = design_to_json(d, l->working);
  const char *head = arena_printf(a, "\"import\":%s,\n\"design\":", describe_import(l, d, record));
  char *rest = arena_alloc(a, strlen(head) + strlen(stored) + sizeof "}\n");
  stpcpy(stpcpy(stpcpy(rest, head), stored), "}\n"); /* printf stops at 2 GiB */
  free(stored);
  fputs(first_line(a, rest, strlen(rest)), draft.stream);
  fputs(rest, draft.stream);
  return file_commit(&draft, error);
}

static design *import_and_store(lookup *l, const frontend_request *request, const char **notes,
                                taro_error *error) {
  import_record record;
  design *d = import_sources(&l->arena, request, &l->words, &record, error);
  *notes = record.notes;
  taro_error fault;
  if (d && l->path && is_repeatable(&l->words, record.read)) {
    if (!write_entry(l, d, &record, &fault))
      *notes =
          arena_printf(&l->arena, "%snote: the import is not cached: %s\n", *notes, fault.message);
    file_cache_trim();
  }
  arrfree(record.read);
  return d;
}

static const char **copy_words(arena *home, const char **words) {
  const char **copies = NULL;
  array_each (word, words)
    arrput(copies, arena_strdup(home, *word));
  return copies;
}

/* Adds what the entry leaves out, since it can change while the entry stays valid. */
static void complete(design *d, const import_words *words) {
  arena *home = &d->netlist->arena;
  const design_code *code = &words->code;
  data_copies_take(d);
  d->code = (design_code){copy_words(home, code->files),
                          copy_words(home, code->compiler_flags),
                          copy_words(home, code->linker_flags),
                          code->prefix ? arena_strdup(home, code->prefix) : NULL,
                          code->build_folder ? arena_strdup(home, code->build_folder) : NULL,
                          copy_words(home, words->survey ? words->survey->headers : NULL)};
  if (words->survey && words->survey->init)
    arrput(d->defaults, arena_printf(home, "--init=%s", words->survey->init));
  array_each (list, words->lists) {
    const char *path =
        file_is_plain(list->path) ? design_path(d, list->path) : arena_strdup(home, list->path);
    arrput(d->lists, ((design_source){path, arena_strdup(home, list->hash)}));
  }
  array_each (plusarg, words->plusargs)
    arrput(d->defaults, arena_printf(home, "--plusarg=%s", *plusarg + 1));
}

design *frontend_import(const frontend_request *request, taro_error *error) {
  char *working = getcwd(NULL, 0);
  lookup l = {.working = working};
  design *d = NULL;
  const char *notes = "";
  if (import_words_read(request, &l.words, error)) {
    l.path = working ? entry_path(&l, request) : NULL;
    l.verilator = identify_verilator(&l.arena, request);
    d = l.path ? read_entry(&l, &notes) : NULL;
    d = d ?: import_and_store(&l, request, &notes, error);
  }
  if (request->notes)
    fputs(notes, request->notes);
  if (d) {
    d->applied_mutant = request->variation.mutant;
    complete(d, &l.words);
  }
  import_words_free(&l.words);
  arena_free(&l.arena);
  free(working);
  return d;
}
