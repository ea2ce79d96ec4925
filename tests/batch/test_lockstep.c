/* The same random calls on a compiled back end and on the interpreter, for each kind of step. */
#include <stdlib.h>
#include <string.h>

#include "rig.h"

enum { CALLS = 70, WORDS = 5, MOST_LIMBS = 3, ROOM = LANES * WORDS * MOST_LIMBS };

typedef struct {
  rig rigs[2];
  taro_snapshot *snapshots[2];
  unsigned short random[3];
  uint32_t values[2][ROOM];
} pair;

#define each_rig(r, p) for (rig * (r) = (p)->rigs; (r) < (p)->rigs + 2; (r)++)

static uint32_t draw(pair *p, uint32_t bound) {
  return (uint32_t)nrand48(p->random) % bound;
}

static taro_extent extent_of(pair *p, const exposed *e) {
  taro_extent extent;
  assert_done(p->rigs, taro_sim_expose(p->rigs->sim, e->name, e->access, &extent, &p->rigs->error));
  return extent;
}

/* Where the design reads and writes. */
static uint64_t draw_address(pair *p, taro_extent extent) {
  return draw(p, (extent.depth < 512 ? (uint32_t)extent.depth : 512) - WORDS);
}

static void change(pair *p, const exposed *e) {
  taro_extent extent = extent_of(p, e);
  uint64_t address = extent.depth ? draw_address(p, extent) : 0;
  size_t count = (size_t)(draw(p, 4) ? LANES : 1) * (extent.depth ? WORDS : 1) * extent.limbs;
  for (size_t i = 0; i < count; i++)
    p->values[0][i] = (uint32_t)jrand48(p->random) >>
                      ((i + 1) % extent.limbs ? 0 : 32 * extent.limbs - extent.width);
  if (strcmp(e->name, "fuse") == 0 && count == 1)
    **p->values = 0; /* or all lanes would end */
  each_rig (r, p)
    assert_done(r, extent.depth ? taro_batch_write(r->batch, e->name, address, WORDS, *p->values,
                                                   count, &r->error)
                                : taro_batch_set(r->batch, e->name, *p->values, count, &r->error));
}

static void compare_exposed(pair *p, const exposed *e) {
  taro_extent extent = extent_of(p, e);
  uint64_t address = extent.depth ? draw_address(p, extent) : 0;
  size_t count = (size_t)LANES * (extent.depth ? WORDS : 1) * extent.limbs;
  each_rig (r, p) {
    uint32_t *into = p->values[r - p->rigs];
    assert_done(r, extent.depth
                       ? taro_batch_read(r->batch, e->name, address, WORDS, into, count, &r->error)
                       : taro_batch_get(r->batch, e->name, into, count, &r->error));
  }
  if (memcmp(p->values[0], p->values[1], count * sizeof(uint32_t)) != 0)
    fail_msg("%s differs", e->name);
}

static void compare(pair *p) {
  for (const exposed *e = rig_exposed; e->name; e++)
    compare_exposed(p, e);
  for (uint64_t i = 0; i < LANES; i++) {
    taro_lane ours = taro_batch_lane(p->rigs[0].batch, i);
    taro_lane reference = taro_batch_lane(p->rigs[1].batch, i);
    assert_int_equal(ours.ended, reference.ended);
    assert_int_equal(ours.cycles, reference.cycles);
    assert_string_equal(ours.text, reference.text);
    assert_int_equal(ours.signature, reference.signature);
  }
}

static void take_snapshots(pair *p) {
  each_rig (r, p) {
    taro_snapshot_destroy(p->snapshots[r - p->rigs]);
    assert_done(r, p->snapshots[r - p->rigs] = taro_batch_snapshot(r->batch, &r->error));
  }
}

static void make_call(pair *p, uint32_t number) {
  enum { SETTABLE = 12 };
  uint32_t kind = draw(p, 10);
  uint64_t cycles = 1 + draw(p, 3);
  uint64_t lanes[] = {draw(p, LANES), draw(p, LANES), draw(p, LANES)};
  bool to_all = kind == 2 && !taro_batch_lane(p->rigs->batch, *lanes).ended;
  change(p, &rig_exposed[number % SETTABLE]);
  if (kind == 0)
    take_snapshots(p);
  each_rig (r, p) {
    if (kind == 1)
      assert_done(r, taro_batch_restore(r->batch, p->snapshots[r - p->rigs], &r->error));
    else if (kind < 4)
      assert_done(r, taro_batch_fork(r->batch, r->batch, lanes[0], to_all ? NULL : lanes + 1, 2,
                                     &r->error));
    else if (kind < 6)
      assert_done(r, taro_batch_release(r->batch, kind == 4 ? "a" : "wide", &r->error));
    rig_run(r, cycles);
  }
}

static void test_lockstep(void **argument) {
  static pair p;
  const engine *e = *argument;
  p = (pair){.random = {1, 2, e->variant}};
  rig_open(&p.rigs[0], e);
  rig_open(&p.rigs[1], &(engine){"interp", .variant = e->variant});
  each_rig (r, &p)
    rig_run(r, 3);
  take_snapshots(&p);
  for (uint32_t i = 0; i < CALLS; i++) {
    make_call(&p, i);
    compare(&p);
  }
  assert_true(taro_batch_running(p.rigs->batch) > 0);
  each_rig (r, &p) {
    taro_snapshot_destroy(p.snapshots[r - p.rigs]);
    rig_close(r);
  }
}

/* An argument chooses tests by a pattern. */
int main(int count, char **arguments) {
  const struct CMUnitTest tests[] = {
      ON(test_lockstep, "cpu", "word", ONE_CLOCK),
      ON(test_lockstep, "cpu", "word", TWO_CLOCKS, "60"),
      ON(test_lockstep, "cpu", "word", WAITING),
      ON(test_lockstep, "cpu", "sliced", TWO_CLOCKS),
      ON(test_lockstep, "cpu", "sliced", WAITING, "200"),
      ON(test_lockstep, "gpu", "word", TWO_CLOCKS, "60"),
      ON(test_lockstep, "gpu", "word", WAITING),
      ON(test_lockstep, "gpu", "sliced", TWO_CLOCKS),
      ON(test_lockstep, "gpu", "sliced", WAITING, "200"),
  };
  if (count > 1)
    cmocka_set_test_filter(arguments[1]);
  return cmocka_run_group_tests(tests, NULL, NULL);
}
