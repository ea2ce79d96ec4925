#include "sim/run/test_list.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "sim/base/json.h"

typedef struct {
  arena *arena;
  const taro_options *options;
  const char *folder; /* of the list, with its last slash */
  taro_error *error;
} reader;

static test default_test(const taro_options *options) {
  return (test){.name = "default",
                .lanes = options_count(options, OPTION_LANES, 1),
                .first_seed = options_count(options, OPTION_SEED, 1),
                .cycles = options_count(options, OPTION_CYCLES, 0),
                .recording = options_text(options, OPTION_STIMULUS),
                .recording_scope = options_text(options, OPTION_STIMULUS_SCOPE),
                .allow_limit = options_find(options, OPTION_ALLOW_LIMIT) ||
                               !options_find(options, OPTION_TESTS)};
}

/* The first plusarg that matches is the one read, so the command line's follow the test's. */
static bool finish_test(test *t, const taro_options *options, taro_error *error) {
  array_each (s, options->settings) {
    if (s->id == OPTION_PLUSARG)
      arrput(t->plusargs, s->value);
  }
  const setting *cycles = options_find(options, OPTION_CYCLES);
  if (t->recording && cycles && cycles->is_default && t->cycles == cycles->count)
    t->cycles = 0;                        /* a recording has its own length, */
  t->allow_limit |= t->recording != NULL; /* and its end is no failure */
  return t->seeds || t->first_seed + t->lanes <= SEED_LIMIT ||
         error_set(error, TARO_BAD_INPUT, "seeds must stay below 2^53, but the last is %" PRIu64,
                   t->first_seed + t->lanes - 1);
}

static bool expected(const reader *r, const char *what) {
  return error_set(r->error, TARO_BAD_INPUT, "expected %s", what);
}

static bool read_count(const reader *r, const cJSON *item, double least, uint64_t *count) {
  double value = cJSON_GetNumberValue(item);
  if (!(value >= least && value < (double)SEED_LIMIT) || value != (double)(uint64_t)value)
    return expected(r, least > 0 ? "a whole number from 1" : "a whole number below 2^53");
  *count = (uint64_t)value;
  return true;
}

static bool read_path(const reader *r, const cJSON *item, const char **path) {
  if (!cJSON_IsString(item))
    return expected(r, "a path");
  const char *text = item->valuestring;
  *path = arena_printf(r->arena, "%s%s", text[0] == '/' ? "" : r->folder, text);
  return access(*path, R_OK) == 0 || error_from_errno(r->error, errno, "read", *path);
}

static bool read_seeds(const reader *r, const cJSON *item, test *t) {
  if (!cJSON_IsArray(item))
    return read_count(r, item, 1, &t->lanes);
  arrfree(t->seeds);
  for (const cJSON *seed = item->child; seed; seed = seed->next)
    if (!read_count(r, seed, 0, arraddnptr(t->seeds, 1)))
      return false;
  t->lanes = arrlenu(t->seeds);
  return t->lanes > 0 || expected(r, "at least one seed");
}

static bool read_plusargs(const reader *r, const cJSON *item, test *t) {
  if (!cJSON_IsArray(item))
    return expected(r, "a list of strings");
  for (const cJSON *word = item->child; word; word = word->next) {
    if (!cJSON_IsString(word))
      return expected(r, "a list of strings");
    arrput(t->plusargs, arena_strdup(r->arena, word->valuestring));
  }
  return true;
}

static bool read_files(const reader *r, const cJSON *item, test *t) {
  if (!cJSON_IsObject(item))
    return expected(r, "an object of names and paths");
  for (const cJSON *entry = item->child; entry; entry = entry->next) {
    redirection file = {.name = arena_strdup(r->arena, entry->string)};
    if (!read_path(r, entry, &file.path))
      return false;
    arrput(t->files, file);
  }
  return true;
}

