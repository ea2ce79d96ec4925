/* Decides what each test's lanes start from.
 *
 * Each group of tests gets a script, which each test then plays for its first seed. If that reads
 * nothing of the lane, all of the test's lanes start from the outcome. Otherwise each lane plays
 * the script for itself. */
#include "sim/base/template.h"
#include "sim/engine/procedures/group.h"

/* A test's changes are sent to the back end with each of its lanes. Past so many limbs in all, it
 * is cheaper to give the test a base of its own. */
enum { MOST_SENT_LIMBS = 1 << 18 };

/* What any script costs to record and to load, in statements. */
enum { SCRIPT_WORK = 1 << 15 };

static setup_script *record(workbench *w, const test *const *tests, uint32_t count) {
  arrput(w->prepared->scripts, group_record(w, tests, count));
  return arrlast(w->prepared->scripts);
}

static bool depends_on_lane(const bound_design *bound, const test *t,
                            const procedure_outcome *outcome) {
  for (uint32_t i = 0; i < array_count(bound->netlist->inputs); i++)
    if (outcome->read_inputs[i] && setup_input_differs(bound, t, i))
      return true;
  array_each (plusarg, t->plusargs) {
    if (outcome->read_plusargs && template_uses(*plusarg, 's'))
      return true;
  }
  return outcome->read_seed || bound->init == INIT_RANDOM;
}

/* Zeros stood in for those, so an error may not be one that a lane meets. */
static bool has_read_streams(const bound_design *bound, const test *t, const bool *read_inputs) {
  for (uint32_t i = 0; i < array_count(bound->netlist->inputs); i++)
    if (read_inputs[i] && bound->binding.drives[i].kind == DRIVE_STREAM && !t->first_inputs)
      return true;
  return false;
}

static void keep_outcome(workbench *w, const test *t, const setup_script *from, image *whole,
                         bool is_alone, shared_setup *shared) {
  image_base base = script_base(&from->script);
  const image *left = whole ?: call_overlay(w, 0);
  shared->halts = *image_state(left, w->prepared->bound->halt_state);
  if (!whole)
    changes_find(&shared->changes, left);
  if (!whole && (is_alone || (t->lanes > 1 && (double)t->lanes * arrlenu(shared->changes.limbs) >
                                                  MOST_SENT_LIMBS))) {
    whole = changes_apply(&shared->changes, base, 0);
    changes_free(&shared->changes);
  }
  if (whole)
    arrput(w->prepared->images, whole);
  shared->image = whole ?: base.values;
}

/* `work` gets what the first lane took. */
static bool share_test(workbench *w, const test *t, const setup_script *from, bool is_alone,
                       uint64_t *work, taro_error *error) {
  const bound_design *bound = w->prepared->bound;
  shared_setup *shared = &w->prepared->setups[t - bound->tests];
  lane_context lane = group_first_lane(t);
  bool *read_inputs = arena_new(&w->arena, bool, array_count(bound->netlist->inputs));
  setup_result result = {{read_inputs, .read_plusargs = from->reads_plusargs}, .is_thorough = true};
  *shared = (shared_setup){.files_read = t->programs_read, .transcript = TRANSCRIPT_EMPTY};
  bool ok = setup_play(&(call){w, &lane, &shared->transcript, .files_read = &shared->files_read},
                       from, &result, error);
  if (ok && !depends_on_lane(bound, t, &result.outcome)) {
    keep_outcome(w, t, from, result.whole, is_alone, shared);
  } else {
    image_destroy(result.whole);
    transcript_free(&shared->transcript);
    shared->script = from;
    shared->is_thorough = result.is_thorough || !ok || result.outcome.failed;
  }
  *work = result.work;
  ok = ok || has_read_streams(bound, t, read_inputs);
  arena_free(&w->arena);
  return ok;
}

typedef struct {
  const test **tests; /* an stb_ds array, without twins */
  const setup_script *script;
} test_group;

/* What differs between tests would be done again by each lane that plays their script, so a test
 * with many such lanes gets its own. */
static bool share_in_group(workbench *w, const test *t, test_group *g, taro_error *error) {
  uint32_t count = array_count(g->tests);
  uint64_t work = 0;
  g->script = g->script ?: record(w, g->tests, count);
  if (!share_test(w, t, g->script, count == 1, &work, error))
    return false;
  if (count == 1 || !procedures_shared(w->prepared, t)->script ||
      (double)(t->lanes - 1) * work <= g->script->work + SCRIPT_WORK)
    return true;
  return share_test(w, t, record(w, &t, 1), true, &work, error);
}

/* For each test: the first that differs from it only in its seeds and its limit, and its group. */
typedef struct {
  uint32_t twin, group;
} test_place;

