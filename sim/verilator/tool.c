#include "sim/verilator/tool.h"

#include <string.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/process.h"

void tool_add_flags(arena *a, const char ***argv, const char *flags) {
  char *rest = NULL;
  for (char *word = strtok_r(arena_strdup(a, flags), " ", &rest); word;
       word = strtok_r(NULL, " ", &rest))
    arrput(*argv, word);
}

char *tool_run(const workshop *w, const char **argv, const char *folder, taro_status blame) {
  arrput(argv, NULL);
  process_result result = {0};
  bool ok = process_run(w->arena, argv, folder, &result, w->error);
  if (ok && result.status != 0)
    ok = error_set(w->error, blame, "%s could not build Verilator's model:\n%s", argv[0],
                   result.output);
  arrfree(argv);
  return ok ? result.output : NULL;
}

const char *tool_path(const workshop *w, const char *name) {
  return arena_printf(w->arena, "%s/%s", w->scratch, name);
}

bool tool_write(const workshop *w, const char *name, const char *text) {
  const char *path = tool_path(w, name);
  return file_make_folder(path_folder(w->arena, path), 0700, w->error) &&
         file_write(path, text, strlen(text), w->error);
}
