#include "sim/regress/test_list.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "sim/options/verilator_plusarg.h"

bool test_list_chooses(const list_maker *m, const char *name) {
  const taro_options *options = m->options;
  array_each (s, options->settings) {
    if (s->id == OPTION_TEST && fnmatch(s->value, name, 0) == 0)
      return true;
  }
  return !options_find(options, OPTION_TEST);
}

test *test_list_add(const list_maker *m, const char *name) {
  const taro_options *options = m->options;
  test **list = test_list_chooses(m, name) ? m->tests : m->left_out;
  bool is_judged = options_list_tests(options) || options_find(options, OPTION_PASS) ||
                   options_find(options, OPTION_PASS_TEXT);
  test t = {.name = arena_strdup(m->arena, name),
            .lanes = options_count(options, OPTION_LANES, 1),
            .first_seed = options_count(options, OPTION_SEED, 1),
            .cycles = options_count(options, OPTION_CYCLES, 0),
            .recording = options_text(options, OPTION_STIMULUS),
            .recording_scope = options_text(options, OPTION_STIMULUS_SCOPE),
            .allow_limit = options_find(options, OPTION_ALLOW_LIMIT) || !is_judged};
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

bool test_wants_pass(const test *t) {
  array_each (c, t->conditions)
    if (!c->fails)
      return true;
  return false;
}

/* All tests share a kernel, and with it what --init says. As with a test's "seeds", --seed and
 * --lanes together take the place of its seed, so that any lane can be replayed. */
static bool heed_plusarg(const list_maker *m, test *t, const char *plusarg) {
  const setting *lanes = options_find(m->options, OPTION_LANES);
  const setting *seed = options_find(m->options, OPTION_SEED);
  setting implied;
  if (!verilator_plusarg_read(plusarg, m->options->has_zero_x, &implied, m->error))
    return false;
  if (implied.id == OPTION_INIT &&
      strcmp(implied.value, options_text(m->options, OPTION_INIT) ?: "zero") != 0)
    return error_set(m->error, TARO_BAD_INPUT,
                     "all tests of a run start alike: run this one with --init %s", implied.value);
  if (implied.id == OPTION_SEED && t->seeds)
    return error_set(m->error, TARO_BAD_INPUT, "the test also lists its \"seeds\"");
  if (implied.id == OPTION_SEED && !(lanes && !lanes->is_default && seed && !seed->is_default))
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

/* The first plusarg that matches is the one read, so the command line's follow the test's. */
bool test_list_finish(const list_maker *m, test *t) {
  uint32_t loads = array_count(t->loads);
  uint32_t conditions = array_count(t->conditions);
  array_each (plusarg, t->plusargs)
    if (!heed_plusarg(m, t, *plusarg))
      return error_prefix(m->error, "+%s: ", *plusarg + (**plusarg == '+'));
  t->own_plusargs = array_count(t->plusargs);
  array_each (s, m->options->settings) {
    t->own_plusargs += s->id == OPTION_PLUSARG && !s->is_default && !options_list_tests(m->options);
    if (s->id == OPTION_PLUSARG)
      arrput(t->plusargs, s->value);
    else if (s->id == OPTION_LOAD)
      add_load(m->arena, t, loads, s);
    else if (s->id >= OPTION_PASS && s->id <= OPTION_FAIL_TEXT)
      add_condition(m->arena, t, conditions, s);
    if (s->id == OPTION_LANES && !s->is_default) {
      arrfree(t->seeds);
      t->lanes = s->count;
    }
  }
  if (!options_list_tests(m->options) && !names_program(t)) {
    t->stored_plusargs = array_count(t->plusargs) - t->own_plusargs;
    t->own_plusargs += t->stored_plusargs;
  }
  const setting *cycles = options_find(m->options, OPTION_CYCLES);
  if (t->recording && cycles && cycles->is_default && t->cycles == cycles->count)
    t->cycles = 0;                                       /* a recording has its own length, */
  t->allow_limit |= t->recording && !test_wants_pass(t); /* and its end is no failure */
  return t->seeds || t->first_seed + t->lanes <= SEED_LIMIT ||
         error_set(m->error, TARO_BAD_INPUT, "seeds must stay below 2^53, but the last is %" PRIu64,
                   t->first_seed + t->lanes - 1);
}

bool test_list_create(test **tests, test **left_out, arena *a, const netlist *n,
                      const taro_options *options, taro_error *error) {
  list_maker m = {tests, left_out, a, n, options, error};
  const char *path = options_text(options, OPTION_TESTS);
  const setting *glob = options_find(options, OPTION_PROGRAMS);
  if (path && glob)
    return error_set(error, TARO_BAD_INPUT, "--tests and --programs each make the list: give one");
  if (!path && !glob && options_find(options, OPTION_TEST))
    return error_set(error, TARO_BAD_INPUT, "--test needs --tests or --programs");
  if (!path && !glob)
    return test_list_finish(&m, test_list_add(&m, "default"));
  return (path ? test_json_read(&m, path) : test_glob_expand(&m, glob)) &&
         (*tests || error_set(error, TARO_BAD_INPUT, "no test matches --test"));
}

void test_list_destroy(test *tests) {
  array_each (t, tests) {
    arrfree(t->seeds);
    arrfree(t->plusargs);
    arrfree(t->files);
    arrfree(t->sets);
    arrfree(t->loads);
    arrfree(t->conditions);
    arrfree(t->programs);
    arrfree(t->presets);
    arrfree(t->rules.passes);
    arrfree(t->rules.fails);
    if (t->borrows)
      continue;
    image_destroy(t->image);
    transcript_free(&t->transcript);
  }
  arrfree(tests);
}

static void add_pair(digest *sum, const char *kind, const char *name, const char *value) {
  digest_add(sum, kind);
  digest_add(sum, name);
  digest_add(sum, value);
}

void test_digest(const test *t, bool folders, digest *sum) {
  char number[24];
  digest_add(sum, !t->folder ? "" : folders ? t->folder : basename(t->folder));
  if (t->recording)
    add_pair(sum, "stimulus", folders ? t->recording : basename(t->recording),
             t->recording_scope ?: "");
  array_each (plusarg, t->plusargs)
    add_pair(sum, "plusarg", "", *plusarg);
  array_each (file, t->files)
    add_pair(sum, "file", file->name, folders ? file->path : basename(file->path));
  array_each (set, t->sets)
    add_pair(sum, "set", set->name, set->value);
  array_each (load, t->loads) {
    snprintf(number, sizeof number, "%" PRIu64, load->base);
    add_pair(sum, number, load->memory, folders ? load->path : basename(load->path));
  }
  array_each (c, t->conditions)
    add_pair(sum, c->fails ? "fail" : "pass", c->signal ? c->signal : "", c->text);
}

bool test_blame(const test *t, const taro_options *options, taro_error *error) {
  return options_list_tests(options) && error_prefix(error, "test '%s': ", t->name);
}
