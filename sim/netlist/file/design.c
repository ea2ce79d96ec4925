/* Creating and destroying a design, and finding the folder of its file. */
#include "sim/netlist/file/design.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "sim/base/path.h"
#include "sim/netlist/file/design_schema.h"

design *design_create(void) {
  netlist *n = netlist_create();
  design *d = arena_new(&n->arena, design, 1);
  *d = (design){.netlist = n, .top = "", .folder = "."};
  return d;
}

void design_code_free(design_code *code) {
  arrfree(code->files);
  arrfree(code->compiler_flags);
  arrfree(code->linker_flags);
  arrfree(code->headers);
}

void design_destroy(design *d) {
  if (!d)
    return;
  arrfree(d->verilator_arguments);
  arrfree(d->sources);
  arrfree(d->lists);
  arrfree(d->files);
  arrfree(d->dpi_functions);
  arrfree(d->dpi_scopes);
  arrfree(d->members);
  arrfree(d->rooms);
  arrfree(d->wished_rooms);
  design_code_free(&d->code);
  arrfree(d->defaults);
  arrfree(d->mutants);
  arrfree(d->plain_draws);
  netlist_destroy(d->netlist);
}

const char *design_path(const design *d, const char *path) {
  arena *home = &d->netlist->arena;
  return *path == '/' ? path_relative(home, d->folder, path) : arena_strdup(home, path);
}

uint32_t design_room_of_strings(const design *d) {
  array_each (r, d->rooms)
    if (r->kind == ROOM_STRING)
      return (uint32_t)(r - d->rooms) + 1;
  return 0;
}

char *design_file_folder(arena *a, const char *path, taro_error *error) {
  char *real = arena_alloc(a, PATH_MAX);
  struct stat status;
  bool exists = stat(path, &status) == 0;
  if (exists && S_ISREG(status.st_mode) && realpath(path, real))
    return dirname(real);
  if (realpath(exists ? "." : dirname(arena_strdup(a, path)), real))
    return real;
  error_from_errno(error, errno, "find the folder of", path);
  return NULL;
}

/* The sources need not be on this machine, so their folder may not exist. */
bool design_place_folder(design *d, const char *path, taro_error *error) {
  arena *a = &d->netlist->arena;
  const char *home = design_file_folder(a, path, error);
  if (!home)
    return false;
  const char *stored = d->stored_folder;
  const char *joined = *stored == '/' ? stored : arena_printf(a, "%s/%s", home, stored);
  const char *real = realpath(joined, arena_alloc(a, PATH_MAX));
  d->folder = real ? real : joined;
  return true;
}

uint32_t design_harness_function(const design *d, const char *name) {
  array_each (f, d->dpi_functions)
    if (f->is_harness && strcmp(f->name, name) == 0)
      return (uint32_t)(f - d->dpi_functions);
  return NO_INDEX;
}

const dpi_function *design_first_import(const design *d) {
  array_each (f, d->dpi_functions)
    if (f->is_called)
      return f;
  return NULL;
}
