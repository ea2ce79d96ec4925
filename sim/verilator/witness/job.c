#include "sim/verilator/witness/job.h"

#include <inttypes.h>

#include "sim/base/file.h"
#include "sim/base/path.h"
#include "sim/base/template.h"
#include "sim/run/simulation.h"
#include "sim/text/lane_files.h"

bool job_write_witness(arena *a, const char *stem, const taro_witness *asked, taro_error *error) {
  const char *path = arena_printf(a, "%s.witness", stem);
  return file_add(path, true, (const char *)asked, sizeof *asked, error) &&
         file_patch(path, sizeof *asked + asked->shown_room, "", 1, error);
}

/* A harness can write anywhere, so its counts are not trusted. */
const taro_witness *job_read_witness(arena *a, const char *stem, taro_error *error) {
  size_t size = 0;
  const char *path = arena_printf(a, "%s.witness", stem);
  const taro_witness *w = (const taro_witness *)file_read_raw(a, path, &size, error);
  if (!w || (size >= sizeof *w && w->shown_bytes <= size - sizeof *w &&
             w->mark_count <= TARO_WITNESS_MARKS))
    return w;
  error_set(error, TARO_BAD_INPUT, "the harness has overwritten the record of its ports");
  return NULL;
}

static bool give_file(arena *a, const runner_source *source, const harness_job *job,
                      const char *name, taro_error *error) {
  const data_file *file =
      data_files_read(source->sim->compiled.prepared.files, job->test, name, false);
  const char *path = lane_files_path(a, job->stem, name);
  return !file->raw || (file_make_folder(path_folder(a, path), 0777, error) &&
                        file_add(path, true, file->raw, file->raw_size, error));
}

bool job_prepare(arena *a, const runner_source *source, const harness_job *job, taro_error *error) {
  file_remove_tree(job->stem);
  array_each (file, job->test->files)
    if (!give_file(a, source, job, file->name, error))
      return false;
  array_each (copy, source->recipe.design->files)
    if (!give_file(a, source, job, copy->name, error))
      return false;
  return job_write_witness(a, job->stem, &job->asked, error);
}

bool job_start(arena *a, const runner_source *source, harness_job *job, taro_error *error) {
  const test *t = job->test;
  unsigned limit = source->recipe.kind == MODEL_COMPARE ? source->sim->bound.host.time_limit : 0;
  const char **argv = NULL;
  array_append_words(
      &argv, (const char *[]){source->model.path, job->stem, arena_printf(a, "%" PRIu64, job->seed),
                              arena_printf(a, "%u", limit), t->folder ?: "", "taro-sim", NULL});
  for (uint32_t i = 0; i < test_count_words(t); i++)
    arrput(argv, test_word(a, t, i, job->seed));
  arrput(argv, NULL);
  bool ok = process_start(&job->process, argv, NULL, error);
  arrfree(argv);
  return ok;
}
