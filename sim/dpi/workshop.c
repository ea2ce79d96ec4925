#include "sim/dpi/workshop.h"

#include <string.h>

#include "sim/base/array.h"
#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/dpi/carried.h"

bool workshop_open(workshop *w, arena *a, const char *folder, taro_error *error) {
  *w = (workshop){a, folder, .warnings = "", .error = error};
  for (const carried_file *file = dpi_carried; file->path; file++)
    if (!workshop_write(w, file->path, file->text))
      return false;
  return true;
}

void workshop_close(workshop *w) {
  workshop_await(w, true);
  arrfree(w->words);
  arrfree(w->running);
}

bool workshop_write(workshop *w, const char *name, const char *text) {
  const char *path = arena_printf(w->arena, "%s/%s", w->folder, name);
  return file_make_folder(path_folder(w->arena, path), 0700, w->error) &&
         file_add(path, true, text, strlen(text), w->error);
}

char *workshop_read(const workshop *w, const char *name) {
  return file_read(w->arena, arena_printf(w->arena, "%s/%s", w->folder, name), NULL,
                   &(taro_error){0});
}

void workshop_add(workshop *w, const char *flags) {
  for (char *rest = arena_strdup(w->arena, flags); rest;)
    arrput(w->words, strsep(&rest, " "));
}

static void await_first(workshop *w) {
  process_result result = process_wait(w->running, w->arena);
  arrdel(w->running, 0);
  if (result.status != 0)
    w->fault = w->fault ?: result.output;
  else
    w->warnings = arena_printf(w->arena, "%s%s", w->warnings, result.output);
}

bool workshop_start(workshop *w) {
  while (arrlenu(w->running) >= process_cores())
    await_first(w);
  process p;
  arrput(w->words, NULL);
  bool ok = process_start(&p, w->words, w->folder, w->error) ||
            error_prefix(w->error, "C and C++ files need a compiler: ");
  if (ok)
    arrput(w->running, p);
  array_clear(w->words);
  return ok;
}

bool workshop_await(workshop *w, bool ok) {
  while (arrlenu(w->running))
    await_first(w);
  return ok;
}

void workshop_list_inputs(const workshop *w, const char *name, const char ***inputs) {
  for (char *at = workshop_read(w, name); at && *(at += strspn(at, " \n\\"));) {
    char *start = at, *end = at;
    for (; *at && *at != ' ' && *at != '\n'; at++)
      *end++ = *(at += *at == '\\' && at[1] == ' ');
    if (end[-1] != ':')
      arrput(*inputs, arena_copy(w->arena, start, (size_t)(end - start)));
  }
}
