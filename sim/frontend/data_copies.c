/* The copies that a design keeps of the data files that it reads by a constant name. */
#include "sim/frontend/import.h"

#include <string.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/netlist/format.h"

/* NULL unless the statement reads a file by a constant name. */
static const char *name_read_by(arena *a, const netlist *n, const statement *s) {
  bool reads = s->kind == STATEMENT_READMEMH || s->kind == STATEMENT_READMEMB;
  if (!reads || !netlist_constant(n, s->args[0]))
    return NULL;
  char *text = NULL;
  format_characters(&text, netlist_constant(n, s->args[0]), netlist_width(n, s->args[0]));
  const char *name = arena_copy(a, text, arrlenu(text));
  arrfree(text);
  return name;
}

const char *data_copies_original(arena *a, const design *d, const char *name) {
  const char *path = path_join(a, d->folder, name);
  if (file_is_plain(path))
    return path;
  array_each (s, d->netlist->setup) {
    const char *read = s->at.file ? name_read_by(a, d->netlist, s) : NULL;
    if (!read || strcmp(read, name) != 0)
      continue;
    path = path_join(a, path_folder(a, path_join(a, d->folder, s->at.file)), name);
    if (file_is_plain(path))
      return path;
  }
  return NULL;
}

void data_copies_take(design *d) {
  arena scratch = {0}, *home = &d->netlist->arena;
  array_each (s, d->netlist->setup) {
    const char *name = name_read_by(&scratch, d->netlist, s);
    array_each (file, d->files)
      name = name && strcmp(file->name, name) != 0 ? name : NULL;
    const char *path = name ? data_copies_original(&scratch, d, name) : NULL;
    taro_error ignored;
    const char *text = path ? file_read(home, path, NULL, &ignored) : NULL;
    if (text)
      arrput(d->files, ((design_file){arena_strdup(home, name), text}));
  }
  arena_free(&scratch);
}
