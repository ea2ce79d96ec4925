/* Sources or a tree to a design, with the record of where it came from. */
#include "sim/frontend/import.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/digest.h"
#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/frontend/elaborate.h"
#include "sim/frontend/lower.h"
#include "sim/frontend/source.h"
#include "sim/frontend/verilator.h"
#include "sim/netlist/format.h"
#include "sim/netlist/verify.h"

const char *import_hash_file(arena *a, const char *path, taro_error *error) {
  arena scratch = {0};
  size_t size = 0;
  const char *text = file_read(&scratch, path, &size, error);
  const char *hash = text ? digest_of(a, text, size) : NULL;
  arena_free(&scratch);
  return hash;
}

static void copy_file(design *d, const char *name, const char *source) {
  arena *home = &d->netlist->arena;
  array_each (file, d->files)
    if (!strcmp(file->name, name))
      return;
  taro_error ignored;
  const char *text = file_read(home, path_join(home, d->folder, name), NULL, &ignored);
  if (!text && source)
    text = file_read(home,
                     path_join(home, path_folder(home, path_join(home, d->folder, source)), name),
                     NULL, &ignored);
  if (text)
    arrput(d->files, ((design_file){arena_strdup(home, name), text}));
}

void import_copy_files(design *d) {
  const netlist *n = d->netlist;
  arrfree(d->files);
  array_each (s, n->setup) {
    bool reads = s->kind == STATEMENT_READMEMH || s->kind == STATEMENT_READMEMB;
    if (!reads || !netlist_constant(n, s->args[0]))
      continue;
    char *name = NULL;
    format_characters(&name, netlist_constant(n, s->args[0]), netlist_width(n, s->args[0]));
    arrput(name, 0);
    copy_file(d, name, s->at.file);
    arrfree(name);
  }
}

static design *lower_in_working_folder(tree *t, const char *top, FILE *notes, taro_error *error) {
  char *folder = getcwd(NULL, 0);
  if (!folder) {
    error_from_errno(error, errno, "find", "the working folder");
    return NULL;
  }
  design *d = design_create();
  d->folder = arena_strdup(&d->netlist->arena, folder);
  d->top = top ? arena_strdup(&d->netlist->arena, top) : NULL;
  free(folder);
  if (lower_tree(t, d, notes, error) &&
      (netlist_verify(d->netlist, error) ||
       error_prefix(error, "the lowering has made a faulty netlist: "))) {
    import_copy_files(d);
    return d;
  }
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
  design *d = read ? lower_in_working_folder(&t, NULL, NULL, error) : NULL;
  tree_free(&t);
  arena_free(&scratch);
  return d;
}

/* Verilator also lists its own files, such as <built-in>, and names that `line directives give. */
static bool record_sources(design *d, const tree *t, taro_error *error) {
  arena *home = &d->netlist->arena;
  array_each (file, t->files) {
    if (!file->path || *file->path == '<' || access(file->path, F_OK) != 0)
      continue;
    design_source source = {*file->path == '/' ? path_relative(home, d->folder, file->path)
                                               : arena_strdup(home, file->path),
                            import_hash_file(home, file->path, error)};
    if (!source.hash)
      return false;
    arrput(d->sources, source);
  }
  return true;
}

static void record_arguments(design *d, const char **words) {
  arena *home = &d->netlist->arena;
  array_each (word, words) {
    size_t prefix = strncmp(*word, "-I/", 3) ? 0 : 2;
    const char *rest = *word + prefix;
    rest = *rest == '/' ? path_relative(home, d->folder, rest) : rest;
    arrput(d->verilator_arguments, arena_printf(home, "%.*s%s", (int)prefix, *word, rest));
  }
  arrput(d->verilator_arguments, "--top-module");
  arrput(d->verilator_arguments, d->top);
}

/* Without --top, Verilator names its output after the first file, which need not be the top's. */
static const char *find_top(arena *a, const tree *t, const char *file_stem) {
  const char *top = NULL;
  ast_each_child (item, ast_child(t->root, SLOT_modulesp) ?: t->root) {
    size_t length = strcspn(item->name, ".");
    if (item->kind != AST_VAR || !item->name[length] || !strncmp(item->name, "__V", 3))
      continue;
    if (length == strlen(file_stem) && !strncmp(item->name, file_stem, length))
      return file_stem;
    top = top ?: arena_copy(a, item->name, length);
  }
  return top ?: file_stem;
}

static design *import_in(arena *a, const frontend_request *request, const char **words,
                         const char *scratch, taro_error *error) {
  tree t = {0};
  verilator_output output;
  design *d = NULL;
  if (elaborate_sources(a, request, words, scratch, &output, &t, error)) {
    if (request->notes)
      fputs(output.warnings, request->notes);
    d = lower_in_working_folder(&t, request->top ?: find_top(a, &t, output.top), request->notes,
                                error);
  }
  if (d && !record_sources(d, &t, error)) {
    design_destroy(d);
    d = NULL;
  }
  tree_free(&t);
  return d;
}

design *import_expanded(const frontend_request *request, const char **words, taro_error *error) {
  arena a = {0};
  const char **all = NULL;
  array_each (word, words)
    arrput(all, *word);
  if (request->top) {
    arrput(all, "--top-module");
    arrput(all, request->top);
  }
  const char *temporary = getenv("TMPDIR");
  const char *scratch = file_make_scratch(&a, temporary && *temporary ? temporary : "/tmp", error);
  design *d = scratch ? import_in(&a, request, all, scratch, error) : NULL;
  if (d)
    record_arguments(d, words);
  if (scratch)
    file_remove_tree(scratch);
  arrfree(all);
  arena_free(&a);
  return d;
}

design *frontend_import(const frontend_request *request, taro_error *error) {
  arena a = {0};
  const char **words = NULL;
  design *d = verilator_expand_arguments(&a, request, &words, error)
                  ? import_expanded(request, words, error)
                  : NULL;
  arrfree(words);
  arena_free(&a);
  return d;
}
