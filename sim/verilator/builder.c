#include "sim/verilator/builder.h"

#include <string.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/process.h"

const char **builder_words(const builder *b, const char **argv, const char *flags) {
  char *rest = arena_strdup(b->arena, flags);
  for (char *word; (word = strtok_r(rest, " ", &rest));)
    arrput(argv, word);
  return argv;
}

char *builder_run(const builder *b, const char **argv, const char *folder, taro_status blame) {
  arrput(argv, NULL);
  process_result result = {0};
  bool ok = process_run(b->arena, argv, folder, &result, b->error);
  if (ok && result.status != 0)
    ok = error_set(b->error, blame, "%s could not build Verilator's model:\n%s", argv[0],
                   result.output);
  arrfree(argv);
  return ok ? result.output : NULL;
}

const char *builder_path(const builder *b, const char *name) {
  return arena_printf(b->arena, "%s/%s", b->scratch, name);
}

bool builder_write(const builder *b, const char *name, const char *text) {
  const char *path = builder_path(b, name);
  return file_make_folder(path_folder(b->arena, path), 0700, b->error) &&
         file_write(path, text, strlen(text), b->error);
}
