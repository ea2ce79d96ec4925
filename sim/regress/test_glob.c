/* Makes a test of each file that --programs [TARGET=]GLOB[@BASE] matches. */
#include <glob.h>
#include <string.h>

#include "sim/base/file.h"
#include "sim/base/template.h"
#include "sim/bind/data_files.h"
#include "sim/bind/names.h"
#include "sim/regress/test_list.h"

typedef struct {
  const char *name;
  enum { TO_MEMORY, TO_FILE, TO_PLUSARG, TO_ARGUMENT } kind;
  uint64_t base;
} program_target;

/* The only memory that the design fills from a file, or NULL. */
static const char *sole_memory(const netlist *n) {
  const char *name = NULL;
  array_each (s, n->setup) {
    if (s->kind != STATEMENT_READMEMH && s->kind != STATEMENT_READMEMB)
      continue;
    if (name && name != n->memories[s->target].name)
      return NULL;
    name = n->memories[s->target].name;
  }
  return name;
}

static bool is_hex_file(const char *path) {
  arena scratch = {0};
  program p = {.path = path};
  p.bytes = file_read(&scratch, path, &p.size, &(taro_error){0});
  bool is_hex = p.bytes && program_is_hex(&p);
  arena_free(&scratch);
  return is_hex;
}

static bool has_program_mark(const list_maker *m) {
  array_each (argument, m->settings->arguments)
    if (strstr(argument->value, "%p"))
      return true;
  return false;
}

static bool find_target(const list_maker *m, const char *first, program_target *to) {
  bool open = false;
  const char **files = data_files_named(m->arena, m->netlist, false, &open);
  if (!to->name && !has_program_mark(m))
    to->name = array_count(files) == 1 && !to->base && is_hex_file(first) ? files[0]
               : m->has_harness                                           ? NULL
                                                                          : sole_memory(m->netlist);
  bool is_file = false;
  array_each (file, files)
    is_file |= to->name && strcmp(*file, to->name) == 0;
  arrfree(files);
  if (!to->name && !m->has_harness)
    return error_set(
        m->error, TARO_BAD_INPUT,
        "say where each program goes: MEMORY=GLOB, FILE=GLOB for a file that the design "
        "reads, or +PLUSARG=GLOB");
  to->kind = !to->name || *to->name == '-' ? TO_ARGUMENT
             : to->name[0] == '+'          ? TO_PLUSARG
             : is_file                     ? TO_FILE
                                           : TO_MEMORY;
  if (to->kind != TO_MEMORY)
    return !to->base || error_set(m->error, TARO_BAD_INPUT, "only a memory takes a base");
  if (names_find_memory(m->netlist, to->name, m->error) != NO_INDEX)
    return true;
  to->kind = TO_FILE;
  return (open || m->has_harness) && !to->base; /* a name that it puts together as it runs */
}

/* Its path from the folder that all share, and its extension only if they differ in that. */
static const char *name_of(arena *a, const char *path, size_t shared, bool keeps_extension) {
  const char *dot = strrchr(basename(path), '.');
  bool whole = keeps_extension || !dot || dot == basename(path);
  return arena_copy(a, path + shared, (whole ? strlen(path) : (size_t)(dot - path)) - shared);
}

static const char *extension_of(const char *path) {
  return strrchr(basename(path), '.') ?: "";
}

static bool add_tests(const list_maker *m, const program_target *to, char **paths) {
  size_t shared = (size_t)(basename(paths[0]) - paths[0]);
  bool keeps_extension = false;
  for (char **path = paths; *path; path++) {
    while (shared && (strncmp(*path, paths[0], shared) != 0 || paths[0][shared - 1] != '/'))
      shared--;
    keeps_extension |= strcmp(extension_of(*path), extension_of(paths[0])) != 0;
  }
  for (; *paths; paths++) {
    const char *path = arena_strdup(m->arena, *paths);
    test *t = test_list_add(m, name_of(m->arena, path, shared, keeps_extension));
    if (to->kind == TO_MEMORY)
      arrput(t->loads, ((load_order){to->name, path, to->base, PROGRAM_OF_TEST}));
    else if (to->kind == TO_FILE)
      arrput(t->files, ((redirection){to->name, path}));
    else if (to->name)
      arrput(*(to->kind == TO_PLUSARG ? &t->plusargs : &t->arguments),
             arena_printf(m->arena, "%s=%s", to->name, template_quote(m->arena, path)));
    else if (!has_program_mark(m))
      arrput(t->arguments, template_quote(m->arena, path));
    t->program_argument = to->kind == TO_ARGUMENT ? path : NULL;
    t->has_program_plusarg = to->kind == TO_PLUSARG;
    if (test_list_chooses(m, t->name) && !test_list_finish(m, t))
      return false;
  }
  return true;
}

bool test_glob_expand(const list_maker *m, const setting *s) {
  char *pattern = arena_strdup(m->arena, s->value);
  program_target to = {.name = strchr(pattern, '=') ? strsep(&pattern, "=") : NULL};
  to.base = test_list_take_base(pattern);
  glob_t found;
  bool ok = (glob(pattern, GLOB_BRACE | GLOB_TILDE, NULL, &found) == 0 ||
             error_set(m->error, TARO_BAD_INPUT, "no file matches")) &&
            find_target(m, found.gl_pathv[0], &to) && add_tests(m, &to, found.gl_pathv);
  globfree(&found);
  return ok || setting_blame(s, m->error);
}
