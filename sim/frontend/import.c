/* Sources or a tree to a design, with the record of where it came from. */
#include "sim/frontend/import.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/digest.h"
#include "sim/base/file.h"
#include "sim/frontend/draft/lower.h"
#include "sim/frontend/edits.h"
#include "sim/frontend/tree/source.h"
#include "sim/netlist/verify.h"

enum { MOST_ATTEMPTS = 4 };

static design *lower_in_working_folder(tree *t, const char *top, const harness_survey *survey,
                                       const struct room *wishes, FILE *notes, taro_error *error) {
  char *folder = getcwd(NULL, 0);
  if (!folder) {
    error_from_errno(error, errno, "find", "the working folder");
    return NULL;
  }
  design *d = design_create();
  d->folder = arena_strdup(&d->netlist->arena, folder);
  d->top = top ? arena_strdup(&d->netlist->arena, top) : NULL;
  free(folder);
  array_each (r, wishes)
    arrput(d->wished_rooms,
           ((struct room){r->kind, arena_strdup(&d->netlist->arena, r->name), r->size}));
  if (lower_tree(t, d, survey, notes, error) &&
      (netlist_verify(d->netlist, error) ||
       error_prefix(error, "the lowering has made a faulty netlist: ")))
    return d;
  design_destroy(d);
  return NULL;
}

design *frontend_import_tree(const char *path, taro_error *error) {
  arena scratch = {0};
  int stem = (int)strlen(path) - (frontend_is_tree(path) ? (int)strlen(".json") : 0);
  const char *meta = arena_printf(&scratch, "%.*s.meta.json", stem, path);
  tree t;
  bool read = tree_read(&t, path, access(meta, F_OK) == 0 ? meta : NULL, error);
  source_facts facts = read ? source_scan_all(&t) : (source_facts){0};
  t.units_differ = facts.has_other_unit;
  if (facts.altered_file)
    read = error_set(error, TARO_BAD_INPUT,
                     "%s:%u: a .tree.json alters this string, as it does any with -> in it: import "
                     "the sources instead",
                     facts.altered_file, facts.altered_line);
  design *d = read ? lower_in_working_folder(&t, NULL, NULL, NULL, NULL, error) : NULL;
  if (d)
    data_copies_take(d);
  tree_free(&t);
  arena_free(&scratch);
  return d;
}

/* Verilator gives its own files names such as <built-in> and <verilated_std>. */
static bool is_users(const tree_file *file) {
  return file->path && !(*file->path == '<' && strchr(file->path, 0)[-1] == '>');
}

/* A name that a `line directive gives need not be a file. */
static void record_sources(design *d, const tree *t) {
  array_each (file, t->files) {
    const char *hash = is_users(file) ? file_hash(&d->netlist->arena, file->path) : NULL;
    if (hash)
      arrput(d->sources, ((design_source){design_path(d, file->path), hash}));
  }
}

static const char **list_files(arena *a, const tree *t) {
  const char **paths = NULL;
  array_each (file, t->files) {
    const char *path = is_users(file) ? file->path : file->real_path;
    if (is_users(file) || (path && *path == '/'))
      arrput(paths, arena_strdup(a, path));
  }
  return paths;
}

static void record_arguments(design *d, const char **words) {
  arena *home = &d->netlist->arena;
  array_each (word, words) {
    int prefix = strncmp(*word, "-I/", 3) ? 0 : 2;
    arrput(d->verilator_arguments,
           arena_printf(home, "%.*s%s", prefix, *word, design_path(d, *word + prefix)));
  }
  arrput(d->verilator_arguments, "--top-module");
  arrput(d->verilator_arguments, d->top);
}

static design *import_in(arena *a, const frontend_request *request, const import_words *words,
                         const char *scratch, import_record *record, taro_error *error) {
  /* The cover points of a design with marked mutants are theirs alone. */
  const char **all = frontend_copy_words(words->words, !request->variation.has_mutants);
  if (words->top) {
    arrput(all, "--top-module");
    arrput(all, words->top);
  }
  tree t = {0};
  design *d = NULL;
  if (elaborate_sources(a, request, all, scratch, &t, error))
    d = lower_in_working_folder(&t, words->top ?: t.top, words->survey, request->variation.rooms,
                                request->notes, error);
  if (d) {
    record_arguments(d, words->words);
    record_sources(d, &t);
    record->read = list_files(a, &t);
  }
  tree_free(&t);
  arrfree(all);
  return d;
}

static design *import_once(arena *a, const frontend_request *request, const import_words *words,
                           import_record *record, taro_error *error) {
  const char *scratch = file_make_scratch(a, NULL, error);
  if (!scratch)
    return NULL;
  char *notes = NULL;
  size_t size = 0;
  frontend_request noted = *request;
  noted.notes = memory_checked(open_memstream(&notes, &size));
  design *d = import_in(a, &noted, words, scratch, record, error);
  record->notes = arena_take_stream(a, noted.notes, &notes);
  file_remove_tree(scratch);
  return d;
}

static const char *state_of(arena *a, const char **read, const char **candidates) {
  digest sum = {0};
  array_each (path, read)
    digest_add(&sum, file_hash(a, *path) ?: "");
  array_each (path, candidates) {
    char real[PATH_MAX];
    digest_add(&sum, *path);
    digest_add(&sum, realpath(*path, real) ?: ""); /* which is all that the tree may have of it */
  }
  return digest_text(a, &sum);
}

const char *import_state(arena *a, const import_words *words, const char **read) {
  const char **candidates = search_candidates(a, words, read);
  const char *hash = state_of(a, read, candidates);
  arrfree(candidates);
  return hash;
}

/* Fills the record's state, and returns a file that changed during the import, or NULL. The hashes
 * are taken first: if nothing has changed afterwards, they are those of what Verilator read. */
static const char *find_edit(arena *a, const import_words *words, edit_watch *watch,
                             import_record *record, const char ***known) {
  const char **paths = search_candidates(a, words, record->read);
  record->state = state_of(a, record->read, paths);
  array_each (path, record->read)
    arrput(paths, *path);
  const char *edited = NULL;
  array_each (path, paths) {
    edited = edited ?: edits_touched(watch, *path) ? *path : NULL;
    arrput(*known, *path);
  }
  arrfree(paths);
  return edited;
}

design *import_sources(arena *a, const frontend_request *request, const import_words *words,
                       import_record *record, taro_error *error) {
  const char **known = NULL, *edited = NULL;
  array_each (file, words->files)
    arrput(known, *file);
  edit_watch watch = {0};
  design *d = NULL;
  for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    *record = (import_record){.notes = ""};
    edits_watch(&watch, known);
    d = import_once(a, request, words, record, error);
    edited = d ? find_edit(a, words, &watch, record, &known) : NULL;
    if (!edited)
      break;
    design_destroy(d);
    d = NULL;
    arrfree(record->read);
  }
  if (edited)
    error_set(error, TARO_BAD_INPUT, "%s keeps changing while it is being imported", edited);
  edits_free(&watch);
  arrfree(known);
  return d;
}
