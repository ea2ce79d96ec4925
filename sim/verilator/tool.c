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

char *tool_run(const build_context *c, const char **argv, const char *folder, taro_status blame) {
  arrput(argv, NULL);
  process_result result = {0};
  bool ok = process_run(c->arena, argv, folder, &result, c->error);
  if (ok && result.status != 0)
    ok = error_set(c->error, blame, "%s could not build Verilator's model:\n%s", argv[0],
                   result.output);
  arrfree(argv);
  return ok ? result.output : NULL;
}

const char *tool_path(const build_context *c, const char *name) {
  return arena_printf(c->arena, "%s/%s", c->scratch, name);
}

bool tool_write(const build_context *c, const char *name, const char *text) {
  const char *path = tool_path(c, name);
  return file_make_folder(path_folder(c->arena, path), 0700, c->error) &&
         file_write(path, text, strlen(text), c->error);
}
