#include "sim/verilator/trails.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "sim/base/file.h"
#include "sim/base/json.h"
#include "sim/frontend/frontend.h"
#include "sim/netlist/variation/trail.h"
#include "sim/run/simulation.h"

/* A run keeps its lanes' text in memory. The first tells how many lanes the next may have. */
enum { FIRST_LANES = 8, MOST_LANES = 1 << 14, RUN_BYTES = 1 << 28 };

static design *import_trailing(const design *plain, taro_error *error) {
  design *d = frontend_vary(plain, &(design_variation){.leaves_trail = true}, error);
  if (!d)
    error_prefix(
        error,
        "to compare a design with classes, randomize or $urandom(seed), it is imported again: ");
  return d;
}

const char *trails_pack(arena *a, const design *plain, taro_error *error) {
  design *d = import_trailing(plain, error);
  if (!d)
    return NULL;
  char *json = design_to_json(d, d->folder);
  const char *text = arena_strdup(a, json);
  free(json);
  design_destroy(d);
  return text;
}

static design *unpack(const model *m, const design *plain, taro_error *error) {
  cJSON *root = json_parse(m->path, m->trailing_design, strlen(m->trailing_design), error);
  design *d = root ? design_from_json(root, m->path, error) : NULL;
  cJSON_Delete(root);
  if (d) {
    d->leaves_trail = true;
    d->folder = plain->folder;
    frontend_lend(plain, d);
  }
  return d;
}

static bool write_trail(const char *folder, const taro_lane *lane, taro_error *error) {
  arena a = {0};
  char *trail = NULL;
  const char *end = lane->text + lane->text_size;
  for (const char *at = lane->text;
       at && (at = memmem(at, (size_t)(end - at), TRAIL_MARK, strlen(TRAIL_MARK)));) {
    const char *record = at + strlen(TRAIL_MARK);
    at = memchr(record, '\n', (size_t)(end - record));
    array_append(&trail, record, at ? (size_t)(at + 1 - record) : 0);
  }
  bool ok =
      file_write(runner_trail_path(&a, folder, lane->seed), trail ?: "", arrlenu(trail), error);
  arrfree(trail);
  arena_free(&a);
  return ok;
}

/* Adds the size of their text to `bytes`. */
static bool run_lanes(taro_sim *sim, const char *folder, const taro_lane *lanes, uint64_t count,
                      uint64_t *bytes, taro_error *error) {
  uint64_t *seeds = NULL;
  for (uint64_t i = 0; i < count; i++)
    arrput(seeds, lanes[i].seed);
  taro_results *results =
      taro_sim_run(sim, &(taro_run){.lanes = count, .seeds = seeds, .keep_text = true}, error);
  bool ok = results;
  for (uint64_t i = 0; ok && i < count; i++) {
    taro_lane again = taro_results_lane(results, i);
    *bytes += again.text_size;
    ok = again.signature == lanes[i].signature
             ? write_trail(folder, &again, error)
             : error_set(error, TARO_FAILED,
                         "the lane with the seed %" PRIu64 " has another signature in the kernel "
                         "that lists its solutions, so it cannot be compared%s%s",
                         again.seed, again.message ? ": " : "", again.message ?: "");
  }
  taro_results_destroy(results);
  arrfree(seeds);
  return ok;
}

bool trails_write(arena *a, runner_source *source, const design *plain, const taro_options *options,
                  const taro_lane *lanes, uint64_t count, taro_error *error) {
  const char *cache = file_cache_folder(a, "verilator", error);
  source->trails = cache ? file_make_scratch(a, cache, error) : NULL;
  if (!source->trails)
    return false;
  taro_design trailing = {.design = source->model.trailing_design
                                        ? unpack(&source->model, plain, error)
                                        : import_trailing(plain, error)};
  taro_sim *sim = trailing.design ? taro_sim_create(&trailing, options, error) : NULL;
  bool ok = sim;
  if (sim)
    sim->settings.drops_files = true;
  for (uint64_t done = 0, bytes = 0; ok && done < count;) {
    uint64_t most = done ? MIN(MOST_LANES, 1 + RUN_BYTES / (1 + bytes / done)) : FIRST_LANES;
    uint64_t taken = MIN(most, count - done);
    ok = run_lanes(sim, source->trails, lanes + done, taken, &bytes, error);
    done += taken;
  }
  taro_sim_destroy(sim);
  design_destroy(trailing.design);
  return ok;
}
