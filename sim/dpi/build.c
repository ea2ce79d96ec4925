/* The cache has a list for each set of sources, flags and functions, of the files that their last
 * build read. What it made is named by that set and by the state of those files. */
#include "sim/dpi/build.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "sim/base/build_id.h"
#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/dpi/compile.h"
#include "sim/dpi/flags.h"
#include "sim/dpi/glue.h"

typedef struct {
  arena arena;
  design *design;
  code_image wanted;
  const char *folder; /* of the cache */
  digest key;
  const char *list; /* its path */
} lookup;

static bool find_files(lookup *l, taro_error *error) {
  const design *d = l->design;
  const char **next = l->wanted.files =
      arena_new(&l->arena, const char *, arrlenu(d->code.files) + 1);
  array_each (file, d->code.files) {
    const char *here = file_resolve(&l->arena, path_join(&l->arena, d->folder, *file));
    *next = access(here, F_OK) == 0 ? here : flags_find(&l->arena, d, *file);
    if (access(*next++, R_OK) != 0)
      return error_from_errno(error, errno, "read", *file);
  }
  return true;
}

static bool describe(lookup *l, taro_error *error) {
  arena *a = &l->arena;
  const design *d = l->design;
  code_image *wanted = &l->wanted;
  wanted->interface = glue_interface(a, d);
  wanted->functions = code_image_list_functions(a, d);
  wanted->folder = d->folder;
  wanted->header = d->code.prefix ? arena_printf(a, "%s__Dpi.h", basename(d->code.prefix))
                                  : arena_printf(a, "V%s__Dpi.h", basename(d->top));
  if (!find_files(l, error) ||
      !(wanted->compiler_words = flags_split(a, d, d->code.compiler_flags, error)) ||
      !(wanted->linker_words = flags_split(a, d, d->code.linker_flags, error)) ||
      !(l->folder = file_cache_folder(a, "code", error)))
    return false;
  build_id_add(&l->key);
  digest_add(&l->key, code_image_note(a, wanted));
  digest_add(&l->key, glue_header(a, d));
  l->list = arena_printf(a, "%s/%s.inputs", l->folder, digest_text(a, &l->key));
  return true;
}

/* `paths` has a zero byte after each. */
static const char *entry_for(lookup *l, const char *paths, size_t size) {
  digest sum = l->key;
  for (const char *path = paths; path < paths + size; path += strlen(path) + 1) {
    digest_add(&sum, path);
    digest_add(&sum, file_identity(&l->arena, path));
  }
  return arena_printf(&l->arena, "%s/%s.so", l->folder, digest_text(&l->arena, &sum));
}

static const char *find_entry(lookup *l) {
  size_t size = 0;
  const char *paths = file_read_raw(&l->arena, l->list, &size, &(taro_error){0});
  const char *entry = paths ? entry_for(l, paths, size) : NULL;
  if (!entry || access(entry, R_OK) != 0)
    return NULL;
  file_cache_touch(l->list);
  file_cache_touch(entry);
  return entry;
}

static bool has_changed_since(const char *path, struct timespec start) {
  struct stat status;
  return stat(path, &status) != 0 || status.st_ctim.tv_sec > start.tv_sec ||
         (status.st_ctim.tv_sec == start.tv_sec && status.st_ctim.tv_nsec > start.tv_nsec);
}

/* If a file has changed meanwhile, the outcome gets a name that no later run asks for. */
static const char *store(lookup *l, const compiled_code *made, struct timespec start,
                         taro_error *error) {
  char *paths = NULL;
  bool is_stale = false;
  array_each (path, made->inputs) {
    array_append(&paths, *path, strlen(*path) + 1);
    is_stale |= has_changed_since(*path, start);
  }
  const char *entry = is_stale ? arena_printf(&l->arena, "%s/%s.so", l->folder, made->image->hash)
                               : entry_for(l, paths, arrlenu(paths));
  bool ok =
      (rename(made->image->path, entry) == 0 || error_from_errno(error, errno, "write", entry)) &&
      (is_stale || file_write(l->list, paths, arrlenu(paths), error));
  arrfree(paths);
  return ok ? entry : NULL;
}

static const char *build(lookup *l, FILE *notes, taro_error *error) {
  const char *scratch = file_make_scratch(&l->arena, l->folder, error), *entry = NULL;
  if (!scratch)
    return NULL;
  struct timespec start;
  clock_gettime(CLOCK_REALTIME, &start);
  compiled_code made;
  if (compile_code(&l->arena, l->design, &l->wanted, scratch, &made, error))
    entry = store(l, &made, start, error);
  if (entry && notes)
    fputs(made.warnings, notes);
  arrfree(made.inputs);
  file_remove_tree(scratch);
  file_cache_trim();
  return entry;
}

bool dpi_build(design *d, FILE *notes, taro_error *error) {
  if (!d->code.files && !design_first_import(d))
    return true;
  if (d->code.files && !d->dpi_functions)
    return error_set(
        error, TARO_BAD_INPUT,
        "%s is C++ or object code, but the design has no DPI, and taro-sim cannot run a "
        "main(): leave it out, and drive the design from Verilog, with options or with "
        "--testbench",
        d->code.files[0]);
  lookup l = {.design = d};
  const char *entry = describe(&l, error) ? find_entry(&l) ?: build(&l, notes, error) : NULL;
  d->library = entry && design_first_import(d) ? arena_strdup(&d->netlist->arena, entry) : NULL;
  arena_free(&l.arena);
  return entry != NULL;
}
