/* Decides what each test's lanes start from.
 *
 * Each group of tests gets a script, which each test then plays for its first seed. If that reads
 * nothing of the lane, all of the test's lanes start from the outcome. Otherwise each lane plays
 * the script for itself. */
#include <stdatomic.h>
#include <sys/param.h>

#include "sim/base/template.h"
#include "sim/engine/procedures/group.h"
#include "taro/taskgraph.h"

/* A test's changes are sent to the back end with each of its lanes. Past so many limbs in all, it
 * is cheaper to give the test a base of its own. */
enum { MOST_SENT_LIMBS = 1 << 18 };

/* What any script costs to record and to load, in statements. */
enum { SCRIPT_WORK = 1 << 15 };

/* So many tests go first, in turn. The notes of which files they read then keep their order. */
enum { FIRST_TESTS = 9 };

static setup_script *record(workbench *w, const test *const *tests, uint32_t count) {
  setup_script *made = group_record(w, tests, count);
  pthread_mutex_lock(&w->prepared->lock);
  arrput(w->prepared->scripts, made);
  pthread_mutex_unlock(&w->prepared->lock);
  return made;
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
  return outcome->read_seed || bound->init == INIT_RANDOM || bound->setup_reads_parameter;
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
  pthread_mutex_lock(&w->prepared->lock);
  if (whole)
    arrput(w->prepared->images, whole);
  pthread_mutex_unlock(&w->prepared->lock);
  shared->image = whole ?: base.values;
}

/* A lane that runs the code again meets any error. */
static void share_code(workbench *w, const lane_context *lane, transcript *t) {
  host_call made = {w->prepared, lane, t, &t->text, .error = &(taro_error){0}};
  w->prepared->server->share(&made);
  t->is_lanes_own |= made.has_error;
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
  shared->outgrown = shared->transcript.outgrown;
  bool is_alike = ok && !depends_on_lane(bound, t, &result.outcome);
  if (is_alike && shared->transcript.code)
    share_code(w, &lane, &shared->transcript);
  bool is_lanes_own = shared->transcript.is_lanes_own;
  if (is_lanes_own) /* it may have stopped short of them */
    loading_digest_files(&from->loading, &shared->files_read);
  if (is_alike && !is_lanes_own) {
    keep_outcome(w, t, from, result.whole, is_alone, shared);
  } else {
    image_destroy(result.whole);
    transcript_free(&shared->transcript);
    shared->script = from;
    shared->reads_files = from->script.reads_files;
    shared->is_thorough = result.is_thorough || !ok || result.outcome.failed;
  }
  *work = result.work;
  ok = ok || is_lanes_own || has_read_streams(bound, t, read_inputs);
  arena_free(&w->arena);
  return ok;
}

typedef struct {
  const test **tests; /* an stb_ds array, without twins */
  const setup_script *script;
} test_group;

/* What differs between tests would be done again by each lane that plays their script, so a test
 * with many such lanes gets its own. */
