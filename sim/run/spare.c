#include "sim/run/spare.h"

#include <sys/stat.h>

static bool is_plain(const char *path, struct stat *status) {
  return path && stat(path, status) == 0 && S_ISREG(status->st_mode);
}

/* `inputs` is an stb_ds array, which this frees. Its entries may be NULL. */
static bool spare(const char **inputs, const char *path, taro_error *error) {
  struct stat written, read;
  bool ok = true;
  bool exists = is_plain(path, &written);
  array_each (input, inputs)
    if (exists && ok && is_plain(*input, &read) && read.st_dev == written.st_dev &&
        read.st_ino == written.st_ino)
      ok = error_set(error, TARO_BAD_INPUT, "will not write over %s, which is an input", path);
  arrfree(inputs);
  return ok;
}

bool spare_sources(const design *d, const char *path, taro_error *error) {
  arena scratch = {0};
  const char **inputs = NULL;
  array_each (source, d->sources)
    arrput(inputs, *source->path == '/' || !d->folder
                       ? source->path
                       : arena_printf(&scratch, "%s/%s", d->folder, source->path));
  bool ok = spare(inputs, path, error);
  arena_free(&scratch);
  return ok;
}

bool spare_inputs(const taro_sim *sim, const char *path, taro_error *error) {
  if (!is_plain(path, &(struct stat){0}))
    return true;
  const char **inputs = NULL;
  arrput(inputs, sim->design->opened);
  arrput(inputs, options_text(sim->options, OPTION_TESTS));
  arrput(inputs, options_text(sim->options, OPTION_TESTBENCH));
  array_each (t, sim->tests) {
    arrput(inputs, t->recording);
    array_each (load, t->loads)
      arrput(inputs, load->path);
    array_each (file, t->files)
      arrput(inputs, file->path);
  }
  return spare(inputs, path, error) && spare_sources(sim->design, path, error);
}
