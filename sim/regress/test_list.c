#include "sim/regress/test_list.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "sim/base/template.h"
#include "sim/options/verilator_plusarg.h"

bool test_list_chooses(const list_maker *m, const char *name) {
  array_each (glob, m->settings->test_globs)
    if (fnmatch(glob->value, name, 0) == 0)
      return true;
  return !m->settings->test_globs;
}

test *test_list_add(const list_maker *m, const char *name) {
  const run_settings *s = m->settings;
  test **list = test_list_chooses(m, name) ? m->tests : m->left_out;
  test t = {.name = arena_strdup(m->arena, name),
            .is_listed = s->lists_tests,
            .lanes = s->lanes,
            .first_seed = s->seed,
            .cycles = s->cycles,
            .recording = s->recording,
            .recording_scope = s->recording_scope,
            .allow_limit = s->allow_limit || !(s->lists_tests || s->has_pass)};
  arrput(*list, t);
  return &arrlast(*list);
}

uint64_t test_list_take_base(char *path) {
  char *at = strrchr(path, '@');
  uint64_t base = 0;
  if (!at || !taro_parse_count(at + 1, &base))
    return 0;
  *at = '\0';
  return base;
}

/* The last `own` are the test's, which must have the last word. */
static void add_load(arena *a, test *t, uint32_t own, const setting *s) {
  char *path = arena_strdup(a, strchr(s->value, '=') + 1);
  load_order load = {setting_target(a, s), path, test_list_take_base(path),
                     s->is_default ? PROGRAM_OF_IMPORT : PROGRAM_OF_RUN};
  uint32_t first = array_count(t->loads) - own;
  for (uint32_t i = first; i < first + own; i++)
    if (strcmp(t->loads[i].memory, load.memory) == 0)
      return;
  arrins(t->loads, first, load);
}

/* The first `own` are the test's. */
static void add_condition(arena *a, test *t, uint32_t own, const setting *s) {
  condition c = {.fails = s->id == OPTION_FAIL || s->id == OPTION_FAIL_TEXT, .text = s->value};
  if (s->id == OPTION_PASS || s->id == OPTION_FAIL) {
    c.signal = setting_target(a, s);
    c.text = strchr(s->value, '=') + 1;
  }
  for (uint32_t i = 0; i < own; i++)
    if (t->conditions[i].fails == c.fails && !t->conditions[i].signal == !c.signal)
      return;
  arrput(t->conditions, c);
}

/* All tests share a kernel, and with it what --init says. As with a test's "seeds", --seed and
 * --lanes together take the place of its seed, so that any lane can be replayed. */
static bool heed_plusarg(const list_maker *m, test *t, const char *plusarg) {
  const run_settings *s = m->settings;
  setting implied;
  if (!verilator_plusarg_read(plusarg, s->has_zero_x, &implied, m->error))
    return false;
  if (implied.id == OPTION_INIT && strcmp(implied.value, settings_init_name(s->init)) != 0)
    return error_set(m->error, TARO_BAD_INPUT,
                     "all tests of a run start alike: run this one with --init %s", implied.value);
  if (implied.id == OPTION_SEED && t->seeds)
    return error_set(m->error, TARO_BAD_INPUT, "the test also lists its \"seeds\"");
  if (implied.id == OPTION_SEED && !(s->run_gives_lanes && s->run_gives_seed))
    t->first_seed = implied.count;
  return true;
}

static bool names_program(const test *t) {
  array_each (load, t->loads)
    if (load->origin != PROGRAM_OF_IMPORT)
      return true;
  for (uint32_t i = 0; i < t->own_plusargs; i++)
    if (program_has_suffix(t->plusargs[i]))
      return true;
  return false;
}

/* The run's come first, and %p in one of those stands for the test's program. */
static void add_arguments(const list_maker *m, test *t) {
  uint32_t count = 0;
  array_each (argument, m->settings->arguments) {
    const char *mark = t->program_argument ? strstr(argument->value, "%p") : NULL;
    const char *word =
        mark ? arena_printf(m->arena, "%.*s%s%s", (int)(mark - argument->value), argument->value,
                            template_quote(m->arena, t->program_argument), mark + 2)
             : argument->value;
    arrins(t->arguments, count, word);
    count++;
  }
}

/* The first plusarg that matches is the one read, so the command line's follow the test's. */
bool test_list_finish(const list_maker *m, test *t) {
  const run_settings *s = m->settings;
  uint32_t loads = array_count(t->loads);
  uint32_t conditions = array_count(t->conditions);
  array_each (plusarg, t->plusargs)
    if (!heed_plusarg(m, t, *plusarg))
      return error_prefix(m->error, "+%s: ", *plusarg + (**plusarg == '+'));
  t->own_plusargs = array_count(t->plusargs);
  array_each (plusarg, s->plusargs) {
    t->own_plusargs += !plusarg->is_default && !t->is_listed;
    arrput(t->plusargs, plusarg->value);
  }
  add_arguments(m, t);
  array_each (load, s->loads)
    add_load(m->arena, t, loads, load);
  array_each (c, s->conditions)
    add_condition(m->arena, t, conditions, c);
  if (s->run_gives_lanes) {
    arrfree(t->seeds);
    t->lanes = s->lanes;
  }
  if (!t->is_listed && !names_program(t)) {
    t->stored_plusargs = array_count(t->plusargs) - t->own_plusargs;
    t->own_plusargs += t->stored_plusargs;
  }
  if (t->recording && s->import_gives_cycles && t->cycles == s->cycles)
    t->cycles = 0;                                       /* a recording has its own length, */
  t->allow_limit |= t->recording && !test_wants_pass(t); /* and its end is no failure */
  return t->seeds || t->first_seed + t->lanes <= SEED_LIMIT ||
         error_set(m->error, TARO_BAD_INPUT, "seeds must stay below 2^53, but the last is %" PRIu64,
                   t->first_seed + t->lanes - 1);
}

bool test_list_create(test **tests, test **left_out, arena *a, const design *d,
                      const run_settings *settings, taro_error *error) {
  list_maker m = {tests, left_out, a, d->netlist, settings, error, design_has_harness(d)};
  if (!settings->lists_tests)
    return test_list_finish(&m, test_list_add(&m, "default"));
  return (settings->test_file ? test_json_read(&m, settings->test_file)
                              : test_glob_expand(&m, settings->programs)) &&
         (*tests || error_set(error, TARO_BAD_INPUT, "no test matches --test"));
}

void test_list_destroy(test *tests) {
  array_each (t, tests)
    test_release(t);
  arrfree(tests);
}