static bool share_in_group(workbench *w, const test *t, const test_group *g, taro_error *error) {
  uint32_t count = array_count(g->tests);
  uint64_t work = 0;
  if (!share_test(w, t, g->script, count == 1, &work, error))
    return false;
  if (count == 1 || !procedures_shared(w->prepared, t)->script ||
      (!w->prepared->bound->parameter_limbs &&
       (double)(t->lanes - 1) * work <= g->script->work + SCRIPT_WORK))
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
    uint32_t group = hmgeti(keys, key) < 0 ? array_count(*groups) : hmget(keys, key);
    hmput(keys, key, group);
    while (!*groups || arrlenu(*groups) <= group)
      arrput(*groups, (test_group){0});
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

/* The tests, as workers take them. */
typedef struct {
  prepared_design *prepared;
  test_group *groups; /* stb_ds arrays */
  test_place *places;
  _Atomic uint32_t next; /* relaxed */
  /* The first test that has failed, or their number. It is written under prepared->lock, with the
   * error. All tests before it are still done, so the error does not depend on the threads. */
  _Atomic uint32_t failed;
  taro_error *error;
} test_queue;

static void take_tests(test_queue *q, workbench *w, uint32_t end) {
  taro_error error;
  while (atomic_load_explicit(&q->next, memory_order_relaxed) < end) {
    uint32_t i = atomic_fetch_add_explicit(&q->next, 1, memory_order_relaxed);
    if (i >= q->failed)
      return;
    if (q->places[i].twin != i ||
        share_in_group(w, &q->prepared->bound->tests[i], &q->groups[q->places[i].group], &error))
      continue;
    pthread_mutex_lock(&q->prepared->lock);
    if (i < q->failed) {
      q->failed = i;
      *q->error = error;
    }
    pthread_mutex_unlock(&q->prepared->lock);
  }
}

static void help(taro_task *task, void *queue) {
  (void)task;
  workbench *w = procedures_create_workbench(((test_queue *)queue)->prepared);
  take_tests(queue, w, UINT32_MAX);
  procedures_destroy_workbench(w);
}

/* This thread takes all that helpers do not, so it is no error if there are none. */
static void take_all_tests(test_queue *q, unsigned threads) {
  workbench *w = procedures_create_workbench(q->prepared);
  array_each (g, q->groups)
    g->script = record(w, g->tests, array_count(g->tests));
  take_tests(q, w, FIRST_TESTS);
  unsigned helpers = MIN(threads - 1, q->failed / FIRST_TESTS);
  taro_scheduler *scheduler =
      helpers ? taro_scheduler_create(&(taro_scheduler_options){.workers = helpers}) : NULL;
  taro_graph *graph = scheduler ? taro_graph_create() : NULL;
  for (unsigned i = 0; graph && i < helpers; i++)
    taro_graph_add(graph, "set up tests", help, q);
  if (graph)
    taro_graph_schedule(graph, scheduler);
  take_tests(q, w, UINT32_MAX);
  if (graph)
    taro_graph_wait(graph);
  taro_graph_destroy(graph);
  taro_scheduler_destroy(scheduler);
  procedures_destroy_workbench(w);
}

const image *procedures_base(const shared_setup *shared) {
  return shared->image ?: script_base(&shared->script->script).values;
}

/* A memory that does not vary is held once for a batch, if the design never writes it. */
static void find_varying_memories(const prepared_design *prepared) {
  memory *memories = prepared->bound->netlist->memories;
  const image *first = procedures_base(prepared->setups), *compared = first;
  array_each (t, prepared->bound->tests) {
    const shared_setup *shared = procedures_shared(prepared, t);
    const script *own = shared->script ? &shared->script->script : NULL;
    for (uint32_t i = 0; i < array_count(memories); i++)
      memories[i].varies = memories[i].varies || (own && own->varies[i]) ||
                           (procedures_base(shared) != compared &&
                            !image_has_same(first, procedures_base(shared), i));
    compared = procedures_base(shared);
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

bool procedures_share_setup(prepared_design *prepared, unsigned threads, taro_error *error) {
  uint32_t count = array_count(prepared->bound->tests);
  test_queue q = {prepared, .failed = count, .error = error};
  q.places = place_tests(prepared->bound->tests, &q.groups);
  take_all_tests(&q, threads);
  bool ok = q.failed == count;
  for (uint32_t i = 0; ok && i < count; i++) {
    if (q.places[i].twin == i)
      continue;
    prepared->setups[i] = prepared->setups[q.places[i].twin];
    prepared->setups[i].is_borrowed = true;
  }
  if (ok) {
    find_varying_memories(prepared);
    find_locations(prepared);
  } else {
    forget_setups(prepared);
  }
  array_each (g, q.groups)
    arrfree(g->tests);
  arrfree(q.groups);
  arrfree(q.places);
  return ok;
}

void procedures_begin(prepared_design *prepared, const bound_design *bound, data_files *files,
                      struct call_server *server) {
  *prepared = (prepared_design){bound, files, server, .lock = PTHREAD_MUTEX_INITIALIZER};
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
    can |= kind == EFFECT_FINISH || kind == EFFECT_FAIL || effect_calls_host(kind);
  }
  array_each (shared, prepared->setups)
    if (shared->script ? can || bound->binding.marks : shared->halts)
      return true;
  return false;
}
