#include "rig.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/base/file.h"
#include "sim/base/process.h"
#include "sim/netlist/build.h"
#include "sim/run/simulation.h"

int rig_open(void **fixture) {
  rig *r = test_calloc(1, sizeof *r);
  r->subject = *fixture;
  *fixture = r;
  r->folder = file_make_scratch(&r->arena, NULL, &r->error);
  return !r->folder || chdir(r->folder) != 0;
}

int rig_close(void **fixture) {
  rig *r = *fixture;
  int status = chdir("/");
  array_each (d, r->designs)
    design_destroy(*d);
  arrfree(r->designs);
  file_remove_tree(r->folder);
  arena_free(&r->arena);
  test_free(r);
  return status;
}

void rig_write(rig *r, const char *path, const char *text) {
  assert_done(r, file_write(path, text, strlen(text), &r->error));
}

const char *rig_read(rig *r, const char *path) {
  const char *text = file_read(&r->arena, path, NULL, &r->error);
  assert_done(r, text);
  return text;
}

design *rig_try_import(rig *r, const char *words, design_variation variation) {
  const char **list = NULL;
  char *rest = arena_strdup(&r->arena, words);
  for (char *word; (word = strsep(&rest, " "));)
    arrput(list, word);
  design *d = frontend_import(&(frontend_request){list, array_count(list), .variation = variation},
                              &r->error);
  arrfree(list);
  arrput(r->designs, d);
  return d;
}

design *rig_import(rig *r, const char *words, design_variation variation) {
  design *d = rig_try_import(r, words, variation);
  assert_done(r, d);
  return d;
}

void rig_shell(rig *r, const char *command) {
  process_result result;
  assert_done(r, process_run(&r->arena, (const char *[]){"/bin/sh", "-c", command, NULL}, NULL,
                             &result, &r->error));
  if (result.status != 0)
    fail_msg("%s: %s", command, result.output);
}

void rig_select(design *d, uint32_t id) {
  uint32_t count = 0;
  array_each (s, d->netlist->states)
    if (s->origin == ORIGIN_MUTANT) {
      assert_int_equal(s->width, 32);
      s->initial = netlist_add_const(d->netlist, 32, id);
      count++;
    }
  assert_int_equal(count, 1);
}

/* Each point is named by its index, since two mutants may have one place. */
static void name_points(netlist *n) {
  array_each (point, n->cover_points)
    point->name = arena_printf(&n->arena, "point%td_", point - n->cover_points);
}

static void read_hits(rig *r, const char *path, bool *hit) {
  for (const char *at = rig_read(r, path); (at = strstr(at, "\002point")); at++)
    hit[strtoul(at + strlen("\002point"), NULL, 10)] = strtoul(strstr(at, "' ") + 2, NULL, 10) > 0;
}

static const char *describe(rig *r, const taro_results *results) {
  const char *text = "";
  for (uint64_t i = 0; i < taro_results_summary(results)->lanes; i++) {
    taro_lane lane = taro_results_lane(results, i);
    text = arena_printf(&r->arena, "%s%s %" PRIu64 " %016" PRIx64 " %s\n%s", text,
                        taro_verdict_name(lane.verdict), lane.cycles, lane.signature,
                        lane.message ?: "", lane.text);
  }
  return text;
}

const char *rig_run(rig *r, design *d, const char *options, bool *hit) {
  taro_design handle = {.design = d};
  taro_options *settings = taro_options_create(&handle, &r->error);
  const char *coverage = arena_printf(&r->arena, "%s/coverage.dat", r->folder);
  char *rest = arena_printf(&r->arena, "backend=interp threads=1 %s", options);
  for (char *value; (value = strsep(&rest, " "));) {
    const char *name = strsep(&value, "=");
    assert_done(r, taro_options_set(settings, name, value, &r->error));
  }
  if (hit) {
    name_points(d->netlist);
    assert_done(r, taro_options_set(settings, "coverage", coverage, &r->error));
  }
  taro_sim *sim = taro_sim_create(&handle, settings, &r->error);
  assert_done(r, sim);
  taro_results *results = taro_sim_run(sim, &(taro_run){.keep_text = true}, &r->error);
  assert_done(r, results);
  const char *text = describe(r, results);
  if (hit)
    read_hits(r, coverage, hit);
  taro_results_destroy(results);
  taro_sim_destroy(sim);
  taro_options_destroy(settings);
  return text;
}
