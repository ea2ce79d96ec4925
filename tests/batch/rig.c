#include "rig.h"

#include <stdlib.h>
#include <string.h>

#include "tests/gpu/presence.h"

const exposed rig_exposed[] = {{"a", TARO_GET_AND_SET},
                               {"wide", TARO_GET_AND_SET},
                               {"gain", TARO_GET_AND_SET},
                               {"left", TARO_GET_AND_SET},
                               {"unseen", TARO_GET_AND_SET},
                               {"fuse", TARO_GET_AND_SET},
                               {"sum", TARO_GET_AND_SET},
                               {"pair[1]", TARO_GET_AND_SET},
                               {"rom", TARO_GET_AND_SET},
                               {"ram", TARO_GET_AND_SET},
                               {"bytes", TARO_GET_AND_SET},
                               {"far", TARO_GET_AND_SET},
                               {"steered.log", TARO_GET},
                               {"doubled", TARO_GET},
                               {"noise", TARO_GET},
                               {"joined", TARO_GET_AND_SET},
                               {NULL, TARO_GET}};

/* TARO_IMPORTED names a folder with plain.json and waiting.json, for a machine without Verilator.
 */
static taro_design *open_design(variant v, taro_error *error) {
  const char *imported = getenv("TARO_IMPORTED");
  char path[4096];
  const char *words[] = {DESIGNS "/steered.sv", "-DOWN_SETUP"};
  if (imported) {
    snprintf(path, sizeof path, "%s/%s.json", imported, v == WAITING ? "waiting" : "plain");
    words[0] = path;
  }
  return taro_design_open(&(taro_sources){words, .count = 1 + (v == WAITING && !imported)}, error);
}

bool rig_configure(rig *r, const engine *e) {
  *r = (rig){0};
  r->design = open_design(e->variant, &r->error);
  r->options = r->design ? taro_options_create(r->design, &r->error) : NULL;
  bool two = e->variant == TWO_CLOCKS;
  const char *settings[][2] = {{"backend", e->backend},
                               {"form", e->form},
                               {"partition-size", e->partition_size},
                               {"threads", "2"},
                               {"page-pool", "32"},
                               {"page-limit", "33472"}, /* 64 KiB for each lane */
                               {"clock", "clk:20"},
                               {two ? "clock" : "set", two ? "clk2:6" : "clk2=0"},
                               {"reset", "rst=1:2"},
                               {"set", "seed=seed"},
                               {"set", "wide=1"}};
  bool ok = r->options != NULL;
  for (size_t i = 0; ok && i < sizeof settings / sizeof *settings; i++)
    ok = !settings[i][1] || taro_options_set(r->options, settings[i][0], settings[i][1], &r->error);
  return ok;
}

bool rig_bind(rig *r) {
  r->sim = taro_sim_create(r->design, r->options, &r->error);
  bool ok = r->sim != NULL;
  for (const exposed *e = rig_exposed; ok && e->name; e++)
    ok = taro_sim_expose(r->sim, e->name, e->access, NULL, &r->error);
  return ok;
}

bool rig_start(rig *r) {
  r->batch = taro_batch_create(r->sim, &(taro_batch_request){LANES, .keep_text = true}, &r->error);
  return r->batch != NULL;
}

void rig_need(const engine *e) {
  if (strcmp(e->backend, "gpu") == 0 && gpu_tests_are_skipped())
    skip();
}

void rig_open(rig *r, const engine *e) {
  rig_need(e);
  assert_done(r, rig_configure(r, e) && rig_bind(r) && rig_start(r));
  assert_string_equal(taro_sim_describe(r->sim)->backend, e->backend);
}

void rig_close(rig *r) {
  taro_batch_destroy(r->batch);
  taro_sim_destroy(r->sim);
  taro_options_destroy(r->options);
  taro_design_destroy(r->design);
}

void rig_set_all(rig *r, const char *name, uint32_t value) {
  assert_done(r, taro_batch_set(r->batch, name, &value, 1, &r->error));
}

void rig_run(rig *r, uint64_t cycles) {
  assert_done(r, taro_batch_run(r->batch, cycles, &r->error));
}