static bool read_key(const reader *r, const cJSON *item, test *t) {
  const char *key = item->string;
  if (strcmp(key, "seeds") == 0)
    return read_seeds(r, item, t);
  if (strcmp(key, "cycles") == 0)
    return read_count(r, item, 1, &t->cycles);
  if (strcmp(key, "plusargs") == 0)
    return read_plusargs(r, item, t);
  if (strcmp(key, "files") == 0)
    return read_files(r, item, t);
  if (strcmp(key, "dir") == 0)
    return read_path(r, item, &t->folder);
  if (strcmp(key, "stimulus") == 0)
    return read_path(r, item, &t->recording);
  if (strcmp(key, "stimulus_scope") == 0) {
    t->recording_scope = arena_strdup(r->arena, cJSON_GetStringValue(item) ?: "");
    return *t->recording_scope || expected(r, "the path of a scope");
  }
  if (strcmp(key, "allow_limit") == 0) {
    t->allow_limit = cJSON_IsTrue(item);
    return cJSON_IsBool(item) || expected(r, "true or false");
  }
  return strcmp(key, "name") == 0 ||
         error_set(r->error, TARO_BAD_INPUT,
                   "this key is not supported; a test may have name, seeds, cycles, plusargs, "
                   "files, dir, stimulus, stimulus_scope and allow_limit");
}

static bool read_test(const reader *r, const cJSON *object, test *t) {
  for (const cJSON *item = object->child; item; item = item->next)
    if (!read_key(r, item, t))
      return error_prefix(r->error, "\"%s\": ", item->string);
  return finish_test(t, r->options, r->error);
}

static bool is_chosen(const taro_options *options, const char *name) {
  array_each (s, options->settings) {
    if (s->id == OPTION_TEST && fnmatch(s->value, name, 0) == 0)
      return true;
  }
  return !options_find(options, OPTION_TEST);
}

static bool read_tests(const reader *r, const cJSON *list, test **tests) {
  struct {
    const char *key;
    bool value;
  } *seen = NULL;
  bool ok = true;
  int number = 1;
  for (const cJSON *object = list->child; ok && object; object = object->next, number++) {
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, "name"));
    if (!name || !*name) {
      ok = error_set(r->error, TARO_BAD_INPUT, "test number %d has no \"name\"", number);
    } else if (shgeti(seen, name) >= 0) {
      ok = error_set(r->error, TARO_BAD_INPUT, "two tests are named '%s'", name);
    } else {
      shput(seen, name, true);
      if (!is_chosen(r->options, name))
        continue;
      arrput(*tests, default_test(r->options));
      arrlast(*tests).name = arena_strdup(r->arena, name);
      arrlast(*tests).lanes = 1;
      ok = read_test(r, object, &arrlast(*tests)) || error_prefix(r->error, "test '%s': ", name);
    }
  }
  shfree(seen);
  return ok;
}

static bool read_document(const reader *r, const cJSON *root, test **tests) {
  const cJSON *list = cJSON_GetObjectItemCaseSensitive(root, "tests");
  if (cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(root, "format")) != 1 ||
      !cJSON_IsArray(list) || cJSON_GetArraySize(root) != 2)
    return expected(r, "{\"format\": 1, \"tests\": [...]}");
  if (!read_tests(r, list, tests))
    return false;
  return *tests || error_set(r->error, TARO_BAD_INPUT, "%s",
                             list->child ? "no test matches --test" : "it lists no tests");
}

static bool read_list(test **tests, arena *a, const taro_options *options, const char *path,
                      taro_error *error) {
  cJSON *root = json_read(path, error);
  if (!root)
    return false;
  const char *slash = strrchr(path, '/');
  reader r = {a, options, arena_copy(a, path, slash ? (size_t)(slash + 1 - path) : 0), error};
  bool ok = read_document(&r, root, tests) || error_prefix(error, "%s: ", path);
  cJSON_Delete(root);
  return ok;
}

bool test_list_create(test **tests, arena *a, const taro_options *options, taro_error *error) {
  const char *path = options_text(options, OPTION_TESTS);
  const setting *lanes = options_find(options, OPTION_LANES);
  if (path && lanes && !lanes->is_default)
    return error_set(error, TARO_BAD_INPUT,
                     "--tests takes the place of --lanes: give each test its \"seeds\"");
  if (path)
    return read_list(tests, a, options, path, error);
  arrput(*tests, default_test(options));
  return finish_test(*tests, options, error);
}

void test_list_destroy(test *tests) {
  array_each (t, tests) {
    arrfree(t->seeds);
    arrfree(t->plusargs);
    arrfree(t->files);
    if (t->image)
      image_destroy(t->image);
    transcript_free(&t->transcript);
  }
  arrfree(tests);
}