static test_place *place_tests(const test *tests, test_group **groups) {
  struct {
    digest key;
    uint32_t value;
  } *twins = NULL, *keys = NULL;
  test_place *places = NULL;
  for (uint32_t i = 0; i < array_count(tests); i++) {
    digest whole = {0}, key = group_key(&tests[i]);
    test_digest(&tests[i], true, &whole);
    if (hmgeti(keys, key) < 0) {
      hmput(keys, key, array_count(*groups));
      arrput(*groups, (test_group){0});
    }
    uint32_t group = hmget(keys, key);
    if (hmgeti(twins, whole) < 0) {
      hmput(twins, whole, i);
      arrput((*groups)[group].tests, &tests[i]);
    }
    uint32_t twin = hmget(twins, whole);
    arrput(places, ((test_place){twin, group}));
  }
  hmfree(twins);
  hmfree(keys);
  return places;
}

static const image *base_of(const shared_setup *shared) {
  return shared->image ?: script_base(&shared->script->script).values;
}

/* A memory that does not vary is held once for a batch, if the design never writes it. */
static void find_varying_memories(const prepared_design *prepared) {
  memory *memories = prepared->bound->netlist->memories;
  const image *first = base_of(prepared->setups), *compared = first;
  array_each (t, prepared->bound->tests) {
    const shared_setup *shared = procedures_shared(prepared, t);
    const script *own = shared->script ? &shared->script->script : NULL;
    for (uint32_t i = 0; i < array_count(memories); i++)
      memories[i].varies =
          memories[i].varies || (own && own->varies[i]) ||
          (base_of(shared) != compared && !image_has_same(first, base_of(shared), i));
    compared = base_of(shared);
    array_each (p, own && !own->loads_programs ? t->programs : NULL)
      memories[p->memory].varies = true;
    array_each (e, shared->changes.extents)
      if (e->memory != CHANGE_STATES)
        memories[e->memory].varies = true;
  }
}

static void find_locations(prepared_design *prepared) {
  const statement *final = prepared->bound->netlist->final;
  array_each (shared, prepared->setups)
    if (!prepared->lane_setup_at.file && shared->script && shared->script->script.first_own)
      prepared->lane_setup_at = shared->script->script.first_own->at;
  array_each (s, final)
    if (!prepared->final_at.file)
      prepared->final_at = s->at;
}

static void forget_setups(prepared_design *prepared) {
  array_each (shared, prepared->setups) {
    if (!shared->is_borrowed) {
      changes_free(&shared->changes);
      transcript_free(&shared->transcript);
    }
    *shared = (shared_setup){0};
  }
  array_each (s, prepared->scripts)
    group_free_script(*s);
  array_each (im, prepared->images)
    image_destroy(*im);
  arrfree(prepared->scripts);
  arrfree(prepared->images);
}

bool procedures_share_setup(prepared_design *prepared, taro_error *error) {
  const test *tests = prepared->bound->tests;
  workbench *w = procedures_create_workbench(prepared);
  test_group *groups = NULL;
  test_place *places = place_tests(tests, &groups);
  bool ok = true;
  for (uint32_t i = 0; ok && i < array_count(tests); i++) {
    if (places[i].twin == i) {
      ok = share_in_group(w, &tests[i], &groups[places[i].group], error);
    } else {
      prepared->setups[i] = prepared->setups[places[i].twin];
      prepared->setups[i].is_borrowed = true;
    }
  }
  if (ok) {
    find_varying_memories(prepared);
    find_locations(prepared);
  } else {
    forget_setups(prepared);
  }
  array_each (g, groups)
    arrfree(g->tests);
  arrfree(groups);
  arrfree(places);
  procedures_destroy_workbench(w);
  return ok;
}

void procedures_begin(prepared_design *prepared, const bound_design *bound, data_files *files) {
  *prepared = (prepared_design){bound, files, .lock = PTHREAD_MUTEX_INITIALIZER};
  for (uint32_t i = 0; i < array_count(bound->tests); i++)
    arrput(prepared->setups, (shared_setup){0});
}

void procedures_end(prepared_design *prepared) {
  forget_setups(prepared);
  arrfree(prepared->setups);
  hmfree(prepared->hang_messages);
  arena_free(&prepared->arena);
}

bool procedures_may_halt(const prepared_design *prepared) {
  const bound_design *bound = prepared->bound;
  const netlist *n = bound->netlist;
  bool can = false;
  array_each (t, bound->tests) /* these fail if their programs are not read */
    can |= t->files || t->folder || t->own_plusargs || t->programs;
  array_each (s, n->setup) {
    effect_kind kind = s->kind == STATEMENT_EFFECT ? n->effects[s->target].kind : EFFECT_PRINT;
    can |= kind == EFFECT_FINISH || kind == EFFECT_FAIL;
  }
  array_each (shared, prepared->setups)
    if (shared->script ? can || bound->binding.marks : shared->halts)
      return true;
  return false;
}
